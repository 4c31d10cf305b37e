-- The C that offers an event to a machine. On its way to the rows an event passes only the functions that have
-- something to do for this machine; c.api.events defines them.

local offering = {}

---The function that takes an event's number: it asks statuses and hosted machines first, if there are any.
---@param names Names
---@return string
function offering.first_stop(names)
  local uses = names.plan.uses
  return names:private((uses.blocks or uses.guests) and "offer" or "dispatch")
end

---The call that offers the local `message` or, in a machine without messages, the local `event`.
---@param names Names
---@return string
function offering.call(names)
  local uses = names.plan.uses
  if uses.args then
    return names:private("offer_message") .. "(m, message)"
  end
  return ("%s(m, %s)"):format(offering.first_stop(names), uses.messages and "message.event" or "event")
end

---The same for a `message` that has waited in the machine, which a recording has yet to be told of.
---@param names Names
---@return string
function offering.of_waiting(names)
  return names.plan.uses.trace and names:private("offer_recorded") .. "(m, message)" or offering.call(names)
end

---Whether offering an event can end in having no room to defer it.
---@param plan Plan
---@return boolean
function offering.may_lack_room(plan)
  return plan.uses.defer or plan.uses.guests
end

---The call that offers a raised or delayed `message`. It answers the outcome only to a machine with `always` rows.
---@param names Names
---@return string
function offering.delivery(names)
  if offering.may_lack_room(names.plan) then
    return names:private("deliver") .. "(m, message)"
  end
  return (names.plan.uses.always and "" or "(void)") .. offering.of_waiting(names)
end

return offering
