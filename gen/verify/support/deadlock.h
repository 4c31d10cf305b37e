/* Detent verifier: whether a row can ever fire again from a state.

   A small search of its own follows the calls that fire none, until one does. A zone may hold times that are dead and
   times that are not, so it begins with the longest tick: what is dead stays so, and afterwards the times are all
   alike. A move without a row, such as a request makes, and an end count as a firing. */

enum { DETENT_START_CALL = 1, DETENT_WAIT_CALL };
/* Deadlock is given up once it has taken so many runs, and so many more for each of the search itself. */
enum { DETENT_FREE_RUNS = 1 << 18, DETENT_RUNS_FOR_EACH = 4, DETENT_SHAPES = 1 << 12 };

typedef enum { DETENT_OPEN, DETENT_LIVE, DETENT_DEAD, DETENT_UNSURE } detent_prospect;

typedef struct {
  unsigned char state[DETENT_STATE_SIZE];
  uint32_t next;              /* in its bucket; entries count from 1 */
  uint32_t inquiry;           /* the latest that has met it */
  uint32_t parent, following; /* in that one: where it was met, and what was met next */
  detent_prospect prospect;
} detent_quiet;

static struct {
  detent_quiet *entries;
  uint32_t *buckets;
  uint32_t count, room, inquiry;
  uint64_t runs, last_run;            /* that it has taken, and after which it gives up */
  unsigned char lucky[DETENT_SHAPES]; /* the call that last fired a row in such active states */
  bool is_wanted, is_unsure;          /* of the whole search */
} detent_quiets;

static uint32_t *detent_quiet_bucket(const unsigned char *state) {
  return &detent_quiets.buckets[detent_hash(state, DETENT_STATE_SIZE) & (detent_quiets.room - 1)];
}

static void detent_link_quiet(uint32_t entry) {
  uint32_t *const bucket = detent_quiet_bucket(detent_quiets.entries[entry].state);
  detent_quiets.entries[entry].next = *bucket;
  *bucket = entry;
}

/* Adds the state, if it is new. */
static uint32_t detent_quiet_of(const unsigned char *state) {
  if (detent_quiets.count + 1 >= detent_quiets.room) {
    const size_t room = detent_quiets.room = detent_quiets.room > 0 ? 2 * detent_quiets.room : 256;
    detent_quiets.entries = detent_resize(detent_quiets.entries, room * sizeof(detent_quiet));
    detent_quiets.buckets =
        memset(detent_resize(detent_quiets.buckets, room * sizeof(uint32_t)), 0, room * sizeof(uint32_t));
    for (uint32_t entry = 1; entry <= detent_quiets.count; entry++) {
      detent_link_quiet(entry);
    }
  }
  for (uint32_t entry = *detent_quiet_bucket(state); entry != 0; entry = detent_quiets.entries[entry].next) {
    if (memcmp(detent_quiets.entries[entry].state, state, DETENT_STATE_SIZE) == 0) {
      return entry;
    }
  }
  detent_quiet *const made = memset(&detent_quiets.entries[++detent_quiets.count], 0, sizeof *made);
  memcpy(made->state, state, DETENT_STATE_SIZE);
  detent_link_quiet(detent_quiets.count);
  return detent_quiets.count;
}

/* Keeps only the oldest entries. */
static void detent_keep_quiets(uint32_t count) {
  for (; detent_quiets.count > count; detent_quiets.count--) {
    const detent_quiet *const latest = &detent_quiets.entries[detent_quiets.count];
    *detent_quiet_bucket(latest->state) = latest->next;
  }
}

static detent_sight detent_survey(void) {
  detent_seeing = (detent_sight){0};
  DETENT_SURVEY(&detent_machine);
  return detent_seeing;
}

static bool detent_has_moved_on(int answer, uint64_t shape) {
  return answer != 0 || detent_survey().has_fired || detent_seeing.shape != shape;
}

/* Tries each call from an entry, and lists the states that are met after the `last`. */
static detent_prospect detent_try_calls(uint32_t entry, uint64_t shape, uint32_t *last) {
  unsigned char from[DETENT_STATE_SIZE],
      to[DETENT_STATE_SIZE], *const lucky = &detent_quiets.lucky[shape % DETENT_SHAPES];
  detent_prospect prospect = DETENT_DEAD;
  memcpy(from, detent_quiets.entries[entry].state, sizeof from);
  for (int turn = 0; turn < DETENT_CALLS - DETENT_WAIT_CALL; turn++) {
    const int place = (*lucky + turn) % (DETENT_CALLS - DETENT_WAIT_CALL);
    detent_begin_call();
    do {
      const int answer = detent_run(from, DETENT_WAIT_CALL + 1 + place, to);
      if (answer == DETENT_ABANDONED) {
        continue;
      }
      /* A deferred event comes back only after a move, so until then it is as good as ignored. */
      const unsigned char *const rest = detent_sent == DETENT_DEFERRED ? from : to;
      const uint32_t found = detent_has_moved_on(answer, shape) ? 0 : detent_quiet_of(rest);
      detent_quiet *const next = &detent_quiets.entries[found];
      if (found == 0 || next->prospect == DETENT_LIVE) {
        *lucky = (unsigned char)place;
        return DETENT_LIVE;
      }
      prospect = next->prospect == DETENT_UNSURE ? DETENT_UNSURE : prospect;
      if (next->prospect == DETENT_OPEN && next->inquiry != detent_quiets.inquiry) {
        next->inquiry = detent_quiets.inquiry;
        next->parent = entry;
        next->following = 0;
        *last = detent_quiets.entries[*last].following = found;
      }
    } while (detent_choose_again());
  }
  return prospect;
}

/* What the search has sampled or left out is no concern of an inquiry, nor the other way round. */
static bool detent_swap_doubts(bool *sampled, bool *has_left_out) {
  const bool had_left_out = detent_has_left_out;
  bool had_doubts = had_left_out;
  for (unsigned quantity = 0; quantity < DETENT_QUANTITIES; quantity++) {
    const bool was_sampled = detent_sampled[quantity];
    detent_sampled[quantity] = sampled[quantity];
    had_doubts |= sampled[quantity] = was_sampled;
  }
  detent_has_left_out = *has_left_out;
  *has_left_out = had_left_out;
  return had_doubts;
}

/* DETENT_OPEN if there is too much to follow. */
static detent_prospect detent_inquire(const unsigned char *state, uint64_t shape) {
  const uint32_t known = detent_quiets.count, first = detent_quiet_of(state);
  if (detent_quiets.entries[first].prospect != DETENT_OPEN) {
    return detent_quiets.entries[first].prospect;
  }
  bool sampled[DETENT_QUANTITIES] = {false}, has_left_out = false, is_sure = true;
  uint32_t entry = first, last = first;
  detent_quiets.entries[first].inquiry = ++detent_quiets.inquiry;
  detent_quiets.entries[first].parent = detent_quiets.entries[first].following = 0;
  (void)detent_swap_doubts(sampled, &has_left_out);
  detent_prospect prospect = DETENT_OPEN;
  while (entry != 0 && detent_runs < detent_quiets.last_run &&
         (prospect = detent_try_calls(entry, shape, &last)) != DETENT_LIVE) {
    is_sure &= prospect == DETENT_DEAD;
    entry = detent_quiets.entries[entry].following;
  }
  is_sure &= !detent_swap_doubts(sampled, &has_left_out);
  if (entry == 0) {
    for (entry = first; entry != 0; entry = detent_quiets.entries[entry].following) {
      detent_quiets.entries[entry].prospect = is_sure ? DETENT_DEAD : DETENT_UNSURE;
    }
    return detent_quiets.entries[first].prospect;
  }
  if (prospect != DETENT_LIVE || entry == first) {
    detent_keep_quiets(known); /* most states are live at once, and not worth their room */
    return prospect == DETENT_LIVE ? DETENT_LIVE : DETENT_OPEN;
  }
  for (; entry != 0; entry = detent_quiets.entries[entry].parent) {
    detent_quiets.entries[entry].prospect = DETENT_LIVE;
  }
  return DETENT_LIVE;
}

static unsigned char detent_dead_state[DETENT_STATE_SIZE];

/* Whether some of the times of a state are dead after a tick of this length, or without one if it is 0. */
static detent_prospect detent_after_waiting(const unsigned char *state, uint64_t shape, int64_t length) {
  static struct {
    unsigned char state[DETENT_STATE_SIZE];
    bool is_for_all; /* the times that the state stands for */
  } * rests;
  static size_t room;
  size_t count = 0;
  detent_wait = length;
  detent_begin_call();
  do {
    if (count == room) {
      rests = detent_resize(rests, (room = 2 * room + 4) * sizeof *rests);
    }
    memcpy(rests[count].state, state, DETENT_STATE_SIZE);
    const int answer = length > 0 ? detent_run(state, DETENT_WAIT_CALL, rests[count].state) : 0;
    rests[count].is_for_all = length == 0 || !detent_time.has_split;
    if (answer == DETENT_ABANDONED) {
      continue;
    }
    if (length == 0 || !detent_has_moved_on(answer, shape)) {
      count += count == 0 || memcmp(&rests[count], &rests[count - 1], sizeof *rests) != 0;
    } else if (rests[count].is_for_all && length == UINT32_MAX) {
      return DETENT_LIVE;
    }
  } while (detent_runs < detent_quiets.last_run && detent_choose_again());
  detent_prospect worst = detent_runs < detent_quiets.last_run ? DETENT_LIVE : DETENT_OPEN;
  for (size_t rest = 0; rest < count && worst != DETENT_OPEN; rest++) {
    const detent_prospect prospect = detent_inquire(rests[rest].state, shape);
    if (prospect == DETENT_DEAD || (prospect == DETENT_LIVE && rests[rest].is_for_all)) {
      memcpy(detent_dead_state, rests[rest].state, DETENT_STATE_SIZE);
      return prospect;
    }
    worst = prospect == DETENT_LIVE ? worst : prospect;
  }
  return worst;
}

/* Notes a deadlock. Answers whether the search was sent for it; then the shortest wait that leads there is at hand. */
static bool detent_seeks_deadlock(const unsigned char *state) {
  if (!detent_quiets.is_wanted) {
    return false;
  }
  const uint64_t own_runs = detent_runs - detent_quiets.runs;
  const uint64_t allowed = DETENT_FREE_RUNS + DETENT_RUNS_FOR_EACH * own_runs;
  detent_quiets.last_run = own_runs + allowed;
  detent_load(state);
  const detent_sight sight = detent_survey();
  const int mode = detent_time.mode;
  const int64_t longest = detent_zone_in(state) != 0 ? UINT32_MAX : 0;
  detent_time.mode = DETENT_EXACT_TIME;
  detent_time.is_patient = true;
  const detent_prospect prospect = sight.awaits ? detent_after_waiting(state, sight.shape, longest) : DETENT_LIVE;
  const bool is_sought = prospect == DETENT_DEAD && detent_goal == DETENT_DEADLOCK;
  for (size_t next = 0; is_sought; next++) {
    detent_quiets.last_run = detent_runs + allowed;
    if (detent_after_waiting(state, sight.shape, next > 0 ? detent_times[next - 1] : 0) == DETENT_DEAD) {
      break;
    }
  }
  detent_time.mode = is_sought ? DETENT_EXACT_TIME : mode;
  detent_time.is_patient = is_sought;
  detent_reached[DETENT_DEADLOCK] |= prospect == DETENT_DEAD;
  detent_quiets.is_unsure |= prospect != DETENT_LIVE;
  detent_quiets.runs = detent_runs - own_runs;
  detent_quiets.is_wanted = prospect == DETENT_LIVE || prospect == DETENT_UNSURE;
  return is_sought;
}

static void detent_tell_deadlock(const unsigned char *state) {
  if (detent_wait > 0) {
    detent_tell(state, DETENT_WAIT_CALL, 0, detent_dead_state);
  }
  detent_load(detent_dead_state);
  printf("\n");
  detent_is_telling = true;
  (void)detent_survey();
  detent_is_telling = false;
}
