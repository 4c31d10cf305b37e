/* Prints a dump of the kiln: a ring that has gone round, so that its first records are lost. */
#include <stdio.h>

#include "kiln.h"

int main(void) {
  static uint8_t ring[1024];
  detent_recorder recorder;
  kiln_t kiln;

  kiln_init(&kiln);
  (void)detent_recorder_init_ring(&recorder, ring, sizeof ring, DETENT_KEEP_NEWEST);
  kiln_record_to(&kiln, &recorder);
  kiln_start(&kiln);
  for (int round = 0; round < 100; round++) {
    (void)kiln_send(&kiln, KILN_EV_LOAD);
    (void)kiln_send_stoke(&kiln, 1);
    kiln_tick(&kiln, 10000);
  }
  (void)kiln_send(&kiln, KILN_EV_LOAD);
  (void)kiln_send_stoke(&kiln, 5);
  (void)kiln_send_stoke(&kiln, 5);
  return fwrite(ring, sizeof ring, 1, stdout) == 1 ? 0 : 1;
}
