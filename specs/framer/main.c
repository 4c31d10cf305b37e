/* Feeds the framer some noise, a frame that breaks off, and a whole one. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol.h"

#define DETENT_DECLARE_HOOKS
#include "framer.h"

static unsigned delivered;

void framer_hook_deliver(const framer_t *m, struct frame *received) {
  (void)m;
  delivered++;
  printf("a frame of kind 0x%02X: %.*s\n", (unsigned)received->kind, (int)received->length, received->payload);
}

static void feed(framer_t *framer, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    (void)framer_send_byte(framer, bytes[i]);
  }
}

int main(void) {
  static const struct station us = {.address = 5};
  static const uint8_t wire[] = {0xFF, PROTOCOL_START, 5, MESSAGE_DATA, 2, 'h', 'i', 0x19};
  static struct frame received;
  framer_t framer;
  framer_init(&framer);
  framer.vars.us = &us;
  framer.vars.rx = &received;
  framer_start(&framer);

  feed(&framer, wire, sizeof wire - 2);
  printf("in the middle of a frame, the processor may sleep for %u ms\n", (unsigned)framer_next_deadline(&framer));
  framer_tick(&framer, framer_next_deadline(&framer));
  printf("nothing came, which makes %u error\n", (unsigned)framer.vars.errors);

  feed(&framer, wire, sizeof wire);
  return delivered == 1 && framer_next_deadline(&framer) == DETENT_NEVER ? EXIT_SUCCESS : EXIT_FAILURE;
}
