# `make verify` tests `detent verify` with SPIN, and `make verify-soak` compares it with the interpreter at length.

VERIFY_SEEDS ?= 1 300
VERIFY_OPTS ?= speed size

.PHONY: verify verify-verdicts verify-examples verify-random verify-soak
CI_TARGETS += verify-verdicts verify-examples verify-random

verify: verify-verdicts verify-examples verify-random

verify-verdicts:
	@$(BUSTED) tests/verify/verdicts.lua tests/verify/planted.lua

verify-examples:
	@for name in $(EXAMPLES); do $(DETENT) verify --timeout 240 specs/$$name/$$name.hsm || exit 1; done

# A machine that the interpreter can search to the end, which is searched loosely too, and one that faults.
verify-random:
	@for opt in $(VERIFY_OPTS); do for seed in 100 13; do \
	  lua5.4 tests/verify/random.lua $$seed --opt $$opt || exit 1; done; done

verify-soak:
	for opt in $(VERIFY_OPTS); do lua5.4 tests/verify/random.lua $(VERIFY_SEEDS) --opt $$opt || exit 1; done
