#include "harness.h"

uint16_t vending_hook_price_of(vending_t *m, uint8_t which) {
  FOLD(m, 1, which);
  return (uint16_t)(60U + 10U * which);
}
/* `world` has a bit for each slot that is empty. */
bool vending_hook_is_stocked(vending_t *m, uint8_t which) {
  FOLD(m, 2, which);
  return (world >> which & 1) == 0;
}
void vending_hook_show(vending_t *m, uint16_t cents) {
  FOLD(m, 3, cents);
}
void vending_hook_say(vending_t *m, uint8_t what) {
  FOLD(m, 4, what);
}
void vending_hook_motor(vending_t *m, uint8_t which, bool is_on) {
  FOLD(m, 5, 2 * which + is_on);
}
void vending_hook_pay(vending_t *m, uint16_t cents) {
  FOLD(m, 6, cents);
}
void vending_hook_reject(vending_t *m, uint8_t cents) {
  FOLD(m, 7, cents);
}
void vending_hook_record(vending_t *m, uint8_t which, uint16_t cents) {
  FOLD(m, 8, which + 8 * cents);
}
void vending_hook_restock(vending_t *m, uint8_t which) {
  FOLD(m, 9, which);
}
void vending_hook_beep(vending_t *m) {
  FOLD(m, 10, 0);
}
