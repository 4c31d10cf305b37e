gauge_FLAGS := --crowd
