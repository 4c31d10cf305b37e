/* The lamp, driven as its firmware drives it: edges through the mailbox, and time from deadline to deadline. */
#include <criterion/criterion.h>

#include "lamp.h"

static lamp_t lamp;
static lamp_mailbox_t mailbox;
static bool is_down;
static bool is_lit;
static unsigned led_changes;

bool lamp_hook_button_is_down(const lamp_t *m) {
  (void)m;
  return is_down;
}

void lamp_hook_set_led(const lamp_t *m, bool lit) {
  (void)m;
  led_changes += (lit != is_lit) ? 1U : 0U;
  is_lit = lit;
}

static void power_up(void) {
  lamp_init(&lamp);
  lamp_start(&lamp);
}

static void sleep_for(uint32_t left) {
  while (left > 0U) {
    const uint32_t deadline = lamp_next_deadline(&lamp);
    const uint32_t step = (deadline < left) ? deadline : left;
    lamp_tick(&lamp, step);
    left -= step;
  }
}

/* Moves the contact, which then stays where it is for a time. */
static void contact(bool down, uint32_t milliseconds) {
  is_down = down;
  cr_assert(lamp_post(&mailbox, LAMP_EV_EDGE));
  lamp_drain(&lamp, &mailbox);
  sleep_for(milliseconds);
}

TestSuite(lamp, .init = power_up, .timeout = 30);

Test(lamp, sleeps_for_ever_while_dark) {
  cr_assert_eq(lamp_next_deadline(&lamp), DETENT_NEVER);
  contact(true, 0);
  cr_assert_eq(lamp_next_deadline(&lamp), 20);
}

Test(lamp, ignores_a_spike) {
  contact(true, 19);
  contact(false, 500);
  cr_assert_eq(led_changes, 0);
  cr_assert(lamp_is(&lamp, LAMP_ST_RELEASED));
}

Test(lamp, counts_a_bouncing_click_once) {
  for (unsigned edge = 0; edge < 14U; edge++) {
    contact(edge % 2U == 0U, (edge % 7U == 6U) ? 100U : 5U);
  }
  cr_assert(is_lit);
  cr_assert_eq(led_changes, 1);
}

Test(lamp, turns_itself_off_after_a_minute) {
  contact(true, 100);
  contact(false, 20 + 59999);
  cr_assert(is_lit);
  sleep_for(1);
  cr_assert_not(is_lit);
}

Test(lamp, blinks_from_a_long_press_to_the_next_click) {
  contact(true, 20 + 1000);
  cr_assert(is_lit);
  contact(false, 1000);
  cr_assert_eq(led_changes, 5);
  contact(true, 100);
  contact(false, 100);
  cr_assert_not(is_lit);
  cr_assert_eq(lamp_next_deadline(&lamp), DETENT_NEVER);
}

Test(lamp, survives_a_burst_that_overflows_the_mailbox) {
  unsigned accepted = 0;
  for (unsigned edge = 0; edge < 21U; edge++) {
    accepted += lamp_post(&mailbox, LAMP_EV_EDGE) ? 1U : 0U;
  }
  cr_assert_eq(accepted, 8);
  is_down = true;
  lamp_drain(&lamp, &mailbox);
  sleep_for(100);
  contact(false, 100);
  cr_assert(is_lit);
}
