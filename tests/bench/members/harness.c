/* Times messages and ticks of members beside calls on instances that nobody owns, and beside by_hand.c: harness ROUNDS.
   It fails unless all three end with the same totals. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "by_hand.h"
#include "shop.h"

enum { COUNT = SHOP_WORKERS_COUNT, TURNS = 200, DT = 16 };
enum { LOOSE, OWNED, BY_HAND, WAYS };

static worker_t workers[COUNT];
static lamp_t lamps[COUNT];
static shop_t shop;
static hall_t hall;
static hand_shop hand;
static uint32_t rests;

static void from_c(int way, unsigned turn) {
  for (unsigned i = 0; way == LOOSE && i < COUNT; i++) {
    (void)worker_send_job(&workers[i], (uint8_t)(turn + i));
  }
  for (unsigned i = 0; way == OWNED && i < COUNT; i++) {
    (void)shop_send_to_workers_job(&shop, i, (uint8_t)(turn + i));
  }
  for (unsigned i = 0; way == BY_HAND && i < COUNT; i++) {
    hand_job(&hand, i, (uint8_t)(turn + i));
  }
}

static void from_a_row(int way, unsigned turn) {
  if (way == LOOSE) {
    from_c(way, turn);
  } else if (way == OWNED) {
    (void)shop_send_batch(&shop, (uint8_t)turn);
  } else {
    hand_batch(&hand, (uint8_t)turn);
  }
}

static void to_each(int way, unsigned turn) {
  for (unsigned i = 0; way == LOOSE && i < COUNT; i++) {
    (void)worker_send_job(&workers[i], (uint8_t)turn);
  }
  if (way == OWNED) {
    (void)shop_send_all(&shop, (uint8_t)turn);
  } else if (way == BY_HAND) {
    hand_all(&hand, (uint8_t)turn);
  }
}

static void along_the_row(int way, unsigned turn) {
  (void)turn;
  worker_output_t output = {.args.passed.left = COUNT - 1};
  for (unsigned i = 0; way == LOOSE && i < COUNT; i++) {
    (void)worker_send_pass(&workers[i], output.args.passed.left);
    (void)worker_next_output(&workers[i], &output);
  }
  if (way == OWNED) {
    (void)shop_send_to_workers_pass(&shop, 0, COUNT - 1);
  } else if (way == BY_HAND) {
    hand_pass(&hand, COUNT - 1);
  }
}

static void tick_workers(int way, unsigned turn) {
  (void)turn;
  if (way == LOOSE) {
    worker_tick_all(workers, COUNT, DT);
  } else if (way == OWNED) {
    shop_tick(&shop, DT);
  } else {
    hand_tick(&hand, DT);
  }
}

static void tick_lamps(int way, unsigned turn) {
  (void)turn;
  if (way == LOOSE) {
    lamp_tick_all(lamps, COUNT, DT);
  } else if (way == OWNED) {
    hall_tick(&hall, DT);
  }
}

static const struct {
  const char *name;
  void (*run)(int way, unsigned turn);
} lines[] = {
    {"a message from C", from_c},
    {"a message from a row", from_a_row},
    {"a message to each, for one instance", to_each},
    {"an output, its row and a message", along_the_row},
    {"a tick of one that has outputs", tick_workers},
    {"a tick of one that has none", tick_lamps},
};

/* Outside the timing, since `tick_all` leaves them where they are. */
static void take_outputs(void) {
  worker_output_t output;
  for (unsigned i = 0; i < COUNT; i++) {
    rests += worker_next_output(&workers[i], &output) ? 1U : 0U;
  }
}

static void require_agreement(void) {
  bench_require_equal(shop.vars.rests, rests, "shop", OWNED);
  bench_require_equal(hand.rests, rests, "shop", BY_HAND);
  for (unsigned i = 0; i < COUNT; i++) {
    bench_require_equal(shop.members.workers[i].vars.total, workers[i].vars.total, "shop", OWNED);
    bench_require_equal(hand.workers[i].total, workers[i].vars.total, "shop", BY_HAND);
    bench_require_equal(hall.members.lamps[i].vars.flashes, lamps[i].vars.flashes, "hall", OWNED);
  }
}

int main(int count, char **arguments) {
  enum { LINES = sizeof lines / sizeof lines[0] };
  static double best[LINES][WAYS];
  shop_init(&shop);
  shop_start(&shop);
  hall_init(&hall);
  hall_start(&hall);
  for (unsigned i = 0; i < COUNT; i++) {
    worker_init(&workers[i]);
    worker_start(&workers[i]);
    lamp_init(&lamps[i]);
    lamp_start(&lamps[i]);
  }
  for (long round = count > 1 ? strtol(arguments[1], NULL, 10) : 1; round > 0; round--) {
    for (int each = 0; each < LINES * WAYS; each++) {
      const double began = bench_now_ns();
      for (unsigned turn = 0; turn < TURNS; turn++) {
        lines[each / WAYS].run(each % WAYS, turn);
      }
      bench_keep_best(&best[each / WAYS][each % WAYS], began);
      take_outputs();
    }
  }
  require_agreement();

  puts("| Nanoseconds for | Without an owner | As a member | Ratio | A queue and a switch |\n|---|--:|--:|--:|--:|");
  for (int line = 0; line < LINES; line++) {
    const double *const ns = best[line];
    printf("| %s | %.2f | %.2f | %.2f |", lines[line].name, ns[LOOSE] / (TURNS * COUNT), ns[OWNED] / (TURNS * COUNT),
           ns[OWNED] / ns[LOOSE]);
    printf(lines[line].run == tick_lamps ? " |\n" : " %.2f |\n", ns[BY_HAND] / (TURNS * COUNT));
  }
}
