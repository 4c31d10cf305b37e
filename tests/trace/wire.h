/* The types of a program that tests/trace/framer.hsm sees only in part. */
#ifndef WIRE_H
#define WIRE_H

#include <stdint.h>

enum wire_kind { WIRE_BAD = -1, WIRE_PING = 1, WIRE_DATA = 0x10 };

struct frame {
  void *owner;
  enum wire_kind kind;
  struct frame *next;
  uint8_t len;
  uint8_t data[8];
};

typedef struct {
  double unseen;
  volatile int32_t limit;
  uint8_t key[4];
  struct {
    float gain;
  } unlisted;
  volatile uint16_t levels[2][2];
} config_t;

void wire_rewind(struct frame *frame);

#endif
