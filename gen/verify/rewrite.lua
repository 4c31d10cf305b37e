-- Rewrites a plan's procedures for the search: what cannot matter is dropped, what comes from outside is asked of
-- the oracle, times become terms, and what is computed from a blurred cell becomes a choice.

local blurred = require("verify.blurring")
local cells = require("verify.cells")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")
local order = require("verify.order")
local plans = require("plan.plan")
local stmt = require("base.stmt")
local types = require("base.types")
local value = require("base.value")

---@class Rewriter
---@field cells Cells
---@field plan Plan
---@field helpers table<Cell, table<string, boolean>> the functions of each cell that the result calls
local Rewriter = {}
Rewriter.__index = Rewriter

local rewrite = {}

local call = forms.call

---@param cell Cell
---@param role "input"|"any"|"use"
---@param ... Expr
---@return Expr
function Rewriter:helper(cell, role, ...)
  self.helpers[cell] = self.helpers[cell] or {}
  self.helpers[cell][role] = true
  return call(role .. "_" .. cell.id, cell.type, ...)
end

---@param first Expr
---@param result Expr
---@return Expr
local function followed(first, result)
  return expr.new.let(result.type, { first, result }, { name = "effect", type = first.type })
end

---@param effects Expr[]
---@param result Expr rewritten already
---@return Expr
function Rewriter:after_each(effects, result)
  for _, effect in ipairs(list.reversed(effects)) do
    result = followed(self:value(effect), result)
  end
  return result
end

---@param node Expr whose value is not needed, or not known
---@param result Expr rewritten already
---@return Expr
function Rewriter:instead_of(node, result)
  return self:after_each(forms.effects(self.cells, node, self.plan), result)
end

---@param node Expr that reads a cell, perhaps through casts
---@return Expr
function Rewriter:read(node)
  if node.tag == "cast" then
    return list.with(node, { operands = { self:read(node.operands[1]) } })
  end
  local cell = self.cells:read_by(node, self.plan) --[[@as Cell]]
  if not cell.is_input or cell.kind == "parameter" then
    return node
  end
  return self:instead_of(forms.each_of(node.operands or {}), self:helper(cell, "input"))
end

local DIVISION_BY_ZERO = expr.binary("/", expr.new.const(types.i32, 1), expr.new.const(types.i32, 0))

---@param node Expr
---@return boolean
function Rewriter:is_unknown(node)
  return self.cells:is_unknown(node, self.plan)
end

---@param node Expr that is not unknown
---@return Expr
function Rewriter:value(node)
  local cut, test = forms.cut(self.cells, node, self.plan), forms.clock_test(node)
  local cell = self.cells:read_by(node, self.plan)
  local pair, sides = order.tested(self.cells, node)
  if pair then
    return call("lies", types.bool, pair.id, sides --[[@as integer]])
  elseif cut then
    return expr.binary(cut.op, self:read(cut.subject), cut.other)
  elseif test and not self:is_unknown(test.other) then
    local number = expr.cast(self:value(test.other), types.i64)
    return call("time_is", types.bool, cells.uncast(test.subject), order.SIDES[test.op], number)
  elseif cell and cell.kind == "time" then
    return call("time_value", types.u32, node, cell.id)
  elseif cell then
    return cell.origins[1] and self:helper(cell, "use", self:read(node)) or self:read(node)
  elseif node.tag == "let" then
    local bound = self:stored(self.cells:of(node.binding, "binding", self.plan), node.operands[1])
    return list.with(node, { operands = { bound, self:value(node.operands[2]) } })
  elseif node.tag == "each" then
    return self:after_each(node.operands, expr.TRUE)
  elseif node.tag == "ask" then
    return followed(self:helper(self.cells:of(node.callee, "answer", self.plan), "input"), expr.TRUE)
  elseif node.tag == "fault" then
    return followed(DIVISION_BY_ZERO, expr.TRUE)
  end
  local operands = {}
  for index, operand in ipairs(node.operands or {}) do
    if self:is_unknown(operand) then
      return self:instead_of(node, call("choose", node.type, node.type.members and #node.type.members or 2))
    end
    operands[index] = self:value(operand)
  end
  return operands[1] and list.with(node, { operands = operands }) or node
end

---What a cell is given.
---@param cell Cell
---@param node Expr
---@return Expr
function Rewriter:stored(cell, node)
  if not cell.is_relevant then
    return self:instead_of(node, expr.new.const(cell.type, value.zero(cell.type)))
  elseif self.cells:copied_by(node, self.plan) then
    return self:read(node)
  end
  return blurred(self, cell, node)
end

---@param node Expr a duration
---@return Expr
function Rewriter:term(node)
  return self:is_unknown(node) and self:instead_of(node, call("any_time", types.u32))
    or call("time_of", types.u32, self:value(node))
end

---@param node Stmt that assigns to a timer
---@return Expr
function Rewriter:timer_value(node)
  local period = forms.period_in(node)
  if period and self:is_unknown(period) then
    return call("any_time", types.u32)
  elseif period then
    return call(node.value.op == "-" and "wind_back" or "trim", types.u32, expr.read(node.var), self:value(period))
  end
  return node.value.tag == "saturating" and node.value or self:term(node.value)
end

---@param node Expr
---@return Stmt[]
function Rewriter:discarded(node)
  return list.map(forms.effects(self.cells, node, self.plan), function(effect)
    return stmt.new.evaluate(self:value(effect))
  end)
end

---@param node Stmt
---@return Stmt[]
function Rewriter:assign(node)
  local cell = self.cells:of(node.var, "variable", self.plan)
  if not cell.is_relevant then
    return self:discarded(node.value)
  end
  local assigned = cell.kind == "time" and self:timer_value(node) or self:stored(cell, node.value)
  local settles = cell.is_input and stmt.new.evaluate(call("settle", types.void, cell.id)) or nil
  local reorders = list.map(order.changes(self.cells, node), function(change)
    return stmt.new.evaluate(call("reorder", types.void, table.unpack(change)))
  end)
  return list.join({ stmt.new.assign(node.var, assigned), settles }, reorders)
end

---@param node Stmt
---@return Stmt[]
function Rewriter:branch(node)
  local otherwise, branches = self:block(node.otherwise), {}
  for _, branch in ipairs(list.reversed(node.branches)) do
    local body = self:block(branch.body)
    if body[1] or branches[1] or otherwise[1] then
      table.insert(branches, 1, { condition = self:value(branch.condition), body = body })
    else
      otherwise = self:discarded(branch.condition)
    end
  end
  return branches[1] and { stmt.new.branch(branches, otherwise) } or otherwise
end

---@param node Stmt
---@return Stmt[]
function Rewriter:statement(node)
  if node.tag == "assign" or node.tag == "branch" then
    return self[node.tag](self, node)
  elseif node.tag == "evaluate" then
    return self:discarded(node.value)
  elseif node.tag == "host" and node.op == "bind" then
    local cell = self.cells:of(node.inner, "variable", node.var.hosted)
    return cell.is_relevant and { list.with(node, { args = { self:stored(cell, node.args[1]) } }) }
      or self:discarded(node.args[1])
  elseif node.tag == "raise" then
    local args = list.map(node.args, function(argument, index)
      return self:stored(self.cells:of(node.event.params[index], "parameter", self.plan), argument)
    end)
    return { stmt.new.raise(node.event, args, node.delay and self:term(node.delay)) }
  elseif node.value and self:is_unknown(node.value) then
    -- Only a utility can be: ranks have been dealt with.
    return { stmt.new.answer(self:instead_of(node.value, call("unknown_score", types.f32))) }
  end
  return { node.value and list.with(node, { value = self:value(node.value) }) or node }
end

---@param block Stmt[]
---@return Stmt[]
function Rewriter:block(block)
  local rewritten = {}
  for _, node in ipairs(block) do
    list.extend(rewritten, self:statement(node))
  end
  return rewritten
end

---Where one rank is unknown, any of the children may be those of the top rank.
---@param region Node
---@param bodies table<Procedure, Stmt[]> is added to
function Rewriter:ranks(region, bodies)
  local has_unknown = list.find(region.children, function(child)
    return child.procs.rank and self:is_unknown(child.procs.rank.body[1].value)
  end)
  for _, child in ipairs(has_unknown and region.children or {}) do
    local rank = child.procs.rank
    if not rank then
      rank = { name = "rank_" .. child.name, body = { stmt.new.answer(expr.TRUE) }, type = types.i32, comments = {} }
      child.procs.rank, self.plan.procs[#self.plan.procs + 1] = rank, rank
    end
    bodies[rank] = { stmt.new.answer(self:instead_of(rank.body[1].value, call("choose", types.i32, 2))) }
  end
end

---@param known Cells analysed, and with their values chosen
---@param plan Plan is changed
---@param helpers table<Cell, table<string, boolean>> is added to
function rewrite.plan(known, plan, helpers)
  local self, ranks = setmetatable({ cells = known, plan = plan, helpers = helpers }, Rewriter), {}
  for _, node in ipairs(plans.nodes(plan)) do
    self:ranks(node, ranks)
  end
  for _, proc in ipairs(plan.procs) do
    proc.body, proc.effects = ranks[proc] or self:block(proc.body), nil
  end
end

return rewrite
