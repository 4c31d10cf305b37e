/* What a const hook sees in the middle of a step, on gauge.hsm. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "gauge.h"

enum { most_looks = 8, crowd_count = 70 };

static struct {
  const gauge_t *instance;
  size_t index;
  gauge_state_t state;
  uint8_t level;
  bool is_full, can_drain;
} seen[most_looks];
static size_t looks;

void gauge_hook_look(const gauge_t *m) {
  cr_assert_lt(looks, most_looks);
  seen[looks].instance = m;
  seen[looks].index = gauge_index(m);
  seen[looks].state = gauge_state(m);
  seen[looks].level = m->vars.level;
  seen[looks].is_full = gauge_is(m, GAUGE_ST_FULL);
  seen[looks].can_drain = gauge_can(m, GAUGE_EV_DRAIN);
  looks++;
}

Test(gauge, a_hook_sees_the_step_as_far_as_it_has_come) {
  gauge_t m;
  gauge_init(&m);
  gauge_start(&m);
  cr_assert_eq(gauge_send(&m, GAUGE_EV_FILL), DETENT_HANDLED);
  cr_assert_eq(looks, 2);
  cr_assert(seen[0].level == 1 && seen[0].state == GAUGE_NO_STATE && !seen[0].is_full && !seen[0].can_drain);
  cr_assert(seen[1].level == 2 && seen[1].state == GAUGE_ST_SETTLING && seen[1].is_full && seen[1].can_drain);
}

Test(gauge, the_bulk_calls_give_a_hook_the_instance_itself) {
  static const gauge_event events[] = {GAUGE_EV_FILL};
  gauge_t all[2];
  for (size_t i = 0; i < 2; i++) {
    gauge_init(&all[i]);
    gauge_start(&all[i]);
  }
  gauge_feed(&all[1], events, 1);
  gauge_tick_all(all, 2, 10);
  cr_assert_eq(looks, 3);
  for (size_t i = 0; i < looks; i++) {
    cr_assert_eq(seen[i].instance, &all[1]);
  }
}

Test(gauge, a_hook_knows_its_place_in_a_crowd) {
  gauge_crowd_t crowd;
  void *const storage = malloc(gauge_crowd_size(crowd_count));
  gauge_crowd_init(&crowd, storage, crowd_count);
  gauge_crowd_start(&crowd);
  crowd.vars.level[41] = 5;
  cr_assert_eq(gauge_crowd_send(&crowd, 41, GAUGE_EV_FILL), DETENT_HANDLED);
  gauge_crowd_tick(&crowd, 10);
  cr_assert_eq(looks, 3);
  cr_assert(seen[0].index == 41 && seen[0].level == 6);
  cr_assert(seen[2].index == 41 && seen[2].state == GAUGE_ST_STEADY);

  gauge_t copy;
  cr_assert(gauge_crowd_get(&crowd, 41, &copy));
  cr_assert_eq(gauge_index(&copy), 41);
  free(storage);
}
