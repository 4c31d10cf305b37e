/* Detent verifier: the numbers that `random` draws, and those that a loose search needs for indices and loops. */

enum { DETENT_MOST_NUMBERS = 1 << 16, DETENT_TURNS_BETWEEN_LOOKS = 1 << 22 };

static void detent_mind_bounds(void);

/* Any number from `low` to `low + width`. */
static int64_t detent_among(int64_t low, uint64_t width) {
  if (width >= DETENT_MOST_NUMBERS) {
    detent_give_up("choices");
  }
  return low + detent_choose((uint32_t)width + 1);
}

/* One run of a loop may take longer than the whole search may. */
static void detent_turn(void) {
  static uint32_t turns;
  if (++turns % DETENT_TURNS_BETWEEN_LOOKS == 0) {
    detent_mind_bounds();
  }
}

/* In place of detent_draw: it says whose number is drawn. */
static uint32_t detent_generator(const uint32_t *generator) {
  return (uint32_t)detent_offset(generator);
}

/* A draw whose number does not matter. */
static bool detent_skip_draw(uint32_t generator) {
  DETENT_TELL("draw %" PRIu32 " 0 %d\n", generator, DETENT_LOTS);
  return true;
}

/* A draw between constants, whose value has been chosen as an input's is. */
static int64_t detent_rolled(int64_t value, unsigned quantity, uint32_t generator) {
  DETENT_TELL("roll %" PRIu32 " %u %" PRId64 "\n", generator, quantity, value);
  return value;
}

/* A draw between ends that vary. */
static int64_t detent_roll(int64_t low, int64_t high, unsigned quantity, uint32_t generator) {
  const int64_t width = high > low ? high - low : 0;
  const bool is_sampled = width >= DETENT_MOST_NUMBERS;
  const int64_t value = is_sampled ? low + width * detent_choose(3) / 2 : detent_among(low, (uint64_t)width);
  detent_sampled[quantity] |= is_sampled;
  DETENT_TELL("roll %" PRIu32 " %u %" PRId64 " %" PRId64 " %" PRId64 "\n", generator, quantity, value, low,
              low + width);
  return value;
}
