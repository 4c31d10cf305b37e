/* A client and a server, joined by a wire that loses nothing, open a connection and close it. */
#include <stdio.h>
#include <stdlib.h>

#include "tcp.h"

enum { FIN = 0x01, SYN = 0x02, RST = 0x04, ACK = 0x10 };

typedef struct {
  tcp_t machine;
  const char *name;
} endpoint;

static uint8_t on_the_wire; /* the flags of a segment on its way to the peer, or 0 */

void tcp_hook_transmit(const tcp_t *m, uint8_t flags) {
  (void)m;
  on_the_wire = flags;
}

static tcp_event event_of(uint8_t flags) {
  if ((flags & RST) != 0) {
    return TCP_EV_RST;
  }
  if ((flags & SYN) != 0) {
    return (flags & ACK) != 0 ? TCP_EV_SYN_ACK : TCP_EV_SYN;
  }
  if ((flags & FIN) != 0) {
    return (flags & ACK) != 0 ? TCP_EV_FIN_ACK : TCP_EV_FIN;
  }
  return TCP_EV_ACK;
}

static void show(const endpoint *end, const char *cause) {
  printf("%s  %-12s -> %s\n", end->name, cause, tcp_state_name(tcp_state(&end->machine)));
}

/* Sends the event, then carries segments to and fro until the wire is quiet. */
static void exchange(endpoint *end, endpoint *peer, tcp_event event) {
  for (;;) {
    on_the_wire = 0;
    (void)tcp_send(&end->machine, event);
    show(end, tcp_event_name(event));
    if (on_the_wire == 0) {
      return;
    }
    event = event_of(on_the_wire);
    endpoint *const sender = end;
    end = peer;
    peer = sender;
  }
}

int main(void) {
  endpoint client = {.name = "client"};
  endpoint server = {.name = "server"};
  tcp_init(&client.machine);
  tcp_init(&server.machine);
  tcp_start(&client.machine);
  tcp_start(&server.machine);

  exchange(&server, &client, TCP_EV_PASSIVE_OPEN);
  exchange(&client, &server, TCP_EV_ACTIVE_OPEN);
  exchange(&client, &server, TCP_EV_CLOSE);
  exchange(&server, &client, TCP_EV_CLOSE);
  tcp_tick(&client.machine, tcp_next_deadline(&client.machine));
  show(&client, "time passes");

  return tcp_is(&client.machine, TCP_ST_CLOSED) && tcp_is(&server.machine, TCP_ST_CLOSED) ? EXIT_SUCCESS : EXIT_FAILURE;
}
