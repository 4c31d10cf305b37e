#include <criterion/criterion.h>
#include <string.h>

#include "detent_convert.h"
#include "snapshot_walk.h"

enum { STEPS = 80, LEGS_CELL = 2 };

typedef struct {
  uint8_t bytes[SNAPSHOT_SNAPSHOT_SIZE];
  size_t size;
} saved;

static snapshot_hooks_t hooks = {.step = snapshot_hook_step,
                                 .halt = snapshot_hook_halt,
                                 .note = snapshot_hook_note,
                                 .errand = {.step = errand_hook_step}};

static void witness_record(void *context, detent_record record) {
  (void)context;
  if (walking != NULL) {
    witness(record.kind);
    witness(record.value);
  }
}

static void prepare(snapshot_t *m) {
  snapshot_init(m);
  snapshot_set_hooks(m, &hooks);
  snapshot_trace_to(m, witness_record, NULL);
}

static saved save(const snapshot_t *m) {
  saved shot;
  shot.size = snapshot_save(m, shot.bytes, sizeof shot.bytes);
  cr_assert(shot.size > 0);
  return shot;
}

static walk walk_to(snapshot_t *m, uint32_t seed, unsigned steps) {
  prepare(m);
  walk run = begin_walk(m, seed);
  for (unsigned step = 0; step < steps; step++) {
    take_step(&run, m);
  }
  return run;
}

static bool is_refused(snapshot_t *m, const uint8_t *bytes, size_t size) {
  uint8_t before[sizeof *m];
  detent_copy(before, m, sizeof before);
  return !snapshot_load(m, bytes, size) && memcmp(before, (const uint8_t *)m, sizeof before) == 0;
}

Test(snapshot, a_machine_loaded_at_any_point_goes_on_as_one_that_never_was) {
  unsigned pushed = 0;
  unsigned hosting = 0;
  unsigned waiting = 0;
  unsigned results[4] = {0};
  for (uint32_t seed = 1; seed <= 60; seed++) {
    snapshot_t original;
    snapshot_t reference;
    const walk whole = walk_to(&reference, seed, STEPS);
    const saved end = save(&reference);
    walk run = walk_to(&original, seed, 0);
    for (unsigned point = 0; point < STEPS; point++) {
      const saved shot = save(&original);
      snapshot_t copy;
      (void)walk_to(&copy, seed + point, point % 2 * 20);
      cr_assert(snapshot_load(&copy, shot.bytes, shot.size), "seed %u, step %u", seed, point);
      walk rest = run;
      for (unsigned step = point; step < STEPS; step++) {
        take_step(&rest, &copy);
      }
      const saved after = save(&copy);
      cr_assert(rest.digest == whole.digest, "seed %u, step %u", seed, point);
      cr_assert(after.size == end.size && memcmp(after.bytes, end.bytes, end.size) == 0);
      pushed += original.stack.count > 1;
      hosting += snapshot_is(&original, SNAPSHOT_ST_HOSTING);
      waiting += original.deferred.count > 0 && original.delayed.count > 0;
      results[snapshot_result(&original)]++;
      take_step(&run, &original);
    }
  }
  cr_assert(pushed > 0 && hosting > 0 && waiting > 0 && results[DETENT_SUCCESS] > 0 && results[DETENT_FAULTED] > 0);
}

Test(snapshot, every_truncation_and_flipped_bit_is_refused) {
  for (uint32_t seed = 1; seed <= 8; seed++) {
    snapshot_t m;
    (void)walk_to(&m, seed, 40);
    saved shot = save(&m);
    (void)walk_to(&m, seed, 10);
    for (size_t at = 0; at < shot.size; at++) {
      cr_assert(is_refused(&m, shot.bytes, at));
      for (unsigned bit = 1; bit < 256; bit *= 2) {
        shot.bytes[at] ^= (uint8_t)bit;
        cr_assert(is_refused(&m, shot.bytes, shot.size));
        shot.bytes[at] ^= (uint8_t)bit;
      }
    }
    cr_assert(snapshot_load(&m, shot.bytes, sizeof shot.bytes));
  }
}

/* Keys from another snapshot make contents that are well formed but may be impossible. The sanitizers judge. */
Test(snapshot, altered_contents_under_a_valid_checksum_are_refused_or_can_run, .timeout = 120) {
  unsigned accepted = 0;
  unsigned refused = 0;
  for (uint32_t seed = 1; seed <= 300; seed++) {
    snapshot_t m;
    (void)walk_to(&m, seed + 1, 30);
    const saved donor = save(&m);
    walk run = walk_to(&m, seed, 30);
    const saved whole = save(&m);
    for (size_t at = DETENT_SNAPSHOT_RECORDS_AT; at + 8 <= whole.size && at + 8 <= donor.size; at++) {
      saved shot = whole;
      detent_copy(&shot.bytes[at], &donor.bytes[at], 4);
      shot.bytes[at] = (uint8_t)(shot.bytes[at] + seed % 2);
      detent_encode(&shot.bytes[shot.size - 4], detent_checksum(shot.bytes, shot.size - 4));
      if (is_refused(&m, shot.bytes, shot.size)) {
        refused++;
        continue;
      }
      accepted++;
      m.vars.ratio = 0;
      m.vars.total = 0;
      for (unsigned step = 0; step < 10; step++) {
        walking = &run;
        act_at_random(&m);
      }
      walking = NULL;
    }
  }
  cr_assert(accepted > 1000 && refused > 1000);
}

static void reach(snapshot_t *m, snapshot_state_t state) {
  static walk run;
  (void)walk_to(m, 1, 0);
  walking = &run;
  snapshot_request(m, DETENT_DEFAULT, state);
  snapshot_tick(m, 0);
  cr_assert(snapshot_is(m, state));
}

/* `save` writes what it finds, so a spoilt instance gives a snapshot that only its contents can betray. */
static bool is_impossible(const snapshot_t *spoilt) {
  const saved shot = save(spoilt);
  snapshot_t m;
  prepare(&m);
  return is_refused(&m, shot.bytes, shot.size);
}

#define REFUSES(sound, spoil)                                                                                          \
  do {                                                                                                                 \
    snapshot_t m = (sound);                                                                                            \
    spoil;                                                                                                             \
    cr_assert(!is_impossible(&(sound)) && is_impossible(&m), #spoil);                                                  \
  } while (0)

Test(snapshot, impossible_configurations_are_refused) {
  snapshot_t busy;
  reach(&busy, SNAPSHOT_ST_BUSY);
  REFUSES(busy, m.active[0] = SNAPSHOT_ST_BUSY);
  REFUSES(busy, m.active[0] = SNAPSHOT_ST_PLAYING);
  REFUSES(busy, (m.active[0] = SNAPSHOT_ST_LEGS, m.memory[LEGS_CELL] = SNAPSHOT_ST_LEFT));
  REFUSES(busy, m.active[0] = SNAPSHOT_ST_AWAY);
  REFUSES(busy, m.active[1] = SNAPSHOT_ST_RIGHT);
  REFUSES(busy, m.memory[LEGS_CELL] = SNAPSHOT_ST_IDLE);
  REFUSES(busy, (m.states.arms.running = 1, m.states.arms.work = DETENT_SUCCESS));
}

Test(snapshot, a_region_is_not_taken_for_new_if_its_fields_were_saved) {
  snapshot_t m;
  reach(&m, SNAPSHOT_ST_BUSY);
  saved shot = save(&m);
  const size_t marks = DETENT_SNAPSHOT_RECORDS_AT + 9;
  cr_assert(shot.bytes[DETENT_SNAPSHOT_RECORDS_AT] == DETENT_KEY_ACTIVE && shot.bytes[marks - 4] == 10);
  shot.bytes[marks - 4] = 5; /* the second mark falls out of the group, and is skipped as unknown */
  detent_encode(&shot.bytes[shot.size - 4], detent_checksum(shot.bytes, shot.size - 4));
  cr_assert(is_refused(&m, shot.bytes, shot.size));
}

Test(snapshot, impossible_frames_are_refused) {
  snapshot_t paused;
  reach(&paused, SNAPSHOT_ST_IDLE);
  snapshot_send(&paused, SNAPSHOT_EV_PAUSE);
  REFUSES(paused, m.stack.items[0].branch = SNAPSHOT_ST_OPTIONS);
  REFUSES(paused, m.stack.items[0].active[0] = SNAPSHOT_ST_PAUSED);
  REFUSES(paused, m.stack.items[0].active[0] = SNAPSHOT_NO_STATE);
  REFUSES(paused, (m.stack.items[0].active[0] = SNAPSHOT_ST_PLAYING, m.memory[0] = SNAPSHOT_ST_IDLE));
  REFUSES(paused, (m.stack.items[0].branch = SNAPSHOT_ST_AWAY, m.active[0] = SNAPSHOT_ST_AWAY));
  REFUSES(paused, (m.stack.items[1] = m.stack.items[0], m.stack.count = 2));
}

Test(snapshot, impossible_queues_and_guests_are_refused) {
  snapshot_t sound;
  reach(&sound, SNAPSHOT_ST_IDLE);
  snapshot_send_poke(&sound, 10);
  snapshot_send_poke(&sound, 20);
  snapshot_request(&sound, DETENT_RESUME, SNAPSHOT_ST_AWAY);
  REFUSES(sound, m.delayed.left[0] = 21);
  REFUSES(sound, m.requests.items[0].how = 5);
  reach(&sound, SNAPSHOT_ST_HOSTING);
  REFUSES(sound, errand_init(&m.states.hosting.hosted));
  REFUSES(sound, errand_fault(&m.states.hosting.hosted, 1));
}

Test(snapshot, another_machines_snapshot_is_refused) {
  errand_t other;
  snapshot_t m;
  uint8_t bytes[ERRAND_SNAPSHOT_SIZE];
  errand_init(&other);
  prepare(&m);
  const size_t size = errand_save(&other, bytes, sizeof bytes);
  cr_assert(errand_load(&other, bytes, size) && is_refused(&m, bytes, size));
}

Test(snapshot, save_answers_0_if_the_buffer_is_too_small) {
  snapshot_t m;
  reach(&m, SNAPSHOT_ST_HOSTING);
  saved shot = save(&m);
  for (size_t size = 0; size < shot.size; size++) {
    shot.bytes[size] = 0xAA;
    cr_assert(snapshot_save(&m, shot.bytes, size) == 0 && shot.bytes[size] == 0xAA);
  }
  cr_assert(snapshot_save(&m, shot.bytes, shot.size) == shot.size);
}

Test(snapshot, load_keeps_pointers) {
  snapshot_t m;
  reach(&m, SNAPSHOT_ST_HOSTING);
  const saved shot = save(&m);
  prepare(&m);
  m.vars.title = "ours";
  cr_assert(snapshot_load(&m, shot.bytes, shot.size));
  cr_assert_str_eq(m.vars.title, "ours");
  cr_assert_str_eq(m.states.hosting.hosted.vars.note, "ours");
  m.states.hosting.hosted.vars.note = "changed";
  cr_assert(snapshot_load(&m, shot.bytes, shot.size));
  cr_assert_str_eq(m.states.hosting.hosted.vars.note, "changed");
}

static saved earlier;

static void save_and_load(snapshot_t *m, int32_t value) {
  uint8_t bytes[SNAPSHOT_SNAPSHOT_SIZE];
  (void)value;
  cr_assert(snapshot_save(m, bytes, sizeof bytes) == 0);
  cr_assert(!snapshot_load(m, earlier.bytes, earlier.size));
}

Test(snapshot, from_a_hook_save_answers_0_and_load_faults) {
  snapshot_t m;
  reach(&m, SNAPSHOT_ST_IDLE);
  earlier = save(&m);
  hooks.note = save_and_load;
  snapshot_send_ring(&m, 1);
  cr_assert(snapshot_result(&m) == DETENT_FAULTED && snapshot_fault_code(&m) == DETENT_FAULT_REENTRY);
}

__extension__ typedef __int128 wide;

typedef union {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
} any_integer;

static bool type_holds(unsigned type, wide value) {
  const wide count = (wide)1 << (8U * DETENT_SIZE_OF(type));
  const wide least = DETENT_KIND_OF(type) == DETENT_SAVED_SIGNED ? -count / 2 : 0;
  return value >= least && value < least + count;
}

static any_integer as_type(unsigned type, wide value) {
  any_integer held = {.u64 = 0};
  if (DETENT_SIZE_OF(type) == 8U) {
    held.u64 = (uint64_t)value;
  } else {
    detent_set(&held, 0, DETENT_SIZE_OF(type), (unsigned)value);
  }
  return held;
}

static void convert(wide value, unsigned from, unsigned to) {
  uint8_t bytes[13];
  detent_writer out = {.next = bytes, .room = sizeof bytes};
  detent_loading loading = {.version = DETENT_SNAPSHOT_VERSION};
  detent_reader in = {.loading = &loading};
  const any_integer given = as_type(from, value);
  any_integer loaded = {.u64 = 0};
  detent_save_integer(&out, 256, from, &given);
  cr_assert(detent_open(&in, bytes, out.next) && detent_find(&in, 256));
  cr_assert(detent_load_integer(&in, to, &loaded) == type_holds(to, value), "from %02X to %02X", from, to);
  cr_assert(!type_holds(to, value) || loaded.u64 == as_type(to, value).u64, "from %02X to %02X", from, to);
}

Test(snapshot, an_integer_loads_into_just_the_types_that_hold_it) {
  const unsigned types[] = {0x01, 0x02, 0x04, 0x08, 0x11, 0x12, 0x14, 0x18};
  for (unsigned pair = 0; pair < 64; pair++) {
    for (unsigned bit = 0; bit <= 64; bit++) {
      const wide edge = (wide)1 << bit;
      const wide values[] = {edge - 1, edge, -edge, -edge - 1};
      for (unsigned i = 0; i < 4; i++) {
        if (type_holds(types[pair / 8], values[i])) {
          convert(values[i], types[pair / 8], types[pair % 8]);
        }
      }
    }
  }
}

typedef union {
  float f32;
  double f64;
  int64_t i64;
  uint64_t u64;
} any_number;

/* Every value of every type is one of `long double` too, on the hosts that run these tests. */
static long double value_of(unsigned type, any_number number) {
  return type == 0x24   ? number.f32
         : type == 0x28 ? number.f64
         : type == 0x18 ? (long double)number.i64
                        : (long double)number.u64;
}

static bool is_value_of(unsigned type, long double value) {
  if (type >= DETENT_SAVED_FLOAT) {
    return value != value || (type == 0x24 ? (long double)(float)value : (long double)(double)value) == value;
  }
  return value > -0x1p70L && value < 0x1p70L && (long double)(wide)value == value && type_holds(type, (wide)value);
}

static void convert_number(any_number given, unsigned from, unsigned to) {
  uint8_t bytes[13];
  detent_writer out = {.next = bytes, .room = sizeof bytes};
  detent_loading loading = {.version = DETENT_SNAPSHOT_VERSION};
  detent_reader in = {.loading = &loading};
  any_number loaded = {.u64 = 0};
  const long double value = value_of(from, given);
  detent_save_integer(&out, 256, from, &given);
  const bool is_found = detent_open(&in, bytes, out.next) && detent_find(&in, 256);
  const bool loads =
      to >= DETENT_SAVED_FLOAT ? detent_load_float(&in, to, &loaded) : detent_load_whole(&in, to, &loaded);
  const long double got = value_of(to, loaded);
  if (!is_found || loads != is_value_of(to, value) || (loads && got != value && (got == got || value == value))) {
    cr_assert_fail("%La from %02X to %02X", value, from, to);
  }
}

Test(snapshot, a_number_loads_into_just_the_types_that_hold_it_exactly) {
  const unsigned types[] = {0x24, 0x28, 0x18, 0x08};
  for (unsigned pair = 0; pair < 16; pair++) {
    const unsigned from = types[pair / 4];
    const unsigned fraction = from == 0x24 ? 23 : 52;
    for (uint64_t top = 0; top < (from == 0x24 ? 512U : 4096U); top++) {
      for (unsigned bit = 0; bit <= fraction; bit++) {
        const uint64_t digits = top << fraction | (uint64_t)1 << bit >> 1U;
        const uint64_t run = top << fraction | (((uint64_t)1 << fraction) - ((uint64_t)1 << bit));
        convert_number((any_number){.u64 = digits}, from, types[pair % 4]);
        convert_number((any_number){.u64 = run}, from, types[pair % 4]);
      }
    }
  }
}

static uint64_t saved_float(uint64_t bits, unsigned size) {
  uint8_t bytes[13] = {0};
  detent_writer out = {.next = bytes, .room = sizeof bytes};
  const any_integer given = as_type(size, bits);
  detent_save_float(&out, 256, DETENT_SAVED_FLOAT | size, &given);
  return detent_decode(&bytes[5]) | ((uint64_t)detent_decode(&bytes[9]) << 32U);
}

Test(snapshot, every_nan_is_saved_as_one_and_other_floats_as_they_are) {
  cr_assert(saved_float(0xFF800001U, 4) == 0x7FC00000U);
  cr_assert(saved_float(0xFF800000U, 4) == 0xFF800000U);
  cr_assert(saved_float(0xFFF0000000000001U, 8) == 0x7FF8000000000000U);
  cr_assert(saved_float(0x7FF0000100000000U, 8) == 0x7FF8000000000000U);
  cr_assert(saved_float(0xFFF0000000000000U, 8) == 0xFFF0000000000000U);
  cr_assert(saved_float(0x7FEFFFFFFFFFFFFFU, 8) == 0x7FEFFFFFFFFFFFFFU);
}
