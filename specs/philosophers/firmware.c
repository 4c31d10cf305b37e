/* A minute of dinner on a micro:bit. `make firmware` runs it under QEMU.
   The six machines are one instance, so the main loop is that of a single machine. */
#include "board.h"
#include "philosophers.h"

enum { DINNER_MS = 60000, PAUSE_PERIOD_MS = 490, SERVE_PERIOD_MS = 170 };

static philosophers_t dinner;
static philosophers_mailbox_t urgent, routine; /* one for each priority of interrupts */
static uint32_t meals[PHILOSOPHERS_SEATS_COUNT];

void philosophers_hook_count_meal(const philosophers_t *m, uint8_t seat) {
  (void)m;
  meals[seat]++;
}

static void on_pause_timer(void) {
  board_acknowledge(FIRST_TIMER);
  (void)philosophers_post(&urgent, PHILOSOPHERS_EV_PAUSE);
}

static void on_serve_timer(void) {
  board_acknowledge(SECOND_TIMER);
  (void)philosophers_post(&routine, PHILOSOPHERS_EV_SERVE);
}

static bool is_idle(void) {
  return philosophers_mailbox_is_empty(&urgent) && philosophers_mailbox_is_empty(&routine);
}

void on_reset(void) {
  board_start();
  board_repeat(FIRST_TIMER, URGENT, PAUSE_PERIOD_MS);
  board_repeat(SECOND_TIMER, ROUTINE, SERVE_PERIOD_MS);
  philosophers_init(&dinner);
  philosophers_start(&dinner);

  for (uint32_t passed = 0; passed < DINNER_MS;) {
    const uint32_t slept = board_sleep_at_most(philosophers_next_deadline(&dinner), is_idle);
    philosophers_tick(&dinner, slept);
    (void)philosophers_drain(&dinner, &urgent);
    (void)philosophers_drain(&dinner, &routine);
    passed += slept;
  }

  board_print(philosophers_result(&dinner) == DETENT_RUNNING ? "meals:" : "faulted, after these meals:");
  for (unsigned seat = 0; seat < PHILOSOPHERS_SEATS_COUNT; seat++) {
    board_print(" ");
    board_print_number(meals[seat]);
  }
  board_print("\n");
  board_restart();
}

BOARD_VECTORS = {
    [RESET_VECTOR] = on_reset,      [HARD_FAULT_VECTOR] = board_restart, [CLOCK_VECTOR] = board_on_clock,
    [FIRST_TIMER] = on_pause_timer, [SECOND_TIMER] = on_serve_timer,
};
