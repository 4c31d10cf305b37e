guard_FLAGS := --trace
