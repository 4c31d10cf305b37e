-- A looser view of long arrays: an element that a varying index picks may be anything. Then a search has to keep only
-- those that the spec picks by a constant, such as the first bytes of a buffer that is otherwise just summed.

local blocks = require("verify.blocks")
local expr = require("base.expr")
local ir = require("ir")
local stmt = require("base.stmt")

local blurring = {}

---Arrays of up to this many elements are not long.
blurring.SHORT = 8

---@param node Expr
---@return boolean
local function lies_in_long_array(node)
  local is_found = false
  while ir.is_part(node) and not node.operands[1].type.target do
    local outer, index = node.operands[1], node.operands[2]
    is_found, node = is_found or index ~= nil and index.tag ~= "const" and outer.type.count > blurring.SHORT, outer
  end
  return is_found and node.tag ~= "const"
end

---@param node Expr
---@return Expr?
local function blurred(node)
  local is_blurred = not (node.type.is_data or node.type.target) and lies_in_long_array(node)
  return is_blurred and { tag = "blurred", type = node.type, operands = { node } } or nil
end

---@param plan Plan is changed
function blurring.apply(plan)
  blocks.replace(plan, function(block)
    return stmt.rewrite(block, function(root)
      return expr.rewrite(root, blurred)
    end, function(node)
      node.target = node.target and node.target.tag == "blurred" and node.target.operands[1] or node.target
    end)
  end)
end

return blurring
