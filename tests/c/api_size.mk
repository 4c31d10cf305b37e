# The tests of api.hsm again, on compact tables.
$(eval $(call detent_rules,tests/c/api.hsm,$(BUILD)/tests/api_size,--opt size))
$(BUILD)/tests/api_size_test: $(BUILD)/tests/api_size/api.c
lint-tidy-tests/c/api_size_test.c: $(BUILD)/tests/api_size/api.c

# Rebuilds this test when the file that it includes changes.
$(BUILD)/tests/api_size_test: $(BUILD)/tests/api_test
