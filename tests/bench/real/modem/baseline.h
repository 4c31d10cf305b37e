/* The modem as a switch. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum {
  MODEM_EV_POWER_ON,
  MODEM_EV_POWER_OFF,
  MODEM_EV_OK,
  MODEM_EV_ERROR,
  MODEM_EV_ATTACHED,
  MODEM_EV_DETACHED,
  MODEM_EV_DIAL,
  MODEM_EV_RING,
  MODEM_EV_ANSWER,
  MODEM_EV_CONNECT,
  MODEM_EV_HANG_UP,
  MODEM_EV_NO_CARRIER,
  MODEM_EV_QUALITY,
  MODEM_EV_SUBMIT,
  MODEM_EV_ACK,
  MODEM_EV_FRAME
};

typedef struct {
  struct {
    uint8_t tries, rssi, seq;
    uint16_t pending;
  } vars;
  uint16_t timer, start_timer; /* milliseconds left */
  uint8_t state;
} modem_t;

void modem_init(modem_t *m);
void modem_start(modem_t *m);
bool modem_send(modem_t *m, uint8_t event);
bool modem_send_quality(modem_t *m, uint8_t level);
bool modem_send_submit(modem_t *m, uint16_t length);
bool modem_send_ack(modem_t *m, uint8_t number);
bool modem_send_frame(modem_t *m, uint16_t length);
void modem_tick(modem_t *m, uint32_t dt);

void modem_hook_power(modem_t *m, bool is_on);
void modem_hook_led(modem_t *m, uint8_t pattern);
void modem_hook_carrier(modem_t *m, bool is_on);
void modem_hook_command(modem_t *m, uint8_t code);
void modem_hook_notify(modem_t *m, uint8_t what);
void modem_hook_transmit(modem_t *m, uint8_t number, uint16_t length);
void modem_hook_deliver(modem_t *m, uint16_t length);
