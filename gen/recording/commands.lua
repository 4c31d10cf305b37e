-- Spells the calls of a recording as the commands of a script.

local list = require("base.list")
local text = require("syntax.text")
local value = require("base.value")

local commands = {}

local NOT_FINITE = { nan = "0.0 / 0.0", inf = "1.0 / 0.0", ["-inf"] = "-1.0 / 0.0" }

---@alias ShowValue fun(held: Value, type: Type): string

---A value as a script has to write it.
---@param held Value
---@param type Type
---@return string? literal nil if the language has none
function commands.literal(held, type)
  local shown = value.show(held, type)
  if type.kind == "enum" and not type.members[held + 1] then
    return nil
  elseif type.kind == "float" and NOT_FINITE[shown] then
    return ("%s(%s)"):format(type.name, NOT_FINITE[shown])
  end
  return type.kind == "int" and type.signed and held == math.mininteger and "-9223372036854775807 - 1" or shown
end

---@param event Event
---@param args Value[]
---@param show ShowValue
---@return string
function commands.message(event, args, show)
  local shown = list.map(event.params, function(param, index)
    return show(args[index], param.type)
  end)
  return text.name(event.name) .. (shown[1] and "(" .. table.concat(shown, ", ") .. ")" or "")
end

---@param call RecordedCall
---@param machine Machine
---@param show ShowValue
---@return string
function commands.text(call, machine, show)
  if call.tag == "set" then
    return ("set %s = %s"):format(call.var.name, show(call.value, call.var.type))
  elseif call.tag == "send" then
    return "send " .. commands.message(call.event, call.values, show)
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

return commands
