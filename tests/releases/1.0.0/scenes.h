/* Loads stored snapshots of one machine and goes on from each. Before including this, define MACHINE(name) and
   CONSTANT(name) to give a name the machine's prefix.

   A scene's steps are words: a number ticks, an event's name sends it, and `start` and `stop` are those calls. */
#ifndef SCENES_H
#define SCENES_H

#include <stdlib.h>
#include <string.h>

#include "show.h"

typedef struct {
  const char *file;
  const char *before; /* what led to the snapshot; played only to write it */
  const char *after;
} scene;

/* Prints what the including program wants to see of an instance, on the current line. */
static void describe(const MACHINE(t) * m);

static void require(bool holds, const char *what, const char *subject) {
  if (!holds) {
    (void)fprintf(stderr, "cannot %s %s\n", what, subject);
    abort();
  }
}

static void report(const MACHINE(t) * m) {
  printf("  in");
  for (unsigned state = 0; state < CONSTANT(STATE_COUNT); state++) {
    if (MACHINE(is)(m, (MACHINE(state_t))state)) {
      printf(" %s", MACHINE(state_name)((MACHINE(state_t))state));
    }
  }
  printf("; %s", result_name(MACHINE(result)(m)));
  if (MACHINE(next_deadline)(m) != DETENT_NEVER) {
    printf("; due in %lu", (unsigned long)MACHINE(next_deadline)(m));
  }
  describe(m);
  printf("\n");
}

static void step(MACHINE(t) * m, const char *word) {
  printf("%s\n", word);
  if (word[0] >= '0' && word[0] <= '9') {
    MACHINE(tick)(m, (uint32_t)strtoul(word, NULL, 10));
  } else if (strcmp(word, "start") == 0) {
    MACHINE(start)(m);
  } else if (strcmp(word, "stop") == 0) {
    MACHINE(stop)(m);
  } else {
    MACHINE(event) event = 0;
    while (strcmp(MACHINE(event_name)(event), word) != 0) {
      require(++event < CONSTANT(EVENT_COUNT), "send", word);
    }
    printf("  %s\n", outcome_name(MACHINE(send)(m, event)));
  }
  report(m);
}

static void play(MACHINE(t) * m, const char *steps) {
  char word[32];
  for (int length = 0; sscanf(steps, "%31s%n", word, &length) == 1; steps += length) {
    step(m, word);
  }
}

static void write_snapshot(const MACHINE(t) * m, const char *path) {
  uint8_t bytes[CONSTANT(SNAPSHOT_SIZE)];
  const size_t length = MACHINE(save)(m, bytes, sizeof bytes);
  FILE *file = fopen(path, "wb");
  require(length > 0 && file != NULL && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, "write", path);
}

static void read_snapshot(MACHINE(t) * m, const char *path) {
  uint8_t bytes[4096];
  FILE *file = fopen(path, "rb");
  require(file != NULL, "open", path);
  const size_t length = fread(bytes, 1, sizeof bytes, file);
  require(fclose(file) == 0 && MACHINE(load)(m, bytes, length), "load", path);
}

/* With the argument `freeze` after the scratch folder, writes the snapshots instead, and goes on without loading:
   the expected output is that of a run which was never interrupted, less what lies between the two marks. */
static int play_scenes(const scene *scenes, void (*prepare)(MACHINE(t) *), int argc, char **argv) {
  const bool is_freezing = argc > 2 && strcmp(argv[2], "freeze") == 0;
  for (; scenes->file != NULL; scenes++) {
    MACHINE(t) m;
    MACHINE(init)(&m);
    if (is_freezing) {
      printf("# before\n");
      prepare(&m);
      play(&m, scenes->before);
      write_snapshot(&m, scenes->file);
      printf("# saved\n");
    } else {
      read_snapshot(&m, scenes->file);
    }
    printf("\n# %s\n", scenes->file);
    report(&m);
    play(&m, scenes->after);
  }
  return 0;
}

#endif
