-- Approximated variables lose their values, but not all of their order: for two that the machine compares with each
-- other, the state keeps which of below, equal and above are ruled out, by a test, a copy or a step of one.

local blocks = require("verify.blocks")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")
local quantities = require("verify.quantities")
local stmt = require("base.stmt")
local value = require("base.value")

---@class Pair
---@field id integer from 0
---@field left Field
---@field right Field
---@field initial integer the side of `right` that `left` starts on

local order = {}

local BELOW, EQUAL, ABOVE = 1, 2, 4

---The sides of its right operand on which the left one makes a comparison hold.
order.SIDES = { ["<"] = 1, ["=="] = 2, ["<="] = 3, [">"] = 4, ["!="] = 5, [">="] = 6 }

---@param sides integer
---@return integer
local function mirrored(sides)
  return sides & EQUAL | (sides & BELOW) << 2 | (sides & ABOVE) >> 2
end

---@param known Quantities
---@param node Expr
---@return Field? variable of the main machine, which the expression merely copies and only the spec writes
local function variable_in(known, node)
  local field = quantities.uncast(node).var
  local quantity = known.by_subject[field or false]
  local is_own = quantity and quantity.plan == known.main and field.role == "variable" and not field.owner.parent
  return is_own and quantity.is_relevant and not quantity.is_input and field.type.kind == "int" and field or nil
end

---@param pairs Pair[]
---@param left? Field
---@param right? Field
---@return Pair?
local function pair_of(pairs, left, right)
  return list.find(pairs, function(pair)
    return pair.left == left and pair.right == right or pair.left == right and pair.right == left
  end)
end

---@param known Quantities
---@param node Expr
---@return Field? left
---@return Field? right
local function compared(known, node)
  if node.tag == "binary" and order.SIDES[node.op] then
    return variable_in(known, node.operands[1]), variable_in(known, node.operands[2])
  end
  return nil
end

---@param known Quantities analysed
---@return Pair[]
function order.pairs(known)
  local found = {}
  local function note(node)
    local left, right = compared(known, node)
    local is_pair = left and right and left ~= right and left.type == right.type and not pair_of(found, left, right)
    if
      left
      and right
      and is_pair
      and (known.by_subject[left].is_approximated or known.by_subject[right].is_approximated)
    then
      local a, b = left.initial.value, right.initial.value
      local initial = a == b and EQUAL or value.binary("<", a, b, left.type) and BELOW or ABOVE
      found[#found + 1] = { id = #found, left = left, right = right, initial = initial }
    end
  end
  for _, block in ipairs(blocks.of(known.main)) do
    stmt.each_expr(block, note)
  end
  return found
end

---The pair that a comparison is about, and the sides on which it holds.
---@param known Quantities
---@param node Expr
---@return Pair?
---@return integer? sides
function order.tested(known, node)
  local left, right = compared(known, node)
  local pair = pair_of(known.pairs, left, right)
  return pair, pair and (pair.left == left and order.SIDES[node.op] or mirrored(order.SIDES[node.op]))
end

---Where an assignment can put its variable, from each side of the other one.
---@param known Quantities
---@param node Stmt
---@param other Field
---@return table<integer, integer>
local function moves(known, node, other)
  local step, any = forms.step(node.value), BELOW | EQUAL | ABOVE
  local by_one = step and step.subject.var == node.var and expr.is(step.other, 1) and step.op
  local to = variable_in(known, node.value) == other and EQUAL
    or expr.is(node.value, other.type.min) and BELOW | EQUAL
    or any
  return {
    [BELOW] = by_one == "+" and BELOW | EQUAL or to,
    [EQUAL] = to,
    [ABOVE] = by_one == "-" and ABOVE | EQUAL or to,
  }
end

---What an assignment does to the pairs of its variable.
---@param known Quantities
---@param node Stmt
---@return integer[][] changes each the id of a pair, then where its left variable goes from below, equal and above
function order.changes(known, node)
  return list.map(known.pairs, function(pair)
    if pair.left == node.var then
      local to = moves(known, node, pair.right)
      return { pair.id, to[BELOW], to[EQUAL], to[ABOVE] }
    elseif pair.right == node.var then
      local to = moves(known, node, pair.left)
      return { pair.id, mirrored(to[ABOVE]), mirrored(to[EQUAL]), mirrored(to[BELOW]) }
    end
  end)
end

return order
