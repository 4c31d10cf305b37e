/* Checks the player against the tables of its design, which are typed here apart from the spec. */
#include <criterion/criterion.h>

#include "player.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DO(action) (1U << PLAYER_EV_##action)
#define COMBAT (DO(ATTACK) | DO(BLOCK) | DO(PARRY) | DO(DODGE) | DO(USE_OFF_HAND))
#define INTERACTION (DO(INTERACT) | DO(CONSTRUCT))

enum { ACTION_COUNT = 16, STATUS_COUNT = 5 };

/* The circumstances of an action. A row needs all of those that it names. */
enum {
  ALWAYS = 0,
  RESTED = 1 << 0,
  EXHAUSTED = 1 << 1,
  AT_GROUND = 1 << 2,
  INTO_AIR = 1 << 3,
  ONTO_SOLID = 1 << 4,
  ONTO_RAIL = 1 << 5,
  WITH_MOUNT = 1 << 6,
  MAY_SKATE = 1 << 7
};

/* The first row that fits decides. */
static const struct {
  unsigned state, actions, needs, next;
} rows[] = {
    {PLAYER_ST_IDLE, DO(WALK) | DO(SPRINT) | DO(CROUCH), ALWAYS, PLAYER_ST_IDLE},
    {PLAYER_ST_IDLE, DO(JUMP), ALWAYS, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_IDLE, DO(FALL), INTO_AIR | RESTED, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_IDLE, DO(ROCK_CLIMB), ALWAYS, PLAYER_ST_ROCK_CLIMBING},
    {PLAYER_ST_IDLE, DO(ROPE_CLIMB), ALWAYS, PLAYER_ST_ROPE_CLIMBING},
    {PLAYER_ST_IDLE, DO(GRAPPLE), ALWAYS, PLAYER_ST_GRAPPLING},
    {PLAYER_ST_IDLE, COMBAT, ALWAYS, PLAYER_ST_IDLE},
    {PLAYER_ST_IDLE, DO(INTERACT), WITH_MOUNT, PLAYER_ST_MOUNTED},
    {PLAYER_ST_IDLE, INTERACTION, ALWAYS, PLAYER_ST_IDLE},

    {PLAYER_ST_CONTROLLED_FALL, DO(FALL), ONTO_RAIL | MAY_SKATE, PLAYER_ST_SKATING},
    {PLAYER_ST_CONTROLLED_FALL, DO(FALL), ONTO_SOLID, PLAYER_ST_IDLE},
    {PLAYER_ST_CONTROLLED_FALL, DO(ROCK_CLIMB), ALWAYS, PLAYER_ST_ROCK_CLIMBING},
    {PLAYER_ST_CONTROLLED_FALL, DO(ROPE_CLIMB), ALWAYS, PLAYER_ST_ROPE_CLIMBING},
    {PLAYER_ST_CONTROLLED_FALL, DO(GRAPPLE), ALWAYS, PLAYER_ST_GRAPPLING},

    {PLAYER_ST_FREEFALL, DO(FALL), ONTO_SOLID, PLAYER_ST_IDLE},

    {PLAYER_ST_SKATING, DO(JUMP), ALWAYS, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_SKATING, DO(GRAPPLE), ALWAYS, PLAYER_ST_GRAPPLING},

    {PLAYER_ST_ROCK_CLIMBING, DO(JUMP), ALWAYS, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_ROCK_CLIMBING, DO(FALL), EXHAUSTED, PLAYER_ST_FREEFALL},
    {PLAYER_ST_ROCK_CLIMBING, DO(ROCK_CLIMB), AT_GROUND, PLAYER_ST_IDLE},
    {PLAYER_ST_ROCK_CLIMBING, DO(GRAPPLE), ALWAYS, PLAYER_ST_GRAPPLING},

    {PLAYER_ST_ROPE_CLIMBING, DO(JUMP), ALWAYS, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_ROPE_CLIMBING, DO(FALL), EXHAUSTED, PLAYER_ST_FREEFALL},
    {PLAYER_ST_ROPE_CLIMBING, DO(ROPE_CLIMB), AT_GROUND, PLAYER_ST_IDLE},
    {PLAYER_ST_ROPE_CLIMBING, DO(GRAPPLE), ALWAYS, PLAYER_ST_GRAPPLING},

    {PLAYER_ST_GRAPPLING, DO(JUMP), ALWAYS, PLAYER_ST_CONTROLLED_FALL},
    {PLAYER_ST_GRAPPLING, DO(FALL), EXHAUSTED, PLAYER_ST_FREEFALL},
    {PLAYER_ST_GRAPPLING, DO(ROCK_CLIMB), ALWAYS, PLAYER_ST_ROCK_CLIMBING},
    {PLAYER_ST_GRAPPLING, DO(ROPE_CLIMB), ALWAYS, PLAYER_ST_ROPE_CLIMBING},
    {PLAYER_ST_GRAPPLING, DO(GRAPPLE), AT_GROUND, PLAYER_ST_IDLE},

    {PLAYER_ST_MOUNTED, DO(WALK), ALWAYS, PLAYER_ST_MOUNTED},
    {PLAYER_ST_MOUNTED, DO(INTERACT), ALWAYS, PLAYER_ST_IDLE},
};

static const struct {
  unsigned blocks, applied_by;
} statuses[STATUS_COUNT] = {
    [PLAYER_STATUS_BLINDED] = {DO(SKATE) | DO(GRAPPLE) | DO(ATTACK) | DO(PARRY) | INTERACTION, 0},
    [PLAYER_STATUS_CRIPPLED] = {DO(SPRINT) | DO(JUMP) | DO(SKATE) | DO(ROCK_CLIMB) | DO(DODGE), 0},
    [PLAYER_STATUS_CROUCHING] = {DO(SPRINT) | DO(DODGE), DO(CROUCH)},
    [PLAYER_STATUS_SPRINTING] = {DO(CROUCH) | DO(ROCK_CLIMB) | DO(ROPE_CLIMB) | DO(GRAPPLE) | COMBAT | INTERACTION,
                                 DO(SPRINT)},
    [PLAYER_STATUS_ATTACKING] = {DO(SPRINT) | DO(ROCK_CLIMB) | DO(ROPE_CLIMB) | DO(GRAPPLE) | COMBAT | INTERACTION,
                                 DO(ATTACK)},
};

static const unsigned states[] = {PLAYER_ST_IDLE,      PLAYER_ST_CONTROLLED_FALL, PLAYER_ST_FREEFALL,
                                  PLAYER_ST_SKATING,   PLAYER_ST_ROCK_CLIMBING,   PLAYER_ST_ROPE_CLIMBING,
                                  PLAYER_ST_GRAPPLING, PLAYER_ST_MOUNTED};

typedef struct {
  unsigned state;
  player_event action;
  unsigned statuses; /* one bit each */
  bool is_exhausted, is_at_ground;
  uint8_t argument; /* the surface of a fall, or the thing of an interaction */
} cell;

typedef struct {
  detent_outcome outcome;
  unsigned state, statuses;
} effect;

static unsigned circumstances(cell c, unsigned blocked) {
  unsigned found = c.is_exhausted ? EXHAUSTED : RESTED;
  found |= c.is_at_ground ? AT_GROUND : 0U;
  found |= (c.argument == PLAYER_SURFACE_AIR) ? INTO_AIR : ONTO_SOLID;
  found |= (c.argument == PLAYER_SURFACE_RAIL) ? ONTO_RAIL : 0U;
  found |= (c.argument == PLAYER_THING_MOUNT) ? WITH_MOUNT : 0U;
  return found | ((blocked & DO(SKATE)) ? 0U : MAY_SKATE);
}

static effect by_the_tables(cell c) {
  const unsigned action = 1U << c.action;
  unsigned blocked = 0;
  unsigned applied = 0;
  for (unsigned status = 0; status < STATUS_COUNT; status++) {
    blocked |= (c.statuses & (1U << status)) ? statuses[status].blocks : 0U;
    applied |= (statuses[status].applied_by & action) ? 1U << status : 0U;
  }
  if (blocked & action) {
    return (effect){DETENT_BLOCKED, c.state, c.statuses};
  }
  for (size_t row = 0; row < COUNT(rows); row++) {
    if (rows[row].state == c.state && (rows[row].actions & action) && !(rows[row].needs & ~circumstances(c, blocked))) {
      const bool loses_control = rows[row].next == PLAYER_ST_CONTROLLED_FALL && c.is_exhausted;
      return (effect){DETENT_HANDLED, loses_control ? PLAYER_ST_FREEFALL : rows[row].next, c.statuses | applied};
    }
  }
  return (effect){DETENT_IGNORED, c.state, c.statuses};
}

/* Reaches a state by playing, as a game would. */
static player_t player_in(unsigned state) {
  player_t player;
  player_init(&player);
  player_start(&player);
  if (state == PLAYER_ST_MOUNTED) {
    player_send_interact(&player, PLAYER_THING_MOUNT);
  } else if (state != PLAYER_ST_IDLE) {
    player_send(&player, PLAYER_EV_JUMP);
  }
  if (state == PLAYER_ST_FREEFALL) {
    player_tick(&player, 3000);
  } else if (state == PLAYER_ST_SKATING) {
    player_send_fall(&player, PLAYER_SURFACE_RAIL);
  } else if (state == PLAYER_ST_ROCK_CLIMBING) {
    player_send(&player, PLAYER_EV_ROCK_CLIMB);
  } else if (state == PLAYER_ST_ROPE_CLIMBING) {
    player_send(&player, PLAYER_EV_ROPE_CLIMB);
  } else if (state == PLAYER_ST_GRAPPLING) {
    player_send(&player, PLAYER_EV_GRAPPLE);
  }
  cr_assert_eq(player_state(&player), state);
  return player;
}

static effect by_the_machine(player_t player, cell c) {
  player.vars.stamina = c.is_exhausted ? 0 : 1;
  player.vars.on_ground = c.is_at_ground;
  player.vars.sprint_held = true;
  player.vars.crouch_held = true;
  for (unsigned status = 0; status < STATUS_COUNT; status++) {
    if (c.statuses & (1U << status)) {
      player_apply(&player, (uint8_t)status);
    }
  }
  effect seen = {0};
  if (c.action == PLAYER_EV_FALL) {
    seen.outcome = player_send_fall(&player, c.argument);
  } else if (c.action == PLAYER_EV_INTERACT) {
    seen.outcome = player_send_interact(&player, c.argument);
  } else {
    seen.outcome = player_send(&player, c.action);
  }
  seen.state = player_state(&player);
  for (unsigned status = 0; status < STATUS_COUNT; status++) {
    seen.statuses |= player_has(&player, (uint8_t)status) ? 1U << status : 0U;
  }
  return seen;
}

static void check_in_all_circumstances(player_t player, cell c) {
  for (unsigned variant = 0; variant < 2U * 2U * 3U; variant++) {
    c.is_exhausted = (variant & 1U) != 0U;
    c.is_at_ground = (variant & 2U) != 0U;
    c.argument = (uint8_t)(variant / 4U);
    const effect wanted = by_the_tables(c);
    const effect seen = by_the_machine(player, c);
    if (seen.outcome != wanted.outcome || seen.state != wanted.state || seen.statuses != wanted.statuses) {
      cr_assert_fail("%s in %s, statuses %#x, variant %u: outcome %d, state %u, statuses %#x; wanted %d, %u, %#x",
                     player_event_name(c.action), player_state_name((uint8_t)c.state), c.statuses, variant,
                     seen.outcome, seen.state, seen.statuses, wanted.outcome, wanted.state, wanted.statuses);
    }
  }
}

Test(player, every_action_in_every_state_under_every_set_of_statuses) {
  cr_assert_eq((int)PLAYER_EVENT_COUNT, (int)ACTION_COUNT);
  for (size_t state = 0; state < COUNT(states); state++) {
    const player_t player = player_in(states[state]);
    for (unsigned action = 0; action < ACTION_COUNT; action++) {
      for (unsigned set = 0; set < 1U << STATUS_COUNT; set++) {
        const cell c = {.state = states[state], .action = (player_event)action, .statuses = set};
        check_in_all_circumstances(player, c);
      }
    }
  }
}

Test(player, loses_control_of_a_fall_after_three_seconds) {
  player_t player = player_in(PLAYER_ST_CONTROLLED_FALL);
  player_tick(&player, 2999);
  cr_assert(player_is(&player, PLAYER_ST_CONTROLLED_FALL));
  player_tick(&player, 1);
  cr_assert(player_is(&player, PLAYER_ST_FREEFALL));
}

Test(player, loses_control_of_a_fall_without_stamina) {
  player_t player = player_in(PLAYER_ST_CONTROLLED_FALL);
  player.vars.stamina = 0;
  player_tick(&player, 16);
  cr_assert(player_is(&player, PLAYER_ST_FREEFALL));
  cr_assert_str_eq(player_last_row(&player), "out of stamina");
}

Test(player, can_attack_again_when_the_swing_is_over) {
  player_t player = player_in(PLAYER_ST_IDLE);
  player_send(&player, PLAYER_EV_ATTACK);
  player_tick(&player, 399);
  cr_assert_not(player_can(&player, PLAYER_EV_ATTACK));
  player_tick(&player, 1);
  cr_assert(player_can(&player, PLAYER_EV_ATTACK));
}
