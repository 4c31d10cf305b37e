/* specs/goalkeeper/example.mk builds PUNT_LIBRARY, and defines it as its path. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "detent_loader.h"
#include "goalkeeper.h"

static goalkeeper_t keeper;
static goalkeeper_hooks_t hooks;
static const char *done;
static float aim_x;
static char problems[1024];

static void take_position(const goalkeeper_t *m, float ball_y) {
  (void)m;
  (void)ball_y;
  done = "stand";
}

static void run_to(const goalkeeper_t *m, float x, float y) {
  (void)m;
  (void)y;
  done = "run";
  aim_x = x;
}

static void dive(goalkeeper_t *m, float x, float y) {
  run_to(m, x, y);
  done = "dive";
}

static detent_result kick_to_teammate(goalkeeper_t *m) {
  (void)m;
  done = "kick";
  return DETENT_RUNNING;
}

static void note_problem(void *context, const char *symbol, const char *problem) {
  char *const end = strchr(context, '\0');
  (void)snprintf(end, sizeof problems - strlen(context), "%s\n", symbol != NULL ? symbol : problem);
}

static void *load(const char *path) {
  return detent_load_hooks(path, goalkeeper_hook_slots(), &hooks, note_problem, problems);
}

static void start(void) {
  hooks = (goalkeeper_hooks_t){
      .take_position = take_position,
      .run_to = run_to,
      .dive = dive,
      .kick_to_teammate = kick_to_teammate,
  };
  goalkeeper_init(&keeper);
  goalkeeper_set_hooks(&keeper, &hooks);
  goalkeeper_start(&keeper);
}

/* What the keeper does in one step with the ball there. */
static const char *step(float x, float y) {
  done = "";
  keeper.vars.ball_x = keeper.vars.ball_distance = x;
  keeper.vars.ball_y = y;
  goalkeeper_tick(&keeper, 100);
  return done;
}

TestSuite(goalkeeper, .init = start);

Test(goalkeeper, chases_only_inside_the_penalty_area) {
  cr_assert_str_eq(step(17, 0), "stand");
  cr_assert_str_eq(step(16, -21), "stand");
  cr_assert_str_eq(step(16, -20), "run");
  cr_assert_str_eq(step(16, 21), "stand");
}

Test(goalkeeper, the_arguments_of_a_template_stay_live) {
  step(12, 0);
  cr_assert_float_eq(aim_x, 12.0F, 0.0F);
  cr_assert_str_eq(step(1, 0), "dive");
  cr_assert_float_eq(aim_x, 1.0F, 0.0F);
  cr_assert_str_eq(step(3, 0), "run");
}

Test(goalkeeper, only_the_stable_state_does_its_work) {
  keeper.vars.has_ball = true;
  cr_assert_str_eq(step(1, 0), "kick");
  cr_assert_float_eq(aim_x, 0.0F, 0.0F);
}

Test(goalkeeper, a_library_replaces_one_behaviour_while_it_runs, .init = cr_redirect_stdout) {
  keeper.vars.has_ball = true;
  cr_assert_str_eq(step(1, 0), "kick");

  void *const library = load(PUNT_LIBRARY);
  cr_assert_not_null(library, "%s", problems);
  cr_assert_str_eq(step(1, 0), "");
  cr_assert_float_eq(keeper.vars.ball_x, 60.0F, 0.0F);
  cr_assert_eq(goalkeeper_state(&keeper), GOALKEEPER_ST_KEEP_POSITION);
  cr_assert_str_eq(step(60, 0), "stand");
  cr_assert_eq(dlclose(library), 0);
}

Test(goalkeeper, every_missing_hook_is_reported_and_nothing_is_loaded) {
  hooks.run_to = NULL;
  hooks.take_position = NULL;
  cr_assert_null(load(PUNT_LIBRARY));
  cr_assert_str_eq(problems, "goalkeeper_hook_run_to\ngoalkeeper_hook_take_position\n");
  cr_assert(hooks.kick_to_teammate == kick_to_teammate);
}

Test(goalkeeper, the_ready_reporter_names_the_hook, .init = cr_redirect_stderr) {
  hooks.dive = NULL;
  cr_assert_null(detent_load_hooks(PUNT_LIBRARY, goalkeeper_hook_slots(), &hooks, detent_print_load_problem, stderr));
  cr_assert_eq(fflush(stderr), 0);
  cr_assert_stderr_eq_str("goalkeeper_hook_dive: this hook is missing\n");
}

Test(goalkeeper, a_library_that_does_not_open_is_reported) {
  cr_assert_null(load("./no-such-library.so"));
  cr_assert_not_null(strstr(problems, "no-such-library.so"));
}

Test(goalkeeper, an_empty_slot_faults_when_it_is_needed) {
  hooks.dive = NULL;
  cr_assert_str_eq(step(10, 0), "run");
  step(1, 0);
  cr_assert_eq(goalkeeper_result(&keeper), DETENT_FAULTED);
  cr_assert_eq(goalkeeper_fault_code(&keeper), DETENT_FAULT_MISSING_HOOK);
}
