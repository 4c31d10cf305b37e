#include <math.h>

#include "kiln.h"

#define MACHINE(name) kiln_##name
#define CONSTANT(name) KILN_##name
#include "../scenes.h"

static const scene scenes[] = {
    {"not_started.snapshot", "", "fire start"},
    {"variables.snapshot", "start load load", "peek load shut peek"},
    {"mid_period.snapshot", "start fire 150 200 400", "0 149 1 open 300 300 1299 1"},
    {"periods_owed.snapshot", "start fire 1000", "0 0 open 0 0 199 1"},
    {"long_state.snapshot", "start soak 40000 30001", "peek 9998 1 4999 1"},
    {"long_state_short_timers.snapshot", "start cool 70001", "0 open 0"},
    {"just_past_16_bits.snapshot", "start cool 65600", "0 open 0"},
    {"longest_state.snapshot", "start cool 4000000000 4000000000", "1 open 1"},
    {"success.snapshot", "start done", "fire 100 stop start"},
    {"failure.snapshot", "start crack", "fire start"},
    {"faulted.snapshot", "start load divide", "peek stop start"},
    {"stopped.snapshot", "start fire 750 stop", "100 start fire 700 100"},
    {NULL, NULL, NULL},
};

void kiln_hook_say(kiln_t *m, const char *what, int64_t value) {
  (void)m;
  printf("  say %s %lld\n", what, (long long)value);
}

static void prepare(kiln_t *m) {
  m->vars.is_lit = true;
  m->vars.tiny = INT8_MIN;
  m->vars.small = -12345;
  m->vars.medium = INT32_MIN;
  m->vars.large = INT64_MIN;
  m->vars.byte = UINT8_MAX;
  m->vars.word = 54321;
  m->vars.dword = UINT32_MAX;
  m->vars.qword = UINT64_MAX - 1;
  m->vars.single = 0.1F;
  m->vars.precise = -1e300;
  m->vars.unknown = NAN;
  m->vars.coat = KILN_GLAZE_TENMOKU;
  m->vars.verdict = DETENT_FAILURE;
}

static void describe(const kiln_t *m) {
  if (kiln_result(m) == DETENT_FAULTED) {
    printf("; %s", fault_name(kiln_fault_code(m)));
  }
  if (kiln_is(m, KILN_ST_LOADED)) {
    printf("\n  %d %d %d %ld %lld", m->vars.is_lit, m->vars.tiny, m->vars.small, (long)m->vars.medium,
           (long long)m->vars.large);
    printf(" %d %d %lu %llu", m->vars.byte, m->vars.word, (unsigned long)m->vars.dword,
           (unsigned long long)m->vars.qword);
    printf("\n  %.9g %.17g %s", m->vars.single, m->vars.precise, isnan(m->vars.unknown) ? "NaN" : "a number");
    printf(" %d %s %s %d", m->vars.coat, result_name(m->vars.verdict), m->vars.label, m->vars.owner == NULL);
  }
}

int main(int argc, char **argv) {
  return play_scenes(scenes, prepare, argc, argv);
}
