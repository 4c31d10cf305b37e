/* Plays a short scene with the player machine, and prints what each action does. */
#include <stdio.h>
#include <stdlib.h>

#include "player.h"

static void report(const player_t *player, const char *action, const char *effect) {
  printf("  %-24s %-20s %s\n", action, effect, player_state_name(player_state(player)));
}

static void report_outcome(const player_t *player, const char *action, detent_outcome outcome) {
  if (outcome == DETENT_HANDLED) {
    report(player, action, player_last_row(player));
  } else {
    report(player, action, (outcome == DETENT_BLOCKED) ? "(blocked)" : "(ignored)");
  }
}

static void act(player_t *player, player_event action) {
  report_outcome(player, player_event_name(action), player_send(player, action));
}

static void pass_time(player_t *player, const char *how_long, uint32_t milliseconds) {
  const unsigned before = player_state(player);
  player_tick(player, milliseconds);
  report(player, how_long, (player_state(player) != before) ? player_last_row(player) : "");
}

int main(void) {
  player_t player;
  player_init(&player);
  player_start(&player);
  printf("  %-24s %-20s %s\n", "ACTION", "ROW", "STATE");

  puts("A sprinter cannot attack, but can jump onto a rail.");
  player.vars.sprint_held = true;
  act(&player, PLAYER_EV_SPRINT);
  act(&player, PLAYER_EV_ATTACK);
  act(&player, PLAYER_EV_JUMP);
  report_outcome(&player, "fall onto a rail", player_send_fall(&player, PLAYER_SURFACE_RAIL));
  player.vars.sprint_held = false;
  pass_time(&player, "a frame passes", 16);

  puts("Up the cliff, until the stamina runs out.");
  act(&player, PLAYER_EV_GRAPPLE);
  act(&player, PLAYER_EV_ROCK_CLIMB);
  player.vars.stamina = 0;
  report_outcome(&player, "fall", player_send_fall(&player, PLAYER_SURFACE_AIR));
  act(&player, PLAYER_EV_GRAPPLE);
  report_outcome(&player, "fall onto the ground", player_send_fall(&player, PLAYER_SURFACE_GROUND));

  puts("Crippled by the fall, the player rides home.");
  player_apply(&player, PLAYER_STATUS_CRIPPLED);
  act(&player, PLAYER_EV_JUMP);
  report_outcome(&player, "interact with a mount", player_send_interact(&player, PLAYER_THING_MOUNT));
  act(&player, PLAYER_EV_WALK);
  act(&player, PLAYER_EV_INTERACT);

  puts("Healed and rested, the player takes the rope, and jumps from too high.");
  player_clear(&player, PLAYER_STATUS_CRIPPLED);
  player.vars.stamina = 100;
  act(&player, PLAYER_EV_ROPE_CLIMB);
  act(&player, PLAYER_EV_JUMP);
  pass_time(&player, "three seconds pass", 3000);

  return player_is(&player, PLAYER_ST_FREEFALL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
