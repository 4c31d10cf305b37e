/* Detent verifier: for each pair of approximated variables, the sides of the second on which the first may lie. */

static unsigned char detent_sides[] = {DETENT_FIRST_SIDES};

static void detent_reset_sides(void) {
  memcpy(detent_sides, (unsigned char[]){DETENT_FIRST_SIDES}, sizeof detent_sides);
}

static bool detent_lies(unsigned pair, unsigned sides) {
  const unsigned inside = detent_sides[pair] & sides, outside = detent_sides[pair] & ~sides;
  const bool holds = outside == 0 || (inside != 0 && detent_either());
  detent_sides[pair] = (unsigned char)(holds ? inside : outside);
  return holds;
}

static void detent_reorder(unsigned pair, unsigned from_below, unsigned from_equal, unsigned from_above) {
  const unsigned sides = detent_sides[pair];
  detent_sides[pair] =
      (unsigned char)((sides & DETENT_BELOW ? from_below : 0) | (sides & DETENT_EQUAL ? from_equal : 0) |
                      (sides & DETENT_ABOVE ? from_above : 0));
}
