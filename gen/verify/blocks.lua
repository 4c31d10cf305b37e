-- All the code of a lowered plan as blocks: its procedures, and its rules' guards and actions.

local list = require("base.list")
local stmt = require("base.stmt")

---@class Plan
---@field subroutines Procedure[] in the verifier: the spec's own, which only calls lead to
---@field has_indices? boolean likewise: it picks an element by a number that varies

local blocks = {}

---@param plan Plan
---@return Stmt[][]
function blocks.of(plan)
  local found = list.map(list.join(plan.procs, plan.subroutines), function(proc)
    return proc.body
  end)
  for _, rule in ipairs(plan.rules) do
    list.extend(found, { { stmt.new.answer(rule.guard) }, rule.action, rule.carry })
  end
  return found
end

---@param plan Plan is changed
---@param rebuild fun(block: Stmt[]): Stmt[] a guard comes as one `answer`, and has to stay one
function blocks.replace(plan, rebuild)
  for _, proc in ipairs(list.join(plan.procs, plan.subroutines)) do
    proc.body = rebuild(proc.body)
  end
  for _, rule in ipairs(plan.rules) do
    rule.guard, rule.action = rebuild({ stmt.new.answer(rule.guard) })[1].value, rebuild(rule.action)
    rule.carry = rule.carry and rebuild(rule.carry)
  end
end

return blocks
