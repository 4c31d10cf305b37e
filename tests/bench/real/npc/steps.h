#define MACHINE npc
#define EV(name) NPC_EV_##name

enum { TICK_PERCENT = 97, TICK_LOW = 16, TICK_HIGH = 33 };
enum { SEEN = 1, NEAR = 2, ARRIVED = 4 };

/* The player stays seen, or near, for a number of frames. `lot` is from 0 to 999. */
static inline unsigned next_world(unsigned now, unsigned lot) {
  now &= ~(unsigned)ARRIVED;
  if (lot < 15) {
    return now | SEEN;
  }
  if (lot < 45) {
    return 0;
  }
  if (lot < 125) {
    return (now & SEEN) != 0U ? now | NEAR : now;
  }
  if (lot < 150) {
    return now & ~(unsigned)NEAR;
  }
  return lot < 210 ? now | ARRIVED : now;
}
#define NEXT_WORLD next_world

static const choice choices[] = {{EV(ALARM), 5, 0, 0}, {EV(NOISE), 30, 1, 100}, {EV(HIT), 20, 1, 25}};

#define FRAME(world) TICK_IN(world, 50)
#define FRAMES4(world) FRAME(world), FRAME(world), FRAME(world), FRAME(world)
#define FRAMES8(world) FRAMES4(world), FRAMES4(world)

/* Patrols, hears something, spots the player, empties its magazine, is hit, and loses the player. */
static const step cycle[] = {
    FRAMES8(0),
    FRAMES4(0),
    FRAME(ARRIVED),
    SEND_WITH(EV(NOISE), 20),
    FRAMES4(SEEN),
    SEND_WITH(EV(NOISE), 70),
    FRAMES4(0),
    FRAMES4(SEEN),
    FRAMES8(SEEN | NEAR),
    FRAMES4(SEEN | NEAR),
    SEND_WITH(EV(HIT), 20),
    FRAMES4(SEEN | NEAR),
    FRAME(SEEN),
    FRAMES8(0),
    FRAMES4(0),
};

static inline unsigned send_with(npc_t *m, step s) {
  return s.event == EV(HIT) ? npc_send_hit(m, (uint8_t)s.value) : npc_send_noise(m, (uint8_t)s.value);
}

static inline uint32_t vars_sum(const npc_t *m) {
  return ((m->vars.health * 251U + m->vars.ammo) * 251U + m->vars.suspicion) * 251U + m->vars.waypoint;
}
