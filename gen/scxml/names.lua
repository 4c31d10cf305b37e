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

---A name, like `base`, for something that the document does not name.
---@param base string
---@return string
function Namer:invent(base)
  local name, count = base, self.taken[self.key(base)] or 1
  while self.taken[self.key(name)] or self.written[self.key(name)] do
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

---The words of an attribute that holds a list.
---@param attribute? Name
---@return Name[]
function names.split(attribute)
  local words = {}
  if attribute then
    local span = attribute.span
    local is_verbatim = span.source.text:sub(span.from, span.to) == attribute.text
    for from, word in attribute.text:gmatch("()(%S+)") do
      local start = span.from + from - 1
      words[#words + 1] = { text = word, span = is_verbatim and span.source:span(start, start + #word - 1) or span }
    end
  end
  return words
end

return names
