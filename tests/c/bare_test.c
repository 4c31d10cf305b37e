/* The bulk calls against the single ones, on bare.hsm. */
#include <criterion/criterion.h>

#include "bare.h"

enum { count = 37 };

/* One in five is out of range. */
static bare_event some_event(void) {
  static uint32_t noise = 1;
  noise = noise * 1664525U + 1013904223U;
  const unsigned pick = (noise >> 16U) % 5U;
  return (bare_event)(pick <= BARE_EVENT_COUNT ? pick : pick % 2U);
}

Test(bare, refuses_an_event_out_of_range) {
  bare_t m;
  bare_init(&m);
  cr_assert_eq(bare_send(&m, BARE_EV_LEFT), DETENT_IGNORED);
  bare_start(&m);
  for (unsigned number = BARE_EVENT_COUNT; number <= UINT8_MAX; number++) {
    cr_assert_eq(bare_send(&m, (bare_event)number), DETENT_REFUSED);
  }
  cr_assert_eq(bare_state(&m), BARE_ST_A);
}

Test(bare, runs_in_bulk_as_it_does_singly) {
  bare_t bulk[count];
  bare_t single[count];
  bare_event events[count];
  for (size_t i = 0; i < count; i++) {
    bare_init(&bulk[i]);
    if (i % 10U != 3U) {
      bare_start(&bulk[i]);
    }
    single[i] = bulk[i];
  }
  for (uint32_t round = 0; round < 60U; round++) {
    bare_tick_all(bulk, count, round);
    for (size_t i = 0; i < count; i++) {
      bare_tick(&single[i], round);
      for (size_t k = 0; k < i; k++) {
        events[k] = some_event();
        bare_send(&single[i], events[k]);
      }
      bare_feed(&bulk[i], events, i);
      cr_assert_eq(bare_state(&bulk[i]), bare_state(&single[i]));
      cr_assert_eq(bulk[i].vars.sum, single[i].vars.sum);
    }
  }
  cr_assert_neq(bulk[count - 1].vars.sum, 0);
}
