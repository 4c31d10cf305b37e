/* Takes a long walk through a machine and prints a digest of it, which must be the same on every target. */
#include "walk.h"

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

static void put(char character) {
  UCSR0B = 1U << TXEN0;
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = (uint8_t)character;
}

/* The simulator ends when nothing can wake the processor. */
static void finish(void) {
  cli();
  sleep_cpu();
}
#else
#include <stdio.h>

static void put(char character) {
  (void)putchar(character);
}

static void finish(void) {
  (void)fflush(stdout);
}
#endif

/* Goes on from a snapshot, and answers a digest of its bytes. */
static uint32_t reload(walk_t *m) {
  uint8_t bytes[WALK_SNAPSHOT_SIZE];
  const size_t size = walk_save(m, bytes, sizeof bytes);
  walk_init(m);
  uint32_t digest = walk_load(m, bytes, size) ? 1U : 0U;
  for (size_t i = 0; i < size; i++) {
    digest = digest * 33U + bytes[i];
  }
  return digest;
}

int main(void) {
  walk_t m;
  uint32_t random = 1;
  uint32_t digest = 0;
  walk_init(&m);
  walk_start(&m);
  for (unsigned step = 0; step < 2000U; step++) {
    random = random * 1664525U + 1013904223U;
    (void)walk_send(&m, (walk_event)(random >> 30U));
    walk_tick(&m, (random >> 20U) & 7U);
    digest = digest * 33U + m.vars.sum + (uint16_t)m.vars.level + walk_state(&m);
    digest += step % 50U == 0U ? reload(&m) : 0U;
  }
  put('=');
  for (unsigned digit = 0; digit < 8U; digit++) {
    put("0123456789abcdef"[digest & 15U]);
    digest >>= 4U;
  }
  put('\n');
  finish();
  return 0;
}
