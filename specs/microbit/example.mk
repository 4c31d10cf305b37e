# The examples that have a firmware.c run on this board. Each prints what its serial.txt holds.
FIRMWARES := $(patsubst specs/%/firmware.c,%,$(wildcard specs/*/firmware.c))

# They have no host program, so only clang-tidy reads the flags for C.
$(foreach name,$(FIRMWARES) microbit,\
  $(eval $(name)_FLAGS := --opt size)$(eval $(name)_CFLAGS := --target=thumbv6m-none-eabi -ffreestanding -Ispecs/microbit))

.PHONY: firmware ci-firmware $(FIRMWARES:%=firmware-%) $(FIRMWARES:%=ci-firmware-%)
CI_TARGETS += ci-firmware

# The board's time follows its instructions and skips its sleep, so every run is the same. A reset ends the run.
RUN_FIRMWARE = timeout 60 qemu-system-arm -machine microbit -icount shift=6,sleep=off -no-reboot -display none \
  -monitor none -serial stdio -kernel $< </dev/null

define firmware_rules
$(BUILD)/$1/$1.elf: specs/$1/firmware.c $(BUILD)/$1/$1.c $(addprefix specs/microbit/,board.c board.h microbit.ld)
	arm-none-eabi-gcc $$(STRICT) -mcpu=cortex-m0 -mthumb -Os -ffreestanding -ffunction-sections -fdata-sections \
	  -nostartfiles --specs=nano.specs -Wl,--gc-sections -T $$(filter %.ld,$$^) -I$$(@D) -Ispecs/microbit \
	  $$(filter %.c,$$^) -o $$@

firmware-$1: $(BUILD)/$1/$1.elf
	@arm-none-eabi-size $$<
	@$$(RUN_FIRMWARE)

ci-firmware-$1: $(BUILD)/$1/$1.elf
	@$$(RUN_FIRMWARE) >$$(<D)/serial.txt
	@diff specs/$1/serial.txt $$(<D)/serial.txt
	@echo "specs/$1: ran on an emulated Cortex-M0"
endef
$(foreach name,$(FIRMWARES),$(eval $(call firmware_rules,$(name))))

firmware: $(FIRMWARES:%=firmware-%)
ci-firmware: $(FIRMWARES:%=ci-firmware-%)
