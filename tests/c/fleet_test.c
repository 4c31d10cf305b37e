/* The calls that store, copy or run many instances, on an owner of many members. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "fleet.h"

static bool always(boat_t *m) {
  (void)m;
  return true;
}

static bool never(boat_t *m) {
  (void)m;
  return false;
}

static const fleet_hooks_t calm = {{always}};
static const fleet_hooks_t stormy = {{never}};

static fleet_t fleet;
static fleet_t other;
static fleet_t spare;
static uint8_t bytes[FLEET_SNAPSHOT_SIZE];

static void start(void) {
  fleet_init(&fleet);
  fleet_set_hooks(&fleet, &calm);
  fleet_start(&fleet);
  (void)fleet_send_to_boats_load(&fleet, 999, 40);
  fleet_init(&other);
  fleet_set_hooks(&other, &calm);
}

TestSuite(fleet, .init = start);

static void expect_landings(fleet_t *m) {
  fleet_output_t output;
  cr_assert(fleet_next_output(m, &output) && output.args.landed.boat == 7);
  cr_assert(fleet_next_output(m, &output) && output.args.landed.boat == 999 && output.args.landed.tons == 40);
  cr_assert_not(fleet_next_output(m, &output));
}

Test(fleet, shares_a_new_table_of_hooks_with_its_members) {
  cr_assert_eq(fleet_send_to_boats(&fleet, 5, BOAT_EV_SAIL), DETENT_HANDLED);
  fleet_set_hooks(&fleet, &stormy);
  cr_assert_eq(fleet_send_to_boats(&fleet, 6, BOAT_EV_SAIL), DETENT_IGNORED);
}

Test(fleet, goes_on_from_a_snapshot_with_its_hooks_and_its_bound_pointers) {
  (void)fleet_send(&fleet, FLEET_EV_DEPART);
  fleet_tick(&fleet, 4);
  other.vars.chart = &spare;
  cr_assert(fleet_load_using(&other, &spare, bytes, fleet_save(&fleet, bytes, sizeof bytes)));
  cr_assert_eq(other.members.boats[5].vars.chart, &spare);
  cr_assert_eq(fleet_next_deadline(&other), 6);
  fleet_tick(&other, 6);
  cr_assert(fleet_load(&fleet, bytes, fleet_save(&other, bytes, sizeof bytes)));
  cr_assert_null(fleet.members.boats[5].vars.chart);
  expect_landings(&fleet);
  cr_assert_eq(fleet_send_to_boats(&fleet, 5, BOAT_EV_SAIL), DETENT_HANDLED);
}

Test(fleet, keeps_the_trace_sink_of_a_member) {
  boat_trace_to(&fleet.members.boats[5], NULL, &spare);
  cr_assert(fleet_load(&fleet, bytes, fleet_save(&fleet, bytes, sizeof bytes)));
  cr_assert_eq(fleet.members.boats[5].trace.context, &spare);
}

Test(fleet, is_left_alone_by_a_load_that_fails) {
  const size_t size = fleet_save(&fleet, bytes, sizeof bytes);
  cr_assert_eq(fleet_save(&fleet, bytes, size - 1), 0);
  cr_assert_eq(fleet_save(&fleet, bytes, size), size);
  (void)fleet_send(&fleet, FLEET_EV_DEPART);
  memcpy(&other, &fleet, sizeof fleet);
  bytes[size - 20]++;
  cr_assert_not(fleet_load(&fleet, bytes, size));
  cr_assert_arr_eq(&fleet, &other, sizeof fleet);
}

Test(fleet, delivers_what_is_fed_or_drained_and_ticks_in_an_array) {
  const fleet_event depart = FLEET_EV_DEPART;
  fleet_mailbox_t box = {0};
  fleet_feed(&fleet, &depart, 1);
  fleet_tick_all(&fleet, 1, 10);
  expect_landings(&fleet);
  cr_assert(fleet_post(&box, depart));
  cr_assert_eq(fleet_drain(&fleet, &box), 1);
  fleet_tick(&fleet, 10);
  expect_landings(&fleet);
}

Test(fleet, gives_its_outputs_in_a_crowd) {
  fleet_crowd_t crowd;
  fleet_output_t output;
  void *const storage = malloc(fleet_crowd_size(2));
  fleet_crowd_init(&crowd, storage, 2);
  cr_assert(fleet_crowd_put(&crowd, 1, &fleet));
  cr_assert_eq(fleet_crowd_send(&crowd, 1, FLEET_EV_DEPART), DETENT_HANDLED);
  fleet_crowd_tick(&crowd, 10);
  cr_assert_not(fleet_crowd_next_output(&crowd, 0, &output) || fleet_crowd_next_output(&crowd, 2, &output));
  cr_assert(fleet_crowd_next_output(&crowd, 1, &output) && output.args.landed.boat == 7);
  cr_assert(fleet_crowd_next_output(&crowd, 1, &output) && output.args.landed.tons == 40);
  free(storage);
}
