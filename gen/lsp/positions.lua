-- Between bytes and the protocol's positions: lines from 0, and columns in the units of the agreed encoding.

local rpc = require("lsp.rpc")
local source = require("base.source")

---@alias Encoding "utf-8"|"utf-16"|"utf-32"
---@alias Position { line: integer, character: integer }
---@alias Range { start: Position, end: Position }

local positions = {}

---A byte that is not valid UTF-8, as in a Latin-1 file, is one character.
---@param text string
---@param encoding Encoding
---@return integer
function positions.width(text, encoding)
  if encoding == "utf-8" or not text:find("[\128-\255]") then
    return #text
  end
  text = source.repaired(text)
  local _, characters = text:gsub("[^\128-\191]", "")
  local _, astral = text:gsub("[\240-\244]", "")
  return characters + (encoding == "utf-16" and astral or 0)
end

---A column past the end means the end, and one inside a character means its start.
---@param line string
---@param column integer
---@param encoding Encoding
---@return integer bytes before the column
function positions.bytes_before(line, column, encoding)
  for at, character in source.repaired(line):gmatch("()(.[\128-\191]*)") do
    column = column - positions.width(character, encoding)
    if column < 0 then
      return at - 1
    end
  end
  return #line
end

---@param position any
---@return integer line
---@return integer column
function positions.read(position)
  local line = math.tointeger(rpc.field(position, "line", "number"))
  local column = math.tointeger(rpc.field(position, "character", "number"))
  if not line or not column or line < 0 or column < 0 then
    rpc.fail("invalid_params", "a position is two whole numbers, from 0")
  end
  ---@cast line integer
  ---@cast column integer
  return line, column
end

---Finds a position in text as the editor holds it, whose lines end with LF, CR LF or CR.
---@param text string
---@param position any
---@param encoding Encoding
---@return integer offset of the byte that follows it
function positions.in_text(text, position, encoding)
  local line, column = positions.read(position)
  local start = 1
  for _ = 1, line do
    local ending = text:find("[\r\n]", start)
    if not ending then
      return #text + 1
    end
    start = ending + (text:sub(ending, ending + 1) == "\r\n" and 2 or 1)
  end
  return start + positions.bytes_before(text:match("^[^\r\n]*", start), column, encoding)
end

return positions
