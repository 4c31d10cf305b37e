/* Detent runtime: turns what a machine built with --trace does into bytes, for a ring or a callback.

   A record is a byte of 128 or more, its kind, and then numbers in bytes below 128, so a reader can start anywhere.
   Nothing depends on the target's byte order. `detent trace` reads the result. */
#ifndef DETENT_RECORDER_H
#define DETENT_RECORDER_H

#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* What a full ring does. */
typedef uint8_t detent_keep;
enum { DETENT_KEEP_NEWEST, DETENT_KEEP_OLDEST };

/* The bytes at the start of a ring that describe it. */
#define DETENT_RING_HEADER_SIZE 24U

/* Receives a recording piece by piece. It must not call the machine. */
typedef void (*detent_recorder_output)(void *context, const uint8_t *bytes, size_t count);

/* Serves one instance, and the machines that it hosts or owns. Its fields are private. The bytes come first, where
   small processors reach them soonest. */
typedef struct {
  uint8_t pending[16];
  uint8_t pending_count;
  uint8_t calls;
  uint8_t depth;   /* of the calls that have not returned */
  bool in_machine; /* rather than in the user's C, so that a call now is one that the machine makes itself */
  uint16_t checksum;
  bool has_compared; /* the variables of all members, since the user's C last ran */
  detent_recorder_output output;
  void *context;
  uint8_t *ring;
  uint32_t time_low;
  uint32_t time_high;
  uint32_t written; /* since the last checkpoint began */
  uint32_t checkpoint_after;
  uintptr_t pointee;                       /* the address of the struct that this call last recorded */
  void (*compare_params)(void *outermost); /* during a call, for the machines inside; NULL if it has no params */
  void *outermost;
} detent_recorder;

/* The kinds of record. */
enum {
  DETENT_TRACE_ENTER,
  DETENT_TRACE_EXIT,
  DETENT_TRACE_DISCARD,
  DETENT_TRACE_ROW,
  DETENT_TRACE_EVENT,
  DETENT_TRACE_OUTCOME,
  DETENT_TRACE_FAULT,
  DETENT_TRACE_HOOK,
  DETENT_TRACE_ANSWER,
  DETENT_TRACE_WRITTEN,
  DETENT_TRACE_CHANGED,
  DETENT_TRACE_VALUE,
  DETENT_TRACE_STATUSES,
  DETENT_TRACE_ACTIVE,
  DETENT_TRACE_RETURN,
  DETENT_TRACE_END,
  DETENT_TRACE_CALL_BEGIN,
  DETENT_TRACE_CALL_START,
  DETENT_TRACE_CALL_STOP,
  DETENT_TRACE_CALL_SEND,
  DETENT_TRACE_CALL_INPUT,
  DETENT_TRACE_CALL_TICK,
  DETENT_TRACE_CALL_REQUEST,
  DETENT_TRACE_CALL_APPLY,
  DETENT_TRACE_CALL_CLEAR,
  DETENT_TRACE_CALL_SEED,
  DETENT_TRACE_CALL_AUTHORITY,
  DETENT_TRACE_CALL_FAULT,
  DETENT_TRACE_CALL_LOAD,
  DETENT_TRACE_POINTEE,
  DETENT_TRACE_EMIT = 64, /* the bytes between are those of the kinds above, for an instance with a number */
  DETENT_TRACE_MESSAGE,
  DETENT_TRACE_DROPPED,
  DETENT_TRACE_SPAWN,
  DETENT_TRACE_SPAWNED,
  DETENT_TRACE_HANDOVER,
  DETENT_TRACE_POSITION,
  DETENT_TRACE_CALL_SEND_TO,
  DETENT_TRACE_CALL_TAKE,
  DETENT_TRACE_CALL_CHECKPOINT,
  DETENT_TRACE_WHOLE,
  DETENT_TRACE_REST
};

/* The first numbers of the pieces in DETENT_TRACE_REST. The others are the machine's own. */
enum {
  DETENT_PIECE_SEED,
  DETENT_PIECE_AUTHORITY,
  DETENT_PIECE_REMEMBER,
  DETENT_PIECE_PUSHED,
  DETENT_PIECE_DEFERRED,
  DETENT_PIECE_DELAYED,
  DETENT_PIECE_REQUEST,
  DETENT_PIECE_OUTPUT
};

#define DETENT_RECORDING_VERSION 2U

/* A replay can start at a whole checkpoint. Brief ones take less flash, and less of a ring. */
#ifdef DETENT_BRIEF_CHECKPOINTS
#define DETENT_HAS_WHOLE_CHECKPOINTS false
#else
#define DETENT_HAS_WHOLE_CHECKPOINTS true
#endif

/* In `written`, it makes a checkpoint due. */
#define DETENT_CHECKPOINT_IS_WANTED UINT32_C(0x80000000)

/* Where a ring's header keeps what. Its words are little-endian. */
#define DETENT_RING_VERSION 4U
#define DETENT_RING_FLAGS 5U  /* the detent_keep, plus DETENT_RING_IS_FULL */
#define DETENT_RING_NEEDED 6U /* two bytes: the capacity that the last whole checkpoint calls for, over 64 */
#define DETENT_RING_FINGERPRINT 8U
#define DETENT_RING_CAPACITY 12U
#define DETENT_RING_NEXT 16U
#define DETENT_RING_LAPS 20U
#define DETENT_RING_IS_FULL 2U

static inline uint32_t detent_ring_word(const uint8_t *ring, unsigned at) {
  uint32_t word = 0;
  for (unsigned i = 4; i > 0U; i--) {
    word = (word << 8U) | ring[at + i - 1U];
  }
  return word;
}

static inline void detent_ring_set_word(uint8_t *ring, unsigned at, uint32_t word) {
  uint32_t rest = word;
  for (unsigned i = at; i < at + 4U; i++) {
    ring[i] = (uint8_t)rest;
    rest >>= 8U;
  }
}

/* The output of a recorder that has a ring, so that no other links this. The header is brought up to date last, so a
   ring can be read whenever the program is halted. */
static inline void detent_ring_append(void *context, const uint8_t *bytes, size_t count) {
  uint8_t *const ring = (uint8_t *)context;
  const uint32_t capacity = detent_ring_word(ring, DETENT_RING_CAPACITY);
  uint32_t next = detent_ring_word(ring, DETENT_RING_NEXT);
  for (size_t i = 0; i < count; i++) {
    if (next >= capacity) {
      if (ring[DETENT_RING_FLAGS] != (uint8_t)DETENT_KEEP_NEWEST) {
        ring[DETENT_RING_FLAGS] = (uint8_t)DETENT_KEEP_OLDEST | DETENT_RING_IS_FULL;
        break;
      }
      const uint32_t laps = detent_ring_word(ring, DETENT_RING_LAPS) + 1U;
      if (laps != 0U) {
        detent_ring_set_word(ring, DETENT_RING_LAPS, laps);
      }
      next = 0;
    }
    ring[DETENT_RING_HEADER_SIZE + next] = bytes[i];
    next++;
  }
  detent_ring_set_word(ring, DETENT_RING_NEXT, next);
}

/* Makes a recorder that hands its bytes to `output`. All of them, in order, are a dump. */
static inline void detent_recorder_init_callback(detent_recorder *recorder, detent_recorder_output output,
                                                 void *context) {
  recorder->output = output;
  recorder->context = context;
  recorder->ring = NULL;
  recorder->calls = 0;
}

/* Makes a recorder that writes into `size` bytes of the caller's, which at any time are a dump.
   False if they leave no room after the header; the recorder then keeps nothing. */
static inline bool detent_recorder_init_ring(detent_recorder *recorder, void *memory, size_t size, detent_keep keep) {
  detent_recorder_init_callback(recorder, NULL, NULL);
  if (memory == NULL || size <= DETENT_RING_HEADER_SIZE) {
    return false;
  }
  uint8_t *const ring = (uint8_t *)memory;
  const size_t room = size - DETENT_RING_HEADER_SIZE;
  for (unsigned at = 4; at < DETENT_RING_HEADER_SIZE; at += 4U) {
    detent_ring_set_word(ring, at, 0U);
  }
  detent_ring_set_word(ring, 0U, UINT32_C(0x525444FD)); /* 0xFD, "DTR" */
  ring[DETENT_RING_VERSION] = DETENT_RECORDING_VERSION;
  ring[DETENT_RING_FLAGS] = keep == (detent_keep)DETENT_KEEP_OLDEST ? 1U : 0U;
  detent_ring_set_word(ring, DETENT_RING_CAPACITY, (uint32_t)room == room ? (uint32_t)room : UINT32_C(0x80000000));
  detent_recorder_init_callback(recorder, detent_ring_append, ring);
  recorder->ring = ring;
  return true;
}

/* Has the call that is running, or else the next, end with a checkpoint. The output may ask, if it has lost bytes. */
static inline void detent_recorder_want_checkpoint(detent_recorder *recorder) {
  recorder->written |= DETENT_CHECKPOINT_IS_WANTED;
}

/* The rest is for generated code. */

/* Ends a record. */
static inline void detent_put_done(detent_recorder *recorder) {
  if (recorder->output != NULL) {
    recorder->output(recorder->context, recorder->pending, recorder->pending_count);
  }
  recorder->written += recorder->pending_count;
  recorder->pending_count = 0;
}

static inline void detent_put_byte(detent_recorder *recorder, unsigned byte) {
  if (recorder->pending_count >= sizeof recorder->pending) {
    detent_put_done(recorder);
  }
  recorder->pending[recorder->pending_count] = (uint8_t)byte;
  recorder->pending_count++;
  recorder->checksum = (uint16_t)(recorder->checksum * 181U + byte);
}

/* Six bits to a byte, lowest first, with 64 added to each byte but the last. */
static inline void detent_put_u32(detent_recorder *recorder, uint32_t number) {
  uint32_t rest = number;
  for (; rest > 63U; rest >>= 6U) {
    detent_put_byte(recorder, (unsigned)(rest & 63U) | 64U);
  }
  detent_put_byte(recorder, (unsigned)rest);
}

static inline void detent_put_u64(detent_recorder *recorder, uint64_t number) {
  detent_put_u32(recorder, (uint32_t)number);
  detent_put_u32(recorder, (uint32_t)(number >> 32U));
}

/* The sign goes into the lowest bit, so that small numbers are short. */
static inline uint32_t detent_fold_sign(int32_t number) {
  const uint32_t doubled = (uint32_t)number << 1U;
  return number < 0 ? ~doubled : doubled;
}

static inline void detent_put_i32(detent_recorder *recorder, int32_t number) {
  detent_put_u32(recorder, detent_fold_sign(number));
}

static inline void detent_put_i64(detent_recorder *recorder, int64_t number) {
  const uint64_t doubled = (uint64_t)number << 1U;
  detent_put_u64(recorder, number < 0 ? ~doubled : doubled);
}

static inline void detent_put_bool(detent_recorder *recorder, bool holds) {
  detent_put_byte(recorder, holds ? 1U : 0U);
}

static inline void detent_copy_bits(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
  }
}

static inline uint32_t detent_f32_bits(float number) {
  uint32_t bits;
  detent_copy_bits(&bits, &number, sizeof bits);
  return bits;
}

/* A double has 32 bits on some targets. */
static inline uint64_t detent_f64_bits(double number) {
  uint64_t bits = 0;
  detent_copy_bits(&bits, &number, sizeof number);
  return sizeof number == sizeof bits ? bits : detent_f32_bits((float)number);
}

static inline void detent_put_f32(detent_recorder *recorder, float number) {
  detent_put_u32(recorder, detent_f32_bits(number));
}

static inline void detent_put_f64(detent_recorder *recorder, double number) {
  const uint64_t bits = detent_f64_bits(number);
  detent_put_byte(recorder, (unsigned)sizeof number);
  if (sizeof number == sizeof bits) {
    detent_put_u64(recorder, bits);
  } else {
    detent_put_u32(recorder, (uint32_t)bits);
  }
}

static inline void detent_put_ptr(detent_recorder *recorder, const volatile void *pointer) {
  detent_put_u64(recorder, (uintptr_t)pointer);
}

static inline void detent_put_str(detent_recorder *recorder, const char *text) {
  detent_put_bool(recorder, text != NULL);
  if (text != NULL) {
    for (size_t i = 0; text[i] != '\0'; i++) {
      detent_put_u32(recorder, (uint8_t)text[i]);
    }
    detent_put_byte(recorder, 0U);
  }
}

/* Starts a record, which may be a hosted machine's or a member's. */
static inline void detent_put_kind(detent_recorder *recorder, uint32_t instance, unsigned kind) {
  if (instance == 0U) {
    detent_put_byte(recorder, 0x80U + kind);
  } else {
    detent_put_byte(recorder, 0xA0U + kind);
    detent_put_u32(recorder, instance);
  }
}

static inline void detent_put_start(detent_recorder *recorder, uint32_t instance, unsigned kind, uint32_t number) {
  detent_put_kind(recorder, instance, kind);
  detent_put_u32(recorder, number);
}

/* Goes through the scalars of an array or a struct, and makes a record of each run of them that has changed. */
typedef struct {
  detent_recorder *recorder;
  uint32_t instance;
  unsigned kind;
  uint32_t variable;
  uint32_t next;
  bool is_in_run;
} detent_scalars;

/* A checkpoint says that the variable is zeroed, and then how it differs from that. */
static inline void detent_begin_scalars(detent_scalars *scalars, uint32_t variable, void *known, size_t size) {
  scalars->variable = variable;
  scalars->next = 0;
  if (scalars->kind == (unsigned)DETENT_TRACE_VALUE) {
    for (size_t i = 0; i < size; i++) {
      ((uint8_t *)known)[i] = 0;
    }
    detent_put_start(scalars->recorder, scalars->instance, scalars->kind, variable);
    detent_put_done(scalars->recorder);
  }
}

static inline void detent_end_run(detent_scalars *scalars) {
  if (scalars->is_in_run) {
    scalars->is_in_run = false;
    detent_put_done(scalars->recorder);
  }
}

/* Comes to the next scalar. If it has changed, the caller adds its value. */
static inline bool detent_put_scalar(detent_scalars *scalars, bool has_changed) {
  if (!has_changed) {
    detent_end_run(scalars);
  } else if (!scalars->is_in_run) {
    scalars->is_in_run = true;
    detent_put_start(scalars->recorder, scalars->instance, scalars->kind, scalars->variable);
    detent_put_u32(scalars->recorder, scalars->next);
  }
  scalars->next++;
  return has_changed;
}

/* Starts the record of what the machine has read or stored through a pointer. `access` is twice the struct's number,
   plus 1 for a store. The address is left out while it stays the same. */
static inline void detent_put_pointee(detent_recorder *recorder, uint32_t instance, uint32_t access,
                                      const volatile void *pointer, uint32_t first) {
  const bool is_another = (uintptr_t)pointer != recorder->pointee;
  detent_put_start(recorder, instance, DETENT_TRACE_POINTEE, (access << 1U) | (is_another ? 1U : 0U));
  if (is_another) {
    recorder->pointee = (uintptr_t)pointer;
    detent_put_ptr(recorder, pointer);
  }
  detent_put_u32(recorder, first);
}

/* Ends a call from outside, with a count and a checksum that show whether anything is missing. */
static inline void detent_put_end(detent_recorder *recorder, detent_outcome outcome, detent_result result) {
  detent_put_start(recorder, 0U, DETENT_TRACE_END, outcome | ((unsigned)result << 3U));
  detent_put_byte(recorder, recorder->calls & 127U);
  const unsigned checksum = recorder->checksum;
  detent_put_byte(recorder, checksum & 127U);
  detent_put_byte(recorder, (checksum >> 7U) & 127U);
  detent_put_done(recorder);
  recorder->calls++;
  recorder->checksum = 1;
}

/* Starts a checkpoint, from which a reader who has lost records learns the machine, the time and the state. */
static inline void detent_put_checkpoint(detent_recorder *recorder, uint32_t fingerprint) {
  const uint32_t signature = UINT32_C(0x12504); /* as the low end of a number, it is spelt "DTR" */
  recorder->written = 0;
  detent_put_start(recorder, 0U, 0xFEU - 0x80U, signature | ((uint32_t)DETENT_RECORDING_VERSION << 18U));
  detent_put_u32(recorder, fingerprint);
  detent_put_u32(recorder, recorder->time_low);
  detent_put_u32(recorder, recorder->time_high);
  detent_put_done(recorder);
}

/* Whether this checkpoint is to be whole, and if so says that. A ring that one has proved too large for gets no more.
 */
static inline bool detent_put_whole(detent_recorder *recorder, uint32_t fingerprint) {
  const uint8_t *const ring = recorder->ring;
  if (!DETENT_HAS_WHOLE_CHECKPOINTS || (ring != NULL && (detent_ring_word(ring, DETENT_RING_VERSION) >> 16U) * 64U >
                                                            detent_ring_word(ring, DETENT_RING_CAPACITY))) {
    return false;
  }
  detent_put_start(recorder, 0U, DETENT_TRACE_WHOLE, fingerprint);
  return true;
}

/* A number in the rest of a whole checkpoint, unless it is 0. */
static inline void detent_put_piece(detent_recorder *recorder, uint32_t piece, uint32_t number) {
  if (number != 0U) {
    detent_put_u32(recorder, piece);
    detent_put_u32(recorder, number);
  }
}

/* Checkpoints take about an eighth of a recording. A ring that wraps gets a whole one in each quarter, as long as they
   take no more than half. */
static inline void detent_put_checkpoint_done(detent_recorder *recorder, bool is_whole) {
  uint8_t *const ring = recorder->ring;
  if (is_whole) {
    detent_put_done(recorder);
  }
  recorder->checkpoint_after = recorder->written * 8U;
  if (is_whole && ring != NULL && ring[DETENT_RING_FLAGS] == (uint8_t)DETENT_KEEP_NEWEST) {
    const uint32_t size = recorder->checkpoint_after / 8U;
    const uint32_t quarter = detent_ring_word(ring, DETENT_RING_CAPACITY) / 4U;
    const uint32_t needed = size < UINT32_C(0xFFFF0) ? (size + 15U) / 16U : UINT32_C(0xFFFF);
    ring[DETENT_RING_NEEDED] = (uint8_t)needed;
    ring[DETENT_RING_NEEDED + 1U] = (uint8_t)(needed >> 8U);
    if (size <= quarter && recorder->checkpoint_after > quarter) {
      recorder->checkpoint_after = 2U * size > quarter ? 2U * size : quarter;
    }
  }
}

static inline void detent_recorder_begin(detent_recorder *recorder, uint32_t fingerprint) {
  recorder->time_low = 0;
  recorder->time_high = 0;
  recorder->written = 0;
  recorder->checksum = 1;
  recorder->depth = 0;
  recorder->in_machine = false;
  recorder->has_compared = false;
  recorder->pending_count = 0;
  if (recorder->ring != NULL) {
    detent_ring_set_word(recorder->ring, DETENT_RING_FINGERPRINT, fingerprint);
  }
}

#endif
