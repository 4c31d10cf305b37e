/* Detent engine: push and return. A frame of the stack holds the suspended slots, the state inside which the push
   happened, and the pushed branch. No push happens inside a parallel state, so a frame needs all the slots. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

static inline bool DETENT_(is_suspended)(const DETENT_MACHINE *m, unsigned branch) {
  for (unsigned i = 0; i < m->stack.count; i++) {
    const unsigned domain = m->stack.items[i].domain;
    if (DETENT_(child_toward)(domain, m->stack.items[i].active[0]) == branch) {
      return true;
    }
  }
  return false;
}

static inline void DETENT_(suspend)(DETENT_MACHINE *m, unsigned domain, unsigned branch) {
  if ((branch > DETENT_ROOT) || DETENT_(is_active)(m, branch) || DETENT_(is_suspended)(m, branch)) {
    DETENT_(halt)(m, DETENT_FAULT_PUSH);
  } else if (m->stack.count == (sizeof m->stack.items / sizeof m->stack.items[0])) {
    DETENT_(halt)(m, DETENT_FAULT_STACK);
  } else {
    const unsigned top = m->stack.count;
    m->stack.count++;
    m->stack.items[top].domain = (DETENT_STATE)domain;
    m->stack.items[top].branch = (DETENT_STATE)branch;
    for (unsigned slot = 0; slot < DETENT_SLOTS; slot++) {
      m->stack.items[top].active[slot] = (DETENT_STATE)m->active[slot];
      m->active[slot] = (DETENT_STATE)((slot == 0U) ? domain : DETENT_ROOT);
    }
  }
}

static inline void DETENT_(discard_top)(DETENT_MACHINE *m) {
  const unsigned top = m->stack.count - 1U;
  for (unsigned end = DETENT_SLOTS; end > 0U; end--) {
    unsigned state = m->stack.items[top].active[end - 1U];
    while ((state != DETENT_ROOT) && (state != m->stack.items[top].domain) && !DETENT_(has_faulted)(m)) {
      DETENT_(drop)(m, DETENT_READ(DETENT_(states)[state].discard));
      state = DETENT_(vacated)(state);
    }
  }
  m->stack.count--;
}

/* Discards what was suspended for `branch`, and for the pushed branches among those states. */
static inline void DETENT_(discard)(DETENT_MACHINE *m, unsigned branch) {
  bool is_doomed = (m->stack.count > 0U) && (m->stack.items[m->stack.count - 1U].branch == branch);
  while (is_doomed) {
    DETENT_(discard_top)(m);
    const unsigned next = (m->stack.count > 0U) ? m->stack.items[m->stack.count - 1U].branch : DETENT_ROOT;
    is_doomed = !DETENT_(has_faulted)(m) && ((next == branch) || !DETENT_(is_active)(m, next));
  }
}

/* The state inside which a return happens. */
static inline unsigned DETENT_(return_domain)(const DETENT_MACHINE *m) {
  return (m->stack.count > 0U) ? m->stack.items[m->stack.count - 1U].domain : DETENT_ROOT;
}

/* Leaves the latest pushed branch, keeping what was suspended for it. */
static inline void DETENT_(unwind)(DETENT_MACHINE *m) {
  if (m->stack.count == 0U) {
    DETENT_(halt)(m, DETENT_FAULT_RETURN);
  } else {
    m->stack.items[m->stack.count - 1U].branch = (DETENT_STATE)DETENT_ROOT;
    DETENT_(leave)(m, DETENT_(return_domain)(m));
  }
}

static inline void DETENT_(wake)(DETENT_MACHINE *m) {
  m->stack.count--;
  for (unsigned slot = 0; slot < DETENT_SLOTS; slot++) {
    m->active[slot] = m->stack.items[m->stack.count].active[slot];
  }
  DETENT_(stir)(m, 0, DETENT_SLOTS);
}
