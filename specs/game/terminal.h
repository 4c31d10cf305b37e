/* Borrows the terminal, and gives it back as it was: on exit, on a fatal signal, and while suspended by Ctrl-Z. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static struct termios terminal_as_found;

/* Signal handlers call this, so it cannot use stdio. */
static inline void terminal_write(const char *text) {
  const ssize_t written = write(STDOUT_FILENO, text, strlen(text));
  (void)written;
}

static inline void terminal_take(void) {
  struct termios raw = terminal_as_found;
  raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  (void)tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  terminal_write("\033[?1049h\033[?25l"); /* the alternate screen, without a cursor */
}

static inline void terminal_give_back(void) {
  terminal_write("\033[?25h\033[?1049l");
  (void)tcsetattr(STDIN_FILENO, TCSANOW, &terminal_as_found);
}

/* Lets the signal do what it would have done. Only a suspended process comes back from that. */
static inline void terminal_on_signal(int number) {
  const int saved_errno = errno;
  struct sigaction ours;
  const struct sigaction usual = {.sa_handler = SIG_DFL};
  terminal_give_back();
  (void)sigaction(number, &usual, &ours);
  (void)raise(number);
  (void)sigaction(number, &ours, NULL);
  terminal_take();
  errno = saved_errno;
}

/* False, with nothing changed, unless both input and output are a terminal. */
static inline bool terminal_open(void) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGABRT, SIGSEGV};
  if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal_as_found) != 0 || atexit(terminal_give_back) != 0) {
    return false;
  }
  const struct sigaction action = {.sa_handler = terminal_on_signal, .sa_flags = SA_NODEFER};
  for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
    (void)sigaction(signals[i], &action, NULL);
  }
  terminal_take();
  return true;
}

#endif
