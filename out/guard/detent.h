/* Detent runtime: the types and constants that every generated header uses. */
#ifndef DETENT_H
#define DETENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Generated code refuses to compile against a runtime with another number. */
#define DETENT_ABI 1

/* What became of an event, an input or a request. */
typedef uint8_t detent_outcome;
enum {
  DETENT_IGNORED,  /* no row took it, or the machine is not running */
  DETENT_HANDLED,  /* a row fired */
  DETENT_BLOCKED,  /* a status blocks it */
  DETENT_DEFERRED, /* kept until the next change of state */
  DETENT_QUEUED,   /* it will run later: sent from a hook, or a request */
  DETENT_FULL,     /* there was no room for it */
  DETENT_REFUSED   /* its number is out of range */
};

/* How work, or a whole machine, stands. */
typedef uint8_t detent_result;
enum { DETENT_RUNNING, DETENT_SUCCESS, DETENT_FAILURE, DETENT_FAULTED };

/* How the regions that a request enters choose their children. */
typedef uint8_t detent_how;
enum { DETENT_DEFAULT, DETENT_RESTART, DETENT_RESUME, DETENT_UTILIZE, DETENT_RANDOMIZE };

/* Why a machine faulted. Codes from 0 up are left to hooks. */
enum {
  DETENT_FAULT_DIVISION = -1,      /* an integer was divided by zero */
  DETENT_FAULT_HOOK = -2,          /* a task answered DETENT_FAULTED */
  DETENT_FAULT_QUEUE = -3,         /* no room for a raised, delayed or deferred event */
  DETENT_FAULT_REQUESTS = -4,      /* no room for a request */
  DETENT_FAULT_STEPS = -5,         /* a chain of rows or events did not settle */
  DETENT_FAULT_STACK = -6,         /* no room for a push */
  DETENT_FAULT_PUSH = -7,          /* a push would have entered a suspended state */
  DETENT_FAULT_RETURN = -8,        /* a return found nothing suspended */
  DETENT_FAULT_REENTRY = -9,       /* a hook called tick, start, stop or load */
  DETENT_FAULT_HOSTED = -10,       /* a hosted machine faulted */
  DETENT_FAULT_MISSING_HOOK = -11, /* the table of hooks lacks one that was needed */
  DETENT_FAULT_INVARIANT = -12     /* with --invariants: one did not hold */
};

/* From next_deadline: only an event or a change of a variable can wake the machine. */
#define DETENT_NEVER UINT32_MAX

#endif
