# The mailbox, between two threads, under ThreadSanitizer.

.PHONY: test-mailbox
TEST_TARGETS += test-mailbox

$(eval $(call detent_rules,tests/mailbox/inbox.hsm,$(BUILD)/mailbox,))

$(BUILD)/mailbox/threads: tests/mailbox/threads.c $(BUILD)/mailbox/inbox.c
	@$(CC) $(STRICT) -O2 -g -fsanitize=thread -pthread -I$(@D) $^ -o $@

# The sanitizer cannot start if the kernel randomises more address bits than it expects, so ask for none if we may.
test-mailbox: $(BUILD)/mailbox/threads
	@TSAN_OPTIONS=halt_on_error=1 $$(setarch -R true 2>/dev/null && echo setarch -R) $<
