/* Holds the example against the state transition table of RFC 1661, cell by cell. */
#include <criterion/criterion.h>
#include <string.h>

#include "ppp.h"

enum { EVENTS = 16, STATES = 10, TO_GOOD = 4, TO_BAD = 5, RESTART_TIME = 3000 };

/* By event and state, both in the RFC's order: the actions, and the next state's number. */
static const char *const table[EVENTS][STATES] = {
    {"2", "irc,scr/6", "-", "-", "-", "-", "-", "-", "-", "-"},
    {"-", "-", "0", "tls/1", "0", "1", "1", "1", "1", "tld/1"},
    {"tls/1", "1", "irc,scr/6", "3", "5", "5", "6", "7", "8", "9"},
    {"0", "tlf/0", "2", "2", "4", "4", "irc,str/4", "irc,str/4", "irc,str/4", "tld,irc,str/4"},
    {"-", "-", "-", "-", "str/4", "str/5", "scr/6", "scr/6", "scr/8", "-"},
    {"-", "-", "-", "-", "tlf/2", "tlf/3", "tlf/3", "tlf/3", "tlf/3", "-"},
    {"-", "-", "sta/2", "irc,scr,sca/8", "4", "5", "sca/8", "sca,tlu/9", "sca/8", "tld,scr,sca/8"},
    {"-", "-", "sta/2", "irc,scr,scn/6", "4", "5", "scn/6", "scn/7", "scn/6", "tld,scr,scn/6"},
    {"-", "-", "sta/2", "sta/3", "4", "5", "irc/7", "scr/6", "irc,tlu/9", "tld,scr/6"},
    {"-", "-", "sta/2", "sta/3", "4", "5", "irc,scr/6", "scr/6", "irc,scr/8", "tld,scr/6"},
    {"-", "-", "sta/2", "sta/3", "sta/4", "sta/5", "sta/6", "sta/6", "sta/6", "tld,zrc,sta/5"},
    {"-", "-", "2", "3", "tlf/2", "tlf/3", "6", "6", "8", "tld,scr/6"},
    {"-", "-", "scj/2", "scj/3", "scj/4", "scj/5", "scj/6", "scj/7", "scj/8", "scj/9"},
    {"-", "-", "2", "3", "4", "5", "6", "6", "8", "9"},
    {"-", "-", "tlf/2", "tlf/3", "tlf/2", "tlf/3", "tlf/3", "tlf/3", "tlf/3", "tld,irc,str/5"},
    {"-", "-", "2", "3", "4", "5", "6", "7", "8", "ser/9"},
};

static const ppp_state_t states[STATES] = {PPP_ST_INITIAL,  PPP_ST_STARTING, PPP_ST_CLOSED,   PPP_ST_STOPPED,
                                           PPP_ST_CLOSING,  PPP_ST_STOPPING, PPP_ST_REQ_SENT, PPP_ST_ACK_RCVD,
                                           PPP_ST_ACK_SENT, PPP_ST_OPENED};
static const ppp_event events[EVENTS] = {PPP_EV_UP,      PPP_EV_DOWN,     PPP_EV_OPEN,     PPP_EV_CLOSE,
                                         PPP_EV_TIMEOUT, PPP_EV_TIMEOUT,  PPP_EV_RCR_GOOD, PPP_EV_RCR_BAD,
                                         PPP_EV_RCA,     PPP_EV_RCN,      PPP_EV_RTR,      PPP_EV_RTA,
                                         PPP_EV_RUC,     PPP_EV_RXJ_GOOD, PPP_EV_RXJ_BAD,  PPP_EV_RXR};

enum { MOST_ACTIONS = 4, NAME = 3 };
static char done[MOST_ACTIONS * NAME + 1];

static void note(char *list, const char *action) {
  const size_t length = strlen(list);
  cr_assert_lt(length, (size_t)MOST_ACTIONS * NAME);
  memcpy(list + length, action, NAME);
  list[length + NAME] = '\0';
}

void ppp_hook_transmit(const ppp_t *m, ppp_packet_t what) {
  static const char *const names[] = {"scr", "sca", "scn", "str", "sta", "scj", "ser"};
  (void)m;
  note(done, names[what]);
}

void ppp_hook_this_layer(const ppp_t *m, ppp_layer_t change) {
  static const char *const names[] = {"tlu", "tld", "tls", "tlf"};
  (void)m;
  note(done, names[change]);
}

/* The automaton as the RFC's text describes it. */
typedef struct {
  int state;
  int restarts;
  uint32_t time_left;
  char actions[sizeof done];
} reference;

static void follow(reference *rfc, const char *cell) {
  rfc->actions[0] = '\0';
  for (const char *action = cell; *action >= 'a'; action += NAME + 1) {
    const bool is_request = strncmp(action, "scr", NAME) == 0 || strncmp(action, "str", NAME) == 0;
    if (strncmp(action, "irc", NAME) == 0) {
      rfc->restarts = strstr(cell, "str") != NULL ? PPP_MAX_TERMINATE : PPP_MAX_CONFIGURE;
    } else if (strncmp(action, "zrc", NAME) == 0) {
      rfc->restarts = 0;
      rfc->time_left = RESTART_TIME;
    } else {
      note(rfc->actions, action);
      rfc->restarts -= is_request && rfc->restarts > 0 ? 1 : 0;
      rfc->time_left = is_request ? RESTART_TIME : rfc->time_left;
    }
  }
  rfc->state = *cell == '-' ? rfc->state : cell[strlen(cell) - 1] - '0';
  rfc->time_left = rfc->state < 4 || rfc->state == 9 ? DETENT_NEVER : rfc->time_left;
}

Test(ppp, every_cell_matches_the_table) {
  ppp_t link;
  reference rfc = {.time_left = DETENT_NEVER};
  bool is_seen[EVENTS][STATES] = {{false}};
  int cells = 0;
  uint32_t dice = 1;
  ppp_init(&link);
  ppp_start(&link);
  for (int step = 0; step < 200000; step++) {
    dice = dice * 1664525U + 1013904223U;
    /* Spells of silence let the restarts run out. */
    int event = step / 500 % 2 == 1 && (dice >> 20) % 4 != 0 ? TO_GOOD : (int)(dice >> 28);
    done[0] = '\0';
    if ((event == TO_GOOD || event == TO_BAD) && rfc.time_left != DETENT_NEVER) {
      event = rfc.restarts > 0 ? TO_GOOD : TO_BAD;
      ppp_tick(&link, rfc.time_left);
      rfc.time_left = DETENT_NEVER;
    } else if ((ppp_send(&link, events[event]) == DETENT_IGNORED) != (*table[event][rfc.state] == '-')) {
      cr_assert_fail("step %d: only an illegal event is ignored", step);
    }
    cells += is_seen[event][rfc.state] ? 0 : 1;
    is_seen[event][rfc.state] = true;
    follow(&rfc, table[event][rfc.state]);
    if (strcmp(done, rfc.actions) != 0 || ppp_state(&link) != states[rfc.state] || link.vars.restarts != rfc.restarts ||
        ppp_next_deadline(&link) != rfc.time_left) {
      cr_assert_fail("step %d: '%s' did '%s', not '%s'", step, ppp_event_name(events[event]), done, rfc.actions);
    }
  }
  /* TO- cannot come in Ack-Rcvd, which is entered only by irc and left by the first timeout. */
  cr_assert_eq(cells, EVENTS * STATES - 1);
}
