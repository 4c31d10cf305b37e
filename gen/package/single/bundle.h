/* The files inside the single executable. bundle.lua writes the table. */
#ifndef DETENT_BUNDLE_H
#define DETENT_BUNDLE_H

#include <stddef.h>

typedef struct {
  const char *path;
  const char *bytes;
  size_t size;
} bundled_file;

/* It ends with a null path. */
extern const bundled_file bundled_files[];

#endif
