-- What a computation gives an approximated quantity: a choice among the classes of its values that it can reach.
-- An index, or the end of a loop, gets a choice among the numbers themselves.

local expr = require("base.expr")
local facts = require("verify.facts")
local forms = require("verify.forms")
local list = require("base.list")
local order = require("verify.order")
local quantities = require("verify.quantities")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")
local values = require("verify.values")

---What a computation is for.
---@class Goal
---@field type Type
---@field within fun(interval: Interval): Expr stands for a value of that interval
---@field any fun(): Expr

local approximation = {}

local MOST_CASES = 256
local ANY_OPERANDS, POSITIVE_DIVISOR = list.words("+ - * &"), list.words("/ %")

---The values that a computation reads, in order, if it can be bounded. None of its operations faults.
---@param node Expr
---@param is_leaf fun(node: Expr): any
---@param found Expr[] is added to
---@return boolean can_be_bounded
local function find_leaves(node, is_leaf, found)
  if not types.is_number(node.type) then
    return false
  elseif node.tag == "cast" then
    return find_leaves(node.operands[1], is_leaf, found)
  elseif node.tag == "binary" then
    local right = node.operands[2]
    return (ANY_OPERANDS[node.op] or POSITIVE_DIVISOR[node.op] and right.tag == "const" and right.value > 0 or false)
      and find_leaves(node.operands[1], is_leaf, found)
      and find_leaves(right, is_leaf, found)
  elseif is_leaf(node) then
    found[#found + 1] = node
    return true
  end
  return node.tag == "const" and node.value == node.value
end

---@param type Type
---@param options Value[]
---@return Expr
local function one_of(type, options)
  local chosen = nil
  for _, option in ipairs(list.reversed(options)) do
    local constant = expr.new.const(type, option)
    chosen = chosen and expr.choice(forms.call("either", types.bool), constant, chosen) or constant
  end
  return chosen --[[@as Expr]]
end

---A case for each way in which the leaves can lie among their stretches.
---@param rewriter Rewriter
---@param goal Goal
---@param node Expr
---@param known Fact[]
---@return Expr? result nil if the computation cannot be bounded, or has too many cases
local function by_cases(rewriter, goal, node, known)
  local leaves, cases = {}, 1
  local function source_of(leaf)
    return rewriter.quantities:copied_by(leaf, rewriter.plan)
  end
  if not find_leaves(node, source_of, leaves) then
    return nil
  end
  local stretches = list.map(leaves, function(leaf)
    local own = values.stretches(source_of(leaf) --[[@as Quantity]])
    cases = math.min(cases * #own, MOST_CASES + 1)
    return own
  end)
  local bindings = list.map(leaves, function(leaf)
    return { name = "operand", type = leaf.type }
  end)
  local function split(chosen)
    local binding = bindings[#chosen + 1]
    if not binding then
      local bounds = facts.bounds(node, known, leaves, chosen)
      if bounds and bounds.low > bounds.high then
        return forms.call("impossible", goal.type)
      end
      local reached = bounds or range.interval(node, function()
        return table.remove(chosen, 1)
      end)
      return reached and goal.within(reached) or goal.any()
    end
    -- Only NaN lies in no stretch.
    local result = binding.type.kind == "float" and goal.any() or nil
    for _, stretch in ipairs(list.reversed(stretches[#chosen + 1])) do
      local is_in = expr.binary("<=", expr.new.bound(binding.type, binding), expr.new.const(binding.type, stretch.high))
      local case = split(list.join(chosen, { stretch }))
      result = result and expr.choice(is_in, case, result) or case
    end
    return result
  end
  local result = cases <= MOST_CASES and split({}) or nil
  for index = result and #leaves or 0, 1, -1 do
    result = expr.new.let(goal.type, { rewriter:read(leaves[index]), result }, bindings[index])
  end
  return result
end

---A copy of a time lies in the stretch that the zone allows.
---@param quantity Quantity
---@param clock Expr
---@return Expr
local function by_time(quantity, clock)
  local result = nil
  for _, stretch in ipairs(list.reversed(values.stretches(quantity))) do
    local case, high = one_of(quantity.type, values.within(quantity, stretch)), expr.new.const(types.i64, stretch.high)
    result = result and expr.choice(forms.call("time_is", types.bool, clock, order.SIDES["<="], high), case, result)
      or case
  end
  return result --[[@as Expr]]
end

---A cast of a choice is a choice of casts, and so too for what has a prefix.
---@param node Expr
---@return Expr
local function with_casts_inside(node)
  local inner = node.tag == "cast" and with_casts_inside(node.operands[1])
  if not (inner and (inner.tag == "choice" or forms.is_prefixed(inner))) then
    return node
  end
  local operands = list.map(inner.operands, function(operand, index)
    return index > 1 and expr.cast(operand, node.type) or operand
  end)
  return { tag = inner.tag, type = node.type, operands = operands, op = inner.op, binding = inner.binding }
end

---@param rewriter Rewriter
---@param goal Goal
---@param node Expr
---@param known Fact[]
---@return Expr
local function approximate(rewriter, goal, node, known)
  if not rewriter:is_unknown(node) then
    return rewriter:value(node)
  end
  node = with_casts_inside(node)
  local first, second, third = table.unpack(node.operands or {})
  if node.tag == "choice" then
    local condition = rewriter:value(first)
    return expr.choice(condition, approximate(rewriter, goal, second, known), approximate(rewriter, goal, third, known))
  elseif forms.is_prefixed(node) then
    return rewriter:prefixed(node, approximate(rewriter, goal, second, known))
  end
  return by_cases(rewriter, goal, node, known) or rewriter:instead_of(node, goal.any())
end

---@param rewriter Rewriter
---@param quantity Quantity that is approximated if the value is unknown
---@param node Expr
---@param known Fact[]
---@return Expr
function approximation.class(rewriter, quantity, node, known)
  local type, inner = quantity.type, quantities.uncast(node)
  local goal = { type = type }
  function goal.within(interval)
    return one_of(type, values.within(quantity, interval))
  end
  function goal.any()
    return rewriter:helper(quantity, "any")
  end
  if not rewriter:is_unknown(node) then
    return rewriter:value(node)
  elseif values.after_computing(quantity)[2] == nil then
    return rewriter:instead_of(node, goal.any())
  elseif node.tag == "choice" then
    local condition, yes, no = table.unpack(node.operands)
    return expr.choice(
      rewriter:value(condition),
      approximation.class(rewriter, quantity, yes, known),
      approximation.class(rewriter, quantity, no, known)
    )
  elseif quantities.timer_kind(inner.var) == "clock" and (type == types.u32 or type == types.i64) then
    return by_time(quantity, inner)
  end
  return approximate(rewriter, goal, node, known)
end

local ROOMY = 2.0 ^ 52 -- no search gets through the numbers up to here

---@param rewriter Rewriter
---@param node Expr an integer
---@param least number that it is in any run of the machine
---@param most number
---@return Expr
function approximation.number(rewriter, node, least, most)
  local type = node.type
  local goal = { type = type }
  function goal.within(interval)
    local low, high = value.convert(interval.low, type, types.f64), value.convert(interval.high, type, types.f64)
    local wraps = low > high
    low, high = math.max(wraps and least or low, least), math.min(wraps and most or high, most)
    if low > high then
      return forms.call("impossible", type)
    end
    local is_endless = math.max(-low, high) >= ROOMY
    local first = expr.new.const(types.i64, is_endless and 0 or math.floor(low))
    local width = expr.new.const(types.u64, math.floor(is_endless and ROOMY or high - low))
    return expr.cast(forms.call("among", types.i64, first, width), type)
  end
  function goal.any()
    return goal.within(range.whole(type) --[[@as Interval]])
  end
  return approximate(rewriter, goal, node, {})
end

return approximation
