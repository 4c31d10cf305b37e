/* Snake, in a terminal. Without one it replays standard input, a character a frame, and prints each change of state:
     printf '  ..s. q' | game */
#define _DEFAULT_SOURCE

#include <poll.h>
#include <stdio.h>
#include <time.h>

#include "game.h"
#include "snake.h"
#include "terminal.h"

enum { FRAME_MS = 20, LONGEST_FRAME_MS = 60, MS_PER_S = 1000, NS_PER_MS = 1000000, MAX_KEYS = 64 };

static snake_board board;
static bool has_terminal;

void game_hook_lay_out_board(const game_t *m) {
  (void)m;
  snake_lay_out(&board);
}

void game_hook_steer(const game_t *m, game_heading_t towards) {
  (void)m;
  snake_steer(&board, towards);
}

game_meal_t game_hook_advance(const game_t *m) {
  (void)m;
  return snake_advance(&board);
}

#define END_LINE "\033[K\n"

static const char *glyph(cell place) {
  if (place.x < 0 || place.x == COLUMNS || place.y < 0 || place.y == ROWS) {
    return "##";
  }
  if (snake_covers(&board, place)) {
    return same_cell(place, board.body[0]) ? "@@" : "[]";
  }
  return same_cell(place, board.apple) ? "()" : "  ";
}

static void draw_board(const game_t *m) {
  printf("Score %d   Best %d" END_LINE, m->vars.score, m->vars.best);
  for (int y = -1; y <= ROWS; y++) {
    for (int x = -1; x <= COLUMNS; x++) {
      printf("%s", glyph((cell){x, y}));
    }
    printf(END_LINE);
  }
}

void game_hook_draw(const game_t *m, game_screen_t which) {
  static const char *const captions[] = {
      [GAME_SCREEN_TITLE] = END_LINE "   S N A K E" END_LINE END_LINE "   a Detent example",
      [GAME_SCREEN_OPTIONS] = END_LINE "   S N A K E" END_LINE END_LINE "   Space  play" END_LINE "   Esc    quit",
      [GAME_SCREEN_BOARD] = "Arrows or WASD: steer   Space: pause",
      [GAME_SCREEN_PAUSE] = "PAUSED   Space: go on   Esc: give up",
      [GAME_SCREEN_SUMMARY] = "GAME OVER   Space: play again   Esc: menu",
  };
  if (!has_terminal) {
    return;
  }
  printf("\033[H");
  if (which != GAME_SCREEN_TITLE && which != GAME_SCREEN_OPTIONS) {
    draw_board(m);
  }
  printf("%s\033[J", captions[which]);
  (void)fflush(stdout);
}

/* Hands the first key in `bytes` to the machine, and answers how many bytes it took. */
static size_t press(game_t *game, const char *bytes) {
  static const struct {
    const char *bytes;
    game_input_t input;
  } keys[] = {
      {"\033[A", GAME_IN_UP}, {"\033[B", GAME_IN_DOWN}, {"\033[D", GAME_IN_LEFT}, {"\033[C", GAME_IN_RIGHT},
      {"w", GAME_IN_UP},      {"s", GAME_IN_DOWN},      {"a", GAME_IN_LEFT},      {"d", GAME_IN_RIGHT},
      {" ", GAME_IN_SPACE},   {"q", GAME_IN_ESC},
  };
  for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++) {
    const size_t length = strlen(keys[i].bytes);
    if (strncmp(bytes, keys[i].bytes, length) == 0) {
      (void)game_input(game, keys[i].input);
      return length;
    }
  }
  if (bytes[0] != '\033') {
    return 1;
  }
  if (bytes[1] == '[' || bytes[1] == 'O') {
    return strlen(bytes); /* the sequence of a key that we do not use */
  }
  (void)game_input(game, GAME_IN_ESC);
  return 1;
}

/* Waits a frame at most. False once the terminal has gone. */
static bool read_keys(game_t *game) {
  struct pollfd keyboard = {.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&keyboard, 1, FRAME_MS) <= 0) {
    return true;
  }
  char bytes[MAX_KEYS + 1] = {0};
  const ssize_t count = read(STDIN_FILENO, bytes, MAX_KEYS);
  for (ssize_t used = 0; used < count;) {
    used += (ssize_t)press(game, &bytes[used]);
  }
  return count > 0 || (count < 0 && errno == EINTR);
}

static uint32_t now_ms(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return ((uint32_t)now.tv_sec * MS_PER_S) + (uint32_t)(now.tv_nsec / NS_PER_MS);
}

static void play(game_t *game) {
  uint32_t before = now_ms();
  srandom(before);
  while (game_result(game) == DETENT_RUNNING && read_keys(game)) {
    const uint32_t passed = now_ms() - before;
    before += passed;
    game_tick(game, passed < LONGEST_FRAME_MS ? passed : LONGEST_FRAME_MS); /* time spent suspended does not count */
  }
}

static void replay(game_t *game) {
  printf("No terminal: replaying standard input.\n%s\n", game_state_name(game_state(game)));
  for (int key = getchar(); key != EOF; key = getchar()) {
    const game_state_t before = game_state(game);
    (void)press(game, (const char[]){(char)key, '\0'});
    game_tick(game, FRAME_MS);
    if (game_state(game) != before) {
      printf("%s, score %d\n", game_state_name(game_state(game)), game->vars.score);
    }
    if (game_result(game) != DETENT_RUNNING) {
      return;
    }
  }
}

int main(void) {
  static char frame[BUFSIZ];
  game_t game;
  game_init(&game);
  game_start(&game);
  has_terminal = terminal_open();
  if (has_terminal) {
    (void)setvbuf(stdout, frame, _IOFBF, sizeof frame); /* one write a frame, so that it does not flicker */
    play(&game);
  } else {
    replay(&game);
  }
  return game_result(&game) == DETENT_FAULTED ? EXIT_FAILURE : EXIT_SUCCESS;
}
