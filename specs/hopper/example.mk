hopper_FLAGS := --trace
hopper_CFLAGS := -Ispecs/game
$(BUILD)/hopper/hopper: specs/game/terminal.h

# The game in the terminal, and a page that follows it. The game shows the page's address, in case no browser opens.
.PHONY: watch
WATCH_PORT ?= 7650
BROWSER ?= xdg-open

watch: $(BUILD)/hopper/hopper
	@rm -f $<.address && mkfifo -m 600 $<.address
	@$(DETENT) view specs/hopper/hopper.hsm --live tcp:$(WATCH_PORT) >$<.address & viewer=$$!; \
	  trap 'kill $$viewer 2>/dev/null' EXIT; trap 'exit 130' INT TERM HUP; \
	  read -r address <$<.address || exit 1; echo "$$address"; \
	  $(BROWSER) "$$address" </dev/null >/dev/null 2>&1 & \
	  HOPPER_CAPTION="$$(printf 'Open %s\033[K\nSpace: jump   q: quit' "$$address")" $< --port $(WATCH_PORT)
