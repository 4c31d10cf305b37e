-- What the page offers to change in a running program, and its params as a spec would declare them now.

local cells = require("pipeline.timelines.cells")
local commands = require("recording.commands")
local domain = require("base.domain")
local instances = require("model.instances")
local list = require("base.list")
local outline = require("view.outline")
local text = require("syntax.text")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

local controls = {}

local MOST_CHOICES = 256

---@param held Value
---@param type Type
---@return string
local function literal(held, type)
  return commands.literal(held, type) or wording.value(held, type)
end

---@param type Type
---@return boolean
local function can_be_given(type)
  return type.kind ~= "ptr" and type.kind ~= "str"
end

---@param type Type
---@param range? Domain
---@return string[]? literals all that it may be, if those are few and not a stretch of numbers
local function choices_of(type, range)
  local found = {}
  if type.kind == "bool" then
    return { "false", "true" }
  elseif type.kind ~= "enum" and not (type.kind == "int" and range and range[2]) then
    return nil
  end
  for _, interval in ipairs(range or domain.of_enum(type)) do
    for number = interval.low, interval.high do
      found[#found + 1] = literal(number, type)
      if #found > MOST_CHOICES then
        return nil
      end
    end
  end
  return found
end

---@param subject { name: string, type: Type, domain: Domain? }
---@param name? string
---@return table field
local function field_of(subject, name)
  local type, range = subject.type, subject.domain
  local first = range and not domain.contains(range, value.zero(type), type) and range[1].low or value.zero(type)
  return {
    name = name or text.name(subject.name),
    type = type.name .. (range and " in " .. domain.show(range, type) or ""),
    choices = choices_of(type, range),
    example = commands.whole(first, type, literal),
  }
end

---@param tunable Tunable
---@param held any
---@param machine Machine
---@return string
local function spell(tunable, held, machine)
  return tunable.is_duration and cells.of_param(held, tunable, machine) --[[@as string]]
    or commands.whole(held, tunable.type, literal)
end

---The type and the range as they are written, with their constants and durations.
---@param tunable Tunable
---@return string
local function signature(tunable)
  return tunable.written.source.text:sub(tunable.written.from, tunable.written.to):match("^[^:]*:%s*(.-)[%s=]*$")
end

---@param tunable Tunable
---@param machine Machine
---@return table field
local function param_field(tunable, machine)
  local field, range, type = field_of(tunable, tuning.name(machine, tunable)), tunable.domain, tunable.type
  field.type, field.unit = signature(tunable), tunable.is_duration and type.kind == "int" and machine.clock or nil
  -- A slider's numbers are doubles.
  local function is_exact(number)
    return math.abs(number + 0.0) < 2 ^ 53 and (number >= 0 or type ~= types.u64)
  end
  if range and not range[2] and not field.choices and is_exact(range[1].low) and is_exact(range[1].high) then
    field.low, field.high = tonumber(literal(range[1].low, type)), tonumber(literal(range[1].high, type))
    field.is_whole = type.kind == "int"
  end
  return field
end

---@param machine Machine
---@return table
local function offers_of(machine)
  local variables = list.map(machine.root.vars, function(var)
    return can_be_given(var.type) and field_of(var) or nil
  end)
  local events = list.map(machine.events, function(event)
    local params = list.map(event.params, function(param)
      return can_be_given(param.type) and field_of(param) or { name = param.name, choices = { "null" } }
    end)
    return not event.route and { name = text.name(event.name), params = params } or nil
  end)
  return { variables = variables, events = events }
end

---@param machine Machine the outermost
---@param parties Party[]
---@return table
function controls.of(machine, parties)
  local ways = {}
  for _, party in ipairs(parties) do
    local prefix = instances.prefix(party)
    ways[party.number + 1] = { prefix = prefix, hears = prefix and not (party.outer and party.outer.outer) or false }
  end
  local params = list.map(tuning.within(machine), function(tunable)
    return param_field(tunable, machine)
  end)
  return { params = params, machines = list.map(outline.machines(machine), offers_of), ways = ways }
end

---@param machine Machine the outermost
---@param held table<Tunable, any> those that are known
---@return table[] settings one for each param
function controls.settings(machine, held)
  return list.map(tuning.within(machine), function(tunable)
    local now = held[tunable]
    if now == nil then
      return { text = "" }
    end
    local spelt = spell(tunable, now, machine)
    local is_tuned = spelt ~= spell(tunable, tunable.initial.value, machine)
    return {
      text = spelt,
      number = math.type(now) and tonumber(literal(now, tunable.type)) or nil,
      place = tunable.owner and "machine " .. tunable.owner.name or tunable.span.source.path,
      line = is_tuned and ("param %s: %s = %s"):format(tunable.name, signature(tunable), spelt) or nil,
    }
  end)
end

return controls
