/* Detent verifier: deferred events without their order, number or kinds, for the loosest search.

   A state keeps only whether any may be waiting, and the count of a queue is the most that can be. A recall offers
   any messages from the machine's pool: all that it has been seen to defer. If a pool grows after it has been drawn
   from, the search begins again, in a new round. */

typedef struct {
  unsigned char *messages;
  size_t count;
  bool is_drawn_from; /* in this round */
  uint32_t round;     /* that the line above speaks of */
} detent_pool;

static uint32_t detent_round;

static void detent_learn(detent_pool *pool, const void *message, size_t size) {
  for (size_t known = 0; known < pool->count; known++) {
    if (memcmp(pool->messages + known * size, message, size) == 0) {
      return;
    }
  }
  pool->messages = detent_resize(pool->messages, (pool->count + 1) * size);
  memcpy(pool->messages + pool->count++ * size, message, size);
  if (pool->is_drawn_from && pool->round == detent_round) {
    detent_round++;
    detent_abandon();
  }
}

static void detent_fill(detent_bag bag, const detent_pool *pool, size_t message) {
  for (size_t at = 0; at < bag.count; at++) {
    memcpy(detent_item(bag, at), pool->messages + message * bag.size, bag.size);
  }
}

/* A recall is one choice among the points that it has reached so far, and a run makes one step from there. The
   points are listed by the depth of that choice. */
static struct detent_frontier {
  struct detent_reached {
    uint32_t point, waiting;
  } * reached;
  uint32_t room, context;
} detent_frontiers[DETENT_MOST_CHOICES];

/* A point with more events waiting can do all that one with fewer can. */
static void detent_reach(size_t depth, const detent_recall *recall, size_t waiting) {
  struct detent_frontier *const frontier = &detent_frontiers[depth];
  uint32_t *const count = &detent_oracle.choices[depth].count;
  detent_move_point(recall, detent_add_to_point);
  detent_add_to_point(&frontier->context, sizeof frontier->context);
  const uint32_t point = detent_end_point();
  if (waiting > detent_point_at(point)->most_waiting) {
    detent_point_at(point)->most_waiting = (uint32_t)waiting;
    if (*count == frontier->room) {
      frontier->room = 2 * frontier->room + 16;
      frontier->reached = detent_resize(frontier->reached, frontier->room * sizeof *frontier->reached);
    }
    frontier->reached[(*count)++] = (struct detent_reached){point, (uint32_t)waiting};
  }
}

/* Comes before each step of a recall, with the queue zeroed. Readies the step, or the end, and answers the count. */
static size_t detent_draw_from(detent_pool *pool, detent_bag bag, size_t capacity, const detent_recall *recall) {
  *recall->recalled = *recall->recalled > 0; /* one event that was deferred again stands for any number */
  if (*recall->context != 0) {
    detent_reach(*recall->context - 1, recall, bag.count);
    detent_abandon();
  }
  const size_t depth = detent_oracle.depth;
  *recall->context = (uint32_t)depth + 1;
  if (depth == detent_oracle.length) {
    detent_frontiers[depth].context = detent_new_context();
    detent_add_choice(0);
    detent_reach(depth, recall, bag.count);
  }
  const struct detent_reached from = detent_frontiers[depth].reached[detent_oracle.choices[depth].taken];
  const detent_cursor outer = detent_packing;
  detent_oracle.depth++;
  detent_packing = (detent_cursor){detent_bytes_of(from.point), true};
  detent_move_point(recall, detent_keep);
  detent_packing = outer;
  pool->is_drawn_from = true;
  pool->round = detent_round;
  const size_t next = from.waiting > *recall->recalled ? detent_choose((uint32_t)pool->count + 1) : 0;
  bag.count = next > 0 ? from.waiting : *recall->recalled > 0 ? capacity : 0;
  *recall->recalled = next > 0 ? *recall->recalled : (uint32_t)bag.count;
  detent_fill(bag, pool, next > 0 ? next - 1 : 0);
  return bag.count;
}
