#include "baseline.h"

enum { OFF, BOOTING, PROBING, UNLOCKING, SEARCHING, IDLE, RINGING, DIALING, READY, AWAITING, CLOSING, FAILED };
enum { AT_PROBE, AT_PIN, AT_ATTACH, AT_DIAL, AT_ANSWER, AT_HANG_UP, AT_PING };
enum { NEWS_READY, NEWS_FAILED, NEWS_INCOMING, NEWS_UP, NEWS_DOWN, NEWS_SENT, NEWS_DROPPED, NEWS_BUSY };
enum { MAX_TRIES = 3, MIN_RSSI = 8, MTU = 1200 };

static void go(modem_t *m, uint8_t state, uint16_t timeout) {
  m->state = state;
  m->timer = timeout;
}

static void power_up(modem_t *m) {
  modem_hook_power(m, true);
  m->vars.tries = 0;
  m->start_timer = 5000;
  modem_hook_led(m, 1);
  go(m, BOOTING, 1000);
}

static void power_down(modem_t *m) {
  modem_hook_led(m, 0);
  modem_hook_power(m, false);
  m->state = OFF;
}

static void probe(modem_t *m) {
  go(m, PROBING, 300);
  modem_hook_command(m, AT_PROBE);
}

static void search(modem_t *m) {
  go(m, SEARCHING, 8000);
  modem_hook_led(m, 2);
  modem_hook_command(m, AT_ATTACH);
}

static void stand_by(modem_t *m) {
  m->state = IDLE;
  modem_hook_led(m, 3);
}

static void link_up(modem_t *m) {
  m->vars.seq = 0;
  go(m, READY, 2000);
  modem_hook_carrier(m, true);
  modem_hook_notify(m, NEWS_UP);
}

static void link_down(modem_t *m) {
  modem_hook_carrier(m, false);
  modem_hook_notify(m, NEWS_DOWN);
}

static void transmit(modem_t *m) {
  go(m, AWAITING, 200);
  modem_hook_transmit(m, m->vars.seq, m->vars.pending);
}

static void close_link(modem_t *m) {
  go(m, CLOSING, 500);
  modem_hook_command(m, AT_HANG_UP);
}

static void fail(modem_t *m) {
  go(m, FAILED, 1000);
  modem_hook_led(m, 4);
  modem_hook_notify(m, NEWS_FAILED);
}

/* A leaf that has no case for the event goes on to the cases of its parent. */
static bool dispatch(modem_t *m, uint8_t event, uint16_t value) {
  switch (m->state) {
  case OFF:
    if (event != MODEM_EV_POWER_ON) {
      return false;
    }
    power_up(m);
    return true;
  case BOOTING:
    switch (event) {
    case MODEM_EV_OK:
      probe(m);
      return true;
    case MODEM_EV_ERROR:
      fail(m);
      return true;
    }
    break;
  case PROBING:
    switch (event) {
    case MODEM_EV_OK:
      m->state = UNLOCKING;
      modem_hook_command(m, AT_PIN);
      return true;
    case MODEM_EV_ERROR:
      fail(m);
      return true;
    }
    break;
  case UNLOCKING:
    switch (event) {
    case MODEM_EV_OK:
      search(m);
      return true;
    case MODEM_EV_ERROR:
      fail(m);
      return true;
    }
    break;
  case SEARCHING:
    if (event != MODEM_EV_ATTACHED) {
      break;
    }
    modem_hook_notify(m, NEWS_READY);
    stand_by(m);
    return true;
  case IDLE:
    switch (event) {
    case MODEM_EV_DIAL:
      if (m->vars.rssi < MIN_RSSI) {
        return false;
      }
      go(m, DIALING, 4000);
      modem_hook_command(m, AT_DIAL);
      return true;
    case MODEM_EV_RING:
      go(m, RINGING, 3000);
      modem_hook_notify(m, NEWS_INCOMING);
      return true;
    case MODEM_EV_DETACHED:
      search(m);
      return true;
    }
    break;
  case RINGING:
    switch (event) {
    case MODEM_EV_ANSWER:
      modem_hook_command(m, AT_ANSWER);
      link_up(m);
      return true;
    case MODEM_EV_HANG_UP:
    case MODEM_EV_NO_CARRIER:
      m->state = IDLE;
      return true;
    case MODEM_EV_DETACHED:
      search(m);
      return true;
    }
    break;
  case DIALING:
    switch (event) {
    case MODEM_EV_CONNECT:
      link_up(m);
      return true;
    case MODEM_EV_ERROR:
    case MODEM_EV_NO_CARRIER:
      m->state = IDLE;
      modem_hook_notify(m, NEWS_BUSY);
      return true;
    case MODEM_EV_DETACHED:
      search(m);
      return true;
    }
    break;
  case READY:
    switch (event) {
    case MODEM_EV_SUBMIT:
      if (value > MTU) {
        return false;
      }
      m->vars.pending = value;
      m->vars.tries = 0;
      transmit(m);
      return true;
    case MODEM_EV_HANG_UP:
      close_link(m);
      return true;
    }
    goto online;
  case AWAITING:
    switch (event) {
    case MODEM_EV_ACK:
      if (value != m->vars.seq) {
        return false;
      }
      m->vars.seq ^= 1;
      go(m, READY, 2000);
      modem_hook_notify(m, NEWS_SENT);
      return true;
    case MODEM_EV_SUBMIT:
      modem_hook_notify(m, NEWS_BUSY);
      return true;
    }
    goto online;
  case CLOSING:
    if (event == MODEM_EV_OK) {
      link_down(m);
      stand_by(m);
      return true;
    }
  online:
    switch (event) {
    case MODEM_EV_FRAME:
      if (value > MTU) {
        return false;
      }
      modem_hook_deliver(m, value);
      return true;
    case MODEM_EV_NO_CARRIER:
      link_down(m);
      stand_by(m);
      return true;
    case MODEM_EV_DETACHED:
      link_down(m);
      search(m);
      return true;
    case MODEM_EV_POWER_OFF:
      link_down(m);
      power_down(m);
      return true;
    }
    break;
  }
  switch (event) {
  case MODEM_EV_POWER_OFF:
    power_down(m);
    return true;
  case MODEM_EV_QUALITY:
    m->vars.rssi = (uint8_t)value;
    return true;
  }
  return false;
}

bool modem_send(modem_t *m, uint8_t event) {
  return dispatch(m, event, 0);
}
bool modem_send_quality(modem_t *m, uint8_t level) {
  return dispatch(m, MODEM_EV_QUALITY, level);
}
bool modem_send_submit(modem_t *m, uint16_t length) {
  return dispatch(m, MODEM_EV_SUBMIT, length);
}
bool modem_send_ack(modem_t *m, uint8_t number) {
  return dispatch(m, MODEM_EV_ACK, number);
}
bool modem_send_frame(modem_t *m, uint16_t length) {
  return dispatch(m, MODEM_EV_FRAME, length);
}

static bool expired(uint16_t *timer, uint32_t dt) {
  *timer = *timer > dt ? (uint16_t)(*timer - dt) : 0;
  return *timer == 0;
}

void modem_tick(modem_t *m, uint32_t dt) {
  const bool is_late = m->state >= BOOTING && m->state <= UNLOCKING && expired(&m->start_timer, dt);
  if (expired(&m->timer, dt)) {
    switch (m->state) {
    case BOOTING:
      probe(m);
      return;
    case PROBING:
      if (m->vars.tries >= MAX_TRIES) {
        break;
      }
      m->vars.tries++;
      probe(m);
      return;
    case SEARCHING:
      fail(m);
      return;
    case RINGING:
      m->state = IDLE;
      return;
    case DIALING:
      m->state = IDLE;
      modem_hook_command(m, AT_HANG_UP);
      return;
    case READY:
      m->timer = 2000;
      modem_hook_command(m, AT_PING);
      return;
    case AWAITING:
      if (m->vars.tries < MAX_TRIES) {
        m->vars.tries++;
        transmit(m);
      } else {
        modem_hook_notify(m, NEWS_DROPPED);
        close_link(m);
      }
      return;
    case CLOSING:
      link_down(m);
      stand_by(m);
      return;
    case FAILED:
      power_down(m);
      power_up(m);
      return;
    }
  }
  if (is_late) {
    fail(m);
  }
}

void modem_init(modem_t *m) {
  *m = (modem_t){0};
}
void modem_start(modem_t *m) {
  m->state = OFF;
}
