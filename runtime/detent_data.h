/* Detent runtime: arrays, structs and enums with numbers of their own, in a snapshot. An array or a struct is a group,
   so a machine that has none can pass over it. Values are touched byte by byte, since C's own structs may be packed. */
#ifndef DETENT_DATA_H
#define DETENT_DATA_H

#include "detent_snapshot.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* The first byte in the group of a struct. That of an array is the type of its elements. */
#define DETENT_SAVED_FIELDS DETENT_SAVED_MARK

/* The key for the 0 of zeroed memory, in an enum that has no such member. */
#define DETENT_KEY_BLANK 0U

/* The forms of a part, beside the kinds of number and DETENT_SAVED_NAME. */
#define DETENT_SAVED_NUMBERED (DETENT_SAVED_NAME | 1U) /* the members' numbers follow their scope */
#define DETENT_SAVED_NEGATIVE (DETENT_SAVED_NAME | 2U) /* likewise, and they are signed */
#define DETENT_SAVED_ARRAY (DETENT_SAVED_GROUP | 1U)
#define DETENT_SAVED_STRUCT (DETENT_SAVED_GROUP | 2U)

/* A variable, a parameter, a field of a struct, or the element of an array. A machine has one table of them, which is
   DETENT_ROM and leaves pointers out. */
typedef struct {
  uint32_t key;
  uint32_t scope; /* of a struct's fields */
  size_t offset;
  size_t size;
  unsigned form;
  unsigned first;          /* in the table: a struct's first field, or an array's element */
  size_t count;            /* of those */
  const uint32_t *members; /* of an enum, as in a detent_saved_field */
} detent_part;

/* How a part begins. */
#define DETENT_PART(name, record, member)                                                                              \
  .key = (name), .offset = offsetof(record, member), .size = sizeof(((record *)0)->member)

static inline bool detent_is_compound(const detent_part *part) {
  return DETENT_KIND_OF(DETENT_READ(part->form)) == DETENT_SAVED_GROUP;
}

static inline bool detent_is_array(const detent_part *part) {
  return DETENT_READ(part->form) == DETENT_SAVED_ARRAY;
}

/* The type of the record that it is saved as. */
static inline unsigned detent_part_type(const detent_part *part) {
  const unsigned kind = DETENT_KIND_OF(DETENT_READ(part->form));
  if (kind < DETENT_SAVED_BOOL) {
    return kind | (unsigned)DETENT_READ(part->size);
  }
  return kind | ((kind == DETENT_SAVED_BOOL) ? 1U : 4U);
}

/* ---- Walking through a value, without recursion ---- */

typedef struct {
  const detent_part *part;
  size_t offset; /* in the instance or the message */
  size_t done;   /* how many of its fields or elements have been visited */
} detent_place;

static inline void detent_visit(detent_place *place, const detent_part *part, size_t offset) {
  place->part = part;
  place->offset = offset + DETENT_READ(part->offset);
  place->done = 0;
}

/* Visits the next field or element of `outer`, if it has one more. */
static inline bool detent_visit_next(const detent_part *parts, detent_place *outer, detent_place *inner) {
  if (outer->done == DETENT_READ(outer->part->count)) {
    return false;
  }
  const detent_part *const first = &parts[DETENT_READ(outer->part->first)];
  if (detent_is_array(outer->part)) {
    detent_visit(inner, first, outer->offset + (outer->done * DETENT_READ(first->size)));
  } else {
    detent_visit(inner, &first[outer->done], outer->offset);
  }
  outer->done++;
  return true;
}

/* ---- Enums, which C may hold in an integer of any size ---- */

/* A byte of the number of the member at `place`, counted from the lowest. */
static inline uint8_t detent_member_byte(const detent_part *part, unsigned place, unsigned index) {
  const uint32_t *const members = DETENT_READ(part->members);
  const unsigned form = DETENT_READ(part->form);
  const uint32_t number =
      (form == DETENT_SAVED_NAME) ? place : DETENT_READ(members[DETENT_READ(members[0]) + 2U + place]);
  if (index < 4U) {
    return (uint8_t)(number >> (8U * index));
  }
  return ((form == DETENT_SAVED_NEGATIVE) && (number >= 0x80000000U)) ? 0xFFU : 0U;
}

/* Saves the key of the member that `value` holds. */
static inline void detent_save_member(detent_writer *out, const detent_part *part, const uint8_t *value) {
  const uint32_t *const members = DETENT_READ(part->members);
  const unsigned size = (unsigned)DETENT_READ(part->size);
  for (unsigned place = 0; place < DETENT_READ(members[0]); place++) {
    unsigned same = 0;
    while ((same < size) && (value[detent_byte_at(same, size)] == detent_member_byte(part, place, same))) {
      same++;
    }
    if (same == size) {
      detent_save_bytes(out, DETENT_READ(members[place + 1U]), 4);
      return;
    }
  }
  for (unsigned i = 0; i < size; i++) {
    /* A fault excuses a number that is no member, since it may have cut an entry short. */
    out->has_failed = out->has_failed || ((value[i] != 0U) && !out->is_faulted);
  }
  detent_save_bytes(out, DETENT_KEY_BLANK, 4);
}

static inline bool detent_load_member(const detent_reader *in, const detent_part *part, uint8_t *value) {
  const unsigned size = (unsigned)DETENT_READ(part->size);
  const bool is_blank = (in->type == (DETENT_SAVED_NAME | 4U)) && (detent_decode(in->value) == DETENT_KEY_BLANK);
  uint32_t place = 0;
  if (!is_blank && !detent_load_name(in, DETENT_SAVED_NAME | 4U, &place, DETENT_READ(part->members))) {
    return false;
  }
  for (unsigned i = 0; i < size; i++) {
    value[detent_byte_at(i, size)] = is_blank ? 0U : detent_member_byte(part, (unsigned)place, i);
  }
  return true;
}

/* ---- Saving ---- */

typedef struct {
  detent_place place;
  uint8_t *contents; /* of its group */
} detent_save_level;

/* Saves a value without its key and its type. */
static inline void detent_save_plain(detent_writer *out, const detent_part *part, const uint8_t *value) {
  const unsigned type = detent_part_type(part);
  const unsigned size = DETENT_SIZE_OF(type);
  if (DETENT_KIND_OF(type) == DETENT_SAVED_NAME) {
    detent_save_member(out, part, value);
  } else if (DETENT_KIND_OF(type) == DETENT_SAVED_BOOL) {
    detent_save_byte(out, (detent_get(value, 0, sizeof(bool)) != 0U) ? 1U : 0U);
  } else {
    for (unsigned i = 0; i < size; i++) {
      detent_save_byte(out, value[detent_byte_at(i, size)]);
    }
    if (DETENT_KIND_OF(type) == DETENT_SAVED_FLOAT) {
      detent_unify_nan(out, type);
    }
  }
}

/* Saves the variable or the parameter `parts[index]` of `record`. `levels` has one more place than that nests deep. */
static inline void detent_save_data(detent_writer *out, const detent_part *parts, unsigned index, const void *record,
                                    detent_save_level *levels) {
  unsigned depth = 0;
  detent_visit(&levels[0].place, &parts[index], 0);
  do {
    const detent_part *const part = levels[depth].place.part;
    if ((depth == 0U) || !detent_is_array(levels[depth - 1U].place.part)) {
      detent_save_bytes(out, DETENT_READ(part->key), 4);
      detent_save_byte(out, detent_part_type(part));
    }
    if (detent_is_compound(part)) {
      detent_save_bytes(out, 0, 4);
      levels[depth].contents = out->next;
      detent_save_byte(out, detent_is_array(part) ? detent_part_type(&parts[DETENT_READ(part->first)])
                                                  : DETENT_SAVED_FIELDS);
      depth++;
    } else {
      detent_save_plain(out, part, &((const uint8_t *)record)[levels[depth].place.offset]);
    }
    while ((depth > 0U) && !detent_visit_next(parts, &levels[depth - 1U].place, &levels[depth].place)) {
      depth--;
      detent_save_close(out, levels[depth].contents);
    }
  } while (depth > 0U);
}

/* ---- Loading. A part that the snapshot lacks stays as it is. ---- */

/* Gives a part that is no array or struct the value of the record last taken, if it can hold that. */
typedef bool (*detent_part_loader)(const detent_reader *in, const detent_part *part, uint8_t *value);

/* What has become of a part in a load, as bits. An element's are noted with the field or variable around it. */
enum { DETENT_PART_DROPPED = 1, DETENT_PART_DEFAULTED = 2 };

typedef struct {
  detent_place place;
  const detent_part *named; /* its part, or the nearest around it that is no element */
  detent_reader contents;
  size_t unread; /* of a struct's records */
} detent_load_level;

typedef struct {
  const detent_part *parts;
  detent_part_loader load_plain;
  detent_load_level *levels; /* one more than any part nests deep */
  uint8_t *changes;          /* one for each part, or NULL */
} detent_data_loader;

static inline void detent_note(const detent_data_loader *loader, const detent_part *part, unsigned change) {
  if (loader->changes != NULL) {
    uint8_t *const noted = &loader->changes[part - loader->parts];
    *noted = (uint8_t)(*noted | change);
  }
}

/* Starts on the record last taken from `in`, if it is an array or a struct as the level's part is. */
static inline bool detent_open_part(const detent_reader *in, detent_load_level *level) {
  detent_reader *const contents = &level->contents;
  if ((in->type != (DETENT_SAVED_GROUP | 4U)) || (detent_decode(in->value) == 0U)) {
    return false;
  }
  const unsigned type = in->value[4];
  contents->loading = in->loading;
  contents->scope = DETENT_READ(level->place.part->scope);
  contents->key = 0;
  contents->type = type;
  contents->next = &in->value[5];
  contents->end = in->next;
  level->unread = 0;
  if (detent_is_array(level->place.part)) {
    return detent_is_known_type(type) && ((type < DETENT_SAVED_MARK) || (type == (DETENT_SAVED_GROUP | 4U)));
  }
  contents->first = contents->next;
  while (detent_take(contents)) {
    level->unread++;
  }
  return (type == DETENT_SAVED_FIELDS) && (contents->next == contents->end);
}

/* Takes the next element of an array. False if no whole one follows. */
static inline bool detent_take_element(detent_reader *in) {
  const size_t left = (size_t)(in->end - in->next);
  const size_t head = DETENT_SIZE_OF(in->type);
  if (left < head) {
    return false;
  }
  const uint32_t length = (in->type == (DETENT_SAVED_GROUP | 4U)) ? detent_decode(in->next) : 0U;
  if (length > (left - head)) {
    return false;
  }
  in->value = in->next;
  in->next = &in->next[head + (size_t)length];
  return true;
}

/* Visits the next field or element of `outer` that the snapshot has, and takes its record. */
static inline bool detent_take_part(const detent_data_loader *loader, detent_load_level *outer,
                                    detent_load_level *inner) {
  detent_reader *const in = &outer->contents;
  const bool is_array = detent_is_array(outer->place.part);
  while (detent_visit_next(loader->parts, &outer->place, &inner->place)) {
    inner->named = is_array ? outer->named : inner->place.part;
    if (is_array ? detent_take_element(in) : detent_find(in, DETENT_READ(inner->place.part->key))) {
      outer->unread--;
      return true;
    }
    detent_note(loader, inner->named, DETENT_PART_DEFAULTED);
  }
  if (is_array ? (in->next != in->end) : (outer->unread != 0U)) {
    detent_note(loader, outer->named, DETENT_PART_DROPPED);
  }
  return false;
}

/* Loads the variable or the parameter `parts[index]` of `record`, which a refusal then names. */
static inline bool detent_load_data(detent_reader *in, const detent_data_loader *loader, unsigned index, void *record) {
  detent_load_level *const levels = loader->levels;
  unsigned depth = 0;
  levels[0].named = &loader->parts[index];
  detent_visit(&levels[0].place, levels[0].named, 0);
  if (!detent_find(in, DETENT_READ(levels[0].named->key))) {
    return true;
  }
  do {
    const detent_reader *const from = (depth == 0U) ? in : &levels[depth - 1U].contents;
    const detent_part *const part = levels[depth].place.part;
    const bool is_compound = detent_is_compound(part);
    if (is_compound ? !detent_open_part(from, &levels[depth])
                    : !loader->load_plain(from, part, &((uint8_t *)record)[levels[depth].place.offset])) {
      const bool is_gone = in->loading->refusal == DETENT_LOAD_MEMBER_GONE;
      return detent_refuse(in, is_gone ? DETENT_LOAD_MEMBER_GONE : DETENT_LOAD_UNFIT_VALUE);
    }
    depth += is_compound ? 1U : 0U;
    while ((depth > 0U) && !detent_take_part(loader, &levels[depth - 1U], &levels[depth])) {
      depth--;
    }
  } while (depth > 0U);
  return true;
}

/* Small processors would call their compiler's library for `%`. */
static inline size_t detent_remainder(size_t number, size_t divisor) {
  size_t rest = number;
  size_t multiple = divisor;
  while (multiple <= (rest / 2U)) {
    multiple *= 2U;
  }
  for (; multiple >= divisor; multiple /= 2U) {
    rest -= (rest >= multiple) ? multiple : 0U;
  }
  return rest;
}

/* How many bytes from `at` on within `outer` are alike in being saved or not; at least 1. */
static inline size_t detent_stretch(const detent_part *parts, const detent_part *outer, size_t at, bool *is_saved) {
  const detent_part *part = outer;
  size_t inside = at;
  while (detent_is_compound(part)) {
    const detent_part *const first = &parts[DETENT_READ(part->first)];
    const detent_part *holder = detent_is_array(part) ? first : NULL;
    size_t gap = DETENT_READ(part->size) - inside;
    for (size_t i = 0; (holder == NULL) && (i < DETENT_READ(part->count)); i++) {
      const size_t offset = DETENT_READ(first[i].offset);
      if (offset > inside) {
        gap = ((offset - inside) < gap) ? (offset - inside) : gap;
      } else {
        holder = ((inside - offset) < DETENT_READ(first[i].size)) ? &first[i] : NULL;
      }
    }
    if (holder == NULL) {
      *is_saved = false;
      return gap;
    }
    inside = detent_remainder(inside - DETENT_READ(holder->offset), DETENT_READ(holder->size));
    part = holder;
  }
  *is_saved = true;
  return DETENT_READ(part->size) - inside;
}

/* Copies what no snapshot holds of a variable: its pointers, and the members of C's structs that the spec leaves out.
 */
static inline void detent_keep_unsaved(const detent_part *parts, unsigned index, void *instance, const void *old) {
  const size_t offset = DETENT_READ(parts[index].offset);
  for (size_t at = 0; at < DETENT_READ(parts[index].size);) {
    bool is_saved = false;
    const size_t length = detent_stretch(parts, &parts[index], at, &is_saved);
    if (!is_saved) {
      detent_copy(&((uint8_t *)instance)[offset + at], &((const uint8_t *)old)[offset + at], length);
    }
    at += length;
  }
}

#endif
