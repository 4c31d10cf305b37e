/* The calls of an owner: reading its members, sending to them, and taking its outputs. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "crew.h"

static crew_t crew;
static char notes[128];
static void (*when_working)(void);
static detent_outcome given;

static void write_down(uint8_t what) {
  const size_t length = strlen(notes);
  (void)snprintf(notes + length, sizeof notes - length, length > 0 ? " %d" : "%d", what);
}

void hand_hook_note(hand_t *m, uint8_t what) {
  (void)m;
  write_down(what);
  if (what == 21 && when_working != NULL) {
    when_working();
  }
}

void crew_hook_mark(const crew_t *m, uint8_t what) {
  (void)m;
  write_down(what);
}

static void expect_notes(const char *expected) {
  cr_assert_str_eq(notes, expected);
  notes[0] = '\0';
}

static void start(void) {
  crew_init(&crew);
  crew_start(&crew);
  expect_notes("1 2 3 7 50");
}

TestSuite(crew, .init = start);

Test(crew, stops_its_members_last_first) {
  crew_stop(&crew);
  expect_notes("60 17 13 12 11");
  cr_assert_eq(crew_count_hands(&crew), 0);
  cr_assert_eq(crew_send_to_mate(&crew, HAND_EV_WORK), DETENT_IGNORED);
}

Test(crew, sleeps_until_the_soonest_member) {
  cr_assert_eq(crew_next_deadline(&crew), 100);
  crew_tick(&crew, 250);
  cr_assert(hand_is(&crew.members.hands[1], HAND_ST_AWAKE));
  cr_assert(hand_is(&crew.members.hands[2], HAND_ST_RESTING));
  cr_assert_eq(crew_next_deadline(&crew), 50);
}

Test(crew, gives_its_outputs_oldest_first) {
  crew_output_t output;
  cr_assert_eq(crew_send_to_hands_work(&crew, 2, 40), DETENT_HANDLED);
  cr_assert_eq(crew_send(&crew, CREW_EV_RELAY), DETENT_HANDLED);
  cr_assert(crew_next_output(&crew, &output));
  cr_assert(output.kind == CREW_OUT_FINISHED && output.args.finished.who == 2 && output.args.finished.load == 40);
  cr_assert(crew_next_output(&crew, &output));
  cr_assert_eq(output.kind, CREW_OUT_IDLE);
  cr_assert_not(crew_next_output(&crew, &output));
}

Test(crew, sends_to_each_and_refuses_what_it_lacks) {
  cr_assert_eq(crew_send_to_hands(&crew, 1, HAND_EV_QUIT), DETENT_HANDLED);
  cr_assert_eq(crew_count_hands(&crew), 2);
  cr_assert_eq(crew_send_to_hands(&crew, DETENT_EACH, HAND_EV_WORK), DETENT_QUEUED);
  expect_notes("21 23");
  cr_assert_eq(crew_send_to_hands(&crew, CREW_HANDS_COUNT, HAND_EV_WORK), DETENT_REFUSED);
  cr_assert_eq(crew_send_to_hands(&crew, 0, HAND_EVENT_COUNT), DETENT_REFUSED);
  cr_assert_eq(crew_result(&crew), DETENT_RUNNING);
}

Test(crew, delivers_what_is_posted) {
  static crew_mailbox_t box;
  cr_assert(crew_post_order(&box, 1, 0) && crew_post_order(&box, 0, 0));
  cr_assert_eq(crew_drain(&crew, &box), 2);
  expect_notes("22 21");
}

Test(crew, is_cloned_by_copying) {
  crew_t copy = crew;
  cr_assert_eq(crew_send_to_mate(&copy, HAND_EV_QUIT), DETENT_HANDLED);
  cr_assert_eq(hand_result(&copy.members.mate), DETENT_SUCCESS);
  cr_assert_eq(hand_result(&crew.members.mate), DETENT_RUNNING);
}

static void call_the_mate(void) {
  given = crew_send_to_mate_work(&crew, 0);
  write_down(99);
}

Test(crew, queues_what_a_hook_sends) {
  when_working = call_the_mate;
  (void)crew_send(&crew, CREW_EV_RELAY);
  cr_assert_eq(given, DETENT_QUEUED);
  expect_notes("21 99 22 23 27");
}

static void call_the_mate_too_often(void) {
  for (int i = 0; i < 4; i++) {
    given = crew_send_to_mate_work(&crew, 0);
  }
}

Test(crew, faults_when_a_message_has_no_room) {
  when_working = call_the_mate_too_often;
  (void)crew_send_order(&crew, 0, 0);
  cr_assert_eq(given, DETENT_FULL);
  cr_assert_eq(crew_fault_code(&crew), DETENT_FAULT_MESSAGES);
}

Test(crew, faults_when_an_index_is_out_of_range) {
  (void)crew_send_order(&crew, 3, 0);
  cr_assert_eq(crew_fault_code(&crew), DETENT_FAULT_INDEX);
}

Test(crew, faults_when_nobody_takes_its_outputs) {
  for (int i = 0; i < 5; i++) {
    cr_assert_eq(crew_result(&crew), DETENT_RUNNING);
    (void)crew_send(&crew, CREW_EV_RELAY);
  }
  cr_assert_eq(crew_fault_code(&crew), DETENT_FAULT_OUTPUTS);
}

Test(crew, takes_over_the_fault_of_a_member) {
  (void)crew_send_to_mate(&crew, HAND_EV_CHATTER);
  cr_assert_eq(hand_fault_code(&crew.members.mate), DETENT_FAULT_OUTPUTS);
  cr_assert_eq(crew_fault_code(&crew), DETENT_FAULT_HOSTED);
}
