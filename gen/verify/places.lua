-- Rewrites the reads and writes of elements, of members of structs, and of instances. A part of the host's data gets
-- its value when a call first reads it: see support/parts.h.

local approximation = require("verify.approximation")
local expr = require("base.expr")
local forms = require("verify.forms")
local ir = require("ir")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local places = {}

---@param rewriter Rewriter
---@param index Expr
---@param count integer of the elements or the instances
---@return Expr
function places.index(rewriter, index, count)
  if index.tag == "const" then
    return index
  end
  local number = approximation.number(rewriter, index, forms.indices(index, count))
  return forms.call("within", types.u32, expr.cast(number, types.u64), count)
end

---@param rewriter Rewriter
---@param node Expr that reads an instance of a member
---@return Expr
function places.owned(rewriter, node)
  local arrays = list.filter(node.path, function(member)
    return member.is_array
  end)
  local indices = list.map(node.operands, function(index, place)
    return places.index(rewriter, index, arrays[place].count)
  end)
  return list.with(node, { operands = indices })
end

---@param rewriter Rewriter
---@param node Expr a variable, a local or a part, which is not read yet
---@return Expr
local function located(rewriter, node)
  if not ir.is_part(node) then
    return (node.var or node.variable) and node or rewriter:read(node)
  end
  local outer = node.operands[1]
  outer = outer.type.target and rewriter:stored(rewriter.quantities:pointer_in(node, rewriter.plan), outer)
    or located(rewriter, outer)
  local index = node.tag == "element" and places.index(rewriter, node.operands[2], node.operands[1].type.count)
  return list.with(node, { operands = { outer, index or nil } })
end

---@param rewriter Rewriter
---@param quantity Quantity
---@param node Expr
---@return Expr
function places.read(rewriter, quantity, node)
  local place = located(rewriter, node)
  return quantity.is_lazy and rewriter:helper(quantity, "fetch", ir.address(place)) or place
end

---@param rewriter Rewriter
---@param quantity Quantity
---@param target Expr
---@param given Expr rewritten already
---@return Stmt
function places.write(rewriter, quantity, target, given)
  local place = located(rewriter, target)
  if not quantity.is_lazy then
    return ir.set(place, given)
  end
  return stmt.new.evaluate(rewriter:helper(quantity, "put", ir.address(place), given))
end

return places
