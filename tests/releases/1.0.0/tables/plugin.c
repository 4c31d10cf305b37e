/* A shared library with two of the three hooks. */
#include <stdio.h>

#include "sentry.h"

void sentry_hook_wave(sentry_t *m) {
  printf("  the library waves, in %s\n", sentry_state_name(sentry_state(m)));
}

bool search_hook_look(search_t *m) {
  (void)m;
  printf("  the library looks\n");
  return true;
}
