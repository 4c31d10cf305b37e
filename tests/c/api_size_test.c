/* The API keeps the same promises with --opt size; see api_size.mk. */
#include "api_test.c" /* NOLINT(bugprone-suspicious-include) */
