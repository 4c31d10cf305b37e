-- A C file as a list of paragraphs. A helper is kept only if something that is kept names it,
-- so no emitter has to work out whether its helpers are needed, and none is left unused.

local list = require("base.list")
local lpeg = require("lpeg")

local PROSE = require("c.text").PROSE

---@class Paragraph
---@field text string
---@field name? string of the helper that it defines
---@field without? string what stands here if nothing names the helper

---@class Listing
---@field paragraphs Paragraph[]
---@field promised table<string, boolean> the static functions that have been declared ahead
local Listing = {}
Listing.__index = Listing

local listing = {}

-- Every byte of the output passes through these, and LPeg reads it several times faster than Lua's patterns do.
local P, C, Ct = lpeg.P, lpeg.C, lpeg.Ct
local LETTER = lpeg.R("az", "AZ") + "_"
local WORD_TAIL = (LETTER + lpeg.R("09")) ^ 0
local LINE = (1 - P("\n")) ^ 0
local BREAK = P("\n") ^ 1 * #(1 - lpeg.S(" \t\n\v\f\r"))
local PARAGRAPHS = Ct((C((LINE * "\n" * -BREAK) ^ 0 * LINE * P("\n") ^ -1) * BREAK) ^ 0 * C(P(1) ^ 0))

---@param text string
---@return string text without line ends around it
local function trimmed(text)
  local from, to = text:match("^\n*()"), #text
  while text:byte(to) == 10 do
    to = to - 1
  end
  return text:sub(from, to)
end

---A pattern that lists the words of a text that start as some helper's name does.
---@param paragraphs Paragraph[]
---@return any
local function mentions_of(paragraphs)
  local start, known = P(false), {}
  for _, paragraph in ipairs(paragraphs) do
    local head = paragraph.name and paragraph.name:sub(1, 2)
    if head and not known[head] then
      start, known[head] = start + head, true
    end
  end
  return Ct((C(start * WORD_TAIL) + LETTER * WORD_TAIL + (1 - LETTER - lpeg.S('"/')) ^ 1 + PROSE + 1) ^ 0)
end

---@return Listing
function listing.new()
  return setmetatable({ paragraphs = {}, promised = {} }, Listing)
end

---@param text string
function Listing:add(text)
  if text == "" then
    return
  end
  table.insert(self.paragraphs, { text = text })
  for name in ("\n" .. text):gmatch("\nstatic [%w_]+ ([%w_]+)%b();") do
    self.promised[name] = true
  end
end

---Adds something static, which has to come before its users.
---@param name string
---@param text string
---@param without? string the rest of the text, if the helper is only a part of it
function Listing:helper(name, text, without)
  self.paragraphs[#self.paragraphs + 1] = { text = text, name = name, without = without }
end

---@param paragraph string
---@return string? name of the table of functions that it defines
local function table_name(paragraph)
  local from = paragraph:find("(*const DETENT_ROM ", 1, true)
  return from and paragraph:match("%(%*const DETENT_ROM ([%w_]+)%[", from)
end

---Adds each definition in a text; an empty line before an unindented one parts them. Those that start with
---`static` are helpers, unless an earlier paragraph has declared them.
---@param text string
function Listing:definitions(text)
  for _, paragraph in ipairs(PARAGRAPHS:match(text)) do
    local head = ("\n" .. paragraph):match("\nstatic ([^\n=(%[]*)")
    local name = head and (table_name(paragraph) or head:match("([%w_]+)%s*$"))
    if name and not self.promised[name] and not paragraph:find("\n#endif", 1, true) then
      self:helper(name, paragraph)
    elseif paragraph:find("%S") then
      self:add(paragraph)
    end
  end
end

---@param first integer
---@return string text of the paragraphs from that one on, needed or not
function Listing:since(first)
  local texts = {}
  for index = first, #self.paragraphs do
    texts[#texts + 1] = self.paragraphs[index].text
  end
  return table.concat(texts)
end

---@return string
function Listing:result()
  local named, kept, mentions = {}, {}, mentions_of(self.paragraphs)
  for _, paragraph in ipairs(list.reversed(self.paragraphs)) do
    local text = (not paragraph.name or named[paragraph.name]) and paragraph.text or paragraph.without
    if text then
      kept[#kept + 1] = trimmed(text)
      for _, word in ipairs(mentions:match(text)) do
        named[word] = true
      end
    end
  end
  return table.concat(list.reversed(kept), "\n\n") .. "\n"
end

---One line for each item, for a place in a template.
---@generic T
---@param items T[]
---@param line fun(item: T, index: integer): string?
---@return string
function listing.lines(items, line)
  return table.concat(list.map(items, line), "\n")
end

---The lines of an enum or of a list of initialisers, each with its comma.
---@generic T
---@param items T[]
---@param entry? fun(item: T, index: integer): string by default the item itself
---@return string
function listing.entries(items, entry)
  return listing.lines(items, function(item, index)
    return (entry and entry(item, index) or item) .. ","
  end)
end

return listing
