/* Detent engine: choosing a child by utility, or at random. Scores are taken in document order, once in a move.
   While a region is being scored, `scores` holds a negative number for each child that does not compete. */

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#define DETENT_EXCLUDED (-1.0F)

static inline float DETENT_(weight)(float score) {
  return (score > 0.0F) ? detent_f32(score) : 0.0F;
}

/* The first competing state among `state` and the siblings after it. */
static inline unsigned DETENT_(competitor)(const float *scores, unsigned state) {
  unsigned at = state;
  while ((at != DETENT_ROOT) && (scores[at] < 0.0F)) {
    at = DETENT_(next_sibling)(at);
  }
  return at;
}

/* The one child that a region which is not choosing by score would go to. */
static inline unsigned DETENT_(foregone_child)(const DETENT_MACHINE *m, unsigned region, unsigned how) {
  const unsigned remembered = (how == DETENT_RESUME) ? DETENT_(recall)(m, region, DETENT_ROOT) : DETENT_ROOT;
  if (remembered != DETENT_ROOT) {
    return remembered;
  }
  const unsigned initial = DETENT_(first_of)(DETENT_READ(DETENT_(states)[region].initial));
  const unsigned child = (initial == DETENT_ROOT) ? initial : DETENT_(child_toward)(region, initial);
  return (child < DETENT_ROOT) ? child : DETENT_(first_child)(region);
}

/* Marks which children of `region` compete, and answers the first of them. */
static inline unsigned DETENT_(nominate)(DETENT_MACHINE *m, unsigned how, float *scores, unsigned region) {
  const bool has_one = (how == DETENT_RESTART) || (how == DETENT_RESUME);
  unsigned first = has_one ? DETENT_(foregone_child)(m, region, how) : DETENT_ROOT;
  int32_t best = 0;
  for (unsigned child = DETENT_(first_child)(region); child != DETENT_ROOT; child = DETENT_(next_sibling)(child)) {
    const bool is_ranked = (how == DETENT_RANDOMIZE) && !DETENT_(has_faulted)(m);
    const int32_t rank = is_ranked ? DETENT_(rank)(m, child) : 0;
    if (!has_one && ((first == DETENT_ROOT) || (rank > best))) {
      first = child;
      best = rank;
    }
    scores[child] = (has_one ? (child == first) : (rank == best)) ? 0.0F : DETENT_EXCLUDED;
  }
  for (unsigned child = DETENT_(first_child)(region); child != first; child = DETENT_(next_sibling)(child)) {
    scores[child] = DETENT_EXCLUDED;
  }
  return first;
}

/* Draws a point below `total`, and answers the child whose weight covers it. */
static inline unsigned DETENT_(weighted_choice)(DETENT_MACHINE *m, const float *scores, unsigned first, float total) {
  unsigned chosen = first;
#if DETENT_HAS(DETENT_RANDOM)
  const float fraction = (float)(detent_draw(&m->random) >> 8U) / 16777216.0F;
  const float point = detent_f32(fraction * total);
  float reached = 0.0F;
  for (unsigned child = first; (child != DETENT_ROOT) && !(point < reached); child = DETENT_(next_sibling)(child)) {
    if (scores[child] > 0.0F) {
      chosen = child;
      reached = detent_f32(reached + scores[child]);
    }
  }
#else
  (void)m;
  (void)scores;
  (void)total;
#endif
  return chosen;
}

/* With its children scored, notes the region's pick and answers what they add to its own score. */
static inline float DETENT_(decide)(DETENT_MACHINE *m, DETENT_(move) * move, const float *scores, unsigned region) {
  const unsigned how = DETENT_(how)(move, region);
  const unsigned first = DETENT_(competitor)(scores, DETENT_(first_child)(region));
  unsigned chosen = first;
  unsigned count = 0;
  float total = 0.0F;
  for (unsigned child = first; child != DETENT_ROOT;
       child = DETENT_(competitor)(scores, DETENT_(next_sibling)(child))) {
    total = detent_f32(total + scores[child]);
    chosen = (scores[child] > scores[chosen]) ? child : chosen;
    count++;
  }
  if (how == DETENT_KIND_PARALLEL) {
    return detent_f32(total / (float)count);
  }
  if ((how == DETENT_RANDOMIZE) && (total > 0.0F)) {
    chosen = DETENT_(weighted_choice)(m, scores, first, total);
  }
  move->picks[region] = (DETENT_STATE)(chosen + 1U);
  return scores[chosen];
}

/* Scores the states inside `top` that could be entered, children before their parent is decided. */
static inline void DETENT_(score_inside)(DETENT_MACHINE *m, DETENT_(move) * move, unsigned top) {
  float scores[DETENT_(root)];
  detent_zero(scores, sizeof scores);
  unsigned state = DETENT_(nominate)(m, DETENT_(how)(move, top), scores, top);
  while (!DETENT_(has_faulted)(m)) {
    scores[state] = DETENT_(weight)(DETENT_(utility)(m, state));
    if (DETENT_(first_child)(state) != DETENT_ROOT) {
      state = DETENT_(nominate)(m, DETENT_(how)(move, state), scores, state);
      continue;
    }
    while (!DETENT_(has_faulted)(m) && (DETENT_(competitor)(scores, DETENT_(next_sibling)(state)) == DETENT_ROOT)) {
      state = DETENT_(parent)(state);
      const float inner = DETENT_(decide)(m, move, scores, state);
      if ((state == top) || (state == DETENT_ROOT)) { /* the second test shows compilers that the index is in range */
        return;
      }
      scores[state] = DETENT_(weight)(scores[state] * inner);
    }
    state = DETENT_(competitor)(scores, DETENT_(next_sibling)(state));
  }
}

static inline unsigned DETENT_(pick)(DETENT_MACHINE *m, DETENT_(move) * move, unsigned region) {
  if (move->picks[region] == 0U) {
    DETENT_(score_inside)(m, move, region);
  }
  return (move->picks[region] == 0U) ? DETENT_(first_child)(region) : (move->picks[region] - 1U);
}
