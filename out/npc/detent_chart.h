/* Detent engine: the hierarchy, the active states, and leaving and entering along a known path. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

static inline unsigned DETENT_(parent)(unsigned state) {
#if DETENT_HAS(DETENT_NESTED)
  return DETENT_READ(DETENT_(states)[state].parent);
#else
  (void)state;
  return DETENT_ROOT;
#endif
}

/* The last state inside `state`, or itself. */
static inline unsigned DETENT_(last)(unsigned state) {
#if DETENT_HAS(DETENT_NESTED)
  return DETENT_READ(DETENT_(states)[state].last);
#else
  return (state == DETENT_ROOT) ? (DETENT_ROOT - 1U) : state;
#endif
}

static inline unsigned DETENT_(slot)(unsigned state) {
#if DETENT_HAS(DETENT_PARALLEL)
  return DETENT_READ(DETENT_(states)[state].slot);
#else
  (void)state;
  return 0;
#endif
}

/* One past the last slot that `state` and the states inside it use. */
static inline unsigned DETENT_(slot_end)(unsigned state) {
#if DETENT_HAS(DETENT_PARALLEL)
  return DETENT_(slot)(state) + DETENT_READ(DETENT_(states)[state].width);
#else
  (void)state;
  return 1;
#endif
}

static inline bool DETENT_(is_parallel)(unsigned state) {
#if DETENT_HAS(DETENT_PARALLEL)
  return DETENT_READ(DETENT_(states)[state].kind) == DETENT_KIND_PARALLEL;
#else
  (void)state;
  return false;
#endif
}

static inline bool DETENT_(has_faulted)(const DETENT_MACHINE *m) {
#if DETENT_HAS(DETENT_FAULTS)
  return m->result == DETENT_FAULTED;
#else
  (void)m;
  return false;
#endif
}

/* Whether `inner` is `outer` or lies inside it. */
static inline bool DETENT_(contains)(unsigned outer, unsigned inner) {
  return (outer == DETENT_ROOT) || ((inner >= outer) && (inner <= DETENT_(last)(outer)));
}

static inline bool DETENT_(is_active)(const DETENT_MACHINE *m, unsigned state) {
  return DETENT_(contains)(state, (unsigned)m->active[DETENT_(slot)(state)]);
}

static inline unsigned DETENT_(first_child)(unsigned state) {
  if (state == DETENT_ROOT) {
    return 0;
  }
  return (DETENT_(last)(state) > state) ? (state + 1U) : DETENT_ROOT;
}

static inline unsigned DETENT_(next_sibling)(unsigned state) {
  const unsigned next = DETENT_(last)(state) + 1U;
  return (next <= DETENT_(last)(DETENT_(parent)(state))) ? next : DETENT_ROOT;
}

static inline unsigned DETENT_(child_toward)(unsigned outer, unsigned inner) {
  unsigned child = inner;
  while (DETENT_HAS(DETENT_NESTED) && (DETENT_(parent)(child) != outer)) {
    child = DETENT_(parent)(child);
  }
  return child;
}

/* The region inside `top` that follows the one that `state` is in. */
static inline unsigned DETENT_(next_region)(unsigned state, unsigned top) {
  for (unsigned at = state; DETENT_HAS(DETENT_PARALLEL) && (at != top); at = DETENT_(parent)(at)) {
    if (DETENT_(is_parallel)(DETENT_(parent)(at)) && (DETENT_(next_sibling)(at) != DETENT_ROOT)) {
      return DETENT_(next_sibling)(at);
    }
  }
  return DETENT_ROOT;
}

/* Steps through the active states in document order, from the root and back to it. */
static inline unsigned DETENT_(next_active)(const DETENT_MACHINE *m, unsigned state) {
  const unsigned innermost = (unsigned)m->active[DETENT_(slot)(state)];
  return (innermost == state) ? DETENT_(next_region)(state, DETENT_ROOT) : DETENT_(child_toward)(state, innermost);
}

/* The nearest state from `state` upwards that is active and can hold a move. */
static inline unsigned DETENT_(active_domain)(const DETENT_MACHINE *m, unsigned state) {
  unsigned domain = state;
  while ((domain != DETENT_ROOT) && (DETENT_(is_parallel)(domain) || !DETENT_(is_active)(m, domain))) {
    domain = DETENT_(parent)(domain);
  }
  return domain;
}

/* What the slot of `state` holds once that is left. */
static inline DETENT_STATE DETENT_(vacated)(unsigned state) {
  const unsigned parent = DETENT_(parent)(state);
  return (DETENT_STATE)((DETENT_(slot)(parent) == DETENT_(slot)(state)) ? parent : DETENT_ROOT);
}

static inline void DETENT_(stir)(DETENT_MACHINE *m, unsigned first_slot, unsigned slot_end) {
#if DETENT_HAS(DETENT_STIRS)
  for (unsigned slot = first_slot; slot < slot_end; slot++) {
    m->stirred[slot] = true;
  }
#else
  (void)m;
  (void)first_slot;
  (void)slot_end;
#endif
}

/* Leaves the active states inside `domain`, in reverse document order. */
static inline void DETENT_(leave)(DETENT_MACHINE *m, unsigned domain) {
  if (!DETENT_HAS(DETENT_EXITS | DETENT_PARALLEL | DETENT_FAULTS)) {
    m->active[0] = (DETENT_STATE)domain;
    return;
  }
  for (unsigned end = DETENT_(slot_end)(domain); end > DETENT_(slot)(domain); end--) {
    const unsigned slot = end - 1U;
    while ((m->active[slot] != domain) && !(DETENT_HAS(DETENT_PARALLEL) && (m->active[slot] == DETENT_ROOT))) {
#if DETENT_HAS(DETENT_EXITS)
      DETENT_(act)(m, DETENT_READ(DETENT_(states)[m->active[slot]].exit));
#endif
      if (DETENT_(has_faulted)(m)) {
        return;
      }
      m->active[slot] = DETENT_(vacated)((unsigned)m->active[slot]);
    }
  }
}

static inline void DETENT_(enter_one)(DETENT_MACHINE *m, unsigned state) {
  m->active[DETENT_(slot)(state)] = (DETENT_STATE)state;
  DETENT_(stir)(m, DETENT_(slot)(state), DETENT_(slot)(state) + 1U);
#if DETENT_HAS(DETENT_ENTRIES)
  DETENT_(act)(m, DETENT_READ(DETENT_(states)[state].enter));
#endif
}

#if !DETENT_HAS(DETENT_CHOICES)
/* Enters the states below `domain` down to `leaf`. */
static inline void DETENT_(enter)(DETENT_MACHINE *m, unsigned domain, unsigned leaf, unsigned how) {
  unsigned state = domain;
  (void)how;
  do {
    state = DETENT_(child_toward)(state, leaf);
    DETENT_(enter_one)(m, state);
  } while ((state != leaf) && !DETENT_(has_faulted)(m));
}
#endif

/* The first state of a target, which may be a group. */
static inline unsigned DETENT_(first_of)(unsigned target) {
#if DETENT_HAS(DETENT_PARALLEL)
  if (target >= (unsigned)DETENT_(first_group)) {
    return DETENT_READ(DETENT_(groups)[target - (unsigned)DETENT_(first_group)]);
  }
#endif
  return target;
}
