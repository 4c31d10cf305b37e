# The mailbox, between two threads, under ThreadSanitizer.

.PHONY: test-mailbox
TEST_TARGETS += test-mailbox

$(eval $(call detent_rules,tests/mailbox/inbox.hsm,$(BUILD)/mailbox,))

$(BUILD)/mailbox/threads: tests/mailbox/threads.c $(BUILD)/mailbox/inbox.c
	@$(CC) $(STRICT) -O2 -g -fsanitize=thread -pthread -I$(@D) $^ -o $@

# The sanitizer cannot start if the kernel randomises more address bits than it expects, so ask for none if we may.
test-mailbox: $(BUILD)/mailbox/threads
	@TSAN_OPTIONS=halt_on_error=1 $$(setarch -R true 2>/dev/null && echo setarch -R) $<

# On processors without atomic instructions, it needs no library.
.PHONY: ci-mailbox-bare
CI_TARGETS += ci-mailbox-bare

BARE_COMPILERS := 'clang --target=thumbv6m-none-eabi' 'clang --target=riscv32 -march=rv32imc' \
  'clang --target=armv4t-none-eabi' 'clang --target=msp430' 'arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb' \
  'avr-gcc -mmcu=atmega328p'

ci-mailbox-bare:
	@for posts in 3 300; do folder=$(BUILD)/mailbox/bare-$$posts; mkdir -p $$folder; \
	  sed "s/limit posts 3/limit posts $$posts/" tests/mailbox/inbox.hsm >$$folder/inbox.hsm; \
	  $(DETENT) build $$folder/inbox.hsm -o $$folder --minimal || exit 1; \
	  for compiler in $(BARE_COMPILERS); do \
	    $$compiler $(STRICT) -Os -ffreestanding -c $$folder/inbox.c -o $$folder/inbox.o || exit 1; \
	    if nm -u $$folder/inbox.o | grep -e __atomic -e __sync; then echo "$$compiler needs these" >&2; exit 1; fi; \
	  done; done
	@echo "the mailbox needs no library of atomics"
