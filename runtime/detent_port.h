/* Detent runtime: what larger machines need of the compiler, and their faults. Only generated sources include it. */
#ifndef DETENT_PORT_H
#define DETENT_PORT_H

#define DETENT_SOURCE
#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if DETENT_GNU && !defined(__OPTIMIZE_SIZE__)
/* Hides how a value was made, so that the compiler does not rework that into something slower. */
#define DETENT_OPAQUE(value) __asm__("" : "+r"(value))
/* Keeps a function that is seldom called out of its callers, which then need no stack frame for it. */
#define DETENT_APART __attribute__((__noinline__))
#else
#define DETENT_APART
#define DETENT_OPAQUE(value) ((void)(value))
#endif

/* The same as detent_time_pass, for a clock of 16 bits. */
static inline void detent_short_time_pass(uint16_t *clock, uint32_t dt) {
  uint16_t short_dt = (uint16_t)dt;
  if (DETENT_SELDOM(dt > UINT16_MAX)) {
    DETENT_KEEP_APART();
    short_dt = UINT16_MAX;
  }
  *clock = (uint16_t)(*clock + short_dt);
  if (DETENT_SELDOM(*clock < short_dt)) {
    DETENT_KEEP_APART();
    *clock = UINT16_MAX;
  }
}

/* A handler in which several regions choose. Even at -Os, gcc would copy what follows for each choice. */
#if DETENT_GNU && defined(__OPTIMIZE_SIZE__) && (__GNUC__ >= 12)
#define DETENT_REGIONS_HANDLER __attribute__((__optimize__("no-thread-jumps")))
#else
#define DETENT_REGIONS_HANDLER DETENT_HANDLER
#endif

/* The bits of an instance's `pending`: something waits, the machine is settling, or it is not running. */
#define DETENT_WAITING 1U
#define DETENT_SETTLING 2U
#define DETENT_STOPPED 4U

#define DETENT_HAS_FAULTED(m) DETENT_SELDOM((m)->result == DETENT_FAULTED)
/* While rows are tried the result is DETENT_RUNNING, which is 0, or DETENT_FAULTED. So each of these is one test,
   as long as the compiler reads the result afresh for the next. */
static inline bool detent_afresh(void) {
  DETENT_KEEP_APART();
  return true;
}
#define DETENT_YES_OR_FAULTED(m, answer) (DETENT_SELDOM((detent_result)(answer) != (m)->result) && detent_afresh())
#define DETENT_NO_OR_FAULTED(m, answer) (DETENT_SELDOM((detent_result)(answer) <= (m)->result) && detent_afresh())

static inline void detent_copy(void *to, const void *from, size_t size) {
#if defined(__OPTIMIZE_SIZE__)
  volatile unsigned char *const target = to; /* or the compiler makes the loop a call of memcpy */
#else
  unsigned char *const target = to;
#endif
  for (size_t i = 0; i < size; i++) {
    target[i] = ((const unsigned char *)from)[i];
  }
}

#define DETENT_LENGTH(table) ((unsigned)(sizeof(table) / sizeof((table)[0])))

/* A link in a chain of tests. Left alone, gcc makes the chain a table that needs a helper from its library. */
#if DETENT_GNU
#define DETENT_UP_TO(number, last)                                                                                     \
  (__extension__({                                                                                                     \
    __asm__ volatile("");                                                                                              \
    (number) <= (unsigned)(last);                                                                                      \
  }))
#else
#define DETENT_UP_TO(number, last) ((number) <= (unsigned)(last))
#endif

/* A condition as one bit of a word, worked out without a branch. */
static inline uint32_t detent_bit(bool condition, unsigned position) {
  uint32_t bit = condition ? 1U : 0U;
  DETENT_OPAQUE(bit);
  return bit << position;
}

/* An imported machine is compiled into each spec that hosts it; the linker keeps one copy. */
#if defined(__GNUC__)
#define DETENT_IMPORTED __attribute__((__weak__))
#else
#define DETENT_IMPORTED
#endif

#endif
