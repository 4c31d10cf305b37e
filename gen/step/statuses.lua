-- Statuses: one bit each, the events that they block, and the events that apply them.

local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local types = require("base.types")

local statuses = {}

---@param status Status
---@return Expr
function statuses.number(status)
  return ir.symbol(ir.INDEX, status.index - 1, "status", status)
end

---@param name string
---@param describe fun(bits: Expr, bit: Expr): table
---@return fun(step: Step, status: Expr): Expr
local function operation(name, describe)
  local proc = context.helper(name, function(step)
    local status, wide = ir.variable("status"), #step.plan.statuses <= 16 and ir.INDEX or step.m.statuses.type
    local bit = expr.new.binary(wide, { ir.value(1, wide), status }, "<<")
    return list.with(describe(step.m.statuses, bit), { params = { status }, is_inline = true })
  end)
  return function(step, status)
    return ir.call(proc(step), status)
  end
end

statuses.is_on = operation("status_is_on", function(bits, bit)
  return { type = types.bool, is_query = true, body = ir.answer(ir.ne(ir.masked(bits, bit), 0)) }
end)

statuses.turn_on = operation("turn_on", function(bits, bit)
  return { body = ir.set(bits, expr.new.binary(bit.type, { bits, bit }, "|")) }
end)

statuses.turn_off = operation("turn_off", function(bits, bit)
  return { body = ir.set(bits, ir.masked(bits, expr.unary("~", bit))) }
end)

---@param step Step
---@param status Status
---@return Stmt
function statuses.apply(step, status)
  return ir.run(step:lowered(step.plan.status_of[status].apply))
end

---@param step Step
---@param trigger Trigger
---@return Expr
function statuses.block(step, trigger)
  return ir.any(list.map(trigger.blockers, function(status)
    return statuses.is_on(step, statuses.number(status))
  end))
end

---What an event applies, before its row runs.
---@param step Step
---@param trigger Trigger
---@return Stmt[]
function statuses.applied_by(step, trigger)
  return list.map(trigger.applies, function(status)
    return statuses.apply(step, status)
  end)
end

---Runs what the event applies as a row for it matches, unless a row that continued has done so.
---@param step Step
---@param applying Stmt[]
---@param continues? boolean this row does
---@return Stmt[]
function statuses.at_first_match(step, applying, continues)
  local continued = step.m.continued
  local block = ir.block(continues and ir.set(continued, true), applying)
  return continued and applying[1] and ir.when(ir.no(continued), block) or block
end

return statuses
