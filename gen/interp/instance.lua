-- The data of one running machine in the interpreter, and the smallest operations on it.

local evaluate = require("interp.eval").value
local list = require("base.list")
local machine_model = require("model.machine")
local types = require("base.types")
local value = require("base.value")

---What a state holds from its entry to its exit.
---@class Activation
---@field elapsed integer
---@field timers table<Row, { period: integer, clock: integer, fired: boolean? }>
---@field result integer of its work
---@field running? WorkNode the task or wait that last answered "running"
---@field wait_left integer
---@field child? Interpreter
---@field child_time integer that has passed, and that the hosted machine has yet to be given
---@field is_fresh boolean entered since this tick's opening scan began
---@field ran table<Row, boolean> rows without a target that have run in this tick
---@field answered table<Row, boolean> rows without a target that have run for this result

---@class Message
---@field event? Event
---@field args? Value[]
---@field finished? State a completion
---@field left? integer time until a delayed event is due

---One thing that happened. It is not changed later, and a listener passes over the kinds that it does not know.
---`what` says which other fields it has:
---  enter: state, time? (that it starts at)       exit, discard, suspend, wake, finished: state
---  row: row, cause, seen          passed: row, why ("false", "declined" or "active"), seen, authority
---  unarmed: row, left?, result?   overruled: row, winner
---  input: input, event?           event: event, args, origin? ("raised", "delayed", "deferred", "output")
---  blocked: event, status         deferred: event, state              ignored: event, has_rows
---  raise: event, args, delay?     cancel: event                       request, requested: state, how?
---  assign: var, from, to          call: callee, args, answer          chose: state, child, how, candidates, weights
---  apply: status, duration?       clear: status, why? ("time" or "condition"), seen?
---  check: node, seen              wait: node, left                    work: state, result
---  fault: reason, culprit?, held? hosted: state, machine, happening (of the machine that the state hosts)
---  (for an element or a member, `var` is just a name and a type, and `whole` is the variable that has it, if any)
---  emit: output, args             message: message (it is sent)       delivering: message
---  dropped: message, index (that instance does not run)               spawned: member, index
---  owned: member, index, happening (of that instance)
---  broken: breach (told by whoever checks the invariants)
---@class Happening
---@field what string
---@field [string] any

---@class Environment
---@field call fun(instance: Instance, callee: Function, args: Value[]): any stands in for the user's C
---@field params? table<Tunable, any>
---@field observe? fun(happening: Happening)

---@class Instance: World
---@field machine Machine
---@field environment Environment
---@field active table<State, State|true> each active state, with its active child unless it is parallel or a leaf
---@field activations table<State, Activation>
---@field statuses table<Status, integer|true> those that are on, with the time left if it is limited
---@field memory table<State, State> each region's child that was last left
---@field histories table<State, table<State, State>> the part of the memory that each history keeps
---@field queue Message[]
---@field deferred Message[]
---@field delayed Message[] by deadline
---@field outputs { output: Output, args: Value[] }[]
---@field messages MemberMessage[]
---@field members table<Member, Interpreter[]>
---@field requests { state: State, how: How? }[]
---@field stack { branch: State?, suspended: table<State, State|true>, top: State }[]
---@field authority? Named
---@field random integer
---@field result integer
---@field fault_reason? string
---@field broken_invariant Invariant if that is the reason
---@field is_busy boolean
---@field has_moved boolean since the deferred events were last offered
---@field work_ended boolean in this tick
---@field dt? integer the length of the latest tick
---@field touched table<State, boolean> states that a move has touched since this tick's opening scan began
---@field last_row? Row
---@field cause? string
local Instance = {}
Instance.__index = Instance

local instance = { methods = Instance }

---Thrown to stop a machine at once.
instance.STOP = setmetatable({}, { __name = "fault" })

---@param machine Machine
---@param environment Environment
---@return Instance
function instance.new(machine, environment)
  local self = setmetatable({ machine = machine, environment = environment, params = environment.params }, Instance)
  self.values, self.statuses, self.memory, self.histories, self.activations = {}, {}, {}, {}, {}
  self.locals, self.outputs, self.members = {}, {}, {}
  self.authority, self.random, self.result, self.is_busy = machine.authorities[1], 0, types.results.running, false
  self:clear()
  for _, state in ipairs(machine_model.all_states(machine)) do
    for _, var in ipairs(state.vars) do
      self.values[var] = value.zero(var.type)
    end
  end
  for _, var in ipairs(machine.root.vars) do
    self.values[var] = var.initial.value
  end
  return self
end

---Forgets the active states and everything that waits, in the members too. The machine's own outputs stay.
function Instance:clear()
  self.active, self.touched, self.has_moved, self.work_ended = {}, {}, false, false
  self.queue, self.deferred, self.delayed, self.requests, self.stack = {}, {}, {}, {}, {}
  self.messages = {}
  for _, instances in pairs(self.members) do
    for _, child in ipairs(instances) do
      child.statuses, child.outputs = {}, {}
      child:clear()
    end
  end
end

---@return { output: Output, args: Value[] }[]
function Instance:take_outputs()
  local taken = self.outputs
  self.outputs = {}
  return taken
end

---@param message MemberMessage
function Instance:post(message)
  self:observe({ what = "message", message = message })
  self:enqueue("messages", message)
end

---@param happening Happening
function Instance:observe(happening)
  if self.environment.observe then
    self.environment.observe(happening)
  end
end

---Marks the machine as faulted. A hook calls this; the machine stops when the hook returns.
---@param reason string
---@param culprit? Expr
---@param held? any the index or the number that it gave
function Instance:report_fault(reason, culprit, held)
  if self.result ~= types.results.faulted then
    self.result, self.fault_reason = types.results.faulted, reason
    self:observe({ what = "fault", reason = reason, culprit = culprit, held = held })
  end
end

---@param reason string
---@param culprit? Expr
---@param held? any
function Instance:fault(reason, culprit, held)
  self.seen = nil
  self:report_fault(reason, culprit, held)
  error(instance.STOP)
end

---@param callee Function
---@param args Value[]
---@return any
function Instance:call(callee, args)
  local answer = self.environment.call(self, callee, args)
  self:observe({ what = "call", callee = callee, args = args, answer = answer })
  if self.result == types.results.faulted then
    error(instance.STOP)
  end
  return answer
end

---@return boolean
function Instance:is_running()
  return self.result == types.results.running and self.active[self.machine.root] ~= nil
end

---@param state State
---@param active? table<State, State|true>
---@return State[]
function Instance:active_children(state, active)
  active = active or self.active
  if state.kind == "parallel" then
    return list.filter(state.children, function(child)
      return active[child]
    end)
  end
  return { active[state] ~= true and active[state] or nil }
end

---The active states from `top` down, in document order.
---@param top? State
---@param active? table<State, State|true>
---@return State[]
function Instance:active_states(top, active)
  local found = {}
  local function visit(state)
    found[#found + 1] = state
    for _, child in ipairs(self:active_children(state, active)) do
      visit(child)
    end
  end
  if (active or self.active)[top or self.machine.root] then
    visit(top or self.machine.root)
  end
  return found
end

---The active states that have no active child, in document order.
---@return State[]
function Instance:leaves()
  return list.filter(self:active_states(), function(state)
    return state.parent and #self:active_children(state) == 0
  end)
end

---Adds to one of the bounded queues, or faults.
---@param queue "queue"|"deferred"|"delayed"|"requests"|"outputs"|"messages"
---@param item any
---@param position? integer
function Instance:enqueue(queue, item, position)
  local items, limit = self[queue], (queue == "deferred" or queue == "delayed") and "queue" or queue
  if #items >= self.machine.limits[limit] then
    self:fault(limit)
  end
  table.insert(items, position or #items + 1, item)
end

---@param status Status
---@param duration? Expr in place of its own
function Instance:apply(status, duration)
  duration = duration or status.duration
  self.statuses[status] = duration and evaluate(self, duration) or true
  self:observe({ what = "apply", status = status, duration = self:time_left(status) })
end

---@param status Status
---@return integer? time nil unless it is on for a limited time
function Instance:time_left(status)
  local left = self.statuses[status]
  return left ~= true and left or nil
end

---@param status Status
---@param why? "time"|"condition"
---@param seen? Seen
function Instance:end_status(status, why, seen)
  if self.statuses[status] then
    self.statuses[status] = nil
    self:observe({ what = "clear", status = status, why = why, seen = seen })
  end
end

---Evaluates a condition, noting its parts: explaining it later must not call a hook again.
---@param condition Expr
---@param seen Seen
---@return boolean
function Instance:test(condition, seen)
  self.seen = seen
  local holds = evaluate(self, condition)
  self.seen = nil
  return holds
end

---The generator's next number: a Weyl sequence, scrambled.
---@return integer
function Instance:draw()
  self.random = (self.random + 0x9E3779B9) & 0xFFFFFFFF
  local bits = self.random
  bits = ((bits ~ (bits >> 16)) * 0x85EBCA6B) & 0xFFFFFFFF
  bits = ((bits ~ (bits >> 13)) * 0xC2B2AE35) & 0xFFFFFFFF
  return bits ~ (bits >> 16)
end

return instance
