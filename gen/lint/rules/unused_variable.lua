-- A variable that the spec has no use for. One that is only read, or only written, is how C talks to a machine.

local list = require("base.list")
local survey = require("lint.survey")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local subject, written = facts.machine, {}
  local function review(var, state, is_for_c, fix)
    judge(var.span, state, not subject.reads[var] and not is_for_c and {
      message = ("the variable '%s' is never %s"):format(var.name, written[var] and "read" or "used"),
      fix = fix,
    })
  end
  survey.each_stmt(facts, function(node)
    local var = survey.written_by(node)
    if var then
      written[var] = true
    end
  end)
  survey.each_stmt(facts, function(node, state)
    -- The locals that the checker adds have no place.
    if node.tag == "declare" and node.target.variable.span then
      review(node.target.variable, state, false, "use it, or remove it")
    end
  end)
  local has_hooks = list.find(subject.functions, function(callee)
    return callee.is_hook
  end)
  local hooks_can_write = list.find(subject.functions, function(callee)
    return callee.is_hook and not callee.is_const
  end)
  for _, state in ipairs(facts.states) do
    for _, var in ipairs(state.vars) do
      -- A pointer that the host or a hook sets is a hook's way to the rest of the program.
      local is_context = var.type.kind == "ptr" and (hooks_can_write or has_hooks and not state.parent)
      local is_for_c = written[var] and (has_hooks or not state.parent) or facts.is_bound[var] or is_context
      review(var, state, is_for_c, "remove it or, if only C uses it, add '// detent: allow(unused-variable)'")
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
