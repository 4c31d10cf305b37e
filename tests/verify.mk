# `make verify` tests `detent verify` with SPIN, and `make verify-soak` compares it with the interpreter at length.

VERIFY_SEEDS ?= 1 300
VERIFY_OPTS ?= speed size

.PHONY: verify verify-verdicts verify-examples verify-random verify-soak
CI_TARGETS += verify-verdicts verify-examples verify-random

verify: verify-verdicts verify-examples verify-random

verify-verdicts:
	@$(BUSTED) tests/verify/verdicts.lua tests/verify/members.lua tests/verify/goals.lua tests/verify/params.lua \
	  tests/verify/planted.lua

# The states of twenty guards are too many, so the squad is proved with three. So are those of the hopper's floats.
verify-examples:
	@for name in $(filter-out squad hopper,$(EXAMPLES)); do $(DETENT) verify --timeout 240 specs/$$name/$$name.hsm || exit 1; done
	@mkdir -p $(BUILD)/verify
	@sed 's/PLACES: u8 = 20/PLACES: u8 = 3/' specs/squad/squad.hsm >$(BUILD)/verify/squad.hsm
	@$(DETENT) verify --timeout 240 $(BUILD)/verify/squad.hsm

# Quick seeds. The interpreter can search some to the end; the others fault or are too large, and several defer.
verify-random:
	@lua5.4 tests/verify/random.lua --opt speed --seeds 4 5 16 20 32 41 44 48 49
	@lua5.4 tests/verify/random.lua --opt size --seeds 6 7 11 15 18 27 30 34 39
	@lua5.4 tests/verify/random.lua --members --opt speed --seeds 2 5 7
	@lua5.4 tests/verify/random.lua --members --opt size --seeds 41 44 45
	@lua5.4 tests/verify/random.lua --data --opt speed --seeds 32 35
	@lua5.4 tests/verify/random.lua --data --opt size --seeds 42 45

verify-soak:
	for opt in $(VERIFY_OPTS); do lua5.4 tests/verify/random.lua $(VERIFY_SEEDS) --opt $$opt || exit 1; done
	for opt in $(VERIFY_OPTS); do lua5.4 tests/verify/random.lua $(VERIFY_SEEDS) --opt $$opt --data || exit 1; done
	for opt in $(VERIFY_OPTS); do lua5.4 tests/verify/random.lua $(VERIFY_SEEDS) --opt $$opt --members || exit 1; done
