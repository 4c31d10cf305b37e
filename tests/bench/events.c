/* Times `send` and `feed`, on random events and on a short cycle. Arguments: the machine's name, and the rounds. */
#include "bench.h"

#include <stdlib.h>

enum { EVENTS = 1000000, CYCLE = 16 };
static uint8_t events[EVENTS];

static void measure(const char *machine, long rounds, const char *line, bool feeds) {
  const event_contender *const contenders[COLUMNS] = {&by_switch, &by_flattened, &by_msm, &by_speed, &by_size};
  double best[COLUMNS] = {0};
  uint64_t digests[COLUMNS] = {0};
  for (long round = 0; round < rounds; round++) {
    for (int column = 0; column < COLUMNS; column++) {
      const event_contender *const contender = contenders[column];
      if (contender != NULL) {
        bench_calls = 0;
        contender->start();
        const double began = bench_now_ns();
        (feeds ? contender->feed : contender->send)(events, EVENTS);
        bench_keep_best(&best[column], began);
        digests[column] = bench_mix(contender->digest(), bench_calls);
        bench_require_equal(digests[column], digests[SWITCH], machine, column);
      }
    }
  }
  bench_print_row(machine, line, best, EVENTS);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    return EXIT_FAILURE;
  }
  const long rounds = strtol(argv[2], NULL, 10);
  for (size_t i = 0; i < EVENTS; i++) {
    events[i] = (uint8_t)bench_below(by_switch.event_count);
  }
  measure(argv[1], rounds, "send/random", false);
  measure(argv[1], rounds, "feed/random", true);
  for (size_t i = CYCLE; i < EVENTS; i++) {
    events[i] = events[i % CYCLE];
  }
  measure(argv[1], rounds, "send/cycle", false);
  measure(argv[1], rounds, "feed/cycle", true);
  return EXIT_SUCCESS;
}
