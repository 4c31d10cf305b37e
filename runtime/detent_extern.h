/* Detent runtime: lets the C compiler check a spec's `extern const` and `extern struct` against your headers. */
#ifndef DETENT_EXTERN_H
#define DETENT_EXTERN_H

#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#define DETENT_MEMBER(type, member) (((type *)0)->member)
#define DETENT_IS_EQUAL(a, b) (((a) == (b)) && (((a) > 0) == ((b) > 0)))

#if DETENT_GNU
/* In C99, glibc has a macro of this name that loses the message. A word before the parenthesis keeps it away. */
#define DETENT_NOTHING
#define DETENT_AGREES(condition, claim) __extension__ _Static_assert DETENT_NOTHING(condition, claim)
#define DETENT_IS_FRACTION(a, b) (__builtin_constant_p((a) == (b)) ? ((a) == (b)) : 0) /* which Clang folds */

/* `int` and `long` are the same to a spec if they are as wide. A C enum counts as the integer that holds it. */
/* clang-format off */
#define DETENT_SORT_OF(x) _Generic((x), _Bool: 'b', float: 'f', double: 'f', char: (((char)-1 < 0) ? 'i' : 'u'), \
  signed char: 'i', short: 'i', int: 'i', long: 'i', long long: 'i', unsigned char: 'u', unsigned short: 'u', \
  unsigned: 'u', unsigned long: 'u', unsigned long long: 'u', default: '?')
/* clang-format on */
#define DETENT_IS_LIKE(x, type) ((sizeof(x) == sizeof(type)) && (DETENT_SORT_OF(x) == DETENT_SORT_OF((type)0)))
#define DETENT_IS_ENUM(x, type) ((sizeof(x) >= sizeof(type)) && (DETENT_SORT_OF(x) >= 'i'))
#define DETENT_IS_A(x, type) __builtin_types_compatible_p(__typeof__(x), type)
#define DETENT_IS_POINTER(x) (__builtin_classify_type(x) == __builtin_classify_type((void *)0))
#define DETENT_IS_ARRAY(x, length) ((sizeof(x) == (length) * sizeof((x)[0])) && !DETENT_IS_A(x, __typeof__(&(x)[0])))
#else
/* Plain C99 can only compare integers and sizes. */
#define DETENT_IS_FRACTION(a, b) 1
#define DETENT_AGREES(condition, claim) extern char detent_spec_agrees_with_c[(condition) ? 1 : -1]
#define DETENT_IS_LIKE(x, type) (sizeof(x) == sizeof(type))
#define DETENT_IS_ENUM(x, type) (sizeof(x) >= sizeof(type))
#define DETENT_IS_A(x, type) (sizeof(x) == sizeof(type))
#define DETENT_IS_POINTER(x) (sizeof(x) == sizeof(void *))
#define DETENT_IS_ARRAY(x, length) (sizeof(x) == (length) * sizeof((x)[0]))
#endif

#endif
