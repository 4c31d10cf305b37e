-- Leaving, suspending and discarding states in the interpreter.

local execute = require("interp.execute")
local list = require("base.list")
local members = require("interp.members")
local tree = require("base.tree")
local work = require("interp.work")

local leave = {}

---Copies what a state would resume and, if `is_deep`, what the states inside it would.
---@param memory table<State, State>
---@param state State
---@param is_deep boolean
---@param copy table<State, State>
---@return table<State, State> copy
local function record(memory, state, is_deep, copy)
  copy[state] = memory[state]
  for index = 1, is_deep and #state.children or 0 do
    record(memory, state.children[index], true, copy)
  end
  return copy
end

---Notes what `resume` and the state's histories will come back to. Its children have been left already.
---@param self Instance
---@param state State
local function remember(self, state)
  if state.parent then
    self.memory[state.parent] = state
  end
  for _, history in ipairs(state.histories) do
    self.histories[history] = record(self.memory, state, history.history == "deep", {})
  end
end

---Discards what was suspended for a pushed branch, and for the branches among those states.
---@param self Instance
---@param branch State
local function discard_for(self, branch)
  local entry = self.stack[#self.stack]
  if not entry or entry.branch ~= branch then
    return
  end
  repeat
    for _, state in ipairs(list.reversed(self:active_states(entry.top, entry.suspended))) do
      work.cancel(self, state)
      self:observe({ what = "discard", state = state })
      execute(self, state.discard)
      remember(self, state)
    end
    table.remove(self.stack)
    entry = self.stack[#self.stack]
  until not entry or entry.branch ~= branch and self.active[entry.branch]
end

---@param self Instance
---@param state State
local function deactivate(self, state)
  self.active[state] = nil
  if state.parent and self.active[state.parent] == state then
    self.active[state.parent] = true
  end
end

---@param self Instance
---@param state State
function leave.one(self, state)
  work.cancel(self, state)
  discard_for(self, state)
  if state.parent then
    self:observe({ what = "exit", state = state })
  end
  execute(self, state.exit)
  if not state.parent then
    members.stop(self --[[@as Interpreter]])
  end
  remember(self, state)
  deactivate(self, state)
end

---Leaves the active states inside `domain`, in reverse document order.
---@param self Instance
---@param domain State
function leave.inside(self, domain)
  local states = self:active_states(domain)
  for index = #states, 2, -1 do
    leave.one(self, states[index])
  end
end

---Suspends the active states inside `domain`, to make way for a push of `target`.
---@param self Instance
---@param domain State
---@param target State
function leave.suspend(self, domain, target)
  local branch, top = tree.child_toward(domain, target), self:active_children(domain)[1]
  local is_suspended = list.find(self.stack, function(entry)
    return entry.suspended[branch]
  end)
  if branch == top or branch.history or is_suspended then
    self:fault("push")
  elseif #self.stack >= self.machine.limits.stack then
    self:fault("stack")
  end
  local entry, states = { branch = branch, top = top, suspended = {} }, self:active_states(top)
  for _, state in ipairs(states) do
    entry.suspended[state] = self.active[state]
  end
  for _, state in ipairs(list.reversed(states)) do
    self:observe({ what = "suspend", state = state })
  end
  for _, state in ipairs(states) do
    deactivate(self, state)
  end
  table.insert(self.stack, entry)
end

---Leaves the latest pushed branch, keeping what was suspended for it.
---@param self Instance
function leave.unwind(self)
  local entry = self.stack[#self.stack]
  if not entry then
    self:fault("return")
  end
  entry.branch = nil
  leave.inside(self, entry.top.parent)
end

---@param self Instance
function leave.wake(self)
  local entry = table.remove(self.stack)
  for state, child in pairs(entry.suspended) do
    self.active[state], self.touched[state] = child, true
  end
  self.active[entry.top.parent] = entry.top
  for _, state in ipairs(self:active_states(entry.top)) do
    self:observe({ what = "wake", state = state })
  end
end

return leave
