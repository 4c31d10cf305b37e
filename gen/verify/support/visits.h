/* Detent verifier: notes which states are ever entered and left. Those of the main machine come first. */

static bool detent_entered[DETENT_STATES], detent_left[DETENT_STATES];
static unsigned detent_leaves[DETENT_STATES]; /* the latest leaf of each of the main machine's slots, in this run */

static void detent_enters(unsigned state) {
  detent_entered[state] = true;
}

static void detent_moves(unsigned slot, unsigned leaf) {
  detent_left[detent_leaves[slot]] |= detent_leaves[slot] != leaf;
  detent_leaves[slot] = leaf;
}
