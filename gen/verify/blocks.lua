-- All the code of a lowered plan as blocks: its procedures, its rules' guards and actions, and its members' bindings.

local list = require("base.list")
local stmt = require("base.stmt")

---@class Plan
---@field subroutines Procedure[] in the verifier: the spec's own, which only calls lead to
---@field has_indices? boolean likewise: it picks an element by a number that varies

local blocks = {}

---@param plan Plan
---@param visit fun(binding: PlanBinding, block: Stmt[]) gets each as the statement that binds a hosted machine's
local function each_binding(plan, visit)
  for _, member in ipairs(plan.members) do
    local bindings = list.join(member.bindings)
    for _, spawning in ipairs(member.spawnings) do
      list.extend(bindings, spawning.late)
    end
    for _, binding in ipairs(bindings) do
      local bind = stmt.new.host("bind", member.field, { binding.value })
      visit(binding, { list.with(bind, { inner = binding.field, owned = member }) })
    end
  end
end

---@param plan Plan
---@return Stmt[][]
function blocks.of(plan)
  local found = list.map(list.join(plan.procs, plan.subroutines), function(proc)
    return proc.body
  end)
  for _, rule in ipairs(plan.rules) do
    list.extend(found, { { stmt.new.answer(rule.guard) }, rule.action, rule.carry })
  end
  each_binding(plan, function(_, block)
    found[#found + 1] = block
  end)
  return found
end

---@param plan Plan is changed
---@param rebuild fun(block: Stmt[]): Stmt[] a guard or a binding comes as one statement, and has to stay one
function blocks.replace(plan, rebuild)
  for _, proc in ipairs(list.join(plan.procs, plan.subroutines)) do
    proc.body = rebuild(proc.body)
  end
  for _, rule in ipairs(plan.rules) do
    rule.guard, rule.action = rebuild({ stmt.new.answer(rule.guard) })[1].value, rebuild(rule.action)
    rule.carry = rule.carry and rebuild(rule.carry)
  end
  each_binding(plan, function(binding, block)
    binding.value = rebuild(block)[1].args[1]
  end)
end

return blocks
