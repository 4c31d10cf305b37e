/* Detent verifier: deferred events without their order, for a loose search.

   A queue then stands for all that are as long and hold the same kinds of message. Before each step of a recall it
   is rearranged, so that any kind may come next. */

typedef struct {
  unsigned char *items;
  size_t size, count; /* of an item, and of items */
} detent_bag;

static void detent_pass_point(const detent_recall *recall) {
  if (*recall->context == 0) {
    *recall->context = detent_new_context();
  }
  if (detent_oracle.depth < detent_oracle.length || detent_is_telling) {
    return;
  }
  const uint32_t start = detent_points.start;
  detent_move_point(recall, detent_add_to_point);
  if (detent_end_point() != start) {
    detent_abandon();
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
