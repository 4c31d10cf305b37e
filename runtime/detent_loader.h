/* Detent runtime: fills a table of hooks (--hooks table) from a shared library. Optional, POSIX only, and for the
   host to include; on older systems, link with -ldl. */
#ifndef DETENT_LOADER_H
#define DETENT_LOADER_H

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "detent_hooks.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* Is told of each problem: why the library did not open (with a null symbol), or a hook that is missing. */
typedef void (*detent_load_reporter)(void *context, const char *symbol, const char *problem);

/* A reporter that writes to the FILE given as its context. */
static inline void detent_print_load_problem(void *file, const char *symbol, const char *problem) {
  (void)fprintf((FILE *)file, "%s%s%s\n", (symbol != NULL) ? symbol : "", (symbol != NULL) ? ": " : "", problem);
}

static inline bool detent_slot_is_filled(const void *table, const detent_hook_slot *slot) {
  void *present = NULL;
  memcpy(&present, &((const char *)table)[slot->offset], sizeof present);
  return present != NULL;
}

/* Puts each hook that the library at `path` defines into `table`, and keeps the others: a library may replace one
   behaviour of a full table. A hook that neither has is missing. As with dlopen, a path without a slash is looked
   for in the system's folders, not the current one. A library that calls the machine's own functions needs a host
   that exports them: link the host with -rdynamic.

   Answers the library, which must stay open while the table is in use. If it does not open or any hook is missing,
   every problem is reported, the table is left as it was, and the answer is NULL. `report` may be NULL. */
static inline void *detent_load_hooks(const char *path, const detent_hook_slot *slots, void *table,
                                      detent_load_reporter report, void *context) {
  void *const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    if (report != NULL) {
      report(context, NULL, dlerror());
    }
    return NULL;
  }
  bool is_complete = true;
  for (const detent_hook_slot *slot = slots; slot->symbol != NULL; slot++) {
    if ((dlsym(library, slot->symbol) == NULL) && !detent_slot_is_filled(table, slot)) {
      is_complete = false;
      if (report != NULL) {
        report(context, slot->symbol, "this hook is missing");
      }
    }
  }
  if (!is_complete) {
    (void)dlclose(library);
    return NULL;
  }
  for (const detent_hook_slot *slot = slots; slot->symbol != NULL; slot++) {
    /* POSIX gives function pointers the representation of void pointers. */
    void *const hook = dlsym(library, slot->symbol);
    if (hook != NULL) {
      memcpy(&((char *)table)[slot->offset], &hook, sizeof hook);
    }
  }
  return library;
}

#endif
