/* The lamp's firmware on a simulated board, whose button follows a recording. On a real one, the hooks read and
   write the pins, and sleep_for() sets a timer and waits for an interrupt. */
#include <stddef.h>
#include <stdio.h>

#include "lamp.h"

static lamp_mailbox_t mailbox;

static void pin_interrupt(void) {
  (void)lamp_post(&mailbox, LAMP_EV_EDGE);
}

/* ---- The board ---- */

/* When the contact changes, in milliseconds: a bouncing click, a spike, a long press and a clean click. */
static const uint32_t edges[] = {100, 102, 105, 300, 301, 304, 900, 901, 2000, 3200, 4000, 4100};
static size_t edges_seen;
static uint32_t now;

static bool has_edges_left(void) {
  return edges_seen < sizeof edges / sizeof edges[0];
}

/* Answers how long the sleep was: an edge cuts it short. */
static uint32_t sleep_for(uint32_t longest) {
  uint32_t slept = longest;
  if (has_edges_left() && (edges[edges_seen] - now <= longest)) {
    slept = edges[edges_seen] - now;
    edges_seen++;
    pin_interrupt();
  }
  now += slept;
  return slept;
}

bool lamp_hook_button_is_down(const lamp_t *m) {
  (void)m;
  return edges_seen % 2U == 1U;
}

void lamp_hook_set_led(const lamp_t *m, bool lit) {
  (void)m;
  printf("%5lu ms  LED %s\n", (unsigned long)now, lit ? "on" : "off");
}

/* ---- The firmware ---- */

int main(void) {
  lamp_t lamp;
  lamp_init(&lamp);
  lamp_start(&lamp);
  while (has_edges_left() || (lamp_next_deadline(&lamp) != DETENT_NEVER)) {
    lamp_tick(&lamp, sleep_for(lamp_next_deadline(&lamp)));
    lamp_drain(&lamp, &mailbox);
  }
  return 0;
}
