-- The text of one input file, and places in it.
-- The text has no byte order mark and only "\n" line ends, so no later pass sees how the file was saved.

---@class Source
---@field path string as it is shown in diagnostics
---@field text string
---@field line_starts? integer[]
local Source = {}
Source.__index = Source

---@class Span
---@field source Source
---@field from integer first byte
---@field to integer last byte

local source = {}

---@param path string
---@param bytes string
---@return Source
function source.new(path, bytes)
  local text = bytes:gsub("^\239\187\191", ""):gsub("\r\n?", "\n")
  return setmetatable({ path = path, text = text }, Source)
end

---@param from integer
---@param to? integer
---@return Span
function Source:span(from, to)
  return { source = self, from = from, to = to or from }
end

---@return integer[]
function Source:lines()
  if not self.line_starts then
    local starts = { 1 }
    for after in self.text:gmatch("\n()") do
      starts[#starts + 1] = after --[[@as integer]]
    end
    self.line_starts = starts
  end
  return self.line_starts
end

---Counts characters, taking each byte that is not valid UTF-8 as one.
---@param text string
---@return integer
function source.width(text)
  return utf8.len(text) or utf8.len(source.repaired(text)) --[[@as integer]]
end

---@param text string
---@return string text with "?" for each byte that is not valid UTF-8
function source.repaired(text)
  local parts, from = {}, 1
  repeat
    local _, fault = utf8.len(text, from)
    parts[#parts + 1] = text:sub(from, (fault or 0) - 1)
    from = (fault or #text) + 1
  until not fault
  return table.concat(parts, "?")
end

---@param offset integer
---@return integer line
---@return integer column in characters
function Source:position(offset)
  local starts = self:lines()
  local low, high = 1, #starts
  while low < high do
    local middle = (low + high + 1) // 2
    if starts[middle] <= offset then
      low = middle
    else
      high = middle - 1
    end
  end
  return low, source.width(self.text:sub(starts[low], offset - 1)) + 1
end

---@param line integer
---@return string text without its line end
---@return integer start
function Source:line(line)
  local starts = self:lines()
  return self.text:sub(starts[line], (starts[line + 1] or #self.text + 2) - 2), starts[line]
end

---@param span Span
---@return string "FILE:LINE:COL"
function source.place(span)
  return ("%s:%d:%d"):format(span.source.path, span.source:position(span.from))
end

return source
