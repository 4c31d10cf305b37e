/* The choices are functions and not states, and what the spec raises is a plain call. */
#include "baseline.h"

enum { IDLE, COLLECTING, OUT_OF_ORDER, SERVICING, DISPENSING, PAYING };
enum { WELCOME, SOLD_OUT, TOO_LITTLE, THANKS, BROKEN, SERVICE };
enum { MAX_CREDIT = 400, LARGEST_COIN = 50 };

static bool is_busy(const vending_t *m) {
  return m->state >= DISPENSING;
}

static void collect(vending_t *m) {
  m->state = COLLECTING;
  m->timer = 20000;
  vending_hook_show(m, m->vars.credit);
}

static void decide(vending_t *m) {
  if (!vending_hook_is_stocked(m, m->vars.slot)) {
    vending_hook_say(m, SOLD_OUT);
    collect(m);
  } else if (m->vars.credit < m->vars.price) {
    vending_hook_say(m, TOO_LITTLE);
    collect(m);
  } else {
    m->state = DISPENSING;
    m->timer = 3000;
    vending_hook_motor(m, m->vars.slot, true);
  }
}

static void settle(vending_t *m) {
  if (m->vars.credit == 0) {
    m->state = IDLE;
    vending_hook_say(m, WELCOME);
  } else {
    m->state = PAYING;
    m->timer = 2000;
    vending_hook_pay(m, m->vars.credit < LARGEST_COIN ? m->vars.credit : LARGEST_COIN);
  }
}

static void count_sale(vending_t *m) {
  m->vars.sales++;
  vending_hook_record(m, m->vars.slot, m->vars.price);
}

static void stop_serving(vending_t *m, uint8_t state, uint8_t text) {
  if (m->state == DISPENSING) {
    vending_hook_motor(m, m->vars.slot, false);
  }
  m->state = state;
  vending_hook_say(m, text);
}

/* Keeps a coin or a key for later, if there is room. */
static bool postpone(vending_t *m, uint8_t event, uint8_t value) {
  if (m->waiting_count < VENDING_MAX_WAITING) {
    const unsigned place = (m->first_waiting + m->waiting_count++) & (VENDING_MAX_WAITING - 1U);
    m->waiting[place].event = event;
    m->waiting[place].value = value;
  }
  return false;
}

bool vending_send_coin(vending_t *m, uint8_t cents) {
  switch (m->state) {
  case IDLE:
    m->vars.credit = cents;
    collect(m);
    return true;
  case COLLECTING:
    if (m->vars.credit + cents > MAX_CREDIT) {
      break;
    }
    m->vars.credit += cents;
    collect(m);
    return true;
  case DISPENSING:
  case PAYING:
    return postpone(m, VENDING_EV_COIN, cents);
  }
  vending_hook_reject(m, cents);
  return true;
}

bool vending_send_select(vending_t *m, uint8_t key) {
  switch (m->state) {
  case IDLE:
    vending_hook_show(m, vending_hook_price_of(m, key));
    return true;
  case COLLECTING:
    m->vars.slot = key;
    m->vars.price = vending_hook_price_of(m, key);
    decide(m);
    return true;
  case OUT_OF_ORDER:
    vending_hook_beep(m);
    return true;
  case SERVICING:
    vending_hook_restock(m, key);
    return true;
  }
  return postpone(m, VENDING_EV_SELECT, key);
}

/* Follows whatever may have ended a busy state. */
static void catch_up(vending_t *m) {
  while (m->waiting_count > 0 && !is_busy(m)) {
    const uint8_t event = m->waiting[m->first_waiting].event, value = m->waiting[m->first_waiting].value;
    m->first_waiting = (m->first_waiting + 1U) & (VENDING_MAX_WAITING - 1U);
    m->waiting_count--;
    (void)(event == VENDING_EV_COIN ? vending_send_coin(m, value) : vending_send_select(m, value));
  }
}

bool vending_send_paid(vending_t *m, uint8_t cents) {
  switch (m->state) {
  case PAYING:
    m->vars.credit -= cents < m->vars.credit ? cents : m->vars.credit;
    settle(m);
    catch_up(m);
    return true;
  case OUT_OF_ORDER:
  case SERVICING:
    vending_hook_beep(m);
    return true;
  }
  return false;
}

/* Only for the events that carry nothing. */
bool vending_send(vending_t *m, uint8_t event) {
  switch (m->state) {
  case OUT_OF_ORDER:
    if (event == VENDING_EV_DOOR_OPENED) {
      stop_serving(m, SERVICING, SERVICE);
    } else {
      vending_hook_beep(m);
    }
    return true;
  case SERVICING:
    if (event == VENDING_EV_DOOR_CLOSED) {
      settle(m);
    } else {
      vending_hook_beep(m);
    }
    return true;
  }
  switch (event) {
  case VENDING_EV_REFUND:
    if (m->state != COLLECTING) {
      return false;
    }
    settle(m);
    return true;
  case VENDING_EV_DROPPED:
    if (m->state != DISPENSING) {
      return false;
    }
    vending_hook_motor(m, m->vars.slot, false);
    m->vars.credit -= m->vars.price;
    vending_hook_say(m, THANKS);
    settle(m);
    count_sale(m);
    break;
  case VENDING_EV_SOLD:
    count_sale(m);
    return true;
  case VENDING_EV_JAM:
    stop_serving(m, OUT_OF_ORDER, BROKEN);
    break;
  case VENDING_EV_DOOR_OPENED:
    stop_serving(m, SERVICING, SERVICE);
    break;
  default:
    return false;
  }
  catch_up(m);
  return true;
}

void vending_tick(vending_t *m, uint32_t dt) {
  if (m->state != COLLECTING && !is_busy(m)) {
    return;
  }
  if (m->timer > dt) {
    m->timer = (uint16_t)(m->timer - dt);
  } else if (m->state == COLLECTING) {
    settle(m);
  } else {
    stop_serving(m, OUT_OF_ORDER, BROKEN);
    catch_up(m);
  }
}

void vending_init(vending_t *m) {
  *m = (vending_t){0};
}

void vending_start(vending_t *m) {
  settle(m);
}
