#ifndef LAMP_H
#define LAMP_H

#include <stdbool.h>

struct lamp {
  bool is_lit;
};

#endif
