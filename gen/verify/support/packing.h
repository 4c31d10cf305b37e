/* Detent verifier: moves an instance to and from the bytes of a state. One generated function serves both ways,
   and passes over whatever cannot matter any more, so that instances which behave alike have the same bytes. */

#include <assert.h>

enum { DETENT_VARIETY_BITS = 1 << 16 };

typedef struct {
  unsigned char *at;
  bool is_loading;
  bool is_aside; /* the bytes are not those of a state, so they cannot number structs */
} detent_cursor;

static detent_cursor detent_packing;

/* For each variable, the hashes of the values that it has had. Only advice and the next attempt depend on them. */
static unsigned char detent_seen[DETENT_QUANTITIES][DETENT_VARIETY_BITS / 8];
static uint32_t detent_variety[DETENT_QUANTITIES];
static uint64_t detent_runs, detent_latest_news[DETENT_QUANTITIES]; /* the run in which it last had a new one */

static inline void detent_keep(void *member, size_t size) {
  if (detent_packing.is_loading) {
    memcpy(member, detent_packing.at, size);
  } else {
    memcpy(detent_packing.at, member, size);
  }
  detent_packing.at += size;
}

static inline void detent_watch(void *member, size_t size, unsigned quantity) {
  detent_keep(member, size);
  if (!detent_packing.is_loading) {
    const unsigned bit = (unsigned)(detent_hash(member, size) >> 32) % DETENT_VARIETY_BITS;
    if ((detent_seen[quantity][bit / 8] & 1U << bit % 8) == 0) {
      detent_seen[quantity][bit / 8] |= (unsigned char)(1U << bit % 8);
      detent_variety[quantity]++;
      detent_latest_news[quantity] = detent_runs;
    }
  }
}

static bool detent_has_left_out; /* a run, for what it left waiting */

/* A state has room for only so much of a long queue. The search goes on, since it may still find a failure. */
static void detent_mind_room(size_t count, size_t room) {
  if (count > room) {
    detent_has_left_out = true;
    detent_abandon();
  }
}

static void detent_keep_timer(uint32_t *member, int kind, int64_t top) {
  if (detent_packing.is_loading) {
    *member = detent_load_timer(kind);
  } else if (detent_time.timer_count == DETENT_TIMERS) {
    detent_give_up("timers");
  } else {
    if (detent_time.is_patient && kind == DETENT_CLOCK && detent_lowest(detent_time.terms[*member]) >= UINT32_MAX) {
      top = UINT32_MAX;
    }
    detent_time.timers[++detent_time.timer_count] = (detent_timer){*member, kind, top};
    DETENT_TELL("keep %" PRIu32 "\n", *member);
  }
}

#define DETENT_KEEP(member) detent_keep(&(member), sizeof(member))
#define DETENT_WATCH(member, quantity) detent_watch(&(member), sizeof(member), quantity)
