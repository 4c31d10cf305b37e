/* Two ends of a wire that loses its first packet open a link, and one of them closes it. */
#include <stdio.h>
#include <stdlib.h>

#include "ppp.h"

enum { WIRE_ROOM = 16 };

static ppp_t ends[2];

static struct {
  size_t count;
  struct {
    ppp_t *to;
    ppp_event event;
  } packets[WIRE_ROOM];
} wire;

void ppp_hook_transmit(const ppp_t *m, ppp_packet_t what) {
  static const ppp_event on_arrival[] = {
      [PPP_PACKET_CONFIGURE_REQUEST] = PPP_EV_RCR_GOOD,
      [PPP_PACKET_CONFIGURE_ACK] = PPP_EV_RCA,
      [PPP_PACKET_CONFIGURE_NAK] = PPP_EV_RCN,
      [PPP_PACKET_TERMINATE_REQUEST] = PPP_EV_RTR,
      [PPP_PACKET_TERMINATE_ACK] = PPP_EV_RTA,
      [PPP_PACKET_CODE_REJECT] = PPP_EV_RXJ_GOOD,
      [PPP_PACKET_ECHO_REPLY] = PPP_EV_RXR,
  };
  if (wire.count < WIRE_ROOM) {
    wire.packets[wire.count].to = m == &ends[0] ? &ends[1] : &ends[0];
    wire.packets[wire.count++].event = on_arrival[what];
  }
}

void ppp_hook_this_layer(const ppp_t *m, ppp_layer_t change) {
  static const char *const changes[] = {"up", "down", "started", "finished"};
  printf("end %d: this layer is %s\n", (int)(m - ends), changes[change]);
}

static void tell(ppp_t *end, ppp_event event) {
  (void)ppp_send(end, event);
  printf("end %d: %-8s -> %s\n", (int)(end - ends), ppp_event_name(event), ppp_state_name(ppp_state(end)));
}

static void carry_packets(size_t first) {
  for (size_t i = first; i < wire.count; i++) {
    tell(wire.packets[i].to, wire.packets[i].event);
  }
  wire.count = 0;
}

int main(void) {
  for (int i = 0; i < 2; i++) {
    ppp_init(&ends[i]);
    ppp_start(&ends[i]);
    tell(&ends[i], PPP_EV_UP);
    tell(&ends[i], PPP_EV_OPEN);
  }
  carry_packets(1);
  ppp_tick(&ends[0], ppp_next_deadline(&ends[0])); /* it asks again */
  carry_packets(0);
  const bool has_opened = ppp_is(&ends[0], PPP_ST_OPENED) && ppp_is(&ends[1], PPP_ST_OPENED);

  tell(&ends[0], PPP_EV_CLOSE);
  carry_packets(0);
  return has_opened && ppp_is(&ends[0], PPP_ST_CLOSED) ? EXIT_SUCCESS : EXIT_FAILURE;
}
