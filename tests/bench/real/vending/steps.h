#define MACHINE vending
#define EV(name) VENDING_EV_##name

enum { TICK_PERCENT = 25, TICK_LOW = 100, TICK_HIGH = 900 };

/* Now and then a slot runs empty, or all are filled. `lot` is from 0 to 999. */
static inline unsigned next_world(unsigned now, unsigned lot) {
  if (lot < 40) {
    return now | 1U << lot % 8U;
  }
  return lot < 70 ? 0U : now;
}
#define NEXT_WORLD next_world

static const choice choices[] = {
    {EV(REFUND), 8, 0, 0},   {EV(DROPPED), 60, 0, 0},    {EV(JAM), 1, 0, 0},
    {EV(SOLD), 1, 0, 0},     {EV(DOOR_OPENED), 2, 0, 0}, {EV(DOOR_CLOSED), 40, 0, 0},
    {EV(COIN), 100, 5, 100}, {EV(SELECT), 50, 0, 7},     {EV(PAID), 60, 20, 50},
};

#define COIN(cents) SEND_WITH(EV(COIN), cents)
#define SELECT(key) SEND_WITH(EV(SELECT), key)
#define PAID(cents) SEND_WITH(EV(PAID), cents)

/* A sale with change, during which the next coin comes; an empty slot and a refund; a sale that jams; a repair. */
static const step cycle[] = {
    SELECT(2),         TICK(500),
    COIN(50),          TICK(500),
    SELECT(2),         COIN(100),
    TICK(500),         SELECT(2),
    TICK(500),         COIN(20),
    SEND(EV(DROPPED)), PAID(50),
    TICK(500),         PAID(20),
    TICK_IN(8, 500),   COIN(100),
    SELECT(3),         TICK(500),
    SEND(EV(REFUND)),  PAID(50),
    PAID(50),          PAID(20),
    TICK(500),         COIN(100),
    SELECT(4),         SEND(EV(DROPPED)),
    TICK(500),         COIN(50),
    COIN(10),          SELECT(0),
    TICK(1500),        TICK(1500),
    SELECT(1),         SEND(EV(DOOR_OPENED)),
    SELECT(3),         SEND(EV(DOOR_CLOSED)),
    PAID(50),          PAID(10),
};

static inline unsigned send_with(vending_t *m, step s) {
  switch (s.event) {
  case EV(COIN):
    return vending_send_coin(m, (uint8_t)s.value);
  case EV(SELECT):
    return vending_send_select(m, (uint8_t)s.value);
  default:
    return vending_send_paid(m, (uint8_t)s.value);
  }
}

static inline uint32_t vars_sum(const vending_t *m) {
  return ((m->vars.credit * 251U + m->vars.price) * 251U + m->vars.sales) * 251U + m->vars.slot;
}
