/* One attack on the goal. Each argument is the path of a shared library whose hooks replace the built-in ones. */
#include <stdio.h>
#include <stdlib.h>

#include "detent_loader.h"
#include "goalkeeper.h"

enum { STEP_MS = 100, STEPS = 10, FIRST_BALL_X = 26, BALL_SPEED = 5, KEEPER_X = 1 };

static void take_position(const goalkeeper_t *m, float ball_y) {
  (void)m;
  printf("stands on the line, facing y = %.0f\n", (double)ball_y);
}

static void run_to(const goalkeeper_t *m, float x, float y) {
  (void)m;
  printf("runs towards (%.0f, %.0f)\n", (double)x, (double)y);
}

static void dive(goalkeeper_t *m, float x, float y) {
  printf("dives at (%.0f, %.0f)\n", (double)x, (double)y);
  m->vars.has_ball = true;
}

static detent_result kick_to_teammate(goalkeeper_t *m) {
  puts("rolls the ball to a defender");
  m->vars.has_ball = false;
  m->vars.ball_x = FIRST_BALL_X;
  return DETENT_SUCCESS;
}

int main(int argc, char **argv) {
  goalkeeper_hooks_t hooks = {
      .take_position = take_position,
      .run_to = run_to,
      .dive = dive,
      .kick_to_teammate = kick_to_teammate,
  };
  for (int i = 1; i < argc; i++) {
    if (detent_load_hooks(argv[i], goalkeeper_hook_slots(), &hooks, detent_print_load_problem, stderr) == NULL) {
      return EXIT_FAILURE;
    }
  }

  goalkeeper_t keeper;
  goalkeeper_init(&keeper);
  goalkeeper_set_hooks(&keeper, &hooks);
  keeper.vars.ball_x = FIRST_BALL_X;
  goalkeeper_start(&keeper);

  for (int step = 0; step < STEPS; step++) {
    if (!keeper.vars.has_ball) {
      keeper.vars.ball_x -= BALL_SPEED;
    }
    keeper.vars.ball_distance = keeper.vars.ball_x - KEEPER_X;
    goalkeeper_tick(&keeper, STEP_MS);
  }
  return goalkeeper_result(&keeper) == DETENT_RUNNING ? EXIT_SUCCESS : EXIT_FAILURE;
}
