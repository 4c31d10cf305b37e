# `make view` clicks through the page of `detent view` in headless Chromium, and leaves screenshots in $(BUILD)/view.
# `make view-bench` measures a run of 100,000 steps, and one of 1,000 instances.
# `make view-live-bench` measures how the page follows specs/hopper: how soon, and in how much memory.

VIEW_TESTS := $(patsubst tests/view/%_spec.lua,view-%,$(wildcard tests/view/*_spec.lua))

.PHONY: view view-bench view-live-bench $(VIEW_TESTS)
CI_TARGETS += view

$(eval $(call detent_rules,tests/view/kiln.hsm,$(BUILD)/view,--trace))

$(BUILD)/view/record: tests/view/target/record.c $(BUILD)/view/kiln.c
	@$(CC) $(STRICT) -I$(@D) $^ -o $@

lint-tidy-tests/view/target/record.c: $(BUILD)/view/kiln.h

$(BUILD)/view/kiln.dump: $(BUILD)/view/record
	@$< >$@

view: $(VIEW_TESTS)

$(VIEW_TESTS): view-%: $(BUILD)/view/kiln.dump
	@printf 'tests/view/$*_spec.lua: '; VIEW_FOLDER=$(abspath $(BUILD)/view) $(BUSTED) tests/view/$*_spec.lua

view-live: $(BUILD)/hopper/hopper

view-live-bench: $(BUILD)/hopper/hopper
	@mkdir -p $(BUILD)/view
	@VIEW_FOLDER=$(abspath $(BUILD)/view) LUA_PATH="tests/lua/?.lua;;" lua5.4 tests/view/live_bench.lua

view-bench:
	@LUA_PATH="tests/lua/?.lua;;" lua5.4 tests/view/bench.lua
