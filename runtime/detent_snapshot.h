/* Detent runtime: the parts of which a machine's `save` and `load` are made. Generated code calls only those that the
   machine's features need. None does arithmetic on more than 32 bits. */
#ifndef DETENT_SNAPSHOT_H
#define DETENT_SNAPSHOT_H

#include "detent_port.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* ---- The format ---- */

#define DETENT_SNAPSHOT_MAGIC UINT32_C(0x544E5444) /* "DTNT" */

/* Where the parts of the header lie. Records follow it, and the checksum follows them. */
enum {
  DETENT_SNAPSHOT_VERSION = 2,
  DETENT_SNAPSHOT_VERSION_AT = 4,
  DETENT_SNAPSHOT_MACHINE_AT = 5,
  DETENT_SNAPSHOT_LENGTH_AT = 9,
  DETENT_SNAPSHOT_RECORDS_AT = 13
};

/* The kind of a value: the high half of its type. The low half is its size. */
#define DETENT_SAVED_UNSIGNED 0x00U
#define DETENT_SAVED_SIGNED 0x10U
#define DETENT_SAVED_FLOAT 0x20U
#define DETENT_SAVED_BOOL 0x30U
#define DETENT_SAVED_NAME 0x40U
#define DETENT_SAVED_MARK 0x50U
#define DETENT_SAVED_GROUP 0x60U  /* the value counts the bytes that follow it */
#define DETENT_SAVED_REMARK 0x70U /* no part of the instance: it helps a later spec to place other records */
#define DETENT_KIND_OF(type) (0xF0U & (type))
#define DETENT_SIZE_OF(type) (0x0FU & (type))

/* The keys that do not come from a name. */
enum {
  DETENT_KEY_RESULT = 1,
  DETENT_KEY_FAULT_CODE,
  DETENT_KEY_ACTIVE,
  DETENT_KEY_STACK,
  DETENT_KEY_REQUESTS,
  DETENT_KEY_RAISED,
  DETENT_KEY_DEFERRED,
  DETENT_KEY_DELAYED,
  DETENT_KEY_TIME_LEFT,
  DETENT_KEY_MICROSECONDS,
  DETENT_KEY_PARENTS,
  DETENT_KEY_INSTANCE,
  DETENT_LAST_FIXED_KEY = 255
};

static inline void detent_encode(uint8_t *bytes, uint32_t word) {
  for (unsigned i = 0; i < 4U; i++) {
    bytes[i] = (uint8_t)(word >> (8U * i));
  }
}

static inline uint32_t detent_decode(const uint8_t *bytes) {
  uint32_t word = 0;
  for (unsigned i = 4; i > 0U; i--) {
    word = (word << 8U) | bytes[i - 1U];
  }
  return word;
}

/* CRC-32, as in zlib. */
static inline uint32_t detent_checksum(const uint8_t *bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < size; i++) {
    crc ^= bytes[i];
    for (unsigned bit = 0; bit < 8U; bit++) {
      crc = (crc >> 1U) ^ (((crc & 1U) != 0U) ? 0xEDB88320U : 0U);
    }
  }
  return ~crc;
}

/* ---- What a machine tells of itself. All of it is DETENT_ROM. ---- */

/* When a field means something. States that are never live together share storage, so only then may it be touched. */
#define DETENT_WHILE_ANY 0U     /* always */
#define DETENT_WHILE_LIVE 1U    /* its owner is active or suspended */
#define DETENT_WHILE_WORKING 2U /* that, and the machine has not faulted */

/* A field of the instance, which a state owns, or a parameter in a message, which an event owns. */
typedef struct {
  uint32_t key;
  const uint32_t *members; /* of an enum: their number, their keys, and the scope of those */
  unsigned offset;
  uint32_t traits; /* its owner, lifetime and type */
} detent_saved_field;

#define DETENT_FIELD(key, record, member, kind, members, owner, lifetime)                                              \
  {                                                                                                                    \
    (key), (members), offsetof(record, member),                                                                        \
        ((uint32_t)(owner) << 10U) | ((lifetime) << 8U) | (kind) | (uint32_t)sizeof(((record *)0)->member)             \
  }

/* A state's key and its facts, in the narrowest type that numbers the machine's states. */
#define DETENT_SAVED_STATE(type)                                                                                       \
  struct {                                                                                                             \
    uint32_t key;                                                                                                      \
    type facts[4];                                                                                                     \
  }
enum { DETENT_PARENT, DETENT_LAST /* state inside it, or itself */, DETENT_SLOT, DETENT_TRAITS };
enum { DETENT_IS_PARALLEL = 1, DETENT_IS_PUSHED = 2, DETENT_IS_SUCCESS = 4, DETENT_IS_FAILURE = 8 };

/* One of the targets of a state's `initial`. A state that has none begins in its first child. */
typedef struct {
  unsigned state;
  unsigned target;
} detent_saved_initial;

typedef struct {
  uint32_t key;
  unsigned region;
} detent_saved_memory;

/* A row's field, which has remarks. A key is 0 where there is no such remark. */
typedef struct {
  unsigned field;
  uint32_t synonym; /* names the field by the row's duration, in case the spelling of that changes */
  uint32_t remark;  /* of a flag: its state has a row that has fired; of a clock: its period */
  uint32_t period;
} detent_saved_row;

/* The keys that are looked up among each other. Each enum has a later even number, and an event's parameters have the
   event's key. One more than a scope holds for version 1 alone. */
enum { DETENT_OF_RECORDS = 0, DETENT_OF_STATES = 2, DETENT_OF_EVENTS = 4, DETENT_OF_MACHINES = 6 };

/* An old name. These are sorted by `from`. */
typedef struct {
  uint32_t from;
  uint32_t to;
  uint32_t scope;
} detent_rename;

/* The hierarchy. Its root follows the last state, and also stands for "no state". Each function takes this as a
   parameter of its own, so that the compiler can fold the only one in a file into the code. */
typedef struct {
  const void *states;
  const detent_saved_initial *initials;
  const detent_saved_field *fields; /* left out if none belongs to a state */
  const detent_saved_memory *memories;
  unsigned root;
  unsigned slot_count;
  unsigned initial_count;
  unsigned field_count;
  unsigned memory_count;
  uint8_t state_size;
  uint8_t slot_size;
} detent_schema;

static inline unsigned detent_field_type(const detent_saved_field *field) {
  return (unsigned)(DETENT_READ(field->traits) & 0xFFU);
}

static inline unsigned detent_field_lifetime(const detent_saved_field *field) {
  return (unsigned)((DETENT_READ(field->traits) >> 8U) & 3U);
}

static inline unsigned detent_field_owner(const detent_saved_field *field) {
  return (unsigned)(DETENT_READ(field->traits) >> 10U);
}

static inline unsigned detent_root(const detent_schema *schema) {
  return DETENT_READ(schema->root);
}

static inline const void *detent_state_row(const detent_schema *schema, unsigned state, size_t offset) {
  const uint8_t *const rows = DETENT_READ(schema->states);
  return &rows[((size_t)state * (4U + (4U * (size_t)DETENT_READ(schema->state_size)))) + offset];
}

static inline uint32_t detent_state_key(const detent_schema *schema, unsigned state) {
  const uint32_t *const key = detent_state_row(schema, state, 0);
  return DETENT_READ(*key);
}

static inline unsigned detent_fact(const detent_schema *schema, unsigned state, unsigned fact) {
  const void *const facts = detent_state_row(schema, state, 4);
  const unsigned size = DETENT_READ(schema->state_size);
  if (size == 1U) {
    return DETENT_READ(((const uint8_t *)facts)[fact]);
  }
  return (size == 2U) ? DETENT_READ(((const uint16_t *)facts)[fact])
                      : (unsigned)DETENT_READ(((const uint32_t *)facts)[fact]);
}

static inline unsigned detent_parent(const detent_schema *schema, unsigned state) {
  return detent_fact(schema, state, DETENT_PARENT);
}

static inline bool detent_state_has(const detent_schema *schema, unsigned state, unsigned trait) {
  return (detent_fact(schema, state, DETENT_TRAITS) & trait) != 0U;
}

/* The result that a final state stands for, or else DETENT_RUNNING. */
static inline unsigned detent_ending(const detent_schema *schema, unsigned state) {
  return detent_fact(schema, state, DETENT_TRAITS) / (unsigned)DETENT_IS_SUCCESS;
}

/* The state that has `key`, or the root if there is none. */
static inline unsigned detent_state_with_key(const detent_schema *schema, uint32_t key) {
  unsigned state = 0;
  while ((state < detent_root(schema)) && (detent_state_key(schema, state) != key)) {
    state++;
  }
  return state;
}

/* The place of `key` among `count` keys, or else `count`. */
static inline unsigned detent_key_index(const uint32_t *keys, unsigned count, uint32_t key) {
  unsigned index = 0;
  while ((index < count) && (DETENT_READ(keys[index]) != key)) {
    index++;
  }
  return index;
}

/* ---- An instance's memory ---- */

/* Where the target keeps the byte of a number that a snapshot has at `index`. */
static inline unsigned detent_byte_at(unsigned index, unsigned size) {
  const uint16_t one = 1;
  return (*(const unsigned char *)&one == 1U) ? index : (size - 1U - index);
}

/* An item of an array of unsigned numbers of `size` bytes. */
static inline unsigned detent_get(const void *items, unsigned index, unsigned size) {
  if (size == 1U) {
    return ((const uint8_t *)items)[index];
  }
  return (size == 2U) ? ((const uint16_t *)items)[index] : (unsigned)((const uint32_t *)items)[index];
}

static inline void detent_set(void *items, unsigned index, unsigned size, unsigned number) {
  if (size == 1U) {
    ((uint8_t *)items)[index] = (uint8_t)number;
  } else if (size == 2U) {
    ((uint16_t *)items)[index] = (uint16_t)number;
  } else {
    ((uint32_t *)items)[index] = number;
  }
}

/* What the slot of `state` holds. `slots` are the machine's own, or those of a frame of its stack. */
static inline unsigned detent_innermost(const detent_schema *schema, const void *slots, unsigned state) {
  return detent_get(slots, detent_fact(schema, state, DETENT_SLOT), DETENT_READ(schema->slot_size));
}

static inline void detent_make_innermost(const detent_schema *schema, void *slots, unsigned state) {
  detent_set(slots, detent_fact(schema, state, DETENT_SLOT), DETENT_READ(schema->slot_size), state);
}

static inline bool detent_slots_hold(const detent_schema *schema, const void *slots, unsigned state) {
  const unsigned innermost = detent_innermost(schema, slots, state);
  return ((state == detent_root(schema)) || (innermost >= state)) &&
         (innermost <= detent_fact(schema, state, DETENT_LAST));
}

/* ---- Saving ---- */

typedef struct {
  uint8_t *next;
  size_t room;
  bool has_failed;
  bool is_faulted; /* the machine */
} detent_writer;

static inline void detent_save_byte(detent_writer *out, unsigned byte) {
  if (out->room == 0U) {
    out->has_failed = true;
  } else {
    *out->next = (uint8_t)byte;
    out->next = &out->next[1];
    out->room--;
  }
}

static inline void detent_save_bytes(detent_writer *out, uint32_t number, unsigned size) {
  for (unsigned i = 0; i < size; i++) {
    detent_save_byte(out, (unsigned)(number >> (8U * i)));
  }
}

/* A record of four bytes or fewer. */
static inline void detent_save_record(detent_writer *out, uint32_t key, unsigned type, uint32_t number) {
  detent_save_bytes(out, key, 4);
  detent_save_byte(out, type);
  detent_save_bytes(out, number, DETENT_SIZE_OF(type));
}

/* Answers where the group's contents start, for detent_save_close. */
static inline uint8_t *detent_save_open(detent_writer *out, uint32_t key) {
  detent_save_record(out, key, DETENT_SAVED_GROUP | 4U, 0);
  return out->next;
}

static inline void detent_save_close(const detent_writer *out, uint8_t *start) {
  if (!out->has_failed) {
    detent_encode(&start[-4], (uint32_t)(out->next - start));
  }
}

/* Takes in the snapshot that a hosted machine or a member has written at `next`. */
static inline void detent_save_guest(detent_writer *out, size_t written) {
  if (written == 0U) {
    out->has_failed = true;
  } else {
    out->next = &out->next[written];
    out->room -= written;
  }
}

static inline void detent_save_begin(detent_writer *out, uint32_t machine, void *buffer, size_t size) {
  out->next = buffer;
  out->room = (buffer != NULL) ? size : 0U;
  out->has_failed = false;
  out->is_faulted = false;
  detent_save_bytes(out, DETENT_SNAPSHOT_MAGIC, 4);
  detent_save_byte(out, DETENT_SNAPSHOT_VERSION);
  detent_save_bytes(out, machine, 4);
  detent_save_bytes(out, 0, 4);
}

/* Answers the snapshot's length, or 0 if it could not be written. */
static inline size_t detent_save_end(detent_writer *out, void *buffer) {
  if (out->has_failed || (out->room < 4U)) {
    return 0;
  }
  uint8_t *const bytes = buffer;
  const size_t summed = (size_t)(out->next - bytes);
  detent_encode(&bytes[DETENT_SNAPSHOT_LENGTH_AT], (uint32_t)summed + 4U);
  detent_encode(out->next, detent_checksum(bytes, summed));
  return summed + 4U;
}

static inline void detent_save_result(detent_writer *out, detent_result result, int32_t fault_code) {
  if (result != (unsigned)DETENT_RUNNING) {
    detent_save_record(out, DETENT_KEY_RESULT, DETENT_SAVED_UNSIGNED | 1U, result);
  }
  if (result == (unsigned)DETENT_FAULTED) {
    out->is_faulted = true;
    detent_save_record(out, DETENT_KEY_FAULT_CODE, DETENT_SAVED_SIGNED | 4U, (uint32_t)fault_code);
  }
}

static inline void detent_save_slots(detent_writer *out, const detent_schema *schema, uint32_t key, const void *slots) {
  uint8_t *const start = detent_save_open(out, key);
  for (unsigned slot = 0; slot < DETENT_READ(schema->slot_count); slot++) {
    const unsigned state = detent_get(slots, slot, DETENT_READ(schema->slot_size));
    if (state != detent_root(schema)) {
      const unsigned ending = detent_ending(schema, state);
      const unsigned type = (ending == 0U) ? DETENT_SAVED_MARK : (DETENT_SAVED_UNSIGNED | 1U);
      detent_save_record(out, detent_state_key(schema, state), type, ending);
    }
  }
  detent_save_close(out, start);
}

static inline void detent_save_memory(detent_writer *out, const detent_schema *schema, const void *memory) {
  const detent_saved_memory *const memories = DETENT_READ(schema->memories);
  for (unsigned i = 0; i < DETENT_READ(schema->memory_count); i++) {
    const unsigned child = detent_get(memory, i, DETENT_READ(schema->state_size));
    if (child != detent_root(schema)) {
      detent_save_record(out, DETENT_READ(memories[i].key), DETENT_SAVED_NAME | 4U, detent_state_key(schema, child));
    }
  }
}

/* One function for each kind of field. */

static inline void detent_save_integer(detent_writer *out, uint32_t key, unsigned type, const void *value) {
  const unsigned size = DETENT_SIZE_OF(type);
  detent_save_bytes(out, key, 4);
  detent_save_byte(out, type);
  for (unsigned i = 0; i < size; i++) {
    detent_save_byte(out, ((const uint8_t *)value)[detent_byte_at(i, size)]);
  }
}

/* Processors disagree on the bits of a NaN, so all are saved as one. This mends the float just written. */
static inline void detent_unify_nan(const detent_writer *out, unsigned type) {
  if (!out->has_failed) {
    const bool is_double = DETENT_SIZE_OF(type) == 8U;
    uint8_t *const high = &out->next[-4];
    uint8_t *const low = is_double ? &high[-4] : high;
    const uint32_t magnitude =
        (detent_decode(high) & 0x7FFFFFFFU) | ((is_double && (detent_decode(low) != 0U)) ? 1U : 0U);
    if (magnitude > (is_double ? 0x7FF00000U : 0x7F800000U)) {
      detent_encode(low, 0);
      detent_encode(high, is_double ? 0x7FF80000U : 0x7FC00000U);
    }
  }
}

static inline void detent_save_float(detent_writer *out, uint32_t key, unsigned type, const void *value) {
  detent_save_integer(out, key, type, value);
  detent_unify_nan(out, type);
}

static inline void detent_save_bool(detent_writer *out, uint32_t key, const void *value) {
  detent_save_record(out, key, DETENT_SAVED_BOOL | 1U, (detent_get(value, 0, sizeof(bool)) != 0U) ? 1U : 0U);
}

static inline void detent_save_name(detent_writer *out, uint32_t key, unsigned type, const void *value,
                                    const uint32_t *members) {
  const unsigned member = detent_get(value, 0, DETENT_SIZE_OF(type));
  if (member < DETENT_READ(members[0])) {
    detent_save_record(out, key, DETENT_SAVED_NAME | 4U, DETENT_READ(members[member + 1U]));
  } else {
    /* No name stands for this value. A fault excuses it, since it may have cut an entry short. */
    out->has_failed = out->has_failed || !out->is_faulted;
  }
}

static inline const detent_saved_field *detent_row_field(const detent_schema *schema, const detent_saved_row *row) {
  const detent_saved_field *const fields = DETENT_READ(schema->fields);
  return &fields[DETENT_READ(row->field)];
}

static inline bool detent_is_flag(const detent_saved_field *field) {
  return DETENT_KIND_OF(detent_field_type(field)) == DETENT_SAVED_BOOL;
}

static inline bool detent_has_fired(const detent_saved_field *field, const void *instance) {
  return detent_is_flag(field) &&
         (detent_get(&((const uint8_t *)instance)[DETENT_READ(field->offset)], 0, sizeof(bool)) != 0U);
}

static inline void detent_save_remarks(detent_writer *out, const detent_schema *schema, const detent_saved_row *row,
                                       const void *instance) {
  const detent_saved_field *const field = detent_row_field(schema, row);
  const uint32_t remark = DETENT_READ(row->remark);
  if (DETENT_READ(row->synonym) != 0U) {
    detent_save_record(out, DETENT_READ(row->synonym), DETENT_SAVED_REMARK | 4U, DETENT_READ(field->key));
  }
  if ((remark != 0U) && (!detent_is_flag(field) || detent_has_fired(field, instance))) {
    detent_save_record(out, remark, DETENT_SAVED_REMARK | (detent_is_flag(field) ? 0U : 4U), DETENT_READ(row->period));
  }
}

/* ---- Taking the bytes apart, trusting none of them ---- */

/* What all readers of one snapshot share. */
typedef struct {
  const detent_rename *renames;
  unsigned rename_count;
  unsigned version;
  detent_finding_kind refusal; /* if it comes to one */
  uint32_t culprit;
  const uint8_t *instance; /* if that is a member: the value of the group that it refused, or null */
} detent_loading;

/* A run of records, and the one that was last taken from it. */
typedef struct {
  detent_loading *loading;
  uint32_t scope;
  const uint8_t *first;
  const uint8_t *next;
  const uint8_t *end;
  uint32_t key;
  unsigned type;
  const uint8_t *value;
} detent_reader;

/* Notes why the record last taken cannot be loaded, and answers false. */
static inline bool detent_refuse(const detent_reader *in, detent_finding_kind why) {
  in->loading->refusal = why;
  in->loading->culprit = in->key;
  return false;
}

/* Notes why the member with `key` cannot be loaded, and answers false. */
static inline bool detent_refuse_member(detent_reader *in, uint32_t key, detent_finding_kind why) {
  in->key = key;
  return detent_refuse(in, why);
}

/* What the spec now calls the thing whose key is at `bytes`. Every key of a snapshot is read here. */
static inline uint32_t detent_read_key(const detent_loading *loading, uint32_t scope, const uint8_t *bytes) {
  const uint32_t key = detent_decode(bytes);
  const detent_rename *const renames = loading->renames;
  unsigned low = 0;
  for (unsigned high = loading->rename_count; low < high;) {
    const unsigned middle = low + ((high - low) / 2U);
    if (DETENT_READ(renames[middle].from) < key) {
      low = middle + 1U;
    } else {
      high = middle;
    }
  }
  for (; (low < loading->rename_count) && (DETENT_READ(renames[low].from) == key); low++) {
    if ((DETENT_READ(renames[low].scope) - scope) <= ((loading->version == 1U) ? 1U : 0U)) {
      return DETENT_READ(renames[low].to);
    }
  }
  return key;
}

static inline bool detent_is_known_type(unsigned type) {
  /* For each kind, a bit for each size that it may have. */
  static const DETENT_ROM uint16_t sizes[8] = {0x116, 0x116, 0x110, 0x002, 0x010, 0x001, 0x010, 0x011};
  return (type < 0x80U) && ((((unsigned)DETENT_READ(sizes[type >> 4U]) >> DETENT_SIZE_OF(type)) & 1U) != 0U);
}

/* Takes the next record. False if no whole one follows. */
static inline bool detent_take(detent_reader *in) {
  const uint8_t *const record = in->next;
  const size_t left = (size_t)(in->end - record);
  if (left < 5U) {
    return false;
  }
  in->key = detent_read_key(in->loading, in->scope, record);
  in->type = record[4];
  in->value = &record[5];
  const size_t head = 5U + (size_t)DETENT_SIZE_OF(in->type);
  if (!detent_is_known_type(in->type) || (left < head)) {
    return false;
  }
  const uint32_t length = (in->type == (DETENT_SAVED_GROUP | 4U)) ? detent_decode(in->value) : 0U;
  if (length > (left - head)) {
    return false;
  }
  in->next = &record[head + (size_t)length];
  return true;
}

/* Goes once round from the record last taken, so keys that are asked for in the order written are found at once. */
static inline bool detent_find(detent_reader *in, uint32_t key) {
  const uint8_t *const start = in->next;
  do {
    if (!detent_take(in)) {
      in->next = in->first;
    } else if (in->key == key) {
      return true;
    }
  } while (in->next != start);
  return false;
}

/* Starts on the bytes from `first` to `end`. False unless they are all records. */
static inline bool detent_open(detent_reader *in, const uint8_t *first, const uint8_t *end) {
  in->first = first;
  in->next = first;
  in->end = end;
  while (detent_take(in)) {
  }
  const bool is_whole = in->next == end;
  in->next = first;
  return is_whole;
}

/* Starts on the contents of the record last taken from `in`, if that is a group of records. */
static inline bool detent_open_group(const detent_reader *in, uint32_t scope, detent_reader *group) {
  group->loading = in->loading;
  group->scope = scope;
  return (in->type == (DETENT_SAVED_GROUP | 4U)) && detent_open(group, &in->value[4], in->next);
}

/* A list that is absent is empty. */
static inline bool detent_open_list(detent_reader *in, uint32_t key, uint32_t scope, detent_reader *list) {
  list->loading = in->loading;
  list->scope = scope;
  return detent_find(in, key) ? detent_open_group(in, scope, list) : detent_open(list, in->end, in->end);
}

/* Starts on the instances of a member, each of which is a group that holds a snapshot. */
static inline bool detent_open_instances(detent_reader *in, uint32_t key, detent_reader *list) {
  bool is_sound = detent_open_list(in, key, DETENT_OF_RECORDS, list);
  while (is_sound && detent_take(list)) {
    is_sound = (list->key == (uint32_t)DETENT_KEY_INSTANCE) && (list->type == (DETENT_SAVED_GROUP | 4U));
  }
  if (is_sound) {
    list->next = list->first;
  }
  return is_sound || detent_refuse_member(in, key, DETENT_LOAD_IMPOSSIBLE);
}

/* Starts on records that this program has just written. */
static inline bool detent_open_own(detent_reader *in, detent_loading *loading, const uint8_t *first,
                                   const uint8_t *end) {
  loading->renames = NULL;
  loading->rename_count = 0;
  loading->version = DETENT_SNAPSHOT_VERSION;
  loading->refusal = DETENT_LOAD_IMPOSSIBLE;
  in->loading = loading;
  in->scope = DETENT_OF_RECORDS;
  return detent_open(in, first, end);
}

/* For the lists that the machine lacks. */
static inline bool detent_is_empty(detent_reader *in, uint32_t key) {
  detent_reader list;
  return detent_open_list(in, key, DETENT_OF_EVENTS, &list) &&
         ((list.first == list.end) || detent_refuse(in, DETENT_LOAD_NO_ROOM));
}

/* Starts on a snapshot of `machine`, if the buffer begins with an undamaged one. `loading` must have its renames. */
static inline bool detent_open_snapshot(detent_reader *in, detent_loading *loading, uint32_t machine,
                                        const void *buffer, size_t size) {
  const uint8_t *const bytes = buffer;
  const size_t least = (size_t)DETENT_SNAPSHOT_RECORDS_AT + 4U;
  in->loading = loading;
  in->scope = DETENT_OF_RECORDS;
  loading->refusal = DETENT_LOAD_DAMAGED;
  loading->culprit = 0;
  if ((bytes == NULL) || (size < least) || (detent_decode(bytes) != DETENT_SNAPSHOT_MAGIC)) {
    return false;
  }
  const uint32_t length = detent_decode(&bytes[DETENT_SNAPSHOT_LENGTH_AT]);
  const size_t summed = (size_t)length - 4U;
  loading->version = bytes[DETENT_SNAPSHOT_VERSION_AT];
  if ((length < least) || (length > size) || (detent_decode(&bytes[summed]) != detent_checksum(bytes, summed)) ||
      (loading->version == 0U)) {
    return false;
  }
  in->key = detent_read_key(loading, DETENT_OF_MACHINES, &bytes[DETENT_SNAPSHOT_MACHINE_AT]);
  if (loading->version > (unsigned)DETENT_SNAPSHOT_VERSION) {
    return detent_refuse(in, DETENT_LOAD_NEWER_FORMAT);
  }
  if (in->key != machine) {
    return detent_refuse(in, DETENT_LOAD_OTHER_MACHINE);
  }
  loading->refusal = DETENT_LOAD_IMPOSSIBLE; /* unless a later step knows better */
  return detent_open(in, &bytes[DETENT_SNAPSHOT_RECORDS_AT], &bytes[summed]);
}

/* ---- Loading into a newly initialised instance ----
   The step trusts an instance, so whatever it relies on is checked. A function that answers false leaves one that is
   fit only to be thrown away. */

/* One function for each kind of field, here or in detent_convert.h. Each gives it the value of the record last taken,
   if it can hold that. */

static inline bool detent_load_integer(const detent_reader *in, unsigned type, void *value) {
  if (in->type >= DETENT_SAVED_FLOAT) {
    return false;
  }
  const unsigned saved_size = DETENT_SIZE_OF(in->type);
  const unsigned size = DETENT_SIZE_OF(type);
  const unsigned sign = ((in->type >= DETENT_SAVED_SIGNED) && (in->value[saved_size - 1U] >= 0x80U)) ? 0xFFU : 0U;
  unsigned highest = 0;
  for (unsigned i = 0; i < 8U; i++) {
    const unsigned byte = (i < saved_size) ? in->value[i] : sign;
    if (i < size) {
      ((uint8_t *)value)[detent_byte_at(i, size)] = (uint8_t)byte;
      highest = byte;
    } else if (byte != sign) {
      return false;
    }
  }
  return (((type >= DETENT_SAVED_SIGNED) ? (highest ^ sign) : sign) & 0x80U) == 0U;
}

static inline bool detent_load_bool(const detent_reader *in, void *value) {
  if ((in->type != (DETENT_SAVED_BOOL | 1U)) || (in->value[0] > 1U)) {
    return false;
  }
  detent_set(value, 0, sizeof(bool), in->value[0]);
  return true;
}

static inline bool detent_load_name(const detent_reader *in, unsigned type, void *value, const uint32_t *members) {
  if (in->type != (DETENT_SAVED_NAME | 4U)) {
    return false;
  }
  const unsigned count = (unsigned)DETENT_READ(members[0]);
  const uint32_t key = detent_read_key(in->loading, DETENT_READ(members[count + 1U]), in->value);
  const unsigned member = detent_key_index(&members[1], count, key);
  detent_set(value, 0, DETENT_SIZE_OF(type), member);
  return (member < count) || detent_refuse(in, DETENT_LOAD_MEMBER_GONE);
}

/* A detent_result or a detent_how. */
static inline bool detent_load_constant(const detent_reader *in, uint8_t *value, unsigned most) {
  return (in->type < DETENT_SAVED_SIGNED) && detent_load_integer(in, DETENT_SAVED_UNSIGNED | 1U, value) &&
         (*value <= most);
}

/* `fault_code` is null for a machine that cannot fault. */
static inline bool detent_load_result(detent_reader *in, detent_result *result, bool can_end, int32_t *fault_code) {
  if (detent_find(in, DETENT_KEY_RESULT) && !detent_load_constant(in, result, DETENT_FAULTED)) {
    return false;
  }
  if (*result != (unsigned)DETENT_FAULTED) {
    return can_end || (*result == (unsigned)DETENT_RUNNING);
  }
  return (fault_code != NULL) && detent_find(in, DETENT_KEY_FAULT_CODE) &&
         detent_load_integer(in, DETENT_SAVED_SIGNED | 4U, fault_code);
}

/* Fills `slots` from the group last taken from `in`. Children of one region share a slot, so only one can be there. */
static inline bool detent_load_marks(const detent_reader *in, const detent_schema *schema, void *slots) {
  detent_reader marks;
  if (!detent_open_group(in, DETENT_OF_STATES, &marks)) {
    return false;
  }
  for (unsigned slot = 0; slot < DETENT_READ(schema->slot_count); slot++) {
    detent_set(slots, slot, DETENT_READ(schema->slot_size), detent_root(schema));
  }
  while (detent_take(&marks)) {
    const unsigned state = detent_state_with_key(schema, marks.key);
    const bool was_final = marks.type == (DETENT_SAVED_UNSIGNED | 1U);
    if (state == detent_root(schema)) {
      return detent_refuse(&marks, DETENT_LOAD_STATE_GONE);
    }
    if ((!was_final && (marks.type != DETENT_SAVED_MARK)) ||
        (detent_innermost(schema, slots, state) != detent_root(schema))) {
      return detent_refuse(&marks, DETENT_LOAD_IMPOSSIBLE);
    }
    if ((in->loading->version > 1U) && (detent_ending(schema, state) != (was_final ? marks.value[0] : 0U))) {
      return detent_refuse(&marks, DETENT_LOAD_FINAL_CHANGED);
    }
    detent_make_innermost(schema, slots, state);
  }
  return true;
}

/* Version 1 does not say which states were final, but a machine that runs is in none of its own. */
static inline bool detent_may_run(detent_reader *in, const detent_schema *schema, const void *slots) {
  const unsigned root = detent_root(schema);
  const unsigned state = detent_innermost(schema, slots, root);
  in->key = detent_state_key(schema, state);
  return (detent_ending(schema, state) == 0U) || (detent_parent(schema, state) != root) ||
         detent_state_has(schema, root, DETENT_IS_PARALLEL) || detent_refuse(in, DETENT_LOAD_FINAL_CHANGED);
}

/* Whether the states that had fields, around the innermost ones, still exist. A new name would start them afresh. */
static inline bool detent_has_parents(detent_reader *in, const detent_schema *schema) {
  detent_reader marks;
  bool is_sound = detent_open_list(in, DETENT_KEY_PARENTS, DETENT_OF_STATES, &marks);
  while (is_sound && detent_take(&marks)) {
    is_sound = (detent_state_with_key(schema, marks.key) != detent_root(schema)) ||
               detent_refuse(&marks, DETENT_LOAD_STATE_GONE);
  }
  return is_sound;
}

/* Variables hold times too, so another unit cannot be converted. Version 1 does not say its unit. */
static inline bool detent_has_clock(detent_reader *in, bool counts_microseconds) {
  const bool agrees = detent_find(in, DETENT_KEY_MICROSECONDS) == counts_microseconds;
  in->key = 0;
  return agrees || (in->loading->version == 1U) || detent_refuse(in, DETENT_LOAD_OTHER_CLOCK);
}

/* Whether the snapshot remembers a child of a state that it marks as innermost, which then was no leaf. */
static inline bool detent_shows_child(detent_reader *in, const detent_schema *schema, const void *slots) {
  const detent_saved_memory *const memories = DETENT_READ(schema->memories);
  bool is_shown = false;
  for (unsigned i = 0; !is_shown && (i < DETENT_READ(schema->memory_count)); i++) {
    const unsigned region = DETENT_READ(memories[i].region);
    is_shown = (region != detent_root(schema)) && (detent_innermost(schema, slots, region) == region) &&
               detent_find(in, DETENT_READ(memories[i].key));
  }
  return is_shown;
}

/* Activates the states below `top` down to `target`, which the spec has gained. False if the snapshot knows better:
   it holds a field that one of them has only while it is live. */
static inline bool detent_load_gain(detent_reader *in, const detent_schema *schema, void *slots, unsigned top,
                                    unsigned target) {
  const detent_saved_field *const fields = DETENT_READ(schema->fields);
  for (unsigned state = target; state != top; state = detent_parent(schema, state)) {
    if (!detent_slots_hold(schema, slots, state)) {
      detent_make_innermost(schema, slots, state);
    }
    for (unsigned i = 0; i < DETENT_READ(schema->field_count); i++) {
      if ((detent_field_owner(&fields[i]) == state) && (detent_field_lifetime(&fields[i]) != DETENT_WHILE_ANY) &&
          detent_find(in, DETENT_READ(fields[i].key))) {
        return false;
      }
    }
  }
  return true;
}

/* Goes on down from the innermost state in the slot of `outer` to a leaf, through children that the spec has gained. */
static inline bool detent_load_children(detent_reader *in, const detent_schema *schema, void *slots, unsigned outer) {
  const detent_saved_initial *const initials = DETENT_READ(schema->initials);
  unsigned state = detent_innermost(schema, slots, outer);
  while ((state != detent_root(schema)) && (detent_fact(schema, state, DETENT_LAST) != state)) {
    for (unsigned i = 0; i < DETENT_READ(schema->initial_count); i++) {
      if ((DETENT_READ(initials[i].state) == state) &&
          !detent_load_gain(in, schema, slots, state, DETENT_READ(initials[i].target))) {
        return false;
      }
    }
    if ((detent_innermost(schema, slots, state) == state) && !detent_load_gain(in, schema, slots, state, state + 1U)) {
      return false;
    }
    state = detent_innermost(schema, slots, state);
  }
  return true;
}

/* Whether all the states around each innermost one are active, and none is innermost itself. A parallel state shares
   the slot of its first region, which is new if that is empty. */
static inline bool detent_load_ancestors(detent_reader *in, const detent_schema *schema, void *slots) {
  const unsigned root = detent_root(schema);
  bool is_sound = true;
  for (unsigned slot = 0; slot < DETENT_READ(schema->slot_count); slot++) {
    unsigned state = detent_get(slots, slot, DETENT_READ(schema->slot_size));
    while (is_sound && (state != root)) {
      state = detent_parent(schema, state);
      const unsigned held = detent_innermost(schema, slots, state);
      is_sound = (held == root) ? detent_load_gain(in, schema, slots, state, (state == root) ? 0U : (state + 1U))
                                : ((held != state) && detent_slots_hold(schema, slots, state));
    }
  }
  return is_sound;
}

/* Goes on down to a leaf in every region, those that the spec has gained included. */
static inline bool detent_load_regions(detent_reader *in, const detent_schema *schema, void *slots) {
  bool is_sound = true;
  for (unsigned state = 0; is_sound && (state < detent_root(schema)); state++) {
    const unsigned parent = detent_parent(schema, state);
    if (detent_state_has(schema, parent, DETENT_IS_PARALLEL) && detent_slots_hold(schema, slots, parent) &&
        !detent_slots_hold(schema, slots, state)) {
      is_sound = detent_load_gain(in, schema, slots, parent, state);
    }
    is_sound = is_sound && detent_load_children(in, schema, slots, state);
  }
  return is_sound;
}

/* The saved branch of a push, or the outermost of the parents that it has gained apart from what it suspended. */
static inline unsigned detent_pushed_branch(const detent_schema *schema, const void *suspended, uint32_t key) {
  unsigned branch = detent_state_with_key(schema, key);
  while ((detent_parent(schema, branch) != detent_root(schema)) &&
         !detent_slots_hold(schema, suspended, detent_parent(schema, branch))) {
    branch = detent_parent(schema, branch);
  }
  return branch;
}

/* The sibling of `branch` that a frame suspends, or the root if no push could have made the frame. There is none
   inside a parallel state. */
static inline unsigned detent_suspended_sibling(const detent_schema *schema, const void *suspended, unsigned branch) {
  const unsigned root = detent_root(schema);
  unsigned sibling = detent_innermost(schema, suspended, root);
  while ((sibling != root) && (detent_parent(schema, sibling) != detent_parent(schema, branch))) {
    sibling = detent_parent(schema, sibling);
  }
  bool is_sound = detent_state_has(schema, branch, DETENT_IS_PUSHED);
  for (unsigned state = branch; state != root; state = detent_parent(schema, state)) {
    is_sound = is_sound && !detent_state_has(schema, detent_parent(schema, state), DETENT_IS_PARALLEL);
  }
  return is_sound ? sibling : root;
}

/* Makes `entry` remember `saved`, or the parent that it has gained, whose own entry leads on to it. A region's entry
   comes before those of the regions inside it. False if the state lies outside the entry's region. */
static inline bool detent_remember(const detent_schema *schema, void *memory, unsigned entry, unsigned saved) {
  const detent_saved_memory *const memories = DETENT_READ(schema->memories);
  const unsigned count = DETENT_READ(schema->memory_count);
  for (unsigned child = saved; child != detent_root(schema); child = detent_parent(schema, child)) {
    unsigned holder = entry;
    while ((holder < count) && (DETENT_READ(memories[holder].region) != detent_parent(schema, child))) {
      holder++;
    }
    if (holder < count) {
      detent_set(memory, holder, DETENT_READ(schema->state_size), child);
    }
    if (holder == entry) {
      return true;
    }
  }
  return saved == detent_root(schema); /* a child that no longer exists is forgotten */
}

static inline bool detent_load_memory(detent_reader *in, const detent_schema *schema, void *memory) {
  const detent_saved_memory *const memories = DETENT_READ(schema->memories);
  bool is_sound = true;
  for (unsigned i = 0; is_sound && (i < DETENT_READ(schema->memory_count)); i++) {
    is_sound =
        !detent_find(in, DETENT_READ(memories[i].key)) ||
        ((in->type == (DETENT_SAVED_NAME | 4U)) &&
         detent_remember(schema, memory, i,
                         detent_state_with_key(schema, detent_read_key(in->loading, DETENT_OF_STATES, in->value)))) ||
        detent_refuse(in, DETENT_LOAD_IMPOSSIBLE);
  }
  return is_sound;
}

/* Takes the record that a synonym stands for, unless that belongs to another field. */
static inline bool detent_find_synonym(detent_reader *in, const detent_schema *schema, const detent_saved_row *row) {
  const detent_saved_field *const fields = DETENT_READ(schema->fields);
  const uint32_t synonym = DETENT_READ(row->synonym);
  if ((synonym == 0U) || !detent_find(in, synonym) || (in->type != (DETENT_SAVED_REMARK | 4U))) {
    return false;
  }
  const uint32_t key = detent_read_key(in->loading, DETENT_OF_RECORDS, in->value);
  for (unsigned i = 0; i < DETENT_READ(schema->field_count); i++) {
    if (DETENT_READ(fields[i].key) == key) {
      return false;
    }
  }
  return detent_find(in, key);
}

/* Follows a row whose duration is spelt otherwise now. A clock owes one firing at most to a period that it never had.
 */
static inline bool detent_load_row(detent_reader *in, const detent_schema *schema, const detent_saved_row *row,
                                   void *instance) {
  const detent_saved_field *const field = detent_row_field(schema, row);
  void *const value = &((uint8_t *)instance)[DETENT_READ(field->offset)];
  if (!detent_find(in, DETENT_READ(field->key))) {
    return !detent_find_synonym(in, schema, row) ||
           (detent_is_flag(field) ? detent_load_bool(in, value)
                                  : detent_load_integer(in, detent_field_type(field), value));
  }
  if (!detent_is_flag(field) && (in->loading->version > 1U)) {
    const uint32_t period = DETENT_READ(row->period);
    const bool is_same = detent_find(in, DETENT_READ(row->remark)) && (in->type == (DETENT_SAVED_REMARK | 4U)) &&
                         (detent_decode(in->value) == period);
    if (DETENT_SIZE_OF(detent_field_type(field)) == sizeof(uint64_t)) {
      uint64_t *const clock = value;
      *clock = (is_same || (*clock < period)) ? *clock : period;
    } else {
      uint32_t *const clock = value;
      *clock = (is_same || (*clock < period)) ? *clock : period;
    }
  }
  return true;
}

/* Whether a row that the snapshot lacks is surely new. It is not if a row of its state has fired that no row of the
   spec has been taken for: it may be that one, edited, and would fire a second time. */
static inline bool detent_is_row_safe(detent_reader *in, const detent_schema *schema, const detent_saved_row *rows,
                                      unsigned count, unsigned index, const void *instance) {
  const detent_saved_field *const field = detent_row_field(schema, &rows[index]);
  const uint32_t remark = DETENT_READ(rows[index].remark);
  if (!detent_is_flag(field) || (remark == 0U) || detent_find(in, DETENT_READ(field->key)) ||
      detent_find_synonym(in, schema, &rows[index])) {
    return true;
  }
  unsigned fired = 0;
  unsigned followed = 0;
  for (in->next = in->first; detent_take(in);) {
    fired += (in->key == remark) ? 1U : 0U;
  }
  for (unsigned i = 0; i < count; i++) {
    if ((DETENT_READ(rows[i].remark) == remark) && detent_has_fired(detent_row_field(schema, &rows[i]), instance)) {
      followed++;
    }
  }
  in->key = DETENT_READ(field->key);
  return (fired <= followed) || detent_refuse(in, DETENT_LOAD_ROW_GONE);
}

#endif
