-- Collects lines of brace-structured text, and owns their indentation.

---@class Writer
---@field lines string[]
---@field indent string
local Writer = {}
Writer.__index = Writer

local writer = {}

local DIRECTIVE = ("#"):byte() -- starts a line that is never indented

---@param depth? integer
---@return Writer
function writer.new(depth)
  return setmetatable({ lines = {}, indent = ("  "):rep(depth or 0) }, Writer)
end

---Adds one line; with further arguments, `text` is a format.
---@param text string
---@param ... any
function Writer:line(text, ...)
  if select("#", ...) > 0 then
    text = text:format(...)
  end
  self.lines[#self.lines + 1] = (text == "" or text:byte(1) == DIRECTIVE) and text or self.indent .. text
end

---Adds several lines, each at the current indentation.
---@param text string
function Writer:text(text)
  local lines, indent, from = self.lines, self.indent, 1
  repeat
    local stop = text:find("\n", from, true) or #text + 1
    local line = text:sub(from, stop - 1)
    lines[#lines + 1] = (indent == "" or line == "" or line:byte(1) == DIRECTIVE) and line or indent .. line
    from = stop + 1
  until from > #text
end

---Adds an empty line, unless one is there or a block has just opened.
function Writer:gap()
  local last = self.lines[#self.lines]
  if last and last ~= "" and last:sub(-1) ~= "{" then
    self.lines[#self.lines + 1] = ""
  end
end

---Adds several lines after a gap; adds nothing for an empty text.
---@param text string
function Writer:paragraph(text)
  if text ~= "" then
    self:gap()
    self:text(text)
  end
end

---@param text string
---@param ... any
function Writer:open(text, ...)
  self:line(text, ...)
  self.indent = self.indent .. "  "
end

---@param text? string
---@param ... any
function Writer:close(text, ...)
  self.indent = self.indent:sub(3)
  self:line(text or "}", ...)
end

---Closes a block and opens the next on the same line, as in `} else {`.
---@param text string
---@param ... any
function Writer:reopen(text, ...)
  self:close(text, ...)
  self.indent = self.indent .. "  "
end

---@return string
function Writer:result()
  return #self.lines == 0 and "" or table.concat(self.lines, "\n") .. "\n"
end

return writer
