/* Two specs in one folder that host the same imported machine, which also runs alone. One has an `include`. */
#define DETENT_DECLARE_HOOKS
#include "safe.h"
#include "gate.h"
#include "lamp.h"
#include "../show.h"

/* Compiles only if DETENT_DECLARE_HOOKS has shown the prototype. */
static void (*const alarm_hook)(safe_t *) = safe_hook_alarm;

static void (*on_snap)(latch_t *m);

void latch_hook_click(latch_t *m, uint8_t left) {
  printf("  click, %d left, in %s\n", left, latch_state_name(latch_state(m)));
}

void latch_hook_snapped(latch_t *m) {
  on_snap(m);
}

void safe_hook_alarm(safe_t *m) {
  printf("  alarm, in \"%s\"\n", safe_state_name(safe_state(m)));
}

static gate_t gate;

static void begin(void) {
  gate_init(&gate);
  gate_start(&gate);
}

static void guest_takes_events(void) {
  begin();
  SHOW(gate_can(&gate, GATE_EV_TURN));
  SHOW_OUTCOME(gate_send_turn(&gate, 2));
  SHOW_OUTCOME(gate_send_turn(&gate, 1));
  SHOW_STATE(gate, &gate);
  SHOW(gate_next_deadline(&gate));
  gate_tick(&gate, 0);
  SHOW_STATE(gate, &gate);
  SHOW_OUTCOME(gate_send_turn(&gate, 1));
}

static void guest_keeps_time(void) {
  begin();
  gate_tick(&gate, 1000);
  SHOW(gate_next_deadline(&gate));
  gate_tick(&gate, 2000);
  SHOW_RESULT(gate_result(&gate));
}

static void host_leaves(void) {
  begin();
  SHOW_OUTCOME(gate_send(&gate, GATE_EV_LEAVE));
  begin();
  gate_stop(&gate);
}

static void sends_to_itself(latch_t *m) {
  SHOW_OUTCOME(latch_send_turn(m, 1));
}

static void faults(latch_t *m) {
  latch_fault(m, 7);
}

static void guest_hooks(void) {
  begin();
  on_snap = sends_to_itself;
  SHOW_OUTCOME(gate_send(&gate, GATE_EV_SNAP));
  on_snap = faults;
  (void)gate_send(&gate, GATE_EV_SNAP);
  SHOW_FAULT(gate_fault_code(&gate));
  begin();
  on_snap = latch_stop;
  (void)gate_send(&gate, GATE_EV_SNAP);
  SHOW_FAULT(gate_fault_code(&gate));
}

static void other_host(void) {
  struct lamp lamp = {false};
  safe_t safe;
  safe_init(&safe);
  safe.vars.lamp = &lamp;
  safe_start(&safe);
  alarm_hook(&safe);
  safe_tick(&safe, 3000);
  SHOW_OUTCOME(safe_send_turn(&safe, 2));
  safe_tick(&safe, 0);
  SHOW(lamp.is_lit);
}

static void guest_alone(void) {
  latch_t latch;
  latch_init(&latch);
  latch_start(&latch);
  SHOW_OUTCOME(latch_send(&latch, LATCH_EV_TURN));
  SHOW_RESULT(latch_result(&latch));
}

int main(void) {
  RUN(guest_takes_events);
  RUN(guest_keeps_time);
  RUN(host_leaves);
  RUN(guest_hooks);
  RUN(other_host);
  RUN(guest_alone);
  return 0;
}
