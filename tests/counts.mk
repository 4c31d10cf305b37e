# Machines with more states or events than 16 bits can number, which are too slow for `make test`.

.PHONY: test-huge
test-huge:
	@DETENT_COUNTS=65537 DETENT_SHAPES="states events" $(BUSTED) tests/lua/counts_spec.lua
