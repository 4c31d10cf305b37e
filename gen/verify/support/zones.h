/* Detent verifier: time, for all lengths of a tick at once.

   A field that holds a time holds the number of a term instead: a difference of two unknowns, plus a constant.
   A matrix bounds the difference of each two unknowns. A comparison that the bounds leave open is a choice, and
   tightens them. At rest, the bounds on the running timers are a zone, which the state names by its number.
   What cannot be expressed is loosened, so that a zone may hold times that no run reaches, but never lacks one. */

enum { DETENT_EXACT_TIME, DETENT_FREE_TIME, DETENT_SAMPLED_TIME };
enum { DETENT_CLOCK, DETENT_PERIODIC, DETENT_COUNTDOWN, DETENT_DELAY };
enum { DETENT_NOW, DETENT_BEFORE, DETENT_FIRST_TIMER }; /* the unknowns: BEFORE - NOW is the tick's length */
enum { DETENT_UNKNOWNS = 3 * DETENT_TIMERS + 32, DETENT_TERMS = 1 << 16 };
enum { DETENT_BELOW = 1, DETENT_EQUAL = 2, DETENT_ABOVE = 4 };
#define DETENT_UNBOUNDED (INT64_C(1) << 60)

typedef struct {
  int plus, minus;
  int64_t constant;
} detent_term;

typedef struct {
  uint32_t term;
  int kind;
  int64_t top; /* the machine tells no two values from here up apart */
} detent_timer;

static struct {
  int mode;
  int64_t most[DETENT_UNKNOWNS][DETENT_UNKNOWNS]; /* of the first unknown less the second; always closed */
  int unknowns;
  detent_term terms[DETENT_TERMS]; /* the first is 0, which is what a countdown holds once it is over */
  uint32_t term_count;
  detent_timer timers[DETENT_TIMERS + 1];
  int timer_count;
  bool has_split;  /* this run holds only for some of the times that it began with */
  bool is_patient; /* a clock that has stopped at its largest value is known to have */
} detent_time;

static int64_t detent_plus(int64_t a, int64_t b) {
  return (a == DETENT_UNBOUNDED || b == DETENT_UNBOUNDED) ? DETENT_UNBOUNDED : a + b;
}

static int64_t detent_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static detent_term detent_negated(detent_term term) {
  return (detent_term){term.minus, term.plus, -term.constant};
}

static int64_t detent_highest(detent_term term) {
  return detent_plus(detent_time.most[term.plus][term.minus], term.constant);
}

static int64_t detent_lowest(detent_term term) {
  return -detent_highest(detent_negated(term));
}

static uint32_t detent_new_term(detent_term term) {
  if (detent_time.term_count == DETENT_TERMS) {
    detent_give_up("choices");
  }
  detent_time.terms[detent_time.term_count] = term;
  return detent_time.term_count++;
}

/* A new unknown, of which only its range is known. */
static detent_term detent_between(int64_t low, int64_t high) {
  const int fresh = detent_time.unknowns++;
  if (fresh == DETENT_UNKNOWNS) {
    detent_give_up("choices");
  }
  for (int other = 0; other < fresh; other++) {
    detent_time.most[fresh][other] = detent_plus(high, detent_time.most[DETENT_NOW][other]);
    detent_time.most[other][fresh] = detent_plus(detent_time.most[other][DETENT_NOW], -low);
  }
  detent_time.most[fresh][fresh] = 0;
  return (detent_term){fresh, DETENT_NOW, 0};
}

static void detent_limit(detent_term term, int64_t most) {
  for (int from = 0; from < detent_time.unknowns; from++) {
    const int64_t head = detent_plus(detent_time.most[from][term.plus], most - term.constant);
    for (int to = 0; to < detent_time.unknowns && head != DETENT_UNBOUNDED; to++) {
      const int64_t through = detent_plus(head, detent_time.most[term.minus][to]);
      detent_time.most[from][to] = detent_least(detent_time.most[from][to], through);
    }
  }
}

static detent_term detent_sum(detent_term a, detent_term b) {
  if (a.minus == b.plus) {
    return (detent_term){a.plus, b.minus, a.constant + b.constant};
  }
  if (b.minus == a.plus) {
    return (detent_term){b.plus, a.minus, a.constant + b.constant};
  }
  if (detent_lowest(b) == detent_highest(b)) {
    return (detent_term){a.plus, a.minus, a.constant + detent_lowest(b)};
  }
  if (detent_lowest(a) == detent_highest(a)) {
    return (detent_term){b.plus, b.minus, b.constant + detent_lowest(a)};
  }
  const int64_t low = -detent_plus(-detent_lowest(a), -detent_lowest(b));
  return detent_between(low, detent_plus(detent_highest(a), detent_highest(b)));
}

/* The operations of a run. Each tells what it did, so that a counterexample can be given real times. */

static bool detent_shares_constants; /* so that more runs come to the same point */

static uint32_t detent_time_of(int64_t constant) {
  const detent_term term = {DETENT_NOW, DETENT_NOW, constant};
  for (uint32_t known = 1; detent_shares_constants && constant != 0 && known < detent_time.term_count; known++) {
    if (memcmp(&detent_time.terms[known], &term, sizeof term) == 0) {
      return known;
    }
  }
  const uint32_t made = constant == 0 ? 0 : detent_new_term(term);
  DETENT_TELL("time %" PRIu32 " constant %" PRId64 "\n", made, constant);
  return made;
}

static uint32_t detent_time_between(int64_t low, int64_t high) {
  const uint32_t made = detent_new_term(detent_between(low, high));
  DETENT_TELL("time %" PRIu32 " unknown\n", made);
  return made;
}

static uint32_t detent_any_time(void) {
  return detent_either() ? 0 : detent_time_between(1, DETENT_UNBOUNDED);
}

static uint32_t detent_time_sum(uint32_t a, uint32_t b) {
  const uint32_t made = detent_new_term(detent_sum(detent_time.terms[a], detent_time.terms[b]));
  DETENT_TELL("time %" PRIu32 " sum %" PRIu32 " %" PRIu32 "\n", made, a, b);
  return made;
}

static uint32_t detent_time_difference(uint32_t a, uint32_t b) {
  const uint32_t made = detent_new_term(detent_sum(detent_time.terms[a], detent_negated(detent_time.terms[b])));
  DETENT_TELL("time %" PRIu32 " difference %" PRIu32 " %" PRIu32 "\n", made, a, b);
  return made;
}

static bool detent_settle_time(uint32_t time, int64_t least, bool holds) {
  const detent_term term = detent_time.terms[time];
  if (holds ? detent_lowest(term) < least : detent_highest(term) >= least) {
    detent_limit(holds ? detent_negated(term) : term, holds ? -least : least - 1);
  }
  DETENT_TELL("%s %" PRIu32 " %" PRId64 "\n", holds ? "reaches" : "stays_below", time, least);
  return holds;
}

static bool detent_reaches(uint32_t time, int64_t least) {
  const detent_term term = detent_time.terms[time];
  if (least > UINT32_MAX) {
    return false; /* times saturate */
  }
  const bool is_open = detent_lowest(term) < least && detent_highest(term) >= least;
  detent_time.has_split |= is_open;
  return detent_settle_time(time, least, is_open ? detent_either() : detent_lowest(term) >= least);
}

/* Whether the time lies on one of the `sides` of a number. */
static bool detent_time_is(uint32_t time, unsigned sides, int64_t number) {
  const bool below = sides & DETENT_BELOW, equal = sides & DETENT_EQUAL, above = sides & DETENT_ABOVE;
  if (below != equal && !detent_reaches(time, number)) {
    return below;
  }
  return (equal != above && detent_reaches(time, detent_least(number, UINT32_MAX) + 1)) ? above : equal;
}

static uint32_t detent_count_down(uint32_t left, uint32_t passed) {
  const uint32_t rest = left == 0 ? 0 : detent_time_difference(left, passed);
  return (rest != 0 && detent_reaches(rest, 1)) ? rest : 0;
}

static bool detent_is_later(uint32_t a, uint32_t b) {
  return detent_reaches(detent_time_difference(a, b), 1);
}

static uint32_t detent_wind_back(uint32_t clock, uint32_t period) {
  return detent_time_difference(clock, detent_time_of(period));
}

/* How far a clock is past a period that it has reached. */
static uint32_t detent_lateness(uint32_t clock, uint32_t period) {
  return detent_reaches(clock, UINT32_MAX) ? detent_time_of(UINT32_MAX - period) : detent_wind_back(clock, period);
}

/* `period + clock % period`, for a clock above its period. */
static uint32_t detent_trim(uint32_t clock, int64_t period) {
  const int64_t whole = detent_lowest(detent_time.terms[clock]) / period;
  for (int64_t periods = whole; periods < whole + 2; periods++) {
    if (!detent_reaches(clock, (periods + 1) * period)) {
      return detent_time_difference(clock, detent_time_of((periods - 1) * period));
    }
  }
  return detent_time_between(period, 2 * period - 1);
}

static const int64_t detent_times[] = {DETENT_TIME_SAMPLES}; /* rising, up to the largest */

/* A time that the machine computes with has to be one number. */
static uint32_t detent_time_value(uint32_t time, unsigned quantity) {
  const int64_t low = detent_least(detent_lowest(detent_time.terms[time]), UINT32_MAX);
  const int64_t high = detent_least(detent_highest(detent_time.terms[time]), UINT32_MAX);
  int64_t value = low;
  if (high - low < 256) {
    value += detent_choose((uint32_t)(high - low + 1));
  } else {
    detent_sampled[quantity] = true;
    for (size_t i = 0; i < sizeof detent_times / sizeof detent_times[0] && value == low; i++) {
      value = (detent_times[i] > low && detent_times[i] <= high && detent_either()) ? detent_times[i] : low;
    }
  }
  if (value < UINT32_MAX) {
    (void)detent_settle_time(time, value + 1, false);
  }
  (void)detent_settle_time(time, value, true);
  return (uint32_t)value;
}

enum { DETENT_ANY_LENGTH = -1 };

static uint32_t detent_tick_of(int64_t length) {
  const uint32_t made = detent_new_term((detent_term){DETENT_BEFORE, DETENT_NOW, 0});
  DETENT_TELL("time %" PRIu32 " tick\n", made);
  if (length != DETENT_ANY_LENGTH) {
    (void)detent_settle_time(made, length, true);
    (void)detent_settle_time(made, length + 1, false);
  }
  return made;
}

static uint32_t detent_tick_length(void) {
  static const int64_t lengths[] = {DETENT_TICK_SAMPLES};
  const bool is_sampled = detent_time.mode == DETENT_SAMPLED_TIME;
  return detent_tick_of(is_sampled ? lengths[detent_choose(sizeof lengths / sizeof lengths[0])] : DETENT_ANY_LENGTH);
}
