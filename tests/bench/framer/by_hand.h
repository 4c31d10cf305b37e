/* The framer of specs/framer as one would write it by hand, under the same names. It trusts its pointers. */
#ifndef BY_HAND_H
#define BY_HAND_H

#include "protocol.h"

typedef struct {
  uint8_t state;
  uint8_t at;
  uint32_t time_in_frame;
  struct {
    const struct station *us;
    struct frame *rx;
    uint8_t crc;
    uint16_t errors;
  } vars;
} framer_t;

void framer_init(framer_t *m);
void framer_start(framer_t *m);
bool framer_send_byte(framer_t *m, uint8_t b);
void framer_tick(framer_t *m, uint32_t dt);
void framer_hook_deliver(const framer_t *m, struct frame *received);

#endif
