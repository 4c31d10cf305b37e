snapshot_FLAGS := --trace --hooks table

lint-tidy-tests/snapshots/runs.c: $(BUILD)/tests/snapshot/snapshot.h
$(eval $(call detent_rules,tests/snapshots/game.hsm,$(BUILD)/snapshots))
