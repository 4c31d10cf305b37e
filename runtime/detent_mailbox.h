/* Detent runtime: the two indices of a mailbox. Each has one writer, so ordered loads and stores are enough,
   and a Cortex-M0, which has no atomic read-modify-write, needs no lock. */
#ifndef DETENT_MAILBOX_H
#define DETENT_MAILBOX_H

#if defined(DETENT_ABI) && (DETENT_ABI != 2)
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if defined(__GNUC__) && (__GCC_ATOMIC_CHAR_LOCK_FREE == 2) && (__GCC_ATOMIC_SHORT_LOCK_FREE == 2)
#define DETENT_ACQUIRE(to, index) ((to) = __atomic_load_n(&(index), __ATOMIC_ACQUIRE))
#define DETENT_RELEASE(index, value) __atomic_store_n(&(index), (value), __ATOMIC_RELEASE)

#elif defined(__GNUC__) && defined(__AVR__)
/* An AVR moves a byte at a time, so interrupts wait while an index is read or written. */
#define DETENT_UNINTERRUPTED(access)                                                                                   \
  do {                                                                                                                 \
    uint8_t detent_flags;                                                                                              \
    __asm__ volatile("in %0, 0x3F\n\tcli" : "=r"(detent_flags) : : "memory");                                          \
    (access);                                                                                                          \
    __asm__ volatile("out 0x3F, %0" : : "r"(detent_flags) : "memory");                                                 \
  } while (0)
#define DETENT_ACQUIRE(to, index) DETENT_UNINTERRUPTED((to) = (index))
#define DETENT_RELEASE(index, value) DETENT_UNINTERRUPTED((index) = (value))

#else
/* Without read-modify-write, a compiler may call a library even for an atomic load, so these are volatile accesses.
   DETENT_FENCE() must keep the compiler, and on several cores the processor, from moving others across it. */
#if !defined(DETENT_FENCE)
#if defined(__GNUC__) && (defined(__MSP430__) || (defined(__ARM_ARCH) && (__ARM_ARCH < 6)))
#define DETENT_FENCE() __asm__ volatile("" : : : "memory") /* one core, and no instruction for a barrier */
#elif defined(__GNUC__)
#define DETENT_FENCE() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#elif (__STDC_VERSION__ >= 201112L) && !defined(__STDC_NO_ATOMICS__)
#include <stdatomic.h>
#define DETENT_FENCE() atomic_thread_fence(memory_order_seq_cst)
#else
#error "a mailbox needs C11 atomics, or DETENT_FENCE() defined as this compiler's memory barrier"
#endif
#endif
#define DETENT_ACQUIRE(to, index)                                                                                      \
  do {                                                                                                                 \
    (to) = (index);                                                                                                    \
    DETENT_FENCE();                                                                                                    \
  } while (0)
#define DETENT_RELEASE(index, value)                                                                                   \
  do {                                                                                                                 \
    DETENT_FENCE();                                                                                                    \
    (index) = (value);                                                                                                 \
  } while (0)
#endif

#endif
