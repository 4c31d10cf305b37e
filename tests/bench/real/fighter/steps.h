#define MACHINE fighter
#define EV(name) FIGHTER_EV_##name

enum { TICK_PERCENT = 92, TICK_LOW = 16, TICK_HIGH = 33 };
enum { IN_AIR = 1, STICK = 2, GUARD = 4, OUT = 8 };

/* The pad and the floor keep their values for a number of frames. `lot` is from 0 to 999. */
static inline unsigned next_world(unsigned now, unsigned lot) {
  now &= ~(unsigned)OUT;
  if (lot < 2) {
    return now | OUT;
  }
  if (lot < 100) {
    return now ^ STICK;
  }
  if (lot < 130) {
    return now | GUARD;
  }
  if (lot < 260) {
    return now & ~(unsigned)GUARD;
  }
  if (lot < 290) {
    return now | IN_AIR;
  }
  if (lot < 440) {
    return now & ~(unsigned)IN_AIR;
  }
  return now;
}
#define NEXT_WORLD next_world

static const choice choices[] = {
    {EV(LIGHT), 30, 0, 0}, {EV(HEAVY), 20, 0, 0}, {EV(JUMP), 15, 0, 0}, {EV(HIT), 10, 1, 30}};

#define FRAME(world) TICK_IN(world, 33)
#define FRAMES4(world) FRAME(world), FRAME(world), FRAME(world), FRAME(world)

/* Stands, runs up, jumps and dives, follows up, blocks, and takes a hit that does no damage. */
static const step cycle[] = {
    FRAMES4(0),
    FRAMES4(0),
    FRAMES4(STICK),
    FRAMES4(STICK),
    FRAME(STICK),
    SEND(EV(JUMP)),
    FRAMES4(IN_AIR),
    SEND(EV(HEAVY)),
    FRAME(IN_AIR),
    FRAME(0),
    FRAME(0),
    FRAMES4(0),
    SEND(EV(LIGHT)),
    FRAME(0),
    FRAME(0),
    SEND(EV(LIGHT)),
    FRAME(0),
    FRAME(0),
    FRAMES4(0),
    FRAMES4(GUARD),
    SEND_WITH(EV(HIT), 5),
    FRAME(0),
    SEND_WITH(EV(HIT), 0),
    FRAMES4(0),
    FRAME(0),
};

static inline unsigned send_with(fighter_t *m, step s) {
  return fighter_send_hit(m, (uint8_t)s.value);
}

static inline uint32_t vars_sum(const fighter_t *m) {
  return ((uint32_t)m->vars.health * 251U + (uint32_t)m->vars.stamina) * 251U + m->vars.combo;
}
