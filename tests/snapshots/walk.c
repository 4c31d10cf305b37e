/* One side of the property test of edits. With an argument, it walks at random and prints a snapshot of each walk.
   Without, it loads such lines and prints what became of each. Either way it then walks on, and prints a digest of all
   that it saw. The header GLUE has the hooks and names of a machine other than game.hsm. */
#include <stdio.h>
#include <stdlib.h>

static unsigned long dice;
static unsigned long digest;

static unsigned roll(unsigned sides) {
  dice = (dice * 1103515245UL + 12345UL) & 0xFFFFFFFFUL;
  return (unsigned)(dice >> 16U) % sides;
}

static void witness(double seen) {
  char text[32];
  (void)snprintf(text, sizeof text, "%.17g", seen == seen ? seen : 0.5);
  for (const char *letter = text; *letter != '\0'; letter++) {
    digest = (digest * 31UL + (unsigned char)*letter) & 0xFFFFFFFFUL;
  }
}

#ifdef GLUE
#include GLUE
#else
#include "game.h"
#define MACHINE(name) game_##name
#define CONSTANT(name) GAME_##name
#define witness_variables(m) witness((m)->vars.score)
#endif

enum { WALKS = 40, STEPS_AFTER = 25 };

static void walk(MACHINE(t) * m, unsigned steps) {
  for (unsigned step = 0; step < steps; step++) {
    const unsigned event = roll(2U * CONSTANT(EVENT_COUNT) + 1U);
    if ((int)event < CONSTANT(EVENT_COUNT)) {
      witness(MACHINE(send)(m, (MACHINE(event))event));
    } else {
      MACHINE(tick)(m, roll(12));
    }
    witness(MACHINE(result)(m));
    witness_variables(m);
  }
}

static unsigned long walk_on(MACHINE(t) * m, unsigned seed) {
  dice = seed;
  digest = 0;
  walk(m, STEPS_AFTER);
  return digest;
}

static void count(void *context, const detent_finding *finding) {
  unsigned *const counts = context;
  counts[finding->kind <= DETENT_LOAD_DEFAULTED ? finding->kind : 2]++;
}

int main(int argc, char **argv) {
  static MACHINE(t) m;
  static unsigned char bytes[(1U << 18U) + CONSTANT(SNAPSHOT_SIZE)];
  (void)argv;
  for (unsigned seed = 1; seed <= WALKS; seed++) {
    size_t size = 0;
    MACHINE(init)(&m);
    if (argc > 1) {
      dice = seed * 977UL;
      MACHINE(start)(&m);
      walk(&m, seed / 2U);
      size = MACHINE(save)(&m, bytes, CONSTANT(SNAPSHOT_SIZE));
      for (size_t i = 0; i < size; i++) {
        printf("%02x", bytes[i]);
      }
      printf(" %lu\n", walk_on(&m, seed));
      continue;
    }
    static char line[2U * sizeof bytes];
    unsigned counts[3] = {0};
    for (const char *next = fgets(line, (int)sizeof line, stdin); next != NULL && *next != ' '; next += 2) {
      const char digits[3] = {next[0], next[1], '\0'};
      bytes[size++] = (unsigned char)strtoul(digits, NULL, 16);
    }
    const bool is_promised = MACHINE(explain_load)(bytes, size, count, counts);
    const bool is_loaded = MACHINE(load)(&m, bytes, size);
    if (is_promised != is_loaded || is_loaded != (counts[2] == 0U)) {
      return 1;
    }
    const char *const fate = counts[0] > 0U ? "lossy" : counts[1] > 0U ? "defaulted" : "whole";
    printf("%s %lu\n", is_loaded ? fate : "refused", walk_on(&m, seed));
  }
  return 0;
}
