/* What the harnesses ask of each implementation of a machine, and the tools that they share. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { INSTANCES = 100000 };

/* The table's columns. */
enum { SWITCH, FLATTENED, MSM, SPEED, SIZE, COLUMNS };

typedef struct {
  uint32_t event_count;
  void (*start)(void);
  void (*send)(const uint8_t *events, size_t count);
  void (*feed)(const uint8_t *events, size_t count);
  uint64_t (*digest)(void); /* of every variable */
} event_contender;

typedef struct {
  void (*start)(void);
  void (*set)(size_t instance, unsigned variable, uint32_t value);
  void (*tick)(void);
  uint64_t (*digest)(size_t instance);
} tick_contender;

extern const event_contender by_switch, by_flattened, by_speed, by_size;
extern const tick_contender ticks_by_switch, ticks_by_flattened, ticks_by_speed, ticks_by_size;
extern const tick_contender crowd_by_speed, crowd_by_size;

/* At address 0 where Boost is missing. */
extern const event_contender by_msm __attribute__((weak));
extern const tick_contender ticks_by_msm __attribute__((weak));

/* A digest of every call of a hook, with its arguments and in order. */
extern uint64_t bench_calls;

static inline uint64_t bench_mix(uint64_t digest, uint64_t value) {
  return digest * 31U + value;
}

uint32_t bench_below(uint32_t limit);
double bench_now_ns(void);

/* Keeps the shorter of `*best`, which is 0 at first, and the time since `began`. */
void bench_keep_best(double *best, double began);

void bench_require_equal(uint64_t found, uint64_t of_switch, const char *machine, int contender);
void bench_print_row(const char *machine, const char *line, const double best_ns[COLUMNS], double operations);

#ifdef __cplusplus
}
#endif

#endif
