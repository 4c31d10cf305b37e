/* The tests of the swarm again, without compiler extensions. */
#include "swarm_test.c" /* NOLINT(bugprone-suspicious-include) */
