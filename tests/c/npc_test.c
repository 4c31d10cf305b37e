#include <criterion/criterion.h>

#include "npc.h"

static npc_t npc;
static float food;
static int8_t tavern;
static bool sees_fish;

float npc_hook_food_nearby(const npc_t *m) {
  (void)m;
  return food;
}

int8_t npc_hook_tavern_rank(const npc_t *m) {
  (void)m;
  return tavern;
}

void npc_hook_look_around(npc_t *m) {
  if (sees_fish) {
    cr_assert_eq(npc_request(m, DETENT_DEFAULT, NPC_ST_FISHING), DETENT_QUEUED);
    cr_assert_not(npc_is(m, NPC_ST_FISHING));
  }
}

static void start(void) {
  food = 1.0F;
  tavern = -1;
  npc_init(&npc);
  npc_start(&npc);
}

static npc_state_t after_request(detent_how how, npc_state_t target) {
  cr_assert_eq(npc_request(&npc, how, target), DETENT_QUEUED);
  npc_tick(&npc, 0);
  return npc_state(&npc);
}

static npc_state_t draw_pastime(void) {
  return after_request(DETENT_DEFAULT, NPC_ST_RESTING);
}

TestSuite(npc, .init = start);

Test(npc, starts_in_both_parallel_regions) {
  cr_assert(npc_is(&npc, NPC_ST_CHOPPING));
  cr_assert(npc_is(&npc, NPC_ST_CONTENT));
}

Test(npc, one_event_moves_both_regions) {
  npc_send(&npc, NPC_EV_FRIGHTENED);
  cr_assert(npc_is(&npc, NPC_ST_HIDING));
  cr_assert(npc_is(&npc, NPC_ST_SHAKEN));
}

Test(npc, a_request_from_outside_waits_for_the_tick) {
  npc_request(&npc, DETENT_DEFAULT, NPC_ST_EATING);
  cr_assert_eq(npc_state(&npc), NPC_ST_CHOPPING);
  npc_tick(&npc, 0);
  cr_assert_eq(npc_state(&npc), NPC_ST_EATING);
}

Test(npc, a_hook_may_request) {
  sees_fish = true;
  npc_tick(&npc, 0);
  cr_assert_eq(npc_state(&npc), NPC_ST_FISHING);
}

Test(npc, the_spec_requests_a_new_choice_when_hungry) {
  npc.vars.hunger = 1.0F;
  npc_tick(&npc, 0);
  cr_assert_eq(npc_state(&npc), NPC_ST_EATING);
}

Test(npc, a_hook_takes_part_in_the_score) {
  npc.vars.hunger = 1.0F;
  food = 0.25F;
  npc_tick(&npc, 0);
  cr_assert(npc_is(&npc, NPC_ST_WORKING));
}

Test(npc, a_resumable_region_resumes_unless_restarted) {
  npc_tick(&npc, 2000);
  after_request(DETENT_DEFAULT, NPC_ST_CHATTING);
  cr_assert_eq(after_request(DETENT_DEFAULT, NPC_ST_WORKING), NPC_ST_HAULING);
  cr_assert_eq(after_request(DETENT_RESTART, NPC_ST_WORKING), NPC_ST_CHOPPING);
}

Test(npc, resume_overrides_scores_and_draws_at_every_depth) {
  after_request(DETENT_DEFAULT, NPC_ST_FISHING);
  npc_send(&npc, NPC_EV_GREETED);
  npc_send(&npc, NPC_EV_FAREWELL);
  cr_assert_eq(npc_state(&npc), NPC_ST_FISHING);
}

Test(npc, utilize_takes_the_best_score_whatever_the_rank) {
  tavern = 1;
  npc.vars.fatigue = 0.75F;
  npc_send(&npc, NPC_EV_FRIGHTENED);
  npc_send(&npc, NPC_EV_CALMED);
  cr_assert_eq(npc_state(&npc), NPC_ST_NAPPING);
}

Test(npc, only_the_top_rank_is_drawn) {
  tavern = 1;
  for (int i = 0; i < 50; i++) {
    cr_assert_eq(draw_pastime(), NPC_ST_DRINKING);
  }
}

Test(npc, randomize_draws_in_a_plain_region) {
  int grumpy = 0;
  for (int i = 0; i < 900; i++) {
    npc_send(&npc, NPC_EV_FRIGHTENED);
    npc_tick(&npc, 5000);
    cr_assert(npc_is(&npc, NPC_ST_GRUMPY) || npc_is(&npc, NPC_ST_RELIEVED));
    grumpy += npc_is(&npc, NPC_ST_GRUMPY) ? 1 : 0;
  }
  cr_assert(grumpy > 240 && grumpy < 360, "%d of 900, at odds of one in three", grumpy);
}

Test(npc, draws_are_weighted_by_utility) {
  int counts[NPC_STATE_COUNT] = {0};
  for (int i = 0; i < 900; i++) {
    counts[draw_pastime()]++;
  }
  cr_assert_eq(counts[NPC_ST_NAPPING] + counts[NPC_ST_FISHING], 900);
  cr_assert(counts[NPC_ST_FISHING] > 240 && counts[NPC_ST_FISHING] < 360);
}

static uint32_t draws_from(uint32_t seed) {
  uint32_t bits = 0;
  npc_seed(&npc, seed);
  for (int i = 0; i < 32; i++) {
    bits = (bits << 1U) | (draw_pastime() == NPC_ST_FISHING ? 1U : 0U);
  }
  return bits;
}

Test(npc, the_seed_decides_the_draws) {
  const uint32_t first = draws_from(42);
  cr_assert_eq(draws_from(42), first);
  cr_assert_neq(draws_from(43), first);
}
