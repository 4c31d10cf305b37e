#include "harness.h"

/* The bits of `world` are named in steps.h. */
bool npc_hook_sees_player(npc_t *m) {
  FOLD(m, 1, 0);
  return (world & 1U) != 0U;
}
bool npc_hook_is_in_range(npc_t *m) {
  FOLD(m, 2, 0);
  return (world & 2U) != 0U;
}
bool npc_hook_has_arrived(npc_t *m) {
  FOLD(m, 3, 0);
  return (world & 4U) != 0U;
}
void npc_hook_head_for(npc_t *m, uint8_t place) {
  FOLD(m, 4, place);
}
void npc_hook_move(npc_t *m, uint8_t speed) {
  FOLD(m, 5, speed);
}
void npc_hook_face_player(npc_t *m) {
  FOLD(m, 6, 0);
}
void npc_hook_shoot(npc_t *m) {
  FOLD(m, 7, 0);
}
void npc_hook_animate(npc_t *m, uint8_t which) {
  FOLD(m, 8, which);
}
void npc_hook_sound(npc_t *m, uint8_t which) {
  FOLD(m, 9, which);
}
