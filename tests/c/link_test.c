#include <criterion/criterion.h>

#include "link.h"

enum { CAPACITY = 8 };

static link_t uplink;
static link_mailbox_t mailbox;
static bool has_power;
static int dials;
static uint16_t transmitted[CAPACITY];
static size_t transmissions;
static uint32_t delivered[CAPACITY];
static size_t deliveries;

void link_hook_power(const link_t *m, bool is_on) {
  (void)m;
  has_power = is_on;
}

void link_hook_dial(const link_t *m) {
  (void)m;
  dials++;
}

void link_hook_transmit(const link_t *m, uint8_t number, uint16_t value) {
  (void)m;
  (void)number;
  transmitted[transmissions++] = value;
}

void link_hook_deliver(const link_t *m, uint32_t data) {
  (void)m;
  delivered[deliveries++] = data;
}

static void start(void) {
  link_init(&uplink);
  link_start(&uplink);
}

static void go_online(void) {
  link_send(&uplink, LINK_EV_CONNECT);
  link_send(&uplink, LINK_EV_CARRIER);
}

static uint32_t sleep_to_deadline(void) {
  const uint32_t wait = link_next_deadline(&uplink);
  link_tick(&uplink, wait);
  return wait;
}

TestSuite(link, .init = start);

Test(link, backs_off_up_to_a_limit_then_gives_up) {
  static const uint32_t waits[] = {2000, 1000, 2000, 2000, 2000, 4000, 2000, 4000, 2000};
  link_send(&uplink, LINK_EV_CONNECT);
  for (size_t i = 0; i < sizeof waits / sizeof waits[0]; i++) {
    cr_assert(has_power);
    cr_assert_eq(sleep_to_deadline(), waits[i], "sleep %zu", i);
  }
  cr_assert_eq(dials, 5);
  cr_assert_not(has_power);
  cr_assert_eq(link_next_deadline(&uplink), DETENT_NEVER);
}

Test(link, an_early_waking_shortens_the_next_sleep) {
  link_send(&uplink, LINK_EV_CONNECT);
  link_tick(&uplink, 1234);
  cr_assert_eq(link_next_deadline(&uplink), 766);
}

Test(link, needs_no_timer_while_idle) {
  go_online();
  cr_assert_eq(link_next_deadline(&uplink), DETENT_NEVER);
}

Test(link, retries_then_reconnects_and_sends_again) {
  go_online();
  link_send_upload(&uplink, 7);
  for (int i = 0; i < 3; i++) {
    cr_assert_eq(sleep_to_deadline(), 500);
  }
  cr_assert_eq(transmissions, 3);
  cr_assert_eq(link_state(&uplink), LINK_ST_DIALLING);
  link_send(&uplink, LINK_EV_CARRIER);
  cr_assert_eq(transmitted[3], 7);
}

Test(link, a_stale_acknowledgement_is_ignored) {
  go_online();
  link_send_upload(&uplink, 7);
  cr_assert_eq(link_send_acked(&uplink, 0), DETENT_IGNORED);
  cr_assert_eq(link_send_acked(&uplink, 1), DETENT_HANDLED);
}

Test(link, deferred_readings_go_out_in_order_and_none_is_dropped_silently) {
  for (size_t i = 0; i < CAPACITY; i++) {
    cr_assert_eq(link_send_upload(&uplink, (uint16_t)i), DETENT_DEFERRED);
  }
  cr_assert_eq(link_send_upload(&uplink, CAPACITY), DETENT_FULL);
  go_online();
  for (size_t i = 0; i < CAPACITY; i++) {
    cr_assert_eq(transmissions, i + 1U);
    cr_assert_eq(transmitted[i], i);
    link_send_acked(&uplink, (uint8_t)(i + 1));
  }
  cr_assert_eq(link_state(&uplink), LINK_ST_READY);
}

Test(link, posted_packets_arrive_at_the_drain_in_order) {
  go_online();
  for (uint32_t i = 0; i < CAPACITY; i++) {
    cr_assert(link_post_packet(&mailbox, 100 + i));
  }
  cr_assert_not(link_post_packet(&mailbox, 0));
  cr_assert_eq(deliveries, 0);
  cr_assert_eq(link_drain(&uplink, &mailbox), CAPACITY);
  for (uint32_t i = 0; i < CAPACITY; i++) {
    cr_assert_eq(delivered[i], 100 + i);
  }
}
