# `make fuzz-load`: libFuzzer on `load`, for two builds of one machine. LOAD_RUNS and LOAD_SEED say how long and where.
# An input that fails is left in $(BUILD)/fuzz-load/, beside the program that replays it.

LOAD_RUNS ?= 5000
LOAD_SEED ?= 1
LOAD_BUILDS := speed size
LOAD_FLAGS_speed := --trace
LOAD_FLAGS_size := --opt size

.PHONY: fuzz-load $(LOAD_BUILDS:%=fuzz-load-%)
CI_TARGETS += fuzz-load
fuzz-load: $(LOAD_BUILDS:%=fuzz-load-%)

$(foreach name,$(LOAD_BUILDS),\
  $(eval $(call detent_rules,tests/c/snapshot.hsm,$(BUILD)/fuzz-load/$(name),$(LOAD_FLAGS_$(name)) --allow warnings)))

$(LOAD_BUILDS:%=$(BUILD)/fuzz-load/%/load): %/load: tests/fuzz/load.c %/snapshot.c tests/c/snapshot_walk.h
	@clang $(STRICT) -O1 $(SANITIZE) -fsanitize=fuzzer -fno-sanitize-coverage=trace-cmp \
	  -I$(@D) $(filter %.c,$^) -o $@

$(LOAD_BUILDS:%=fuzz-load-%): fuzz-load-%: $(BUILD)/fuzz-load/%/load
	@$< -runs=$(LOAD_RUNS) -seed=$(LOAD_SEED) -max_len=2048 -len_control=0 -timeout=20 -print_funcs=0 \
	  -artifact_prefix=$(<D)/ >$(<D)/log 2>&1 || { tail -n 60 $(<D)/log; exit 1; }
	@echo "$@: $$(tail -n 1 $(<D)/log)"

lint-tidy-tests/fuzz/load.c: $(BUILD)/fuzz-load/speed/snapshot.h
