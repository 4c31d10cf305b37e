/* Without arguments, prints snapshots from seeded runs of tests/c/snapshot.hsm, one a line: the seed, the step and the
   bytes. With an argument, loads such lines and checks that each machine goes on as the run that it came from. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot_walk.h"

static walk walk_to(snapshot_t *m, unsigned seed, unsigned steps) {
  snapshot_init(m);
#ifdef WITH_TABLE
  static const snapshot_hooks_t hooks = {
      snapshot_hook_step, snapshot_hook_halt, snapshot_hook_note, {errand_hook_step}};
  snapshot_set_hooks(m, &hooks);
#endif
  walk run = begin_walk(m, seed);
  for (unsigned step = 0; step < steps; step++) {
    take_step(&run, m);
  }
  return run;
}

static void print_snapshot(unsigned seed, unsigned steps) {
  snapshot_t m;
  uint8_t bytes[SNAPSHOT_SNAPSHOT_SIZE];
  (void)walk_to(&m, seed, steps);
  const size_t size = snapshot_save(&m, bytes, sizeof bytes);
  printf("%u %u ", seed, steps);
  for (size_t i = 0; i < size; i++) {
    printf("%02x", bytes[i]);
  }
  putchar('\n');
}

static bool goes_on(char *line) {
  char *rest = line;
  const unsigned seed = (unsigned)strtoul(rest, &rest, 10);
  const unsigned steps = (unsigned)strtoul(rest, &rest, 10);
  uint8_t bytes[SNAPSHOT_SNAPSHOT_SIZE];
  size_t size = 0;
  for (rest++; rest[0] != '\n' && size < sizeof bytes; rest += 2) {
    const char digits[3] = {rest[0], rest[1], '\0'};
    bytes[size++] = (uint8_t)strtoul(digits, NULL, 16);
  }
  snapshot_t original;
  snapshot_t copy;
  walk run = walk_to(&original, seed, steps);
  walk copied = run;
  (void)walk_to(&copy, 0, 0);
  const bool is_loaded = snapshot_load(&copy, bytes, size);
  for (unsigned step = 0; step < 50; step++) {
    take_step(&run, &original);
    take_step(&copied, &copy);
  }
  return is_loaded && run.digest == copied.digest;
}

int main(int argc, char **argv) {
  (void)argv;
  for (unsigned seed = 1; argc == 1 && seed <= 40; seed++) {
    print_snapshot(seed, seed * 2);
  }
  unsigned count = 0;
  for (char line[2 * SNAPSHOT_SNAPSHOT_SIZE + 32]; argc > 1 && fgets(line, (int)sizeof line, stdin) != NULL;) {
    count += goes_on(line);
  }
  if (argc > 1) {
    printf("%u went on\n", count);
  }
  return 0;
}
