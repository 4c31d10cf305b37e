/* Feeds a framer frames of every length, some of them damaged, and prints the number of bytes and what it found. */
#include <stdio.h>

#ifdef BY_HAND
#include "by_hand.h"
#else
#include "protocol.h"

#define DETENT_DECLARE_HOOKS
#include "framer.h"
#endif

enum { FRAMES = 5000, MOST_BYTES = FRAMES * (PROTOCOL_MAX_PAYLOAD + 6), ADDRESS = 5 };

static uint8_t wire[MOST_BYTES];
static size_t length;
static uint32_t dice = 1;
static uint32_t found;

void framer_hook_deliver(const framer_t *m, struct frame *received) {
  (void)m;
  found = found * 33U + received->length + received->payload[0];
}

static uint8_t roll(unsigned sides) {
  dice = dice * 1664525U + 1013904223U;
  return (uint8_t)((dice >> 16) % sides);
}

static uint8_t append(uint8_t crc, uint8_t b) {
  wire[length++] = roll(200) == 0 ? roll(256) : b;
  crc ^= b;
  for (int bit = 0; bit < 8; bit++) {
    crc = (uint8_t)((crc & 0x80) != 0 ? (crc << 1) ^ 7 : crc << 1);
  }
  return crc;
}

int main(void) {
  for (int frame = 0; frame < FRAMES; frame++) {
    const uint8_t size = roll(PROTOCOL_MAX_PAYLOAD + 1);
    (void)append(0, PROTOCOL_START);
    uint8_t crc = append(append(append(0, ADDRESS), MESSAGE_DATA), size);
    for (int i = 0; i < size; i++) {
      crc = append(crc, roll(256));
    }
    (void)append(0, crc);
  }

  static const struct station us = {.address = ADDRESS};
  static struct frame received;
  static framer_t framer;
  framer_init(&framer);
  framer.vars.us = &us;
  framer.vars.rx = &received;
  framer_start(&framer);
  for (size_t i = 0; i < length; i++) {
    (void)framer_send_byte(&framer, wire[i]);
  }
  printf("%zu %lu %u\n", length, (unsigned long)found, (unsigned)framer.vars.errors);
}
