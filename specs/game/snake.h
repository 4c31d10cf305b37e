/* The board of the game. It knows nothing of screens, keys or time. */
#ifndef SNAKE_H
#define SNAKE_H

#include <stdlib.h>

#include "game.h"

enum { COLUMNS = 24, ROWS = 16, CELLS = COLUMNS * ROWS, FIRST_LENGTH = 3 };

typedef struct {
  int x, y;
} cell;

typedef struct {
  cell body[CELLS]; /* the head comes first */
  int length;
  cell apple;
  cell last_step;
  cell next_step;
} snake_board;

static inline bool same_cell(cell a, cell b) {
  return a.x == b.x && a.y == b.y;
}

static inline bool snake_covers(const snake_board *board, cell place) {
  for (int i = 0; i < board->length; i++) {
    if (same_cell(board->body[i], place)) {
      return true;
    }
  }
  return false;
}

/* Takes the first free cell from a random one on. A full board gets no apple. */
static inline void snake_drop_apple(snake_board *board) {
  const int first = (int)(random() % CELLS);
  board->apple = (cell){-1, -1};
  for (int i = first; i < first + CELLS; i++) {
    const cell place = {i % COLUMNS, (i / COLUMNS) % ROWS};
    if (!snake_covers(board, place)) {
      board->apple = place;
      return;
    }
  }
}

static inline void snake_lay_out(snake_board *board) {
  board->length = FIRST_LENGTH;
  for (int i = 0; i < FIRST_LENGTH; i++) {
    board->body[i] = (cell){FIRST_LENGTH - i, ROWS / 2};
  }
  board->apple = (cell){COLUMNS / 2, ROWS / 2};
  board->last_step = board->next_step = (cell){1, 0};
}

/* The snake cannot turn back on itself. */
static inline void snake_steer(snake_board *board, game_heading_t heading) {
  static const cell steps[] = {
      [GAME_HEADING_NORTH] = {0, -1},
      [GAME_HEADING_SOUTH] = {0, 1},
      [GAME_HEADING_WEST] = {-1, 0},
      [GAME_HEADING_EAST] = {1, 0},
  };
  if (!same_cell(steps[heading], (cell){-board->last_step.x, -board->last_step.y})) {
    board->next_step = steps[heading];
  }
}

static inline game_meal_t snake_advance(snake_board *board) {
  const cell head = {board->body[0].x + board->next_step.x, board->body[0].y + board->next_step.y};
  const bool is_outside = head.x < 0 || head.x >= COLUMNS || head.y < 0 || head.y >= ROWS;
  const bool follows_tail = same_cell(head, board->body[board->length - 1]);
  if (is_outside || (snake_covers(board, head) && !follows_tail)) {
    return GAME_MEAL_OBSTACLE;
  }
  const bool eats = same_cell(head, board->apple);
  board->length += eats ? 1 : 0;
  for (int i = board->length - 1; i > 0; i--) {
    board->body[i] = board->body[i - 1];
  }
  board->body[0] = head;
  board->last_step = board->next_step;
  if (!eats) {
    return GAME_MEAL_NOTHING;
  }
  snake_drop_apple(board);
  return GAME_MEAL_APPLE;
}

#endif
