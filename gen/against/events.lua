-- The events that may wait in an old save, and whether they would still be understood.

local catalogue = require("c.snapshot.catalogue")
local list = require("base.list")
local stmt = require("base.stmt")
local values = require("against.values")

---@param plan Plan
---@return Trigger[]
local function may_wait(plan)
  local waits = {}
  local function note(node)
    if node.tag == "raise" then
      waits[node.event] = true
    end
  end
  for _, proc in ipairs(plan.procs) do
    stmt.each(proc.body, note)
  end
  for _, rule in ipairs(plan.rules) do
    stmt.each(rule.action, note)
    for _, trigger in ipairs(rule.kind == "defer" and rule.triggers or {}) do
      waits[trigger] = true
    end
  end
  -- A hook may send any event, which stays in the queue if the machine then ends.
  return list.filter(list.join(plan.events, plan.completions), function(trigger)
    local is_raised_for_guest = trigger.route and trigger.route.guest and trigger.route.is_taken
    return waits[trigger] or is_raised_for_guest or plan.uses.reentrant
  end)
end

---An output that waits in an owner says which instance it came from.
---@param self Comparison
---@param event Trigger
local function check_instance(self, event)
  local was, now = event.route, self.successor[event].route
  if was and was.index and now and now.index and now.member.count < was.member.count then
    local name = self.successor[event].name
    self:refuses(now.member.span, "if '%s' waits from an instance after the first %d", name, now.member.count)
  end
end

---@param self Comparison whose states are matched
return function(self)
  local old, new = self.old.plan, self.new.plan
  if not (self.old.saved.catalogue.by_key[catalogue.EVENTS] and self.new.saved.catalogue.by_key[catalogue.EVENTS]) then
    return -- nothing could wait, or the queues are reported as gone
  end
  local heirs = self:guess(self:match(catalogue.EVENTS, list.join(old.events, old.completions)), new.events, {
    function(event)
      return event.kind == "event" and not event.route and #event.params
    end,
  })
  for _, trigger in ipairs(may_wait(old)) do
    local state = trigger.state and self.successor[trigger.state]
    if self.successor[trigger] then
      values.check_parameters(self, trigger)
      check_instance(self, trigger)
    elseif state then
      self:refuses(state.span, "if the machine had ended before it took the completion of '%s'", state.name)
    elseif not trigger.state then
      self:gone(self.refuses, ("if the event '%s' waits, which is gone"):format(trigger.name), trigger, heirs[trigger])
    end
  end
end
