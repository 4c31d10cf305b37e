/* Another way to pass, built as a shared library. It needs only the generated header, and replaces just this hook. */
#include <stdio.h>

#include "goalkeeper.h"

enum { PUNT_METRES = 60 };

detent_result goalkeeper_hook_kick_to_teammate(goalkeeper_t *m) {
  puts("punts the ball to a striker");
  m->vars.has_ball = false;
  m->vars.ball_x = PUNT_METRES;
  return DETENT_SUCCESS;
}
