/* Runs yard.hsm and writes its recording to standard output: host SCENE. The scene "listen" prints what sinks hear. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "yard.h"

static const char *scene;
static yard_t yard;

static bool is_scene(const char *name) {
  return strcmp(scene, name) == 0;
}

static void write_out(void *context, const uint8_t *bytes, size_t count) {
  (void)fwrite(bytes, 1, count, context);
}

uint8_t crane_hook_weigh(crane_t *m) {
  if (is_scene("meddle") && m->vars.id == 1) {
    m->vars.bonus = 1;
    yard.vars.tips = 2;
    yard.members.cranes[0].vars.bonus = 3;
    yard.members.cranes[2].vars.bonus = 4;
    (void)yard_send_hire(&yard, 5);
    (void)yard_send_to_extras_lift(&yard, 0, 6);
  }
  return (uint8_t)(10U + m->vars.id % 4U);
}

static void take_outputs(void) {
  for (yard_output_t output; !is_scene("hoard") && yard_next_output(&yard, &output);) {
  }
}

static void work(void) {
  (void)yard_send_order(&yard, 7);
  yard_tick(&yard, 10);
  take_outputs();
}

static void hear_own(void *context, detent_record record) {
  (void)fprintf(context, "own %u %u\n", (unsigned)record.kind, (unsigned)record.value);
}

static void hear_all(void *context, detent_whole_record record) {
  if (record.kind == DETENT_TRACE_ROW && strcmp(record.machine, "crane") == 0) {
    (void)fprintf(context, "crane %u: %s\n", (unsigned)record.index, crane_cause(record.instance));
  } else if (record.kind == DETENT_TRACE_ENTER) {
    (void)fprintf(context, "%s %u enters %u\n", record.machine, (unsigned)record.index, (unsigned)record.value);
  }
}

static void reload(void) {
  static uint8_t snapshot[YARD_SNAPSHOT_SIZE];
  if (!yard_load(&yard, snapshot, yard_save(&yard, snapshot, sizeof snapshot))) {
    exit(1);
  }
}

static void listen(void) {
  yard_trace_to(&yard, hear_own, stdout);
  yard_start(&yard);
  yard_trace_all_to(&yard, hear_all, stdout);
  reload();
  (void)yard_send_to_cranes_lift(&yard, 2, 1);
  yard_trace_to(&yard, NULL, NULL);
  work();
}

static void play(void) {
  yard.members.cranes[2].vars.loads[1] = 9;
  work();
  (void)yard_send_hire(&yard, 2);
  (void)yard_send_hire(&yard, 3);
  (void)yard_send_to_extras(&yard, 0, CRANE_EV_SCRAP);
  (void)yard_send_to_extras_lift(&yard, DETENT_EACH, 1);
  (void)yard_send_to_cranes_lift(&yard, YARD_CRANES_COUNT, 1);
  (void)yard_send_say(&yard, "a;b #1 <b>\"c\"</b> %% $$x$$ **d** caf\303\251\n");
  take_outputs();
  work();
}

int main(int count, char **arguments) {
  static detent_recorder recorder;
  scene = count > 1 ? arguments[1] : "";
  yard_init(&yard);
  if (is_scene("listen")) {
    listen();
    return 0;
  }
  yard.members.cranes[1].vars.bonus = 8;
  detent_recorder_init_callback(&recorder, write_out, stdout);
  yard_record_to(&yard, &recorder);
  yard_start(&yard);
  play();
  if (is_scene("load")) {
    reload();
    play();
  }
  for (unsigned i = 0; i < 300U && is_scene("long"); i++) {
    (void)yard_send_to_cranes_lift(&yard, i % 3U, (uint8_t)i);
    yard_tick(&yard, 10);
    take_outputs();
  }
  for (unsigned i = 0; i < 100U && is_scene("quiet"); i++) {
    yard_tick(&yard, 1);
  }
  return 0;
}
