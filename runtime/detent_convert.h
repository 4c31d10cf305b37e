/* Detent runtime: loading a saved number into any type that holds it exactly. It needs no arithmetic on floats, nor
   on more than 32 bits. */
#ifndef DETENT_CONVERT_H
#define DETENT_CONVERT_H

#include "detent_snapshot.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* Any finite number, exactly: its digits times a power of two. The lowest digit is 1 unless the number is 0. */
typedef struct {
  uint32_t high;
  uint32_t low;
  int exponent;
  bool is_negative;
  bool is_finite; /* else it is infinite if it has no digits, or a NaN */
} detent_number;

static inline bool detent_has_digits(const detent_number *number) {
  return (number->high | number->low) != 0U;
}

static inline void detent_halve_digits(detent_number *number) {
  number->low = (number->low >> 1U) | (number->high << 31U);
  number->high >>= 1U;
  number->exponent++;
}

static inline void detent_double_digits(detent_number *number) {
  number->high = (number->high << 1U) | (number->low >> 31U);
  number->low <<= 1U;
  number->exponent--;
}

static inline void detent_negate_digits(detent_number *number) {
  number->low = 0U - number->low;
  number->high = ~number->high + ((number->low == 0U) ? 1U : 0U);
}

/* A float of either size is laid in the 64 digits from the top. */
typedef struct {
  unsigned shift; /* of the exponent in the high word */
  unsigned most;  /* the exponent of what is not finite */
  int least;      /* the power of two of the lowest digit, in the smallest numbers */
} detent_float_format;

static inline void detent_format_of(unsigned type, detent_float_format *format) {
  const bool is_double = DETENT_SIZE_OF(type) == 8U;
  format->shift = is_double ? 20U : 23U;
  format->most = is_double ? 0x7FFU : 0xFFU;
  format->least = is_double ? -1074 : (-149 - 32);
}

/* The record last taken must hold an integer or a float. */
static inline void detent_read_number(const detent_reader *in, detent_number *number) {
  const unsigned size = DETENT_SIZE_OF(in->type);
  number->is_negative = (in->type >= DETENT_SAVED_SIGNED) && (in->value[size - 1U] >= 0x80U);
  number->is_finite = true;
  number->exponent = 0;
  if (in->type >= DETENT_SAVED_FLOAT) {
    detent_float_format format;
    detent_format_of(in->type, &format);
    const uint32_t top = detent_decode(&in->value[size - 4U]);
    const uint32_t one = (uint32_t)1U << format.shift;
    const unsigned biased = (unsigned)(top >> format.shift) & format.most;
    number->is_finite = biased != format.most;
    number->high = (top & (one - 1U)) | (((biased != 0U) && number->is_finite) ? one : 0U);
    number->low = (size == 8U) ? detent_decode(in->value) : 0U;
    number->exponent = format.least + ((biased != 0U) ? ((int)biased - 1) : 0);
  } else {
    uint8_t bytes[8];
    for (unsigned i = 0; i < 8U; i++) {
      bytes[i] = (i < size) ? in->value[i] : (uint8_t)(number->is_negative ? 0xFFU : 0U);
    }
    number->low = detent_decode(bytes);
    number->high = detent_decode(&bytes[4]);
    if (number->is_negative) {
      detent_negate_digits(number);
    }
  }
  while (detent_has_digits(number) && ((number->low & 1U) == 0U)) {
    detent_halve_digits(number);
  }
}

/* An integer field also takes a float that is whole. */
static inline bool detent_load_whole(const detent_reader *in, unsigned type, void *value) {
  if (DETENT_KIND_OF(in->type) != DETENT_SAVED_FLOAT) {
    return detent_load_integer(in, type, value);
  }
  detent_number number;
  detent_read_number(in, &number);
  while ((number.exponent > 0) && (number.high < 0x80000000U)) {
    detent_double_digits(&number);
  }
  const bool is_zero = !detent_has_digits(&number);
  const bool is_negative = number.is_negative && !is_zero;
  if (is_negative) {
    detent_negate_digits(&number);
  }
  uint8_t bytes[8];
  detent_reader whole;
  detent_encode(bytes, number.low);
  detent_encode(&bytes[4], number.high);
  whole.type = (is_negative ? DETENT_SAVED_SIGNED : DETENT_SAVED_UNSIGNED) | 8U;
  whole.value = bytes;
  return number.is_finite && (is_zero || (number.exponent == 0)) && (!is_negative || (number.high >= 0x80000000U)) &&
         detent_load_integer(&whole, type, value);
}

/* Turns the digits of a number into those of a float, but for its sign. False if that would round. */
static inline bool detent_make_float(detent_number *number, unsigned type) {
  detent_float_format format;
  detent_format_of(type, &format);
  const uint32_t one = (uint32_t)1U << format.shift;
  if (!number->is_finite) {
    number->high = ((uint32_t)format.most << format.shift) | (detent_has_digits(number) ? (one >> 1U) : 0U);
    number->low = 0;
  } else if (detent_has_digits(number)) {
    while ((number->high < one) && (number->exponent > format.least)) {
      detent_double_digits(number);
    }
    const int above_least = number->exponent - format.least;
    if ((number->high >= (2U * one)) || (above_least < 0) || (above_least > ((int)format.most - 2))) {
      return false;
    }
    number->high += (uint32_t)above_least << format.shift; /* the leading digit adds the last 1 */
  }
  return (DETENT_SIZE_OF(type) == 8U) || (number->low == 0U);
}

static inline bool detent_load_float(const detent_reader *in, unsigned type, void *value) {
  detent_number number;
  if (in->type >= DETENT_SAVED_BOOL) {
    return false;
  }
  detent_read_number(in, &number);
  const bool is_exact = detent_make_float(&number, type);
  const unsigned size = DETENT_SIZE_OF(type);
  uint8_t bytes[8];
  detent_encode(bytes, number.low);
  detent_encode(&bytes[4], number.high | (number.is_negative ? 0x80000000U : 0U));
  for (unsigned i = 0; i < size; i++) {
    ((uint8_t *)value)[detent_byte_at(i, size)] = bytes[(8U - size) + i];
  }
  return is_exact;
}

#endif
