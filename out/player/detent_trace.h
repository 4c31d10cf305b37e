/* Detent runtime: what a machine built with --trace reports. */
#ifndef DETENT_TRACE_H
#define DETENT_TRACE_H

#include "detent.h"

enum {
  DETENT_TRACE_ENTER,   /* value: the state */
  DETENT_TRACE_EXIT,    /* value: the state */
  DETENT_TRACE_DISCARD, /* value: the state */
  DETENT_TRACE_ROW      /* value: the row; detail: which of its causes decided */
};

typedef struct {
  uint16_t kind;
  uint16_t detail;
  uint32_t value;
} detent_record;

typedef void (*detent_trace_sink)(void *context, detent_record record);

typedef struct {
  detent_trace_sink sink;
  void *context;
  uint32_t last_row; /* 0 before the first */
  uint16_t last_cause;
} detent_trace;

static inline void detent_trace_write(const detent_trace *trace, uint16_t kind, uint16_t detail, uint32_t value) {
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

#endif
