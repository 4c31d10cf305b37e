/* Detent runtime: the language's arithmetic, where C's own is undefined or differs between targets. */
#ifndef DETENT_MATH_H
#define DETENT_MATH_H

#include <float.h>

#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* Signed integers wrap. The divisor is never 0, and a shift count is already masked. */
#define DETENT_DEFINE_SIGNED(name, Signed, Unsigned)                                                                   \
  static inline Signed detent_add_##name(Signed a, Signed b) {                                                         \
    return (Signed)((Unsigned)a + (Unsigned)b);                                                                        \
  }                                                                                                                    \
  static inline Signed detent_sub_##name(Signed a, Signed b) {                                                         \
    return (Signed)((Unsigned)a - (Unsigned)b);                                                                        \
  }                                                                                                                    \
  static inline Signed detent_mul_##name(Signed a, Signed b) {                                                         \
    return (Signed)((Unsigned)a * (Unsigned)b);                                                                        \
  }                                                                                                                    \
  static inline Signed detent_div_##name(Signed a, Signed b) {                                                         \
    return (b == -1) ? detent_sub_##name(0, a) : (a / b);                                                              \
  }                                                                                                                    \
  static inline Signed detent_mod_##name(Signed a, Signed b) {                                                         \
    return (b == -1) ? 0 : (a % b);                                                                                    \
  }                                                                                                                    \
  static inline Signed detent_shl_##name(Signed a, uint32_t count) {                                                   \
    return (Signed)((Unsigned)a << count);                                                                             \
  }                                                                                                                    \
  static inline Signed detent_shr_##name(Signed a, uint32_t count) {                                                   \
    return (a < 0) ? ~(~a >> count) : (a >> count);                                                                    \
  }

DETENT_DEFINE_SIGNED(i32, int32_t, uint32_t)
DETENT_DEFINE_SIGNED(i64, int64_t, uint64_t)

/* Functions, because gcc's -Wsign-conversion sees through a plain cast in some sums. */
static inline uint32_t detent_as_u32(int32_t value) {
  return (uint32_t)value;
}

static inline uint64_t detent_as_u64(int64_t value) {
  return (uint64_t)value;
}

#define DETENT_DEFINE_NOT(name, Integer)                                                                               \
  static inline Integer detent_not_##name(Integer a) {                                                                 \
    return ~a;                                                                                                         \
  }

DETENT_DEFINE_NOT(i32, int32_t)
DETENT_DEFINE_NOT(u32, uint32_t)
DETENT_DEFINE_NOT(i64, int64_t)
DETENT_DEFINE_NOT(u64, uint64_t)

static inline bool detent_holds(bool condition) {
  return condition;
}

/* Each float operation passes through one of these, so that none is fused with the next or kept wider. */
#if defined(__FP_FAST_FMAF) || defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA) ||             \
    (FLT_EVAL_METHOD == 1) || (FLT_EVAL_METHOD == 2)
#define DETENT_ROUNDED volatile
#else
#define DETENT_ROUNDED
#endif

static inline float detent_f32(float value) {
  DETENT_ROUNDED const float rounded = value;
  return rounded;
}

static inline double detent_f64(double value) {
  DETENT_ROUNDED const double rounded = value;
  return rounded;
}

/* A float becomes the nearest integer towards zero that the type holds; NaN fails every test and becomes 0. */
#define DETENT_DEFINE_CAST(name, Float, Integer, least, most)                                                          \
  static inline Integer detent_##name(Float value) {                                                                   \
    if (value >= (Float)(most)) {                                                                                      \
      return (most);                                                                                                   \
    }                                                                                                                  \
    if (value > (Float)(least)) {                                                                                      \
      return (Integer)value;                                                                                           \
    }                                                                                                                  \
    return (value < (Float)0) ? (least) : (Integer)0;                                                                  \
  }

DETENT_DEFINE_CAST(f32_to_i32, float, int32_t, INT32_MIN, INT32_MAX)
DETENT_DEFINE_CAST(f32_to_u32, float, uint32_t, 0U, UINT32_MAX)
DETENT_DEFINE_CAST(f32_to_i64, float, int64_t, INT64_MIN, INT64_MAX)
DETENT_DEFINE_CAST(f32_to_u64, float, uint64_t, 0U, UINT64_MAX)
DETENT_DEFINE_CAST(f64_to_i32, double, int32_t, INT32_MIN, INT32_MAX)
DETENT_DEFINE_CAST(f64_to_u32, double, uint32_t, 0U, UINT32_MAX)
DETENT_DEFINE_CAST(f64_to_i64, double, int64_t, INT64_MIN, INT64_MAX)
DETENT_DEFINE_CAST(f64_to_u64, double, uint64_t, 0U, UINT64_MAX)

static inline int32_t detent_clamp(int32_t value, int32_t least, int32_t most) {
  if (value < least) {
    return least;
  }
  return (value > most) ? most : value;
}

/* Time stops at both ends of a uint32_t. */
static inline uint32_t detent_time_add(uint32_t a, uint32_t b) {
  const uint32_t sum = a + b;
  return (sum < a) ? UINT32_MAX : sum;
}

static inline uint32_t detent_time_min(uint32_t a, uint32_t b) {
  return (a < b) ? a : b;
}

static inline bool detent_time_is_later(uint32_t a, uint32_t b) {
  return a > b;
}

static inline uint32_t detent_time_of_u64(uint64_t value) {
  return (value > UINT32_MAX) ? UINT32_MAX : (uint32_t)value;
}

static inline uint32_t detent_time_of_i64(int64_t value) {
  return (value < 0) ? 0U : detent_time_of_u64((uint64_t)value);
}

static inline bool detent_same_text(const char *a, const char *b) {
  if ((a == NULL) || (b == NULL)) {
    return a == b;
  }
  size_t i = 0;
  while ((a[i] != '\0') && (a[i] == b[i])) {
    i++;
  }
  return a[i] == b[i];
}

/* An instance's generator: a Weyl sequence, scrambled. Every seed is as good as any other. */
static inline uint32_t detent_draw(uint32_t *generator) {
  *generator += 0x9E3779B9U;
  uint32_t bits = *generator;
  bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
  return bits ^ (bits >> 16U);
}

/* Choosing a child. Its weight is its score, or 0 if that is not positive; one that does not compete has less. */
#define DETENT_EXCLUDED (-1.0F)

static inline float detent_weight(float score) {
  return (score > 0.0F) ? detent_f32(score) : 0.0F;
}

static inline int32_t detent_top_rank(const int32_t *ranks, unsigned count) {
  int32_t top = ranks[0];
  for (unsigned i = 1; i < count; i++) {
    top = (ranks[i] > top) ? ranks[i] : top;
  }
  return top;
}

/* The first of the heaviest. */
static inline unsigned detent_best(const float *weights, unsigned count) {
  unsigned best = 0;
  for (unsigned i = 1; i < count; i++) {
    best = (weights[i] > weights[best]) ? i : best;
  }
  return best;
}

/* Draws a point below the total weight, and answers the child that covers it. Without any weight nothing is drawn. */
static inline unsigned detent_lot(uint32_t *generator, const float *weights, unsigned count) {
  unsigned chosen = detent_best(weights, count);
  float total = 0.0F;
  for (unsigned i = 0; i < count; i++) {
    total = detent_f32(total + detent_weight(weights[i]));
  }
  if (total > 0.0F) {
    const float fraction = (float)(detent_draw(generator) >> 8U) / 16777216.0F;
    const float point = detent_f32(fraction * total);
    float reached = 0.0F;
    for (unsigned i = 0; (i < count) && !(point < reached); i++) {
      chosen = (weights[i] > 0.0F) ? i : chosen;
      reached = detent_f32(reached + detent_weight(weights[i]));
    }
  }
  return chosen;
}

#endif
