/* The shop of shop.hsm as one would write it by hand: a queue of messages, and a switch for each worker. */
#ifndef BY_HAND_H
#define BY_HAND_H

#include <stdint.h>

enum { HAND_WORKERS = 1000, HAND_QUEUE = 1024 };

typedef struct {
  uint8_t state;
  uint32_t total;
  uint32_t time_in_state;
} hand_worker;

typedef struct {
  uint16_t to;
  uint16_t value;
  uint8_t event;
} hand_message;

typedef struct {
  hand_worker workers[HAND_WORKERS];
  hand_message queue[HAND_QUEUE];
  unsigned first;
  unsigned end;
  uint32_t rests;
} hand_shop;

void hand_job(hand_shop *shop, unsigned worker, uint8_t size);
void hand_batch(hand_shop *shop, uint8_t size);
void hand_all(hand_shop *shop, uint8_t size);
void hand_pass(hand_shop *shop, uint16_t left);
void hand_tick(hand_shop *shop, uint32_t dt);

#endif
