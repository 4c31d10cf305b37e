/* Detent verifier: what a search looks for besides failures. It notes each goal that it comes to, and goes on. One
   that is sent for a goal stops there instead, so that SPIN gives the way to it. */

enum { DETENT_NO_GOAL = -1, DETENT_DEADLOCK }; /* each `reachable` follows */

static int detent_goal;
static bool detent_reached[DETENT_GOALS];
static bool detent_is_at_goal; /* in this run */

/* Stands in the place of an invariant, and holds. */
static bool detent_may_reach(unsigned goal, bool is_reached) {
  detent_reached[goal] |= is_reached;
  detent_is_at_goal |= is_reached && (int)goal == detent_goal;
  return true;
}

static int64_t detent_wait;        /* the length of the tick in the call WAIT */
static detent_outcome detent_sent; /* what became of the host's event, in this run */

/* What is seen of the machine and all those inside it. */
typedef struct {
  uint64_t shape; /* a hash of their active states and results */
  bool has_fired;
  bool awaits; /* one that runs is in a state that has a row with a target */
} detent_sight;

static detent_sight detent_seeing;

static void detent_sees(const void *active, size_t size, unsigned result, bool has_fired) {
  const uint64_t parts[] = {detent_seeing.shape, detent_hash(active, size), result};
  detent_seeing.shape = detent_hash(parts, sizeof parts);
  detent_seeing.has_fired |= has_fired;
}

static void detent_awaits(unsigned state) {
  detent_seeing.awaits = true;
  DETENT_TELL("awaits %u\n", state);
}
