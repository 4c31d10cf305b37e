/* Half a minute in a villager's life. The same seed, given as the argument, always tells the same story. */
#include <stdio.h>
#include <stdlib.h>

#include "npc.h"

enum { STEP_MS = 500, STEPS = 60, DECIMAL = 10 };
enum { GREETING = 5, PARTING = 7, WOLF_COMES = 20, WOLF_GOES = 23, DINNER_BELL = 40, FEAST_BEGINS = 45 };

static int step;

float npc_hook_food_nearby(const npc_t *m) {
  (void)m;
  return step < DINNER_BELL ? 0.75F : 1.0F;
}

int8_t npc_hook_tavern_rank(const npc_t *m) {
  (void)m;
  return step < FEAST_BEGINS ? -1 : 1;
}

/* A request from a hook waits for the end of the tick, like any other. */
void npc_hook_look_around(npc_t *m) {
  if (step == DINNER_BELL) {
    (void)npc_request(m, DETENT_DEFAULT, NPC_ST_EATING);
  }
}

static void act_on(npc_t *npc) {
  if (step == GREETING) {
    (void)npc_send(npc, NPC_EV_GREETED);
  } else if (step == PARTING) {
    (void)npc_send(npc, NPC_EV_FAREWELL);
  } else if (step == WOLF_COMES) {
    (void)npc_send(npc, NPC_EV_FRIGHTENED);
  } else if (step == WOLF_GOES) {
    (void)npc_send(npc, NPC_EV_CALMED);
  } else if (step == FEAST_BEGINS) {
    (void)npc_request(npc, DETENT_RANDOMIZE, NPC_ST_RESTING);
  }
}

int main(int argc, char **argv) {
  npc_t npc;
  npc_init(&npc);
  npc_seed(&npc, argc > 1 ? (uint32_t)strtoul(argv[1], NULL, DECIMAL) : 1U);
  npc_start(&npc);

  npc_state_t shown = NPC_NO_STATE;
  for (step = 0; step < STEPS; step++) {
    act_on(&npc);
    npc_tick(&npc, STEP_MS);
    if (npc_state(&npc) != shown) {
      shown = npc_state(&npc);
      printf("%5d ms  %-9s hunger %.2f  fatigue %.2f\n", (step + 1) * STEP_MS, npc_state_name(shown),
             (double)npc.vars.hunger, (double)npc.vars.fatigue);
    }
  }
  return npc_result(&npc) == DETENT_RUNNING ? EXIT_SUCCESS : EXIT_FAILURE;
}
