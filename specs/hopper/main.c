/* Hops over rocks at 60 frames a second, and offers itself on a port, to be watched and tuned:
     hopper [--port N] [--frames N] [--fast]
   Space jumps, and q ends it. With --fast it does not wait between frames, but for a watcher to take what it sends. */
#define _DEFAULT_SOURCE

#include <poll.h>
#include <stdio.h>

#include "detent_socket.h"
#include "hopper.h"
#include "terminal.h"

enum { FRAME_MS = 16, COLUMNS = 60, ROWS = 10, HOPPER_COLUMN = 6, USUAL_PORT = 7650 };

/* A debug overlay: each single value, under the names that the spec gave it. */
static void draw_variables(const hopper_t *m) {
  const detent_variable whole = hopper_variables(m);
  detent_variable part;
  for (size_t at = 0; detent_next_part(&whole, &at, &part);) {
    if (detent_text_of(&part) != NULL) {
      printf("%14s  %s\033[K\n", part.name, detent_text_of(&part));
    } else if (part.type->kind < DETENT_KIND_TEXT) {
      printf("%14s  %g\033[K\n", part.name, detent_number_of(&part));
    }
  }
}

static bool has_rock(const hopper_t *m, int column) {
  for (size_t i = 0; i < HOPPER_ROCKS_COUNT; i++) {
    const rock_t *const rock = &m->members.rocks[i];
    if (rock_state(rock) != ROCK_NO_STATE && rock_result(rock) == DETENT_RUNNING && (int)rock->vars.x == column) {
      return true;
    }
  }
  return false;
}

static void draw(const hopper_t *m, const char *caption) {
  const int height = m->vars.height < (float)ROWS ? (int)m->vars.height : ROWS;
  printf("\033[H%s\033[K\n", caption);
  for (int row = ROWS; row >= 0; row--) {
    for (int column = 0; column < COLUMNS; column++) {
      const bool is_hopper = column == HOPPER_COLUMN && row == height;
      const int hopper = hopper_has(m, HOPPER_STATUS_DAZED) ? '*' : '@';
      putchar(is_hopper ? hopper : (row > 0 ? ' ' : (has_rock(m, column) ? '#' : '_')));
    }
    putchar('\n');
  }
  draw_variables(m);
  printf("\033[J");
  (void)fflush(stdout);
}

/* Waits a frame. False once the player has left. */
static bool read_key(hopper_t *m, bool has_terminal) {
  struct pollfd keyboard = {.fd = has_terminal ? STDIN_FILENO : -1, .events = POLLIN};
  char key = 0;
  if (poll(&keyboard, 1, FRAME_MS) > 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q')) {
    return false;
  }
  if (key == ' ') {
    (void)hopper_send(m, HOPPER_EV_JUMP);
  }
  return true;
}

static bool keeps_up(const detent_socket *watched) {
  const uint8_t *bytes = NULL;
  return detent_socket_has_watcher(watched) && detent_link_waiting(watched->link, &bytes) == 0U;
}

static long option(char **arguments, const char *name, long otherwise) {
  for (char **each = arguments; *each != NULL; each++) {
    if (strcmp(*each, name) == 0) {
      return each[1] != NULL && each[1][0] != '-' ? strtol(each[1], NULL, 10) : 1;
    }
  }
  return otherwise;
}

int main(int count, char **arguments) {
  static hopper_t game;
  static detent_link link;
  static detent_channel channel;
  static uint8_t unsent[16384];
  hopper_params_t tuning = *hopper_default_params();
  detent_socket watched;
  (void)count;

  hopper_init(&game);
  hopper_set_params(&game, &tuning);
  detent_link_init(&link, unsent, sizeof unsent);
  detent_link_add(&link, &channel, hopper_remote(&game), "hopper");
  detent_link_accept(&channel, &tuning);
  if (!detent_socket_open(&watched, &link, (uint16_t)option(arguments, "--port", USUAL_PORT))) {
    perror("hopper: cannot listen");
    return EXIT_FAILURE;
  }
  printf("Listening on port %u.\n", (unsigned)watched.port);
  (void)fflush(stdout);

  const char *const caption = getenv("HOPPER_CAPTION");
  const bool is_fast = option(arguments, "--fast", 0) != 0;
  const bool has_terminal = !is_fast && terminal_open();
  hopper_start(&game);
  for (long left = option(arguments, "--frames", -1); left != 0 && (is_fast || read_key(&game, has_terminal)); left--) {
    hopper_tick(&game, FRAME_MS);
    detent_socket_poll(&watched);
    while (is_fast && !keeps_up(&watched)) {
      (void)poll(NULL, 0, 1);
      detent_socket_poll(&watched);
    }
    if (has_terminal) {
      draw(&game, caption != NULL ? caption : "Space: jump   q: quit");
    }
  }
  detent_socket_close(&watched);
  return EXIT_SUCCESS;
}
