thermostat_FLAGS := --opt size
# This example has no host program, so only clang-tidy reads these.
thermostat_CFLAGS := --target=thumbv6m-none-eabi -ffreestanding

.PHONY: firmware ci-firmware
CI_TARGETS += ci-firmware

FIRMWARE := $(BUILD)/thermostat/thermostat.elf
# The board's time follows its instructions and skips its sleep, so every run is the same. A reset ends the run.
RUN_FIRMWARE := timeout 60 qemu-system-arm -machine microbit -icount shift=6,sleep=off -no-reboot -display none \
  -monitor none -serial stdio -kernel $(FIRMWARE) </dev/null

$(FIRMWARE): $(addprefix specs/thermostat/,firmware.c board.h microbit.ld) $(BUILD)/thermostat/thermostat.c
	arm-none-eabi-gcc $(STRICT) -mcpu=cortex-m0 -mthumb -Os -ffreestanding -ffunction-sections -fdata-sections \
	  -nostartfiles --specs=nano.specs -Wl,--gc-sections -T $(filter %.ld,$^) -I$(@D) $(filter %.c,$^) -o $@

firmware: $(FIRMWARE)
	@arm-none-eabi-size $<
	@$(RUN_FIRMWARE)

ci-firmware: $(FIRMWARE)
	@$(RUN_FIRMWARE) >$(<D)/serial.txt
	@diff specs/thermostat/serial.txt $(<D)/serial.txt
	@echo "specs/thermostat: ran on an emulated Cortex-M0"
