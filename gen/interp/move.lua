-- Taking rows and requests in the interpreter: exits, then actions, then entries.

local enter = require("interp.enter")
local evaluate = require("interp.eval").value
local execute = require("interp.execute")
local leave = require("interp.leave")
local list = require("base.list")
local machine_model = require("model.machine")
local tree = require("base.tree")
local work = require("interp.work")

---A row that has matched.
---@class Choice
---@field row Row
---@field cause string
---@field seen Seen
---@field domain? State the state inside which it leaves and enters

local move = {}

---Climbs from `state` to the first one that holds all the targets inside it, and is fit to hold a move.
---@param self Instance
---@param state State
---@param targets State[]
---@return State
local function holder(self, state, targets)
  local function lies_outside(target)
    return target == state or not tree.contains(state, target)
  end
  while state.parent and (state.kind == "parallel" or not self.active[state] or list.find(targets, lies_outside)) do
    state = state.parent --[[@as State]]
  end
  return state
end

---@param self Instance
---@param row Row
---@return State?
function move.domain(self, row)
  local target = row.target
  if not target or target.kind == "keep" then
    return nil
  elseif target.kind == "return" then
    local entry = self.stack[#self.stack]
    return entry and entry.top.parent or self.machine.root
  elseif row.is_any then
    return holder(self, target.states[1].parent, target.states)
  end
  return holder(self, target.reenter and row.owner.parent or row.owner, target.states)
end

---Ends the machine if its root has finished.
---@param self Instance
function move.conclude(self)
  self.result = enter.finished(self, self.machine.root) or self.result
end

---Runs a row's action, then readies its state for going on.
---@param self Interpreter
---@param choice Choice
local function act(self, choice)
  local row, state = choice.row, choice.row.owner
  local activation, kind = self.activations[state], row.target and row.target.kind
  execute(self, row.action)
  local timer = activation.timers[row]
  if timer and (kind ~= "move" or tree.contains(state, choice.domain)) then
    timer.fired = true
    if row.trigger == "every" then
      timer.clock = timer.clock - timer.period
      timer.period = evaluate(self, row.duration)
    end
  end
  if kind == "keep" and self.active[state] then
    work.begin_again(self, state)
    for _, inner in ipairs(self:active_states(state)) do
      self.touched[inner] = true
    end
  end
end

---The time at which the states that a row enters start.
---@param self Instance
---@param row Row
---@return integer
local function carried_by(self, row)
  if not (self.machine.carries and row.trigger == "after") then
    return 0
  end
  local timer = self.activations[row.owner].timers[row]
  local late = timer.clock - timer.period
  return machine_model.may_hold_back(row) and late >= self.dt and 0 or late
end

---Takes rows that do not conflict, as one step.
---@param self Interpreter
---@param choices Choice[]
function move.take(self, choices)
  local moves = list.filter(choices, function(choice)
    return choice.domain
  end)
  table.sort(moves, function(a, b)
    return a.domain.index < b.domain.index
  end)
  for _, choice in ipairs(choices) do
    self.last_row, self.cause = choice.row, choice.cause
    self:observe({ what = "row", row = choice.row, cause = choice.cause, seen = choice.seen })
  end
  for _, choice in ipairs(list.reversed(moves)) do
    local target = choice.row.target --[[@as Target]]
    if target.kind == "push" then
      leave.suspend(self, choice.domain, target.states[1])
    elseif target.kind == "return" then
      leave.unwind(self)
    else
      leave.inside(self, choice.domain)
    end
  end
  for _, choice in ipairs(choices) do
    act(self, choice)
  end
  for _, choice in ipairs(moves) do
    local target = choice.row.target --[[@as Target]]
    if target.kind == "return" then
      leave.wake(self)
    else
      enter.inside(self, choice.domain, target.states, target.how, carried_by(self, choice.row))
    end
  end
  if moves[1] then
    self.has_moved = true
    move.conclude(self)
  end
end

---@param self Interpreter
---@param target State
---@param how? How
function move.request(self, target, how)
  local domain = holder(self, target.parent, { target })
  self:observe({ what = "requested", state = target, how = how })
  leave.inside(self, domain)
  enter.inside(self, domain, { target }, how)
  self.has_moved = true
  move.conclude(self)
end

return move
