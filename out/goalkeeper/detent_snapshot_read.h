/* Detent runtime: taking a snapshot's bytes apart into records, trusting none of them. */
#ifndef DETENT_SNAPSHOT_READ_H
#define DETENT_SNAPSHOT_READ_H

#include "detent_snapshot.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef struct {
  const uint8_t *bytes;
  size_t size;
} detent_span;

typedef struct {
  uint32_t key;
  unsigned kind;
  unsigned size;
  uint64_t value;
  detent_span contents; /* of a group */
} detent_entry;

static inline uint64_t detent_decode(const uint8_t *bytes, unsigned size) {
  uint64_t value = 0;
  for (unsigned i = size; i > 0U; i--) {
    value = (value << 8U) | bytes[i - 1U];
  }
  return value;
}

static inline bool detent_is_known_type(unsigned kind, unsigned size) {
  if ((kind == DETENT_SAVED_UNSIGNED) || (kind == DETENT_SAVED_SIGNED)) {
    return (size == 1U) || (size == 2U) || (size == 4U) || (size == 8U);
  }
  if (kind == DETENT_SAVED_FLOAT) {
    return (size == 4U) || (size == 8U);
  }
  if ((kind == DETENT_SAVED_NAME) || (kind == DETENT_SAVED_GROUP)) {
    return size == 4U;
  }
  return ((kind == DETENT_SAVED_BOOL) && (size == 1U)) || ((kind == DETENT_SAVED_MARK) && (size == 0U));
}

/* Takes the first record off `rest`. False, and `rest` as it was, if it does not start with a whole one. */
static inline bool detent_take_record(detent_span *rest, detent_entry *record) {
  if (rest->size < 5U) {
    return false;
  }
  record->key = (uint32_t)detent_decode(rest->bytes, 4);
  record->kind = rest->bytes[4] & 0xF0U;
  record->size = rest->bytes[4] & 0x0FU;
  const size_t head = 5U + (size_t)record->size;
  if (!detent_is_known_type(record->kind, record->size) || (rest->size < head)) {
    return false;
  }
  record->value = detent_decode(&rest->bytes[5], record->size);
  const uint64_t length = (record->kind == DETENT_SAVED_GROUP) ? record->value : 0U;
  if (length > (rest->size - head)) {
    return false;
  }
  record->contents.bytes = &rest->bytes[head];
  record->contents.size = (size_t)length;
  rest->bytes = &record->contents.bytes[record->contents.size];
  rest->size -= head + record->contents.size;
  return true;
}

static inline bool detent_is_all_records(detent_span span) {
  detent_entry record;
  while (span.size > 0U) {
    if (!detent_take_record(&span, &record)) {
      return false;
    }
  }
  return true;
}

/* Whether `group` is a group of records. */
static inline bool detent_is_list(const detent_entry *group) {
  return (group->kind == DETENT_SAVED_GROUP) && detent_is_all_records(group->contents);
}

/* Looks for `key` from `cursor` on, then from the start of `all`. Keys asked for in the order written are found at
   once. */
static inline bool detent_find_record(detent_span all, detent_span *cursor, uint32_t key, detent_entry *record) {
  detent_span rest = *cursor;
  size_t beyond = 0; /* the bytes after `rest` */
  for (unsigned pass = 0; pass < 2U; pass++) {
    while (detent_take_record(&rest, record)) {
      if (record->key == key) {
        cursor->bytes = rest.bytes;
        cursor->size = rest.size + beyond;
        return true;
      }
    }
    beyond = cursor->size;
    rest.bytes = all.bytes;
    rest.size = all.size - beyond;
  }
  return false;
}

/* Finds the records of a snapshot of the machine `machine`, if `bytes` start with an undamaged one. */
static inline bool detent_open_snapshot(const uint8_t *bytes, size_t size, uint32_t machine, detent_span *records) {
  const size_t least = DETENT_SNAPSHOT_RECORDS_AT + 4U;
  if ((bytes == NULL) || (size < least)) {
    return false;
  }
  const uint64_t length = detent_decode(&bytes[DETENT_SNAPSHOT_LENGTH_AT], 4);
  if ((detent_decode(bytes, 4) != DETENT_SNAPSHOT_MAGIC) ||
      (bytes[DETENT_SNAPSHOT_VERSION_AT] != DETENT_SNAPSHOT_VERSION) ||
      (detent_decode(&bytes[DETENT_SNAPSHOT_MACHINE_AT], 4) != machine) || (length < least) || (length > size)) {
    return false;
  }
  const size_t summed = (size_t)length - 4U;
  records->bytes = &bytes[DETENT_SNAPSHOT_RECORDS_AT];
  records->size = (size_t)length - least;
  return (detent_decode(&bytes[summed], 4) == detent_checksum(bytes, summed)) && detent_is_all_records(*records);
}

/* The place of `key` among `count` keys from `keys[first]` on, which are DETENT_ROM, or else `count`. */
static inline unsigned detent_find_key(const uint32_t *keys, unsigned first, unsigned count, uint64_t key) {
  unsigned index = 0;
  while ((index < count) && (DETENT_READ(keys[first + index]) != key)) {
    index++;
  }
  return index;
}

/* Gives an integer of any type to one of another, if that can hold its value. */
static inline bool detent_read_integer(const detent_entry *record, uint8_t *base, detent_place place, bool is_signed) {
  if ((record->kind != DETENT_SAVED_UNSIGNED) && (record->kind != DETENT_SAVED_SIGNED)) {
    return false;
  }
  const uint64_t all_ones = UINT64_MAX >> (64U - (8U * record->size));
  const bool is_negative = (record->kind == DETENT_SAVED_SIGNED) && (record->value > (all_ones >> 1U));
  const uint64_t magnitude = is_negative ? (record->value ^ all_ones) : record->value;
  const uint64_t most = UINT64_MAX >> ((64U - (8U * place.size)) + (is_signed ? 1U : 0U));
  detent_set(base, place, is_negative ? ~magnitude : magnitude);
  return (magnitude <= most) && (is_signed || !is_negative);
}

static inline bool detent_read_field(const detent_schema *schema, const detent_entry *record,
                                     const detent_saved_field *field, uint8_t *base) {
  if ((field->kind == DETENT_SAVED_UNSIGNED) || (field->kind == DETENT_SAVED_SIGNED)) {
    return detent_read_integer(record, base, field->place, field->kind == DETENT_SAVED_SIGNED);
  }
  uint64_t value = record->value;
  bool fits = record->size == field->place.size;
  if (field->kind == DETENT_SAVED_NAME) {
    value = detent_find_key(schema->members, field->first_member, field->member_count, record->value);
    fits = value < field->member_count;
  } else if (field->kind == DETENT_SAVED_BOOL) {
    fits = value <= 1U;
  }
  detent_set(base, field->place, value);
  return fits && (record->kind == field->kind);
}

#endif
