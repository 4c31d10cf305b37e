/* Long batches through `feed`, beside the same events sent one by one. Some numbers are no event. */
#include "parser.h"
#include "turnstile.h"
#include "../show.h"

enum { BATCH = 1000 };

/* From 0 to 3. */
static uint8_t draw(void) {
  static uint32_t noise = 1;
  noise = noise * 1664525U + 1013904223U;
  return (uint8_t)(noise >> 30U);
}

static void counting(void) {
  turnstile_event events[BATCH];
  turnstile_t sent;
  turnstile_init(&sent);
  turnstile_start(&sent);
  turnstile_t fed = sent;
  for (size_t i = 0; i < BATCH; i++) {
    events[i] = draw();
    (void)turnstile_send(&sent, events[i]);
  }
  turnstile_feed(&fed, events, BATCH);
  SHOW_STATE(turnstile, &fed);
  SHOW(fed.vars.coins);
  SHOW(fed.vars.passes);
  SHOW(fed.vars.coins == sent.vars.coins && fed.vars.passes == sent.vars.passes);
}

static void computing(void) {
  parser_event events[BATCH];
  parser_t sent;
  parser_init(&sent);
  parser_t fed = sent;
  parser_start(&sent);
  for (size_t i = 0; i < BATCH; i++) {
    events[i] = draw();
    (void)parser_send(&sent, events[i]);
  }
  parser_feed(&fed, events, BATCH); /* not started */
  parser_start(&fed);
  parser_feed(&fed, events, 0);
  SHOW(fed.vars.sum);
  parser_feed(&fed, events, BATCH);
  SHOW_STATE(parser, &fed);
  SHOW(fed.vars.sum);
  SHOW(fed.vars.sum == sent.vars.sum);
}

int main(void) {
  RUN(counting);
  RUN(computing);
  return 0;
}
