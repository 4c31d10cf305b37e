swarm_plain_CFLAGS := -DDETENT_PLAIN_C -Iout/swarm

# The second is here to rebuild this test when the file that it includes changes.
$(BUILD)/tests/swarm_plain_test: out/swarm/swarm.c $(BUILD)/tests/swarm_test
