/* The wire protocol, as the rest of the firmware knows it. Nothing here is written for the spec's sake. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#define PROTOCOL_START 0x7E
#define PROTOCOL_MAX_PAYLOAD 32

typedef enum { MESSAGE_PING = 1, MESSAGE_DATA = 0x10, MESSAGE_RESET = 0x7F } message_kind;

struct frame {
  message_kind kind;
  uint8_t length;
  uint8_t payload[PROTOCOL_MAX_PAYLOAD];
};

struct station {
  uint8_t address;
  bool hears_all;
};

#endif
