tuned_FLAGS := --crowd
