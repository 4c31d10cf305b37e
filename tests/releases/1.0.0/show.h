/* Each line of a program's output is an expression and its value, so that a difference explains itself. */
#ifndef SHOW_H
#define SHOW_H

#include <stdio.h>

#include "detent.h"

#define SHOW(number) printf("%s = %lld\n", #number, (long long)(number))
#define SHOW_TEXT(text) printf("%s = \"%s\"\n", #text, (text))
#define SHOW_OUTCOME(outcome) printf("%s = %s\n", #outcome, outcome_name(outcome))
#define SHOW_RESULT(result) printf("%s = %s\n", #result, result_name(result))
#define SHOW_FAULT(code) printf("%s = %s\n", #code, fault_name(code))
#define SHOW_STATE(machine, m) printf("in \"%s\"\n", machine##_state_name(machine##_state(m)))
#define RUN(part) (printf("\n# %s\n", #part), (part)())

#define NAMED(constant)                                                                                                \
  case constant:                                                                                                       \
    return #constant

static inline const char *outcome_name(detent_outcome outcome) {
  switch (outcome) {
    NAMED(DETENT_HANDLED);
    NAMED(DETENT_IGNORED);
    NAMED(DETENT_BLOCKED);
    NAMED(DETENT_DEFERRED);
    NAMED(DETENT_QUEUED);
    NAMED(DETENT_FULL);
    NAMED(DETENT_REFUSED);
  default:
    return "no outcome";
  }
}

static inline const char *result_name(detent_result result) {
  switch (result) {
    NAMED(DETENT_RUNNING);
    NAMED(DETENT_SUCCESS);
    NAMED(DETENT_FAILURE);
    NAMED(DETENT_FAULTED);
  default:
    return "no result";
  }
}

static inline const char *fault_name(int32_t code) {
  switch (code) {
    NAMED(DETENT_FAULT_DIVISION);
    NAMED(DETENT_FAULT_HOOK);
    NAMED(DETENT_FAULT_QUEUE);
    NAMED(DETENT_FAULT_REQUESTS);
    NAMED(DETENT_FAULT_STACK);
    NAMED(DETENT_FAULT_STEPS);
    NAMED(DETENT_FAULT_PUSH);
    NAMED(DETENT_FAULT_RETURN);
    NAMED(DETENT_FAULT_REENTRY);
    NAMED(DETENT_FAULT_HOSTED);
    NAMED(DETENT_FAULT_MISSING_HOOK);
    NAMED(DETENT_FAULT_INVARIANT);
  default:
    return "the program's own";
  }
}

#endif
