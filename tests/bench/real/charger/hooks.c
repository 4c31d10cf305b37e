#include "harness.h"

void charger_hook_gate(charger_t *m, bool is_on) {
  FOLD(m, 1, is_on);
}
void charger_hook_fan(charger_t *m, bool is_on) {
  FOLD(m, 2, is_on);
}
void charger_hook_led(charger_t *m, uint8_t shown) {
  FOLD(m, 3, shown);
}
void charger_hook_blink(charger_t *m) {
  FOLD(m, 4, 0);
}
void charger_hook_sample(charger_t *m) {
  FOLD(m, 5, 0);
}
void charger_hook_drive(charger_t *m, uint16_t ma) {
  FOLD(m, 6, ma);
}
void charger_hook_hold(charger_t *m, uint16_t mv) {
  FOLD(m, 7, mv);
}
void charger_hook_report(charger_t *m, uint32_t total) {
  FOLD(m, 8, total);
}
