#define MACHINE charger
#define EV(name) CHARGER_EV_##name

enum { TICK_PERCENT = 50, TICK_LOW = 50, TICK_HIGH = 450 };

static const choice choices[] = {
    {EV(UNPLUG), 1, 0, 0},         {EV(BUTTON), 3, 0, 0},         {EV(PLUG), 20, 100, 3000},
    {EV(VOLTAGE), 25, 1800, 4200}, {EV(VOLTAGE), 12, 3900, 4400}, {EV(CURRENT), 30, 20, 900},
    {EV(TEMPERATURE), 25, 20, 48},
};

#define MV(value) SEND_WITH(EV(VOLTAGE), value)
#define MA(value) SEND_WITH(EV(CURRENT), value)
#define CELSIUS(value) SEND_WITH(EV(TEMPERATURE), value)
#define WAIT TICK(250), TICK(250)

/* Charges a flat cell, which gets too hot once and is paused once. */
static const step cycle[] = {
    SEND_WITH(EV(PLUG), 1500),
    WAIT,
    MV(2700),
    WAIT,
    MV(2900),
    MA(180),
    WAIT,
    MV(3100),
    WAIT,
    MV(3700),
    MA(1500),
    CELSIUS(40),
    WAIT,
    CELSIUS(46),
    WAIT,
    CELSIUS(41),
    WAIT,
    CELSIUS(37),
    WAIT,
    MV(4160),
    MA(700),
    SEND(EV(BUTTON)),
    WAIT,
    SEND(EV(BUTTON)),
    WAIT,
    MA(300),
    WAIT,
    MA(90),
    WAIT,
    MV(4140),
    SEND(EV(UNPLUG)),
};

static inline unsigned send_with(charger_t *m, step s) {
  switch (s.event) {
  case EV(PLUG):
    return charger_send_plug(m, s.value);
  case EV(VOLTAGE):
    return charger_send_voltage(m, s.value);
  case EV(CURRENT):
    return charger_send_current(m, s.value);
  default:
    return charger_send_temperature(m, (uint8_t)s.value);
  }
}

static inline uint32_t vars_sum(const charger_t *m) {
  return ((m->vars.charge * 251U + m->vars.allowed_ma) * 251U + m->vars.latest_ma) * 251U + m->vars.retries;
}
