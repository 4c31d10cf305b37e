/* Each kind of sample has a function of its own, which switches on the state. */
#include "baseline.h"

enum { UNPLUGGED, DETECTING, TRICKLE, BULK, TOPPING, COOLING, PAUSED, FULL, FAILED };
enum { DARK, AMBER, GREEN, RED };
enum { PRESENT_MV = 2000, LOW_MV = 3000, RECHARGE_MV = 4000, FULL_MV = 4150, OVER_MV = 4380 };
enum { END_MA = 150, MAX_MA = 2000, HOT = 45, COOL = 38 };
enum { SAMPLE_MS = 500, COUNT_MS = 1000, BLINK_MS = 400 };

static bool is_charging(const charger_t *m) {
  return m->state >= TRICKLE && m->state <= TOPPING;
}

static void detect(charger_t *m) {
  m->state = DETECTING;
  m->timer = 2000;
}

static void enter_stage(charger_t *m, uint8_t stage) {
  m->state = m->stage = stage;
  switch (stage) {
  case TRICKLE:
    m->timer = 5000;
    charger_hook_drive(m, m->vars.allowed_ma / 8);
    break;
  case BULK:
    charger_hook_drive(m, m->vars.allowed_ma);
    break;
  default:
    m->timer = 8000;
    charger_hook_hold(m, FULL_MV);
    break;
  }
}

static void begin_charging(charger_t *m, uint8_t stage) {
  m->period_due = COUNT_MS;
  m->charge_timer = 20000;
  charger_hook_led(m, AMBER);
  enter_stage(m, stage);
}

static void switch_off(charger_t *m) {
  if (is_charging(m)) {
    charger_hook_drive(m, 0);
  } else if (m->state == COOLING) {
    charger_hook_fan(m, false);
  }
}

static void finish(charger_t *m) {
  charger_hook_drive(m, 0);
  m->state = FULL;
  charger_hook_led(m, GREEN);
  charger_hook_report(m, m->vars.charge);
}

static void fail(charger_t *m) {
  switch_off(m);
  m->state = FAILED;
  m->timer = 3000;
  m->period_due = BLINK_MS;
  charger_hook_led(m, RED);
}

bool charger_send_plug(charger_t *m, uint16_t offered_ma) {
  if (m->state != UNPLUGGED || offered_ma < 500) {
    return false;
  }
  m->vars.allowed_ma = offered_ma < MAX_MA ? offered_ma : MAX_MA;
  m->vars.retries = 0;
  m->vars.charge = 0;
  m->sample_due = SAMPLE_MS;
  charger_hook_gate(m, true);
  detect(m);
  return true;
}

bool charger_send_voltage(charger_t *m, uint16_t mv) {
  if (mv > OVER_MV && m->state != UNPLUGGED && m->state != FAILED) {
    fail(m);
    return true;
  }
  switch (m->state) {
  case DETECTING:
    if (mv < PRESENT_MV) {
      return false;
    }
    begin_charging(m, mv >= LOW_MV ? BULK : TRICKLE);
    return true;
  case TRICKLE:
    if (mv < LOW_MV) {
      return false;
    }
    enter_stage(m, BULK);
    return true;
  case BULK:
    if (mv < FULL_MV) {
      return false;
    }
    enter_stage(m, TOPPING);
    return true;
  case FULL:
    if (mv >= RECHARGE_MV) {
      return false;
    }
    begin_charging(m, BULK);
    return true;
  }
  return false;
}

bool charger_send_current(charger_t *m, uint16_t ma) {
  if (!is_charging(m)) {
    return false;
  }
  if (m->state == TOPPING && ma < END_MA) {
    finish(m);
  } else {
    m->vars.latest_ma = ma;
  }
  return true;
}

bool charger_send_temperature(charger_t *m, uint8_t celsius) {
  if (is_charging(m) && celsius >= HOT) {
    charger_hook_drive(m, 0);
    m->state = COOLING;
    m->timer = 10000;
    charger_hook_fan(m, true);
    return true;
  }
  if (m->state != COOLING || celsius > COOL) {
    return false;
  }
  charger_hook_fan(m, false);
  begin_charging(m, m->stage);
  return true;
}

static bool press(charger_t *m) {
  switch (m->state) {
  case TRICKLE:
  case BULK:
  case TOPPING:
    charger_hook_drive(m, 0);
    m->state = PAUSED;
    m->period_due = BLINK_MS;
    return true;
  case PAUSED:
    begin_charging(m, m->stage);
    return true;
  case FAILED:
    m->vars.retries = 0;
    detect(m);
    return true;
  }
  return false;
}

/* Only for the events that carry nothing. */
bool charger_send(charger_t *m, uint8_t event) {
  if (event == CHARGER_EV_BUTTON) {
    return press(m);
  }
  if (event != CHARGER_EV_UNPLUG || m->state == UNPLUGGED) {
    return false;
  }
  switch_off(m);
  charger_hook_gate(m, false);
  charger_start(m);
  return true;
}

static bool expired(uint16_t *timer, uint32_t dt) {
  *timer = *timer > dt ? (uint16_t)(*timer - dt) : 0;
  return *timer == 0;
}

static bool is_due(int32_t *left, uint32_t dt, int32_t period) {
  *left -= (int32_t)dt;
  if (*left > 0) {
    return false;
  }
  *left += period;
  return true;
}

/* A tick that changes the state takes no sample. */
void charger_tick(charger_t *m, uint32_t dt) {
  if (m->state == UNPLUGGED) {
    return;
  }
  m->sample_due -= (int32_t)dt;
  switch (m->state) {
  case DETECTING:
  case COOLING:
    if (!expired(&m->timer, dt)) {
      break;
    }
    fail(m);
    return;
  case TRICKLE:
  case TOPPING:
    if (expired(&m->timer, dt)) {
      if (m->state == TOPPING) {
        finish(m);
      } else {
        fail(m);
      }
      return;
    }
    /* fall through */
  case BULK:
    if (is_due(&m->period_due, dt, COUNT_MS)) {
      m->vars.charge += m->vars.latest_ma;
    }
    if (!expired(&m->charge_timer, dt)) {
      break;
    }
    fail(m);
    return;
  case FAILED:
    if (expired(&m->timer, dt) && m->vars.retries < 2) {
      m->vars.retries++;
      detect(m);
      return;
    }
    /* fall through */
  case PAUSED:
    if (is_due(&m->period_due, dt, BLINK_MS)) {
      charger_hook_blink(m);
    }
    break;
  }
  if (m->sample_due <= 0) {
    m->sample_due += SAMPLE_MS;
    charger_hook_sample(m);
  }
}

void charger_init(charger_t *m) {
  *m = (charger_t){0};
}

void charger_start(charger_t *m) {
  m->state = UNPLUGGED;
  charger_hook_led(m, DARK);
}
