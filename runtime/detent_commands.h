/* Detent runtime: reads the commands that come over a link, and carries them out. All of it is for detent_link.h.
   A command is checked whole before anything is changed. */
#ifndef DETENT_COMMANDS_H
#define DETENT_COMMANDS_H

#include "detent_variables.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef uint8_t detent_answer;
enum {
  DETENT_ANSWER_DONE,
  DETENT_ANSWER_STRANGER, /* no such channel, or it is of another machine */
  DETENT_ANSWER_UNASKED,
  DETENT_ANSWER_BUSY,
  DETENT_ANSWER_UNKNOWN, /* no such command, place or event */
  DETENT_ANSWER_UNFIT,
  DETENT_ANSWER_FIXED_PARAMS
};

typedef struct {
  const uint8_t *bytes;
  size_t size;
  size_t at;
  bool is_short; /* more has been read than there is */
} detent_command;

#define DETENT_COMMAND_CHECK_SIZE 5U

/* False unless it ends in the CRC-32 of the rest, seven bits to a byte. Reading starts after its letter. */
static inline bool detent_command_open(detent_command *command, const uint8_t *bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  if (size <= DETENT_COMMAND_CHECK_SIZE) {
    return false;
  }
  command->bytes = bytes;
  command->size = size - DETENT_COMMAND_CHECK_SIZE;
  command->at = 1;
  command->is_short = false;
  for (size_t i = 0; i < command->size; i++) {
    crc ^= bytes[i];
    for (unsigned bit = 0; bit < 8U; bit++) {
      crc = (crc >> 1U) ^ ((crc & 1U) != 0U ? UINT32_C(0xEDB88320) : 0U);
    }
  }
  crc = ~crc;
  for (size_t i = command->size; i < size; i++) {
    if (bytes[i] != (crc & 127U)) {
      return false;
    }
    crc >>= 7U;
  }
  return true;
}

static inline uint32_t detent_command_number(detent_command *command) {
  uint32_t number = 0;
  for (unsigned shift = 0; shift < 32U && command->at < command->size; shift += 6U) {
    const uint32_t byte = command->bytes[command->at];
    command->at++;
    number |= (byte & 63U) << shift;
    if (byte < 64U) {
      return number;
    }
  }
  command->is_short = true;
  return 0;
}

/* The single value of that number in an array or a struct. */
static inline detent_variable detent_scalar_in(detent_variable whole, size_t number) {
  detent_variable found = whole;
  size_t rest = number;
  while (found.type->kind >= DETENT_KIND_ARRAY) {
    const detent_variable outer = found;
    size_t at = outer.type->element != NULL ? rest / outer.type->element->scalars : 0U;
    rest -= outer.type->element != NULL ? at * outer.type->element->scalars : 0U;
    while (detent_next_part(&outer, &at, &found) && rest >= found.type->scalars) {
      rest -= found.type->scalars;
    }
  }
  return found;
}

/* Reads a value as its low and high 32 bits, of which an f32 has only the first. False if the type cannot hold it. */
static inline bool detent_command_scalar(detent_command *command, detent_variable scalar, detent_scalar *held) {
  const uint64_t low = detent_command_number(command);
  const uint64_t bits = low | ((uint64_t)detent_command_number(command) << 32U);
  const detent_kind kind = scalar.type->kind;
  if (scalar.size == 1U) {
    held->u8 = (uint8_t)bits;
  } else if (scalar.size == 2U) {
    held->u16 = (uint16_t)bits;
  } else if (scalar.size == 4U) {
    held->u32 = (uint32_t)bits;
  } else {
    held->u64 = bits;
  }
  if (kind == DETENT_KIND_FLOAT) {
    return !command->is_short && (scalar.size == 8U || (bits == low && scalar.type->count == 32U));
  }
  detent_variable stored = scalar;
  stored.place = held;
  const int64_t number = detent_integer_of(&stored);
  return !command->is_short && (uint64_t)number == bits && (kind != DETENT_KIND_BOOL || bits <= 1U) &&
         (kind != DETENT_KIND_ENUM || detent_member_name(scalar.type, number) != NULL);
}

/* Reads a value for all of a variable but its pointers. With `stores`, its place must be one that can be written. */
static inline bool detent_command_value(detent_command *command, detent_variable whole, bool stores) {
  for (size_t i = 0; i < whole.type->scalars; i++) {
    const detent_variable scalar = detent_scalar_in(whole, i);
    detent_scalar held = {0};
    if (scalar.type->kind < DETENT_KIND_TEXT) {
      if (!detent_command_scalar(command, scalar, &held)) {
        return false;
      }
      detent_copy_bits((void *)scalar.place, &held, stores ? scalar.size : 0U);
    }
  }
  return true;
}

/* Reads the name of a part, which ends with a 0, if it is this one. */
static inline bool detent_command_names(detent_command *command, const char *name) {
  for (size_t i = 0; command->at + i < command->size && command->bytes[command->at + i] == (uint8_t)name[i]; i++) {
    if (name[i] == '\0') {
      command->at += i + 1U;
      return true;
    }
  }
  return false;
}

/* Follows a count of steps, each the number of an element or the name of a part. */
static inline bool detent_command_place(detent_command *command, detent_variable *place) {
  for (uint32_t steps = detent_command_number(command); steps > 0U; steps--) {
    const detent_variable whole = *place;
    const bool is_array = whole.type->kind == DETENT_KIND_ARRAY;
    const uint32_t index = is_array ? detent_command_number(command) : 0U;
    size_t at = (size_t)index;
    bool is_found = false;
    while (!is_found && at >= index && detent_next_part(&whole, &at, place)) {
      is_found = is_array || detent_command_names(command, place->name);
    }
    if (!is_found || command->is_short) {
      return false;
    }
  }
  return true;
}

/* Only what a recording notices may be set, so that the run replays. */
static inline detent_answer detent_obey_set(const detent_remote *remote, const void *params, detent_command *command) {
  detent_variable place = {NULL, NULL, remote->type, remote->instance, 0U, DETENT_OF_MACHINE};
  if (!detent_command_place(command, &place) || place.type->scalars == 0U || place.home == DETENT_OF_STATE) {
    return DETENT_ANSWER_UNKNOWN;
  }
  if (place.home == DETENT_OF_PARAMS && remote->type->params(remote->instance) != params) {
    return DETENT_ANSWER_FIXED_PARAMS;
  }
  detent_command trial = *command;
  if (!detent_command_value(&trial, place, false) || trial.at != trial.size) {
    return DETENT_ANSWER_UNFIT;
  }
  (void)detent_command_value(command, place, true);
  remote->record_checkpoint(remote->instance);
  return DETENT_ANSWER_DONE;
}

static inline bool detent_read_argument(void *context, const detent_type *type, void *argument, size_t size) {
  const detent_variable place = {NULL, NULL, type, argument, size, DETENT_OF_MACHINE};
  for (size_t i = 0; i < size; i++) {
    ((uint8_t *)argument)[i] = 0;
  }
  return detent_command_value((detent_command *)context, place, true);
}

static inline detent_answer detent_obey_send(const detent_remote *remote, detent_command *command) {
  detent_errand errand = {0U, 0U, 0U, detent_read_argument, command};
  errand.member = detent_command_number(command);
  const uint32_t index = detent_command_number(command);
  errand.index = index == UINT32_MAX ? DETENT_EACH : (size_t)index;
  errand.event = detent_command_number(command);
  const bool is_sent = !command->is_short && remote->send(remote->instance, &errand);
  return (detent_answer)(is_sent ? DETENT_ANSWER_DONE : DETENT_ANSWER_UNFIT);
}

#endif
