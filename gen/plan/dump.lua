-- The plan as text, for `--dump plan` and for tests.

local expr = require("base.expr")
local list = require("base.list")
local plans = require("plan.plan")
local stmt = require("base.stmt")
local writer = require("base.writer")

---@param out Writer
---@param node Node
local function dump_node(out, node)
  out:open("state %s: slot %d, width %d {", node.name, node.slot, node.width)
  for _, field in ipairs(node.fields) do
    out:line("field %s: %s", field.name, field.hosted and field.hosted.name or field.type.name)
  end
  for _, rule in ipairs(list.join(node.any_rules, node.rules)) do
    local triggers, targets =
      table.concat(list.names(rule.triggers), ", "), table.concat(list.names(rule.targets), ", ")
    local move = rule.domain and (" in %s to %s"):format(rule.domain.name, targets) or ""
    out:line("rule %s: %s %s %s%s", triggers, expr.show(rule.guard), stmt.show(rule.action), rule.kind, move)
  end
  out:close()
end

---@param unit Unit
---@return string
return function(unit)
  local out = writer.new()
  for _, plan in ipairs(unit.plans) do
    out:open("plan %s {", plan.name)
    local used = list.filter(list.sorted_keys(plan.uses), function(feature)
      return plan.uses[feature]
    end)
    out:line("uses %s", table.concat(used, " "))
    for _, node in ipairs(plans.nodes(plan)) do
      dump_node(out, node)
    end
    for _, proc in ipairs(list.join(plan.procs, plan.fusion and plan.fusion.handlers)) do
      out:line("proc %s %s", proc.name, stmt.show(proc.body))
    end
    for _, cell in ipairs(plan.fusion and plan.fusion.cells or {}) do
      out:line("cell %s, %s: %s", cell.leaf.name, cell.trigger.name, cell.handler.name)
    end
    out:close()
  end
  return out:result()
end
