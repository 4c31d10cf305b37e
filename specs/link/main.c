/* A tickless firmware loop. The radio and the clock are simulated, so it runs anywhere, and at once. */
#include <stdio.h>
#include <stdlib.h>

#include "link.h"

enum { ANSWER_MS = 120, DIALS_LOST = 2, FIRST_READING = 215, SECOND_READING = 217, GREETING = 0xC0FFEE };

static link_mailbox_t mailbox;
static uint32_t now;

/* A poor radio: it loses the first dials, and every other transmission. */
static struct {
  int dials;
  int transmissions;
  uint32_t answer_in;
  link_event answer;
  uint8_t number;
} radio = {.answer_in = DETENT_NEVER};

/* An interrupt handler touches only the mailbox, never the machine. */
static void radio_interrupt(void) {
  const bool posted = radio.answer == LINK_EV_ACKED
                          ? link_post_acked(&mailbox, radio.number)
                          : link_post(&mailbox, LINK_EV_CARRIER) && link_post_packet(&mailbox, GREETING);
  if (!posted) {
    abort();
  }
}

/* Stands for setting a wake-up timer and waiting for an interrupt. Answers how long it slept. */
static uint32_t sleep_at_most(uint32_t limit) {
  const uint32_t slept = radio.answer_in < limit ? radio.answer_in : limit;
  now += slept;
  if (slept == radio.answer_in) {
    radio.answer_in = DETENT_NEVER;
    radio_interrupt();
  } else if (radio.answer_in != DETENT_NEVER) {
    radio.answer_in -= slept;
  }
  return slept;
}

static void answer_with(link_event event) {
  radio.answer = event;
  radio.answer_in = ANSWER_MS;
}

void link_hook_power(const link_t *m, bool is_on) {
  (void)m;
  printf("%5lu ms  power %s\n", (unsigned long)now, is_on ? "on" : "off");
}

void link_hook_dial(const link_t *m) {
  printf("%5lu ms  dial %d\n", (unsigned long)now, m->vars.dials);
  if (++radio.dials > DIALS_LOST) {
    answer_with(LINK_EV_CARRIER);
  }
}

void link_hook_transmit(const link_t *m, uint8_t number, uint16_t value) {
  (void)m;
  printf("%5lu ms  transmit #%d: %d\n", (unsigned long)now, number, value);
  if (++radio.transmissions % 2 == 0) {
    radio.number = number;
    answer_with(LINK_EV_ACKED);
  }
}

void link_hook_deliver(const link_t *m, uint32_t data) {
  (void)m;
  printf("%5lu ms  received %lX\n", (unsigned long)now, (unsigned long)data);
}

int main(void) {
  link_t uplink;
  link_init(&uplink);
  link_start(&uplink);
  (void)link_send_upload(&uplink, FIRST_READING);
  (void)link_send_upload(&uplink, SECOND_READING);
  (void)link_send(&uplink, LINK_EV_CONNECT);

  /* Firmware would go on for ever. It would also sleep only if link_mailbox_is_empty, with interrupts masked. */
  int wakings = 0;
  while (link_next_deadline(&uplink) != DETENT_NEVER) {
    link_tick(&uplink, sleep_at_most(link_next_deadline(&uplink))); /* time first, then what arrived */
    (void)link_drain(&uplink, &mailbox);
    wakings++;
  }

  const bool is_done = link_is(&uplink, LINK_ST_READY);
  (void)link_send(&uplink, LINK_EV_DISCONNECT);
  printf("woke %d times\n", wakings);
  return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
