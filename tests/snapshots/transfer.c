/* Saves a machine called `game` after the statements BEFORE, or loads it and says whether AFTER holds.
   With EXPLAIN, it first prints each finding. */
#include <stdio.h>

#include "game.h"

#ifndef AFTER
#define AFTER true
#endif

#ifdef EXPLAIN
static void print_finding(void *context, const detent_finding *finding) {
  (void)context;
  printf("%s '%s': %s\n", finding->machine, finding->name, finding->text);
}
#endif

int main(void) {
  static uint8_t bytes[4096];
  game_t m;
  game_init(&m);
#ifdef BEFORE
  game_start(&m);
  BEFORE;
  const size_t size = game_save(&m, bytes, GAME_SNAPSHOT_SIZE);
  return size > 0 && fwrite(bytes, 1, size, stdout) == size ? 0 : 1;
#else
  const size_t size = fread(bytes, 1, sizeof bytes, stdin);
#ifdef EXPLAIN
  (void)game_explain_load(bytes, size, print_finding, NULL);
#endif
  if (!game_load(&m, bytes, size)) {
    puts("refused");
    return 0;
  }
  puts((AFTER) ? "as expected" : "not as expected");
  return 0;
#endif
}
