hopper_FLAGS := --trace
hopper_CFLAGS := -Ispecs/game
$(BUILD)/hopper/hopper: specs/game/terminal.h
