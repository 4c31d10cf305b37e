# `make fuzz`: damaged specs, scripts and charts must never crash or hang the compiler. FUZZ_FIRST and FUZZ_COUNT
# choose the seeds.

FUZZ_FIRST ?= 1
FUZZ_COUNT ?= 20000
FUZZ_GOALS := fuzz-spec fuzz-script fuzz-scxml fuzz-calls fuzz-plantuml fuzz-mermaid

.PHONY: fuzz $(FUZZ_GOALS)
fuzz:
	@$(MAKE) $(IN_PARALLEL) $(FUZZ_GOALS)

$(FUZZ_GOALS): fuzz-%:
	@lua5.4 tests/lua/fuzz/main.lua $* $(FUZZ_FIRST) $(FUZZ_COUNT)
