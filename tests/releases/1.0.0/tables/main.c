/* Tables of hooks, filled by the program and from a shared library, in a machine with regions. */
#include "detent_hooks.h"
#include "detent_loader.h"
#include "sentry.h"
#include "../show.h"

static sentry_t sentry;
static char plugin[4096];

static void play_aloud(sentry_t *m, uint8_t sound) {
  printf("  play %d\n", sound);
  m->vars.volume++;
}

static void play_and_send(sentry_t *m, uint8_t sound) {
  printf("  play %d\n", sound);
  SHOW_OUTCOME(sentry_send(m, SENTRY_EV_SALUTE));
}

static void play_and_stop(sentry_t *m, uint8_t sound) {
  printf("  play %d\n", sound);
  sentry_stop(m);
}

static void wave(sentry_t *m) {
  (void)m;
  printf("  wave\n");
}

static bool look(search_t *m) {
  (void)m;
  printf("  look\n");
  return false;
}

static void begin(const sentry_hooks_t *hooks) {
  sentry_init(&sentry);
  sentry_set_hooks(&sentry, hooks);
  sentry_start(&sentry);
  SHOW_OUTCOME(sentry_send(&sentry, SENTRY_EV_NOISE));
  sentry_tick(&sentry, 1);
  SHOW_STATE(sentry, &sentry);
  SHOW_RESULT(sentry_result(&sentry));
}

static void slots(void) {
  size_t count = 0;
  for (const detent_hook_slot *slot = sentry_hook_slots(); slot->symbol != NULL; slot++) {
    count++;
    if (slot->offset == offsetof(sentry_hooks_t, play)) {
      SHOW_TEXT(slot->symbol);
    }
  }
  SHOW(count);
}

static void own_table(void) {
  static sentry_hooks_t hooks = {.play = play_aloud, .wave = wave, .search = {.look = look}};
  uint8_t bytes[SENTRY_SNAPSHOT_SIZE];
  begin(&hooks);
  SHOW(sentry_load(&sentry, bytes, sentry_save(&sentry, bytes, sizeof bytes)));
  sentry_tick(&sentry, 1);
  hooks.play = play_and_send;
  begin(&hooks);
  hooks.play = play_and_stop;
  begin(&hooks);
  SHOW_FAULT(sentry_fault_code(&sentry));
}

static void missing_hooks(void) {
  static const sentry_hooks_t none = {.wave = wave};
  static const sentry_hooks_t none_for_guest = {.play = play_aloud};
  begin(&none);
  SHOW_FAULT(sentry_fault_code(&sentry));
  begin(&none_for_guest);
  SHOW_FAULT(sentry_fault_code(&sentry));
}

static void count_problem(void *count, const char *symbol, const char *problem) {
  *(int *)count += symbol == NULL && problem != NULL;
}

static void library(void) {
  static sentry_hooks_t hooks;
  int problems = 0;
  SHOW(detent_load_hooks("./absent.so", sentry_hook_slots(), &hooks, count_problem, &problems) == NULL);
  SHOW(problems);
  SHOW(detent_load_hooks(plugin, sentry_hook_slots(), &hooks, detent_print_load_problem, stdout) == NULL);
  SHOW(hooks.wave == NULL);
  hooks.play = play_and_send;
  void *opened = detent_load_hooks(plugin, sentry_hook_slots(), &hooks, NULL, NULL);
  SHOW(opened != NULL);
  begin(&hooks);
}

int main(int argc, char **argv) {
  if (argc < 2 || snprintf(plugin, sizeof plugin, "%s/plugin.so", argv[1]) < 0) {
    return 2;
  }
  RUN(slots);
  RUN(own_table);
  RUN(missing_hooks);
  RUN(library);
  return 0;
}
