/* What safe.hsm includes: an extern that is a macro, and a hook that is inline. */
#ifndef BOARD_H
#define BOARD_H

#include "lamp.h"

#define board_turns() 2U

static inline void safe_hook_light(safe_t *m) {
  m->vars.lamp->is_lit = true;
}

void safe_hook_alarm(safe_t *m);
void latch_hook_click(latch_t *m, uint8_t left);
void latch_hook_snapped(latch_t *m);

#endif
