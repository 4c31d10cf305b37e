/* Seeded random runs of snapshot.hsm. What a run does depends only on its seed and on the machine. */
#ifndef SNAPSHOT_WALK_H
#define SNAPSHOT_WALK_H

#include "snapshot.h"

typedef struct {
  uint32_t dice;
  uint32_t digest; /* of all that the machine has been seen to do */
} walk;

/* The run whose machine is calling hooks. */
static walk *walking;

static uint32_t roll(uint32_t sides) {
  walking->dice = walking->dice * 1664525U + 1013904223U;
  return (walking->dice >> 8U) % sides;
}

static void witness(uint32_t value) {
  walking->digest = (walking->digest ^ value) * 16777619U;
}

/* A snapshot may hold any number, and a cast is defined only for some. */
static void witness_real(double value) {
  witness(value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0);
}

static detent_result answer(void) {
  const uint32_t rolled = roll(8);
  return rolled < 5 ? DETENT_RUNNING : (rolled < 7 ? DETENT_SUCCESS : DETENT_FAILURE);
}

detent_result errand_hook_step(errand_t *m) {
  witness(m->vars.steps);
  return answer();
}

detent_result snapshot_hook_step(snapshot_t *m) {
  (void)m;
  return answer();
}

void snapshot_hook_halt(snapshot_t *m) {
  snapshot_fault(m, 77);
}

void snapshot_hook_note(snapshot_t *m, int32_t value) {
  (void)m;
  witness((uint32_t)value);
}

static void act_at_random(snapshot_t *m) {
  const uint32_t action = roll(100);
  const uint32_t number = roll(60);
  if (action < 35) {
    snapshot_tick(m, number / 3);
  } else if (action < 75) {
    witness(snapshot_send(m, (snapshot_event)roll(SNAPSHOT_EVENT_COUNT)));
  } else if (action < 82) {
    witness(snapshot_send(m, SNAPSHOT_EV_NEXT));
  } else if (action < 86) {
    witness(snapshot_send_poke(m, (int16_t)number));
  } else if (action < 90) {
    witness(snapshot_send_later(m, (snapshot_mood_t)(number % 3), (float)number / 8, number > 30));
  } else if (action < 92) {
    witness(snapshot_request(m, (detent_how)(number % 5), (snapshot_state_t)roll(SNAPSHOT_STATE_COUNT)));
  } else if (action < 94) {
    snapshot_set_authority(m, (snapshot_authority_t)(number % 2));
  } else if (action < 95) {
    snapshot_stop(m);
  } else {
    snapshot_start(m);
  }
}

static void take_step(walk *run, snapshot_t *m) {
  walking = run;
  act_at_random(m);
  for (unsigned state = 0; state < SNAPSHOT_STATE_COUNT; state++) {
    witness(snapshot_is(m, (snapshot_state_t)state));
  }
  witness(snapshot_result(m));
  witness((uint32_t)snapshot_fault_code(m));
  witness(snapshot_next_deadline(m));
  witness(snapshot_has(m, SNAPSHOT_STATUS_DAZED));
  witness((uint32_t)m->vars.count);
  witness((uint32_t)m->vars.wide);
  witness_real(m->vars.ratio * 8);
  witness_real(m->vars.total * 1000);
  witness(m->vars.feeling);
  walking = NULL;
}

static walk begin_walk(snapshot_t *m, uint32_t seed) {
  const walk run = {seed * 2654435761U, 0};
  snapshot_seed(m, seed);
  snapshot_start(m);
  return run;
}

#endif
