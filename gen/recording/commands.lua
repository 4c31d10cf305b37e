-- Spells the calls of a recording as the commands of a script.

local instances = require("model.instances")
local list = require("base.list")
local pointees = require("script.pointees")
local scalars = require("model.scalars")
local text = require("syntax.text")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

local commands = {}

local NOT_FINITE = { nan = "0.0 / 0.0", inf = "1.0 / 0.0", ["-inf"] = "-1.0 / 0.0" }
local MOST_IN_BRIEF = 4

---@alias ShowValue fun(held: Value, type: Type): string

---A scalar as a script has to write it.
---@param held Value
---@param type Type
---@return string? literal nil if the language has none
function commands.literal(held, type)
  local shown = wording.value(held, type)
  if
    type.kind == "enum" and not types.member_of(type, held --[[@as integer]])
  then
    return nil
  elseif type.kind == "float" and NOT_FINITE[shown] then
    return ("%s(%s)"):format(type.name, NOT_FINITE[shown])
  end
  return type.kind == "int" and type.signed and held == math.mininteger and "-9223372036854775807 - 1" or shown
end

---Any value in full, without the parts that a literal need not give.
---@param held any
---@param type Type
---@param show ShowValue for its scalars
---@return string
function commands.whole(held, type, show)
  if not type.is_data then
    return show(held, type)
  end
  local parts, zero, last = {}, value.zero(type), #held
  while type.element and last > 1 and value.is_same(held[last], zero[last], type.element) do
    last = last - 1
  end
  for place = 1, last do
    local own, field = types.part(type, place), type.fields and type.fields[place]
    if not (field and value.is_same(held[place], zero[place], own)) then
      parts[#parts + 1] = (field and field.name .. " = " or "") .. commands.whole(held[place], own, show)
    end
  end
  return (type.element and "[%s]" or type.name .. "(%s)"):format(table.concat(parts, ", "))
end

---@param record TraceRecord|RecordedCall about a variable or a numbered struct
---@return string name which for a `set` leads from its `from`, or else from the outermost machine
---@return Type
function commands.subject(record)
  if record.tunable then
    return tuning.name(record.of.machine, record.tunable), record.tunable.type
  end
  local struct, way = record.struct, record.tag and record.of and instances.prefix(record.of, record.from)
  return struct and pointees.key(struct) or (way or "") .. record.var.name, (struct or record.var).type
end

---@param record TraceRecord of what C wrote, or the machine found behind a pointer
---@param from? Party whose `set` it is to be
---@return RecordedCall
function commands.setting(record, from)
  local call = { tag = "set", var = record.var, tunable = record.tunable, struct = record.struct, value = record.value }
  call.first, call.values, call.of, call.from = record.first, record.values, record.of, from
  return call --[[@as RecordedCall]]
end

---"PLACE = VALUE" for each part that a record gives a value. Neighbours in an array are one part.
---@param record TraceRecord|RecordedCall
---@param show ShowValue
---@return string[]
function commands.assignments(record, show)
  local found, index, name, type = {}, 1, commands.subject(record)
  if not record.values then
    return { ("%s = %s"):format(name, show(record.value, type)) }
  end
  while index <= #record.values do
    local scalar = scalars.at(type, record.first + index - 1) --[[@as Scalar]]
    local path = scalar.path
    local place = path[#path]
    local count = math.min((scalar.holder.count or place) - place, #record.values - index) + 1
    if count == 1 then
      found[#found + 1] = ("%s%s = %s"):format(name, scalars.spell(type, path), show(record.values[index], scalar.type))
    else
      local stretch = count < scalar.holder.count and ("[%d..%d]"):format(place - 1, place + count - 2) or ""
      local held = show(table.move(record.values, index, index + count - 1, 1, {}), types.array(scalar.type, count))
      found[#found + 1] = ("%s%s%s = %s"):format(name, scalars.spell(type, path, #path - 1), stretch, held)
    end
    index = index + count
  end
  return found
end

---The same on one line, for people to read.
---@param record TraceRecord|RecordedCall
---@return string
function commands.changes(record)
  local all = commands.assignments(record, wording.value)
  local rest = all[MOST_IN_BRIEF + 1] and (", and %d more"):format(#all - MOST_IN_BRIEF) or ""
  return table.concat(all, ", ", 1, math.min(#all, MOST_IN_BRIEF)) .. rest
end

---Without arguments it gets zeros, which an enum may have no member for.
---@param event Event|Output
---@param args Value[]
---@param show ShowValue
---@return string
function commands.event(event, args, show)
  local has_no_literal = false
  for place, param in ipairs(event.params) do
    if show == wording.value or not value.is_same(args[place], value.blank(param.type), param.type) then
      return wording.event(event, args, show)
    end
    has_no_literal = has_no_literal or not value.is_same(value.blank(param.type), value.zero(param.type), param.type)
  end
  return has_no_literal and text.name(event.name) or wording.event(event, args, show)
end

---@param call RecordedCall
---@param machine Machine
---@param show ShowValue
---@param separator? string between several commands
---@return string
function commands.text(call, machine, show, separator)
  if call.tag == "set" then
    return "set " .. table.concat(commands.assignments(call, show), (separator or "\n") .. "set ")
  elseif call.tag == "send" then
    local recipient = call.member and instances.name(call.member, call.index) .. "." or ""
    return "send " .. recipient .. commands.event(call.event, call.values, show)
  elseif call.tag == "tick" then
    return call.value == 0 and "tick" or ("tick %d%s"):format(call.value, machine.clock)
  elseif call.tag == "begin" then
    return call.is_fresh and "recording begins" or "recording begins, on an instance that has already run"
  elseif call.tag == "refused" then
    return call.name .. " with a number out of range"
  end
  local operand = call.subject and text.name(call.subject.name) or call.value
  return table.concat(list.join({ call.tag, call.how }, { operand }), " ")
end

---A call on one line, for people to read.
---@param call RecordedCall
---@param machine Machine
---@return string
function commands.brief(call, machine)
  if call.tag == "take" then
    return "take -> " .. wording.event(call.output, call.values)
  end
  return call.tag == "set" and "set " .. commands.changes(call) or commands.text(call, machine, wording.value)
end

return commands
