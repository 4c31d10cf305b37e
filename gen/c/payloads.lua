-- The arguments of events in C: the calls that take them, and the messages that carry them.

local list = require("base.list")

local payloads = {}

---The events that have parameters, and so a call of their own beside `send` and `post`.
---@param plan Plan
---@return Trigger[]
function payloads.events(plan)
  return list.filter(plan.events, function(event)
    return event.params[1] and not event.route
  end)
end

---The name and the parameters of such a call.
---@param names Names
---@param verb string
---@param event Trigger
---@param first string a template for the parameters that come before the event's
---@param is_defined? boolean
---@return string
function payloads.head(names, verb, event, first, is_defined)
  local name, params =
    names:declared(verb .. "_%s", "event", event), names:parameters(event.params, names:snippet(first))
  return ("%s(%s)"):format(is_defined and names:exported(name) or name, params)
end

---What such a call passes on.
---@param names Names
---@param event Trigger
---@return string[]
function payloads.arguments(names, event)
  return list.map(event.params, function(param)
    return names:parameter(param, event.params)
  end)
end

---A message, as a compound literal.
---@param names Names
---@param event Trigger
---@param args string[]
---@return string
function payloads.message(names, event, args)
  local payload = args[1]
    and (", .args.%s = {%s}"):format(names:member(event.payload, "args"), table.concat(args, ", "))
  return ("(%s){.event = %s%s}"):format(names:public("message"), names:trigger(event), payload or "")
end

return payloads
