# `make warnings`: the C of every test machine, from both back ends, under gcc and clang at -O0 to -O3.
# CI gives each machine one of those 16 combinations, in turn. `make misra`: the deviations that docs/misra.md lists.

# The specs that test the editors and the viewer are not all whole machines.
WARNED_SPECS := $(foreach name,$(EXAMPLES),specs/$(name)/$(name).hsm) \
  $(filter-out tests/editors/% tests/view/%,$(sort $(wildcard tests/*/*.hsm)))
CI_TARGETS += ci-warnings
.PHONY: warnings ci-warnings $(WARNED_SPECS:%=warnings-%) $(WARNED_SPECS:%=ci-warnings-%) misra $(EXAMPLES:%=misra-%)

# An example or a C test is built with its own options.
options_of = $(if $(filter specs/% tests/c/%,$1),$($(basename $(notdir $1))_FLAGS))
check_warnings = STRICT="$(STRICT)" lua5.4 tests/warnings/check.lua $1 $(BUILD)/warnings/$(basename $1) $2 $(options_of)

warnings:
	@$(MAKE) $(IN_PARALLEL) --keep-going $(WARNED_SPECS:%=warnings-%)
	@echo "$(words $(WARNED_SPECS)) specs compile cleanly in every combination"

$(WARNED_SPECS:%=warnings-%): warnings-%:
	@$(call check_warnings,$*,all)

# Turn 13 is --opt size under gcc -O3, which warns if a loop over a move's goals has no constant bound.
ci-warnings: $(WARNED_SPECS:%=ci-warnings-%)
	@STRICT="$(STRICT)" lua5.4 tests/warnings/check.lua tests/cases/histories.hsm $(BUILD)/warnings/move 13
	@echo "$(words $^) specs compile cleanly, and define nothing unused"

$(WARNED_SPECS:%=ci-warnings-%): ci-warnings-%:
	@$(call check_warnings,$*,$$(printf '%s\n' $(WARNED_SPECS) | grep -nxF $* | cut -d: -f1))

misra:
	@$(MAKE) $(IN_PARALLEL) $(EXAMPLES:%=misra-%)
	@lua5.4 tests/warnings/misra.lua docs/misra.md $(EXAMPLES:%=$(BUILD)/misra/%/findings)

$(EXAMPLES:%=misra-%): misra-%:
	@$(DETENT) build specs/$*/$*.hsm -o $(BUILD)/misra/$* $($*_FLAGS)
	@cppcheck --quiet --addon=misra --enable=style --std=c99 --platform=unix64 -Ispecs/$* \
	  -DDETENT_PLAIN_C '-DDETENT_FENCE()=host_fence()' \
	  --template='{id} {file}:{line}:{column}' --output-file=$(BUILD)/misra/$*/findings $(BUILD)/misra/$*/$*.c
