/* Runs to the right at 60 frames a second, jumps off a ledge a little too late, and dashes in the air. */
#include <stdio.h>
#include <stdlib.h>

#include "platformer.h"

enum { FRAME = 16667, FRAMES = 120, JUMP_FRAME = 36, DASH_FRAME = 60 };

static float floor_under(platformer_vec_t at) {
  return at.x < 4.0F ? 0.0F : -2.0F;
}

int main(void) {
  platformer_t hero;
  platformer_init(&hero);
  platformer_start(&hero);
  hero.vars.stick = 1.0F;

  for (int frame = 0; frame < FRAMES; frame++) {
    const platformer_state_t before = platformer_state(&hero);
    hero.vars.floor = floor_under(hero.vars.at);
    if (frame == JUMP_FRAME || frame == DASH_FRAME) {
      (void)platformer_send(&hero, frame == JUMP_FRAME ? PLATFORMER_EV_JUMP : PLATFORMER_EV_DASH);
    }
    platformer_tick(&hero, FRAME);
    if (platformer_state(&hero) != before) {
      printf("frame %3d: %-8s at %5.2f, %5.2f\n", frame, platformer_state_name(platformer_state(&hero)),
             (double)hero.vars.at.x, (double)hero.vars.at.y);
    }
  }

  const bool has_landed = platformer_is(&hero, PLATFORMER_ST_GROUND);
  (void)platformer_send_hit(&hero, (platformer_vec_t){.x = hero.vars.at.x + 1.0F});
  return has_landed && hero.vars.speed.x < 0.0F ? EXIT_SUCCESS : EXIT_FAILURE;
}
