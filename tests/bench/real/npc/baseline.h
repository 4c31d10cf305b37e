/* The sentry as a switch for each region. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum { NPC_EV_ALARM, NPC_EV_NOISE, NPC_EV_HIT };

typedef struct {
  struct {
    uint8_t health, ammo, suspicion, waypoint;
  } vars;
  int32_t body_timer;                /* milliseconds left; below 0 while healing is behind */
  uint16_t mind_timer, weapon_timer; /* milliseconds left */
  uint8_t mind, weapon;
  bool is_staggered;
} npc_t;

void npc_init(npc_t *m);
void npc_start(npc_t *m);
bool npc_send(npc_t *m, uint8_t event);
bool npc_send_noise(npc_t *m, uint8_t loudness);
bool npc_send_hit(npc_t *m, uint8_t damage);
void npc_tick(npc_t *m, uint32_t dt);

bool npc_hook_sees_player(npc_t *m);
bool npc_hook_is_in_range(npc_t *m);
bool npc_hook_has_arrived(npc_t *m);
void npc_hook_head_for(npc_t *m, uint8_t place);
void npc_hook_move(npc_t *m, uint8_t speed);
void npc_hook_face_player(npc_t *m);
void npc_hook_shoot(npc_t *m);
void npc_hook_animate(npc_t *m, uint8_t which);
void npc_hook_sound(npc_t *m, uint8_t which);
