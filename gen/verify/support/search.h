/* Detent verifier: finds the outcomes of a call, and reports on the search in lines that start with "detent:". */

#include <time.h>

#include "calls.h"
#include "covering.h"

extern double nstates, memcnt; /* of SPIN's search */

static struct {
  int call; /* 0 before the first */
  unsigned char from[DETENT_STATE_SIZE];
  unsigned char (*states)[DETENT_STATE_SIZE];
  int count, room;
  int *places; /* a hash table of outcomes, from 1; twice as long as `room` */
  int failure; /* of the only outcome, if there is one */
} detent_latest;

static struct {
  double seconds, work, megabytes, states; /* that the search may take */
  double started, reported;
  bool is_replay;
} detent_search;

static double detent_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The report of progress also ends a search that nobody listens to any more. */
static void detent_mind_bounds(void) {
  const double now = detent_seconds();
  const double bytes = memcnt + 8.0 * (double)(detent_zones.length + detent_zones.count) +
                       ((double)detent_latest.room + (double)detent_covers.room) * (DETENT_STATE_SIZE + 8);
  if (now - detent_search.reported >= 0.5) {
    detent_search.reported = now;
    if (printf("detent: progress %.0f %.0f\n", nstates, bytes / 1048576.0) < 0 || fflush(stdout) != 0) {
      exit(1);
    }
  }
  const bool is_spent = (double)clock() / CLOCKS_PER_SEC > detent_search.work || nstates > detent_search.states;
  if (now - detent_search.started > detent_search.seconds || is_spent) {
    detent_give_up("time");
  }
  if (bytes > detent_search.megabytes * 1048576.0) {
    detent_give_up("memory");
  }
}

static void detent_report(void) {
  printf("\ndetent: states %.0f\n", nstates);
  printf("detent: omissions %d\n", detent_has_left_out);
  printf("detent: aliases %d\n", detent_has_aliases);
  for (unsigned state = 0; state < DETENT_STATES; state++) {
    printf("detent: state %u %d %d\n", state, detent_entered[state], detent_left[state]);
  }
  for (unsigned quantity = 0; quantity < DETENT_QUANTITIES; quantity++) {
    const bool grows = detent_latest_news[quantity] > detent_runs / 2;
    printf("detent: quantity %u %d %" PRIu32 " %d\n", quantity, detent_sampled[quantity], detent_variety[quantity],
           grows);
  }
}

static double detent_setting(const char *name, double otherwise) {
  return getenv(name) != NULL ? atof(getenv(name)) : otherwise;
}

static void detent_begin_search(void) {
  detent_time.mode = (int)detent_setting("DETENT_TIME", DETENT_EXACT_TIME);
  detent_deferring = (int)detent_setting("DETENT_DEFERRED", DETENT_IN_ORDER);
  detent_is_unaliased = detent_setting("DETENT_UNALIASED", 0) != 0;
  detent_shares_constants = detent_deferring == DETENT_POOLED;
  detent_search.seconds = detent_setting("DETENT_SECONDS", 1e9);
  detent_search.megabytes = detent_setting("DETENT_MEGABYTES", 1e9);
  detent_search.states = detent_setting("DETENT_MOST_STATES", 1e18);
  detent_search.work = detent_setting("DETENT_PROCESSOR_SECONDS", 1e9);
  detent_search.is_replay = detent_setting("DETENT_REPLAY", 0) != 0;
  detent_search.started = detent_search.reported = detent_seconds();
  atexit(detent_report);
}

/* A state is the number of its zone, that of its round, a byte that is 0 for a new instance, and the instance. */
enum { DETENT_ROUND = sizeof(uint32_t), DETENT_IS_USED = 2 * sizeof(uint32_t), DETENT_HEAD };

enum { DETENT_ABANDONED = -2 };

/* At the bounds. One run with many timers may take long. */
enum { DETENT_RUNS_BETWEEN_LOOKS = DETENT_TIMERS > 64 ? 4 : 256 };

/* Runs the call once, with the oracle's choices. Answers as detent_take does, or DETENT_ABANDONED. */
static int detent_run(const unsigned char *from, int call, unsigned char *to) {
  if (setjmp(detent_abandoned) != 0) {
    return DETENT_ABANDONED;
  }
  if (++detent_runs % DETENT_RUNS_BETWEEN_LOOKS == 0) {
    detent_mind_bounds();
  }
  detent_load_zone(detent_zone_in(from));
  detent_oracle.depth = detent_recalls = 0;
  detent_has_unknown_score = false;
  memset(detent_is_settled, 0, sizeof detent_is_settled);
  detent_reset_sides();
  detent_reset_parts();
  DETENT_INIT(&detent_machine);
  detent_packing.at = (unsigned char *)from + DETENT_HEAD;
  detent_packing.is_loading = true;
  if (from[DETENT_IS_USED] != 0) {
    detent_transfer(&detent_machine);
  }
  const int failure = detent_perform(&detent_machine, call, from[DETENT_IS_USED] == 0);
  memset(to, 0, DETENT_STATE_SIZE);
  if (failure == 0) {
    detent_packing.at = to + DETENT_HEAD;
    detent_packing.is_loading = false;
    detent_time.timer_count = 0;
    detent_transfer(&detent_machine);
    assert(detent_packing.at <= to + DETENT_STATE_SIZE);
    const uint32_t zone = detent_store_zone();
    memcpy(to, &zone, sizeof zone);
    memcpy(to + DETENT_ROUND, &detent_round, sizeof detent_round);
    to[DETENT_IS_USED] = 1;
  }
  return failure;
}

static int *detent_place_among_outcomes(const unsigned char *state) {
  const size_t mask = 2 * (size_t)detent_latest.room - 1;
  for (size_t at = detent_hash(state, DETENT_STATE_SIZE) & mask;; at = (at + 1) & mask) {
    const int other = detent_latest.places[at];
    if (other == 0 || memcmp(detent_latest.states[other - 1], state, DETENT_STATE_SIZE) == 0) {
      return &detent_latest.places[at];
    }
  }
}

static void detent_make_room(int room) {
  if (room > detent_latest.room || detent_latest.room > 16) {
    detent_latest.states = detent_resize(detent_latest.states, (size_t)room * DETENT_STATE_SIZE);
    detent_latest.places = detent_resize(detent_latest.places, 2 * (size_t)room * sizeof(int));
  }
  detent_latest.room = room;
  memset(detent_latest.places, 0, 2 * (size_t)room * sizeof(int));
  for (int outcome = 0; outcome < detent_latest.count; outcome++) {
    *detent_place_among_outcomes(detent_latest.states[outcome]) = outcome + 1;
  }
}

/* Such a state leads only to a new instance. */
static bool detent_is_outdated(const unsigned char *state) {
  return memcmp(state + DETENT_ROUND, &detent_round, sizeof detent_round) != 0;
}

int detent_outcomes(const unsigned char *instance, int call) {
  if (call == detent_latest.call && memcmp(instance, detent_latest.from, DETENT_STATE_SIZE) == 0) {
    return detent_latest.count;
  }
  if (detent_latest.call == 0) {
    detent_begin_search();
  }
  detent_latest.call = call;
  detent_latest.count = detent_latest.failure = 0;
  memcpy(detent_latest.from, instance, DETENT_STATE_SIZE);
  detent_make_room(16);
  detent_oracle.length = 0;
  detent_forget_points();
  do {
    if (detent_is_outdated(instance)) {
      break;
    }
    if (detent_latest.count == detent_latest.room) {
      detent_make_room(4 * detent_latest.room);
    }
    unsigned char *const state = detent_latest.states[detent_latest.count];
    const int answer = detent_run(instance, call, state);
    if (answer == DETENT_ABANDONED) {
      continue;
    }
    detent_latest.failure = answer;
    if (answer != 0) {
      memset(detent_latest.states[0], 0, DETENT_STATE_SIZE);
      return detent_latest.count = 1;
    }
    if (memcmp(state, instance, DETENT_STATE_SIZE) != 0) {
      int *const place = detent_place_among_outcomes(state);
      *place = *place != 0 ? *place : ++detent_latest.count;
    }
  } while (detent_choose_again());
  if (detent_is_outdated(instance)) {
    memset(detent_latest.states[0], 0, DETENT_STATE_SIZE);
    memcpy(detent_latest.states[0] + DETENT_ROUND, &detent_round, sizeof detent_round);
    detent_latest.count = 1;
  }
  return detent_latest.count;
}

/* Finds choices that lead to the outcome, and tells them. */
static void detent_tell(const unsigned char *instance, int call, const unsigned char *wanted) {
  unsigned char state[DETENT_STATE_SIZE];
  detent_oracle.length = 0;
  detent_forget_points();
  while ((detent_run(instance, call, state) != detent_latest.failure || memcmp(state, wanted, sizeof state) != 0) &&
         detent_choose_again()) {
  }
  printf("\n");
  detent_is_telling = true;
  (void)detent_run(instance, call, state);
  detent_is_telling = false;
}

int detent_take(unsigned char *instance, int call, int outcome) {
  (void)detent_outcomes(instance, call);
  outcome = detent_is_outdated(instance) ? 0 : outcome;
  if (detent_search.is_replay) {
    detent_tell(instance, call, detent_latest.states[outcome]);
  }
  memcpy(instance, detent_latest.states[outcome], DETENT_STATE_SIZE);
  if (!detent_search.is_replay) {
    detent_cover_state(instance);
  }
  return detent_latest.failure;
}
