/* Detent verifier: the choices made inside one call of the machine.

   A call is run again and again from the same state. Each run repeats the choices of the one before, but for the
   last that has an untried alternative, so that in the end every combination has been run. */

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DETENT_MOST_CHOICES = 1 << 16 };

static struct {
  struct {
    uint32_t taken, count;
  } choices[DETENT_MOST_CHOICES];
  size_t length; /* of the choices to repeat */
  size_t depth;  /* how many this run has made */
} detent_oracle;

static DETENT_INSTANCE detent_machine;
static bool detent_is_telling;                 /* this run is a step of a counterexample */
static bool detent_has_unknown_score;          /* in this run */
static bool detent_sampled[DETENT_QUANTITIES]; /* an input whose sample was computed with, so it stands for no other */

#define DETENT_TELL(...) ((void)(detent_is_telling && printf("detent: " __VA_ARGS__)))

static void detent_give_up(const char *bound) {
  printf("\ndetent: bound %s\n", bound);
  exit(0);
}

static jmp_buf detent_abandoned;

/* Ends a run without an outcome. */
static void detent_abandon(void) {
  longjmp(detent_abandoned, 1);
}

/* Stands for a value that no run of the machine computes. */
static int detent_impossible(void) {
  detent_abandon();
  return 0;
}

/* The search leaves out a task that answers `faulted`, which faults the machine as it is meant to. */
static unsigned detent_unless_faulted(unsigned answer) {
  if (answer == DETENT_FAULTED) {
    detent_abandon();
  }
  return answer;
}

static void *detent_resize(void *block, size_t size) {
  void *const resized = realloc(block, size);
  if (resized == NULL) {
    detent_give_up("allocation");
  }
  return resized;
}

static uint64_t detent_hash(const void *data, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)data + at, size - at < 8 ? size - at : 8);
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    hash ^= hash >> 29;
  }
  return hash;
}

static void detent_add_choice(uint32_t count) {
  if (detent_oracle.length == DETENT_MOST_CHOICES) {
    detent_give_up("choices");
  }
  detent_oracle.choices[detent_oracle.length].taken = 0;
  detent_oracle.choices[detent_oracle.length++].count = count;
}

/* Any number below `count`. */
static uint32_t detent_choose(uint32_t count) {
  if (count < 2) {
    return 0;
  }
  if (detent_oracle.depth == detent_oracle.length) {
    detent_add_choice(count);
  }
  return detent_oracle.choices[detent_oracle.depth++].taken;
}

/* Readies the next combination of choices, if one is left. */
static bool detent_choose_again(void) {
  for (; detent_oracle.length > 0; detent_oracle.length--) {
    const size_t last = detent_oracle.length - 1;
    if (++detent_oracle.choices[last].taken < detent_oracle.choices[last].count) {
      return true;
    }
  }
  return false;
}

static bool detent_either(void) {
  return detent_choose(2) == 1;
}

/* The place of a value in the table of an input. */
static uint32_t detent_pick(unsigned quantity, uint32_t count) {
  const uint32_t place = detent_choose(count);
  DETENT_TELL("value %u %" PRIu32 "\n", quantity, place);
  return place;
}

static float detent_unknown_score(void) {
  detent_has_unknown_score = true;
  return 1.0F;
}

static long detent_offset(const void *member) {
  return (long)((const char *)member - (const char *)&detent_machine);
}

/* A hosted machine or a member is seeded with the next number of the machine around it. */
static void detent_spawn(uint32_t generator, const uint32_t *guest) {
  DETENT_TELL("spawn %" PRIu32 " %ld\n", generator, detent_offset(guest));
}

enum { DETENT_LOTS = 1 << 24 }; /* a draw is one of so many fractions */

/* How many of the lots fall below a weight. */
static uint32_t detent_lots_below(float weight, float total) {
  uint32_t low = 0, high = DETENT_LOTS;
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    if (detent_f32((float)middle / (float)DETENT_LOTS * total) < weight) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* Whether the lot is one from `low` to before `high`, when it is none of those below. */
static bool detent_draws(const uint32_t *generator, uint32_t low, uint32_t high) {
  const bool is_drawn = low < high && (high == DETENT_LOTS || !detent_either());
  if (is_drawn) {
    DETENT_TELL("draw %ld %" PRIu32 " %" PRIu32 "\n", detent_offset(generator), low, high);
  }
  return is_drawn;
}

/* Once a score is unknown, any child that competes may have been chosen. */
static unsigned detent_or_any(unsigned chosen, const float *weights, unsigned count) {
  if (!detent_has_unknown_score) {
    return chosen;
  }
  unsigned competitors[count], found = 0;
  for (unsigned child = 0; child < count; child++) {
    if (weights[child] != DETENT_EXCLUDED) {
      competitors[found++] = child;
    }
  }
  return competitors[detent_choose(found)];
}

/* In place of detent_best. */
static unsigned detent_any_best(const float *weights, unsigned count) {
  return detent_or_any(detent_best(weights, count), weights, count);
}

/* In place of detent_lot. */
static unsigned detent_any_lot(const uint32_t *generator, const float *weights, unsigned count) {
  float total = 0.0F, reached = 0.0F;
  unsigned last = 0, chosen = 0;
  for (unsigned child = 0; child < count; child++) {
    total = detent_f32(total + detent_weight(weights[child]));
    last = weights[child] > 0.0F ? child : last;
  }
  if (total <= 0.0F) {
    return detent_any_best(weights, count);
  }
  for (uint32_t low = 0, high = 0;; low = high, chosen++) {
    reached = detent_f32(reached + detent_weight(weights[chosen]));
    high = chosen == last ? DETENT_LOTS : detent_lots_below(reached, total);
    if (detent_draws(generator, low, high)) {
      return detent_or_any(chosen, weights, count);
    }
  }
}

/* The host may have written any of its variables before a call. Which value is chosen when the run first reads it. */
static bool detent_is_settled[sizeof detent_machine];

static void detent_settle(const void *variable) {
  detent_is_settled[detent_offset(variable)] = true;
}
