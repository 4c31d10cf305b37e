/* Asks a traced machine what it does, and records it into the folder that is given. The stored dumps are this
   program's. */
#include <stdlib.h>

#include "detent_recorder.h"
#include "detent_trace.h"
#include "pump.h"
#include "../show.h"

/* Never followed. A real address would differ from one recording to the next. */
#define OWNER ((void *)0x20001000)

static pump_t pump;
static const char *folder;
static detent_recorder recorder;
static uint8_t ring[4096];

detent_result primer_hook_stroke(primer_t *m) {
  return m->vars.strokes > 0 ? DETENT_SUCCESS : DETENT_RUNNING;
}

float pump_hook_measure(pump_t *m) {
  return m->vars.rate * 2;
}

void pump_hook_alert(pump_t *m) {
  m->vars.rate = 1.25F;
  (void)pump_send_dose(m, 0.5, "from a hook", m->vars.owner, -3);
}

void pump_hook_burst_pipe(pump_t *m) {
  pump_fault(m, 42);
}

uint32_t pump_clock(void) {
  return 4000000000U;
}

static void begin(detent_recorder *into) {
  pump_init(&pump);
  pump_record_to(&pump, into);
  pump.vars.owner = OWNER;
  pump.vars.least = INT64_MIN + 3;
  pump.vars.label = "é";
  pump_seed(&pump, 7);
  pump_set_authority(&pump, PUMP_AUTH_REMOTE);
  pump_start(&pump);
}

static void a_shift(void) {
  static const pump_event upkeep[] = {PUMP_EV_SERVICE, PUMP_EV_CYCLE, PUMP_EV_SCRAP};
  static pump_mailbox_t box;
  (void)pump_input(&pump, PUMP_IN_BUTTON);
  for (int i = 0; i < 3; i++) {
    pump_tick(&pump, 16);
  }
  (void)pump_send(&pump, PUMP_EV_CYCLE);
  pump_tick_all(&pump, 1, 70000);
  pump_apply(&pump, PUMP_STATUS_JAMMED);
  (void)pump_send(&pump, PUMP_EV_CYCLE);
  pump_clear(&pump, PUMP_STATUS_JAMMED);
  (void)pump_send(&pump, PUMP_EV_CYCLE);
  pump_tick(&pump, 20);
  (void)pump_post_dose(&box, 1e100, "posted", OWNER, 300);
  (void)pump_drain(&pump, &box);
  pump_feed(&pump, upkeep, 3);
  (void)pump_request(&pump, DETENT_RESTART, PUMP_ST_RUNNING);
  pump_tick(&pump, 1);
  pump.vars.is_hot = true;
  pump_tick(&pump, 1);
  pump.vars.is_hot = false;
  (void)pump_request(&pump, DETENT_DEFAULT, PUMP_ST_RUNNING);
  pump_tick(&pump, 1);
  (void)pump_send(&pump, PUMP_EV_BURST);
  pump_start(&pump);
  pump_stop(&pump);
  pump_start(&pump);
}

static void require(bool holds) {
  if (!holds) {
    abort();
  }
}

static FILE *create(const char *name) {
  char path[4096];
  require(snprintf(path, sizeof path, "%s/%s.trace", folder, name) > 0);
  FILE *file = fopen(path, "wb");
  require(file != NULL);
  return file;
}

static void record_ring(const char *name, size_t size, detent_keep keep, int shifts) {
  SHOW(detent_recorder_init_ring(&recorder, ring, size, keep));
  begin(&recorder);
  for (int i = 0; i < shifts; i++) {
    a_shift();
  }
  pump_record_to(&pump, NULL);
  pump_stop(&pump);
  FILE *file = create(name);
  require(fwrite(ring, 1, size, file) == size && fclose(file) == 0);
}

static void rings(void) {
  SHOW(detent_recorder_init_ring(&recorder, ring, DETENT_RING_HEADER_SIZE, DETENT_KEEP_NEWEST));
  record_ring("oldest", 300, DETENT_KEEP_OLDEST, 1);
  record_ring("wrapped", 700, DETENT_KEEP_NEWEST, 3);
  record_ring("whole", 2048, DETENT_KEEP_NEWEST, 1);
}

static void output(void *file, const uint8_t *bytes, size_t count) {
  require(count <= 16 && fwrite(bytes, 1, count, file) == count);
}

/* Spans a reset, and its second run loads a snapshot. */
static void callback(void) {
  uint8_t bytes[PUMP_SNAPSHOT_SIZE];
  FILE *file = create("callback");
  detent_recorder_init_callback(&recorder, output, file);
  begin(&recorder);
  pump_fault(&pump, 5);
  detent_recorder_init_callback(&recorder, output, file);
  begin(&recorder);
  const size_t length = pump_save(&pump, bytes, sizeof bytes);
  SHOW_OUTCOME(pump_send(&pump, PUMP_EV_GO));
  SHOW(pump_load(&pump, bytes, length));
  SHOW_TEXT(pump_last_row(&pump));
  SHOW_OUTCOME(pump_send(&pump, PUMP_EV_GO));
  require(fclose(file) == 0);
}

static void sink(void *file, detent_record record) {
  if (record.kind == DETENT_TRACE_ROW) {
    (void)fprintf(file, "  a row, by its cause %d\n", record.detail);
  } else {
    const char *verb = record.kind == DETENT_TRACE_ENTER     ? "enter"
                       : record.kind == DETENT_TRACE_EXIT    ? "exit"
                       : record.kind == DETENT_TRACE_DISCARD ? "discard"
                                                             : "unknown";
    (void)fprintf(file, "  %s %s\n", verb, pump_state_name((pump_state_t)record.value));
  }
}

static void asking(void) {
  const detent_trace_sink to_file = sink;
  begin(NULL);
  SHOW_TEXT(pump_last_row(&pump));
  pump_trace_to(&pump, to_file, stdout);
  a_shift();
  pump_trace_to(&pump, NULL, NULL);
  SHOW_OUTCOME(pump_send(&pump, PUMP_EV_GO));
  SHOW_TEXT(pump_cause(&pump));
  SHOW_TEXT(pump_action(&pump));
  SHOW_OUTCOME(pump_send(&pump, PUMP_EV_CYCLE));
  pump_tick(&pump, 1);
  pump.vars.rate = 5;
  pump_tick(&pump, 1);
  SHOW_TEXT(pump_last_row(&pump));
  SHOW_TEXT(pump_cause(&pump));
  SHOW_TEXT(pump_action(&pump));
}

int main(int argc, char **argv) {
  require(argc > 1);
  folder = argv[1];
  RUN(rings);
  RUN(callback);
  RUN(asking);
  return 0;
}
