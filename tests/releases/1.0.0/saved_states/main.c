#include "radio.h"

#define MACHINE(name) radio_##name
#define CONSTANT(name) RADIO_##name
#include "../scenes.h"

static const scene scenes[] = {
    {"regions.snapshot", "start power next next louder 1200", "ask louder 1799 1"},
    {"shallow_history.snapshot", "start power next next louder power", "shallow"},
    {"deep_history.snapshot", "start power next next louder power", "deep"},
    {"resumable.snapshot", "start power next louder power", "power"},
    {"stack.snapshot", "start power next next louder 1200 call 1400 alarm 9000", "back 599 1 back ask 1799 1"},
    {"stack_dropped.snapshot", "start power louder call 1000", "drop deep"},
    {"delayed.snapshot", "start power plan 200", "299 1 89499 1"},
    {"delayed_cancelled.snapshot", "start power plan 200", "forget 300"},
    {"deferred.snapshot", "start power call plan 500 tune", "back ask"},
    {"raised_at_end.snapshot", "start quit", "0 start 0"},
    {"completion_at_end.snapshot", "start wrap", "0 start 0"},
    {"raised_at_fault.snapshot", "start power crash", "0 start power"},
    {"requests.snapshot", "start power next power wish", "0 wish 0"},
    {"statuses.snapshot", "start power mute lock 500", "louder next tell 1499 1 louder unlock next"},
    {"generator.snapshot", "start shuffle shuffle", "shuffle shuffle shuffle shuffle shuffle shuffle"},
    {NULL, NULL, NULL},
};

void radio_hook_say(radio_t *m, const char *what, int64_t value) {
  (void)m;
  printf("  say %s %lld\n", what, (long long)value);
}

static void prepare(radio_t *m) {
  radio_seed(m, 0xC0FFEE);
  radio_set_authority(m, RADIO_AUTH_VISITOR);
}

static void describe(const radio_t *m) {
  printf("%s%s", radio_has(m, RADIO_STATUS_MUTED) ? "; muted" : "",
         radio_has(m, RADIO_STATUS_LOCKED) ? "; locked" : "");
}

int main(int argc, char **argv) {
  return play_scenes(scenes, prepare, argc, argv);
}
