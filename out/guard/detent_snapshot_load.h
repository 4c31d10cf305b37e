/* Detent runtime: filling a newly initialised instance from a snapshot. The step trusts an instance, so whatever it
   relies on is checked here. A function that answers false leaves an instance that is fit only to be thrown away. */
#ifndef DETENT_SNAPSHOT_LOAD_H
#define DETENT_SNAPSHOT_LOAD_H

#include "detent_snapshot_read.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef struct {
  detent_schema schema;
  uint8_t *instance;
  detent_span records;
  detent_span cursor;
  detent_entry found;
} detent_loading;

static inline bool detent_load_find(detent_loading *in, uint32_t key) {
  return detent_find_record(in->records, &in->cursor, key, &in->found);
}

/* The state that has `key`, or the root if there is none. */
static inline unsigned detent_state_with_key(const detent_schema *schema, uint64_t key) {
  unsigned state = 0;
  while ((state < schema->root) && (detent_state_key(schema, state) != key)) {
    state++;
  }
  return state;
}

static inline bool detent_load_result(detent_loading *in) {
  const detent_schema *const schema = &in->schema;
  if (!detent_load_find(in, DETENT_KEY_RESULT)) {
    return true;
  }
  const uint64_t result = in->found.value;
  if ((in->found.kind != DETENT_SAVED_UNSIGNED) || (result > (unsigned)DETENT_FAULTED)) {
    return false;
  }
  detent_set(in->instance, schema->result, result);
  if (result != (unsigned)DETENT_FAULTED) {
    return schema->can_end || (result == (unsigned)DETENT_RUNNING);
  }
  return (schema->fault_code.size > 0U) && detent_load_find(in, DETENT_KEY_FAULT_CODE) &&
         detent_read_integer(&in->found, in->instance, schema->fault_code, true);
}

static inline unsigned detent_load_innermost(const detent_loading *in, detent_place slots, unsigned state) {
  return detent_in_slot(in->instance, slots, DETENT_READ(in->schema.states[state].slot));
}

/* Whether the snapshot holds a field that `state` has only while it is active or suspended. */
static inline bool detent_load_shows_live(detent_loading *in, unsigned state) {
  bool is_shown = false;
  for (unsigned i = 0; !is_shown && (i < in->schema.field_count); i++) {
    is_shown = (DETENT_READ(in->schema.fields[i].owner) == state) &&
               (DETENT_READ(in->schema.fields[i].lifetime) != (unsigned)DETENT_WHILE_ANY) &&
               detent_load_find(in, DETENT_READ(in->schema.fields[i].key));
  }
  return is_shown;
}

/* Whether the snapshot remembers a child of `state`, which then was no leaf. */
static inline bool detent_load_shows_child(detent_loading *in, unsigned state) {
  bool is_shown = false;
  for (unsigned i = 0; !is_shown && (i < in->schema.memory_count); i++) {
    is_shown = (DETENT_READ(in->schema.memories[i].region) == state) &&
               detent_load_find(in, DETENT_READ(in->schema.memories[i].key));
  }
  return is_shown;
}

/* Activates the states below `top` down to `target`, which the spec has gained. False if the snapshot knows better. */
static inline bool detent_load_gain(detent_loading *in, detent_place slots, unsigned top, unsigned target) {
  const detent_schema *const schema = &in->schema;
  bool is_sound = true;
  for (unsigned state = target; is_sound && (state != top); state = detent_state_parent(schema, state)) {
    if (!detent_slots_hold(schema, in->instance, slots, state)) {
      detent_set(in->instance, detent_nth(slots, DETENT_READ(schema->states[state].slot), slots.size), state);
    }
    is_sound = !detent_load_shows_live(in, state);
  }
  return is_sound;
}

/* Whether all the states around `innermost` are active, and none is innermost itself. Children of one region share a
   slot, so only one can be active. A parallel state shares that of its first region, which is new if that is empty. */
static inline bool detent_load_ancestors(detent_loading *in, detent_place slots, unsigned innermost) {
  const detent_schema *const schema = &in->schema;
  bool is_sound = true;
  unsigned state = innermost;
  while (is_sound && (state != schema->root)) {
    state = detent_state_parent(schema, state);
    const unsigned held = detent_load_innermost(in, slots, state);
    if (held == schema->root) {
      is_sound = detent_load_gain(in, slots, state, (state == schema->root) ? 0U : (state + 1U));
    } else {
      is_sound = (held != state) && detent_slots_hold(schema, in->instance, slots, state);
    }
  }
  return is_sound;
}

static inline bool detent_load_initial(detent_loading *in, detent_place slots, unsigned state) {
  const detent_schema *const schema = &in->schema;
  bool is_sound = true;
  for (unsigned i = 0; is_sound && (i < schema->initial_count); i++) {
    if (DETENT_READ(schema->initials[i].state) == state) {
      is_sound = detent_load_gain(in, slots, state, DETENT_READ(schema->initials[i].target));
    }
  }
  return is_sound &&
         ((detent_load_innermost(in, slots, state) != state) || detent_load_gain(in, slots, state, state + 1U));
}

/* Goes on down to a leaf in every region, through the children and regions that the spec has gained. */
static inline bool detent_load_descendants(detent_loading *in, detent_place slots) {
  const detent_schema *const schema = &in->schema;
  bool is_sound = true;
  for (unsigned state = 0; is_sound && (state < schema->root); state++) {
    const unsigned parent = detent_state_parent(schema, state);
    if (detent_state_has(schema, parent, DETENT_IS_PARALLEL) &&
        detent_slots_hold(schema, in->instance, slots, parent) &&
        !detent_slots_hold(schema, in->instance, slots, state)) {
      is_sound = detent_load_gain(in, slots, parent, state);
    }
    if ((detent_load_innermost(in, slots, state) == state) && (DETENT_READ(schema->states[state].last) != state)) {
      is_sound = is_sound && detent_load_initial(in, slots, state);
    }
  }
  return is_sound;
}

/* Makes a configuration of the saved slots, if they could come about. A fault may have cut a move short of a leaf. */
static inline bool detent_load_configuration(detent_loading *in, detent_place slots) {
  const bool is_whole = !detent_is_faulted(&in->schema, in->instance);
  bool is_sound = true;
  for (unsigned slot = 0; is_sound && (slot < in->schema.slot_count); slot++) {
    const unsigned innermost = detent_in_slot(in->instance, slots, slot);
    if (innermost != in->schema.root) {
      is_sound = detent_load_ancestors(in, slots, innermost) && !(is_whole && detent_load_shows_child(in, innermost));
    }
  }
  return is_sound && (!is_whole || detent_load_descendants(in, slots));
}

static inline bool detent_load_slots(detent_loading *in, const detent_entry *group, detent_place slots) {
  const detent_schema *const schema = &in->schema;
  detent_span rest = group->contents;
  detent_entry mark;
  for (unsigned slot = 0; slot < schema->slot_count; slot++) {
    detent_set(in->instance, detent_nth(slots, slot, slots.size), schema->root);
  }
  while (detent_take_record(&rest, &mark)) {
    const unsigned state = detent_state_with_key(schema, mark.key);
    const unsigned slot = DETENT_READ(schema->states[state].slot);
    if ((state == schema->root) || (mark.kind != DETENT_SAVED_MARK) ||
        (detent_in_slot(in->instance, slots, slot) != schema->root)) {
      return false;
    }
    detent_set(in->instance, detent_nth(slots, slot, slots.size), state);
  }
  return detent_is_list(group) && detent_load_configuration(in, slots);
}

/* Whether a push could have made this frame. It suspends a sibling of its branch, outside any parallel state; the
   branch is active until the next push, and the sibling is not active again before the return. */
static inline bool detent_is_frame(const detent_loading *in, unsigned frame, unsigned count) {
  const detent_schema *const schema = &in->schema;
  const detent_place branch_place = detent_nth(schema->frame_branch, frame, schema->stack.item.size);
  const unsigned branch = detent_get_index(in->instance, branch_place);
  const unsigned domain = detent_state_parent(schema, branch);
  unsigned suspended = detent_in_slot(in->instance, detent_frame_slots(schema, frame), 0);
  while ((suspended != schema->root) && (detent_state_parent(schema, suspended) != domain)) {
    suspended = detent_state_parent(schema, suspended);
  }
  bool is_sound = (suspended != schema->root) && detent_state_has(schema, branch, DETENT_IS_PUSHED);
  for (unsigned state = branch; state != schema->root; state = detent_state_parent(schema, state)) {
    is_sound = is_sound && !detent_state_has(schema, detent_state_parent(schema, state), DETENT_IS_PARALLEL);
  }
  for (unsigned later = frame; is_sound && (later < count); later++) {
    const detent_place slots = ((later + 1U) == count) ? schema->active : detent_frame_slots(schema, later + 1U);
    is_sound = !detent_slots_hold(schema, in->instance, slots, suspended) &&
               ((later > frame) || detent_slots_hold(schema, in->instance, slots, branch));
  }
  return is_sound;
}

/* Finds the items of a list and sets its count. False if they are too many. A list that is absent is empty. */
static inline bool detent_load_list(detent_loading *in, uint32_t key, const detent_saved_list *list,
                                    detent_span *items) {
  items->bytes = in->records.bytes;
  items->size = 0;
  if (!detent_load_find(in, key)) {
    return true;
  }
  *items = in->found.contents;
  detent_span rest = *items;
  detent_entry item;
  size_t count = 0;
  while (detent_take_record(&rest, &item)) {
    count++;
  }
  detent_set(in->instance, list->count, count);
  return detent_is_list(&in->found) && (count <= list->capacity);
}

/* The saved branch of a push, or the outermost of the parents that it has gained apart from what it suspended. */
static inline unsigned detent_load_branch(const detent_loading *in, uint32_t key, detent_place suspended) {
  const detent_schema *const schema = &in->schema;
  unsigned branch = detent_state_with_key(schema, key);
  while ((detent_state_parent(schema, branch) != schema->root) &&
         !detent_slots_hold(schema, in->instance, suspended, detent_state_parent(schema, branch))) {
    branch = detent_state_parent(schema, branch);
  }
  return branch;
}

static inline bool detent_load_stack(detent_loading *in) {
  const detent_schema *const schema = &in->schema;
  const unsigned stride = schema->stack.item.size;
  detent_span rest;
  detent_entry frame;
  unsigned count = 0;
  bool is_sound = detent_load_list(in, DETENT_KEY_STACK, &schema->stack, &rest);
  for (; is_sound && detent_take_record(&rest, &frame); count++) {
    const detent_place slots = detent_frame_slots(schema, count);
    is_sound = !detent_is_faulted(schema, in->instance) && detent_load_slots(in, &frame, slots);
    const unsigned branch = detent_load_branch(in, frame.key, slots);
    detent_set(in->instance, detent_nth(schema->frame_branch, count, stride), branch);
    detent_set(in->instance, detent_nth(schema->frame_domain, count, stride), detent_state_parent(schema, branch));
  }
  for (unsigned i = 0; is_sound && (i < count); i++) {
    is_sound = detent_is_frame(in, i, count);
  }
  return is_sound;
}

static inline bool detent_load_requests(detent_loading *in) {
  const detent_schema *const schema = &in->schema;
  detent_span rest;
  detent_entry request;
  bool is_sound = detent_load_list(in, DETENT_KEY_REQUESTS, &schema->requests, &rest);
  for (unsigned i = 0; is_sound && detent_take_record(&rest, &request); i++) {
    const unsigned state = detent_state_with_key(schema, request.key);
    detent_set(in->instance, detent_nth(schema->request_state, i, schema->requests.item.size), state);
    detent_set(in->instance, detent_nth(schema->request_how, i, schema->requests.item.size), request.value);
    is_sound = (state != schema->root) && (request.kind == DETENT_SAVED_UNSIGNED) &&
               (request.value <= (unsigned)DETENT_RANDOMIZE);
  }
  return is_sound;
}

/* A parameter that the snapshot lacks stays zero, as in a plain `send`. */
static inline bool detent_load_message(const detent_schema *schema, const detent_entry *saved, unsigned trigger_count,
                                       uint8_t *message) {
  const unsigned event = detent_find_key(schema->triggers, 0, trigger_count, saved->key);
  bool is_sound = (event < trigger_count) && detent_is_list(saved);
  detent_span cursor = saved->contents;
  detent_entry record;
  detent_set(message, schema->message_event, event);
  for (unsigned i = 0; is_sound && (i < schema->param_count); i++) {
    detent_saved_field param;
    detent_copy(&param, &DETENT_READ(schema->params[i]), sizeof param);
    if ((param.owner == event) && detent_find_record(saved->contents, &cursor, param.key, &record)) {
      is_sound = detent_read_field(schema, &record, &param, message);
    }
  }
  return is_sound;
}

/* The time that a delayed event has left, which is no less than that of the one before it. */
static inline bool detent_load_time_left(detent_loading *in, const detent_entry *saved, unsigned index) {
  const detent_place first = in->schema.delayed.left;
  detent_span cursor = saved->contents;
  detent_entry left;
  return detent_find_record(saved->contents, &cursor, DETENT_KEY_TIME_LEFT, &left) &&
         detent_read_integer(&left, in->instance, detent_nth(first, index, first.size), false) &&
         ((index == 0U) || (left.value >= detent_get(in->instance, detent_nth(first, index - 1U, first.size))));
}

static inline bool detent_load_queue(detent_loading *in, uint32_t key, const detent_saved_list *queue) {
  const detent_schema *const schema = &in->schema;
  const unsigned trigger_count = (key == (unsigned)DETENT_KEY_RAISED) ? schema->trigger_count : schema->event_count;
  detent_span rest;
  detent_entry saved;
  /* Events that wait in an ended machine never run, so it needs no queue for them: its hooks may now be const. */
  if ((queue->capacity == 0U) && (detent_get(in->instance, schema->result) != (unsigned)DETENT_RUNNING)) {
    return true;
  }
  bool is_sound = detent_load_list(in, key, queue, &rest);
  for (unsigned i = 0; is_sound && detent_take_record(&rest, &saved); i++) {
    uint8_t *const message = &in->instance[detent_nth(queue->item, i, queue->item.size).offset];
    is_sound = detent_load_message(schema, &saved, trigger_count, message) &&
               ((queue->left.size == 0U) || detent_load_time_left(in, &saved, i));
  }
  return is_sound;
}

static inline bool detent_load_fields(detent_loading *in) {
  bool is_sound = true;
  for (unsigned i = 0; is_sound && (i < in->schema.field_count); i++) {
    detent_saved_field field;
    detent_copy(&field, &DETENT_READ(in->schema.fields[i]), sizeof field);
    if (detent_is_current(&in->schema, in->instance, field.owner, field.lifetime) && detent_load_find(in, field.key)) {
      is_sound = detent_read_field(&in->schema, &in->found, &field, in->instance);
    }
  }
  return is_sound;
}

static inline bool detent_load_statuses(detent_loading *in) {
  uint64_t bits = 0;
  bool is_sound = true;
  for (unsigned i = 0; is_sound && (i < in->schema.status_count); i++) {
    if (detent_load_find(in, DETENT_READ(in->schema.statuses[i]))) {
      bits |= UINT64_C(1) << i;
      is_sound = in->found.kind == DETENT_SAVED_MARK;
    }
  }
  detent_set(in->instance, in->schema.status_bits, bits);
  return is_sound;
}

/* Makes `entry` remember `saved`, or the parent that it has gained, whose own entry leads on to it. A region's entry
   comes before those of the regions inside it. False if the state lies outside the entry's region. */
static inline bool detent_load_memory_entry(detent_loading *in, unsigned entry, unsigned saved) {
  const detent_schema *const schema = &in->schema;
  for (unsigned child = saved; child != schema->root; child = detent_state_parent(schema, child)) {
    unsigned holder = entry;
    while ((holder < schema->memory_count) &&
           (DETENT_READ(schema->memories[holder].region) != detent_state_parent(schema, child))) {
      holder++;
    }
    if (holder < schema->memory_count) {
      detent_set(in->instance, detent_nth(schema->memory, holder, schema->memory.size), child);
    }
    if (holder == entry) {
      return true;
    }
  }
  return false;
}

/* A child that no longer exists is forgotten. */
static inline bool detent_load_memory(detent_loading *in) {
  const detent_schema *const schema = &in->schema;
  bool is_sound = true;
  for (unsigned i = 0; is_sound && (i < schema->memory_count); i++) {
    if (detent_load_find(in, DETENT_READ(schema->memories[i].key))) {
      const unsigned child = detent_state_with_key(schema, in->found.value);
      is_sound =
          (in->found.kind == DETENT_SAVED_NAME) && ((child == schema->root) || detent_load_memory_entry(in, i, child));
    }
  }
  return is_sound;
}

/* Reads all but the hosted machines. `schema` is DETENT_ROM. */
static inline bool detent_load_begin(detent_loading *in, const detent_schema *schema, void *instance,
                                     const void *buffer, size_t size) {
  detent_copy(&in->schema, &DETENT_READ(*schema), sizeof *schema);
  in->instance = instance;
  if (!detent_open_snapshot(buffer, size, in->schema.key, &in->records)) {
    return false;
  }
  in->cursor = in->records;
  return detent_load_result(in) && detent_load_find(in, DETENT_KEY_ACTIVE) &&
         detent_load_slots(in, &in->found, in->schema.active) && detent_load_stack(in) && detent_load_requests(in) &&
         detent_load_queue(in, DETENT_KEY_RAISED, &in->schema.raised) &&
         detent_load_queue(in, DETENT_KEY_DEFERRED, &in->schema.deferred) &&
         detent_load_queue(in, DETENT_KEY_DELAYED, &in->schema.delayed) && detent_load_fields(in) &&
         detent_load_statuses(in) && detent_load_memory(in);
}

/* Whether `state` is active or suspended in an instance that has not faulted. */
static inline bool detent_is_working(const detent_loading *in, const void *instance, unsigned state) {
  return detent_is_current(&in->schema, instance, state, DETENT_WHILE_WORKING);
}

/* Whether a field needs a value that the snapshot does not give it. */
static inline bool detent_load_lacks(detent_loading *in, uint32_t key, unsigned owner, unsigned lifetime) {
  return detent_is_current(&in->schema, in->instance, owner, lifetime) && !detent_load_find(in, key);
}

#endif
