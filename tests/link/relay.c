/* Puts two rigs and a lamp on a link, reads commands from standard input, and writes the link's bytes to descriptor 9.
 */
#define _POSIX_C_SOURCE 200809L

#include <unistd.h>

#include "detent_link.h"
#include "rig.h"

int main(void) {
  static rig_t rigs[2];
  static lamp_t lamp;
  static detent_channel channels[3];
  static detent_link link;
  static uint8_t unsent[8192];
  rig_params_t tuning = *rig_default_params();
  detent_link_init(&link, unsent, sizeof unsent);
  for (size_t i = 0; i < 2; i++) {
    rig_init(&rigs[i]);
    rig_set_params(&rigs[i], &tuning);
    detent_link_add(&link, &channels[i], rig_remote(&rigs[i]), i == 0 ? "left" : "</script><b>");
    rig_start(&rigs[i]);
  }
  lamp_init(&lamp);
  detent_link_add(&link, &channels[2], lamp_remote(&lamp), "spare");
  lamp_start(&lamp);
  detent_link_accept(&channels[0], &tuning);
  for (;;) {
    const uint8_t *bytes = NULL;
    for (size_t count; (count = detent_link_waiting(&link, &bytes)) > 0U;) {
      const ssize_t written = write(9, bytes, count);
      if (written <= 0) {
        return 1;
      }
      detent_link_sent(&link, (size_t)written);
    }
    uint8_t byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 1) {
      return 0;
    }
    detent_link_received(&link, &byte, 1);
  }
}
