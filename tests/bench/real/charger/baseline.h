/* The charger as a switch. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum {
  CHARGER_EV_UNPLUG,
  CHARGER_EV_BUTTON,
  CHARGER_EV_PLUG,
  CHARGER_EV_VOLTAGE,
  CHARGER_EV_CURRENT,
  CHARGER_EV_TEMPERATURE
};

typedef struct {
  struct {
    uint32_t charge;
    uint16_t allowed_ma, latest_ma;
    uint8_t retries;
  } vars;
  int32_t sample_due, period_due; /* milliseconds left; below 0 while a period is behind */
  uint16_t timer, charge_timer;   /* milliseconds left */
  uint8_t state, stage;
} charger_t;

void charger_init(charger_t *m);
void charger_start(charger_t *m);
bool charger_send(charger_t *m, uint8_t event);
bool charger_send_plug(charger_t *m, uint16_t offered_ma);
bool charger_send_voltage(charger_t *m, uint16_t mv);
bool charger_send_current(charger_t *m, uint16_t ma);
bool charger_send_temperature(charger_t *m, uint8_t celsius);
void charger_tick(charger_t *m, uint32_t dt);

void charger_hook_gate(charger_t *m, bool is_on);
void charger_hook_fan(charger_t *m, bool is_on);
void charger_hook_led(charger_t *m, uint8_t shown);
void charger_hook_blink(charger_t *m);
void charger_hook_sample(charger_t *m);
void charger_hook_drive(charger_t *m, uint16_t ma);
void charger_hook_hold(charger_t *m, uint16_t mv);
void charger_hook_report(charger_t *m, uint32_t total);
