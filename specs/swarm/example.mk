swarm_FLAGS := --crowd

# OpenMP comes with gcc; clang needs a library for it, and without one the jobs run in turn.
$(BUILD)/swarm/swarm: swarm_CFLAGS = $(shell echo 'int main(void) { return 0; }' | \
  $(CC) -fopenmp -xc - -o /dev/null 2>/dev/null && echo -fopenmp)

.PHONY: test-swarm-threads
TEST_TARGETS += test-swarm-threads
test-swarm-threads: $(BUILD)/swarm/swarm
	@alone=$$(OMP_NUM_THREADS=1 $<) && split=$$(OMP_NUM_THREADS=3 $<) && test "$$alone" = "$$split"
