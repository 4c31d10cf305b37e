/* A hive of bees, ticked by a job system: each job takes a range of the crowd, and OpenMP hands jobs to threads.
   The result is the same for any number of threads, and without OpenMP. */
#include "swarm.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A job of a multiple of 64 instances shares no cache line of a column with its neighbours. */
enum { BEES = 100000, JOB = 4096, FRAMES = 300, FRAME_MS = 16 };

/* Hooks run on the job's thread, so each bee writes only to a cell of its own. */
static uint32_t honey[BEES];

void swarm_hook_deliver(const swarm_t *m, uint32_t amount) {
  honey[swarm_index(m)] += amount;
}

static uint32_t scent_at(size_t bee, uint32_t frame) {
  return ((uint32_t)bee + frame / 32U) * 2654435761U >> 24;
}

static void run_job(swarm_crowd_t *hive, size_t first, uint32_t frame) {
  const size_t count = BEES - first < JOB ? BEES - first : JOB;
  for (size_t bee = first; bee < first + count; bee++) {
    hive->vars.scent[bee] = scent_at(bee, frame);
  }
  swarm_crowd_tick_range(hive, first, count, FRAME_MS);
}

int main(void) {
  void *const storage = malloc(swarm_crowd_size(BEES));
  if (storage == NULL) {
    return EXIT_FAILURE;
  }
  swarm_crowd_t hive;
  swarm_crowd_init(&hive, storage, BEES);
  swarm_crowd_start(&hive);

  for (uint32_t frame = 0; frame < FRAMES; frame++) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#endif
    for (size_t first = 0; first < BEES; first += JOB) {
      run_job(&hive, first, frame);
    }
  }

  uint64_t total = 0;
  uint64_t trips = 0;
  for (size_t bee = 0; bee < BEES; bee++) {
    total += honey[bee];
    trips += hive.vars.trips[bee];
  }
  printf("%d bees made %" PRIu64 " trips and brought %" PRIu64 " drops of nectar\n", BEES, trips, total);
  free(storage);
  return EXIT_SUCCESS;
}
