/* The fighter as a switch. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum { FIGHTER_EV_LIGHT, FIGHTER_EV_HEAVY, FIGHTER_EV_JUMP, FIGHTER_EV_HIT };

typedef struct {
  struct {
    int16_t health, stamina;
    uint8_t combo;
  } vars;
  uint16_t timer; /* milliseconds left */
  uint8_t state;
} fighter_t;

void fighter_init(fighter_t *m);
void fighter_start(fighter_t *m);
bool fighter_send(fighter_t *m, uint8_t event);
bool fighter_send_hit(fighter_t *m, uint8_t damage);
void fighter_tick(fighter_t *m, uint32_t dt);

bool fighter_hook_is_on_floor(fighter_t *m);
bool fighter_hook_is_stick_pushed(fighter_t *m);
bool fighter_hook_is_guard_held(fighter_t *m);
bool fighter_hook_is_out_of_ring(fighter_t *m);
void fighter_hook_animate(fighter_t *m, uint8_t which);
void fighter_hook_sound(fighter_t *m, uint8_t id);
void fighter_hook_hitbox(fighter_t *m, bool is_on);
void fighter_hook_move(fighter_t *m, uint8_t speed);
