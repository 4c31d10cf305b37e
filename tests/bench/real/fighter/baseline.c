#include "baseline.h"

/* Each state has the number of its animation clip. */
enum { IDLE, WALKING, SPRINTING, BLOCKING, RISING, FALLING, DIVING, WINDUP, STRIKE, RECOVERING, STUNNED, KNOCKED_OUT };

static void go(fighter_t *m, uint8_t state, uint16_t timeout) {
  m->state = state;
  m->timer = timeout;
  fighter_hook_animate(m, state);
}

static void attack(fighter_t *m, uint8_t state) {
  go(m, state, 60);
  fighter_hook_hitbox(m, true);
}

static void interrupt(fighter_t *m) {
  if (m->state == DIVING || m->state == STRIKE) {
    fighter_hook_hitbox(m, false);
  }
}

bool fighter_send_hit(fighter_t *m, uint8_t damage) {
  switch (m->state) {
  case KNOCKED_OUT:
    return false;
  case BLOCKING:
    if (m->vars.stamina >= damage) {
      m->vars.stamina = (int16_t)(m->vars.stamina - damage);
      fighter_hook_sound(m, 2);
      return true;
    }
    m->vars.stamina = 0;
    fighter_hook_sound(m, 3);
    break;
  default:
    interrupt(m);
    m->vars.health = (int16_t)(m->vars.health - damage);
    fighter_hook_sound(m, 1);
  }
  go(m, STUNNED, 150);
  return true;
}

bool fighter_send(fighter_t *m, uint8_t event) {
  switch (m->state) {
  case IDLE:
  case WALKING:
  case SPRINTING:
  case BLOCKING:
    switch (event) {
    case FIGHTER_EV_JUMP:
      go(m, RISING, 250);
      fighter_hook_sound(m, 4);
      return true;
    case FIGHTER_EV_LIGHT:
      m->vars.combo = 0;
      attack(m, STRIKE);
      return true;
    case FIGHTER_EV_HEAVY:
      if (m->vars.stamina < 30) {
        return false;
      }
      m->vars.stamina -= 30;
      m->vars.combo = 0;
      go(m, WINDUP, 180);
      return true;
    }
    break;
  case RISING:
  case FALLING:
    if (event != FIGHTER_EV_HEAVY) {
      break;
    }
    attack(m, DIVING);
    return true;
  case RECOVERING:
    if (event != FIGHTER_EV_LIGHT || m->vars.combo >= 2) {
      break;
    }
    m->vars.combo++;
    attack(m, STRIKE);
    return true;
  }
  return event == FIGHTER_EV_HIT && fighter_send_hit(m, 0);
}

static bool expired(fighter_t *m, uint32_t dt) {
  m->timer = m->timer > dt ? (uint16_t)(m->timer - dt) : 0;
  return m->timer == 0;
}

void fighter_tick(fighter_t *m, uint32_t dt) {
  if (m->state != KNOCKED_OUT && (m->vars.health <= 0 || fighter_hook_is_out_of_ring(m))) {
    interrupt(m);
    go(m, KNOCKED_OUT, 500);
    fighter_hook_sound(m, 7);
    return;
  }
  switch (m->state) {
  case IDLE:
    if (fighter_hook_is_guard_held(m)) {
      go(m, BLOCKING, 0);
    } else if (fighter_hook_is_stick_pushed(m)) {
      go(m, WALKING, 200);
    } else if (!fighter_hook_is_on_floor(m)) {
      go(m, FALLING, 0);
    } else if (m->vars.stamina < 100) {
      m->vars.stamina++;
    }
    break;
  case WALKING:
    if (!fighter_hook_is_stick_pushed(m)) {
      go(m, IDLE, 0);
    } else if (expired(m, dt) && m->vars.stamina > 20) {
      go(m, SPRINTING, 0);
    } else if (!fighter_hook_is_on_floor(m)) {
      go(m, FALLING, 0);
    } else {
      fighter_hook_move(m, 2);
    }
    break;
  case SPRINTING:
    if (m->vars.stamina <= 0 || !fighter_hook_is_stick_pushed(m)) {
      go(m, IDLE, 0);
    } else if (!fighter_hook_is_on_floor(m)) {
      go(m, FALLING, 0);
    } else {
      m->vars.stamina--;
      fighter_hook_move(m, 5);
    }
    break;
  case BLOCKING:
    if (!fighter_hook_is_guard_held(m)) {
      go(m, IDLE, 0);
    } else if (!fighter_hook_is_on_floor(m)) {
      go(m, FALLING, 0);
    }
    break;
  case RISING:
    if (expired(m, dt)) {
      go(m, FALLING, 0);
    }
    fighter_hook_move(m, 1);
    break;
  case FALLING:
    if (fighter_hook_is_on_floor(m)) {
      fighter_hook_sound(m, 5);
      go(m, IDLE, 0);
    } else {
      fighter_hook_move(m, 1);
    }
    break;
  case DIVING:
    if (fighter_hook_is_on_floor(m)) {
      fighter_hook_hitbox(m, false);
      fighter_hook_sound(m, 6);
      go(m, RECOVERING, 120);
    } else {
      fighter_hook_move(m, 1);
    }
    break;
  case WINDUP:
    if (fighter_hook_is_guard_held(m)) {
      go(m, BLOCKING, 0);
    } else if (expired(m, dt)) {
      attack(m, STRIKE);
    }
    break;
  case STRIKE:
    if (!expired(m, dt)) {
      break;
    }
    fighter_hook_hitbox(m, false);
    go(m, RECOVERING, 120);
    break;
  case RECOVERING:
  case STUNNED:
    if (expired(m, dt)) {
      go(m, IDLE, 0);
    }
    break;
  case KNOCKED_OUT:
    if (!expired(m, dt)) {
      break;
    }
    m->vars.health = 100;
    m->vars.stamina = 100;
    go(m, IDLE, 0);
    break;
  }
}

void fighter_init(fighter_t *m) {
  *m = (fighter_t){.vars = {100, 100, 0}};
}
void fighter_start(fighter_t *m) {
  go(m, IDLE, 0);
}
