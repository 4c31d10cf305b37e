/* Runs pump.hsm and writes its recording to standard output: host SCENE KEEP SIZE, where KEEP is "newest", "oldest"
   or "callback". */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pump.h"

static const char *scene;
static pump_t pump;
static uint8_t *ring;
static size_t ring_size;

static bool is_scene(const char *name) {
  return strcmp(scene, name) == 0;
}

static void finish(void) {
  if (ring != NULL) {
    (void)fwrite(ring, 1, ring_size, stdout);
  }
  free(ring);
  exit(0);
}

static void write_out(void *context, const uint8_t *bytes, size_t count) {
  (void)fwrite(bytes, 1, count, context);
}

uint8_t primer_hook_note(primer_t *m) {
  (void)m;
  return 2;
}

detent_result primer_hook_stroke(primer_t *m) {
  m->vars.quality = PRIMER_GRADE_GOOD;
  return m->vars.strokes > 3 ? DETENT_SUCCESS : DETENT_RUNNING;
}

uint8_t pump_hook_note(pump_t *m) {
  return (uint8_t)(m->vars.cycles % 5U);
}

float pump_hook_measure(pump_t *m) {
  if (m->vars.cycles > 300U) {
    (void)pump_send(m, PUMP_EV_OVERFLOW);
  }
  return m->vars.cycles % 2U == 0U ? 0.1F : NAN;
}

void pump_hook_alert(pump_t *m) {
  m->vars.rate = -INFINITY;
  if (is_scene("crash")) {
    finish();
  }
  (void)pump_request(m, DETENT_RESTART, PUMP_ST_IDLE);
  pump_fault(m, 42);
}

uint32_t pump_clock(void) {
  if (is_scene("meddle")) {
    pump.vars.small = 1;
  }
  return 3;
}

static void warm_up(void) {
  static const pump_event events[] = {PUMP_EV_CYCLE, PUMP_EV_GO, PUMP_EV_CYCLE};
  pump_start(&pump);
  (void)pump_input(&pump, PUMP_IN_BUTTON);
  pump.vars.owner = &pump;
  (void)pump_input(&pump, PUMP_IN_BUTTON);
  (void)pump_input(&pump, 9);
  (void)pump_send(&pump, PUMP_EV_CYCLE);
  pump_clear(&pump, PUMP_STATUS_JAMMED);
  pump_tick(&pump, 10);
  pump_feed(&pump, events, 3);
  pump_tick_all(&pump, 1, UINT32_MAX);
}

static void work(void) {
  static pump_mailbox_t box;
  pump.vars.label = "caf\303\251 \"1\"\n";
  pump.vars.most = UINT64_MAX;
  pump.vars.least = INT64_MIN;
  pump.vars.rate = NAN;
  if (is_scene("unseen")) {
    pump.active[0] = PUMP_ST_IDLE; /* as a stray write might */
    (void)pump_send(&pump, PUMP_EV_CYCLE);
    finish();
  }
  (void)pump_post_dose(&box, 0.1, pump.vars.label, &pump, 300);
  (void)pump_post_dose(&box, -0.0, NULL, NULL, -300);
  (void)pump_drain(&pump, &box);
  if (is_scene("load")) {
    uint8_t saved[PUMP_SNAPSHOT_SIZE];
    (void)pump_load(&pump, saved, pump_save(&pump, saved, sizeof saved));
  }
  while (pump_result(&pump) == DETENT_RUNNING) {
    (void)pump_send(&pump, PUMP_EV_CYCLE);
    pump_tick(&pump, 5);
  }
}

int main(int count, char **arguments) {
  detent_recorder recorder;
  scene = count == 4 ? arguments[1] : "";
  if (count != 4 || strcmp(arguments[2], "callback") == 0) {
    detent_recorder_init_callback(&recorder, write_out, stdout);
  } else {
    const detent_keep keep = strcmp(arguments[2], "oldest") == 0 ? DETENT_KEEP_OLDEST : DETENT_KEEP_NEWEST;
    ring_size = strtoul(arguments[3], NULL, 10);
    ring = calloc(ring_size, 1);
    (void)detent_recorder_init_ring(&recorder, ring, ring_size, keep);
  }
  pump_init(&pump);
  pump.vars.setting = PUMP_MODE_BOOST;
  pump.vars.small = -100;
  pump_seed(&pump, 7);
  pump_set_authority(&pump, PUMP_AUTH_REMOTE);
  if (is_scene("late")) {
    pump_start(&pump);
  }
  pump_record_to(&pump, &recorder);
  pump_apply(&pump, PUMP_STATUS_JAMMED);
  warm_up();
  work();
  finish();
}
