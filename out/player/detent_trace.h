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

typedef struct {
  detent_trace_sink sink;
  void *context;
  detent_recorder *recorder;
  uint32_t instance; /* its number in the recording: 0 unless it is hosted */
  uint32_t last_row; /* 0 before the first */
  uint16_t last_cause;
  bool has_run; /* since `init` */
} detent_trace;

/* A whole record of one number, if there is a recorder. */
static inline void detent_trace_note(const detent_trace *trace, unsigned kind, uint32_t number) {
  detent_recorder *const recorder = trace->recorder;
  if (recorder != NULL) {
    detent_put_kind(recorder, trace->instance, kind);
    detent_put_u32(recorder, number);
    detent_put_done(recorder);
  }
}

static inline void detent_trace_write(const detent_trace *trace, uint16_t kind, uint16_t detail, uint32_t value) {
  detent_recorder *const recorder = trace->recorder;
  if (recorder != NULL) {
    detent_put_kind(recorder, trace->instance, kind);
    detent_put_u32(recorder, value);
    if (kind == (uint16_t)DETENT_TRACE_ROW) {
      detent_put_u32(recorder, detail);
    }
    detent_put_done(recorder);
  }
  if (trace->sink != NULL) {
    const detent_record record = {kind, detail, value};
    trace->sink(trace->context, record);
  }
}

static inline void detent_trace_row(detent_trace *trace, uint32_t row, uint16_t cause) {
  trace->last_row = row;
  trace->last_cause = cause;
  detent_trace_write(trace, DETENT_TRACE_ROW, cause, row);
}

static inline void detent_trace_fault(const detent_trace *trace, int32_t code) {
  detent_recorder *const recorder = trace->recorder;
  if (recorder != NULL) {
    detent_put_kind(recorder, trace->instance, DETENT_TRACE_FAULT);
    detent_put_i32(recorder, code);
    detent_put_done(recorder);
  }
}

/* Comes before each call into a hosted machine, which so never writes to a recorder that its host has let go. */
static inline void detent_trace_lend(detent_trace *guest, const detent_trace *host, uint32_t offset) {
  guest->recorder = host->recorder;
  guest->instance = host->instance + offset;
}

/* Whether a call of the API now comes from the user's C, and has a recorder to go to. */
static inline bool detent_trace_takes_call(const detent_trace *trace) {
  const detent_recorder *const recorder = trace->recorder;
  return recorder != NULL && !recorder->in_machine && (recorder->depth > 0U || trace->instance == 0U);
}

/* Starts the record of a call that detent_trace_takes_call. */
static inline void detent_trace_call(const detent_trace *trace, unsigned kind, uint32_t number) {
  detent_recorder *const recorder = trace->recorder;
  if (kind == (unsigned)DETENT_TRACE_CALL_TICK && recorder->depth == 0U) {
    recorder->time_low += number;
    recorder->time_high += recorder->time_low < number ? 1U : 0U;
  }
  recorder->depth++;
  recorder->in_machine = true;
  detent_put_kind(recorder, trace->instance, kind);
  detent_put_u32(recorder, number);
}

static inline void detent_trace_return(const detent_trace *trace, detent_outcome outcome, detent_result result) {
  detent_recorder *const recorder = trace->recorder;
  if (recorder->depth > 1U) {
    detent_trace_note(trace, DETENT_TRACE_RETURN, outcome);
    recorder->depth--;
  } else {
    detent_put_end(recorder, outcome, result);
    recorder->depth = 0;
  }
  recorder->in_machine = false;
}

#endif
