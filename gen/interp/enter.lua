-- Entering states in the interpreter, in document order.

local evaluate = require("interp.eval").value
local execute = require("interp.execute")
local list = require("base.list")
local scores = require("interp.scores")
local tree = require("base.tree")
local types = require("base.types")
local value = require("base.value")
local work = require("interp.work")

local enter = {}

---The result of a state that has finished through final states.
---@param self Instance
---@param state State
---@return integer?
function enter.finished(self, state)
  if state.kind ~= "parallel" then
    local child = self:active_children(state)[1]
    return self.active[state] and child and child.final
  end
  local result = types.results.success
  for _, child in ipairs(state.children) do
    local own = self.active[child] and (child.final or enter.finished(self, child))
    if not own then
      return nil
    end
    result = math.max(result, own)
  end
  return #state.children > 0 and result or nil
end

---Queues a completion for each state that entering `final` has finished, and that has rows for one.
---@param self Instance
---@param final State
local function announce_completion(self, final)
  local state = final.parent ---@type State?
  while state and state.parent and enter.finished(self, state) do
    local has_rows = list.find(state.rows, function(row)
      return row.trigger == "finish"
    end)
    if has_rows then
      self:enqueue("queue", { finished = state })
    end
    state = state.parent.kind == "parallel" and state.parent or nil
  end
end

---@param self Interpreter
---@param state State
---@param time integer that it starts at
function enter.one(self, state, time)
  local activation = { elapsed = time, timers = {}, ran = {}, is_fresh = true, wait_left = 0 }
  -- A hook may ask for the deadline before the variables and the durations have been evaluated.
  activation.result, activation.answered = types.results.running, {}
  for _, row in ipairs(state.rows) do
    activation.timers[row] = row.duration and { period = row.duration.value or types.u32.max, clock = time }
  end
  self.active[state], self.activations[state], self.touched[state] = true, activation, true
  if state.parent then
    if state.parent.kind ~= "parallel" then
      self.active[state.parent] = state
    end
    self:observe({ what = "enter", state = state, time = time > 0 and time or nil })
    for _, var in ipairs(state.vars) do
      self.values[var] = value.zero(var.type)
    end
    for _, var in ipairs(state.vars) do
      self.values[var] = evaluate(self, var.initial)
    end
  end
  execute(self, state.enter)
  for _, row in ipairs(state.rows) do
    activation.timers[row] = row.duration and { period = evaluate(self, row.duration), clock = time }
  end
  work.begin(self, state, time)
  if state.final then
    announce_completion(self, state)
  end
end

---@param state State
---@param goals State[]
---@return State[]
local function goals_inside(state, goals)
  return list.filter(goals, function(goal)
    return goal ~= state and tree.contains(state, goal)
  end)
end

---Decides where a region that has just been entered goes on to.
---@param self Instance
---@param move Move
---@param state State
---@param goals State[] inside it
---@param replay? table<State, State> the deep history being restored
---@return State[] goals inside it; none only if it is parallel
---@return table<State, State>? replay
local function decide(self, move, state, goals, replay)
  local has_tried_initial = false
  while true do
    local history = goals[1] and goals[1].history and goals[1].parent == state and goals[1]
    local recorded = history and self.histories[history]
    if history and recorded then
      return { state.kind ~= "parallel" and recorded[state] or nil }, history.history == "deep" and recorded or nil
    elseif history then
      execute(self, history.initial.action)
      goals = history.initial.states
    elseif goals[1] or state.kind == "parallel" then
      return goals, replay
    elseif replay then
      return { replay[state] }, replay
    else
      local how = scores.how(move, state)
      if how == "utilize" or how == "randomize" then
        if not move.picks[state] then
          scores.compete(self, move, state)
        end
        return { move.picks[state] }
      elseif how == "resume" and self.memory[state] then
        return { self.memory[state] }
      elseif has_tried_initial or not state.initial then
        return { state.children[1] }
      end
      has_tried_initial = true
      execute(self, state.initial.action)
      goals = state.initial.states
    end
  end
end

---@param self Interpreter
---@param move Move
---@param state State
---@param goals State[]
---@param replay? table<State, State>
local function enter_inside(self, move, state, goals, replay)
  if #state.children == 0 then
    return
  end
  goals, replay = decide(self, move, state, goals, replay)
  for _, child in ipairs(state.kind == "parallel" and state.children or { tree.child_toward(state, goals[1]) }) do
    enter.one(self, child, move.time)
    enter_inside(self, move, child, goals_inside(child, goals), replay)
  end
end

---Enters states inside the active `domain`, down to the targets and on to leaves.
---@param self Interpreter
---@param domain State
---@param targets State[]
---@param how? How
---@param time? integer that they start at, if not 0
function enter.inside(self, domain, targets, how, time)
  enter_inside(self, { how = how, picks = {}, time = time or 0 }, domain, targets)
end

return enter
