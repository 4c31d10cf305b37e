/* Detent verifier: a state whose zone lies inside that of an earlier state with the same instance can do nothing
   that the earlier one cannot. It is given the earlier zone, so that SPIN knows it as visited. */

typedef struct {
  unsigned char state[DETENT_STATE_SIZE];
  uint32_t next; /* in its bucket; entries count from 1 */
} detent_cover;

static struct {
  detent_cover *entries;
  uint32_t *buckets;
  size_t count, room; /* there are as many buckets as there is room for entries */
} detent_covers;

static uint32_t detent_zone_in(const unsigned char *state) {
  uint32_t zone;
  memcpy(&zone, state, sizeof zone);
  return zone;
}

static uint32_t *detent_bucket_of(const unsigned char *state) {
  const uint64_t hash = detent_hash(state + sizeof(uint32_t), DETENT_STATE_SIZE - sizeof(uint32_t));
  return &detent_covers.buckets[hash & (detent_covers.room - 1)];
}

static void detent_link_cover(uint32_t entry) {
  uint32_t *const bucket = detent_bucket_of(detent_covers.entries[entry].state);
  detent_covers.entries[entry].next = *bucket;
  *bucket = entry;
}

static void detent_grow_covers(void) {
  detent_covers.room = detent_covers.room > 0 ? 2 * detent_covers.room : 1024;
  detent_covers.entries = detent_resize(detent_covers.entries, detent_covers.room * sizeof(detent_cover));
  detent_covers.buckets = detent_resize(detent_covers.buckets, detent_covers.room * sizeof(uint32_t));
  memset(detent_covers.buckets, 0, detent_covers.room * sizeof(uint32_t));
  for (uint32_t entry = 1; entry <= detent_covers.count; entry++) {
    detent_link_cover(entry);
  }
}

static bool detent_includes(uint32_t outer, uint32_t inner) {
  const int64_t *const wide = detent_zones.words + outer, *const narrow = detent_zones.words + inner;
  for (int64_t at = 1; at <= wide[0] * wide[0]; at++) {
    if (narrow[at] > wide[at]) {
      return false;
    }
  }
  return true;
}

static void detent_cover_state(unsigned char *state) {
  const uint32_t zone = detent_zone_in(state);
  if (zone == 0) {
    return;
  }
  if (detent_covers.count + 1 >= detent_covers.room) {
    detent_grow_covers();
  }
  for (uint32_t *link = detent_bucket_of(state); *link != 0;) {
    detent_cover *const earlier = &detent_covers.entries[*link];
    const bool is_alike =
        memcmp(earlier->state + sizeof zone, state + sizeof zone, DETENT_STATE_SIZE - sizeof zone) == 0;
    if (is_alike && detent_includes(detent_zone_in(earlier->state), zone)) {
      memcpy(state, earlier->state, sizeof zone);
      return;
    }
    if (is_alike && detent_includes(zone, detent_zone_in(earlier->state))) {
      *link = earlier->next;
    } else {
      link = &earlier->next;
    }
  }
  memcpy(detent_covers.entries[++detent_covers.count].state, state, DETENT_STATE_SIZE);
  detent_link_cover((uint32_t)detent_covers.count);
}
