#define MACHINE modem
#define EV(name) MODEM_EV_##name

enum { TICK_PERCENT = 30, TICK_LOW = 10, TICK_HIGH = 400 };

static const choice choices[] = {
    {EV(POWER_ON), 20, 0, 0}, {EV(POWER_OFF), 1, 0, 0},  {EV(OK), 20, 0, 0},     {EV(ERROR), 3, 0, 0},
    {EV(ATTACHED), 20, 0, 0}, {EV(DETACHED), 2, 0, 0},   {EV(DIAL), 20, 0, 0},   {EV(RING), 12, 0, 0},
    {EV(ANSWER), 20, 0, 0},   {EV(CONNECT), 20, 0, 0},   {EV(HANG_UP), 6, 0, 0}, {EV(NO_CARRIER), 4, 0, 0},
    {EV(QUALITY), 10, 0, 31}, {EV(SUBMIT), 25, 1, 1300}, {EV(ACK), 60, 0, 1},    {EV(FRAME), 20, 1, 1300},
};

/* Boots, dials, moves some data with one retry, hangs up, takes a call and powers down. */
static const step cycle[] = {
    SEND(EV(POWER_ON)),
    TICK(600),
    TICK(600),
    SEND(EV(OK)),
    SEND(EV(OK)),
    TICK(100),
    SEND_WITH(EV(QUALITY), 20),
    SEND(EV(ATTACHED)),
    SEND(EV(DIAL)),
    TICK(100),
    SEND(EV(CONNECT)),
    SEND_WITH(EV(SUBMIT), 500),
    TICK(100),
    SEND_WITH(EV(ACK), 0),
    SEND_WITH(EV(FRAME), 80),
    SEND_WITH(EV(SUBMIT), 900),
    TICK(100),
    TICK(100),
    SEND_WITH(EV(ACK), 0),
    SEND_WITH(EV(ACK), 1),
    SEND_WITH(EV(FRAME), 700),
    TICK(100),
    SEND(EV(HANG_UP)),
    SEND(EV(OK)),
    TICK(100),
    SEND(EV(RING)),
    SEND(EV(ANSWER)),
    SEND_WITH(EV(FRAME), 40),
    SEND(EV(NO_CARRIER)),
    SEND(EV(POWER_OFF)),
};

static inline unsigned send_with(modem_t *m, step s) {
  switch (s.event) {
  case EV(QUALITY):
    return modem_send_quality(m, (uint8_t)s.value);
  case EV(SUBMIT):
    return modem_send_submit(m, s.value);
  case EV(ACK):
    return modem_send_ack(m, (uint8_t)s.value);
  default:
    return modem_send_frame(m, s.value);
  }
}

static inline uint32_t vars_sum(const modem_t *m) {
  return ((m->vars.tries * 251U + m->vars.rssi) * 251U + m->vars.seq) * 251U + m->vars.pending;
}
