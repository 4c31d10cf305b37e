/* Detent runtime: the vector types that tick many instances at once, and the layout of a crowd's columns.
   Without such types, DETENT_VECTOR_BYTES is 0 and generated code ticks one instance at a time. */
#ifndef DETENT_VECTOR_H
#define DETENT_VECTOR_H

#include "detent_port.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#if !DETENT_GNU || (!defined(__clang__) && (__GNUC__ < 9))
#define DETENT_VECTOR_BYTES 0
#elif defined(__AVX2__)
#define DETENT_VECTOR_BYTES 32
#elif defined(__SSE2__) || defined(__aarch64__)
#define DETENT_VECTOR_BYTES 16
#else
#define DETENT_VECTOR_BYTES 0
#endif

/* How many instances are prepared at a time; a multiple of every number of lanes. */
#define DETENT_BLOCK 64U

#define DETENT_UNROLLED _Pragma("GCC unroll 4")
#define DETENT_LANES __attribute__((__vector_size__(DETENT_VECTOR_BYTES)))

/* A run is as many elements of a column as there are lanes, at any address. */
#define DETENT_RUN(bytes) __attribute__((__vector_size__(bytes), __aligned__(1), __may_alias__))
#define DETENT_LOAD(Lanes, Run, first) __builtin_convertvector(*(const Run *)(first), Lanes)
#define DETENT_STORE(Run, first, lanes) (*(Run *)(first) = __builtin_convertvector((lanes), Run))

/* A mask, worked out here and now. GCC would otherwise turn a comparison that is inverted later into two
   instructions, and leave all unions to the end, for which there are too few registers. */
#if defined(__SSE2__) && !defined(__clang__)
#define DETENT_MASK(Lanes, mask)                                                                                       \
  (__extension__({                                                                                                     \
    Lanes detent_mask = (Lanes)(mask);                                                                                 \
    __asm__ volatile("" : "+x"(detent_mask));                                                                          \
    detent_mask;                                                                                                       \
  }))
#else
#define DETENT_MASK(Lanes, mask) ((Lanes)(mask))
#endif

#define DETENT_CACHE_LINE 64U

typedef struct {
  unsigned char *storage;
  size_t count;
  size_t used; /* SIZE_MAX once the columns cannot fit in any memory */
} detent_columns;

/* Columns start on cache lines. When they are only measured, there is room for the worst start. */
static inline detent_columns detent_columns_in(void *storage, size_t count) {
  const size_t skipped = (size_t)((0U - (uintptr_t)storage) % DETENT_CACHE_LINE);
  const detent_columns columns = {storage, count, (storage != NULL) ? skipped : DETENT_CACHE_LINE};
  return columns;
}

/* A spare line after each column keeps equal columns from competing for the same sets of the cache. */
static inline void *detent_next_column(detent_columns *columns, size_t element_size) {
  const size_t start = columns->used;
  const size_t room = SIZE_MAX - ((size_t)2U * DETENT_CACHE_LINE);
  if ((start > room) || (columns->count > ((room - start) / element_size))) {
    columns->used = SIZE_MAX;
    return NULL;
  }
  const size_t lines = ((columns->count * element_size) + (DETENT_CACHE_LINE - 1U)) / DETENT_CACHE_LINE;
  columns->used = start + ((lines + 1U) * DETENT_CACHE_LINE);
  return (columns->storage != NULL) ? &columns->storage[start] : NULL;
}

#endif
