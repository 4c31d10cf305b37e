/* Detent runtime: what a machine built with --trace reports, to a sink as it happens and to a recorder. */
#ifndef DETENT_TRACE_H
#define DETENT_TRACE_H

#include "detent.h"
#include "detent_recorder.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* For DETENT_TRACE_ENTER, _EXIT and _DISCARD the value is the state. For DETENT_TRACE_ROW it is the row, and the
   detail says which of its causes decided. */
typedef struct {
  uint16_t kind;
  uint16_t detail;
  uint32_t value;
} detent_record;

typedef void (*detent_trace_sink)(void *context, detent_record record);

/* The same of any machine in a whole. The numbers of states and rows are that machine's own. */
typedef struct {
  const char *machine;  /* its name */
  const void *instance; /* for that machine's queries, during the call of the sink */
  uint16_t index;       /* of a member's instance, and otherwise 0 */
  uint16_t kind;
  uint16_t detail;
  uint32_t value;
} detent_whole_record;

typedef void (*detent_whole_sink)(void *context, detent_whole_record record);

typedef struct {
  detent_trace_sink sink;
  detent_whole_sink whole_sink; /* in its place */
  void *context;
  detent_recorder *recorder;
  uint16_t instance; /* its number in the recording: 0 unless it is hosted or owned */
  uint16_t index;
  uint32_t last_row; /* 0 before the first */
  uint16_t last_cause;
  bool has_run;       /* since `init` */
  uint8_t open_calls; /* of a hosted machine that follows pointers: outside them, its recorder may be gone */
} detent_trace;

/* The rest is for generated code. It gives `instance` as a constant 0 for a machine that nothing hosts, so that the
   compiler can leave out what only a hosted one needs. */

/* A whole record of one number, if there is a recorder. */
static inline void detent_trace_note(detent_recorder *recorder, uint32_t instance, unsigned kind, uint32_t number) {
  if (recorder != NULL) {
    detent_put_start(recorder, instance, kind, number);
    detent_put_done(recorder);
  }
}

/* Reports an entry, an exit, a discard, or the last row. */
static inline void detent_trace_write(const detent_trace *trace, uint32_t value, unsigned kind, uint32_t instance) {
  const bool is_row = kind == (unsigned)DETENT_TRACE_ROW;
  const detent_record record = {(uint16_t)kind, is_row ? trace->last_cause : (uint16_t)0U, value};
  detent_recorder *const recorder = trace->recorder;
  if (recorder != NULL) {
    detent_put_start(recorder, instance, kind, value);
    if (is_row) {
      detent_put_u32(recorder, record.detail);
    }
    detent_put_done(recorder);
  }
  if (trace->sink != NULL) {
    trace->sink(trace->context, record);
  }
}

/* Reports the same to the sink of the whole. */
static inline void detent_trace_tell(const detent_trace *trace, const char *machine, const void *instance,
                                     unsigned kind, uint32_t value) {
  if (trace->whole_sink != NULL) {
    const uint16_t detail = kind == (unsigned)DETENT_TRACE_ROW ? trace->last_cause : (uint16_t)0U;
    const detent_whole_record record = {machine, instance, trace->index, (uint16_t)kind, detail, value};
    trace->whole_sink(trace->context, record);
  }
}

/* Comes before each call into a hosted machine or a member, which so never writes to a recorder that its host has let
 * go. */
static inline void detent_trace_lend(detent_trace *guest, const detent_trace *host, uint32_t offset) {
  guest->recorder = host->recorder;
  guest->instance = (uint16_t)(host->instance + offset);
  guest->whole_sink = host->whole_sink;
  if (host->whole_sink != NULL) {
    guest->sink = NULL;
    guest->context = host->context;
  }
}

/* Whether a call of the API now comes from the user's C, and has a recorder to go to. */
static inline bool detent_trace_takes_call(const detent_recorder *recorder, uint32_t instance) {
  return recorder != NULL && !recorder->in_machine && (instance == 0U || recorder->depth > 0U);
}

/* Starts the record of a call that detent_trace_takes_call. */
static inline void detent_trace_call(detent_recorder *recorder, uint32_t instance, unsigned kind, uint32_t number) {
  if (kind == (unsigned)DETENT_TRACE_CALL_TICK && recorder->depth == 0U) {
    recorder->time_low += number;
    if (recorder->time_low < number) {
      recorder->time_high++;
    }
  }
  recorder->depth++;
  recorder->in_machine = true;
  detent_put_start(recorder, instance, kind, number);
}

static inline void detent_trace_return(detent_recorder *recorder, uint32_t instance, detent_outcome outcome,
                                       detent_result result) {
  if (recorder->depth > 1U) {
    detent_trace_note(recorder, instance, DETENT_TRACE_RETURN, outcome);
    recorder->depth--;
  } else {
    detent_put_end(recorder, outcome, result);
    recorder->depth = 0;
  }
  recorder->in_machine = false;
}

#endif
