-- Lays a file out in the canonical way. It moves tokens and comments, and respells none.

local find_roles = require("format.roles")
local lay_blocks = require("format.blocks")
local make_pieces = require("format.pieces")
local write_lines = require("format.lines")

---@param file AstFile without syntax errors
---@param kept_lines table<integer, true> lines that are to be neither split nor joined
---@return string
return function(file, kept_lines)
  local pieces = make_pieces(file, find_roles(file), kept_lines)
  lay_blocks(pieces)
  return write_lines(pieces)
end
