/* The washing machine as a switch. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum {
  APPLIANCE_EV_POWER,
  APPLIANCE_EV_START,
  APPLIANCE_EV_PAUSE,
  APPLIANCE_EV_CANCEL,
  APPLIANCE_EV_FULL,
  APPLIANCE_EV_EMPTY,
  APPLIANCE_EV_DOOR_OPENED,
  APPLIANCE_EV_DOOR_CLOSED,
  APPLIANCE_EV_LATCHED,
  APPLIANCE_EV_KEY,
  APPLIANCE_EV_HOLD_KEY,
  APPLIANCE_EV_TEMPERATURE,
  APPLIANCE_EV_DIAL
};

typedef struct {
  struct {
    uint8_t target, rinses;
  } vars;
  uint16_t phase_timer, panel_timer; /* milliseconds left */
  uint8_t programme, door, heater, panel, last_phase;
} appliance_t;

void appliance_init(appliance_t *m);
void appliance_start(appliance_t *m);
bool appliance_send(appliance_t *m, uint8_t event);
bool appliance_send_temperature(appliance_t *m, uint8_t celsius);
bool appliance_send_dial(appliance_t *m, uint8_t celsius);
void appliance_tick(appliance_t *m, uint32_t dt);

void appliance_hook_mains(appliance_t *m, bool is_on);
void appliance_hook_valve(appliance_t *m, bool is_open);
void appliance_hook_motor(appliance_t *m, uint8_t speed);
void appliance_hook_pump(appliance_t *m, bool is_on);
void appliance_hook_bolt(appliance_t *m, bool is_shut);
void appliance_hook_lamp(appliance_t *m, bool is_on);
void appliance_hook_element(appliance_t *m, bool is_on);
void appliance_hook_backlight(appliance_t *m, uint8_t level);
void appliance_hook_show(appliance_t *m, uint8_t value);
void appliance_hook_beep(appliance_t *m, uint8_t tone);
