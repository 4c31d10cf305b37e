# `make manual` follows the README and docs/, and checks what they name. `manual-tools` is the part that needs more
# than `make test` has.

.PHONY: manual manual-tools
CI_TARGETS += manual-tools

manual: test-lua-manual test-lua-manual_references manual-tools

manual-tools:
	@printf 'tests/manual/tools.lua: '; $(BUSTED) tests/manual/tools.lua
