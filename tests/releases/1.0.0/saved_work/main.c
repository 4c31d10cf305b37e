#include "robot.h"

#define MACHINE(name) robot_##name
#define CONSTANT(name) ROBOT_##name
#include "../scenes.h"

static const scene scenes[] = {
    {"task_not_begun.snapshot", "start walk", "rest"},
    {"task_running.snapshot", "start walk 10", "10 10 10"},
    {"task_cancelled.snapshot", "start walk 10", "rest"},
    {"task_answered.snapshot", "start walk arrive 10 10 10", "10 rest"},
    {"task_repeating.snapshot", "start sweep 10 10 10", "10 10 10"},
    {"task_suspended.snapshot", "start walk 10 scare 10", "10 calm 10 10"},
    {"tree_waiting.snapshot", "start patrol 10 150", "249 1 rest"},
    {"tree_task.snapshot", "start patrol 10 400", "10 10 79999 1"},
    {"tree_long_wait.snapshot", "start arrive patrol 10 10 10 5000", "74999 1"},
    {"guest.snapshot", "start fetch 150", "49 1 rest"},
    {"guest_of_guest.snapshot", "start fetch 200 130", "slip 69 1 50 50 100 100 0"},
    {"guest_owed_time.snapshot", "start fetch 100 scare 70 5000", "calm 29 1"},
    {"guest_ended.snapshot", "start fetch 200 100 100 0 0 0", "1000 slip rest"},
    {"own_fault.snapshot", "start fetch 100 fail", "100 start fetch 200"},
    {NULL, NULL, NULL},
};

static void say(const char *who, const char *what, int64_t value) {
  printf("  %s says %s %lld\n", who, what, (long long)value);
}

void gripper_hook_say(gripper_t *m, const char *what, int64_t value) {
  (void)m;
  say("gripper", what, value);
}

void arm_hook_say(arm_t *m, const char *what, int64_t value) {
  (void)m;
  say("arm", what, value);
}

void robot_hook_say(robot_t *m, const char *what, int64_t value) {
  (void)m;
  say("robot", what, value);
}

detent_result robot_hook_stride(robot_t *m) {
  printf("  stride\n");
  return ++m->vars.steps % 3 == 0 ? DETENT_SUCCESS : DETENT_RUNNING;
}

detent_result robot_hook_look(robot_t *m) {
  (void)m;
  printf("  look\n");
  return DETENT_SUCCESS;
}

void robot_hook_halt(robot_t *m) {
  printf("  halt after %d steps\n", m->vars.steps);
}

void robot_hook_give_up(robot_t *m) {
  robot_fault(m, 70000);
}

static void prepare(robot_t *m) {
  m->vars.steps = 30;
}

static void describe(const robot_t *m) {
  if (robot_result(m) == DETENT_FAULTED) {
    printf("; code %ld", (long)robot_fault_code(m));
  }
}

int main(int argc, char **argv) {
  return play_scenes(scenes, prepare, argc, argv);
}
