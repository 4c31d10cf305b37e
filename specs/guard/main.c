/* One shift of a guard, with what a debugger would show: the state, its action, the last row and its cause.
   Given the name of a file, it leaves its recording there, for `detent trace`. */
#include <stdio.h>
#include <stdlib.h>

#include "guard.h"

enum { STEP_MS = 250, STEPS = 30, TASK_STEPS = 3 };
enum { FIRST_NOISE = 4, ALL_CLEAR = 7, SECOND_NOISE = 9, FOOTPRINT = 12 };

static int progress;

/* Stands for movement, which takes a few ticks. */
static detent_result move(void) {
  progress = (progress + 1) % TASK_STEPS;
  return progress == 0 ? DETENT_SUCCESS : DETENT_RUNNING;
}

detent_result guard_hook_walk_to_post(const guard_t *m) {
  (void)m;
  return move();
}

detent_result guard_hook_run_to_intruder(const guard_t *m) {
  (void)m;
  return move();
}

detent_result guard_hook_escort_to_cell(const guard_t *m) {
  (void)m;
  return move();
}

void guard_hook_stop_moving(const guard_t *m) {
  (void)m;
  progress = 0;
}

detent_result guard_hook_grab(const guard_t *m) {
  return m->vars.intruder_visible ? DETENT_SUCCESS : DETENT_FAILURE;
}

detent_result guard_hook_ring_bell(const guard_t *m) {
  (void)m;
  puts("(the bell rings)");
  return DETENT_SUCCESS;
}

void search_hook_stop_searching(const search_t *m) {
  (void)m;
  puts("(the torch goes out)");
}

static void act_on(guard_t *guard, int step) {
  if (step == FIRST_NOISE || step == SECOND_NOISE) {
    guard->vars.noise_heard = true;
    guard->vars.alarm_ready = step == FIRST_NOISE;
  } else if (step == ALL_CLEAR) {
    (void)guard_send(guard, GUARD_EV_ALL_CLEAR);
  } else if (step == FOOTPRINT) {
    guard->vars.intruder_visible = true;
    (void)guard_send(guard, GUARD_EV_CLUE);
  }
}

static void show(const char *state, const char *action, const char *row, const char *cause) {
  printf("%-15s%-21s%-16s%s\n", state, action, row, cause);
}

static bool dump(const char *path, const uint8_t *ring, size_t size) {
  FILE *const file = fopen(path, "wb");
  const bool is_written = file != NULL && fwrite(ring, size, 1, file) == 1;
  return file != NULL && fclose(file) == 0 && is_written;
}

int main(int count, char **arguments) {
  static uint8_t ring[2048];
  detent_recorder recorder;
  (void)detent_recorder_init_ring(&recorder, ring, sizeof ring, DETENT_KEEP_NEWEST);

  guard_t guard;
  guard_init(&guard);
  guard_record_to(&guard, &recorder);
  guard_start(&guard);

  show("STATE", "ACTION", "LAST ROW", "CAUSE");
  const char *shown = NULL;
  for (int step = 0; step < STEPS && guard_result(&guard) == DETENT_RUNNING; step++) {
    act_on(&guard, step);
    guard_tick(&guard, STEP_MS);
    if (guard_last_row(&guard) != shown) {
      shown = guard_last_row(&guard);
      show(guard_state_name(guard_state(&guard)), guard_action(&guard), shown, guard_cause(&guard));
    }
  }
  if (count > 1 && !dump(arguments[1], ring, sizeof ring)) {
    perror(arguments[1]);
    return EXIT_FAILURE;
  }
  return guard_result(&guard) == DETENT_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
