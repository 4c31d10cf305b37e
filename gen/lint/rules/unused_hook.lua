-- Code that never runs: a hook, extern, action or function that nothing calls, and what follows a `return`.
-- An imported file may declare more than each of its users needs.

local list = require("base.list")

local IN_A_FILE = list.words("hook extern function")

---@param block Stmt[]
---@param visit fun(node: Stmt) gets the first statement of each stretch that cannot be reached
---@return boolean always_returns
local function each_after_return(block, visit)
  local has_returned = false
  for _, node in ipairs(block) do
    if has_returned and node.span then
      visit(node)
      break
    elseif node.branches then
      has_returned = each_after_return(node.otherwise, visit)
      for _, branch in ipairs(node.branches) do
        has_returned = each_after_return(branch.body, visit) and has_returned
      end
    elseif node.body then
      each_after_return(node.body, visit)
    end
    has_returned = has_returned or node.tag == "answer"
  end
  return has_returned
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local subject = facts.machine
  local function review(span, what, name, is_called)
    judge(span, subject.root, not is_called and {
      message = ("the %s '%s' is never called"):format(what, name),
      fix = "call it, or remove it",
    })
  end
  for _, callee in ipairs(subject.functions) do
    review(callee.span, callee.is_hook and "hook" or "extern", callee.name, subject.reads[callee])
  end
  for _, subroutine in ipairs(subject.subroutines) do
    review(subroutine.span, subroutine.is_action and "action" or "function", subroutine.name, subject.reads[subroutine])
    each_after_return(subroutine.body, function(node)
      local finding = { message = "this never runs, since it follows a 'return'", fix = "move it up, or remove it" }
      judge(node.span --[[@as Span]], subject.root, finding)
    end)
  end
  -- What the file declares is in the model only where it is called, and those verdicts prevail.
  for _, node in ipairs(subject == facts.program.main and facts.file.items or {}) do
    if IN_A_FILE[node.tag] then
      review(node.name.span, node.tag, node.name.text, false)
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
