/* A wave of guards hears a noise, and meets two blasts. */
#include <stdio.h>
#include <stdlib.h>

#include "squad.h"

enum { FRAME_MS = 16 };

static squad_t squad;

/* Runs the squad for a while, and answers whether it was wiped out. */
static bool play(unsigned frames) {
  bool is_wiped_out = false;
  unsigned lost = 0;
  for (; frames > 0; frames--) {
    squad_tick(&squad, FRAME_MS);
    for (squad_output_t output; squad_next_output(&squad, &output);) {
      if (output.kind == SQUAD_OUT_ALARM) {
        printf("guard %d raises the alarm, and %d answer\n", output.args.alarm.place, squad.vars.answers);
      }
      lost += output.kind == SQUAD_OUT_LOST;
      is_wiped_out |= output.kind == SQUAD_OUT_WIPED_OUT;
    }
  }
  printf("%u died and %d are left; the leader is %s\n", lost, squad_count_grunts(&squad),
         grunt_state_name(grunt_state(&squad.members.grunts[0])));
  return is_wiped_out;
}

int main(void) {
  squad_init(&squad);
  squad_start(&squad);
  (void)squad_send_wave(&squad, SQUAD_GRUNTS_COUNT);
  (void)squad_send_noise(&squad, 7);
  (void)play(10);

  (void)squad_send_blast(&squad, 40);
  (void)play(100);

  (void)squad_send_to_grunts_hit(&squad, 0, 40);
  return play(100) ? EXIT_SUCCESS : EXIT_FAILURE;
}
