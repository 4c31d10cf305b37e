flock_FLAGS := --crowd
