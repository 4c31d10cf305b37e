/* What structs.hsm says of C's own types. */
#ifndef FRAMES_H
#define FRAMES_H

#include <stdint.h>

enum { FRAME_MAX = 4 };

struct frame {
  uint8_t len;
  uint8_t data[FRAME_MAX];
  struct frame *next;
};

#endif
