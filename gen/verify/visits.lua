-- Has the search told of each write of the active states, from which it learns what is entered and left. This follows
-- the last pass of `opt`: a call in each state's entry would keep most passes from doing anything.

local expr = require("base.expr")
local forms = require("verify.forms")
local ir = require("ir")
local types = require("base.types")
local walk = require("ir.walk")

---@param plan Plan
---@param node Stmt
---@return Expr? slot that it puts a state in
local function slot_written(plan, node)
  local operands = node.tag == "store" and node.target.operands
  return node.tag == "place" and ir.value(node.slot)
    or operands and operands[1].var == plan.own.active and operands[2]
    or nil
end

---@param plan Plan that `opt` has finished with; it is changed
---@param first integer the search's number for its first state
---@param is_main boolean
return function(plan, first, is_main)
  for _, proc in ipairs((walk.reachable(plan))) do
    proc.body = walk.rewrite(proc.body, function(node)
      local slot = slot_written(plan, node)
      if not slot then
        return nil
      end
      local state = ir.get(expr.read(plan.own.active), slot)
      local note = is_main and forms.call("moves", types.void, slot, state)
        or forms.call("enters", types.void, ir.plus(state, first))
      return { node, ir.evaluate(note) }
    end)
  end
end
