/* Puts two instances on a link: rig_host BUFFER_SIZE SCENE STREAM. It gives the link its standard input a byte at a
   time, writes the link's bytes to STREAM, and prints the variables of the first instance. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "detent_link.h"
#include "rig.h"

static detent_link wire;
static FILE *stream;

static void flush(void) {
  const uint8_t *bytes = NULL;
  while (detent_link_waiting(&wire, &bytes) > 0U) {
    (void)fputc(bytes[0], stream);
    detent_link_sent(&wire, 1);
  }
}

static void receive(void) {
  for (int read = getchar(); read != EOF; read = getchar()) {
    detent_link_received(&wire, &(const uint8_t){(uint8_t)read}, 1);
    flush();
  }
}

void rig_hook_poll(rig_t *m) {
  (void)m;
  receive();
}

static void show(const detent_variable *whole, const char *path) { /* NOLINT(misc-no-recursion) */
  detent_variable part;
  for (size_t at = 0; detent_next_part(whole, &at, &part);) {
    char own[128];
    (void)(part.name != NULL ? snprintf(own, sizeof own, "%s.%s", path, part.name)
                             : snprintf(own, sizeof own, "%s[%zu]", path, at - 1));
    if (part.type->kind >= DETENT_KIND_ARRAY) {
      show(&part, own);
    } else if (detent_text_of(&part) != NULL) {
      printf("%s: %s = %s\n", own, part.type->name, detent_text_of(&part));
    } else {
      printf("%s: %s = %.17g%s%s\n", own, part.type->name, detent_number_of(&part), part.state != NULL ? " in " : "",
             part.state != NULL ? part.state : "");
    }
  }
}

int main(int count, char **arguments) {
  static rig_t rigs[2];
  static detent_channel channels[2];
  if (count != 4) {
    return EXIT_FAILURE;
  }
  const size_t size = strtoul(arguments[1], NULL, 10);
  const char *const scene = arguments[2];
  void *const memory = malloc(size);
  rig_params_t tuning = *rig_default_params();
  stream = fopen(arguments[3], "wb");
  detent_link_init(&wire, memory, size);
  for (size_t i = 0; i < 2; i++) {
    rig_init(&rigs[i]);
    rig_set_params(&rigs[i], &tuning);
    detent_link_add(&wire, &channels[i], rig_remote(&rigs[i]), i == 0 ? "left" : "r\303\244ts\033");
    rig_start(&rigs[i]);
    flush();
  }
  detent_link_accept(&channels[0], strcmp(scene, "fixed") == 0 ? NULL : &tuning);
  for (int turn = 0; strcmp(scene, "flood") == 0 && turn < 301; turn++) {
    (void)rig_send(&rigs[0], RIG_EV_GO);
    rig_tick(&rigs[1], 10);
  }
  flush();
  if (strcmp(scene, "hook") == 0) {
    (void)rig_send(&rigs[0], RIG_EV_ASK);
  }
  receive();
  rig_tick(&rigs[0], 1);
  detent_link_remove(&wire, &channels[1]);
  flush();
  const detent_variable whole = rig_variables(&rigs[0]);
  show(&whole, "");
  free(memory);
  return fclose(stream);
}
