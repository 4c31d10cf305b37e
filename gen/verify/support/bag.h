/* Detent verifier: deferred events without their order, for a loose search.

   A queue then stands for all that are as long and hold the same kinds of message. Before each step of a recall it
   is rearranged, so that any kind may come next. Very many orders lead to the same point; only the first goes on. */

#include <setjmp.h>

typedef struct {
  unsigned char *items;
  size_t size, count; /* of an item, and of items */
} detent_bag;

/* The variables of one run to completion. */
typedef struct {
  uint32_t *recalled, *context;
  uint32_t budget;
} detent_recall;

static bool detent_is_unordered;
static jmp_buf detent_repeated; /* ends a run that has come to a point which an earlier one has passed */
static uint32_t detent_recalls; /* in this run */

/* The points that the runs of this call have passed: each its length, its predecessor in its bucket, and its bytes. */
enum { DETENT_POINT_HEAD = 2 * sizeof(uint32_t), DETENT_POINT_BUCKETS = 1 << 12, DETENT_MOST_POINT_BYTES = 1 << 26 };
static struct {
  unsigned char bytes[DETENT_MOST_POINT_BYTES];
  uint32_t buckets[DETENT_POINT_BUCKETS];
  uint32_t start, end; /* of the point being written */
} detent_points;

static void detent_forget_points(void) {
  if (detent_points.start != 1) {
    memset(detent_points.buckets, 0, sizeof detent_points.buckets);
  }
  detent_points.start = 1;
  detent_points.end = 1 + DETENT_POINT_HEAD;
}

static void detent_add_to_point(const void *data, size_t size) {
  if (detent_points.end + size + DETENT_POINT_HEAD > DETENT_MOST_POINT_BYTES) {
    detent_give_up("choices");
  }
  memcpy(detent_points.bytes + detent_points.end, data, size);
  detent_points.end += (uint32_t)size;
}

/* Ends the point, and answers where the first with the same bytes starts. */
static uint32_t detent_end_point(void) {
  const uint32_t start = detent_points.start, length = detent_points.end - start - DETENT_POINT_HEAD;
  const unsigned char *const body = detent_points.bytes + start + DETENT_POINT_HEAD;
  uint32_t *const bucket = &detent_points.buckets[detent_hash(body, length) % DETENT_POINT_BUCKETS], head[2];
  for (uint32_t other = *bucket; other != 0; other = head[1]) {
    memcpy(head, detent_points.bytes + other, sizeof head);
    if (head[0] == length && memcmp(detent_points.bytes + other + DETENT_POINT_HEAD, body, length) == 0) {
      detent_points.end = start + DETENT_POINT_HEAD;
      return other;
    }
  }
  memcpy(detent_points.bytes + start, (uint32_t[]){length, *bucket}, sizeof head);
  detent_points.start = detent_points.end;
  detent_points.end += DETENT_POINT_HEAD;
  return *bucket = start;
}

/* Two runs have the same callers if they made the same choices before the recall began. */
static void detent_pass_point(const detent_recall *recall) {
  if (*recall->context == 0) {
    detent_recalls++;
    detent_add_to_point(&detent_recalls, sizeof detent_recalls);
    detent_add_to_point(detent_oracle.choices, detent_oracle.depth * sizeof detent_oracle.choices[0]);
    *recall->context = detent_end_point();
  }
  if (detent_oracle.depth < detent_oracle.length || detent_is_telling) {
    return;
  }
  const uint32_t numbers[] = {*recall->context, *recall->recalled, recall->budget, detent_has_unknown_score,
                              detent_time.term_count};
  detent_add_to_point(numbers, sizeof numbers);
  detent_add_to_point(&detent_machine, sizeof detent_machine);
  detent_add_to_point(detent_sides, sizeof detent_sides);
  detent_add_to_point(detent_is_settled, sizeof detent_is_settled);
  detent_add_to_point(detent_time.terms, detent_time.term_count * sizeof(detent_term));
  for (int row = 0; row < detent_time.unknowns; row++) {
    detent_add_to_point(detent_time.most[row], (size_t)detent_time.unknowns * sizeof(int64_t));
  }
  const uint32_t start = detent_points.start;
  if (detent_end_point() != start) {
    longjmp(detent_repeated, 1);
  }
}

static unsigned char *detent_item(detent_bag bag, size_t index) {
  return bag.items + index * bag.size;
}

static void detent_copy_item(detent_bag bag, size_t to, size_t from) {
  memmove(detent_item(bag, to), detent_item(bag, from), bag.size);
}

/* Takes the item at `from` out, and puts it in at `to`, which is not later. */
static void detent_move_item(detent_bag bag, size_t to, size_t from) {
  unsigned char held[bag.size];
  memcpy(held, detent_item(bag, from), bag.size);
  memmove(detent_item(bag, to + 1), detent_item(bag, to), (from - to) * bag.size);
  memcpy(detent_item(bag, to), held, bag.size);
}

/* The first `kinds` items differ. Puts the new kinds among the first `end` after them, sorted, and counts all. */
static size_t detent_gather(detent_bag bag, size_t kinds, size_t end) {
  const size_t known = kinds;
  for (size_t at = known; at < end; at++) {
    size_t place = known;
    bool is_new = true;
    for (size_t kind = 0; kind < kinds && is_new; kind++) {
      const int side = memcmp(detent_item(bag, kind), detent_item(bag, at), bag.size);
      is_new = side != 0;
      place += kind >= known && side < 0;
    }
    if (is_new) {
      detent_move_item(bag, place, at);
      kinds++;
    }
  }
  return kinds;
}

static void detent_pad(detent_bag bag, size_t first, size_t with) {
  for (size_t at = first; at < bag.count; at++) {
    detent_copy_item(bag, at, with);
  }
}

/* Leaves the queue in the one order that stands for all its like; during a recall, in any that may go on from here. */
static void detent_shuffle(detent_bag bag, const detent_recall *recall) {
  const size_t passed = recall != NULL ? detent_gather(bag, 0, detent_least(*recall->recalled, bag.count)) : 0;
  const size_t kinds = detent_gather(bag, passed, bag.count);
  detent_pad(bag, kinds, 0);
  if (recall == NULL) {
    return;
  }
  *recall->recalled = (uint32_t)passed;
  detent_pass_point(recall);
  const bool has_spares = kinds < bag.count;
  if (passed == kinds && (!has_spares || detent_either())) {
    *recall->recalled = (uint32_t)bag.count;
    return;
  }
  const size_t next = has_spares ? detent_choose(kinds) : passed + detent_choose(kinds - passed);
  detent_pad(bag, kinds, next);
  detent_move_item(bag, passed, next < passed ? kinds : next);
  if (next >= passed && has_spares && kinds > 1 && detent_either()) {
    detent_pad(bag, kinds, passed > 0 ? 0 : 1); /* it is the last of its kind */
  }
}
