/* The thermostat on a micro:bit, without an operating system. `make firmware` runs it under QEMU.
   The board has no heater, so the readings are a recording and the outputs go to the serial port. */
#include "board.h"
#include "thermostat.h"

enum { READING_PERIOD_MS = 100 };

static const int16_t recording[] = {200, 195, 188, 196, 204, 211, 186, 185, 184, 190};

static thermostat_t thermostat;
static thermostat_mailbox_t mailbox;

void thermostat_hook_set_heater(const thermostat_t *m, bool is_on) {
  (void)m;
  board_print(is_on ? "heater on\n" : "heater off\n");
}

void thermostat_hook_sound_alarm(const thermostat_t *m) {
  (void)m;
  board_print("alarm: the sensor is silent\n");
}

/* An interrupt only posts. The machine runs in the main loop. */
static void on_sensor_timer(void) {
  static size_t played;
  board_acknowledge(FIRST_TIMER);
  if (played < sizeof recording / sizeof recording[0]) {
    (void)thermostat_post_reading(&mailbox, recording[played]); /* if it is full, the next reading will do */
    played++;
  } else {
    board_stop(FIRST_TIMER);
  }
}

static bool is_idle(void) {
  return thermostat_mailbox_is_empty(&mailbox);
}

void on_reset(void) {
  board_start();
  board_repeat(FIRST_TIMER, ROUTINE, READING_PERIOD_MS);
  thermostat_init(&thermostat);
  thermostat_start(&thermostat);
  while (!thermostat_is(&thermostat, THERMOSTAT_ST_FAILED)) {
    thermostat_tick(&thermostat, board_sleep_at_most(thermostat_next_deadline(&thermostat), is_idle));
    (void)thermostat_drain(&thermostat, &mailbox);
  }
  board_restart();
}

BOARD_VECTORS = {
    [RESET_VECTOR] = on_reset,
    [HARD_FAULT_VECTOR] = board_restart,
    [CLOCK_VECTOR] = board_on_clock,
    [FIRST_TIMER] = on_sensor_timer,
};
