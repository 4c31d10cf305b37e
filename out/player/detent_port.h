/* Detent runtime: everything that depends on the compiler or the target. Only generated sources include it.
   Define DETENT_PLAIN_C to use no compiler extension that has a plain C99 equivalent. */
#ifndef DETENT_PORT_H
#define DETENT_PORT_H

#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if defined(__GNUC__) && !defined(DETENT_PLAIN_C)
#define DETENT_GNU 1
#else
#define DETENT_GNU 0
#endif

/* Tables are declared DETENT_ROM and read through DETENT_READ, since an AVR cannot address its flash as data. */
#if defined(__AVR__)
static inline void *detent_read_rom(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    uint8_t byte;
    __asm__("lpm %0, Z" : "=r"(byte) : "z"((const uint8_t *)from + i));
    ((uint8_t *)to)[i] = byte;
  }
  return to;
}
#define DETENT_ROM __attribute__((__progmem__))
#define DETENT_READ(entry) (*(__typeof__(entry) *)detent_read_rom((uint8_t[sizeof(entry)]){0}, &(entry), sizeof(entry)))
#else
#define DETENT_ROM
#define DETENT_READ(entry) (entry)
#endif

/* Hints for the path of an event. None changes what the code means. */
#if DETENT_GNU && !defined(__OPTIMIZE_SIZE__)
#define DETENT_INLINE inline __attribute__((__always_inline__))
#define DETENT_SELDOM(condition) (__builtin_expect((condition) ? 1 : 0, 0) != 0)
/* Hides how a value was made, so that the compiler does not rework that into something slower. */
#define DETENT_OPAQUE(value) __asm__("" : "+r"(value))
/* Keeps small updates from being packed into vector registers, which takes longer than it saves. */
#define DETENT_KEEP_APART() __asm__ volatile("" : : : "memory")
/* Keeps a function that is seldom called out of its callers, which then need no stack frame for it. */
#define DETENT_APART __attribute__((__noinline__))
#else
#define DETENT_KEEP_APART() ((void)0)
#define DETENT_APART
#define DETENT_INLINE inline
#define DETENT_SELDOM(condition) (condition)
#define DETENT_OPAQUE(value) ((void)(value))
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

/* Advances a clock, which stops at its end. A branch that is never taken costs less than a conditional move. */
static inline void detent_time_pass(uint32_t *clock, uint32_t dt) {
  *clock += dt;
  if (DETENT_SELDOM(*clock < dt)) {
    DETENT_KEEP_APART();
    *clock = UINT32_MAX;
  }
}

#define DETENT_LENGTH(table) ((unsigned)(sizeof(table) / sizeof((table)[0])))
#define DETENT_ZERO(m) detent_zero((m), sizeof *(m))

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

/* Jump targets that share a fetch block share a branch predictor's entries. */
#if DETENT_GNU && !defined(__OPTIMIZE_SIZE__) && (defined(__x86_64__) || defined(__aarch64__))
#define DETENT_HANDLER __attribute__((__aligned__(64)))
#else
#define DETENT_HANDLER
#endif

/* Gives every cell of a table a default, which the entries after it replace. In plain C, such cells stay null. */
#if DETENT_GNU
#define DETENT_CELL(cell, otherwise) (cell)
#define DETENT_FILL(rows, columns, entry) [0 ...(rows) - 1][0 ...(columns) - 1] = (entry),
#if defined(__clang__)
#pragma clang diagnostic ignored "-Winitializer-overrides"
#else
#pragma GCC diagnostic ignored "-Woverride-init"
#endif
#define DETENT_FILLED __extension__
#else
#define DETENT_CELL(cell, otherwise) (((cell) != NULL) ? (cell) : (otherwise))
#define DETENT_FILL(rows, columns, entry)
#define DETENT_FILLED
#endif

/* An imported machine is compiled into each spec that hosts it; the linker keeps one copy. */
#if defined(__GNUC__)
#define DETENT_IMPORTED __attribute__((__weak__))
#else
#define DETENT_IMPORTED
#endif

/* A spec may compare what it likes; the compiler of the spec is the one to say that a test is pointless. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wself-assign"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wtype-limits"
#if __GNUC__ >= 6
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wbool-compare"
#endif
#endif

/* Zeroes an object without the C library. */
static inline void detent_zero(void *object, size_t size) {
#if defined(__OPTIMIZE_SIZE__)
  volatile unsigned char *bytes = object; /* or the compiler makes the loop a call of memset */
#else
  unsigned char *bytes = object;
#endif
  for (size_t i = 0; i < size; i++) {
    bytes[i] = 0;
  }
}

#endif
