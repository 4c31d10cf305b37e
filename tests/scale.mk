# How the compiler's time, memory and output grow with the spec.
# SHAPES picks some of tests/scale/shapes.lua; with SHAPES=--cc the C compiler is timed too.

.PHONY: bench-scale
bench-scale:
	@test -x /usr/bin/time || { echo "bench-scale needs GNU time (Debian's package time)" >&2; exit 1; }
	@mkdir -p $(BUILD)/scale
	@CC="$(CC)" lua5.4 tests/scale/bench.lua $(BUILD)/scale $(SHAPES)
