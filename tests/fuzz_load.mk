# `make fuzz-load`: libFuzzer on `load`, for two builds of one machine and one of an owner. LOAD_RUNS and LOAD_SEED
# say how long and where. An input that fails is left in $(BUILD)/fuzz-load/, beside the program that replays it.

LOAD_RUNS ?= 5000
LOAD_SEED ?= 1
LOAD_BUILDS := speed size owner
LOAD_FLAGS_speed := --trace
LOAD_FLAGS_size := --opt size
LOAD_BYTES := 2048

.PHONY: fuzz-load $(LOAD_BUILDS:%=fuzz-load-%)
CI_TARGETS += fuzz-load
fuzz-load: $(LOAD_BUILDS:%=fuzz-load-%)

$(eval $(call detent_rules,tests/fuzz/owner.hsm,$(BUILD)/fuzz-load/owner,--allow warnings))
$(foreach name,speed size,\
  $(eval $(call detent_rules,tests/c/snapshot.hsm,$(BUILD)/fuzz-load/$(name),$(LOAD_FLAGS_$(name)) --allow warnings)))

$(BUILD)/fuzz-load/speed/load $(BUILD)/fuzz-load/size/load: %/load: %/snapshot.c tests/c/snapshot_walk.h
$(BUILD)/fuzz-load/owner/load: $(BUILD)/fuzz-load/owner/owner.c tests/fuzz/owner_walk.h
$(BUILD)/fuzz-load/owner/load: LOAD_DEFINES := -DOWNER
fuzz-load-owner: LOAD_BYTES := 8192

$(LOAD_BUILDS:%=$(BUILD)/fuzz-load/%/load): tests/fuzz/load.c
	@clang $(STRICT) -O1 $(SANITIZE) -fsanitize=fuzzer -fno-sanitize-coverage=trace-cmp \
	  $(LOAD_DEFINES) -I$(@D) $(filter %.c,$^) -o $@

$(LOAD_BUILDS:%=fuzz-load-%): fuzz-load-%: $(BUILD)/fuzz-load/%/load
	@$< -runs=$(LOAD_RUNS) -seed=$(LOAD_SEED) -max_len=$(LOAD_BYTES) -len_control=0 -timeout=20 -print_funcs=0 \
	  -artifact_prefix=$(<D)/ >$(<D)/log 2>&1 || { tail -n 60 $(<D)/log; exit 1; }
	@echo "$@: $$(tail -n 1 $(<D)/log)"

lint-tidy-tests/fuzz/load.c: $(BUILD)/fuzz-load/speed/snapshot.h
