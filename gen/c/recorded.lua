-- With --trace: the lines that the machine's own code adds to a recording, around the user's C and hosted machines.

local list = require("base.list")

local recorded = {}

---The statement that adds a value to the open record.
---@param type Type
---@param code string
---@return string
function recorded.put(type, code)
  local form = type.kind == "enum" and "u32"
    or type.kind == "int" and (type.signed and "i" or "u") .. math.max(type.bits, 32)
    or type.kind == "float" and type.name
    or type.kind
  return ("detent_put_%s(m->trace.recorder, %s);"):format(form, code)
end

---@param names Names
---@param callee Function
---@return string statement that comes just before the call
function recorded.before_call(names, callee)
  local places = names:once("function places", names.plan, function()
    return list.places(names.plan.functions)
  end)
  return ("%s(m, %dU);"):format(names:private("record_hook"), places[callee] - 1)
end

---@param names Names
---@param type Type
---@return string name of the function that records an answer of this type
function recorded.answerer(names, type)
  return names:private("record_answer" .. (type.kind == "void" and "" or "_" .. type.name:match("%S+")))
end

---@param names Names
---@param callee Function
---@param answer? string
---@return string statement that comes just after the call
function recorded.after_call(names, callee, answer)
  return ("%s(m%s);"):format(recorded.answerer(names, callee.type), answer and ", " .. answer or "")
end

---@param names Names
---@param field Field that holds a hosted machine
---@return string statement that comes before a call that runs it
function recorded.lend(names, field)
  return ("detent_trace_lend(&m->%s.trace, &m->trace, %dU);"):format(names:path(field), field.recorded_offset)
end

return recorded
