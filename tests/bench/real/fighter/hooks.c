#include "harness.h"

/* The bits of `world` are named in steps.h. */
bool fighter_hook_is_on_floor(fighter_t *m) {
  FOLD(m, 1, 0);
  return (world & 1U) == 0U;
}
bool fighter_hook_is_stick_pushed(fighter_t *m) {
  FOLD(m, 2, 0);
  return (world & 2U) != 0U;
}
bool fighter_hook_is_guard_held(fighter_t *m) {
  FOLD(m, 3, 0);
  return (world & 4U) != 0U;
}
bool fighter_hook_is_out_of_ring(fighter_t *m) {
  FOLD(m, 4, 0);
  return (world & 8U) != 0U;
}
void fighter_hook_animate(fighter_t *m, uint8_t which) {
  FOLD(m, 5, which);
}
void fighter_hook_sound(fighter_t *m, uint8_t id) {
  FOLD(m, 6, id);
}
void fighter_hook_hitbox(fighter_t *m, bool is_on) {
  FOLD(m, 7, is_on);
}
void fighter_hook_move(fighter_t *m, uint8_t speed) {
  FOLD(m, 8, speed);
}
