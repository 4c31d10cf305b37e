#include <criterion/criterion.h>

#include "game.h"

static game_t game;
static game_screen_t drawn;
static game_heading_t heading;
static game_meal_t ahead;
static int boards;
static int moves;

void game_hook_draw(const game_t *m, game_screen_t which) {
  (void)m;
  drawn = which;
}

void game_hook_lay_out_board(const game_t *m) {
  (void)m;
  boards++;
}

void game_hook_steer(const game_t *m, game_heading_t towards) {
  (void)m;
  heading = towards;
}

game_meal_t game_hook_advance(const game_t *m) {
  (void)m;
  moves++;
  return ahead;
}

static void start(void) {
  game_init(&game);
  game_start(&game);
}

static game_state_t after_key(game_input_t key) {
  cr_assert_eq(game_input(&game, key), DETENT_HANDLED);
  return game_state(&game);
}

static void start_round(void) {
  start();
  after_key(GAME_IN_SPACE);
  cr_assert_eq(after_key(GAME_IN_SPACE), GAME_ST_PLAY);
}

static void run_into(game_meal_t meal) {
  ahead = meal;
  game_tick(&game, 150);
}

TestSuite(screens, .init = start);
TestSuite(round, .init = start_round);

Test(screens, the_splash_ends_by_itself) {
  game_tick(&game, 1999);
  cr_assert_eq(drawn, GAME_SCREEN_TITLE);
  game_tick(&game, 1);
  game_tick(&game, 0);
  cr_assert_eq(drawn, GAME_SCREEN_OPTIONS);
}

Test(screens, one_key_means_something_else_on_each) {
  cr_assert_eq(after_key(GAME_IN_ESC), GAME_ST_MENU);
  after_key(GAME_IN_SPACE);
  cr_assert_eq(after_key(GAME_IN_ESC), GAME_ST_PAUSED);
  cr_assert_eq(after_key(GAME_IN_ESC), GAME_ST_MENU);
  cr_assert_eq(after_key(GAME_IN_ESC), GAME_ST_QUIT);
  cr_assert_eq(game_result(&game), DETENT_SUCCESS);
}

Test(screens, an_unmapped_key_is_ignored) {
  cr_assert_eq(game_input(&game, GAME_IN_UP), DETENT_IGNORED);
}

Test(round, arrows_steer) {
  after_key(GAME_IN_LEFT);
  cr_assert_eq(heading, GAME_HEADING_WEST);
}

Test(round, a_pause_freezes_the_timer_and_keeps_the_board) {
  game_tick(&game, 100);
  after_key(GAME_IN_SPACE);
  game_tick(&game, 60000);
  cr_assert_eq(drawn, GAME_SCREEN_PAUSE);
  cr_assert_eq(after_key(GAME_IN_SPACE), GAME_ST_PLAY);
  game_tick(&game, 49);
  cr_assert_eq(moves, 0);
  game_tick(&game, 1);
  cr_assert_eq(moves, 1);
  cr_assert_eq(boards, 1);
}

Test(round, an_apple_scores_and_quickens_the_pace) {
  run_into(GAME_MEAL_APPLE);
  cr_assert_eq(game.vars.score, 1);
  game_tick(&game, 145);
  cr_assert_eq(moves, 2);
}

Test(round, a_crash_sets_the_record) {
  run_into(GAME_MEAL_APPLE);
  run_into(GAME_MEAL_OBSTACLE);
  cr_assert_eq(game_state(&game), GAME_ST_GAME_OVER);
  after_key(GAME_IN_SPACE);
  cr_assert_eq(game.vars.best, 1);
  cr_assert_eq(game.vars.score, 0);
}

Test(round, giving_up_discards_it_without_a_record) {
  run_into(GAME_MEAL_APPLE);
  after_key(GAME_IN_SPACE);
  after_key(GAME_IN_ESC);
  cr_assert_eq(game.vars.best, 0);
}
