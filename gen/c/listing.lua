-- A C file as a list of paragraphs. A helper is kept only if something that is kept names it,
-- so no emitter has to work out whether its helpers are needed, and none is left unused.

local list = require("base.list")

---@class Paragraph
---@field text string
---@field name? string of the helper that it defines

---@class Listing
---@field paragraphs Paragraph[]
---@field promised table<string, boolean> the static functions that have been declared ahead
local Listing = {}
Listing.__index = Listing

local listing = {}

---@return Listing
function listing.new()
  return setmetatable({ paragraphs = {}, promised = {} }, Listing)
end

---@param text string
function Listing:add(text)
  self.paragraphs[#self.paragraphs + 1] = text ~= "" and { text = text } or nil
  for name in ("\n" .. text):gmatch("\nstatic [%w_]+ ([%w_]+)%b();") do
    self.promised[name] = true
  end
end

---Adds something static, which has to come before its users.
---@param name string
---@param text string
function Listing:helper(name, text)
  self.paragraphs[#self.paragraphs + 1] = { text = text, name = name }
end

---Adds each definition in a text; an empty line before an unindented one parts them. Those that start with
---`static` are helpers, unless an earlier paragraph has declared them.
---@param text string
function Listing:definitions(text)
  for paragraph in (text:gsub("\n\n+(%S)", "\n\0%1") .. "\0"):gmatch("[^\0]+") do
    local head = ("\n" .. paragraph):match("\nstatic ([^\n=(%[]*)")
    local name = head and (paragraph:match("%(%*const DETENT_ROM ([%w_]+)%[") or head:match("([%w_]+)%s*$"))
    if name and not self.promised[name] then
      self:helper(name, paragraph)
    elseif paragraph:find("%S") then
      self:add(paragraph)
    end
  end
end

---@return string
function Listing:result()
  local named, kept = {}, {}
  for _, paragraph in ipairs(list.reversed(self.paragraphs)) do
    if not paragraph.name or named[paragraph.name] then
      kept[#kept + 1] = paragraph.text:gsub("^\n+", ""):gsub("\n+$", "")
      for word in paragraph.text:gmatch("[%a_][%w_]*") do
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

return listing
