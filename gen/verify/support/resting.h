/* Detent verifier: zones at rest. Each is stored once, in full, and known by its number. */

static struct {
  int64_t *words; /* for each zone its side, then its matrix; row and column 0 stand for the number 0 */
  size_t length, room;
  uint32_t *places; /* a hash table of offsets into `words`, which are the zones' numbers */
  size_t count, place_count;
} detent_zones = {NULL, 1, 0, NULL, 0, 0};

static size_t detent_zone_size(const int64_t *zone) {
  return (size_t)(1 + zone[0] * zone[0]) * sizeof *zone;
}

static uint32_t *detent_place_of(const int64_t *zone) {
  const size_t size = detent_zone_size(zone), mask = detent_zones.place_count - 1;
  for (size_t at = detent_hash(zone, size) & mask;; at = (at + 1) & mask) {
    const int64_t *const other = detent_zones.words + detent_zones.places[at];
    if (detent_zones.places[at] == 0 || (other[0] == zone[0] && memcmp(other, zone, size) == 0)) {
      return &detent_zones.places[at];
    }
  }
}

static uint32_t detent_number_of(const int64_t *zone) {
  const size_t length = detent_zone_size(zone) / sizeof *zone;
  if (detent_zones.length + length > UINT32_MAX) {
    detent_give_up("memory");
  }
  if (detent_zones.length + length > detent_zones.room) {
    detent_zones.room = 2 * (detent_zones.length + length);
    detent_zones.words = detent_resize(detent_zones.words, detent_zones.room * sizeof *zone);
  }
  if (2 * detent_zones.count >= detent_zones.place_count) {
    detent_zones.place_count = detent_zones.place_count > 0 ? 4 * detent_zones.place_count : 1024;
    detent_zones.places = detent_resize(detent_zones.places, detent_zones.place_count * sizeof(uint32_t));
    memset(detent_zones.places, 0, detent_zones.place_count * sizeof(uint32_t));
    for (size_t at = 1; at < detent_zones.length; at += detent_zone_size(detent_zones.words + at) / sizeof *zone) {
      *detent_place_of(detent_zones.words + at) = (uint32_t)at;
    }
  }
  uint32_t *const place = detent_place_of(zone);
  if (*place == 0) {
    *place = (uint32_t)detent_zones.length;
    memcpy(detent_zones.words + *place, zone, length * sizeof *zone);
    detent_zones.length += length;
    detent_zones.count++;
  }
  return *place;
}

/* Begins a run. Zone 0 has no timers. */
static void detent_load_zone(uint32_t number) {
  static const int64_t empty[] = {1, 0};
  const int64_t *const zone = number > 0 ? detent_zones.words + number : empty;
  const int side = (int)zone[0];
  for (int i = 0; i < side; i++) {
    memcpy(&detent_time.most[DETENT_BEFORE + i][DETENT_BEFORE], zone + 1 + i * side, (size_t)side * sizeof *zone);
    detent_time.most[DETENT_NOW][DETENT_BEFORE + i] = zone[1 + i];
    detent_time.most[DETENT_BEFORE + i][DETENT_NOW] = DETENT_UNBOUNDED;
  }
  detent_time.unknowns = DETENT_BEFORE + side;
  detent_time.term_count = 1;
  detent_time.has_split = false;
}

/* The next timer of the zone that was loaded. A countdown is stored negated, so that it rises as a clock does. */
static uint32_t detent_load_timer(int kind) {
  detent_term term = {DETENT_FIRST_TIMER + (int)detent_time.term_count - 1, DETENT_BEFORE, 0};
  if (detent_lowest(term) == detent_highest(term)) {
    term = (detent_term){DETENT_NOW, DETENT_NOW, detent_lowest(term)};
  }
  const uint32_t made = detent_new_term(kind >= DETENT_COUNTDOWN ? detent_negated(term) : term);
  return (kind >= DETENT_COUNTDOWN && detent_lowest(term) == 0) ? 0 : made;
}

/* Drops the bounds that only tell values past a clock's top apart. */
static void detent_widen(int side, int64_t most[side][side], const detent_timer *timers) {
  for (int i = 1; i < side; i++) {
    const bool is_past = timers[i].kind < DETENT_COUNTDOWN && -most[0][i] >= timers[i].top;
    for (int j = 0; j < side && is_past; j++) {
      most[i][j] = most[j][i] = i == j ? 0 : DETENT_UNBOUNDED;
    }
    most[0][i] = is_past ? -timers[i].top : most[0][i];
  }
  for (int i = 1; i < side; i++) {
    for (int j = 0; j < side && timers[i].kind < DETENT_COUNTDOWN; j++) {
      if (i != j && most[0][j] != DETENT_UNBOUNDED && most[i][j] - most[0][j] >= timers[i].top) {
        most[i][j] = DETENT_UNBOUNDED;
      }
    }
  }
}

/* Keeps only which timers are over, and the order of delayed events. */
static void detent_forget(int side, int64_t most[side][side], const detent_timer *timers) {
  for (int i = 1; i < side; i++) {
    const int64_t top = timers[i].kind < DETENT_COUNTDOWN ? timers[i].top : 0;
    const int64_t floor = timers[i].kind < DETENT_COUNTDOWN ? 0 : DETENT_UNBOUNDED;
    const bool is_kept = timers[i].kind != DETENT_PERIODIC, is_over = is_kept && -most[0][i] >= top;
    most[i][0] = (is_kept && most[i][0] < top) ? top - 1 : floor == 0 ? DETENT_UNBOUNDED : 0;
    most[0][i] = is_over ? -top : floor;
    for (int j = 1; j < side; j++) {
      const bool is_ordered = i > j && timers[i].kind == DETENT_DELAY && timers[j].kind == DETENT_DELAY;
      most[i][j] = (i == j || (is_ordered && most[i][j] <= 0)) ? 0 : DETENT_UNBOUNDED;
    }
  }
}

/* Ends a run, with the timers that have been listed. */
static uint32_t detent_store_zone(void) {
  static int64_t zone[1 + (DETENT_TIMERS + 1) * (DETENT_TIMERS + 1)];
  const int side = detent_time.timer_count + 1;
  if (side == 1) {
    return 0;
  }
  int64_t(*const most)[side] = (void *)(zone + 1);
  detent_term terms[side];
  for (int i = 0; i < side; i++) {
    const detent_timer timer = detent_time.timers[i];
    terms[i] = detent_time.terms[timer.term];
    terms[i] = timer.kind >= DETENT_COUNTDOWN ? detent_negated(terms[i]) : terms[i];
  }
  for (int i = 0; i < side; i++) {
    for (int j = 0; j < side; j++) {
      const detent_term a = terms[i], b = terms[j];
      const int64_t apart = detent_plus(detent_time.most[a.plus][a.minus], detent_time.most[b.minus][b.plus]);
      const int64_t across = detent_plus(detent_time.most[a.plus][b.plus], detent_time.most[b.minus][a.minus]);
      most[i][j] = detent_plus(detent_least(apart, across), a.constant - b.constant);
    }
  }
  (detent_time.mode == DETENT_FREE_TIME ? detent_forget : detent_widen)(side, most, detent_time.timers);
  for (int via = 0; via < side; via++) {
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side && most[i][via] != DETENT_UNBOUNDED; j++) {
        most[i][j] = detent_least(most[i][j], detent_plus(most[i][via], most[via][j]));
      }
    }
  }
  zone[0] = side;
  return detent_number_of(zone);
}
