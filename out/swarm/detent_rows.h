/* Detent engine: finding the row that wins in the table of rows, and taking it. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

typedef const DETENT_(row) * DETENT_(row_ref);

/* A member of a row. A bit-field has no address, so the whole row is read. */
#if DETENT_HAS(DETENT_PACKED)
#define DETENT_OF(row, member) ((unsigned)DETENT_READ(*(row)).member)
#else
#define DETENT_OF(row, member) DETENT_READ((row)->member)
#endif

static inline unsigned DETENT_(row_kind)(DETENT_(row_ref) row) {
#if DETENT_HAS(DETENT_ROW_KINDS)
  return DETENT_OF(row, kind);
#else
  (void)row;
  return DETENT_ROW_PLAIN;
#endif
}

static inline bool DETENT_(moves)(DETENT_(row_ref) row) {
  return (DETENT_OF(row, target) != DETENT_ROOT) || (DETENT_(row_kind)(row) == DETENT_ROW_RETURN);
}

/* The state inside which a row that moves leaves and enters. */
static inline unsigned DETENT_(domain)(const DETENT_MACHINE *m, DETENT_(row_ref) row) {
#if DETENT_HAS(DETENT_STACK)
  if (DETENT_(row_kind)(row) == DETENT_ROW_RETURN) {
    return DETENT_(return_domain)(m);
  }
#endif
#if DETENT_HAS(DETENT_NESTED)
  const unsigned domain = DETENT_OF(row, domain);
  return DETENT_HAS(DETENT_ANY_ROWS) ? DETENT_(active_domain)(m, domain) : domain;
#else
  (void)m;
  (void)row;
  return DETENT_ROOT;
#endif
}

/* The steps of taking a row, in their order. After a fault each does nothing. */

static inline void DETENT_(accept)(DETENT_MACHINE *m, unsigned trigger) {
#if DETENT_HAS(DETENT_APPLIES)
  DETENT_(apply_statuses)(m, trigger);
#else
  (void)m;
  (void)trigger;
#endif
}

static inline void DETENT_(announce)(DETENT_MACHINE *m, DETENT_(row_ref) row) {
#if DETENT_HAS(DETENT_NOTICES)
  DETENT_(act)(m, DETENT_OF(row, notice));
#else
  (void)m;
  (void)row;
#endif
}

static inline void DETENT_(depart)(DETENT_MACHINE *m, DETENT_(row_ref) row, unsigned domain) {
  if (DETENT_(has_faulted)(m)) {
    return;
  }
#if DETENT_HAS(DETENT_STACK)
  if (DETENT_(row_kind)(row) == DETENT_ROW_PUSH) {
    DETENT_(suspend)(m, domain, DETENT_(child_toward)(domain, DETENT_(first_of)(DETENT_OF(row, target))));
    return;
  }
  if (DETENT_(row_kind)(row) == DETENT_ROW_RETURN) {
    DETENT_(unwind)(m);
    return;
  }
#endif
  (void)row;
  DETENT_(leave)(m, domain);
}

static inline void DETENT_(perform)(DETENT_MACHINE *m, DETENT_(row_ref) row) {
#if DETENT_HAS(DETENT_ACTIONS)
  DETENT_(act)(m, DETENT_OF(row, action));
#else
  (void)m;
  (void)row;
#endif
}

static inline void DETENT_(arrive)(DETENT_MACHINE *m, DETENT_(row_ref) row, unsigned domain) {
  if (DETENT_(has_faulted)(m)) {
    return;
  }
#if DETENT_HAS(DETENT_STACK)
  if (DETENT_(row_kind)(row) == DETENT_ROW_RETURN) {
    DETENT_(wake)(m);
    return;
  }
#endif
#if DETENT_HAS(DETENT_CHOICES)
  DETENT_(enter)(m, domain, DETENT_OF(row, target), DETENT_OF(row, how));
#else
  DETENT_(enter)(m, domain, DETENT_OF(row, target), DETENT_DEFAULT);
#endif
}

static inline bool DETENT_(matches)(DETENT_MACHINE *m, DETENT_(row_ref) row, unsigned trigger) {
  const unsigned wanted = DETENT_OF(row, trigger);
  const bool takes_any_event = DETENT_HAS(DETENT_WILDCARD) && (wanted == (unsigned)DETENT_(on_wildcard));
  if (takes_any_event ? (trigger >= (unsigned)DETENT_(event_count)) : (wanted != trigger)) {
    return false;
  }
#if DETENT_HAS(DETENT_GUARDS)
  return !DETENT_(has_faulted)(m) && DETENT_(test)(m, DETENT_OF(row, guard));
#else
  return !DETENT_(has_faulted)(m);
#endif
}

/* The first row of a state, or of its `any` block, that matches. In a tick, rows without a target run on the way. */
static inline DETENT_(row_ref) DETENT_(first_match)(DETENT_MACHINE *m, unsigned state, bool in_any, unsigned trigger) {
  DETENT_(row_ref) row = &DETENT_(rows)[DETENT_READ(DETENT_(states)[state].rows)];
  unsigned count = DETENT_READ(DETENT_(states)[state].row_count);
#if DETENT_HAS(DETENT_ANY_ROWS)
  const unsigned any_count = DETENT_READ(DETENT_(states)[state].any_count);
  row = in_any ? row : &row[any_count];
  count = in_any ? any_count : count;
#else
  (void)in_any;
#endif
  for (; count > 0U; count--) {
    if (DETENT_(matches)(m, row, trigger)) {
      const bool is_tick = DETENT_HAS(DETENT_TICK_ROWS) && (trigger == (unsigned)DETENT_(on_tick));
      if (!is_tick || DETENT_(moves)(row) || (DETENT_(row_kind)(row) != DETENT_ROW_PLAIN)) {
        return row;
      }
      DETENT_(announce)(m, row);
      DETENT_(perform)(m, row);
    }
    row++;
  }
  return NULL;
}

#if DETENT_HAS(DETENT_PARALLEL)
#include "detent_regions.h"
#else

static inline DETENT_(row_ref) DETENT_(winner)(DETENT_MACHINE *m, unsigned trigger) {
  const unsigned leaf = m->active[0];
  for (unsigned state = DETENT_ROOT; DETENT_HAS(DETENT_ANY_ROWS); state = DETENT_(child_toward)(state, leaf)) {
    const DETENT_(row_ref) row = DETENT_(first_match)(m, state, true, trigger);
    if (row != NULL) {
      return row;
    }
    if (state == leaf) {
      break;
    }
  }
  for (unsigned state = leaf;; state = DETENT_(parent)(state)) {
    const DETENT_(row_ref) row = DETENT_(first_match)(m, state, false, trigger);
    if ((row != NULL) || (state == DETENT_ROOT)) {
      return row;
    }
  }
}

/* Offers a trigger to the rows of a running machine. */
static inline detent_outcome DETENT_(scan)(DETENT_MACHINE *m, unsigned trigger) {
  const DETENT_(row_ref) row = DETENT_(winner)(m, trigger);
  if (row == NULL) {
    return DETENT_IGNORED;
  }
  if (DETENT_(row_kind)(row) == DETENT_ROW_DEFER) {
    return DETENT_DEFERRED;
  }
  const unsigned domain = DETENT_(domain)(m, row);
  DETENT_(accept)(m, trigger);
  DETENT_(announce)(m, row);
  if (DETENT_(moves)(row)) {
    DETENT_(depart)(m, row, domain);
  }
  DETENT_(perform)(m, row);
  if (DETENT_(moves)(row)) {
    DETENT_(arrive)(m, row, domain);
  }
  return DETENT_HANDLED;
}

#endif
