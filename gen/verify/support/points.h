/* Detent verifier: a point is all that a run holds between two steps of a recall of deferred events. A loose search
   lets very many runs come to the same point; only the first goes on. */

/* How the search follows deferred events. */
enum { DETENT_IN_ORDER, DETENT_FEW, DETENT_UNORDERED, DETENT_POOLED };
static int detent_deferring;

/* The variables of one run to completion. It has no budget if the machine raises nothing. */
typedef struct {
  uint32_t *recalled, *context, *budget;
} detent_recall;

typedef struct {
  uint32_t length, next; /* of the bytes that follow; in its bucket */
  uint32_t most_waiting; /* for pool.h */
} detent_point;

/* The points that the runs of this call have passed, each known by its place. */
enum {
  DETENT_POINT_HEAD = sizeof(detent_point) / sizeof(uint32_t),
  DETENT_POINT_BUCKETS = 1 << 12,
  DETENT_MOST_POINT_WORDS = 1 << 24
};
static struct {
  uint32_t words[DETENT_MOST_POINT_WORDS];
  uint32_t buckets[DETENT_POINT_BUCKETS];
  uint32_t start, length; /* of the point being written */
} detent_points;

static detent_point *detent_point_at(uint32_t place) {
  return (detent_point *)(detent_points.words + place);
}

static unsigned char *detent_bytes_of(uint32_t place) {
  return (unsigned char *)(detent_points.words + place + DETENT_POINT_HEAD);
}

static void detent_forget_points(void) {
  if (detent_points.start != 1) {
    memset(detent_points.buckets, 0, sizeof detent_points.buckets);
  }
  detent_points.start = 1;
  detent_points.length = 0;
}

static void detent_add_to_point(void *data, size_t size) {
  const size_t words = (detent_points.length + size) / sizeof(uint32_t) + 2 * DETENT_POINT_HEAD + 1;
  if (detent_points.start + words > DETENT_MOST_POINT_WORDS) {
    detent_give_up("choices");
  }
  memcpy(detent_bytes_of(detent_points.start) + detent_points.length, data, size);
  detent_points.length += (uint32_t)size;
}

/* Ends the point, and answers the place of the first with the same bytes. */
static uint32_t detent_end_point(void) {
  const uint32_t start = detent_points.start, length = detent_points.length;
  uint32_t *const bucket = &detent_points.buckets[detent_hash(detent_bytes_of(start), length) % DETENT_POINT_BUCKETS];
  detent_points.length = 0;
  for (uint32_t other = *bucket; other != 0; other = detent_point_at(other)->next) {
    if (detent_point_at(other)->length == length &&
        memcmp(detent_bytes_of(other), detent_bytes_of(start), length) == 0) {
      return other;
    }
  }
  *detent_point_at(start) = (detent_point){length, *bucket, 0};
  detent_points.start += DETENT_POINT_HEAD + (length + sizeof(uint32_t) - 1) / sizeof(uint32_t);
  return *bucket = start;
}

/* Hands each part of the run to `move`, which writes it to a point or reads it from one. */
static void detent_move_point(const detent_recall *recall, void (*move)(void *part, size_t size)) {
  move(recall->context, sizeof *recall->context);
  move(recall->recalled, sizeof *recall->recalled);
  if (recall->budget != NULL) {
    move(recall->budget, sizeof *recall->budget);
  }
  move(&detent_machine, sizeof detent_machine);
  move(&detent_has_unknown_score, sizeof detent_has_unknown_score);
  move(detent_sides, sizeof detent_sides);
  move(detent_is_settled, sizeof detent_is_settled);
  move(&detent_objects.count, sizeof detent_objects.count);
  move(detent_objects.kinds + 1, detent_objects.count * sizeof detent_objects.kinds[0]);
  move(&detent_cells.count, sizeof detent_cells.count);
  for (detent_cell *cell = detent_cells.items; cell < detent_cells.items + detent_cells.count; cell++) {
    move(cell, sizeof *cell);
    move(cell->address, cell->size);
  }
  move(detent_leaves, sizeof detent_leaves);
  move(&detent_time.term_count, sizeof detent_time.term_count);
  move(detent_time.terms, detent_time.term_count * sizeof(detent_term));
  move(&detent_time.unknowns, sizeof detent_time.unknowns);
  for (int row = 0; row < detent_time.unknowns; row++) {
    move(detent_time.most[row], (size_t)detent_time.unknowns * sizeof(int64_t));
  }
}

static uint32_t detent_recalls; /* in this run */

/* A number for a recall that begins. Two runs have the same callers if they made the same choices before it. */
static uint32_t detent_new_context(void) {
  detent_recalls++;
  detent_add_to_point(&detent_recalls, sizeof detent_recalls);
  for (size_t depth = 0; depth < detent_oracle.depth; depth++) {
    detent_add_to_point(&detent_oracle.choices[depth].taken, sizeof detent_oracle.choices[depth].taken);
  }
  return detent_end_point();
}
