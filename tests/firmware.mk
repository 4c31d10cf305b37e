# Small targets: the flash that a machine takes, clean builds for a Cortex-M0 and an AVR, and a run on an AVR.

CROSS_SPECS := $(foreach name,$(EXAMPLES),specs/$(name)/$(name).hsm) $(CASES:%=tests/cases/%.hsm) \
  $(wildcard tests/bench/*.hsm) tests/trace/pump.hsm
CI_TARGETS += size ci-cross ci-avr-speed ci-avr-size ci-short-double
.PHONY: size ci-cross $(CROSS_SPECS:%=ci-cross-%) ci-avr-speed ci-avr-size ci-short-double

size:
	@tests/firmware/size $(BUILD)/size

# Each spec gets one back end and one target, in turn; CROSS_TURN=all gives it all four.
CROSS_TURN ?= $$(printf '%s\n' $(CROSS_SPECS) | grep -nxF $* | cut -d: -f1)
ci-cross: $(CROSS_SPECS:%=ci-cross-%)
	@echo "$(words $^) specs compile for small targets"

$(CROSS_SPECS:%=ci-cross-%): ci-cross-%:
	@STRICT="$(STRICT)" tests/firmware/cross $* $(BUILD)/cross/$(basename $*) $(CROSS_TURN) \
	  $(if $(filter specs/%,$*),$($(basename $(notdir $*))_FLAGS))

ci-avr-speed ci-avr-size: ci-avr-%:
	@$(DETENT) build tests/firmware/walk.hsm -o $(BUILD)/$@ --opt $*
	@$(CC) $(STRICT) -I$(BUILD)/$@ tests/firmware/walk.c $(BUILD)/$@/walk.c -o $(BUILD)/$@/host
	@avr-gcc $(STRICT) -mmcu=atmega328p -Os -I$(BUILD)/$@ tests/firmware/walk.c $(BUILD)/$@/walk.c -o $(BUILD)/$@/avr.elf
	@digest=$$($(BUILD)/$@/host) && timeout 60 simavr -m atmega328p -f 16000000 $(BUILD)/$@/avr.elf 2>&1 | \
	  grep -qF "$$digest" || { echo "--opt $*: the AVR and the host disagree" >&2; exit 1; }
	@echo "--opt $*: a simulated AVR agrees with the host"

ci-short-double:
	@$(DETENT) build tests/firmware/precise.hsm -o $(BUILD)/$@
	@avr-gcc -mmcu=atmega328p -fsyntax-only $(BUILD)/$@/precise.c 2>&1 | grep -q 'error.*uses f64'
	@echo "f64 is refused where double has 32 bits"
