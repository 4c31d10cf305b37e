/* Detent runtime: the two indices of a mailbox. Each has one writer, so ordered loads and stores are enough,
   and a Cortex-M0, which has no atomic read-modify-write, needs no lock. */
#ifndef DETENT_MAILBOX_H
#define DETENT_MAILBOX_H

#if defined(DETENT_ABI) && (DETENT_ABI != 2)
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if defined(__GNUC__)
#define DETENT_ACQUIRE(to, index) ((to) = __atomic_load_n(&(index), __ATOMIC_ACQUIRE))
#define DETENT_RELEASE(index, value) __atomic_store_n(&(index), (value), __ATOMIC_RELEASE)
#else
/* DETENT_FENCE() must keep the compiler, and on several cores the processor, from moving accesses across it. */
#if !defined(DETENT_FENCE) && (__STDC_VERSION__ >= 201112L) && !defined(__STDC_NO_ATOMICS__)
#include <stdatomic.h>
#define DETENT_FENCE() atomic_thread_fence(memory_order_seq_cst)
#elif !defined(DETENT_FENCE)
#error "a mailbox needs C11 atomics, or DETENT_FENCE() defined as this compiler's memory barrier"
#endif
#define DETENT_ACQUIRE(to, index) ((to) = (index), DETENT_FENCE())
#define DETENT_RELEASE(index, value) (DETENT_FENCE(), (index) = (value))
#endif

#endif
