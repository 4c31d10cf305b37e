/* Detent runtime: writing a snapshot. */
#ifndef DETENT_SNAPSHOT_SAVE_H
#define DETENT_SNAPSHOT_SAVE_H

#include "detent_snapshot.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef struct {
  detent_schema schema;
  const uint8_t *instance;
  uint8_t *bytes;
  size_t size;
  size_t at;
  bool has_failed;
} detent_saving;

static inline void detent_encode(uint8_t *bytes, uint64_t value, unsigned size) {
  uint64_t rest = value;
  for (unsigned i = 0; i < size; i++) {
    bytes[i] = (uint8_t)rest;
    rest >>= 8U;
  }
}

static inline void detent_save_number(detent_saving *out, uint64_t value, unsigned size) {
  out->has_failed = out->has_failed || ((out->size - out->at) < size);
  if (!out->has_failed && (size > 0U)) {
    detent_encode(&out->bytes[out->at], value, size);
    out->at += size;
  }
}

static inline void detent_save_record(detent_saving *out, uint32_t key, unsigned kind, unsigned size, uint64_t value) {
  detent_save_number(out, key, 4);
  detent_save_number(out, kind | size, 1);
  detent_save_number(out, value, size);
}

/* Answers where the group's contents start, for detent_save_close. */
static inline size_t detent_save_open(detent_saving *out, uint32_t key) {
  detent_save_record(out, key, DETENT_SAVED_GROUP, 4, 0);
  return out->at;
}

static inline void detent_save_close(detent_saving *out, size_t start) {
  if (!out->has_failed) {
    detent_encode(&out->bytes[start - 4U], out->at - start, 4);
  }
}

/* Processors disagree on the bits of a NaN, so all are saved as one. */
static inline uint64_t detent_plain_float(uint64_t bits, unsigned size) {
  if (size == 4U) {
    return ((bits & UINT32_C(0x7FFFFFFF)) > UINT32_C(0x7F800000)) ? UINT32_C(0x7FC00000) : bits;
  }
  return ((bits & UINT64_C(0x7FFFFFFFFFFFFFFF)) > UINT64_C(0x7FF0000000000000)) ? UINT64_C(0x7FF8000000000000) : bits;
}

static inline void detent_save_field(detent_saving *out, const detent_saved_field *field, const uint8_t *base) {
  const uint64_t bits = detent_get(base, field->place);
  const unsigned size = field->place.size;
  if (field->kind == DETENT_SAVED_BOOL) {
    detent_save_record(out, field->key, field->kind, 1, (bits != 0U) ? 1U : 0U);
  } else if (field->kind == DETENT_SAVED_FLOAT) {
    detent_save_record(out, field->key, field->kind, size, detent_plain_float(bits, size));
  } else if (field->kind != DETENT_SAVED_NAME) {
    detent_save_record(out, field->key, field->kind, size, bits);
  } else if (bits < field->member_count) {
    const unsigned member = field->first_member + (unsigned)bits;
    detent_save_record(out, field->key, field->kind, 4, DETENT_READ(out->schema.members[member]));
  } else {
    /* No name stands for this value. A fault excuses it, since it may have cut an entry short. */
    out->has_failed = out->has_failed || !detent_is_faulted(&out->schema, out->instance);
  }
}

static inline void detent_save_slots(detent_saving *out, uint32_t key, detent_place slots) {
  const size_t start = detent_save_open(out, key);
  for (unsigned slot = 0; slot < out->schema.slot_count; slot++) {
    const unsigned state = detent_in_slot(out->instance, slots, slot);
    if (state != out->schema.root) {
      detent_save_record(out, detent_state_key(&out->schema, state), DETENT_SAVED_MARK, 0, 0);
    }
  }
  detent_save_close(out, start);
}

static inline void detent_save_stack(detent_saving *out) {
  const detent_schema *const schema = &out->schema;
  const unsigned count = detent_frame_count(schema, out->instance);
  if (count > 0U) {
    const size_t start = detent_save_open(out, DETENT_KEY_STACK);
    for (unsigned frame = 0; frame < count; frame++) {
      const detent_place branch = detent_nth(schema->frame_branch, frame, schema->stack.item.size);
      const uint32_t key = detent_state_key(schema, detent_get_index(out->instance, branch));
      detent_save_slots(out, key, detent_frame_slots(schema, frame));
    }
    detent_save_close(out, start);
  }
}

static inline void detent_save_requests(detent_saving *out) {
  const detent_schema *const schema = &out->schema;
  const unsigned count = detent_get_index(out->instance, schema->requests.count);
  const unsigned stride = schema->requests.item.size;
  if (count > 0U) {
    const size_t start = detent_save_open(out, DETENT_KEY_REQUESTS);
    for (unsigned i = 0; i < count; i++) {
      const unsigned state = detent_get_index(out->instance, detent_nth(schema->request_state, i, stride));
      const uint64_t how = detent_get(out->instance, detent_nth(schema->request_how, i, stride));
      detent_save_record(out, detent_state_key(schema, state), DETENT_SAVED_UNSIGNED, 1, how);
    }
    detent_save_close(out, start);
  }
}

static inline void detent_save_message(detent_saving *out, const detent_saved_list *queue, unsigned index) {
  const detent_schema *const schema = &out->schema;
  const uint8_t *const message = &out->instance[detent_nth(queue->item, index, queue->item.size).offset];
  const unsigned event = detent_get_index(message, schema->message_event);
  const size_t start = detent_save_open(out, DETENT_READ(schema->triggers[event]));
  if (queue->left.size > 0U) {
    const uint64_t left = detent_get(out->instance, detent_nth(queue->left, index, queue->left.size));
    detent_save_record(out, DETENT_KEY_TIME_LEFT, DETENT_SAVED_UNSIGNED, 4, left);
  }
  for (unsigned i = 0; i < schema->param_count; i++) {
    detent_saved_field param;
    detent_copy(&param, &DETENT_READ(schema->params[i]), sizeof param);
    if (param.owner == event) {
      detent_save_field(out, &param, message);
    }
  }
  detent_save_close(out, start);
}

static inline void detent_save_queue(detent_saving *out, uint32_t key, const detent_saved_list *queue) {
  const unsigned count = detent_get_index(out->instance, queue->count);
  if (count > 0U) {
    const size_t start = detent_save_open(out, key);
    unsigned index = detent_get_index(out->instance, queue->first);
    for (unsigned i = 0; i < count; i++) {
      detent_save_message(out, queue, index);
      index = ((index + 1U) == queue->capacity) ? 0U : (index + 1U);
    }
    detent_save_close(out, start);
  }
}

static inline void detent_save_values(detent_saving *out) {
  const detent_schema *const schema = &out->schema;
  for (unsigned i = 0; i < schema->field_count; i++) {
    detent_saved_field field;
    detent_copy(&field, &DETENT_READ(schema->fields[i]), sizeof field);
    if (detent_is_current(schema, out->instance, field.owner, field.lifetime)) {
      detent_save_field(out, &field, out->instance);
    }
  }
  for (unsigned i = 0; i < schema->status_count; i++) {
    if (((detent_get(out->instance, schema->status_bits) >> i) & 1U) != 0U) {
      detent_save_record(out, DETENT_READ(schema->statuses[i]), DETENT_SAVED_MARK, 0, 0);
    }
  }
  for (unsigned i = 0; i < schema->memory_count; i++) {
    const unsigned child = detent_in_slot(out->instance, schema->memory, i);
    if (child != schema->root) {
      detent_save_record(out, DETENT_READ(schema->memories[i].key), DETENT_SAVED_NAME, 4,
                         detent_state_key(schema, child));
    }
  }
}

/* Writes all but the hosted machines and the checksum. `schema` is DETENT_ROM. */
static inline void detent_save_begin(detent_saving *out, const detent_schema *schema, const void *instance,
                                     void *buffer, size_t size) {
  detent_copy(&out->schema, &DETENT_READ(*schema), sizeof *schema);
  out->instance = instance;
  out->bytes = buffer;
  out->size = size;
  out->at = 0;
  out->has_failed = buffer == NULL;
  detent_save_number(out, DETENT_SNAPSHOT_MAGIC, 4);
  detent_save_number(out, DETENT_SNAPSHOT_VERSION, 1);
  detent_save_number(out, out->schema.key, 4);
  detent_save_number(out, 0, 4);
  const uint64_t result = detent_get(out->instance, out->schema.result);
  if (result != (unsigned)DETENT_RUNNING) {
    detent_save_record(out, DETENT_KEY_RESULT, DETENT_SAVED_UNSIGNED, 1, result);
  }
  if (result == (unsigned)DETENT_FAULTED) {
    const uint64_t code = detent_get(out->instance, out->schema.fault_code);
    detent_save_record(out, DETENT_KEY_FAULT_CODE, DETENT_SAVED_SIGNED, 4, code);
  }
  detent_save_slots(out, DETENT_KEY_ACTIVE, out->schema.active);
  detent_save_stack(out);
  detent_save_requests(out);
  detent_save_queue(out, DETENT_KEY_RAISED, &out->schema.raised);
  detent_save_queue(out, DETENT_KEY_DEFERRED, &out->schema.deferred);
  detent_save_queue(out, DETENT_KEY_DELAYED, &out->schema.delayed);
  detent_save_values(out);
}

/* Whether the machine that `host` holds is to be saved now, at `bytes + at`. */
static inline bool detent_save_open_guest(detent_saving *out, uint32_t key, unsigned host) {
  if (!detent_is_current(&out->schema, out->instance, host, DETENT_WHILE_WORKING)) {
    return false;
  }
  (void)detent_save_open(out, key);
  return !out->has_failed;
}

static inline void detent_save_close_guest(detent_saving *out, size_t written) {
  out->has_failed = written == 0U;
  out->at += written;
  detent_save_close(out, out->at - written);
}

/* Answers the snapshot's length, or 0 if it could not be written. */
static inline size_t detent_save_end(detent_saving *out) {
  if (!out->has_failed) {
    detent_encode(&out->bytes[DETENT_SNAPSHOT_LENGTH_AT], out->at + 4U, 4);
    detent_save_number(out, detent_checksum(out->bytes, out->at), 4);
  }
  return out->has_failed ? 0U : out->at;
}

#endif
