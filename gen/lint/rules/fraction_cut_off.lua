-- A fraction that is stored or passed as an integer without a cast.

local expr = require("base.expr")
local list = require("base.list")
local machine = require("model.machine")
local stmt = require("base.stmt")

---@param node Expr
---@return boolean
local function cuts(node)
  return node.tag == "cast" and not node.explicit and node.type.kind == "int" and node.operands[1].type.kind == "float"
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local function review(span, state, root)
    local cast = root and expr.find(root, cuts)
    if cast then
      judge(span, state, {
        message = ("the fraction is cut off to make this %s"):format(cast.type.name),
        fix = ("if that is meant, write %s(...) around the value"):format(cast.type.name),
      })
    end
  end
  machine.each_stmt(facts.machine, function(node, state)
    for _, root in ipairs(stmt.expressions(node)) do
      review(node.span, state, root)
    end
  end)
  for _, row in ipairs(facts.machine.rows) do
    review(row.span, row.owner, row.condition)
  end
  for _, state in ipairs(facts.states) do
    for _, var in ipairs(state.vars) do
      review(var.span, state, var.initial)
    end
    local work = state.work
    for _, binding in ipairs(list.join(work and work.bindings)) do
      review(work and work.span, state, binding.value)
    end
    machine.each_work_node(work and work.tree, function(node)
      review(node.span, state, node.value)
      review(node.span, state, node.cancel)
    end)
  end
end

---@type LintRule
local rule = { check = check }

return rule
