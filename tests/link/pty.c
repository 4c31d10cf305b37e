/* Plays a serial device: pty PROGRAM... makes a pseudo-terminal and prints its name. Once someone has made that raw, it
   prints whether the speed is 57600 baud, and becomes the program, with the line as its input and as descriptor 9. */
#define _DEFAULT_SOURCE
#define _XOPEN_SOURCE 600

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

int main(int count, char **arguments) {
  const int line = posix_openpt(O_RDWR | O_NOCTTY);
  struct termios mode;
  if (count < 2 || line < 0 || grantpt(line) != 0 || unlockpt(line) != 0) {
    return EXIT_FAILURE;
  }
  printf("%s\n", ptsname(line));
  (void)fflush(stdout);
  while (tcgetattr(line, &mode) == 0 && (mode.c_lflag & ICANON) != 0U) {
    (void)poll(NULL, 0, 5);
  }
  printf("raw at %s\n", cfgetispeed(&mode) == B57600 ? "57600" : "another speed");
  (void)fflush(stdout);
  (void)dup2(line, STDIN_FILENO);
  (void)dup2(line, 9);
  return execvp(arguments[1], &arguments[1]);
}
