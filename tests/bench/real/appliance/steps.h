#define MACHINE appliance
#define EV(name) APPLIANCE_EV_##name

enum { TICK_PERCENT = 30, TICK_LOW = 200, TICK_HIGH = 3800 };

static const choice choices[] = {
    {EV(POWER), 2, 0, 0},    {EV(START), 25, 0, 0}, {EV(PAUSE), 3, 0, 0},       {EV(CANCEL), 2, 0, 0},
    {EV(FULL), 30, 0, 0},    {EV(EMPTY), 30, 0, 0}, {EV(DOOR_OPENED), 8, 0, 0}, {EV(DOOR_CLOSED), 30, 0, 0},
    {EV(LATCHED), 30, 0, 0}, {EV(KEY), 8, 0, 0},    {EV(HOLD_KEY), 1, 0, 0},    {EV(TEMPERATURE), 30, 10, 70},
    {EV(DIAL), 10, 30, 60},
};

/* One wash, with a pause and a try at the child lock. */
static const step cycle[] = {
    SEND(EV(POWER)),
    SEND(EV(DOOR_OPENED)),
    TICK(3000),
    SEND(EV(DOOR_CLOSED)),
    SEND_WITH(EV(DIAL), 50),
    SEND(EV(START)),
    SEND(EV(LATCHED)),
    TICK(3000),
    SEND(EV(FULL)),
    SEND_WITH(EV(TEMPERATURE), 20),
    TICK(3000),
    SEND(EV(PAUSE)),
    SEND(EV(KEY)),
    SEND(EV(START)),
    SEND(EV(LATCHED)),
    SEND_WITH(EV(TEMPERATURE), 30),
    TICK(3000),
    SEND_WITH(EV(TEMPERATURE), 40),
    SEND(EV(HOLD_KEY)),
    SEND(EV(CANCEL)),
    SEND(EV(HOLD_KEY)),
    SEND_WITH(EV(TEMPERATURE), 45),
    SEND_WITH(EV(TEMPERATURE), 55),
    TICK(3000),
    SEND(EV(EMPTY)),
    TICK(1000),
    SEND(EV(CANCEL)),
    SEND(EV(EMPTY)),
    TICK(3000),
    TICK(3000),
    SEND(EV(KEY)),
    SEND(EV(DOOR_OPENED)),
    TICK(1000),
    SEND(EV(POWER)),
};

static inline unsigned send_with(appliance_t *m, step s) {
  return s.event == EV(DIAL) ? appliance_send_dial(m, (uint8_t)s.value)
                             : appliance_send_temperature(m, (uint8_t)s.value);
}

static inline uint32_t vars_sum(const appliance_t *m) {
  return m->vars.target * 251U + m->vars.rinses;
}
