#include "by_hand.h"

enum { HUNTING, ADDRESS, NAMING, SIZING, FILLING, CHECKING };

static uint8_t crc8(uint8_t crc, uint8_t b) {
  static const uint8_t remainders[16] = {0, 7, 14, 9, 28, 27, 18, 21, 56, 63, 54, 49, 36, 35, 42, 45};
  uint8_t x = crc ^ b;
  x = (uint8_t)(x << 4) ^ remainders[x >> 4];
  return (uint8_t)(x << 4) ^ remainders[x >> 4];
}

void framer_init(framer_t *m) {
  *m = (framer_t){0};
}

void framer_start(framer_t *m) {
  m->state = HUNTING;
}

static bool take(framer_t *m, uint8_t b, uint8_t next) {
  m->vars.crc = crc8(m->vars.crc, b);
  m->state = next;
  return true;
}

bool framer_send_byte(framer_t *m, uint8_t b) {
  switch (m->state) {
  case HUNTING:
    if (b != PROTOCOL_START) {
      return false;
    }
    m->vars.crc = 0;
    m->time_in_frame = 0;
    m->state = ADDRESS;
    return true;
  case ADDRESS:
    if (b == m->vars.us->address || m->vars.us->hears_all) {
      return take(m, b, NAMING);
    }
    break;
  case NAMING:
    if (b == MESSAGE_PING || b == MESSAGE_DATA || b == MESSAGE_RESET) {
      m->vars.rx->kind = (message_kind)b;
      return take(m, b, SIZING);
    }
    break;
  case SIZING:
    if (b <= PROTOCOL_MAX_PAYLOAD) {
      m->vars.rx->length = b;
      m->at = 0;
      return take(m, b, b == 0 ? CHECKING : FILLING);
    }
    break;
  case FILLING:
    m->vars.rx->payload[m->at++] = b;
    return take(m, b, m->at < m->vars.rx->length ? FILLING : CHECKING);
  default:
    if (b == m->vars.crc) {
      framer_hook_deliver(m, m->vars.rx);
      m->state = HUNTING;
      return true;
    }
  }
  m->vars.errors++;
  m->state = HUNTING;
  return true;
}

void framer_tick(framer_t *m, uint32_t dt) {
  m->time_in_frame += dt;
  if (m->state != HUNTING && m->time_in_frame >= 50) {
    m->vars.errors++;
    m->state = HUNTING;
  }
}
