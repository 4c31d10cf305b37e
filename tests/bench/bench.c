#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

uint64_t bench_calls;

uint32_t bench_below(uint32_t limit) {
  static uint32_t state = 2463534242U;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return (uint32_t)((uint64_t)state * limit >> 32);
}

double bench_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void bench_keep_best(double *best, double began) {
  const double taken = bench_now_ns() - began;
  if (*best == 0 || taken < *best) {
    *best = taken;
  }
}

void bench_require_equal(uint64_t found, uint64_t of_switch, const char *machine, int contender) {
  static const char *const names[] = {"nested switch", "flattened switch",  "Boost.MSM",       "--opt speed",
                                      "--opt size",    "--opt speed crowd", "--opt size crowd"};
  if (found != of_switch) {
    (void)fprintf(stderr, "%s: %s disagrees with the nested switch\n", machine, names[contender]);
    exit(EXIT_FAILURE);
  }
}

void bench_print_row(const char *machine, const char *line, const double best_ns[COLUMNS], double operations) {
  printf("| %s | %s |", machine, line);
  for (int column = 0; column < COLUMNS; column++) {
    if (best_ns[column] > 0) {
      printf(" %.2f |", best_ns[column] / operations);
    } else {
      printf(" - |");
    }
  }
  printf(" %.2f |\n", best_ns[SWITCH] / best_ns[SPEED]);
}
