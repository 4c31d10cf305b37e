/* Detent engine: entering states when regions choose their children at run time. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* One move on its way down. Its goals lie in different regions, so there is at most one for each slot. */
typedef struct {
  unsigned how;
  unsigned goal_count;
  DETENT_STATE goals[DETENT_(slot_count)];
  unsigned replayed; /* the deep history being restored */
#if DETENT_HAS(DETENT_SCORES)
  DETENT_STATE picks[DETENT_(root) + 1]; /* for each region that has been scored, one more than its child */
#endif
} DETENT_(move);

static inline unsigned DETENT_(how)(const DETENT_(move) * move, unsigned region) {
  const unsigned kind = DETENT_READ(DETENT_(states)[region].kind);
  return ((move->how == DETENT_DEFAULT) || (kind == DETENT_KIND_PARALLEL)) ? kind : move->how;
}

/* The child that `region` was last left in. With a history, as it was when that history's parent was left. */
static inline unsigned DETENT_(recall)(const DETENT_MACHINE *m, unsigned region, unsigned history) {
#if DETENT_HAS(DETENT_MEMORY)
  unsigned cell = DETENT_READ(DETENT_(states)[region].memory);
  if (DETENT_HAS(DETENT_HISTORY) && (history != DETENT_ROOT)) {
    cell -= DETENT_READ(DETENT_(states)[DETENT_(parent)(history)].memory);
    cell += DETENT_READ(DETENT_(states)[history].memory);
  }
  return (cell == (unsigned)DETENT_(no_memory)) ? DETENT_ROOT : m->memory[cell];
#else
  (void)m;
  (void)region;
  (void)history;
  return DETENT_ROOT;
#endif
}

#if DETENT_HAS(DETENT_SCORES)
#include "detent_score.h"
#endif

static inline void DETENT_(add_goals)(DETENT_(move) * move, unsigned target) {
  unsigned member = target;
  for (unsigned goal = DETENT_(first_of)(member); goal != DETENT_ROOT; goal = DETENT_(first_of)(member)) {
    if (move->goal_count < DETENT_SLOTS) {
      move->goals[move->goal_count] = (DETENT_STATE)goal;
      move->goal_count++;
    }
    member = (goal == member) ? DETENT_ROOT : (member + 1U);
  }
}

/* The child of `region` on the way to a goal, which is dropped if it is that child. A history counts as a child. */
static inline unsigned DETENT_(toward_goal)(DETENT_(move) * move, unsigned region) {
  for (unsigned i = 0; (i < move->goal_count) && (i < DETENT_SLOTS); i++) { /* gcc needs the second bound */
    const unsigned goal = move->goals[i];
    const unsigned parent = DETENT_(parent)(goal);
    if (DETENT_(contains)(region, parent)) {
      const bool is_entered_anyway = DETENT_(is_parallel)(region) && (goal < DETENT_ROOT);
      if ((parent == region) && !is_entered_anyway) {
        move->goal_count--;
        move->goals[i] = move->goals[move->goal_count];
      }
      return DETENT_(child_toward)(region, goal);
    }
  }
  return DETENT_ROOT;
}

/* Runs the action of an `initial` or of a history's default, and aims at its targets. */
static inline void DETENT_(follow_initial)(DETENT_MACHINE *m, DETENT_(move) * move, unsigned state) {
#if DETENT_HAS(DETENT_INITIALS)
  DETENT_(act)(m, DETENT_READ(DETENT_(states)[state].on_initial));
#else
  (void)m;
#endif
  DETENT_(add_goals)(move, DETENT_READ(DETENT_(states)[state].initial));
}

/* The child that `region` picks when no goal lies inside it; none if it falls back on its initial one. */
static inline unsigned DETENT_(own_choice)(DETENT_MACHINE *m, DETENT_(move) * move, unsigned region) {
  const unsigned how = DETENT_(how)(move, region);
  if (how == DETENT_KIND_PARALLEL) {
    return DETENT_(first_child)(region);
  }
  if ((move->replayed != DETENT_ROOT) && DETENT_(contains)(DETENT_(parent)(move->replayed), region)) {
    return DETENT_(recall)(m, region, move->replayed);
  }
#if DETENT_HAS(DETENT_SCORES)
  if (how >= DETENT_UTILIZE) {
    return DETENT_(pick)(m, move, region);
  }
#endif
  return (how == DETENT_RESUME) ? DETENT_(recall)(m, region, DETENT_ROOT) : DETENT_ROOT;
}

/* The child that `region`, which has just been entered, goes on to. */
static inline unsigned DETENT_(choose)(DETENT_MACHINE *m, DETENT_(move) * move, unsigned region) {
  bool has_tried_initial = false;
  unsigned child = DETENT_ROOT;
  while ((child == DETENT_ROOT) && !DETENT_(has_faulted)(m)) {
    child = DETENT_(toward_goal)(move, region);
    if (DETENT_HAS(DETENT_HISTORY) && (child > DETENT_ROOT)) {
      const unsigned history = child;
      child = DETENT_(recall)(m, region, history);
      if (child == DETENT_ROOT) {
        DETENT_(follow_initial)(m, move, history);
      } else if (DETENT_READ(DETENT_(states)[history].kind) == DETENT_KIND_DEEP_HISTORY) {
        move->replayed = history;
      }
    } else if (child == DETENT_ROOT) {
      child = has_tried_initial ? DETENT_(first_child)(region) : DETENT_(own_choice)(m, move, region);
      if (child == DETENT_ROOT) {
        has_tried_initial = true;
        DETENT_(follow_initial)(m, move, region);
      }
    }
  }
  return DETENT_(is_parallel)(region) ? DETENT_(first_child)(region) : child;
}

/* A region of a parallel state is entered whether or not it is a goal; if it is one, that goal is met. */
static inline void DETENT_(drop_goal)(DETENT_(move) * move, unsigned state) {
  for (unsigned i = 0; DETENT_HAS(DETENT_PARALLEL) && (i < move->goal_count); i++) {
    if (move->goals[i] == state) {
      move->goal_count--;
      move->goals[i] = move->goals[move->goal_count];
    }
  }
}

/* Enters states inside `domain` in document order: down to `target`, if there is one, and on to leaves. */
static inline void DETENT_(enter)(DETENT_MACHINE *m, unsigned domain, unsigned target, unsigned how) {
  DETENT_(move) move;
  detent_zero(&move, sizeof move);
  move.how = how;
  move.replayed = DETENT_ROOT;
  DETENT_(add_goals)(&move, target);
  unsigned state = domain;
  do {
    const bool is_leaf = DETENT_(first_child)(state) == DETENT_ROOT;
    state = is_leaf ? DETENT_(next_region)(state, domain) : DETENT_(choose)(m, &move, state);
    if ((state == DETENT_ROOT) || DETENT_(has_faulted)(m)) {
      return;
    }
    DETENT_(drop_goal)(&move, state);
    DETENT_(enter_one)(m, state);
  } while (!DETENT_(has_faulted)(m));
}
