#include <criterion/criterion.h>

#include "guard.h"

static guard_t guard;

/* What each task answers, and how often the hooks were called. */
static struct { detent_result walk, run, grab, bell, escort; } answers;
static struct { int walk, run, grab, bell, stop_moving, stop_searching, exits; } calls;

detent_result guard_hook_walk_to_post(const guard_t *m) {
  (void)m;
  calls.walk++;
  return answers.walk;
}

detent_result guard_hook_run_to_intruder(const guard_t *m) {
  (void)m;
  calls.run++;
  return answers.run;
}

detent_result guard_hook_grab(const guard_t *m) {
  (void)m;
  calls.grab++;
  return answers.grab;
}

detent_result guard_hook_ring_bell(const guard_t *m) {
  (void)m;
  calls.bell++;
  return answers.bell;
}

detent_result guard_hook_escort_to_cell(const guard_t *m) {
  (void)m;
  return answers.escort;
}

void guard_hook_stop_moving(const guard_t *m) {
  (void)m;
  calls.stop_moving++;
}

void search_hook_stop_searching(const search_t *m) {
  (void)m;
  calls.stop_searching++;
}

static void count_exits(void *context, detent_record record) {
  *(int *)context += record.kind == DETENT_TRACE_EXIT ? 1 : 0;
}

static void start(void) {
  guard_init(&guard);
  guard_trace_to(&guard, count_exits, &calls.exits);
  guard_start(&guard);
}

static void tick(void) {
  guard_tick(&guard, 0);
}

static void expect_row(guard_state_t state, const char *row, const char *cause) {
  cr_assert_str_eq(guard_state_name(guard_state(&guard)), guard_state_name(state));
  cr_assert_str_eq(guard_last_row(&guard), row);
  cr_assert_str_eq(guard_cause(&guard), cause);
}

static void hear_noise(bool alarm_ready) {
  guard.vars.noise_heard = true;
  guard.vars.alarm_ready = alarm_ready;
  tick();
}

static void begin_chase(void) {
  hear_noise(false);
  guard.vars.intruder_visible = true;
  cr_assert_eq(guard_send(&guard, GUARD_EV_CLUE), DETENT_HANDLED);
  tick();
  expect_row(GUARD_ST_CHASING, "intruder found", "finish success");
}

TestSuite(guard, .init = start);

Test(guard, has_an_action_but_no_row_at_first) {
  expect_row(GUARD_ST_PATROLLING, "", "");
  cr_assert_str_eq(guard_action(&guard), "walk the beat");
}

Test(guard, the_first_of_two_true_rows_wins) {
  hear_noise(true);
  expect_row(GUARD_ST_ALARM, "alarm raised", "noise_heard and alarm_ready");
  cr_assert_str_eq(guard_action(&guard), "ring the bell");
}

Test(guard, a_noise_alone_is_investigated) {
  hear_noise(false);
  expect_row(GUARD_ST_INVESTIGATING, "noise heard", "noise_heard");
  cr_assert_str_eq(guard_action(&guard), "search the area");
}

Test(guard, the_cause_is_the_alternative_that_held) {
  guard.vars.at_post = true;
  tick();
  expect_row(GUARD_ST_INVESTIGATING, "noise heard", "at_post");
}

Test(guard, a_client_declines_the_row_it_may_not_read) {
  guard_set_authority(&guard, GUARD_AUTH_CLIENT);
  hear_noise(true);
  expect_row(GUARD_ST_INVESTIGATING, "noise heard", "noise_heard");
}

Test(guard, an_any_row_comes_before_them_all) {
  guard_send_hit(&guard, 100);
  hear_noise(true);
  expect_row(GUARD_ST_DEAD, "killed", "health <= 0");
  cr_assert_eq(guard_result(&guard), DETENT_FAILURE);
  cr_assert_str_eq(guard_action(&guard), "");
}

Test(guard, resume_gives_another_pass_without_an_exit) {
  answers.walk = DETENT_SUCCESS;
  tick();
  tick();
  expect_row(GUARD_ST_PATROLLING, "sweep again", "finish success");
  cr_assert_eq(calls.walk, 2);
  cr_assert_eq(calls.exits, 0);
}

Test(guard, a_plain_self_row_starts_over) {
  answers.walk = DETENT_FAILURE;
  tick();
  expect_row(GUARD_ST_PATROLLING, "path blocked", "finish failure");
  cr_assert_eq(calls.exits, 1);
  cr_assert_eq(calls.stop_moving, 0, "finished work is not cancelled");
}

Test(guard, a_fault_is_not_a_failure) {
  answers.walk = DETENT_FAULTED;
  tick();
  cr_assert_eq(guard_result(&guard), DETENT_FAULTED);
  expect_row(GUARD_ST_PATROLLING, "", "");
}

Test(guard, leaving_cancels_a_running_task) {
  tick();
  hear_noise(false);
  cr_assert_eq(calls.stop_moving, 1);
}

Test(guard, repeat_work_runs_until_a_pass_fails) {
  hear_noise(true);
  answers.bell = DETENT_SUCCESS;
  tick();
  tick();
  answers.bell = DETENT_FAILURE;
  tick();
  cr_assert_eq(calls.bell, 3);
  expect_row(GUARD_ST_INVESTIGATING, "bell broken", "iteration failure");
}

Test(guard, the_hosted_machine_gives_up_after_its_spots) {
  hear_noise(false);
  for (int second = 0; second < 3; second++) {
    cr_assert(guard_is(&guard, GUARD_ST_INVESTIGATING));
    guard_tick(&guard, 1000);
  }
  tick();
  expect_row(GUARD_ST_PATROLLING, "false alarm", "finish failure");
}

Test(guard, leaving_exits_the_hosted_machine) {
  hear_noise(false);
  guard_send_hit(&guard, 100);
  cr_assert_eq(calls.stop_searching, 0);
  tick();
  cr_assert_eq(calls.stop_searching, 1);
}

Test(guard, leaving_cancels_the_running_task_of_a_tree) {
  begin_chase();
  tick();
  guard_send_hit(&guard, 100);
  tick();
  cr_assert_eq(calls.stop_moving, 1);
}

Test(guard, a_tree_exposes_its_failure) {
  begin_chase();
  guard.vars.intruder_visible = false;
  tick();
  expect_row(GUARD_ST_INVESTIGATING, "lost sight", "escaped");
  cr_assert_eq(calls.run, 0);
}

Test(guard, an_arrest_at_the_second_grab_completes_the_shift) {
  begin_chase();
  answers.run = DETENT_SUCCESS;
  answers.grab = DETENT_FAILURE;
  tick();
  answers.grab = DETENT_SUCCESS;
  guard_tick(&guard, 500);
  expect_row(GUARD_ST_ESCORTING, "arrest", "caught");
  cr_assert_eq(calls.run, 1, "a sequence remembers its place");
  cr_assert_eq(calls.grab, 2);

  answers.escort = DETENT_SUCCESS;
  tick();
  cr_assert_eq(guard_result(&guard), DETENT_SUCCESS);
}
