/* However many bees are ticked at once, each does exactly what it would alone. */
#include "swarm.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { BEES = 333, FRAMES = 400 };

static swarm_t alone[BEES];
static swarm_t array[BEES];
static swarm_crowd_t crowd;
static void *storage;

static uint32_t honey_alone[BEES];
static uint32_t honey_together[BEES];
static enum { ALONE, IN_ARRAY, IN_CROWD } ticking;

void swarm_hook_deliver(const swarm_t *m, uint32_t amount) {
  if (ticking == ALONE) {
    honey_alone[m - alone] += amount;
  } else {
    honey_together[ticking == IN_CROWD ? swarm_index(m) : (size_t)(m - array)] += amount;
  }
}

static uint32_t below(uint32_t limit) {
  static uint32_t state = 1;
  state = state * 1664525U + 1013904223U;
  return (state >> 8) % limit;
}

static void start(void) {
  storage = malloc(swarm_crowd_size(BEES));
  cr_assert_not_null(storage);
  swarm_crowd_init(&crowd, storage, BEES);
  swarm_crowd_start(&crowd);
  for (size_t i = 0; i < BEES; i++) {
    swarm_init(&alone[i]);
    swarm_start(&alone[i]);
    array[i] = alone[i];
  }
}

static void finish(void) {
  free(storage);
}

TestSuite(swarm, .init = start, .fini = finish);

static void disturb(void) {
  for (int change = 0; change < BEES / 8; change++) {
    const size_t i = below(BEES);
    alone[i].vars.scent = array[i].vars.scent = crowd.vars.scent[i] = below(256);
  }
  const size_t wet = below(BEES);
  const detent_outcome outcome = swarm_send(&alone[wet], SWARM_EV_RAIN);
  if (ticking == IN_CROWD) {
    cr_assert_eq(swarm_crowd_send(&crowd, wet, SWARM_EV_RAIN), outcome);
  } else {
    cr_assert_eq(swarm_send(&array[wet], SWARM_EV_RAIN), outcome);
  }
}

static bool is_as_alone(size_t i) {
  swarm_t bee = array[i];
  if (ticking == IN_CROWD && !swarm_crowd_get(&crowd, i, &bee)) {
    return false;
  }
  return swarm_state(&bee) == swarm_state(&alone[i]) && bee.vars.nectar == alone[i].vars.nectar &&
         bee.vars.trips == alone[i].vars.trips && swarm_next_deadline(&bee) == swarm_next_deadline(&alone[i]) &&
         honey_together[i] == honey_alone[i];
}

static void compare(void (*tick)(uint32_t dt), bool is_crowd) {
  for (int frame = 0; frame < FRAMES; frame++) {
    const uint32_t dt = frame % 97 == 96 ? UINT32_MAX : below(70);
    ticking = is_crowd ? IN_CROWD : IN_ARRAY;
    disturb();
    ticking = ALONE;
    for (size_t i = 0; i < BEES; i++) {
      swarm_tick(&alone[i], dt);
    }
    ticking = is_crowd ? IN_CROWD : IN_ARRAY;
    tick(dt);
    size_t same = 0;
    while (same < BEES && is_as_alone(same)) {
      same++;
    }
    cr_assert_eq(same, BEES, "bee %zu differs in frame %d", same, frame);
  }
  cr_assert_gt(honey_alone[0], 0);
}

static void tick_whole(uint32_t dt) {
  swarm_crowd_tick(&crowd, dt);
}

/* Some ranges are empty, and the last reaches past the end. */
static void tick_ragged(uint32_t dt) {
  for (size_t first = 0; first < BEES;) {
    const size_t count = below(100);
    swarm_crowd_tick_range(&crowd, first, count, dt);
    first += count;
  }
}

static void tick_array(uint32_t dt) {
  swarm_tick_all(array, BEES, dt);
}

Test(swarm, a_whole_crowd_is_as_separate_instances) {
  compare(tick_whole, true);
}

Test(swarm, ragged_ranges_are_as_separate_instances) {
  compare(tick_ragged, true);
}

Test(swarm, tick_all_is_as_separate_instances) {
  compare(tick_array, false);
}

Test(swarm, an_index_out_of_range_is_refused) {
  cr_assert_eq(swarm_crowd_send(&crowd, BEES, SWARM_EV_RAIN), DETENT_REFUSED);
  cr_assert_not(swarm_crowd_is(&crowd, BEES, SWARM_ST_RESTING));
  cr_assert_eq(swarm_crowd_size(SIZE_MAX), SIZE_MAX);
}
