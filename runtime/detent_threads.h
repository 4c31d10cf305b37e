/* Detent runtime: computed goto for `feed`, where the compiler has it and the processor predicts jumps.
   The macros use the locals of that function: targets, copy, events, count and done, and its label `finished`. */
#ifndef DETENT_THREADS_H
#define DETENT_THREADS_H

#include "detent_port.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if DETENT_GNU && !defined(__OPTIMIZE_SIZE__) && (defined(__x86_64__) || defined(__aarch64__))
#define DETENT_THREADS 1
#define DETENT_FLATTEN __attribute__((__flatten__))
#else
#define DETENT_THREADS 0
#define DETENT_FLATTEN
#endif

#define DETENT_JUMP_TO_NEXT(event_count)                                                                               \
  while (done < count) {                                                                                               \
    const unsigned event = events[done++];                                                                             \
    if (event < (unsigned)(event_count)) {                                                                             \
      __extension__({ goto *targets[copy.active[0]][event]; });                                                        \
    }                                                                                                                  \
  }                                                                                                                    \
  goto finished

/* A label named after a handler, which runs it and jumps on. */
#define DETENT_THREAD(handler, event_count)                                                                            \
  handler:                                                                                                             \
  (void)handler(&copy);                                                                                                \
  DETENT_JUMP_TO_NEXT(event_count)

#endif
