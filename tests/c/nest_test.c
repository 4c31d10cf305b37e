/* Hosted machines' hooks: the table that they come from, and the calls that they make on the outermost machine. */
#include <criterion/criterion.h>

#include "nest.h"

static nest_t machine;
static int called;
static void (*when_thinking)(void);
static uint32_t deadline_on_arrival;
static bool can_ping_on_arrival;

static void think_first(core_t *m) {
  (void)m;
  called = 1;
  if (when_thinking != NULL) {
    when_thinking();
  }
}

static void think_second(core_t *m) {
  (void)m;
  called = 2;
}

static void arrive(nest_t *m) {
  deadline_on_arrival = nest_next_deadline(m);
  can_ping_on_arrival = nest_can(m, NEST_EV_PING);
}

static const nest_hooks_t first = {.arrive = arrive, .shell.core.think = think_first};
static const nest_hooks_t second = {.arrive = arrive, .shell.core.think = think_second};

static void start(void) {
  nest_init(&machine);
  nest_set_hooks(&machine, &first);
  nest_start(&machine);
}

TestSuite(nest, .init = start);

Test(nest, gives_a_new_table_to_each_call_of_its_guests) {
  nest_set_hooks(&machine, &second);
  nest_tick(&machine, 1);
  cr_assert_eq(called, 2);
  nest_set_hooks(&machine, &first);
  nest_send(&machine, NEST_EV_PING);
  cr_assert_eq(called, 1);
  nest_set_hooks(&machine, &second);
  nest_stop(&machine);
  cr_assert_eq(called, 2);
}

Test(nest, gives_a_new_table_to_a_suspended_guest) {
  nest_send(&machine, NEST_EV_PAUSE);
  nest_set_hooks(&machine, &second);
  nest_send(&machine, NEST_EV_GO_ON);
  nest_send(&machine, NEST_EV_PING);
  cr_assert_eq(called, 2);
}

Test(nest, takes_a_table_before_or_after_a_load) {
  unsigned char saved[NEST_SNAPSHOT_SIZE];
  const size_t size = nest_save(&machine, saved, sizeof saved);
  nest_init(&machine);
  cr_assert(nest_load(&machine, saved, size));
  nest_set_hooks(&machine, &second);
  nest_tick(&machine, 1);
  cr_assert_eq(called, 2);
  nest_set_hooks(&machine, &first);
  cr_assert(nest_load(&machine, saved, size));
  nest_tick(&machine, 1);
  cr_assert_eq(called, 1);
}

Test(nest, faults_once_its_table_is_taken_away) {
  nest_set_hooks(&machine, NULL);
  nest_tick(&machine, 1);
  cr_assert_eq(nest_fault_code(&machine), DETENT_FAULT_HOSTED);
}

static void send_leave(void) {
  unsigned char saved[NEST_SNAPSHOT_SIZE];
  when_thinking = NULL;
  cr_assert_eq(nest_send(&machine, NEST_EV_LEAVE), DETENT_QUEUED);
  cr_assert(nest_is(&machine, NEST_ST_HOSTING));
  cr_assert_eq(nest_save(&machine, saved, sizeof saved), 0);
}

Test(nest, queues_a_send_from_a_guests_hook) {
  when_thinking = send_leave;
  nest_tick(&machine, 1);
  cr_assert(nest_is(&machine, NEST_ST_AWAY));
}

static void tick_host(void) {
  nest_tick(&machine, 1);
}

static void tick_all_hosts(void) {
  nest_tick_all(&machine, 1, 1);
}

static void load_host(void) {
  cr_assert_not(nest_load(&machine, "", 0));
}

Test(nest, faults_when_a_guests_hook_reenters) {
  void (*const calls[])(void) = {tick_host, tick_all_hosts, load_host};
  for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++) {
    start();
    when_thinking = calls[i];
    nest_send(&machine, NEST_EV_PING);
    cr_assert_eq(nest_fault_code(&machine), DETENT_FAULT_REENTRY);
  }
}

Test(nest, shows_a_hook_nothing_of_a_state_that_is_yet_to_be_set_up) {
  cr_assert(deadline_on_arrival == DETENT_NEVER && !can_ping_on_arrival);
  /* The fault leaves the guests running, and the period stored. */
  nest_fault(&machine, 1);
  nest_start(&machine);
  cr_assert(deadline_on_arrival == DETENT_NEVER && !can_ping_on_arrival);
  cr_assert(nest_next_deadline(&machine) == 0 && nest_can(&machine, NEST_EV_PING));
}

static nest_mailbox_t box;
static size_t drained;

static void drain_box(void) {
  drained += nest_drain(&machine, &box);
}

Test(nest, drains_from_a_hook_only_what_its_queue_holds) {
  when_thinking = drain_box;
  cr_assert(nest_post(&box, NEST_EV_NOTE) && nest_post(&box, NEST_EV_NOTE) && nest_post(&box, NEST_EV_NOTE));
  nest_tick(&machine, 1);
  cr_assert(drained == 2 && machine.vars.notes == 2 && !nest_mailbox_is_empty(&box));
  nest_tick(&machine, 1);
  cr_assert(drained == 3 && machine.vars.notes == 3 && nest_mailbox_is_empty(&box));
}

Test(nest, leaves_a_mailbox_to_the_drain_that_is_under_way) {
  when_thinking = drain_box;
  cr_assert(nest_post(&box, NEST_EV_PING) && nest_post(&box, NEST_EV_NOTE) && nest_post(&box, NEST_EV_PING));
  cr_assert_eq(nest_drain(&machine, &box), 3);
  cr_assert(drained == 0 && machine.vars.notes == 1 && nest_mailbox_is_empty(&box));
}
