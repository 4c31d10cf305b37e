/* Seeded random runs of owner.hsm, with the calls of snapshot_walk.h. */
#ifndef OWNER_WALK_H
#define OWNER_WALK_H

#include "owner.h"

typedef struct {
  uint32_t dice;
  uint32_t steps;
} walk;

void drone_hook_note(drone_t *m, uint8_t what) {
  (void)m;
  (void)what;
}

static walk begin_walk(snapshot_t *m, uint32_t seed) {
  const walk run = {seed * 2654435761U, 0};
  snapshot_start(m);
  return run;
}

static void take_step(walk *run, snapshot_t *m) {
  run->dice = run->dice * 1664525U + 1013904223U;
  run->steps++;
  const uint32_t action = (run->dice >> 8U) % 100U;
  const uint32_t number = run->dice >> 20U;
  snapshot_output_t output;
  if (action < 25) {
    snapshot_tick(m, number % 12U);
  } else if (action < 65) {
    (void)snapshot_send(m, (snapshot_event)(number % SNAPSHOT_EV_CLOSE));
  } else if (action < 75) {
    (void)snapshot_send_to_fleet(m, number % 3U, number % 2U == 0U ? DRONE_EV_FLY : DRONE_EV_LAND);
  } else if (action < 90) {
    (void)snapshot_next_output(m, &output);
  } else if (action < 92) {
    (void)snapshot_send(m, SNAPSHOT_EV_CLOSE);
  } else if (action < 93) {
    snapshot_stop(m);
  } else {
    snapshot_start(m);
  }
  (void)snapshot_next_deadline(m);
}

#endif
