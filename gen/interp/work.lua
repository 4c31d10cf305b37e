-- A state's work in the interpreter: tasks, trees and hosted machines.

local evaluate = require("interp.eval").value
local list = require("base.list")
local types = require("base.types")
local union = require("base.union")

local RUNNING, SUCCESS, FAILURE = types.results.running, types.results.success, types.results.failure

local work = {}

---@param node WorkNode
---@param wanted? WorkNode
---@return boolean
local function holds_node(node, wanted)
  return node == wanted or list.find(node.children, function(child)
    return holds_node(child, wanted)
  end) ~= nil
end

---@type table<string, fun(self: Instance, node: WorkNode, activation: Activation): integer>
local RUN = union.cases("work", {})

---Runs a node. Until the next one answers, its result counts as the work's, should a hook ask for the deadline.
---@param self Instance
---@param node WorkNode
---@param activation Activation
---@return integer
local function run(self, node, activation)
  activation.result = RUN[node.tag](self, node, activation)
  return activation.result
end

---@param self Instance
function RUN.task(self, node, activation)
  local result = evaluate(self, node.value)
  if result >= types.results.faulted then
    self:fault("hook")
  end
  activation.running = result == RUNNING and node or nil
  return result
end

---@param self Instance
function RUN.check(self, node)
  local seen = {}
  local holds = self:test(node.value, seen)
  self:observe({ what = "check", node = node, seen = seen })
  return holds and SUCCESS or FAILURE
end

---@param self Instance
function RUN.wait(self, node, activation)
  if activation.running ~= node then
    activation.wait_left = evaluate(self, node.value)
  end
  self:observe({ what = "wait", node = node, left = activation.wait_left })
  activation.running = activation.wait_left > 0 and node or nil
  return activation.running and RUNNING or SUCCESS
end

function RUN.invert(self, node, activation)
  local result = run(self, node.children[1], activation)
  return result == SUCCESS and FAILURE or result == FAILURE and SUCCESS or result
end

function RUN.sequence(self, node, activation)
  local going_on = node.tag == "sequence" and SUCCESS or FAILURE
  activation.result = activation.running and activation.result or going_on
  for _, child in ipairs(node.children) do
    if not activation.running or holds_node(child, activation.running) then
      local result = run(self, child, activation)
      if result ~= going_on then
        return result
      end
    end
  end
  return going_on
end
RUN.selector = RUN.sequence

---A hosted machine's outputs are raised in its host, and its fault is the host's.
---Its hooks may also have faulted the host directly.
---@param self Instance
---@param child Instance
function work.hear(self, child)
  for _, output in ipairs(child:take_outputs()) do
    local event = self.machine.guest_routes[output.output]
    if event.route.is_taken then
      self:enqueue("queue", { event = event, args = output.args })
    end
  end
  if child.result == types.results.faulted or self.result == types.results.faulted then
    self:fault("hosted")
  end
end

---@param self Interpreter
---@param state State that hosts a machine
---@return Interpreter
function work.new_guest(self, state)
  local hosted = state.work.machine --[[@as Machine]]
  return self.spawn(hosted, {
    call = self.environment.call,
    params = self.params,
    observe = function(happening)
      self:observe({ what = "hosted", state = state, machine = hosted, happening = happening })
    end,
  })
end

---Begins a pass of the state's work.
---@param self Interpreter
---@param state State
---@param time integer that a hosted machine is owed
function work.begin(self, state, time)
  local activation, hosted = self.activations[state], state.work and state.work.machine
  activation.result, activation.answered, activation.child_time = RUNNING, {}, time
  if not hosted then
    return
  end
  local child = work.new_guest(self, state)
  activation.child = child
  for _, binding in ipairs(state.work.bindings) do
    child.values[binding.var] = evaluate(self, binding.value)
  end
  child.authority = self.authority and hosted.named.authority[self.authority.name] or child.authority
  if hosted.is_random then
    child.random = self:draw()
  end
  child:start()
  work.hear(self, child)
end

---Cancels what is running, as its state is left.
---@param self Instance
---@param state State
function work.cancel(self, state)
  local activation = self.activations[state]
  if activation.child then
    activation.child:stop()
    work.hear(self, activation.child)
  elseif activation.running and activation.running.cancel then
    evaluate(self, activation.running.cancel)
  end
end

---Lets work that has a result start over.
---@param self Interpreter
---@param state State
function work.begin_again(self, state)
  if state.work and self.activations[state].result ~= RUNNING then
    work.cancel(self, state)
    work.begin(self, state, 0)
  end
end

---Gives the state's work its turn in a tick.
---@param self Interpreter
---@param state State
function work.run(self, state)
  local activation, own = self.activations[state], state.work --[[@as Work]]
  if own.repeats and own.machine then
    work.begin_again(self, state)
  elseif activation.result ~= RUNNING and not own.repeats then
    return
  end
  local child = activation.child
  if child then
    child:tick(activation.child_time)
    activation.child_time = 0
    work.hear(self, child)
    activation.result = child.result
  else
    run(self, own.tree, activation)
  end
  if activation.result ~= RUNNING then
    self.work_ended = true
    self:observe({ what = "work", state = state, result = activation.result })
  end
end

return work
