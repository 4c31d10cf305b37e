/* Detent runtime: the variables of a machine that was built with --trace, by name, type and place.

   NAME_variables(m) answers the instance itself as a variable. Its parts are its params, its variables, its members,
   and the variables and hosted machines of its active states. */
#ifndef DETENT_VARIABLES_H
#define DETENT_VARIABLES_H

#include "detent.h"
#include "detent_recorder.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* The tables would take an AVR's RAM. */
#if !defined(__AVR__) && !defined(DETENT_VARIABLES)
#define DETENT_VARIABLES
#endif

typedef uint8_t detent_kind;
enum {
  DETENT_KIND_BOOL,
  DETENT_KIND_INTEGER,
  DETENT_KIND_FLOAT,
  DETENT_KIND_ENUM,
  DETENT_KIND_TEXT,
  DETENT_KIND_POINTER,
  DETENT_KIND_ARRAY, /* this and the rest have parts */
  DETENT_KIND_STRUCT,
  DETENT_KIND_MACHINE
};

typedef uint8_t detent_home;
enum { DETENT_OF_MACHINE, DETENT_OF_STATE, DETENT_OF_PARAMS };

typedef struct detent_type detent_type;

/* A field of a struct or of a machine. */
typedef struct {
  const char *name;
  const detent_type *type;
  size_t offset;
  size_t size;
  detent_home home;
  uint32_t state;
  const char *state_name;
} detent_described_part;

typedef struct {
  const char *name;
  int64_t number;
} detent_enum_member;

struct detent_type {
  const char *name; /* as the spec writes it */
  detent_kind kind;
  bool is_signed;
  size_t count;   /* of its elements, parts or members; of a float, its bits */
  size_t scalars; /* the single values in it, outside machines */
  const detent_type *element;
  const detent_described_part *parts;
  const detent_enum_member *members;
  bool (*is_active)(const void *m, uint32_t state);
  const void *(*params)(const void *m);
};

typedef struct {
  const char *name;  /* NULL for an element */
  const char *state; /* that declares it, if one does */
  const detent_type *type;
  const void *place;
  size_t size;
  detent_home home;
} detent_variable;

/* Gives the parts of an array, a struct or a machine in turn, and then answers false. `*at` starts at 0. */
static inline bool detent_next_part(const detent_variable *whole, size_t *at, detent_variable *part) {
  const detent_type *const type = whole->type;
  if (type->kind == DETENT_KIND_ARRAY && *at < type->count) {
    const size_t size = whole->size / type->count;
    const uint8_t *const place = &((const uint8_t *)whole->place)[*at * size];
    const detent_variable element = {NULL, NULL, type->element, place, size, whole->home};
    *part = element;
    (*at)++;
    return true;
  }
  while (type->parts != NULL && *at < type->count) {
    const detent_described_part *const next = &type->parts[*at];
    (*at)++;
    if (next->state_name == NULL || type->is_active(whole->place, next->state)) {
      const void *const base = next->home == DETENT_OF_PARAMS ? type->params(whole->place) : whole->place;
      const uint8_t *const place = &((const uint8_t *)base)[next->offset];
      const detent_home home = whole->home == DETENT_OF_MACHINE ? next->home : whole->home;
      const detent_variable found = {next->name, next->state_name, next->type, place, next->size, home};
      *part = found;
      return true;
    }
  }
  return false;
}

typedef union {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32;
  double f64;
  const char *text;
} detent_scalar;

/* The value of a bool, an integer or an enum. Cast it back for a u64. */
static inline int64_t detent_integer_of(const detent_variable *variable) {
  const size_t size = variable->size;
  detent_scalar held = {0};
  if (variable->type->kind >= DETENT_KIND_TEXT || variable->type->kind == DETENT_KIND_FLOAT) {
    return 0;
  }
  detent_copy_bits(&held, variable->place, size);
  const uint64_t bits = size == 1U ? held.u8 : (size == 2U ? held.u16 : (size == 4U ? held.u32 : held.u64));
  const uint64_t sign = variable->type->is_signed ? (uint64_t)1U << ((8U * size - 1U) & 63U) : 0U;
  return (int64_t)((bits ^ sign) - sign);
}

/* The value of any number. */
static inline double detent_number_of(const detent_variable *variable) {
  detent_scalar held = {0};
  if (variable->type->kind != DETENT_KIND_FLOAT) {
    const int64_t number = detent_integer_of(variable);
    return variable->type->is_signed ? (double)number : (double)(uint64_t)number;
  }
  detent_copy_bits(&held, variable->place, variable->size);
  return variable->size == sizeof held.f32 ? (double)held.f32 : held.f64;
}

/* NULL if the enum has no member of that number. */
static inline const char *detent_member_name(const detent_type *type, int64_t number) {
  for (size_t i = 0; i < type->count; i++) {
    if (type->members[i].number == number) {
      return type->members[i].name;
    }
  }
  return NULL;
}

/* A `str`, "true" or "false", or the name of an enum's member; otherwise NULL. */
static inline const char *detent_text_of(const detent_variable *variable) {
  detent_scalar held = {0};
  if (variable->type->kind == DETENT_KIND_TEXT) {
    detent_copy_bits(&held, variable->place, sizeof held.text);
    return held.text;
  }
  if (variable->type->kind == DETENT_KIND_BOOL) {
    return detent_integer_of(variable) != 0 ? "true" : "false";
  }
  return variable->type->kind == DETENT_KIND_ENUM ? detent_member_name(variable->type, detent_integer_of(variable))
                                                  : NULL;
}

/* The rest is for detent_link.h and generated code. */

#define DETENT_DESCRIBED(text, description, holder, path)                                                              \
  .name = (text), .type = (description), .offset = offsetof(holder, path), .size = sizeof(((holder *)NULL)->path)

/* An event that is to be sent, to the machine or to its member of that number, from 1. */
typedef struct detent_errand {
  uint32_t member;
  size_t index;
  uint32_t event;
  bool (*read)(void *context, const detent_type *type, void *argument, size_t size);
  void *context;
} detent_errand;

/* An instance, as a link reaches it. */
typedef struct {
  void *instance;
  const detent_type *type;
  uint32_t fingerprint;
  void (*record_to)(void *m, detent_recorder *recorder);
  void (*record_checkpoint)(void *m);
  bool (*send)(void *m, const detent_errand *errand); /* false if nothing was sent */
} detent_remote;

#endif
