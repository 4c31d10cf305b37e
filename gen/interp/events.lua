-- Offering an event to a machine, and running to completion, in the interpreter.

local enter = require("interp.enter")
local list = require("base.list")
local machine_model = require("model.machine")
local members = require("interp.members")
local move = require("interp.move")
local scan = require("interp.scan")
local work = require("interp.work")

---@alias Outcome "handled"|"ignored"|"blocked"|"deferred"|"queued"|"full"

local events = {}

---@param self Instance
---@param event Event
---@return Status?
function events.blocker(self, event)
  return list.find(event.blockers, function(status)
    return self.statuses[status]
  end)
end

---@param row Row
---@param event Event
---@return boolean
function events.takes(row, event)
  return row.wildcard or list.index(row.events, event) ~= nil
end

---Each active hosted machine that declares the event, with its own event of that name.
---@param self Instance
---@param event Event
---@return { child: Interpreter, event: Event }[]
function events.guests(self, event)
  return list.map(self:active_states(), function(state)
    local child = self.activations[state].child
    local own = child and machine_model.shared_event(child.machine, event)
    return own and { child = child, event = own }
  end)
end

local KEEPING = { handled = 3, deferred = 2, full = 1 }

---@param self Instance
---@param message Message
---@return Outcome? outcome if a hosted machine keeps the event
local function offer_to_guests(self, message)
  local kept = nil
  for _, guest in ipairs(events.guests(self, message.event)) do
    local outcome = guest.child:send(guest.event, message.args)
    work.hear(self, guest.child)
    kept = (KEEPING[outcome] or 0) > (KEEPING[kept] or 0) and outcome or kept
  end
  return kept
end

---@param self Instance
---@param state State
---@return Scan
local function completion_rules(self, state)
  return {
    is_armed = function(row)
      return row.owner == state and row.trigger == "finish" and row.results[enter.finished(self, state) or false]
    end,
  }
end

---@param row Row
---@return boolean?
local function continues(row)
  return row.continues
end

---Offers one event or completion to the rows.
---@param self Interpreter
---@param message Message
---@param progress? { outcome: Outcome } is told as soon as a row fires, in case it then faults
---@param origin? "raised"|"delayed"|"deferred"|"output" absent for an event from outside
---@return Outcome outcome
---@return boolean? must_store whether this machine, not a hosted one, defers it
function events.offer(self, message, progress, origin)
  local event, rules, has_rows = message.event, nil, false
  if event then
    self:observe({ what = "event", event = event, args = message.args, origin = origin })
    local blocker = events.blocker(self, event)
    if blocker then
      self:observe({ what = "blocked", event = event, status = blocker })
      return "blocked"
    end
    local kept = offer_to_guests(self, message)
    if kept then
      return kept
    end
    for index, param in ipairs(event.params) do
      self.values[param] = message.args[index]
    end
    rules = {
      is_armed = function(row)
        local takes = events.takes(row, event)
        has_rows = has_rows or takes
        return takes
      end,
      defers = function(state)
        local defers = list.index(state.defers, event)
        if defers then
          self:observe({ what = "deferred", event = event, state = state })
        end
        return defers
      end,
    }
  else
    self:observe({ what = "finished", state = message.finished })
  end
  local has_matched = false
  local function take(choices)
    if not has_matched then
      has_matched = true
      if progress then
        progress.outcome = "handled"
      end
      for _, status in ipairs(event and event.applies or {}) do
        self:apply(status)
      end
    end
    move.take(self, choices)
  end
  rules = rules or completion_rules(self, message.finished)
  rules.runs_at_once = continues
  function rules.run(choice)
    take({ choice })
  end
  local choices, is_deferred = scan.choose(self, rules)
  if #choices == 0 and (is_deferred or not has_matched) then
    if event and not is_deferred then
      self:observe({ what = "ignored", event = event, has_rows = has_rows })
    end
    return is_deferred and "deferred" or "ignored", is_deferred
  end
  take(choices)
  return "handled"
end

---Offers an event that comes from inside, for which having no room is a fault.
---@param self Interpreter
---@param message Message
---@return Outcome
function events.deliver(self, message)
  local outcome, must_store = events.offer(
    self,
    message,
    nil,
    message.left and "delayed" or message.event and message.event.route and "output" or "raised"
  )
  if outcome == "full" then
    self:fault("queue")
  elseif must_store then
    self:enqueue("deferred", { event = message.event, args = message.args })
  end
  return outcome
end

local ALWAYS = {
  is_armed = function(row)
    return row.trigger == "always"
  end,
}

---@param self Interpreter
local function follow_always_rows(self)
  local steps = 0
  while self:is_running() do
    local choices = scan.choose(self, ALWAYS)
    if #choices == 0 then
      return
    end
    move.take(self, choices)
    steps = steps + 1
    if steps > self.machine.limits.steps and self:is_running() then
      self:fault("steps")
    end
  end
end

---Runs to completion: `always` rows, then queued events, then, after a change of state, deferred ones.
---@param self Interpreter
---@param has_fired boolean whether `always` rows are due
function events.settle(self, has_fired)
  local budget, recalled = self.machine.limits.steps + self.machine.limits.queue, math.huge
  while true do
    if has_fired then
      follow_always_rows(self)
    end
    if self.has_moved then
      self.has_moved, recalled = false, 1
    end
    if not self:is_running() then
      return
    elseif self.queue[1] then
      budget = budget - 1
      if budget < 0 then
        self:fault("steps")
      end
      has_fired = events.deliver(self, table.remove(self.queue, 1)) == "handled"
    elseif self.deferred[recalled] then
      local outcome, must_store = events.offer(self, self.deferred[recalled], nil, "deferred")
      if must_store or outcome == "full" then
        recalled = recalled + 1
      else
        table.remove(self.deferred, recalled --[[@as integer]])
      end
      has_fired = outcome == "handled"
    else
      return
    end
  end
end

members.events = events

return events
