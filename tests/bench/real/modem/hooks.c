#include "harness.h"

void modem_hook_power(modem_t *m, bool is_on) {
  FOLD(m, 1, is_on);
}
void modem_hook_led(modem_t *m, uint8_t pattern) {
  FOLD(m, 2, pattern);
}
void modem_hook_carrier(modem_t *m, bool is_on) {
  FOLD(m, 3, is_on);
}
void modem_hook_command(modem_t *m, uint8_t code) {
  FOLD(m, 4, code);
}
void modem_hook_notify(modem_t *m, uint8_t what) {
  FOLD(m, 5, what);
}
void modem_hook_transmit(modem_t *m, uint8_t number, uint16_t length) {
  FOLD(m, 6, number + 2 * length);
}
void modem_hook_deliver(modem_t *m, uint16_t length) {
  FOLD(m, 7, length);
}
