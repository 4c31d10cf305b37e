-- A hook or extern that nothing calls. An imported file may declare more than each of its users needs.

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local subject = facts.machine
  local function review(span, is_hook, name, is_called)
    judge(span, subject.root, not is_called and {
      message = ("the %s '%s' is never called"):format(is_hook and "hook" or "extern", name),
      fix = "call it, or remove it",
    })
  end
  for _, callee in ipairs(subject.functions) do
    review(callee.span, callee.is_hook, callee.name, subject.reads[callee])
  end
  -- What the file declares is in the model only where it is called, and those verdicts prevail.
  for _, node in ipairs(subject == facts.program.main and facts.file.items or {}) do
    if node.tag == "hook" or node.tag == "extern" then
      review(node.name.span, node.tag == "hook", node.name.text, false)
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
