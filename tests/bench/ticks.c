/* Times `tick_all` and `crowd_tick`. Arguments: the machine's name, and the rounds.
   The machine's first two variables are its inputs, which each frame changes in 5% of the instances. */
#include "bench.h"

#include <stdlib.h>

enum { SPEED_CROWD = COLUMNS, SIZE_CROWD, CONTENDERS, FRAMES_PER_ROUND = 14 };

static const tick_contender *const contenders[CONTENDERS] = {
    &ticks_by_switch, &ticks_by_flattened, &ticks_by_msm,  &ticks_by_speed,
    &ticks_by_size,   &crowd_by_speed,     &crowd_by_size,
};

static void set(size_t instance, unsigned variable, uint32_t value) {
  for (int k = 0; k < CONTENDERS; k++) {
    if (contenders[k] != NULL) {
      contenders[k]->set(instance, variable, value);
    }
  }
}

static void change_inputs(size_t instance) {
  set(instance, 0, bench_below(256));
  set(instance, 1, bench_below(256));
}

static void start(void) {
  for (int k = 0; k < CONTENDERS; k++) {
    if (contenders[k] != NULL) {
      contenders[k]->start();
    }
  }
  for (size_t i = 0; i < INSTANCES; i++) {
    change_inputs(i);
    set(i, 2, 10 + bench_below(91));
  }
}

static void play(long frames, double best[CONTENDERS]) {
  for (long frame = 0; frame < frames; frame++) {
    for (int change = 0; change < INSTANCES / 20; change++) {
      change_inputs(bench_below(INSTANCES));
    }
    for (int k = 0; k < CONTENDERS; k++) {
      if (contenders[k] != NULL) {
        const double began = bench_now_ns();
        contenders[k]->tick();
        bench_keep_best(&best[k], began);
      }
    }
  }
}

int main(int argc, char **argv) {
  if (argc != 3) {
    return EXIT_FAILURE;
  }
  const long frames = strtol(argv[2], NULL, 10) * FRAMES_PER_ROUND;
  double warming[CONTENDERS] = {0};
  double best[CONTENDERS] = {0};
  start();
  play(frames / 2, warming);
  play(frames / 2, best);
  for (int k = 0; k < CONTENDERS; k++) {
    for (size_t i = 0; contenders[k] != NULL && i < INSTANCES; i++) {
      bench_require_equal(contenders[k]->digest(i), ticks_by_switch.digest(i), argv[1], k);
    }
  }
  bench_print_row(argv[1], "tick_all", best, INSTANCES);
  best[SPEED] = best[SPEED_CROWD];
  best[SIZE] = best[SIZE_CROWD];
  bench_print_row(argv[1], "crowd_tick", best, INSTANCES);
  return EXIT_SUCCESS;
}
