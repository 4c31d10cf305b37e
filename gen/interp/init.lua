-- The interpreter: the reference for what a machine means. It offers the calls of the generated C.
-- It walks the checked hierarchy and shares no lowering with the C, so their agreement is evidence.

local deadline = require("interp.deadline")
local enter = require("interp.enter")
local eval = require("interp.eval")
local events = require("interp.events")
local instance = require("interp.instance")
local leave = require("interp.leave")
local list = require("base.list")
local members = require("interp.members")
local move = require("interp.move")
local places = require("interp.places")
local restore = require("interp.restore")
local tick = require("interp.tick")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")

---@class Interpreter: Instance
local Interpreter = setmetatable({}, { __index = instance.methods })
Interpreter.__index = Interpreter

---@param machine Machine
---@param environment Environment
---@return Interpreter
function Interpreter.spawn(machine, environment)
  local self = setmetatable(instance.new(machine, environment), Interpreter) --[[@as Interpreter]]
  members.create_all(self)
  return self
end

---Runs a step of the machine, which a fault may cut short.
---@param step fun(self: Interpreter, ...: any)
---@param ... any
function Interpreter:perform(step, ...)
  local was_busy = self.is_busy
  self.is_busy = true
  local ok, problem = xpcall(step, function(thrown)
    return thrown == instance.STOP and thrown or debug.traceback(thrown, 2)
  end, self, ...)
  self.is_busy = was_busy
  places.hand_out_all()
  if not ok and problem ~= instance.STOP then
    error(problem, 0)
  end
end

function Interpreter:stop()
  if self.is_busy then
    return self:report_fault("reentry")
  elseif self.active[self.machine.root] and self.result ~= types.results.faulted then
    self:perform(function()
      leave.inside(self, self.machine.root)
      leave.one(self, self.machine.root)
    end)
  end
  if self.result ~= types.results.faulted then
    self:clear()
    self.statuses = {}
  end
end

function Interpreter:start()
  if self.is_busy then
    return self:report_fault("reentry")
  elseif self:is_running() then
    return
  elseif self.active[self.machine.root] or self.result == types.results.faulted then
    self:stop()
    self.statuses = {}
  end
  self:clear()
  self.result, self.fault_reason = types.results.running, nil
  self:perform(function()
    enter.one(self, self.machine.root, 0)
    enter.inside(self, self.machine.root, {})
    move.conclude(self)
    events.settle(self, true)
    members.hear_all(self)
    members.deliver(self)
  end)
end

---@param event Event
---@param args? Value[] zeros if absent
---@return Outcome
function Interpreter:send(event, args)
  local message = { event = event, args = args or {} }
  for index = #message.args + 1, #event.params do
    message.args[index] = value.blank(event.params[index].type)
  end
  local progress = { outcome = "ignored" }
  if self:is_running() and self.is_busy then
    self:perform(self.enqueue, "queue", message)
    return self:is_running() and "queued" or "full"
  elseif self:is_running() then
    self:perform(function()
      local outcome, must_store = events.offer(self, message, progress)
      progress.outcome = outcome
      if must_store and #self.deferred >= self.machine.limits.queue then
        progress.outcome = "full"
      elseif must_store then
        self:enqueue("deferred", message)
      end
      events.settle(self, outcome == "handled")
      members.deliver(self)
    end)
  end
  return progress.outcome
end

---Sends a member an event from outside. Only one instance, of a machine at rest, has an outcome of its own to give.
---@param member Member
---@param index? integer each instance, if absent
---@param event Event
---@param args Value[] zeros if there are none
---@return Outcome
function Interpreter:send_to(member, index, event, args)
  local message = { member = member, index = not member.is_array and 0 or index, event = event, args = args }
  for place = #args + 1, #event.params do
    args[place] = value.blank(event.params[place].type)
  end
  local progress, is_at_rest = { outcome = "ignored" }, not self.is_busy
  if self:is_running() then
    self:perform(function()
      if is_at_rest and message.index then
        members.give(self, message, message.index, progress)
      else
        progress.outcome = "full"
        self:post(message)
        progress.outcome = "queued"
      end
      if is_at_rest then
        members.deliver(self)
      end
    end)
  end
  return progress.outcome
end

---The event that the innermost active `map` gives an input.
---@param input Named
---@return Event?
function Interpreter:mapped(input)
  local function search(state)
    for _, child in ipairs(self:active_children(state)) do
      local event = search(child)
      if event then
        return event
      end
    end
    local map = list.find(state.maps, function(each)
      return each.input == input
    end)
    return map and map.event
  end
  return self.active[self.machine.root] and search(self.machine.root)
end

---@param input Named
---@return Outcome
function Interpreter:input(input)
  local event = self:mapped(input)
  self:observe({ what = "input", input = input, event = event })
  return event and self:send(event) or "ignored"
end

---@param time integer
function Interpreter:tick(time)
  if self.is_busy then
    self:report_fault("reentry")
  elseif self:is_running() then
    self:perform(function()
      tick.run(self, time)
      members.tick(self, time)
      members.deliver(self)
    end)
  end
end

---@param state State
---@param how? How
---@return Outcome
function Interpreter:request(state, how)
  if not self:is_running() then
    return "ignored"
  end
  self:observe({ what = "request", state = state, how = how })
  self:perform(self.enqueue, "requests", { state = state, how = how })
  return self:is_running() and "queued" or "full"
end

---Applies or clears a status from outside.
---@param status Status
---@param is_on boolean
function Interpreter:set_status(status, is_on)
  if not is_on then
    self:end_status(status)
  elseif self.result ~= types.results.faulted then
    local is_at_rest = self:is_running() and not self.is_busy
    local is_busy = is_at_rest or self.is_busy
    -- The duration may call a hook, whose sends wait for the end of this call.
    self:perform(function()
      self.is_busy = is_busy
      self:apply(status)
      if is_at_rest then
        events.settle(self, false)
        members.deliver(self)
      end
    end)
  end
end

---Whether the event is not blocked, and an active state or a hosted machine has a row for it.
---@param event Event
---@return boolean
function Interpreter:can(event)
  if not self:is_running() or events.blocker(self, event) then
    return false
  end
  for _, state in ipairs(self:active_states()) do
    for _, row in ipairs(list.join(state.any_rows, state.rows)) do
      if events.takes(row, event) then
        return true
      end
    end
  end
  return list.find(events.guests(self, event), function(guest)
    return guest.child:can(guest.event)
  end) ~= nil
end

Interpreter.next_deadline, Interpreter.restore = deadline, restore

---@param machine Machine
---@param environment Environment
---@return Interpreter
local function outermost(machine, environment)
  return Interpreter.spawn(machine, list.with(environment, { params = tuning.defaults(machine) }))
end

return { new = outermost, evaluate = eval.value, look = eval.look }
