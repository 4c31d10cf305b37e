/* libFuzzer's view of `load`. Each input gets a true length and checksum, so that its contents are what is judged. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OWNER
#include "owner_walk.h"
#else
#include "../c/snapshot_walk.h"
#endif
#include "detent_snapshot.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

enum { FRAME = DETENT_SNAPSHOT_RECORDS_AT + 4, MOST_RECORDS = 512, STEPS = 12 };

static void require(bool holds, const char *claim) {
  if (!holds) {
    (void)fprintf(stderr, "it is not true that %s\n", claim);
    abort();
  }
}

static void wander(snapshot_t *m, uint32_t seed, unsigned steps) {
  snapshot_init(m);
  walk run = begin_walk(m, seed);
  for (unsigned step = 0; step < steps; step++) {
    take_step(&run, m);
  }
}

static size_t reachable_snapshot(uint8_t *bytes, size_t most, uint32_t seed) {
  snapshot_t m;
  wander(&m, seed, seed % 120U);
  return snapshot_save(&m, bytes, most);
}

/* Backwards, so that a hosted machine's snapshot is sealed before the one around it. */
static void seal(uint8_t *bytes, size_t size) {
  for (size_t left = FRAME; left <= size; left++) {
    uint8_t *const start = &bytes[size - left];
    if (left == size) {
      detent_encode(&start[DETENT_SNAPSHOT_LENGTH_AT], (uint32_t)size);
    }
    const size_t length = (size_t)detent_decode(&start[DETENT_SNAPSHOT_LENGTH_AT]);
    if (detent_decode(start) == DETENT_SNAPSHOT_MAGIC && length >= FRAME && length <= left) {
      detent_encode(&start[length - 4], detent_checksum(start, length - 4));
    }
  }
}

typedef struct {
  size_t at, size, head;
} extent;

typedef struct {
  const uint8_t *bytes;
  size_t size;
} span;

/* One of the records of a snapshot, at any depth; empty if it has none. */
static extent some_record(const uint8_t *bytes, size_t size, uint32_t choice) {
  extent found[MOST_RECORDS] = {{0, 0, 0}};
  size_t count = 0;
  size_t at = 0;
  while (at + 4 < size && count < MOST_RECORDS) {
    detent_loading loading = {.version = DETENT_SNAPSHOT_VERSION};
    detent_reader rest = {.loading = &loading, .next = &bytes[at], .end = &bytes[size]};
    if (detent_decode(rest.next) == DETENT_SNAPSHOT_MAGIC) {
      at += DETENT_SNAPSHOT_RECORDS_AT;
    } else if (detent_take(&rest)) {
      const extent whole = {at, (size_t)(rest.next - &bytes[at]), 5U + DETENT_SIZE_OF(rest.type)};
      found[count++] = whole;
      at += whole.head;
    } else {
      at += 4; /* a hosted machine's checksum */
    }
  }
  return found[count > 0 ? choice % count : 0];
}

/* Replaces `old` with `added`, and corrects the length of each group and snapshot around it. */
static size_t splice(uint8_t *bytes, size_t size, size_t most, extent old, span added) {
  const size_t after = old.at + old.size;
  if (size - old.size + added.size > most) {
    return size;
  }
  for (size_t at = 0; at + 9 <= old.at; at++) {
    const bool is_snapshot = detent_decode(&bytes[at]) == DETENT_SNAPSHOT_MAGIC && at + 13 <= old.at;
    uint8_t *const field = &bytes[at + (is_snapshot ? 9U : 5U)];
    const size_t length = (size_t)detent_decode(field);
    const size_t end = at + length + (is_snapshot ? 0U : 9U);
    if ((is_snapshot || bytes[at + 4] == DETENT_SAVED_GROUP + 4) && end > old.at && end <= size) {
      detent_encode(field, (uint32_t)(length - old.size + added.size));
    }
  }
  memmove(&bytes[old.at + added.size], &bytes[after], size - after);
  detent_copy(&bytes[old.at], added.bytes, added.size);
  return size - old.size + added.size;
}

/* Mixes in the records of other runs: each is sound alone, and together they are often impossible. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
  uint8_t other[SNAPSHOT_SNAPSHOT_SIZE];
  const size_t other_size = reachable_snapshot(other, sizeof other, seed);
  const extent theirs = some_record(other, other_size, seed >> 8U);
  const unsigned how = (seed >> 4U) % 9U;
  extent ours = some_record(bytes, size, seed >> 16U);
  span added = {&other[theirs.at], theirs.size};
  if (ours.size == 0 || how == 0) {
    return reachable_snapshot(bytes, most, seed);
  }
  if (how == 1) {
    return LLVMFuzzerMutate(bytes, size, most);
  }
  if (how == 2) {
    detent_copy(&bytes[ours.at], added.bytes, 4);
    return size;
  }
  if (how <= 4 && ours.head > 5) {
    const uint64_t values[] = {0, 1, 2, 3, 4, 5, INT32_MAX, UINT64_MAX, detent_decode(added.bytes)};
    for (size_t i = 5; i < ours.head; i++) {
      bytes[ours.at + i] = (uint8_t)(values[(seed >> 24U) % 9U] >> (8U * (i - 5U)));
    }
    return size;
  }
  if (how == 7 && ours.size <= sizeof other) { /* enough copies to overfill a list */
    const extent gap = {ours.at, 0, 0};
    const span copy = {other, ours.size};
    detent_copy(other, &bytes[ours.at], ours.size);
    for (unsigned copies = 1 + (seed >> 24U) % 6U; copies > 0; copies--) {
      size = splice(bytes, size, most, gap, copy);
    }
    return size;
  }
  added.size = how == 5 ? 0 : added.size;
  ours.size = how == 6 ? 0 : ours.size;
  return splice(bytes, size, most, ours, added);
}

#define CAPACITY(list) (sizeof(list).items / sizeof(list).items[0])

/* A sanitizer cannot see a write that stays inside the instance, so the fields are looked at. */
#ifdef OWNER
static void require_sound_fields(const snapshot_t *m) {
  require(m->outputs.count <= CAPACITY(m->outputs) && m->deferred.count <= CAPACITY(m->deferred),
          "every list is within its capacity");
  for (unsigned i = 0; i < m->outputs.count; i++) {
    require(m->outputs.items[i].kind <= SNAPSHOT_OUT_QUIET, "an output exists");
  }
  for (unsigned i = 0; i < SNAPSHOT_FLEET_COUNT; i++) {
    const drone_t *const drone = &m->members.fleet[i];
    require(drone->outputs.count == 0U && drone->deferred.count <= CAPACITY(drone->deferred), "a member is at rest");
  }
}
#else
static void require_sound_fields(const snapshot_t *m) {
  require(m->queue.count <= CAPACITY(m->queue) && m->deferred.count <= CAPACITY(m->deferred) &&
              m->delayed.count <= CAPACITY(m->delayed) && m->stack.count <= CAPACITY(m->stack) &&
              m->requests.count <= CAPACITY(m->requests),
          "every list is within its capacity");
  for (unsigned i = 1; i < m->delayed.count; i++) {
    require(m->delayed.left[i - 1] <= m->delayed.left[i], "delayed events are in the order of their deadlines");
  }
  require(m->vars.feeling <= SNAPSHOT_MOOD_ANGRY, "an enum holds one of its members");
  require(m->authority <= SNAPSHOT_AUTH_CLIENT, "the authority exists");
  require(m->result <= DETENT_FAULTED, "the result is one of the four");
}
#endif

static void require_round_trip(const snapshot_t *m) {
  uint8_t first[SNAPSHOT_SNAPSHOT_SIZE];
  uint8_t second[SNAPSHOT_SNAPSHOT_SIZE];
  snapshot_t copy;
  const size_t size = snapshot_save(m, first, sizeof first);
  require(size > 0, "a loaded machine can be saved");
  snapshot_init(&copy);
  require(snapshot_load(&copy, first, size), "what it saves can be loaded");
  require(snapshot_save(&copy, second, sizeof second) == size && memcmp(first, second, size) == 0,
          "the copy saves the same bytes");
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  uint8_t *const bytes = malloc(size > 0 ? size : 1);
  require(bytes != NULL, "there is memory");
  detent_copy(bytes, input, size);
  seal(bytes, size);
  walk run = {detent_checksum(input, size), 0};
  snapshot_t m;
  uint8_t before[sizeof m];
  wander(&m, run.dice, run.dice % 16U);
  detent_copy(before, &m, sizeof m);
  const bool is_loaded = snapshot_load(&m, bytes, size);
  require(snapshot_explain_load(bytes, size, NULL, NULL) == is_loaded, "explain_load agrees with load");
  free(bytes);
  if (!is_loaded) {
    require(memcmp(before, (const uint8_t *)&m, sizeof m) == 0, "a refused load leaves the instance alone");
    return 0;
  }
  require_sound_fields(&m);
  for (unsigned step = 0; step < STEPS; step++) {
    if (step % 4U == 0) {
      require_round_trip(&m);
    }
    take_step(&run, &m);
  }
  require_round_trip(&m);
  return 0;
}
