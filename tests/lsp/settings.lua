-- Prints the settings for Neovim that the manual gives.

local manual = require("support.manual")

local shown = manual.page("docs/editors.md")
io.write(shown("Neovim", "lua"))
