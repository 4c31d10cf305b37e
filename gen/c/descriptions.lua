-- Describes types and instances as constant data, for runtime/detent_variables.h.

local list = require("base.list")
local listing = require("c.listing")
local text = require("c.text")
local types = require("base.types")

---@class Descriptions
---@field names Names
---@field definitions string[] each after those that it names
---@field known table<Type, string>
---@field scalars table<Type, integer>
local Descriptions = {}
Descriptions.__index = Descriptions

local descriptions = {}

local WIDEST_LINE = 100

local KINDS = {
  bool = "BOOL",
  int = "INTEGER",
  float = "FLOAT",
  enum = "ENUM",
  str = "TEXT",
  ptr = "POINTER",
  array = "ARRAY",
  record = "STRUCT",
}

---@param names Names
---@return Descriptions
function descriptions.new(names)
  return setmetatable({ names = names, definitions = {}, known = {}, scalars = {} }, Descriptions)
end

---@param names Names
---@return string name of the description of its machine
function descriptions.of_machine(names)
  return names:private("description")
end

---@param name string
---@param type string of its entries
---@param lines string
---@return string name
function Descriptions:table(name, type, lines)
  table.insert(self.definitions, ("static const %s %s[] = {\n  %s\n};\n"):format(type, name, lines:gsub("\n", "\n  ")))
  return name
end

---@param name string
---@param written string as the spec calls it
---@param kind string
---@param more string[]
---@return string address
function Descriptions:define(name, written, kind, more)
  local all = list.join({ ".name = " .. text.string(written), ".kind = DETENT_KIND_" .. kind }, more)
  local head = ("static const detent_type %s = "):format(name)
  local line = ("%s{%s};\n"):format(head, table.concat(all, ", "))
  table.insert(
    self.definitions,
    #line <= WIDEST_LINE and line or ("%s{\n  %s,\n};\n"):format(head, table.concat(all, ",\n  "))
  )
  return "&" .. name
end

---@param name string
---@param description string
---@param holder string a C type
---@param path string in that
---@param more? string
---@return string entry of a table of parts
function descriptions.part(name, description, holder, path, more)
  return ("{DETENT_DESCRIBED(%s, %s, %s, %s)%s},"):format(text.string(name), description, holder, path, more or "")
end

---@param type Type
---@return string address of its description
function Descriptions:of(type)
  if type.kind == "instance" then
    return "&" .. descriptions.of_machine(self.names:of(type.plan))
  end
  self.known[type] = self.known[type] or self:describe(type)
  return self.known[type]
end

---@param type Type
---@return string
function Descriptions:describe(type)
  local names, more, scalars = self.names, { type.signed and ".is_signed = true" or nil }, 1
  local written = type.holds_machines and ("%s[%d]"):format(type.element.name, type.length.value) or type.name
  local name = names:private("type_" .. written:gsub("%W+", "_"):gsub("_$", ""), type)
  local function add(format, ...)
    more[#more + 1] = format:format(...)
  end
  if type.kind == "array" then
    add(".count = %dU, .element = %s", type.length.value, self:of(type.element))
    scalars = type.length.value * (self.scalars[type.element] or 0)
  elseif type.kind == "record" then
    scalars = 0
    local lines = listing.lines(type.fields, function(field)
      local line = descriptions.part(field.name, self:of(field.type), names:type(type), names:field(field, type))
      scalars = scalars + self.scalars[field.type]
      return line
    end)
    add(
      ".count = %dU, .parts = %s",
      #type.fields,
      self:table(names:private(type.name .. "_parts"), "detent_described_part", lines)
    )
  elseif type.kind == "enum" then
    local lines = listing.lines(type.members, function(member, place)
      return ("{%s, %s},"):format(text.string(member), text.number(types.number_at(type, place), types.i64))
    end)
    local members = self:table(names:private(type.name .. "_members"), "detent_enum_member", lines)
    add(".count = %dU, .members = %s", #type.members, members)
  elseif type.kind == "float" then
    add(".count = %dU", type.bits)
  end
  self.scalars[type] = scalars
  add(".scalars = %dU", scalars)
  return self:define(name, written, KINDS[type.kind], more)
end

return descriptions
