/* Gives rover.hsm calls at random, and writes its recording to standard output: host CALLS SIZE, for a ring of that
   size, or for a callback if it is 0. */
#include <stdio.h>
#include <stdlib.h>

#include "rover.h"

static rover_params_t tuning;
static uint32_t dice = 1;

static uint32_t roll(uint32_t sides) {
  dice = dice * 1664525U + 1013904223U;
  return (dice >> 16U) % sides;
}

static void write_out(void *context, const uint8_t *bytes, size_t count) {
  (void)fwrite(bytes, 1, count, context);
}

detent_result drill_hook_spin(drill_t *m) {
  (void)m;
  tuning.loads.most = (uint8_t)(80U + roll(20));
  return roll(3) == 0U ? DETENT_SUCCESS : DETENT_RUNNING;
}

uint8_t rover_rock(void) {
  tuning.drill.bite = (uint8_t)roll(3);
  return 1;
}

void rover_hook_radio(rover_t *m, const char *what) {
  (void)m;
  (void)what;
  tuning.patience = 300U + 100U * roll(3);
}

static void give_call(rover_t *m) {
  static const rover_event events[] = {ROVER_EV_DIG,  ROVER_EV_STORM, ROVER_EV_CALM,
                                       ROVER_EV_PARK, ROVER_EV_DRIVE, ROVER_EV_DRIVE};
  const uint32_t choice = roll(40);
  rover_output_t output;
  if (choice < 6U) {
    (void)rover_send(m, events[choice]);
  } else if (choice == 6U) {
    (void)rover_send_report(m, "all well", (uint8_t)roll(4));
  } else if (choice == 7U) {
    tuning.shift = roll(2) == 0U ? ROVER_GEAR_LOW : ROVER_GEAR_HIGH;
  } else if (choice == 8U) {
    m->vars.hold->mass = (uint16_t)roll(100);
  } else {
    rover_tick(m, 16);
  }
  while (rover_next_output(m, &output)) {
  }
}

int main(int count, char **arguments) {
  static rover_t m;
  static rover_cargo_t hold;
  static uint8_t ring[16384];
  detent_recorder recorder;
  const unsigned long calls = count == 3 ? strtoul(arguments[1], NULL, 10) : 0U;
  const size_t size = count == 3 ? strtoul(arguments[2], NULL, 10) : 0U;
  if (!detent_recorder_init_ring(&recorder, ring, size, DETENT_KEEP_NEWEST)) {
    detent_recorder_init_callback(&recorder, write_out, stdout);
  }
  tuning = *rover_default_params();
  tuning.patience = 500;
  tuning.drill.tip = DRILL_BIT_POINTED;
  rover_init(&m);
  m.vars.hold = &hold;
  rover_record_to(&m, &recorder);
  rover_set_params(&m, &tuning);
  rover_start(&m);
  for (unsigned long call = 0; call < calls; call++) {
    give_call(&m);
  }
  m.vars.hauled = 1000;
  rover_record_checkpoint(&m);
  (void)rover_send(&m, ROVER_EV_PING);
  (void)fwrite(ring, 1, size, stdout);
  return 0;
}
