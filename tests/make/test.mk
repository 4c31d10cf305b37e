# The parts of `make test`. Each test has a goal of its own: test-lua-NAME, test-c-NAME, test-case-NAME and so on.

test-fresh: $(EXAMPLES:%=test-fresh-%)
	@for folder in $(filter-out $(EXAMPLES:%=out/%),$(wildcard out/*)); do \
	  echo "$$folder belongs to no example; remove it" >&2; exit 1; done
test-lua: $(LUA_TESTS:%=test-lua-%)
test-c: $(C_TESTS:%=test-c-%)
test-examples: examples $(EXAMPLES:%=test-example-%)
test-cases: $(CASES:%=test-case-%)

.PHONY: test-fresh test-lua test-c test-examples test-cases $(EXAMPLES:%=test-fresh-%) $(LUA_TESTS:%=test-lua-%) \
  $(C_TESTS:%=test-c-%) $(EXAMPLES:%=test-example-%) $(CASES:%=test-case-%)

$(EXAMPLES:%=test-fresh-%): test-fresh-%: fresh-%
	@diff -rq out/$* $(BUILD)/fresh/$* || { echo "out/$* is stale; run 'make generate'" >&2; exit 1; }

$(LUA_TESTS:%=test-lua-%): test-lua-%:
	@printf 'tests/lua/$*_spec.lua: '; $(BUSTED) --exclude-tags=slow tests/lua/$*_spec.lua

# What has the tag #slow is left to `make ci`.
SLOW_TESTS := $(patsubst tests/lua/%_spec.lua,ci-slow-%,$(shell grep -l ' .slow"' tests/lua/*_spec.lua))
CI_TARGETS += $(SLOW_TESTS)
.PHONY: $(SLOW_TESTS)
$(SLOW_TESTS): ci-slow-%:
	@printf 'tests/lua/$*_spec.lua: '; $(BUSTED) --tags=slow tests/lua/$*_spec.lua

# Runs script $2 against spec $1, with options $3, on the interpreter and on both back ends, and as a minimal build.
run_everywhere = for engine in "" "--compiled --opt speed" "--compiled --opt size" "--compiled --minimal"; do \
  said=$$(CC="$(CC)" CFLAGS="$(STRICT)" $(DETENT) run $1 $2 $3 $$engine 2>&1) || \
  { printf '%s\n' "$$said" "failed: $(DETENT) run $1 $2 $3 $$engine" >&2; exit 1; }; done; \
  printf '%s\n' "$$said" | grep 'expectations met'

$(EXAMPLES:%=test-example-%): test-example-%:
	@for script in $(wildcard specs/$*/*.run); do $(call run_everywhere,specs/$*/$*.hsm,$$script,$($*_FLAGS)); done

$(CASES:%=test-case-%): test-case-%:
	@$(call run_everywhere,tests/cases/$*.hsm,tests/cases/$*.run)

# A C test links the committed sources of its example, or else the machine of the spec beside it, if there is one.
is_example = $(filter $1,$(EXAMPLES))
test_spec = $(if $(is_example),,$(wildcard tests/c/$1.hsm))
test_machine = $(if $(is_example),$(wildcard out/$1/*.[ch] specs/$1/*.h),$(if $(test_spec),$(BUILD)/tests/$1/$1.c))
test_includes = $(if $(is_example),-Iout/$1 -Ispecs/$1,-I$(BUILD)/tests/$1) -Itests/c -Iruntime $($1_CFLAGS)

# Criterion's macros need C11. With -no-pie, the sanitizers of gcc 12 also start on kernels that randomise more
# address bits than they expect.
define c_test_rules
$(if $(test_spec),$(call detent_rules,tests/c/$1.hsm,$(BUILD)/tests/$1,$($1_FLAGS) --allow warnings))

$(BUILD)/tests/$1_test: tests/c/$1_test.c $(test_machine) $(wildcard tests/c/*.h runtime/*.h)
	@mkdir -p $$(@D)
	@$$(CC) -std=gnu11 $$(WARNINGS) $$(SANITIZE) -no-pie $(test_includes) $$(filter %.c,$$^) -o $$@ \
	  -lcriterion $$($1_LDLIBS)
endef
$(foreach name,$(C_TESTS),$(eval $(call c_test_rules,$(name))))

# Criterion succeeds when it has no tests, and misses a leak unless the sanitizer aborts.
$(C_TESTS:%=test-c-%): test-c-%: $(BUILD)/tests/%_test
	@$< --list | grep -q . || { echo "tests/c/$*_test.c has no tests" >&2; exit 1; }
	@printf 'tests/c/$*_test.c: '; env -u CRITERION_TEST_PATTERN ASAN_OPTIONS=abort_on_error=1 $< 2>&1
