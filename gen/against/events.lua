-- The events that may wait in an old save, and whether they would still be understood.

local catalogue = require("c.snapshot.catalogue")
local comparison = require("against.comparison")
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
    return waits[trigger] or plan.uses.reentrant
  end)
end

---@param self Comparison
---@param event Trigger
---@param saved_of table<Parameter, SavedParameter>
local function check_parameters(self, event, saved_of)
  local now = self.successor[event]
  local params = list.filter(event.params, function(param)
    return saved_of[param]
  end)
  local heirs = self:guess(self:match(self.new.saved.keys[now], params), now.params, { comparison.anything })
  for _, param in ipairs(params) do
    local successor = self.successor[param]
    if saved_of[successor] and self.predecessor[successor] == param then
      values.check(self, saved_of[param], saved_of[successor])
    else
      self:gone(self.loses, ("the parameter '%s' of a waiting '%s'"):format(param.name, now.name), param, heirs[param])
    end
  end
end

---@param self Comparison whose states are matched
return function(self)
  local old, new, saved_of = self.old.plan, self.new.plan, {}
  if not (self.old.saved.catalogue.by_key[catalogue.EVENTS] and self.new.saved.catalogue.by_key[catalogue.EVENTS]) then
    return -- nothing could wait, or the queues are reported as gone
  end
  for _, saved in ipairs(list.join(self.old.saved.params, self.new.saved.params)) do
    saved_of[saved.param] = saved
  end
  local heirs = self:guess(self:match(catalogue.EVENTS, list.join(old.events, old.completions)), new.events, {
    function(event)
      return event.kind == "event" and #event.params
    end,
  })
  for _, trigger in ipairs(may_wait(old)) do
    local state = trigger.state and self.successor[trigger.state]
    if self.successor[trigger] then
      check_parameters(self, trigger, saved_of)
    elseif state then
      self:refuses(state.span, "if the machine had ended before it took the completion of '%s'", state.name)
    elseif not trigger.state then
      self:gone(self.refuses, ("if the event '%s' waits, which is gone"):format(trigger.name), trigger, heirs[trigger])
    end
  end
end
