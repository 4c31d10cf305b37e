-- What running a piece of a plan can do, beyond reading and writing fields.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")

---@class Effects
---@field faults boolean it may stop the machine
---@field observes boolean it, or the user's C, may see which states are active

local effects = {}

local FAULTING = list.words("raise request fault enter suspend discard unwind")
local OBSERVING = list.words("wake stir")

---@param node Expr
---@return boolean
function effects.expr_faults(node)
  return node.tag == "call" and node.callee.is_hook or expr.may_divide_by_zero(node)
end

---@param plan Plan
---@param proc Procedure
---@return Effects
function effects.of_proc(plan, proc)
  proc.effects = proc.effects or effects.of_block(plan, proc.body)
  return proc.effects
end

---@param plan Plan
---@param block Stmt[]
---@return Effects
function effects.of_block(plan, block)
  local faults, observes = false, false
  local function visit_expr(node)
    faults = faults or effects.expr_faults(node)
    observes = observes or node.tag == "call" or node.tag == "active" or node.tag == "invoke"
  end
  stmt.each(block, function(node)
    local proc = node.tag == "apply" and plan.status_of[node.status].apply or node.proc
    local inner = proc and effects.of_proc(plan, proc)
    faults = faults or FAULTING[node.tag] or inner and inner.faults or false
    observes = observes or OBSERVING[node.tag] or inner and inner.observes or false
    for _, root in ipairs(stmt.expressions(node)) do
      expr.each(root, visit_expr)
    end
  end)
  faults = faults and plan.uses.faults
  return { faults = faults, observes = observes or faults }
end

return effects
