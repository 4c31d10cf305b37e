/* The snack machine as a switch. The names are those that Detent would give, so that hooks.c serves both. */
#include <stdbool.h>
#include <stdint.h>

enum {
  VENDING_EV_REFUND,
  VENDING_EV_DROPPED,
  VENDING_EV_JAM,
  VENDING_EV_SOLD,
  VENDING_EV_DOOR_OPENED,
  VENDING_EV_DOOR_CLOSED,
  VENDING_EV_COIN,
  VENDING_EV_SELECT,
  VENDING_EV_PAID
};
enum { VENDING_MAX_WAITING = 4 };

typedef struct {
  struct {
    uint16_t credit, price, sales;
    uint8_t slot;
  } vars;
  uint16_t timer; /* milliseconds left */
  uint8_t state, first_waiting, waiting_count;
  struct {
    uint8_t event, value;
  } waiting[VENDING_MAX_WAITING];
} vending_t;

void vending_init(vending_t *m);
void vending_start(vending_t *m);
bool vending_send(vending_t *m, uint8_t event);
bool vending_send_coin(vending_t *m, uint8_t cents);
bool vending_send_select(vending_t *m, uint8_t key);
bool vending_send_paid(vending_t *m, uint8_t cents);
void vending_tick(vending_t *m, uint32_t dt);

uint16_t vending_hook_price_of(vending_t *m, uint8_t which);
bool vending_hook_is_stocked(vending_t *m, uint8_t which);
void vending_hook_show(vending_t *m, uint16_t cents);
void vending_hook_say(vending_t *m, uint8_t what);
void vending_hook_motor(vending_t *m, uint8_t which, bool is_on);
void vending_hook_pay(vending_t *m, uint16_t cents);
void vending_hook_reject(vending_t *m, uint8_t cents);
void vending_hook_record(vending_t *m, uint8_t which, uint16_t cents);
void vending_hook_restock(vending_t *m, uint8_t which);
void vending_hook_beep(vending_t *m);
