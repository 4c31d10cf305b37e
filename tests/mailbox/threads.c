/* One thread posts while another drains. ThreadSanitizer checks the ordering of memory, and this file that every
   payload arrives whole, once and in order. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "inbox.h"

enum { PARCELS = 5000 };

static uint32_t received;

static uint64_t contents_of(uint32_t number) {
  return (number + 1ULL) * 0x9E3779B97F4A7C15ULL;
}

void inbox_hook_receive(inbox_t *m, uint32_t number, uint64_t contents) {
  (void)m;
  if (number != received || contents != contents_of(number)) {
    (void)fprintf(stderr, "mailbox: parcel %lu was lost or damaged\n", (unsigned long)received);
    abort();
  }
  received++;
}

/* Yielding does not synchronise, so only the mailbox orders the two threads. */
static void *produce(void *mailbox) {
  for (uint32_t number = 0; number < PARCELS; number++) {
    while (!inbox_post_parcel(mailbox, number, contents_of(number))) {
      (void)sched_yield();
    }
  }
  while (!inbox_post(mailbox, INBOX_EV_LAST)) {
    (void)sched_yield();
  }
  return NULL;
}

int main(void) {
  static inbox_mailbox_t mailbox;
  inbox_t inbox;
  inbox_init(&inbox);
  inbox_start(&inbox);

  pthread_t producer;
  if (pthread_create(&producer, NULL, produce, &mailbox) != 0) {
    return EXIT_FAILURE;
  }
  while (inbox_result(&inbox) == DETENT_RUNNING) {
    if (inbox_mailbox_is_empty(&mailbox)) {
      (void)sched_yield();
    } else if (inbox_drain(&inbox, &mailbox) == 0) {
      abort();
    }
  }
  if (pthread_join(producer, NULL) != 0) {
    return EXIT_FAILURE;
  }
  printf("mailbox: %lu of %d parcels arrived\n", (unsigned long)received, PARCELS);
  return received == PARCELS ? EXIT_SUCCESS : EXIT_FAILURE;
}
