/* Detent verifier: notes which states are ever entered and left. Those of the main machine come first. Each machine's
   states are followed by its root, which also stands for no state. */

static const unsigned detent_parents[DETENT_STATES] = {DETENT_PARENTS}; /* a root is its own */
static bool detent_entered[DETENT_STATES], detent_left[DETENT_STATES];
static unsigned detent_leaves[DETENT_SLOTS]; /* the latest leaf of each of the main machine's slots, in this run */

/* The step need not write a state that it only passes through. */
static void detent_enters(unsigned state) {
  for (; !detent_entered[state]; state = detent_parents[state]) {
    detent_entered[state] = true;
  }
}

static void detent_rests(unsigned slot, unsigned leaf) {
  detent_left[detent_leaves[slot]] |= detent_leaves[slot] != leaf;
  detent_leaves[slot] = leaf;
}

/* A slot of the main machine has been written. A state's first child comes right after it. */
static void detent_moves(unsigned slot, unsigned state) {
  detent_enters(state);
  if (detent_parents[state] != state && detent_parents[state + 1] != state) {
    detent_rests(slot, state);
  }
}
