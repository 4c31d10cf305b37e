/* Plays a target for tests/trace/framer.hsm, and writes the recording of one scene to standard output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "framer.h"
#include "wire.h"

static config_t config = {.limit = 3, .key = {1, 2, 3, 4}, .levels = {{5, 6}, {7, 8}}};
static struct frame spare = {.len = 7};

static void output(void *context, const uint8_t *bytes, size_t count) {
  (void)fwrite(bytes, 1, count, context);
}

void *framer_hook_allocate(framer_t *m) {
  m->vars.log[100]++;
  return &spare;
}

framer_vec_t framer_hook_locate(framer_t *m) {
  m->vars.history[1].tags[1] = 9;
  return (framer_vec_t){1.5F, -0.0F};
}

void framer_hook_deliver(const framer_t *m, struct frame *f, const uint8_t key[4]) {
  (void)m;
  f->len = key[0];
}

void wire_rewind(struct frame *frame) {
  frame->len = 0;
}

/* A frame lies on the stack, at the same address each time. */
static void hand_over(framer_t *m, enum wire_kind kind, uint8_t first) {
  struct frame passing = {.kind = kind, .data = {first}};
  framer_send_got(m, &passing);
  m->vars.rx = &spare;
}

static void receive(framer_t *m) {
  struct frame *const heap = calloc(1, sizeof *heap);
  m->vars.rx = heap;
  for (uint8_t b = 40; b < 45; b++) {
    framer_send_byte(m, b);
  }
  config.limit = 8;
  framer_send_byte(m, 50);
  framer_send(m, FRAMER_EV_REWIND);

  /* The machine keeps a pointer to freed memory, and does not use it. */
  free(heap);
  framer_tick(m, 5);
  framer_send_note(m, (framer_sample_t){{0.5F, 2.0F}, {3, 4}, FRAMER_KIND_BAD, "a\"b", &spare});
  framer_send(m, FRAMER_EV_RENEW);
  hand_over(m, WIRE_PING, 1);
  hand_over(m, WIRE_DATA, 2);
  hand_over(m, WIRE_DATA, 3);

  static struct frame other = {.len = 2, .next = &spare};
  spare.next = &other;
  framer_send_byte(m, 60);
  framer_send(m, FRAMER_EV_FOLLOW);
  framer_send(m, FRAMER_EV_REKEY);
  framer_send(m, FRAMER_EV_FILL);
  memset(&m->vars.log[8], 0x40, 3);
  m->vars.own.kind = WIRE_BAD;
  framer_send_poke(m, 4095);

  framer_send(m, FRAMER_EV_WATCH);
  framer_tick(m, 1);
  (void)framer_next_deadline(m);
  config.limit = 101;
  framer_tick(m, 1);
  framer_tick(m, 1);
}

int main(int count, char **arguments) {
  static framer_t m;
  const char *const scene = count > 1 ? arguments[1] : "";
  detent_recorder *const recorder = malloc(sizeof *recorder);
  if (recorder == NULL) {
    return 1;
  }
  detent_recorder_init_callback(recorder, output, stdout);
  framer_init(&m);
  m.vars.cfg = &config;
  m.vars.log[7] = 70;
  framer_record_to(&m, recorder);
  framer_start(&m);
  if (strcmp(scene, "bytes") == 0) {
    for (unsigned at = 0; at < 4096U; at++) {
      m.vars.log[at] = (uint8_t)(at % 63U + 1U);
      framer_tick(&m, 1);
    }
  } else if (strcmp(scene, "index") == 0) {
    framer_send_poke(&m, 4096);
  } else if (strcmp(scene, "null") == 0) {
    framer_send_byte(&m, 1);
  } else if (strcmp(scene, "cast") == 0) {
    framer_send_classify(&m, 2);
  } else if (strcmp(scene, "guest") == 0) {
    framer_send(&m, FRAMER_EV_WATCH);
    framer_tick(&m, 1);
  } else {
    receive(&m);
  }
  framer_record_to(&m, NULL);
  free(recorder);
  return framer_next_deadline(&m) == 1U ? 1 : 0;
}
