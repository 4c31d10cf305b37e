#include <criterion/criterion.h>

#include "tcp.h"

enum { NOTHING = 0, FIN = 0x01, SYN = 0x02, RST = 0x04, ACK = 0x10 };

static tcp_t tcp;
static uint8_t sent;

void tcp_hook_transmit(const tcp_t *m, uint8_t flags) {
  (void)m;
  cr_assert_eq(sent, NOTHING, "two segments for one event");
  sent = flags;
}

static void start(void) {
  tcp_init(&tcp);
  tcp_start(&tcp);
}

static void step(tcp_event event, int reply, tcp_state_t next) {
  sent = NOTHING;
  tcp_send(&tcp, event);
  cr_assert_str_eq(tcp_state_name(tcp_state(&tcp)), tcp_state_name(next));
  cr_assert_eq(sent, reply, "after %s", tcp_event_name(event));
}

static void establish(void) {
  step(TCP_EV_ACTIVE_OPEN, SYN, TCP_ST_SYN_SENT);
  step(TCP_EV_SYN_ACK, ACK, TCP_ST_ESTABLISHED);
}

TestSuite(tcp, .init = start);

Test(tcp, a_client_opens_and_closes_first) {
  establish();
  step(TCP_EV_CLOSE, FIN, TCP_ST_FIN_WAIT_1);
  step(TCP_EV_ACK, NOTHING, TCP_ST_FIN_WAIT_2);
  step(TCP_EV_FIN, ACK, TCP_ST_TIME_WAIT);
}

Test(tcp, a_server_accepts_and_closes_second) {
  step(TCP_EV_PASSIVE_OPEN, NOTHING, TCP_ST_LISTEN);
  step(TCP_EV_SYN, SYN | ACK, TCP_ST_SYN_RECEIVED);
  step(TCP_EV_ACK, NOTHING, TCP_ST_ESTABLISHED);
  step(TCP_EV_FIN, ACK, TCP_ST_CLOSE_WAIT);
  step(TCP_EV_CLOSE, FIN, TCP_ST_LAST_ACK);
  step(TCP_EV_ACK, NOTHING, TCP_ST_CLOSED);
}

Test(tcp, both_ends_open_and_close_at_once) {
  step(TCP_EV_ACTIVE_OPEN, SYN, TCP_ST_SYN_SENT);
  step(TCP_EV_SYN, SYN | ACK, TCP_ST_SYN_RECEIVED);
  step(TCP_EV_SYN_ACK, NOTHING, TCP_ST_ESTABLISHED);
  step(TCP_EV_CLOSE, FIN, TCP_ST_FIN_WAIT_1);
  step(TCP_EV_FIN, ACK, TCP_ST_CLOSING);
  step(TCP_EV_ACK, NOTHING, TCP_ST_TIME_WAIT);
}

Test(tcp, a_repeated_fin_restarts_the_wait) {
  establish();
  step(TCP_EV_CLOSE, FIN, TCP_ST_FIN_WAIT_1);
  step(TCP_EV_FIN_ACK, ACK, TCP_ST_TIME_WAIT);
  tcp_tick(&tcp, 200000);
  step(TCP_EV_FIN, ACK, TCP_ST_TIME_WAIT);
  cr_assert_eq(tcp_next_deadline(&tcp), 240000);
  tcp_tick(&tcp, 240000);
  cr_assert_eq(tcp_state(&tcp), TCP_ST_CLOSED);
}

Test(tcp, a_reset_in_the_handshake_spares_only_a_listener) {
  step(TCP_EV_PASSIVE_OPEN, NOTHING, TCP_ST_LISTEN);
  step(TCP_EV_SYN, SYN | ACK, TCP_ST_SYN_RECEIVED);
  step(TCP_EV_RST, NOTHING, TCP_ST_LISTEN);
  step(TCP_EV_RST, NOTHING, TCP_ST_LISTEN);
  step(TCP_EV_ACTIVE_OPEN, SYN, TCP_ST_SYN_SENT);
  step(TCP_EV_SYN, SYN | ACK, TCP_ST_SYN_RECEIVED);
  step(TCP_EV_RST, NOTHING, TCP_ST_CLOSED);
}

Test(tcp, an_abort_tells_only_a_peer_that_knows_us) {
  step(TCP_EV_ACTIVE_OPEN, SYN, TCP_ST_SYN_SENT);
  step(TCP_EV_ABORT, NOTHING, TCP_ST_CLOSED);
  establish();
  step(TCP_EV_ABORT, RST, TCP_ST_CLOSED);
}

Test(tcp, a_closed_port_refuses_all_but_a_reset) {
  step(TCP_EV_SYN, RST, TCP_ST_CLOSED);
  step(TCP_EV_RST, NOTHING, TCP_ST_CLOSED);
}

Test(tcp, an_unanswered_syn_times_out) {
  step(TCP_EV_ACTIVE_OPEN, SYN, TCP_ST_SYN_SENT);
  tcp_tick(&tcp, 74999);
  cr_assert_eq(tcp_state(&tcp), TCP_ST_SYN_SENT);
  tcp_tick(&tcp, 1);
  cr_assert_eq(tcp_state(&tcp), TCP_ST_CLOSED);
}
