/* Detent engine: one scan of a machine with parallel states. Each active leaf chooses a row, conflicts are settled
   as in SCXML, and the winners are taken as one step. Slots are in document order. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef struct {
  DETENT_(row_ref) row;
  DETENT_STATE owner;
  DETENT_STATE domain;
} DETENT_(choice);

typedef struct {
  unsigned trigger;
  bool is_deferred;
  unsigned count;
  DETENT_(choice) choices[DETENT_(slot_count)];
  unsigned previous_leaf; /* its ancestors' `any` blocks have been tried */
  unsigned any_winner;    /* the state whose `any` block has chosen for all its leaves */
  bool has_any_winner;
  DETENT_STATE reached[DETENT_(slot_count)]; /* the outermost state whose rows each leaf tried */
} DETENT_(ballot);

static inline bool DETENT_(conflict)(const DETENT_(choice) * a, const DETENT_(choice) * b) {
  const bool overlap = DETENT_(contains)(a->domain, b->domain) || DETENT_(contains)(b->domain, a->domain);
  return overlap && DETENT_(moves)(a->row) && DETENT_(moves)(b->row);
}

/* Adds a row, unless an earlier one that it conflicts with wins: only a row of an inner state beats an earlier one. */
static inline void DETENT_(nominate_row)(const DETENT_MACHINE *m, DETENT_(ballot) * ballot, DETENT_(row_ref) row,
                                         unsigned owner) {
  if (DETENT_(row_kind)(row) == DETENT_ROW_DEFER) {
    ballot->is_deferred = true;
    return;
  }
  const DETENT_(choice) choice = {row, (DETENT_STATE)owner, (DETENT_STATE)DETENT_(domain)(m, row)};
  for (unsigned i = 0; i < ballot->count; i++) {
    const unsigned rival = ballot->choices[i].owner;
    if (DETENT_(conflict)(&choice, &ballot->choices[i]) && ((rival == owner) || !DETENT_(contains)(rival, owner))) {
      return;
    }
  }
  unsigned kept = 0;
  for (unsigned i = 0; i < ballot->count; i++) {
    if (!DETENT_(conflict)(&choice, &ballot->choices[i])) {
      ballot->choices[kept] = ballot->choices[i];
      kept++;
    }
  }
  ballot->choices[kept] = choice;
  ballot->count = kept + 1U;
}

/* Tries the `any` blocks above a leaf that no earlier leaf has tried, and answers whether one has chosen for it. */
static inline bool DETENT_(try_any_blocks)(DETENT_MACHINE *m, DETENT_(ballot) * ballot, unsigned leaf) {
  const unsigned previous = ballot->previous_leaf;
  if (ballot->has_any_winner && DETENT_(contains)(ballot->any_winner, leaf)) {
    return true;
  }
  ballot->previous_leaf = leaf;
  for (unsigned state = DETENT_ROOT;; state = DETENT_(child_toward)(state, leaf)) {
    const bool is_tried = (previous != DETENT_ROOT) && DETENT_(contains)(state, previous);
    const DETENT_(row_ref) row = is_tried ? NULL : DETENT_(first_match)(m, state, true, ballot->trigger);
    if (row != NULL) {
      ballot->has_any_winner = true;
      ballot->any_winner = state;
      DETENT_(nominate_row)(m, ballot, row, state);
    }
    if ((row != NULL) || (state == leaf)) {
      return row != NULL;
    }
  }
}

/* Whether a leaf in an earlier slot has climbed to the parallel state `state`. */
static inline bool DETENT_(is_tried)(const DETENT_(ballot) * ballot, unsigned slot, unsigned state) {
  for (unsigned earlier = DETENT_(slot)(state); earlier < slot; earlier++) {
    if (DETENT_(contains)(ballot->reached[earlier], state)) {
      return true;
    }
  }
  return false;
}

static inline void DETENT_(try_rows)(DETENT_MACHINE *m, DETENT_(ballot) * ballot, unsigned slot) {
  unsigned state = m->active[slot];
  while (!DETENT_(is_parallel)(state) || !DETENT_(is_tried)(ballot, slot, state)) {
    const DETENT_(row_ref) row = DETENT_(first_match)(m, state, false, ballot->trigger);
    ballot->reached[slot] = (DETENT_STATE)state;
    if (row != NULL) {
      DETENT_(nominate_row)(m, ballot, row, state);
    }
    if ((row != NULL) || (state == DETENT_ROOT)) {
      return;
    }
    state = DETENT_(parent)(state);
  }
}

/* Exits come in reverse document order, actions in the order chosen, and entries in document order. */
static inline void DETENT_(take_all)(DETENT_MACHINE *m, const DETENT_(ballot) * ballot) {
  const DETENT_(choice) * moves[DETENT_(slot_count)] = {NULL};
  DETENT_(accept)(m, ballot->trigger);
  for (unsigned i = 0; i < ballot->count; i++) {
    DETENT_(announce)(m, ballot->choices[i].row);
    if (DETENT_(moves)(ballot->choices[i].row)) {
      moves[DETENT_(slot)(ballot->choices[i].domain)] = &ballot->choices[i];
    }
  }
  for (unsigned end = DETENT_SLOTS; end > 0U; end--) {
    if (moves[end - 1U] != NULL) {
      DETENT_(depart)(m, moves[end - 1U]->row, moves[end - 1U]->domain);
    }
  }
  for (unsigned i = 0; i < ballot->count; i++) {
    DETENT_(perform)(m, ballot->choices[i].row);
  }
  for (unsigned slot = 0; slot < DETENT_SLOTS; slot++) {
    if (moves[slot] != NULL) {
      DETENT_(arrive)(m, moves[slot]->row, moves[slot]->domain);
    }
  }
}

/* Offers a trigger to the rows of a running machine, passing over each slot that `skipped` marks. */
static inline detent_outcome DETENT_(scan_except)(DETENT_MACHINE *m, unsigned trigger, const bool *skipped) {
  DETENT_(ballot) ballot;
  ballot.trigger = trigger;
  ballot.is_deferred = false;
  ballot.count = 0;
  ballot.previous_leaf = DETENT_ROOT;
  ballot.any_winner = DETENT_ROOT;
  ballot.has_any_winner = false;
  for (unsigned slot = 0; slot < DETENT_SLOTS; slot++) {
    const unsigned leaf = m->active[slot];
    /* The last state is a leaf, so it marks a slot that has climbed to no parallel state. */
    ballot.reached[slot] = (DETENT_STATE)(DETENT_ROOT - 1U);
    const bool takes_part = (leaf != DETENT_ROOT) && ((skipped == NULL) || !skipped[slot]);
    if (takes_part && !(DETENT_HAS(DETENT_ANY_ROWS) && DETENT_(try_any_blocks)(m, &ballot, leaf))) {
      DETENT_(try_rows)(m, &ballot, slot);
    }
  }
  if ((ballot.count == 0U) || DETENT_(has_faulted)(m)) {
    return (ballot.is_deferred && !DETENT_(has_faulted)(m)) ? DETENT_DEFERRED : DETENT_IGNORED;
  }
  DETENT_(take_all)(m, &ballot);
  return DETENT_HANDLED;
}

static inline detent_outcome DETENT_(scan)(DETENT_MACHINE *m, unsigned trigger) {
  return DETENT_(scan_except)(m, trigger, NULL);
}
