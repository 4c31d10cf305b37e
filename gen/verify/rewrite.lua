-- Rewrites a lowered plan for the search: what cannot matter is dropped, what comes from outside is asked of
-- the oracle, times become terms, and what is computed from an approximated quantity becomes a choice.

local approximation = require("verify.approximation")
local blocks = require("verify.blocks")
local expr = require("base.expr")
local facts = require("verify.facts")
local forms = require("verify.forms")
local ir = require("ir")
local list = require("base.list")
local order = require("verify.order")
local places = require("verify.places")
local plans = require("ir.plan")
local quantities = require("verify.quantities")
local rewrite_loop = require("verify.loops")
local stmt = require("base.stmt")
local types = require("base.types")
local value = require("base.value")

---@class Rewriter
---@field quantities Quantities
---@field plan Plan
---@field helpers table<Quantity, table<string, boolean>> the functions of each quantity that the result calls
---@field skipped table<Quantity, boolean> whose assignments are dropped: see verify.loops
---@field ends integer how many ends of loops have got a local
local Rewriter = {}
Rewriter.__index = Rewriter

local rewrite = {}

local call = forms.call

---@param quantity Quantity
---@param role "input"|"any"|"use"|"fetch"|"put"
---@param ... Expr
---@return Expr
function Rewriter:helper(quantity, role, ...)
  self.helpers[quantity] = self.helpers[quantity] or {}
  self.helpers[quantity][role] = true
  return call(role .. "_" .. quantity.id, role == "put" and types.void or quantity.type, ...)
end

---A call of the user's C, without its arguments. It stays one until verify.operations, since the step depends on it.
---@param callee Function
---@return Expr
local function bare_call(callee)
  return expr.new.call(callee.type, {}, callee)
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
  return self:after_each(forms.effects(self.quantities, node, self.plan), result)
end

---@param node Expr that `forms.is_prefixed`
---@param result Expr rewritten already
---@return Expr
function Rewriter:prefixed(node, result)
  local binding = node.binding and self.quantities:of(node.binding, "binding", self.plan)
  local first = binding and self:stored(binding, node.operands[1]) or self:value(node.operands[1])
  return list.with(node, { type = result.type, operands = { first, result } })
end

---@param node Expr a call of one of the spec's procedures
---@return Expr
function Rewriter:invoke(node)
  local operands = list.map(node.proc.params, function(param, index)
    return self:stored(self.quantities:of(param.variable, "local", self.plan), node.operands[index])
  end)
  return list.with(node, { operands = operands })
end

-- It stays one until verify.operations, as a call does.
local DRAW = expr.new.draw(types.u32)

---@param draw Quantity
---@param node Expr a call of `random`
---@return Expr
function Rewriter:roll(draw, node)
  local low, high = node.operands[1], node.operands[2]
  if draw.has_fixed_ends or draw.is_approximated then
    local chosen = expr.cast(self:helper(draw, "input"), types.i64)
    return self:instead_of(
      forms.each_of({ low, high }),
      expr.cast(call("rolled", types.i64, chosen, draw.id, DRAW), node.type)
    )
  end
  low, high = expr.cast(self:value(low), types.i64), expr.cast(self:value(high), types.i64)
  return expr.cast(call("roll", types.i64, low, high, draw.id, DRAW), node.type)
end

---@param quantity Quantity
---@param node Expr that makes, or picks, an array or a struct
---@return Expr
function Rewriter:data(quantity, node)
  if forms.is_prefixed(node) then
    return self:prefixed(node, self:stored(quantity, node.operands[2]))
  end
  local operands = list.map(node.operands, function(operand, index)
    local holder = forms.holder(self.quantities, quantity, node, index)
    return holder and self:stored(holder, operand) or self:value(operand)
  end)
  return list.with(node, { operands = operands })
end

local FORGETTING = list.with(call("forget_objects", types.void), { type = types.bool })

---@param node Expr that reads a quantity, perhaps through casts
---@return Expr
function Rewriter:read(node)
  if node.tag == "cast" then
    return list.with(node, { operands = { self:read(node.operands[1]) } })
  end
  local quantity = self.quantities:read_by(node, self.plan) --[[@as Quantity]]
  if quantity.is_lazy or ir.is_part(node) then
    return places.read(self, quantity, node)
  elseif node.callee then
    local answer = bare_call(node.callee)
    answer = forms.changes_pointees(self.quantities, node) and followed(FORGETTING, answer) or answer
    return self:instead_of(forms.each_of(node.operands), answer)
  elseif node.operands and not node.path then
    return node.subroutine and self:invoke(node) or node.roll and self:roll(quantity, node) or self:data(quantity, node)
  end
  local place = node.path and places.owned(self, node) or node
  return quantity.is_input and quantity.kind == "variable" and self:helper(quantity, "input", ir.address(place))
    or place
end

---@param type Type a bool or an enum
---@return Expr
local function any_of(type)
  local chosen = call("choose", type.numbers and types.u32 or type, type.members and #type.members or 2)
  return type.numbers and ir.get(expr.new.const(types.array(type, #type.numbers), type.numbers), chosen) or chosen
end

local DIVISION_BY_ZERO = expr.binary("/", expr.new.const(types.i32, 1), expr.new.const(types.i32, 0))

---@param node Expr
---@return boolean
function Rewriter:is_unknown(node)
  return self.quantities:is_unknown(node, self.plan)
end

---@param node Expr that is not unknown
---@return Expr
function Rewriter:value(node)
  local cut, test = forms.cut(self.quantities, node, self.plan), forms.clock_test(node)
  local quantity = self.quantities:read_by(node, self.plan)
  local pair, sides = order.tested(self.quantities, node)
  if pair then
    return call("lies", types.bool, pair.id, sides --[[@as integer]])
  elseif cut then
    return expr.binary(cut.op, self:read(cut.subject), cut.other)
  elseif test and forms.is_carried(test.subject) then
    return ir.no(call("is_later", types.bool, test.other, test.subject)) -- only ever `carried >= dt`
  elseif test and not self:is_unknown(test.other) then
    local number = expr.cast(self:value(test.other), types.i64)
    return call("time_is", types.bool, quantities.uncast(test.subject), order.SIDES[test.op], number)
  elseif quantity and quantity.kind == "time" then
    return call("time_value", types.u32, node, quantity.id)
  elseif quantity then
    return quantity.origins[1] and self:helper(quantity, "use", self:read(node)) or self:read(node)
  elseif forms.is_prefixed(node) then
    return self:prefixed(node, self:value(node.operands[2]))
  elseif node.path then
    return places.owned(self, node)
  elseif node.tag == "blurred" then
    return self:instead_of(node, any_of(node.type))
  elseif node.tag == "perform" then
    return followed(self:invoke(node.operands[1]), expr.TRUE)
  elseif node.tag == "skip" or node.tag == "forget" then
    return node.tag == "skip" and call("skip_draw", types.bool, DRAW) or FORGETTING
  elseif node.tag == "each" then
    return self:after_each(node.operands, expr.TRUE)
  elseif node.tag == "ask" then
    return followed(bare_call(node.callee), expr.TRUE)
  elseif node.tag == "fault" then
    return followed(DIVISION_BY_ZERO, expr.TRUE)
  end
  local operands = {}
  for index, operand in ipairs(node.operands or {}) do
    if self:is_unknown(operand) then
      return self:instead_of(node, any_of(node.type))
    end
    operands[index] = self:value(operand)
  end
  return operands[1] and list.with(node, { operands = operands }) or node
end

---What a quantity is given.
---@param quantity Quantity
---@param node Expr
---@param known? Fact[]
---@return Expr
function Rewriter:stored(quantity, node, known)
  if not quantity.is_relevant then
    return self:instead_of(node, expr.new.const(quantity.type, value.zero(quantity.type)))
  elseif self.quantities:copied_by(node, self.plan) then
    return self:read(node)
  elseif forms.is_prefixed(node) then
    return self:prefixed(node, self:stored(quantity, node.operands[2], known))
  end
  return approximation.class(self, quantity, node, known or {})
end

---@param node Expr a duration
---@return Expr
function Rewriter:term(node)
  if expr.is(node, 0) then
    return node -- the number of its own term
  end
  return self:is_unknown(node) and self:instead_of(node, call("any_time", types.u32))
    or call("time_of", types.u32, self:value(node))
end

---@param node Stmt that assigns to a timer
---@return Expr
function Rewriter:timer_value(node)
  local is_late = forms.is_carried(node) and node.value.tag == "binary"
  local period = is_late and node.value.operands[2] or forms.period_in(node)
  if forms.is_carried(node.value) then
    return node.value
  elseif period and self:is_unknown(period) then
    return call("any_time", types.u32)
  elseif period and is_late then
    return call("lateness", types.u32, node.value.operands[1], self:value(period))
  elseif period then
    return call(node.value.op == "-" and "wind_back" or "trim", types.u32, expr.read(node.var), self:value(period))
  end
  return node.value.tag == "saturating" and node.value or self:term(node.value)
end

---@param node Expr
---@return Stmt[]
function Rewriter:discarded(node)
  return list.map(forms.effects(self.quantities, node, self.plan), function(effect)
    return stmt.new.evaluate(effect.tag == "perform" and self:invoke(effect.operands[1]) or self:value(effect))
  end)
end

---@param node Stmt
---@return Stmt[]
function Rewriter:assign(node)
  local quantity = self.quantities:of(node.var, "variable", self.plan)
  if not quantity.is_relevant or self.skipped[quantity] then
    return self:discarded(node.value)
  elseif quantity.is_lazy then
    return { places.write(self, quantity, expr.read(node.var), self:stored(quantity, node.value)) }
  end
  local assigned = quantity.kind == "time" and self:timer_value(node) or self:stored(quantity, node.value, node.facts)
  local task = node.var.key == "#work" and node.value.tag == "call" and self.quantities:read_by(node.value, self.plan)
  if task and not task.domain then
    task.never_faults, assigned = true, call("unless_faulted", types.result, assigned)
  end
  local settles = quantity.is_input and forms.settle(expr.read(node.var)) or nil
  local reorders = list.map(order.changes(self.quantities, node), function(change)
    return stmt.new.evaluate(call("reorder", types.void, table.unpack(change)))
  end)
  return list.join({ stmt.new.assign(node.var, assigned), settles }, reorders)
end

---@param node Stmt that gives a value to a local or to a part
---@return Stmt[]
function Rewriter:write(node)
  local quantity = self.quantities:read_by(node.target, self.plan) --[[@as Quantity]]
  if not quantity.is_relevant or self.skipped[quantity] then
    return list.join(self:discarded(node.target), self:discarded(node.value))
  end
  local given = self:stored(quantity, node.value)
  return {
    node.tag == "declare" and stmt.new.declare(node.target, given) or places.write(self, quantity, node.target, given),
  }
end

---@param node Stmt that leaves one of the spec's procedures
---@return Stmt[]
function Rewriter:answer(node)
  local result = self.quantities:of(node.leaves, "result", self.plan)
  local given = node.value and self:stored(result, node.value)
  return { self.quantities.matters[node.leaves] and stmt.new.answer(given) or nil }
end

---Whether a rewritten block does more than call C that the search knows nothing of.
---@param block Stmt[]
---@return boolean
function Rewriter:matters(block)
  return list.find(block, function(node)
    return not (node.tag == "evaluate" and self:is_idle_call(node.value))
  end) ~= nil
end

---@param node Expr
---@return boolean
function Rewriter:is_idle_call(node)
  return node.tag == "call" and not self.quantities:of(node.callee, "answer", self.plan).is_relevant
end

---@param node Stmt
---@return Stmt[]
function Rewriter:branch(node)
  local otherwise, branches = self:block(node.otherwise), {}
  for _, branch in ipairs(list.reversed(node.branches)) do
    local body = self:block(branch.body)
    if self:matters(body) or branches[1] or self:matters(otherwise) then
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
  elseif node.tag == "store" or node.tag == "declare" then
    return self:write(node)
  elseif node.leaves then
    return self:answer(node)
  elseif node.tag == "count" then
    return rewrite_loop(self, node)
  elseif node.tag == "evaluate" then
    local idle = self:is_idle_call(node.value) and stmt.new.evaluate(bare_call(node.value.callee))
    return list.join(self:discarded(node.value), idle and { idle })
  elseif node.tag == "host" and node.op == "bind" then
    local quantity = self.quantities:of(node.inner, "variable", node.var.hosted)
    return (quantity.is_relevant or node.owned)
        and { list.with(node, { args = { self:stored(quantity, node.args[1]) } }) }
      or self:discarded(node.args[1])
  elseif node.tag == "raise" or node.output or node.owned then
    local args = list.map(self.quantities:takers(node, self.plan), function(taker, index)
      return self:stored(taker, node.args[index])
    end)
    local index = node.value and places.index(self, node.value, node.owned.count)
    return { list.with(node, { args = args, value = index, delay = node.delay and self:term(node.delay) }) }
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
---@param bodies table<Stmt[], Stmt[]> what blocks become; is added to
function Rewriter:ranks(region, bodies)
  local has_unknown = list.find(region.children, function(child)
    return child.procs.rank and self:is_unknown(child.procs.rank.body[1].value)
  end)
  for _, child in ipairs(has_unknown and region.children or {}) do
    local rank = child.procs.rank
    if not rank then
      rank = ir.procedure({ name = "rank_" .. child.name, body = stmt.new.answer(expr.TRUE), type = types.i32 })
      child.procs.rank, self.plan.procs[#self.plan.procs + 1] = rank, rank
    end
    bodies[rank.body] = { stmt.new.answer(self:instead_of(rank.body[1].value, call("choose", types.i32, 2))) }
  end
end

---@param known Quantities analysed, and with their values chosen
---@param plan Plan is changed
---@param helpers table<Quantity, table<string, boolean>> is added to
function rewrite.plan(known, plan, helpers)
  local self, ranks = setmetatable({ quantities = known, plan = plan, helpers = helpers }, Rewriter), {}
  self.skipped, self.ends = {}, 0
  facts.note(plan)
  for _, node in ipairs(plans.nodes(plan)) do
    self:ranks(node, ranks)
  end
  blocks.replace(plan, function(block)
    return ranks[block] or self:block(block)
  end)
end

return rewrite
