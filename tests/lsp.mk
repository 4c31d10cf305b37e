# `make lsp` uses the language server from Neovim, set up as docs/editors.md says, and renames every symbol of the
# examples and of random machines; LSP_SEEDS picks those. `make lsp-bench` times the server.

LSP_SEEDS ?= 2
LSP_FOLDER := $(abspath $(BUILD)/lsp)

.PHONY: lsp lsp-neovim lsp-rename lsp-bench
CI_TARGETS += lsp-neovim lsp-rename

lsp: lsp-neovim lsp-rename

lsp-neovim:
	@rm -rf "$(LSP_FOLDER)" && mkdir -p "$(LSP_FOLDER)"
	@LUA_PATH="tests/lua/?.lua;;" lua5.4 tests/lsp/settings.lua >"$(LSP_FOLDER)/init.lua"
	@cd "$(LSP_FOLDER)" && PATH="$(CURDIR)/gen:$$PATH" XDG_CACHE_HOME="$$PWD" XDG_STATE_HOME="$$PWD" \
	  nvim --headless --clean -n -u init.lua -c "luafile $(CURDIR)/tests/lsp/neovim.lua" -c cquit </dev/null

lsp-rename:
	@lua5.4 tests/lsp/rename.lua $(foreach name,$(EXAMPLES),specs/$(name)/$(name).hsm) \
	  tests/cases/hosting.hsm tests/cases/templates.hsm $(LSP_SEEDS)

lsp-bench:
	@lua5.4 tests/lsp/latency.lua
