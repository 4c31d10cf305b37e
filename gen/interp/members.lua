-- A machine's members in the interpreter: starting, ticking and stopping them, their messages, and their outputs.

local evaluate = require("interp.eval").value
local instance = require("interp.instance")
local list = require("base.list")
local types = require("base.types")

local RUNNING, FAULTED = types.results.running, types.results.faulted

---What waits to be delivered: an event for one instance or for each, or a spawning.
---@class MemberMessage
---@field member Member
---@field index? integer from 0
---@field event? Event
---@field spawning? Spawning
---@field args Value[]

local members = {}

---Offering an event and settling: `interp.events` puts itself here, since each of the two needs the other.
---@type table
members.events = nil

---@param self Interpreter
---@param member Member
---@param index integer
---@return Interpreter
local function create(self, member, index)
  self.members[member][index + 1] = self.spawn(member.machine, {
    call = self.environment.call,
    params = self.params,
    observe = function(happening)
      self:observe({ what = "owned", member = member, index = index, happening = happening })
    end,
  })
  return self.members[member][index + 1]
end

---@param self Interpreter
function members.create_all(self)
  for _, member in ipairs(self.machine.members) do
    self.members[member] = {}
    for index = 0, member.count - 1 do
      create(self, member, index)
    end
  end
end

---A member's hook may have faulted its owner.
---@param self Instance
local function stop_if_faulted(self)
  if self.result == FAULTED then
    error(instance.STOP)
  end
end

---@param self Interpreter
---@param member Member
---@param index integer
---@param message? MemberMessage that spawns it
local function launch(self, member, index, message)
  local child = message and create(self, member, index) or self.members[member][index + 1]
  local function bind(bindings)
    for _, binding in ipairs(bindings) do
      self.locals[member.number] = index
      child.values[binding.var] = evaluate(self, binding.value)
    end
  end
  bind(member.bindings)
  if message then
    for place, var in ipairs(message.spawning.given) do
      child.values[var] = message.args[place]
    end
    bind(message.spawning.late)
  end
  child.authority = self.authority and member.machine.named.authority[self.authority.name] or child.authority
  child.random = member.machine.is_random and self:draw() or child.random
  child:start()
  stop_if_faulted(self)
end

---@param self Interpreter
function members.start(self)
  for _, member in ipairs(self.machine.members) do
    for index = 0, member.is_spawned and -1 or member.count - 1 do
      launch(self, member, index)
    end
  end
end

---@param self Interpreter
function members.stop(self)
  for _, member in ipairs(list.reversed(self.machine.members)) do
    for _, child in ipairs(list.reversed(self.members[member])) do
      if child:is_running() or not member.is_spawned and child.result ~= FAULTED then
        child:stop()
        stop_if_faulted(self)
        if child.result == FAULTED then
          self:fault("hosted")
        end
      end
    end
  end
end

---@param self Interpreter
---@param route? Event
---@param args Value[]
---@param index? integer
---@return boolean is_taken
local function offer(self, route, args, index)
  if not (route and self:is_running()) then
    return true
  end
  args = list.join(args, { route.route.index and index })
  local outcome = members.events.deliver(self, { event = route, args = args })
  members.events.settle(self, outcome == "handled")
  return outcome == "handled" or outcome == "deferred"
end

---Offers what an instance that was running has to say.
---@param self Interpreter
---@param member Member
---@param index integer
local function hear(self, member, index)
  local child = self.members[member][index + 1]
  for _, output in ipairs(child:take_outputs()) do
    offer(self, member.routes[output.output], output.args, index)
  end
  if child.result ~= RUNNING then
    local is_taken = offer(self, member.routes[child.result == FAULTED and "faulted" or "ended"], {}, index)
    if child.result == FAULTED and not is_taken then
      self:fault("hosted")
    end
  end
end

---What the hooks of a member sent to its owner comes before the member's outputs.
---@param self Interpreter
local function after_call(self)
  stop_if_faulted(self)
  members.events.settle(self, false)
end

---@param self Interpreter that has just started
function members.hear_all(self)
  for _, member in ipairs(self.machine.members) do
    for index = 0, member.is_spawned and -1 or member.count - 1 do
      hear(self, member, index)
    end
  end
end

---@param self Interpreter
---@param time integer
function members.tick(self, time)
  for _, member in ipairs(self.machine.members) do
    for place, child in ipairs(self.members[member]) do
      if self:is_running() and child:is_running() then
        child:tick(time)
        after_call(self)
        hear(self, member, place - 1)
      end
    end
  end
end

---@param self Interpreter
---@param message MemberMessage
---@param index integer
---@param progress? { outcome: Outcome } is told what the member made of it
function members.give(self, message, index, progress)
  local child = self.members[message.member][index + 1]
  if not child:is_running() then
    return self:observe({ what = "dropped", message = message, index = index })
  end
  local outcome = child:send(message.event, list.join(message.args));
  (progress or {}).outcome = outcome
  after_call(self)
  if outcome == "full" then
    self:fault("queue")
  end
  hear(self, message.member, index)
end

---@param self Interpreter
---@param message MemberMessage
local function spawn(self, message)
  local member = message.member
  for place, child in ipairs(self.members[member]) do
    if not child:is_running() then
      self:observe({ what = "spawned", member = member, index = place - 1 })
      launch(self, member, place - 1, message)
      after_call(self)
      return hear(self, member, place - 1)
    end
  end
  offer(self, member.routes.full, {})
end

---Delivers the messages, oldest first. A machine that has ended still does.
---@param self Interpreter
function members.deliver(self)
  local budget = self.machine.limits.exchanges
  while self.messages[1] do
    budget = budget - 1
    if budget < 0 then
      self:fault("steps")
    end
    local message = table.remove(self.messages, 1) ---@type MemberMessage
    self:observe({ what = "delivering", message = message })
    if message.spawning then
      spawn(self, message)
    end
    for index = message.index or 0, message.spawning and -1 or message.index or message.member.count - 1 do
      members.give(self, message, index)
    end
  end
end

return members
