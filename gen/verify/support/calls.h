/* Detent verifier: what the Promela model asks of the machine. A call may end in several ways, by its arguments,
   the answers of hooks, the values of the host's variables, lots and the length of a tick. The model picks one. */

/* In how many ways the call can change the instance or fail. */
int detent_outcomes(const unsigned char *instance, int call);

/* Replaces the instance with one of those outcomes. Answers the number of an invariant that is broken there,
   -1 after a fault, -2 at what the search was sent for, or else 0. */
int detent_take(unsigned char *instance, int call, int outcome);
