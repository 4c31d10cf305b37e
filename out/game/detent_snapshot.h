/* Detent runtime: the format of a snapshot, and the schema that tells where an instance keeps what a snapshot holds.
   Only `save` and `load` use any of this. */
#ifndef DETENT_SNAPSHOT_H
#define DETENT_SNAPSHOT_H

#include "detent_port.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#define DETENT_SNAPSHOT_MAGIC UINT32_C(0x544E5444) /* "DTNT" */

/* Where the parts of the header lie. Records follow it, and the checksum follows them. */
enum {
  DETENT_SNAPSHOT_VERSION = 1,
  DETENT_SNAPSHOT_VERSION_AT = 4,
  DETENT_SNAPSHOT_MACHINE_AT = 5,
  DETENT_SNAPSHOT_LENGTH_AT = 9,
  DETENT_SNAPSHOT_RECORDS_AT = 13
};

/* The kind of a record's value: the high half of its type byte. The low half is the value's size. */
enum {
  DETENT_SAVED_UNSIGNED = 0x00,
  DETENT_SAVED_SIGNED = 0x10,
  DETENT_SAVED_FLOAT = 0x20,
  DETENT_SAVED_BOOL = 0x30,
  DETENT_SAVED_NAME = 0x40,
  DETENT_SAVED_MARK = 0x50,
  DETENT_SAVED_GROUP = 0x60 /* the value counts the bytes that follow it */
};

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
  DETENT_KEY_TIME_LEFT
};

/* When a field means something. */
enum {
  DETENT_WHILE_ANY,    /* always */
  DETENT_WHILE_LIVE,   /* its owner is active or suspended */
  DETENT_WHILE_WORKING /* that, and the machine has not faulted */
};

/* A state's `traits`. */
enum { DETENT_IS_PARALLEL = 1, DETENT_IS_PUSHED = 2 };

/* A member of a struct. One that the machine lacks has size 0. */
typedef struct {
  unsigned offset;
  unsigned size;
} detent_place;

#define DETENT_PLACE(type, member)                                                                                     \
  { offsetof(type, member), sizeof(((type *)0)->member) }

typedef struct {
  uint32_t key;
  unsigned parent;
  unsigned last; /* the last state inside it, or itself */
  unsigned slot;
  uint8_t traits;
} detent_saved_state;

/* A field of the instance, which a state owns, or a parameter in a message, which an event owns. */
typedef struct {
  uint32_t key;
  detent_place place;
  unsigned owner;
  uint8_t kind;
  uint8_t lifetime;
  unsigned first_member; /* of an enum, in the schema's `members` */
  unsigned member_count;
} detent_saved_field;

typedef struct {
  uint32_t key;
  unsigned region;
} detent_saved_memory;

/* One of the targets of a state's `initial`. A state that has none begins in its first child. */
typedef struct {
  unsigned state;
  unsigned target;
} detent_saved_initial;

typedef struct {
  unsigned capacity;
  detent_place item; /* the first of them */
  detent_place count;
  detent_place first; /* of a ring */
  detent_place left;  /* the first of the delayed events' times */
} detent_saved_list;

/* The root follows the last state, and also stands for "no state". Completions follow the events. A place in an
   array is that of the array's first item. */
typedef struct {
  uint32_t key;
  const detent_saved_state *states;
  const detent_saved_initial *initials;
  const detent_saved_field *fields;
  const detent_saved_field *params;
  const detent_saved_memory *memories;
  const uint32_t *members;
  const uint32_t *triggers;
  const uint32_t *statuses;
  unsigned root, slot_count, initial_count, field_count, param_count, memory_count;
  unsigned event_count, trigger_count, status_count;
  bool can_end;
  detent_place result, fault_code, active, memory, status_bits, message_event;
  detent_place frame_active, frame_domain, frame_branch, request_state, request_how;
  detent_saved_list stack, requests, raised, deferred, delayed;
} detent_schema;

static inline void detent_copy(void *to, const void *from, size_t size) {
  unsigned char *const target = to;
  const unsigned char *const source = from;
  for (size_t i = 0; i < size; i++) {
    target[i] = source[i];
  }
}

typedef union {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
} detent_bits;

/* The bits of a member, whatever the target's byte order. */
static inline uint64_t detent_get(const uint8_t *base, detent_place place) {
  detent_bits bits;
  bits.u64 = 0;
  detent_copy(&bits, &base[place.offset], place.size);
  if (place.size <= 2U) {
    return (place.size == 1U) ? bits.u8 : bits.u16;
  }
  return (place.size == 4U) ? bits.u32 : bits.u64;
}

static inline void detent_set(uint8_t *base, detent_place place, uint64_t value) {
  detent_bits bits;
  bits.u64 = value;
  if (place.size == 1U) {
    bits.u8 = (uint8_t)value;
  } else if (place.size == 2U) {
    bits.u16 = (uint16_t)value;
  } else if (place.size == 4U) {
    bits.u32 = (uint32_t)value;
  }
  detent_copy(&base[place.offset], &bits, place.size);
}

static inline unsigned detent_get_index(const uint8_t *base, detent_place place) {
  return (unsigned)detent_get(base, place);
}

/* `place`, moved on by `index` items of `stride` bytes. */
static inline detent_place detent_nth(detent_place place, unsigned index, unsigned stride) {
  const detent_place moved = {place.offset + (index * stride), place.size};
  return moved;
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

static inline uint32_t detent_state_key(const detent_schema *schema, unsigned state) {
  return DETENT_READ(schema->states[state].key);
}

static inline unsigned detent_state_parent(const detent_schema *schema, unsigned state) {
  return DETENT_READ(schema->states[state].parent);
}

static inline bool detent_state_has(const detent_schema *schema, unsigned state, unsigned trait) {
  return (DETENT_READ(schema->states[state].traits) & trait) != 0U;
}

static inline detent_place detent_frame_slots(const detent_schema *schema, unsigned frame) {
  return detent_nth(schema->frame_active, frame, schema->stack.item.size);
}

static inline unsigned detent_in_slot(const uint8_t *instance, detent_place slots, unsigned slot) {
  return detent_get_index(instance, detent_nth(slots, slot, slots.size));
}

/* Whether `state` is active in a configuration: the machine's own slots, or those of a frame of its stack. */
static inline bool detent_slots_hold(const detent_schema *schema, const uint8_t *instance, detent_place slots,
                                     unsigned state) {
  const unsigned innermost = detent_in_slot(instance, slots, DETENT_READ(schema->states[state].slot));
  return ((state == schema->root) || (innermost >= state)) && (innermost <= DETENT_READ(schema->states[state].last));
}

static inline bool detent_is_faulted(const detent_schema *schema, const uint8_t *instance) {
  return detent_get(instance, schema->result) == (unsigned)DETENT_FAULTED;
}

/* A fault may leave a frame half made, and nothing reads the stack after one. */
static inline unsigned detent_frame_count(const detent_schema *schema, const uint8_t *instance) {
  return detent_is_faulted(schema, instance) ? 0U : detent_get_index(instance, schema->stack.count);
}

/* States that are never live together share storage, so a field may be touched only while this holds. */
static inline bool detent_is_current(const detent_schema *schema, const uint8_t *instance, unsigned owner,
                                     unsigned lifetime) {
  if ((lifetime == (unsigned)DETENT_WHILE_WORKING) && detent_is_faulted(schema, instance)) {
    return false;
  }
  bool is_live = (lifetime == (unsigned)DETENT_WHILE_ANY) || detent_slots_hold(schema, instance, schema->active, owner);
  for (unsigned frame = detent_frame_count(schema, instance); !is_live && (frame > 0U); frame--) {
    is_live = detent_slots_hold(schema, instance, detent_frame_slots(schema, frame - 1U), owner);
  }
  return is_live;
}

#endif
