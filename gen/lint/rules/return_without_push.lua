-- A `return` in a state that is never active while something is suspended.

local survey = require("lint.survey")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local pushed, holds_pushed = {}, {}
  for _, row in ipairs(facts.machine.rows) do
    if row.target and row.target.kind == "push" then
      local branch = survey.pushed_branch(row)
      local state = branch ---@type State?
      pushed[branch] = true
      while state and not holds_pushed[state] do
        holds_pushed[state], state = true, state.parent
      end
    end
  end
  for _, state in ipairs(facts.machine.states) do
    pushed[state] = pushed[state] or pushed[state.parent]
  end
  for _, row in ipairs(facts.machine.rows) do
    if row.target and row.target.kind == "return" then
      judge(row.target.span, row.owner, not pushed[row.owner] and not holds_pushed[row.owner] and {
        message = ("no push leads into '%s', so this 'return' would fault"):format(row.owner.name),
        fix = "enter it with '-> push', or name the state to go to",
      })
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
