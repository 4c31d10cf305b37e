/* The calls that a program makes from outside, on a machine without hooks. */
#include <string.h>

#include "door.h"
#include "../show.h"

#if DETENT_ABI < 1
#error "DETENT_ABI only rises"
#endif

static door_t m;

static void begin(void) {
  door_init(&m);
  door_start(&m);
}

static void names(void) {
  SHOW(DOOR_STATE_COUNT);
  SHOW(DOOR_EVENT_COUNT);
  for (door_state_t state = 0; state != DOOR_STATE_COUNT; state++) {
    printf("state %d is %s\n", state, door_state_name(state));
  }
  for (door_event event = 0; event != DOOR_EVENT_COUNT; event++) {
    printf("event %d is %s\n", event, door_event_name(event));
  }
  SHOW_TEXT(door_state_name(DOOR_NO_STATE));
  SHOW_TEXT(door_event_name(DOOR_EVENT_COUNT));
  SHOW(DOOR_ST_U00E9);
  SHOW(DOOR_EV_HIT);
  SHOW(DOOR_IN_ENTER_KEY);
  SHOW(DOOR_STATUS_JAMMED);
  SHOW(DOOR_AUTH_CLIENT);
  SHOW(DOOR_TOP_SPEED);
  SHOW(DOOR_SURFACE_RAIL);
}

static void life(void) {
  door_init(&m);
  SHOW(m.vars.health);
  SHOW(door_state(&m) == DOOR_NO_STATE);
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PUSH));
  m.vars.health = 80;
  door_start(&m);
  SHOW_STATE(door, &m);
  SHOW(door_is(&m, DOOR_ST_SHUT));
  SHOW(door_is(&m, DOOR_ST_OPEN));
  SHOW(door_is(&m, DOOR_STATE_COUNT));
  SHOW_OUTCOME(door_send(&m, DOOR_EV_DEMOLISH));
  SHOW_RESULT(door_result(&m));
  SHOW_STATE(door, &m);
  SHOW_OUTCOME(door_send_hit(&m, 1));
  door_start(&m);
  SHOW_RESULT(door_result(&m));
  SHOW(m.vars.health);
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PICK));
  door_start(&m);
  SHOW_STATE(door, &m);
  m.vars.health = 5;
  door_tick(&m, 0);
  SHOW_RESULT(door_result(&m));
  door_stop(&m);
  SHOW_STATE(door, &m);
}

static void events(void) {
  const door_surface_t rail = DOOR_SURFACE_RAIL;
  const door_event batch[] = {DOOR_EV_KNOCK, DOOR_EVENT_COUNT, DOOR_EV_HIT, DOOR_EV_PUSH};
  begin();
  SHOW_OUTCOME(door_send_hit(&m, 5));
  SHOW_OUTCOME(door_send_slide(&m, rail, 9.5F));
  SHOW_OUTCOME(door_send_slide(&m, rail, 8.5F));
  SHOW_OUTCOME(door_send(&m, DOOR_EVENT_COUNT));
  door_feed(&m, batch, sizeof batch / sizeof batch[0]);
  SHOW(m.vars.health);
  SHOW(m.vars.floor);
  SHOW(m.vars.int_);
  SHOW(door_can(&m, DOOR_EV_PUSH));
  SHOW(door_can(&m, DOOR_EV_SLIDE));
  SHOW(door_can(&m, DOOR_EVENT_COUNT));
  SHOW_OUTCOME(door_send(&m, DOOR_EV_KNOCK));
  SHOW_OUTCOME(door_send(&m, DOOR_EV_KNOCK));
  SHOW_OUTCOME(door_send(&m, DOOR_EV_KNOCK));
  door_tick(&m, 5000);
  SHOW(m.vars.int_);
}

static void inputs_and_authority(void) {
  const door_input_t unmapped = DOOR_IN_ESC;
  const door_authority_t client = DOOR_AUTH_CLIENT;
  begin();
  door_set_authority(&m, client);
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PICK));
  door_set_authority(&m, DOOR_AUTH_SERVER);
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PICK));
  SHOW_OUTCOME(door_input(&m, unmapped));
  SHOW_OUTCOME(door_input(&m, 200));
  SHOW_OUTCOME(door_input(&m, DOOR_IN_ENTER_KEY));
  SHOW_STATE(door, &m);
}

static void statuses(void) {
  const door_status_t jammed = DOOR_STATUS_JAMMED;
  begin();
  SHOW_OUTCOME(door_send(&m, DOOR_EV_KICK));
  SHOW(door_has(&m, jammed));
  SHOW(door_has(&m, 200));
  SHOW(door_can(&m, DOOR_EV_PUSH));
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PUSH));
  door_tick(&m, 1500);
  SHOW(door_next_deadline(&m));
  door_apply(&m, jammed);
  SHOW(door_next_deadline(&m));
  door_clear(&m, jammed);
  SHOW(door_has(&m, jammed));
  SHOW(door_next_deadline(&m) == DETENT_NEVER);
}

static void move(detent_how how, door_state_t state) {
  SHOW_OUTCOME(door_request(&m, how, state));
  door_tick(&m, 0);
  SHOW_STATE(door, &m);
}

static void requests(void) {
  begin();
  door_seed(&m, 42);
  move(DETENT_UTILIZE, DOOR_ST_SHUT);
  move(DETENT_DEFAULT, DOOR_ST_OPEN);
  move(DETENT_RESUME, DOOR_ST_SHUT);
  move(DETENT_RESTART, DOOR_ST_SHUT);
  for (int i = 0; i < 4; i++) {
    move(DETENT_RANDOMIZE, DOOR_ST_U00E9);
  }
  move(DETENT_DEFAULT, DOOR_STATE_COUNT);
  for (int i = 0; i < 5; i++) {
    SHOW(door_next_deadline(&m) == 0);
    SHOW_OUTCOME(door_request(&m, DETENT_DEFAULT, DOOR_ST_OPEN));
  }
  SHOW_FAULT(door_fault_code(&m));
}

static void mailbox(void) {
  static door_mailbox_t box;
  begin();
  SHOW(door_post_hit(&box, 7));
  SHOW(door_post(&box, DOOR_EV_PUSH));
  SHOW(door_post(&box, DOOR_EV_KNOCK));
  SHOW(door_post(&box, DOOR_EV_KNOCK));
  SHOW(door_drain(&m, &box));
  SHOW(m.vars.health);
  SHOW(door_post(&box, DOOR_EV_KNOCK));
  SHOW(door_post(&box, DOOR_EV_KNOCK));
  SHOW(door_drain(&m, &box)); /* the second finds no room to be deferred, and stays */
  door_tick(&m, door_next_deadline(&m));
  SHOW(door_drain(&m, &box));
  SHOW(m.vars.int_);
}

static void copies(void) {
  uint8_t bytes[DOOR_SNAPSHOT_SIZE];
  door_t doors[3];
  begin();
  SHOW_OUTCOME(door_send(&m, DOOR_EV_PUSH));
  memcpy(&doors[0], &m, sizeof m);
  door_tick(&m, 1000);
  doors[1] = m;
  door_tick(&m, 1000);
  SHOW(door_save(&m, bytes, 8));
  const size_t length = door_save(&m, bytes, sizeof bytes);
  door_init(&doors[2]);
  SHOW(door_load(&doors[2], bytes, length - 1));
  SHOW_STATE(door, &doors[2]);
  SHOW(door_load(&doors[2], bytes, length));
  door_tick_all(doors, 3, 500);
  for (int i = 0; i < 3; i++) {
    SHOW(door_next_deadline(&doors[i]));
  }
}

static void faults(void) {
  begin();
  SHOW_TEXT(door_broken_invariant(&m));
  SHOW_OUTCOME(door_send_hit(&m, 101));
  SHOW_RESULT(door_result(&m));
  door_fault(&m, 3);
  SHOW_FAULT(door_fault_code(&m));
  SHOW_TEXT(door_broken_invariant(&m));
  begin();
  door_fault(&m, 3);
  door_stop(&m);
  SHOW(door_fault_code(&m));
  SHOW_STATE(door, &m);
}

int main(void) {
  RUN(names);
  RUN(life);
  RUN(events);
  RUN(inputs_and_authority);
  RUN(statuses);
  RUN(requests);
  RUN(mailbox);
  RUN(copies);
  RUN(faults);
  return 0;
}
