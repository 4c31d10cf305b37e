-- What a computation gives an approximated quantity: a choice among the classes of its values that it can reach.

local expr = require("base.expr")
local facts = require("verify.facts")
local forms = require("verify.forms")
local list = require("base.list")
local order = require("verify.order")
local quantities = require("verify.quantities")
local range = require("base.range")
local types = require("base.types")
local values = require("verify.values")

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
---@param quantity Quantity
---@param node Expr
---@param known Fact[]
---@return Expr? result nil if the computation cannot be bounded, or has too many cases
local function by_cases(rewriter, quantity, node, known)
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
        return forms.call("impossible", quantity.type)
      end
      local reached = bounds or range.interval(node, function()
        return table.remove(chosen, 1)
      end)
      return reached and one_of(quantity.type, values.within(quantity, reached)) or rewriter:helper(quantity, "any")
    end
    -- Only NaN lies in no stretch.
    local result = binding.type.kind == "float" and rewriter:helper(quantity, "any") or nil
    for _, stretch in ipairs(list.reversed(stretches[#chosen + 1])) do
      local is_in = expr.binary("<=", expr.new.bound(binding.type, binding), expr.new.const(binding.type, stretch.high))
      local case = split(list.join(chosen, { stretch }))
      result = result and expr.choice(is_in, case, result) or case
    end
    return result
  end
  local result = cases <= MOST_CASES and split({}) or nil
  for index = result and #leaves or 0, 1, -1 do
    result = expr.new.let(quantity.type, { rewriter:read(leaves[index]), result }, bindings[index])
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

---@param rewriter Rewriter
---@param quantity Quantity that is approximated
---@param node Expr
---@param known Fact[]
---@return Expr
local function approximate(rewriter, quantity, node, known)
  local inner = quantities.uncast(node)
  if not rewriter:is_unknown(node) then
    return rewriter:value(node)
  elseif node.tag == "choice" then
    local condition, yes, no = table.unpack(node.operands)
    return expr.choice(
      rewriter:value(condition),
      approximate(rewriter, quantity, yes, known),
      approximate(rewriter, quantity, no, known)
    )
  elseif quantities.timer_kind(inner.var) == "clock" and (quantity.type == types.u32 or quantity.type == types.i64) then
    return by_time(quantity, inner)
  end
  return by_cases(rewriter, quantity, node, known) or rewriter:instead_of(node, rewriter:helper(quantity, "any"))
end

return approximate
