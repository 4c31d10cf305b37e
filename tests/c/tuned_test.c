/* The table of params, with an imported machine inside. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "tuned.h"

static tuned_t started(const tuned_params_t *params) {
  tuned_t m;
  tuned_init(&m);
  tuned_set_params(&m, params);
  tuned_start(&m);
  return m;
}

Test(params, instances_share_a_table_and_see_it_change) {
  tuned_params_t tuning = *tuned_default_params();
  tuned_t one = started(&tuning);
  tuned_t other = started(&tuning);
  tuned_t plain = started(NULL);
  tuning.lift = 10;
  tuning.bonus = 4;
  tuning.runner.stride = 6;
  tuned_send(&one, TUNED_EV_GO);
  tuned_send(&other, TUNED_EV_GO);
  tuned_send(&plain, TUNED_EV_GO);
  cr_assert_eq(one.vars.height, 10);
  cr_assert_eq(other.members.pair[1].vars.at, 10);
  cr_assert_eq(plain.vars.height, 3);
  cr_assert_eq(plain.members.pair[1].vars.at, 3);
}

Test(params, a_replaced_table_is_read_no_more) {
  tuned_params_t *const first = malloc(sizeof *first);
  *first = *tuned_default_params();
  tuned_t m = started(first);
  tuned_set_params(&m, NULL);
  free(first);
  tuned_send(&m, TUNED_EV_GO);
  cr_assert_eq(m.members.pair[0].vars.at, 3);
  cr_assert_eq(m.states.flying.hosted.params, tuned_default_params());
}

Test(params, are_not_saved_and_a_load_keeps_them) {
  tuned_params_t before = *tuned_default_params();
  tuned_params_t after = before;
  before.lift = 10;
  after.lift = 20;
  after.bonus = 8;
  const tuned_t saved = started(&before);
  tuned_t m = started(&after);
  uint8_t bytes[TUNED_SNAPSHOT_SIZE];
  cr_assert(tuned_load(&m, bytes, tuned_save(&saved, bytes, sizeof bytes)));
  tuned_send(&m, TUNED_EV_GO);
  cr_assert_eq(m.vars.height, 20);
  cr_assert_eq(m.members.pair[0].vars.at, 10);
  cr_assert_eq(m.states.flying.hosted.params, &after);
}

Test(params, reach_each_instance_of_a_crowd) {
  tuned_params_t tuning = *tuned_default_params();
  tuning.lift = 7;
  tuned_crowd_t crowd;
  void *const storage = malloc(tuned_crowd_size(3));
  tuned_crowd_init(&crowd, storage, 3);
  tuned_crowd_start(&crowd);
  tuned_crowd_set_params(&crowd, &tuning);
  tuned_crowd_send(&crowd, 2, TUNED_EV_GO);
  cr_assert_eq(crowd.vars.height[2], 7);
  free(storage);
}
