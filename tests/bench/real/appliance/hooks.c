#include "harness.h"

void appliance_hook_mains(appliance_t *m, bool is_on) {
  FOLD(m, 1, is_on);
}
void appliance_hook_valve(appliance_t *m, bool is_open) {
  FOLD(m, 2, is_open);
}
void appliance_hook_motor(appliance_t *m, uint8_t speed) {
  FOLD(m, 3, speed);
}
void appliance_hook_pump(appliance_t *m, bool is_on) {
  FOLD(m, 4, is_on);
}
void appliance_hook_bolt(appliance_t *m, bool is_shut) {
  FOLD(m, 5, is_shut);
}
void appliance_hook_lamp(appliance_t *m, bool is_on) {
  FOLD(m, 6, is_on);
}
void appliance_hook_element(appliance_t *m, bool is_on) {
  FOLD(m, 7, is_on);
}
void appliance_hook_backlight(appliance_t *m, uint8_t level) {
  FOLD(m, 8, level);
}
void appliance_hook_show(appliance_t *m, uint8_t value) {
  FOLD(m, 9, value);
}
void appliance_hook_beep(appliance_t *m, uint8_t tone) {
  FOLD(m, 10, tone);
}
