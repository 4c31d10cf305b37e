# `make building` follows the recipes of docs/building.md with Make, CMake, Ninja and Meson.

.PHONY: building
CI_TARGETS += building

building: dist-executable
	@SINGLE_DETENT=$(DIST)/detent $(BUSTED) tests/building/recipes.lua
