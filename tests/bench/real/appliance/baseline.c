/* With several regions the natural switch goes by event first, and then by the states of the regions that care. Where
   an event moves more than one region, all decide first; then come the exits, the actions and the entries. */
#include "baseline.h"

enum { STANDBY, IDLE, PAUSED, DONE, FILLING, WASHING, DRAINING, SPINNING };
enum { CLOSED, OPEN, LOCKED };
enum { COLD, HEATING, WARM };
enum { BRIGHT, DIM, CHILD_LOCK };

static bool is_running(const appliance_t *m) {
  return m->programme >= FILLING;
}

static void enter_phase(appliance_t *m, uint8_t phase) {
  m->programme = phase;
  switch (phase) {
  case FILLING:
    appliance_hook_valve(m, true);
    break;
  case WASHING:
    m->phase_timer = 6000;
    appliance_hook_motor(m, 1);
    break;
  case DRAINING:
    appliance_hook_pump(m, true);
    break;
  case SPINNING:
    m->phase_timer = 4000;
    appliance_hook_motor(m, 9);
    break;
  }
}

static void leave_phase(appliance_t *m) {
  switch (m->programme) {
  case FILLING:
    appliance_hook_valve(m, false);
    break;
  case DRAINING:
    appliance_hook_pump(m, false);
    break;
  default:
    appliance_hook_motor(m, 0);
    break;
  }
}

static void brighten(appliance_t *m) {
  m->panel = BRIGHT;
  m->panel_timer = 5000;
  appliance_hook_backlight(m, 9);
}

static bool stop_heating(appliance_t *m) {
  if (m->heater != HEATING) {
    return false;
  }
  m->heater = COLD;
  appliance_hook_element(m, false);
  return true;
}

/* What the panel makes of start and pause. */
static bool press(appliance_t *m) {
  switch (m->panel) {
  case DIM:
    brighten(m);
    return true;
  case CHILD_LOCK:
    appliance_hook_beep(m, 2);
    return true;
  }
  return false;
}

static bool dispatch(appliance_t *m, uint8_t event, uint8_t celsius) {
  bool handled = false;
  if (m->programme == STANDBY) {
    if (event != APPLIANCE_EV_POWER) {
      return false;
    }
    appliance_hook_mains(m, true);
    m->programme = IDLE;
    m->door = CLOSED;
    m->heater = COLD;
    brighten(m);
    return true;
  }
  switch (event) {
  case APPLIANCE_EV_POWER:
    if (is_running(m)) {
      return false;
    }
    stop_heating(m);
    if (m->door == OPEN) {
      appliance_hook_lamp(m, false);
    }
    if (m->door == LOCKED) {
      appliance_hook_bolt(m, false);
    }
    m->programme = STANDBY;
    appliance_hook_mains(m, false);
    return true;
  case APPLIANCE_EV_START:
    if (m->door == OPEN) {
      appliance_hook_beep(m, 2);
      handled = true;
    } else if (m->door == CLOSED && m->panel != CHILD_LOCK && (m->programme == IDLE || m->programme == PAUSED)) {
      const bool is_new = m->programme == IDLE;
      if (is_new) {
        m->vars.rinses = 0;
      }
      appliance_hook_show(m, 1);
      enter_phase(m, is_new ? FILLING : m->last_phase);
      handled = true;
    }
    return press(m) || handled;
  case APPLIANCE_EV_PAUSE:
    handled = stop_heating(m);
    if (is_running(m) && m->panel != CHILD_LOCK) {
      leave_phase(m);
      m->last_phase = m->programme;
      m->programme = PAUSED;
      appliance_hook_show(m, 2);
      handled = true;
    }
    return press(m) || handled;
  case APPLIANCE_EV_CANCEL:
    handled = stop_heating(m);
    if (m->panel == CHILD_LOCK) {
      appliance_hook_beep(m, 2);
    } else if (is_running(m)) {
      leave_phase(m);
      m->vars.rinses = 2;
      enter_phase(m, DRAINING);
    } else if (m->programme == PAUSED) {
      m->programme = IDLE;
    } else {
      return handled;
    }
    return true;
  case APPLIANCE_EV_FULL:
    if (m->programme != FILLING) {
      return false;
    }
    appliance_hook_valve(m, false);
    enter_phase(m, WASHING);
    return true;
  case APPLIANCE_EV_EMPTY:
    if (m->heater == WARM) {
      m->heater = COLD;
      handled = true;
    }
    if (m->programme != DRAINING) {
      return handled;
    }
    if (m->vars.rinses < 2) {
      appliance_hook_pump(m, false);
      m->vars.rinses++;
      enter_phase(m, FILLING);
      return true;
    }
    if (m->door != LOCKED) {
      return handled;
    }
    appliance_hook_pump(m, false);
    enter_phase(m, SPINNING);
    return true;
  case APPLIANCE_EV_DOOR_OPENED:
    if (m->programme == DONE && m->door != LOCKED) {
      m->programme = IDLE;
      handled = true;
    }
    if (m->door == CLOSED && !is_running(m)) {
      m->door = OPEN;
      appliance_hook_lamp(m, true);
      handled = true;
    }
    if (m->panel != DIM) {
      return handled;
    }
    brighten(m);
    return true;
  case APPLIANCE_EV_DOOR_CLOSED:
    if (m->door != OPEN) {
      return false;
    }
    m->door = CLOSED;
    appliance_hook_lamp(m, false);
    return true;
  case APPLIANCE_EV_LATCHED:
    if (m->door != CLOSED || !is_running(m)) {
      return false;
    }
    m->door = LOCKED;
    appliance_hook_bolt(m, true);
    return true;
  case APPLIANCE_EV_KEY:
    if (m->door == LOCKED && !is_running(m) && m->heater != HEATING) {
      m->door = CLOSED;
      appliance_hook_bolt(m, false);
    }
    switch (m->panel) {
    case BRIGHT:
      appliance_hook_beep(m, 1);
      brighten(m);
      break;
    case DIM:
      brighten(m);
      break;
    case CHILD_LOCK:
      appliance_hook_beep(m, 2);
      break;
    }
    return true;
  case APPLIANCE_EV_HOLD_KEY:
    switch (m->panel) {
    case BRIGHT:
      m->panel = CHILD_LOCK;
      appliance_hook_show(m, 4);
      return true;
    case CHILD_LOCK:
      brighten(m);
      return true;
    }
    return false;
  case APPLIANCE_EV_TEMPERATURE:
    if (m->heater == HEATING) {
      if (celsius < m->vars.target && m->programme == WASHING) {
        return false;
      }
      m->heater = WARM;
      appliance_hook_element(m, false);
      return true;
    }
    if (m->programme != WASHING || celsius + (m->heater == WARM ? 5 : 0) >= m->vars.target) {
      return false;
    }
    m->heater = HEATING;
    appliance_hook_element(m, true);
    return true;
  case APPLIANCE_EV_DIAL:
    if (m->programme != IDLE || m->panel == CHILD_LOCK) {
      return false;
    }
    m->vars.target = celsius;
    appliance_hook_show(m, celsius);
    return true;
  }
  return false;
}

bool appliance_send(appliance_t *m, uint8_t event) {
  return dispatch(m, event, 0);
}
bool appliance_send_temperature(appliance_t *m, uint8_t celsius) {
  return dispatch(m, APPLIANCE_EV_TEMPERATURE, celsius);
}
bool appliance_send_dial(appliance_t *m, uint8_t celsius) {
  return dispatch(m, APPLIANCE_EV_DIAL, celsius);
}

static bool expired(uint16_t *timer, uint32_t dt) {
  if (*timer <= dt) {
    return true;
  }
  *timer = (uint16_t)(*timer - dt);
  return false;
}

void appliance_tick(appliance_t *m, uint32_t dt) {
  switch (m->programme) {
  case STANDBY:
    return;
  case WASHING:
    if (!expired(&m->phase_timer, dt)) {
      break;
    }
    appliance_hook_motor(m, 0);
    enter_phase(m, DRAINING);
    break;
  case SPINNING:
    if (!expired(&m->phase_timer, dt)) {
      break;
    }
    appliance_hook_motor(m, 0);
    m->programme = DONE;
    appliance_hook_show(m, 3);
    appliance_hook_beep(m, 3);
    break;
  }
  if (m->panel == BRIGHT && expired(&m->panel_timer, dt)) {
    m->panel = DIM;
    appliance_hook_backlight(m, 1);
  }
}

void appliance_init(appliance_t *m) {
  *m = (appliance_t){.vars.target = 40};
}
void appliance_start(appliance_t *m) {
  m->programme = STANDBY;
}
