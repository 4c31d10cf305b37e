/* Detent verifier: one run of a call, from the bytes of a state to those of another. */

/* A state is the number of its zone, that of its round, a byte that is 0 for a new instance, and the instance. */
enum { DETENT_ROUND = sizeof(uint32_t), DETENT_IS_USED = 2 * sizeof(uint32_t), DETENT_HEAD };

enum { DETENT_SOUGHT = -2, DETENT_ABANDONED = -3 };

/* At the bounds. One run with many timers may take long. */
enum { DETENT_RUNS_BETWEEN_LOOKS = DETENT_TIMERS > 64 ? 4 : 256 };

static void detent_load(const unsigned char *from) {
  detent_load_zone(detent_zone_in(from));
  detent_oracle.depth = detent_recalls = 0;
  detent_has_unknown_score = detent_is_at_goal = false;
  detent_reset_sides();
  detent_reset_parts();
  DETENT_INIT(&detent_machine);
  memset(detent_is_settled, 0, sizeof detent_is_settled);
  detent_packing.at = (unsigned char *)from + DETENT_HEAD;
  detent_packing.is_loading = true;
  if (from[DETENT_IS_USED] != 0) {
    detent_transfer(&detent_machine);
  }
}

/* Comes before the first run of a call. */
static void detent_begin_call(void) {
  detent_oracle.length = 0;
  detent_forget_points();
}

/* Runs the call once, with the oracle's choices. Answers as detent_take does, or DETENT_ABANDONED. */
static int detent_run(const unsigned char *from, int call, unsigned char *to) {
  if (setjmp(detent_abandoned) != 0) {
    return DETENT_ABANDONED;
  }
  if (++detent_runs % DETENT_RUNS_BETWEEN_LOOKS == 0) {
    detent_mind_bounds();
  }
  detent_load(from);
  const int failure = detent_perform(&detent_machine, call, from[DETENT_IS_USED] == 0);
  memset(to, 0, DETENT_STATE_SIZE);
  if (failure != 0 || detent_is_at_goal) {
    return failure != 0 ? failure : DETENT_SOUGHT;
  }
  detent_packing.at = to + DETENT_HEAD;
  detent_packing.is_loading = false;
  detent_time.timer_count = 0;
  detent_transfer(&detent_machine);
  assert(detent_packing.at <= to + DETENT_STATE_SIZE);
  const uint32_t zone = detent_store_zone();
  memcpy(to, &zone, sizeof zone);
  memcpy(to + DETENT_ROUND, &detent_round, sizeof detent_round);
  to[DETENT_IS_USED] = 1;
  return 0;
}

/* Finds choices with which the call ends in that way, and tells them. */
static void detent_tell(const unsigned char *instance, int call, int failure, const unsigned char *wanted) {
  unsigned char state[DETENT_STATE_SIZE];
  detent_begin_call();
  while ((detent_run(instance, call, state) != failure || memcmp(state, wanted, sizeof state) != 0) &&
         detent_choose_again()) {
  }
  printf("\n");
  detent_is_telling = true;
  (void)detent_run(instance, call, state);
  detent_is_telling = false;
}
