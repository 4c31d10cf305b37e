-- The six steps of a tick, in the interpreter.

local events = require("interp.events")
local execute = require("interp.execute")
local list = require("base.list")
local machine_model = require("model.machine")
local move = require("interp.move")
local scan = require("interp.scan")
local types = require("base.types")
local work = require("interp.work")

local RUNNING, LONGEST = types.results.running, 0xFFFFFFFF

local tick = {}

---@param self Instance
---@param time integer
local function advance(self, time)
  for _, state in ipairs(self:active_states()) do
    local activation = self.activations[state]
    activation.elapsed = math.min(activation.elapsed + time, LONGEST)
    activation.child_time = math.min(activation.child_time + time, LONGEST)
    activation.wait_left = math.max(activation.wait_left - time, 0)
    for row, timer in pairs(activation.timers) do
      -- A row that its condition holds back keeps one firing in hand, not all that it has missed.
      if machine_model.may_hold_back(row) and timer.period > 0 and timer.clock > timer.period then
        timer.clock = timer.period + timer.clock % timer.period
      end
      timer.clock = math.min(timer.clock + time, machine_model.has_wide_clock(row) and math.maxinteger or LONGEST)
    end
  end
  for _, message in ipairs(self.delayed) do
    message.left = math.max(message.left - time, 0)
  end
end

---@param self Instance
---@param time integer
local function end_statuses(self, time)
  for _, status in ipairs(self.machine.statuses) do
    local left = self:time_left(status)
    if left and left > time then
      self.statuses[status] = left - time
    elseif left then
      self:end_status(status, "time")
    end
    local seen = {}
    if self.statuses[status] and status.condition and not self:test(status.condition, seen) then
      self:end_status(status, "condition", seen)
    end
  end
end

---Events that keep coming due at once wait for the next tick, past the limit on steps.
---@param self Interpreter
local function deliver_due_events(self)
  for _ = 1, self.machine.limits.steps + self.machine.limits.queue do
    if not (self:is_running() and self.delayed[1] and self.delayed[1].left == 0) then
      return
    end
    events.settle(self, events.deliver(self, table.remove(self.delayed, 1)) == "handled")
  end
end

---Whether a row's trigger has come in a tick's scan.
---@param self Instance
---@param row Row
---@return any
local function is_armed(self, row)
  local activation, own = self.activations[row.owner], row.owner.work
  local timer = activation.timers[row]
  if timer then
    return timer.clock >= timer.period and (row.trigger == "every" or not timer.fired)
  elseif row.results then
    local is_its_kind = own and own.repeats == (row.trigger == "iteration")
    return is_its_kind and row.results[activation.result] and not activation.answered[row]
  end
  return row.trigger == "when"
end

---@param self Interpreter
---@param skips_touched boolean
---@return boolean took a row with a target
local function scan_rows(self, skips_touched)
  local choices = scan.choose(self, {
    is_armed = function(row)
      return not self.activations[row.owner].ran[row] and is_armed(self, row)
    end,
    unarmed = function(row)
      local activation = self.activations[row.owner]
      local timer = activation.timers[row]
      if timer and timer.clock < timer.period and not activation.ran[row] then
        self:observe({ what = "unarmed", row = row, left = timer.period - timer.clock })
      elseif row.results and row.owner.work and not row.results[activation.result] then
        self:observe({ what = "unarmed", row = row, result = activation.result })
      end
    end,
    skips = function(leaf)
      return skips_touched and self.touched[leaf]
    end,
    runs_at_once = function(row)
      return not row.target
    end,
    run = function(choice)
      local row = choice.row
      local activation = self.activations[row.owner]
      activation.ran[row], activation.answered[row] = true, row.trigger ~= "iteration"
      move.take(self, { choice })
    end,
  })
  move.take(self, choices)
  events.settle(self, #choices > 0)
  return #choices > 0
end

---@param self Instance
local function open(self)
  self.touched, self.work_ended = {}, false
  for _, state in ipairs(self:active_states()) do
    local activation = self.activations[state]
    activation.is_fresh, activation.ran = false, {}
    if state.work and state.work.repeats and not state.work.machine then
      activation.result = RUNNING
    end
  end
end

---@param self Interpreter
local function run_work(self)
  for _, state in ipairs(self:active_states()) do
    if not self.activations[state].is_fresh then
      execute(self, state.update)
      if state.work then
        work.run(self, state)
      end
      execute(self, state.after_work)
    end
  end
  events.settle(self, false)
end

---@param self Instance
local function complete(self)
  local state = list.find(self:active_states(), function(each)
    return each.work and each.work.completes and self.activations[each].result ~= RUNNING
  end)
  self.result = state and self.activations[state].result or self.result
end

---@param self Interpreter
local function apply_requests(self)
  for _ = 1, #self.requests do
    if self:is_running() then
      local request = table.remove(self.requests, 1)
      move.request(self, request.state, request.how)
      events.settle(self, true)
    end
  end
end

---@param self Interpreter
---@param time integer
function tick.run(self, time)
  self.dt = time
  advance(self, time)
  end_statuses(self, time)
  deliver_due_events(self)
  events.settle(self, true)
  local took = false
  if self:is_running() then
    open(self)
    took = scan_rows(self, false)
  end
  if self:is_running() then
    run_work(self)
  end
  if self:is_running() and self.work_ended then
    took = scan_rows(self, took) or took
  end
  if self:is_running() and not took then
    complete(self)
  end
  apply_requests(self)
end

return tick
