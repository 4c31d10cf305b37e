/* A crowd, an array under tick_all and single instances, which must all come out the same. */
#include <stdlib.h>

#include "bee.h"
#include "../show.h"

enum { BEES = 77 }; /* no whole number of vectors */

static bee_crowd_t hive;
static bee_t array[BEES], singles[BEES];
static bool is_crowd_ticking;
static unsigned long delivered[BEES];

void bee_hook_deliver(bee_t *m, uint32_t amount) {
  m->vars.nectar = 0;
  if (is_crowd_ticking) {
    delivered[bee_index(m)] += amount;
  }
}

static void tick(uint32_t dt, bool is_in_parts) {
  is_crowd_ticking = true;
  if (is_in_parts) {
    bee_crowd_tick_range(&hive, 0, 13, dt);
    bee_crowd_tick_range(&hive, 13, 1000, dt);
  } else {
    bee_crowd_tick(&hive, dt);
  }
  is_crowd_ticking = false;
  bee_tick_all(array, BEES, dt);
  for (size_t i = 0; i < BEES; i++) {
    bee_tick(&singles[i], dt);
  }
}

static bool is_same(const bee_t *a, const bee_t *b) {
  return bee_state(a) == bee_state(b) && bee_next_deadline(a) == bee_next_deadline(b) &&
         a->vars.nectar == b->vars.nectar && a->vars.trips == b->vars.trips;
}

static void census(void) {
  int in_state[BEE_STATE_COUNT] = {0};
  int differing = 0;
  for (size_t i = 0; i < BEES; i++) {
    bee_t copy;
    differing += !bee_crowd_get(&hive, i, &copy) || !is_same(&copy, &singles[i]) || !is_same(&array[i], &singles[i]);
    in_state[bee_crowd_state(&hive, i)]++;
  }
  for (bee_state_t state = 0; state != BEE_STATE_COUNT; state++) {
    printf("%d %s, ", in_state[state], bee_state_name(state));
  }
  printf("%d differing\n", differing);
}

static void a_day(void) {
  for (size_t i = 0; i < BEES; i++) {
    bee_init(&singles[i]);
    singles[i].vars.scent = hive.vars.scent[i] = (uint8_t)(i * 37U);
    bee_start(&singles[i]);
    array[i] = singles[i];
  }
  bee_crowd_start(&hive);
  for (int round = 1; round <= 160; round++) {
    tick(16, round % 2 == 0);
    if (round % 20 == 0) {
      census();
    }
  }
  for (size_t i = 4; i < 8; i++) {
    printf("bee %zu: %d trips, %lu delivered\n", i, hive.vars.trips[i], delivered[i]);
  }
}

static void one_of_many(void) {
  const bee_event weather[] = {BEE_EV_GUST, BEE_EVENT_COUNT, BEE_EV_RAIN, BEE_EV_RAIN};
  bee_t bee;
  bee_crowd_stop(&hive);
  SHOW(bee_crowd_state(&hive, 5) == BEE_NO_STATE);
  bee_crowd_start(&hive);
  bee_crowd_tick(&hive, 200);
  SHOW(bee_crowd_is(&hive, 5, BEE_ST_OUTSIDE));
  SHOW_OUTCOME(bee_crowd_send_gust(&hive, 5, 10));
  SHOW(hive.vars.scent[5]);
  SHOW_OUTCOME(bee_crowd_send(&hive, 5, BEE_EV_RAIN));
  SHOW_OUTCOME(bee_crowd_send(&hive, 5, BEE_EV_RAIN));
  SHOW_OUTCOME(bee_crowd_send(&hive, BEES, BEE_EV_RAIN));
  SHOW(bee_crowd_get(&hive, BEES, &bee));
  SHOW(bee_crowd_get(&hive, 6, &bee));
  bee_feed(&bee, weather, sizeof weather / sizeof weather[0]);
  SHOW(bee_crowd_is(&hive, 6, BEE_ST_RETURNING));
  SHOW(bee_crowd_put(&hive, 6, &bee));
  SHOW(bee_crowd_is(&hive, 6, BEE_ST_RETURNING));
  SHOW(bee_crowd_put(&hive, BEES, &bee));
}

int main(void) {
  SHOW(bee_crowd_size(SIZE_MAX / 2) == SIZE_MAX);
  void *storage = malloc(bee_crowd_size(BEES));
  if (storage == NULL) {
    return 2;
  }
  bee_crowd_init(&hive, storage, BEES);
  RUN(a_day);
  RUN(one_of_many);
  free(storage);
  return 0;
}
