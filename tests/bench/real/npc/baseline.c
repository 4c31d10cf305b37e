/* In a tick all regions decide before any moves, so that each sees the others as they were when it began. */
#include "baseline.h"

/* Each state of the mind has the number of its animation clip. */
enum { STANDING, PATROLLING, SEARCHING, CHASING, ATTACKING, FLEEING, FLINCH };
enum { HOLSTERED, READY, RECOILING, RELOADING };
enum { SHOUT, DRAW, HOLSTER, RELOAD };
enum { STAY = 255, MAGAZINE = 4, HEAL_MS = 100 };

static bool is_calm(const npc_t *m) {
  return m->mind <= PATROLLING;
}

static bool is_hostile(const npc_t *m) {
  return m->mind == CHASING || m->mind == ATTACKING;
}

static void enter_mind(npc_t *m, uint8_t state) {
  switch (state) {
  case STANDING:
    m->mind_timer = 400;
    break;
  case PATROLLING:
    npc_hook_head_for(m, m->vars.waypoint);
    break;
  case SEARCHING:
    m->mind_timer = 500;
    break;
  case CHASING:
    if (m->mind == ATTACKING) {
      break;
    }
    m->vars.suspicion = 0;
    npc_hook_sound(m, SHOUT);
    break;
  }
  m->mind = state;
  npc_hook_animate(m, state);
}

static void reload(npc_t *m) {
  m->weapon_timer = 400;
  npc_hook_sound(m, RELOAD);
}

/* Only for the event that carries nothing. */
bool npc_send(npc_t *m, uint8_t event) {
  if (event != NPC_EV_ALARM || m->mind > SEARCHING) {
    return false;
  }
  enter_mind(m, CHASING);
  return true;
}

bool npc_send_noise(npc_t *m, uint8_t loudness) {
  if (!is_calm(m) || loudness <= 40) {
    return false;
  }
  enter_mind(m, SEARCHING);
  return true;
}

bool npc_send_hit(npc_t *m, uint8_t damage) {
  m->vars.health -= damage < m->vars.health ? damage : m->vars.health;
  if (m->mind <= SEARCHING) {
    enter_mind(m, CHASING);
  }
  if (m->weapon == RELOADING) {
    reload(m);
  }
  m->is_staggered = true;
  m->body_timer = 150;
  npc_hook_animate(m, FLINCH);
  return true;
}

static bool expired(uint16_t *timer, uint32_t dt) {
  if (*timer <= dt) {
    return true;
  }
  *timer = (uint16_t)(*timer - dt);
  return false;
}

static uint8_t keep_watch(npc_t *m) {
  if (npc_hook_sees_player(m)) {
    m->vars.suspicion++;
  }
  return m->vars.suspicion >= 6 ? CHASING : STAY;
}

static uint8_t next_mind(npc_t *m, uint32_t dt) {
  switch (m->mind) {
  case STANDING:
    return expired(&m->mind_timer, dt) ? PATROLLING : keep_watch(m);
  case PATROLLING:
    if (!npc_hook_has_arrived(m)) {
      return keep_watch(m);
    }
    m->vars.waypoint = (m->vars.waypoint + 1) & 3;
    return STANDING;
  case SEARCHING:
    if (npc_hook_sees_player(m)) {
      return CHASING;
    }
    return expired(&m->mind_timer, dt) ? STANDING : STAY;
  case CHASING:
    if (!npc_hook_sees_player(m)) {
      return SEARCHING;
    }
    if (npc_hook_is_in_range(m)) {
      return ATTACKING;
    }
    break;
  case ATTACKING:
    if (!npc_hook_is_in_range(m)) {
      return CHASING;
    }
    break;
  default:
    return m->vars.health >= 60 ? SEARCHING : STAY;
  }
  return m->vars.health < 30 ? FLEEING : STAY;
}

/* The weapon can move at once: it polls last, and no other region looks at it. Answers whether a reload begins. */
static bool tick_weapon(npc_t *m, uint32_t dt) {
  switch (m->weapon) {
  case HOLSTERED:
    if (!is_hostile(m)) {
      break;
    }
    npc_hook_sound(m, DRAW);
    m->weapon = READY;
    break;
  case READY:
    if (is_calm(m)) {
      npc_hook_sound(m, HOLSTER);
      m->weapon = HOLSTERED;
    } else if (m->mind == ATTACKING && !m->is_staggered && npc_hook_sees_player(m)) {
      m->vars.ammo--;
      npc_hook_shoot(m);
      m->weapon = RECOILING;
      m->weapon_timer = 100;
    }
    break;
  case RECOILING:
    if (m->vars.ammo == 0) {
      m->weapon = RELOADING;
      return true;
    }
    if (expired(&m->weapon_timer, dt)) {
      m->weapon = READY;
    }
    break;
  default:
    if (!expired(&m->weapon_timer, dt)) {
      break;
    }
    m->vars.ammo = MAGAZINE;
    m->weapon = READY;
  }
  return false;
}

static void tick_body(npc_t *m, uint32_t dt) {
  m->body_timer -= (int32_t)dt;
  if (m->body_timer > 0) {
    return;
  }
  if (m->is_staggered) {
    m->is_staggered = false;
    m->body_timer = HEAL_MS;
    return;
  }
  m->body_timer += HEAL_MS;
  if (m->vars.health < 100) {
    m->vars.health += 2;
  }
}

void npc_tick(npc_t *m, uint32_t dt) {
  const uint8_t next = next_mind(m, dt);
  const bool reloads = tick_weapon(m, dt);
  tick_body(m, dt);
  if (next != STAY) {
    enter_mind(m, next);
  }
  if (reloads) {
    reload(m);
  }
  if (next != STAY) {
    return;
  }
  switch (m->mind) {
  case PATROLLING:
    npc_hook_move(m, 1);
    break;
  case SEARCHING:
    npc_hook_move(m, 2);
    break;
  case CHASING:
    npc_hook_move(m, 4);
    break;
  case ATTACKING:
    npc_hook_face_player(m);
    break;
  case FLEEING:
    npc_hook_move(m, 5);
    break;
  }
}

void npc_init(npc_t *m) {
  *m = (npc_t){.vars = {.health = 100, .ammo = MAGAZINE}, .body_timer = HEAL_MS};
}

void npc_start(npc_t *m) {
  enter_mind(m, STANDING);
}
