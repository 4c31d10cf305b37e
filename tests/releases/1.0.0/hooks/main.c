/* Hooks that call their own machine from within a step, and the causes of a fault. */
#include <string.h>

#include "relay.h"
#include "../show.h"

struct body {
  double mass;
};

static relay_t relay;
static const char *chosen_place;
static void (*deed)(relay_t *m);
static detent_result answer;

/* Does the deed, once, at the chosen place. */
void relay_hook_at(relay_t *m, const char *place) {
  printf("  at %s, in \"%s\"\n", place, relay_state_name(relay_state(m)));
  if (strcmp(place, chosen_place) == 0) {
    chosen_place = "";
    deed(m);
  }
}

bool relay_hook_allows(relay_t *m) {
  relay_hook_at(m, "condition");
  return true;
}

detent_result relay_hook_task(relay_t *m) {
  relay_hook_at(m, "task");
  return answer;
}

void relay_weigh(struct body *body, const char *name, double extra) {
  printf("  %s weighs %g\n", name, body->mass + extra);
}

static void sends(relay_t *m) {
  SHOW_OUTCOME(relay_send(m, RELAY_EV_PING));
}

static void sends_arguments(relay_t *m) {
  SHOW_OUTCOME(relay_send_weigh(m, "crate", 0.5));
}

static void floods(relay_t *m) {
  const relay_event two[] = {RELAY_EV_PING, RELAY_EV_PING};
  relay_feed(m, two, 2);
  sends(m);
}

static void requests(relay_t *m) {
  SHOW_OUTCOME(relay_request(m, DETENT_DEFAULT, RELAY_ST_IDLE));
}

static void requests_twice(relay_t *m) {
  requests(m);
  requests(m);
}

static void writes(relay_t *m) {
  m->vars.count = 40;
  SHOW(relay_is(m, RELAY_ST_IDLE));
  SHOW_RESULT(relay_result(m));
}

static void faults(relay_t *m) {
  relay_fault(m, 42);
  relay_fault(m, 43);
}

static void ticks(relay_t *m) {
  relay_tick(m, 1);
}

static void saves(relay_t *m) {
  uint8_t bytes[RELAY_SNAPSHOT_SIZE];
  SHOW(relay_save(m, bytes, sizeof bytes));
}

static uint8_t saved[RELAY_SNAPSHOT_SIZE];

static void loads(relay_t *m) {
  SHOW(relay_load(m, saved, sizeof saved));
}

static void begin(void) {
  static struct body body = {2.0};
  chosen_place = "";
  relay_init(&relay);
  relay.vars.body = &body;
  relay_start(&relay);
}

static void conclude(void) {
  printf("in \"%s\", count %d, %s", relay_state_name(relay_state(&relay)), relay.vars.count,
         result_name(relay_result(&relay)));
  if (relay_result(&relay) == DETENT_FAULTED) {
    const int32_t code = relay_fault_code(&relay);
    code < 0 ? printf(", %s", fault_name(code)) : printf(", code %ld", (long)code);
  }
  printf("\n");
}

/* Sends the event and ticks once. */
static void try_deed(const char *name, void (*what)(relay_t *), const char *place, relay_event event) {
  printf("\n# %s at %s\n", name, place);
  begin();
  deed = what;
  chosen_place = place;
  SHOW_OUTCOME(relay_send(&relay, event));
  relay_tick(&relay, 1);
  conclude();
}
#define TRY(what, place, event) try_deed(#what, what, place, RELAY_EV_##event)

static void try_events(relay_event first, relay_event second) {
  printf("\n# %s, %s\n", relay_event_name(first), relay_event_name(second));
  begin();
  SHOW_OUTCOME(relay_send(&relay, first));
  SHOW_OUTCOME(relay_send(&relay, second));
  conclude();
}

static void task_faults(void) {
  begin();
  answer = DETENT_FAULTED;
  SHOW_OUTCOME(relay_send(&relay, RELAY_EV_WORK));
  relay_tick(&relay, 1);
  conclude();
}

static void stop_cancels(void) {
  begin();
  answer = DETENT_RUNNING;
  SHOW_OUTCOME(relay_send(&relay, RELAY_EV_WORK));
  relay_tick(&relay, 1);
  deed = sends;
  chosen_place = "cancel";
  relay_stop(&relay);
  conclude();
  relay_start(&relay);
  conclude();
}

int main(void) {
  static const char *const places[] = {"condition", "exit", "action", "enter", "update"};
  begin();
  SHOW(relay_save(&relay, saved, sizeof saved) > 0);
  for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
    TRY(sends, places[i], GO);
    TRY(faults, places[i], GO);
    TRY(relay_stop, places[i], GO);
  }
  TRY(sends_arguments, "action", GO);
  TRY(floods, "action", GO);
  TRY(requests, "enter", GO);
  TRY(requests_twice, "enter", GO);
  TRY(writes, "action", GO);
  TRY(relay_start, "action", GO);
  TRY(ticks, "action", GO);
  TRY(saves, "action", GO);
  TRY(loads, "action", GO);
  answer = DETENT_SUCCESS;
  TRY(sends, "task", WORK);
  TRY(faults, "task", WORK);
  TRY(relay_stop, "task", WORK);
  RUN(task_faults);
  RUN(stop_cancels);
  try_events(RELAY_EV_DIVIDE, RELAY_EV_PING);
  try_events(RELAY_EV_SPIN, RELAY_EV_PING);
  try_events(RELAY_EV_BACK, RELAY_EV_PING);
  try_events(RELAY_EV_CALL, RELAY_EV_CALL);
  try_events(RELAY_EV_CALL, RELAY_EV_AGAIN);
  return 0;
}
