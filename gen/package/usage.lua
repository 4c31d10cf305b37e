-- What an argparse parser accepts, as plain data. Only this module knows argparse's private fields.

local list = require("base.list")

---An argument or an option.
---@class UsageItem
---@field names string[] "-o" and "--output"; none for an argument
---@field value string? what it takes: "<dir>", or "speed|size"
---@field description string
---@field default string?
---@field is_required boolean
---@field repeats boolean

---@class Usage
---@field name string
---@field summary string
---@field description string
---@field arguments UsageItem[]
---@field options UsageItem[]
---@field commands Usage[]

---@param element any
---@return string?
local function value_of(element)
  if element._maxargs == 0 then
    return nil
  end
  return element._argname or element._choices and table.concat(element._choices, "|") or element:_get_default_argname()
end

---@param element any
---@return UsageItem?
local function item_of(element)
  if element._hidden then
    return nil
  end
  return {
    names = element._public_aliases or {},
    value = value_of(element),
    description = element._description or "",
    default = type(element._default) == "string" and element._default or nil,
    is_required = element._mincount > 0 and element._minargs > 0 and not element._default,
    repeats = element._maxargs > 1 or element._maxcount > 1 and not element._overwrite,
  }
end

local usage = {}

---@param parser any or one of its commands
---@return Usage
function usage.of(parser)
  return {
    name = parser._name,
    summary = parser._summary or parser._description,
    description = parser._description,
    arguments = list.map(parser._arguments, item_of),
    options = list.map(parser._options, item_of),
    commands = list.map(parser._commands, function(command)
      return not command._hidden and usage.of(command) or nil
    end),
  }
end

---Shells complete only an option's choices, which one that takes a list with commas cannot have while it parses.
---@param parser any
function usage.make_suggestions_choices(parser)
  for _, command in ipairs(parser._commands) do
    for _, option in ipairs(command._options) do
      option._choices = option._choices or option.suggestions
    end
  end
end

return usage
