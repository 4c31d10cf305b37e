/* Detent verifier: finds the outcomes of a call, and reports on the search in lines that start with "detent:". */

#include <time.h>

#include "calls.h"
#include "covering.h"
#include "running.h"
#include "deadlock.h"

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
                       ((double)detent_latest.room + (double)detent_covers.room) * (DETENT_STATE_SIZE + 8) +
                       (double)detent_quiets.room * sizeof(detent_quiet);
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
  printf("detent: live %d\n", detent_quiets.is_wanted && !detent_quiets.is_unsure);
  for (unsigned goal = 0; goal < DETENT_GOALS; goal++) {
    printf("detent: goal %u %d\n", goal, detent_reached[goal]);
  }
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
  detent_goal = (int)detent_setting("DETENT_GOAL", DETENT_NO_GOAL);
  detent_quiets.is_wanted = detent_setting("DETENT_DEADLOCKS", 0) != 0;
  detent_shares_constants = detent_deferring == DETENT_POOLED;
  detent_search.seconds = detent_setting("DETENT_SECONDS", 1e9);
  detent_search.megabytes = detent_setting("DETENT_MEGABYTES", 1e9);
  detent_search.states = detent_setting("DETENT_MOST_STATES", 1e18);
  detent_search.work = detent_setting("DETENT_PROCESSOR_SECONDS", 1e9);
  detent_search.is_replay = detent_setting("DETENT_REPLAY", 0) != 0;
  detent_search.started = detent_search.reported = detent_seconds();
  atexit(detent_report);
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
  if (call == DETENT_WAIT_CALL) {
    detent_latest.failure = DETENT_SOUGHT;
    memset(detent_latest.states[0], 0, DETENT_STATE_SIZE);
    return detent_latest.count = detent_seeks_deadlock(instance) ? 1 : 0;
  }
  detent_begin_call();
  do {
    if (detent_is_outdated(instance)) {
      break;
    }
    if (detent_latest.count == detent_latest.room) {
      detent_make_room(4 * detent_latest.room);
    }
    unsigned char *const state = detent_latest.states[detent_latest.count];
    const int answer = detent_run(instance, call, state);
    if (answer == DETENT_ABANDONED || (detent_goal != DETENT_NO_GOAL && answer != 0 && answer != DETENT_SOUGHT)) {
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

int detent_take(unsigned char *instance, int call, int outcome) {
  (void)detent_outcomes(instance, call);
  outcome = detent_is_outdated(instance) ? 0 : outcome;
  if (detent_search.is_replay && call == DETENT_WAIT_CALL) {
    detent_tell_deadlock(instance);
  } else if (detent_search.is_replay) {
    detent_tell(instance, call, detent_latest.failure, detent_latest.states[outcome]);
  }
  memcpy(instance, detent_latest.states[outcome], DETENT_STATE_SIZE);
  if (!detent_search.is_replay) {
    detent_cover_state(instance);
  }
  return detent_latest.failure;
}
