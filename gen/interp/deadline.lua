-- How long a machine may sleep, in the interpreter. A hook may ask in the middle of a step.

local expr = require("base.expr")
local look = require("interp.eval").look
local machine_model = require("model.machine")
local scan = require("interp.scan")
local types = require("base.types")
local value = require("base.value")

local RUNNING, NEVER = types.results.running, 0xFFFFFFFF

---@param node Expr
---@return boolean
local function is_dt(node)
  return node.tag == "dt"
end

---@param node Expr
---@return boolean
local function is_foreseeable(node)
  return expr.is_quiet(node) and not expr.find(node, is_dt)
end

---A condition that calls C, or reads `dt`, can change unseen, so it has to be polled. One that would fault is due.
---@param self Instance
---@param row Row
---@return integer
local function when_it_holds(self, row)
  if not is_foreseeable(row.condition) then
    return scan.is_never_tried(row) and NEVER or 0
  elseif scan.obstacle(self, row) then
    return NEVER
  end
  local holds, fault = look(self, row.condition)
  return (holds or fault) and 0 or NEVER
end

-- How long after the other side's value a comparison with `elapsed` may change its answer, for each side that it is on.
local CHANGES_AFTER = {
  { ["<"] = { 0 }, [">="] = { 0 }, [">"] = { 1 }, ["<="] = { 1 }, ["=="] = { 0, 1 }, ["!="] = { 0, 1 } },
  { [">"] = { 0 }, ["<="] = { 0 }, ["<"] = { 1 }, [">="] = { 1 }, ["=="] = { 0, 1 }, ["!="] = { 0, 1 } },
}

---@param node Expr
---@return boolean
local function varies(node)
  return node.tag == "elapsed" or node.tag == "bound"
end

---The time until a condition may change just because time passes.
---@param self Instance
---@param node Expr
---@return integer
local function until_change(self, node)
  local soonest = node.tag == "elapsed" and 1 or NEVER
  for side = 1, node.tag == "binary" and CHANGES_AFTER[1][node.op] and 2 or 0 do
    local clock, other = node.operands[side], node.operands[3 - side]
    clock = clock.tag == "cast" and not clock.explicit and clock.type.kind == "int" and clock.operands[1] or clock
    if clock.tag == "elapsed" and not expr.find(other, varies) and is_foreseeable(other) then
      local moment, fault = look(self, other)
      if fault then
        return 0
      end
      for _, offset in ipairs(CHANGES_AFTER[side][node.op]) do
        local left = math.min(value.duration(moment, other.type) + offset, NEVER) - look(self, clock)
        soonest = left > 0 and math.min(soonest, left) or soonest
      end
      return soonest
    end
  end
  for _, operand in ipairs(node.operands or {}) do
    soonest = math.min(soonest, until_change(self, operand))
  end
  return soonest
end

---@param self Instance
---@param row Row
---@return integer
local function of_row(self, row)
  local activation, own = self.activations[row.owner], row.owner.work
  local timer = activation.timers[row]
  if timer and timer.clock < timer.period then
    return timer.period - timer.clock
  end
  local is_polled = row.trigger == "when" or row.trigger == "always"
  local is_due = timer and (row.trigger == "every" or not timer.fired)
  local has_result = row.results
    and own
    and own.repeats == (row.trigger == "iteration")
    and row.results[activation.result]
  return (is_polled or is_due or has_result and not activation.answered[row]) and when_it_holds(self, row) or NEVER
end

local deadline

---@param self Instance
---@param state State that has work
---@return integer
local function of_work(self, state)
  local activation, own = self.activations[state], state.work --[[@as Work]]
  local child = activation.child
  if activation.result ~= RUNNING then
    return (own.repeats or own.completes) and 0 or NEVER
  elseif child then
    return child.result == RUNNING and math.max(deadline(child) - activation.child_time, 0) or 0
  elseif own.machine then
    return NEVER
  end
  return activation.running and activation.running.tag == "wait" and activation.wait_left or 0
end

---@param self Instance
---@return integer time until a tick could do anything
function deadline(self)
  if not self:is_running() then
    return NEVER
  end
  local soonest = self.requests[1] and 0 or self.delayed[1] and self.delayed[1].left or NEVER
  for status in pairs(self.statuses) do
    local condition = status.condition
    local may_lapse = condition and not (expr.is_quiet(condition) and look(self, condition))
    soonest = math.min(soonest, may_lapse and 0 or self:time_left(status) or NEVER)
  end
  for _, instances in pairs(self.members) do
    for _, child in ipairs(instances) do
      soonest = math.min(soonest, deadline(child))
    end
  end
  for _, state in ipairs(self:active_states()) do
    local updates = state.update[1] or state.after_work[1]
    soonest = math.min(soonest, updates and 0 or state.work and of_work(self, state) or NEVER)
    for _, row in ipairs(machine_model.rows_of(state)) do
      local is_ticked = (row.trigger ~= "on" or row.results) and not scan.is_never_tried(row)
      soonest = math.min(soonest, of_row(self, row), is_ticked and until_change(self, row.condition) or NEVER)
    end
  end
  return soonest
end

return deadline
