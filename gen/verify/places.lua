-- Rewrites the reads and writes of elements and members. A part of the host's data gets its value when a call first
-- reads it: see support/parts.h.

local approximation = require("verify.approximation")
local expr = require("base.expr")
local forms = require("verify.forms")
local ir = require("ir")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local places = {}

---@param rewriter Rewriter
---@param node Expr an element
---@return Expr
local function index_of(rewriter, node)
  local index, count = node.operands[2], node.operands[1].type.count
  if index.tag == "const" then
    return index
  end
  local number = approximation.number(rewriter, index, forms.indices(node))
  return forms.call("within", types.u32, expr.cast(number, types.u64), count)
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
  return list.with(node, { operands = { outer, node.tag == "element" and index_of(rewriter, node) or nil } })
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
