-- Names for what a document declares. An id keeps its spelling unless C could not tell it from an earlier one.

local cursor = require("syntax.cursor")

---@class Namer
---@field key fun(name: string): string equal for names that would clash
---@field written table<string, boolean> the keys of the document's own names, which no made-up name may take
---@field taken table<string, integer>
local Namer = {}
Namer.__index = Namer

local names = {}

---@param name string
---@return string
function names.constant_key(name)
  return (name:gsub("[^A-Za-z0-9]", "_"):upper())
end

---Keeps the letters of other scripts apart, as the names in C do.
---@param name string
---@return string
function names.letter_key(name)
  return (name:gsub("[^A-Za-z0-9\128-\255]", "_"):upper())
end

---@param name string
---@return string
function names.member_key(name)
  return (name:match("^.*[^_]") or name)
end

---@param key fun(name: string): string
---@param spellings string[]
---@return Namer
function names.namer(key, spellings)
  local written = {}
  for _, spelling in ipairs(spellings) do
    written[key(spelling)] = true
  end
  return setmetatable({ key = key, written = written, taken = {} }, Namer)
end

---@param name string
---@return boolean
function Namer:is_free(name)
  return not (self.taken[self.key(name)] or self.written[self.key(name)])
end

---A name, like `base`, for something that the document does not name.
---@param base string
---@return string
function Namer:invent(base)
  local name, count = base, self.taken[self.key(base)] or 1
  while not self:is_free(name) do
    count = count + 1
    name = base .. "_" .. count
  end
  self.taken[self.key(name)] = 1
  self.taken[self.key(base)] = self.taken[self.key(base)] and count
  return name
end

---@param spelling string
---@return string
function Namer:keep(spelling)
  if self.taken[self.key(spelling)] then
    return self:invent(spelling)
  end
  self.taken[self.key(spelling)] = 1
  return spelling
end

---@param spelling string
---@param prefix string for a name that could not stand alone
---@return string
function names.identifier(spelling, prefix)
  local name = spelling:gsub("[^A-Za-z0-9_]+", "_")
  local is_fit = name:find("^[A-Za-z]") and not cursor.RESERVED[name] and not name:lower():find("^detent")
  return is_fit and name or prefix .. name:gsub("^_*", "_"):gsub("^_$", "")
end

---A part of a text, with its own place if the file holds the text as it is.
---@param whole Name
---@param from integer
---@param to? integer
---@return Name
function names.part(whole, from, to)
  local span, text = whole.span, whole.text:sub(from, to)
  local start = span.from + from - 1
  local is_verbatim = text ~= "" and span.source.text:sub(start, start + #text - 1) == text
  return { text = text, span = is_verbatim and span.source:span(start, start + #text - 1) or span }
end

---@param whole Name
---@return Name part without the space around it
function names.trimmed(whole)
  local from = whole.text:find("%S")
  return from and names.part(whole, from, whole.text:match("^.*()%S")) or { text = "", span = whole.span }
end

---The words of an attribute that holds a list.
---@param attribute? Name
---@return Name[]
function names.split(attribute)
  local words = {}
  for from, after in (attribute and attribute.text or ""):gmatch("()%S+()") do
    words[#words + 1] = names.part(attribute --[[@as Name]], from --[[@as integer]], after - 1)
  end
  return words
end

---A text as the lines of a comment, without their common margin.
---@param text string
---@return string[]
function names.lines(text)
  local lines, margin = {}, math.huge
  for line in (text:match("^.*%S") or ""):gsub("\t", "  "):gsub("[^%C\n]", " "):gmatch("[^\n]*") do
    local start = line:find("%S")
    margin = start and lines[1] and math.min(margin, start) or margin
    lines[#lines + 1] = (start or lines[1]) and (line:match("^.*%S") or "") or nil
  end
  local first = lines[1] and lines[1]:find("%S") or 1
  margin = text:find("^[ \t]*\n") and math.min(margin, first) or margin
  for index, line in ipairs(lines) do
    lines[index] = line:sub(index == 1 and math.min(first, margin) or margin --[[@as integer]])
  end
  return lines
end

return names
