/* Detent runtime: describes a table of hooks (--hooks table), so that a loader can fill it by name. */
#ifndef DETENT_HOOKS_H
#define DETENT_HOOKS_H

#include "detent.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* A list of these ends with a null symbol. */
typedef struct {
  const char *symbol; /* the name that the hook has when it is linked, as in "guard_hook_play" */
  size_t offset;      /* of its function pointer in the table */
} detent_hook_slot;

#endif
