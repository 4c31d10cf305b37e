# `make editors` tries the highlighting and the indenting of gen/editors/vim in Neovim.

.PHONY: editors
CI_TARGETS += editors

editors:
	@$(BUSTED) tests/editors/vim.lua
