/* The promises of the generated API, on api.hsm. */
#include <criterion/criterion.h>
#include <string.h>

#include "api.h"

static api_t machine;
static void (*when_poked)(api_t *m);

void api_hook_poked(api_t *m) {
  if (when_poked != NULL) {
    when_poked(m);
  }
}

uint32_t api_hook_soaking_time(api_t *m) {
  cr_assert_eq(api_send_note(m, 4), DETENT_QUEUED);
  return 30;
}

static void start(void) {
  api_init(&machine);
  api_start(&machine);
}

static void assert_alike(const api_t *a, const api_t *b) {
  cr_assert_eq(api_state(a), api_state(b));
  cr_assert_eq(api_result(a), api_result(b));
  cr_assert_eq(a->vars.log, b->vars.log);
  cr_assert_eq(a->vars.beats, b->vars.beats);
  cr_assert_eq(api_has(a, API_STATUS_DAZZLED), api_has(b, API_STATUS_DAZZLED));
  cr_assert_eq(api_next_deadline(a), api_next_deadline(b));
}

static void assert_fault(int32_t code) {
  cr_assert_eq(api_result(&machine), DETENT_FAULTED);
  cr_assert_eq(api_fault_code(&machine), code);
}

TestSuite(api, .init = start);

Test(api, does_nothing_before_the_start) {
  api_init(&machine);
  cr_assert_eq(machine.vars.int_, 7);
  cr_assert_eq(api_send(&machine, API_EV_GO), DETENT_IGNORED);
  api_tick(&machine, 1000);
  cr_assert_eq(api_state(&machine), API_NO_STATE);
  cr_assert_eq(api_next_deadline(&machine), DETENT_NEVER);
}

Test(api, runs_what_the_duration_of_a_status_sends) {
  api_apply(&machine, API_STATUS_SOAKED);
  cr_assert(api_has(&machine, API_STATUS_SOAKED));
  cr_assert_eq(machine.vars.log, 4);
}

Test(api, refuses_numbers_out_of_range) {
  unsigned char before[sizeof machine];
  api_mailbox_t box = {0};
  memcpy(before, &machine, sizeof machine);
  for (unsigned number = API_EVENT_COUNT; number <= UINT8_MAX; number++) {
    const uint8_t wild = (uint8_t)number;
    cr_assert_eq(api_send(&machine, wild), DETENT_REFUSED);
    cr_assert_eq(api_input(&machine, wild), DETENT_REFUSED);
    cr_assert_eq(api_request(&machine, DETENT_DEFAULT, wild), DETENT_REFUSED);
    cr_assert_eq(api_request(&machine, wild, API_ST_IDLE), DETENT_REFUSED);
    api_feed(&machine, &wild, 1);
    api_apply(&machine, wild);
    api_clear(&machine, wild);
    api_set_authority(&machine, wild);
    cr_assert_not(api_can(&machine, wild) || api_is(&machine, wild) || api_has(&machine, wild));
    cr_assert_not(api_post(&box, wild));
    cr_assert_str_empty(api_state_name(wild));
    cr_assert_str_empty(api_event_name(wild));
  }
  cr_assert_arr_eq(before, &machine, sizeof machine);
}

Test(api, passes_typed_arguments_or_zeros) {
  cr_assert_eq(api_send_mixed(&machine, -3, 5000000000U, 2.5F), DETENT_HANDLED);
  cr_assert_eq(machine.vars.total, 4999999999);
  api_send(&machine, API_EV_MIXED);
  cr_assert_eq(machine.vars.total, 0);
}

Test(api, feeds_as_it_sends) {
  const api_event events[] = {API_EV_POKE, API_EV_JOB, API_EVENT_COUNT, API_EV_GO, API_EV_FLASH, API_EV_GO};
  api_t single = machine;
  for (size_t i = 0; i < sizeof events / sizeof events[0]; i++) {
    api_send(&single, events[i]);
  }
  api_feed(&machine, events, sizeof events / sizeof events[0]);
  assert_alike(&machine, &single);
  cr_assert_eq(machine.vars.log, 10);
  cr_assert(api_is(&machine, API_ST_ACTIVE));
}

Test(api, ticks_all_as_it_ticks_each) {
  enum { count = 9 };
  api_t together[count];
  api_t apart[count];
  for (size_t i = 0; i < count; i++) {
    together[i] = apart[i] = machine;
    api_input(&machine, API_IN_BUTTON);
    api_tick(&machine, (uint32_t)i * 7U);
  }
  for (int round = 0; round < 50; round++) {
    api_tick_all(together, count, 16);
    for (size_t i = 0; i < count; i++) {
      api_tick(&apart[i], 16);
      assert_alike(&together[i], &apart[i]);
    }
  }
}

static void send_note(api_t *m) {
  cr_assert_eq(api_send_note(m, 2), DETENT_QUEUED);
}

Test(api, queues_a_send_from_a_hook) {
  when_poked = send_note;
  api_send(&machine, API_EV_POKE);
  cr_assert_eq(machine.vars.log, 12);
}

static void report_fault(api_t *m) {
  api_fault(m, 42);
}

Test(api, stops_at_a_fault_until_it_is_started_again) {
  when_poked = report_fault;
  api_send(&machine, API_EV_POKE);
  assert_fault(42);
  cr_assert_eq(machine.vars.log, 0);
  cr_assert_eq(api_send(&machine, API_EV_GO), DETENT_IGNORED);
  api_stop(&machine);
  cr_assert(api_is(&machine, API_ST_IDLE));
  api_start(&machine);
  cr_assert_eq(api_send(&machine, API_EV_GO), DETENT_HANDLED);
}

static void tick_once(api_t *m) {
  api_tick(m, 1);
}

Test(api, faults_when_a_hook_reenters) {
  void (*const calls[])(api_t *) = {tick_once, api_start, api_stop};
  for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++) {
    start();
    when_poked = calls[i];
    api_send(&machine, API_EV_POKE);
    assert_fault(DETENT_FAULT_REENTRY);
    cr_assert_eq(machine.vars.log, 0);
  }
}

Test(api, faults_when_a_queue_overflows) {
  api_send(&machine, API_EV_FLOOD);
  assert_fault(DETENT_FAULT_QUEUE);
  start();
  cr_assert_eq(api_request(&machine, DETENT_DEFAULT, API_ST_OLD), DETENT_QUEUED);
  cr_assert_eq(api_request(&machine, DETENT_DEFAULT, API_ST_OLD), DETENT_QUEUED);
  cr_assert_eq(api_next_deadline(&machine), 0);
  cr_assert_eq(api_request(&machine, DETENT_DEFAULT, API_ST_OLD), DETENT_FULL);
  assert_fault(DETENT_FAULT_REQUESTS);
}

Test(api, keeps_in_the_mailbox_what_cannot_be_deferred) {
  api_mailbox_t box = {0};
  cr_assert(api_post_job(&box, 1) && api_post_job(&box, 2) && api_post_job(&box, 3));
  cr_assert_not(api_post_job(&box, 4));
  cr_assert_eq(api_drain(&machine, &box), 2);
  cr_assert_eq(api_send_job(&machine, 5), DETENT_FULL);
  api_send(&machine, API_EV_GO);
  cr_assert_eq(api_drain(&machine, &box), 1);
  cr_assert_eq(machine.vars.log, 123);
}

Test(api, drains_past_what_cannot_be_deferred_and_keeps_its_order) {
  api_mailbox_t box = {0};
  /* Each round starts at another place of the ring. */
  for (int round = 0; round < 4; round++) {
    start();
    api_send_job(&machine, 1);
    api_send_job(&machine, 2);
    cr_assert(api_mailbox_is_empty(&box));
    cr_assert(api_post_job(&box, 3) && api_post_job(&box, 4) && api_post_note(&box, 9));
    cr_assert_eq(api_drain(&machine, &box), 1);
    cr_assert_not(api_mailbox_is_empty(&box));
    cr_assert(api_post(&box, API_EV_GO));
    cr_assert_eq(api_drain(&machine, &box), 3);
    cr_assert_eq(machine.vars.log, 91234);
    cr_assert(api_post_note(&box, 0) && api_drain(&machine, &box) == 1);
  }
}

Test(api, sends_what_stayed_before_what_was_posted_later) {
  api_mailbox_t box = {0};
  api_send_job(&machine, 1);
  api_send_job(&machine, 2);
  cr_assert(api_post_job(&box, 3) && api_post(&box, API_EV_GO) && api_post_job(&box, 4));
  cr_assert_eq(api_drain(&machine, &box), 3);
  cr_assert_eq(machine.vars.log, 1234);
}

Test(api, is_cloned_by_memcpy) {
  api_t clone;
  api_send_job(&machine, 8);
  memcpy(&clone, &machine, sizeof clone);
  memset(&machine, 0xFF, sizeof machine);
  api_send(&clone, API_EV_GO);
  cr_assert_eq(clone.vars.log, 8);
}

Test(api, says_what_it_can_take) {
  cr_assert(api_can(&machine, API_EV_GO) && api_can(&machine, API_EV_NOTE));
  cr_assert_not(api_can(&machine, API_EV_JOB) || api_can(&machine, API_EV_NEVER));
  api_send(&machine, API_EV_GO);
  cr_assert(api_can(&machine, API_EV_NEVER));
  api_apply(&machine, API_STATUS_DAZZLED);
  cr_assert_not(api_can(&machine, API_EV_GO));
}

enum { day = 86400000, ten_years = 3650 };

Test(api, does_not_drift_in_ten_years) {
  api_request(&machine, DETENT_DEFAULT, API_ST_COUNTING);
  api_tick(&machine, 0);
  for (long i = 0; i < ten_years * 100L; i++) {
    api_tick(&machine, day / 100);
  }
  cr_assert_eq(machine.vars.beats, 315360);
  cr_assert_eq(api_next_deadline(&machine), 1000000);
}

Test(api, never_wraps_elapsed) {
  api_request(&machine, DETENT_DEFAULT, API_ST_OLD);
  api_tick(&machine, 0);
  machine.vars.beats = 1;
  for (int i = 0; i < ten_years; i++) {
    api_tick(&machine, UINT32_C(1) << 26);
  }
  cr_assert(api_is(&machine, API_ST_OLD));
}

Test(api, sleeps_to_the_same_run_as_it_polls) {
  api_send(&machine, API_EV_GO);
  api_t polled = machine;
  unsigned wakings = 0;
  for (uint32_t now = 0; now < 10000; wakings++) {
    const uint32_t sleep = api_next_deadline(&machine);
    cr_assert(sleep <= 30 && wakings < 1000);
    for (uint32_t i = 1; i < sleep; i++) {
      api_tick(&polled, 1);
      cr_assert_eq(api_state(&polled), api_state(&machine));
      cr_assert_eq(polled.vars.beats, machine.vars.beats);
    }
    api_tick(&polled, sleep > 0 ? 1 : 0);
    api_tick(&machine, sleep);
    assert_alike(&machine, &polled);
    now += sleep;
  }
}
