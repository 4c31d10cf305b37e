#include "by_hand.h"

#include <stdlib.h>

enum { IDLE, BUSY };
enum { JOB, PASS };

static void post(hand_shop *shop, unsigned to, uint8_t event, uint16_t value) {
  if (shop->end - shop->first == HAND_QUEUE) {
    abort();
  }
  shop->queue[shop->end++ % HAND_QUEUE] = (hand_message){(uint16_t)to, value, event};
}

static void dispatch(hand_shop *shop, hand_message message) {
  hand_worker *const worker = &shop->workers[message.to];
  if (message.event == PASS) {
    if (message.value > 0) {
      post(shop, message.to == HAND_WORKERS - 1 ? 0 : message.to + 1U, PASS, (uint16_t)(message.value - 1));
    }
    return;
  }
  switch (worker->state) {
  case IDLE:
    worker->total += message.value;
    worker->time_in_state = 0;
    worker->state = BUSY;
    break;
  default:
    worker->total += message.value > 200 ? 1U : message.value;
    worker->state = message.value > 200 ? IDLE : BUSY;
  }
}

static void deliver(hand_shop *shop) {
  while (shop->first != shop->end) {
    dispatch(shop, shop->queue[shop->first++ % HAND_QUEUE]);
  }
}

void hand_job(hand_shop *shop, unsigned worker, uint8_t size) {
  post(shop, worker, JOB, size);
  deliver(shop);
}

void hand_batch(hand_shop *shop, uint8_t size) {
  for (unsigned i = 0; i < HAND_WORKERS; i++) {
    post(shop, i, JOB, (uint8_t)(size + i));
  }
  deliver(shop);
}

void hand_all(hand_shop *shop, uint8_t size) {
  for (unsigned i = 0; i < HAND_WORKERS; i++) {
    dispatch(shop, (hand_message){(uint16_t)i, size, JOB});
  }
}

void hand_pass(hand_shop *shop, uint16_t left) {
  post(shop, 0, PASS, left);
  deliver(shop);
}

void hand_tick(hand_shop *shop, uint32_t dt) {
  for (unsigned i = 0; i < HAND_WORKERS; i++) {
    hand_worker *const worker = &shop->workers[i];
    worker->time_in_state += dt;
    if (worker->state == BUSY && worker->time_in_state >= 400) {
      shop->rests++;
      worker->state = IDLE;
    }
  }
}
