-- The body of the function by which a link sends a machine, or one of its members, an event.

local list = require("base.list")

local TYPED = [=[
if (errand->member == ${member}U && errand->event == ${event}) {
  ${declarations}
  return ${reads} &&
         ${call}, ${arguments}) != DETENT_REFUSED;
}
]=]

local PLAIN = [=[
if (errand->member == ${member}U && errand->event < ${count}U) {
  return ${call}, (${type})errand->event) != DETENT_REFUSED;
}
]=]

---@param described Descriptions
---@param theirs Names of the machine that has the event
---@param event Trigger
---@param values table<string, any>
---@return string
local function typed(described, theirs, event, values)
  local names, arguments, declarations, reads = described.names, {}, {}, {}
  for place, param in ipairs(event.params) do
    local name = names:local_name("argument_" .. place, "argument " .. place)
    arguments[place], declarations[place] = name, theirs:declaration(param.type, name) .. ";"
    reads[place] = ("errand->read(errand->context, %s, &%s, sizeof %s)"):format(described:of(param.type), name, name)
  end
  return names:snippet(
    TYPED,
    list.with(values, {
      event = theirs:trigger(event),
      declarations = table.concat(declarations, "\n"),
      reads = table.concat(reads, " &&\n       "),
      arguments = table.concat(arguments, ", "),
    })
  )
end

---@param plan Plan
---@return integer count of the events that are no outputs of other machines, which come last
local function own_events(plan)
  return #list.filter(plan.events, function(event)
    return not event.route
  end)
end

---@param described Descriptions
---@return string
return function(described)
  local names, with_arguments, without = described.names, {}, {}
  local function add(proc, member, event)
    local plan, has_index = member and member.plan or names.plan, member and member.is_array
    local call = ("%s(m%s"):format(names:proc(proc), has_index and ", errand->index" or "")
    local values = { member = member and member.index or 0, call = call, count = own_events(plan) }
    if event then
      with_arguments[#with_arguments + 1] = typed(described, names:of(plan), event, values)
    elseif values.count > 0 then
      without[#without + 1] = names:snippet(PLAIN, list.with(values, { type = names:type(plan.types.event) }))
    end
  end
  for _, proc in ipairs(names.plan.roots) do
    if proc.event or proc == names.plan.calls.send or proc.member and proc.params[1] then
      add(proc, proc.member, proc.event or proc.sent)
    end
  end
  local unused = not without[1] and { "(void)m;", "(void)errand;" }
  return table.concat(list.join(unused, with_arguments, without, { "return false;" }), "\n")
end
