/* Arrays, structs and numbered enums in a crowd, a mailbox and a snapshot. */
#include "flock.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "detent_snapshot.h"

enum { BIRDS = 150, FRAMES = 300 };

typedef struct {
  uint8_t bytes[FLOCK_SNAPSHOT_SIZE];
  size_t size;
} snapshot;

static snapshot snapshot_of(const flock_t *m) {
  snapshot saved = {{0}, 0};
  saved.size = flock_save(m, saved.bytes, sizeof saved.bytes);
  return saved;
}

static bool are_alike(const flock_t *a, const flock_t *b) {
  const snapshot first = snapshot_of(a);
  const snapshot second = snapshot_of(b);
  return first.size > 0 && first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
}

static flock_t started(void) {
  flock_t m;
  flock_init(&m);
  flock_start(&m);
  return m;
}

Test(flock, a_crowd_does_what_its_instances_would_alone) {
  static flock_t alone[BIRDS];
  const flock_turn_t turns[] = {FLOCK_TURN_LEFT, FLOCK_TURN_AHEAD, FLOCK_TURN_RIGHT, FLOCK_TURN_LOST};
  unsigned visited = 0;
  flock_crowd_t crowd;
  void *const storage = malloc(flock_crowd_size(BIRDS));
  cr_assert_not_null(storage);
  flock_crowd_init(&crowd, storage, BIRDS);
  flock_crowd_start(&crowd);
  for (size_t i = 0; i < BIRDS; i++) {
    const flock_vec_t push = {(float)(i % 13) - 6.0F, (float)(i % 7) - 3.0F};
    alone[i] = started();
    alone[i].vars.grid[1][1] = crowd.vars.grid[i][1][1] = (int16_t)i;
    cr_assert_eq(flock_crowd_send_gust(&crowd, i, push), flock_send_gust(&alone[i], push));
  }
  for (uint32_t frame = 0; frame < FRAMES; frame++) {
    const size_t told = (frame * 37U) % BIRDS;
    const flock_log_t news = {turns[frame % 4U], {1, 255, 3}, frame % 3U == 0};
    cr_assert_eq(flock_crowd_send_tell(&crowd, told, news), flock_send_tell(&alone[told], news));
    flock_crowd_tick(&crowd, frame % 40U);
    for (size_t i = 0; i < BIRDS; i++) {
      flock_t member;
      flock_tick(&alone[i], frame % 40U);
      visited |= 1U << flock_state(&alone[i]);
      if (frame % 10U == 9U) {
        cr_assert(flock_crowd_get(&crowd, i, &member) && are_alike(&member, &alone[i]), "bird %zu, frame %u", i, frame);
      }
    }
  }
  cr_assert_eq(visited, (1U << FLOCK_STATE_COUNT) - 1U);
  free(storage);
}

Test(flock, a_mailbox_carries_structs) {
  flock_mailbox_t box = {0};
  flock_t m = started();
  cr_assert(flock_post_tell(&box, (flock_log_t){FLOCK_TURN_LOST, {4, 5, 6}, true}));
  cr_assert(flock_post_gust(&box, (flock_vec_t){7.0F, 8.0F}));
  cr_assert_eq(flock_drain(&m, &box), 2);
  cr_assert(m.vars.way == FLOCK_TURN_LOST && m.vars.notes.seen[2] == 6 && m.vars.speed.y == 8.0F);
}

Test(flock, an_enum_is_saved_only_if_it_holds_a_member_or_zero) {
  flock_t m = started();
  flock_t loaded = started();
  m.vars.call = 0;
  const snapshot blank = snapshot_of(&m);
  cr_assert(flock_load(&loaded, blank.bytes, blank.size) && loaded.vars.call == 0);
  m.vars.notes.last = 2;
  cr_assert_eq(snapshot_of(&m).size, 0);
}

Test(flock, save_writes_nothing_past_a_short_buffer) {
  const flock_t m = started();
  const size_t needed = snapshot_of(&m).size;
  for (size_t size = 1; size < needed; size++) {
    uint8_t *const bytes = malloc(size);
    cr_assert_eq(flock_save(&m, bytes, size), 0);
    free(bytes);
  }
}

Test(flock, any_changed_byte_is_refused_whole_or_leaves_a_sound_machine) {
  const uint8_t values[] = {0, 1, 2, 5, 0x12, 0x28, 0x31, 0x44, 0x50, 0x64, 0x74, 0xFF};
  const flock_t fresh = started();
  const snapshot sound = snapshot_of(&fresh);
  uint8_t *const bytes = malloc(sound.size);
  unsigned answers[2] = {0, 0};
  for (size_t at = DETENT_SNAPSHOT_RECORDS_AT; at < sound.size - 4U; at++) {
    for (size_t i = 0; i < sizeof values; i++) {
      flock_t m = fresh;
      flock_tick(&m, 100);
      const flock_t before = m;
      detent_copy(bytes, sound.bytes, sound.size);
      bytes[at] = values[i];
      detent_encode(&bytes[sound.size - 4U], detent_checksum(bytes, sound.size - 4U));
      const bool loads = flock_load(&m, bytes, sound.size);
      answers[loads]++;
      if (flock_explain_load(bytes, sound.size, NULL, NULL) != loads || !are_alike(&m, loads ? &m : &before)) {
        cr_assert_fail("byte %zu as %u", at, values[i]);
      }
      flock_tick(&m, 100);
    }
  }
  cr_assert(answers[false] > 0 && answers[true] > 0);
  free(bytes);
}
