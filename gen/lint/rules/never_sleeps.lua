-- A condition that calls C and has to be polled, so that `next_deadline` is 0.

local polling = require("model.polling")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  for _, poll in ipairs(polling(facts.machine)) do
    judge(poll.span, poll.state, {
      message = ("the machine never sleeps %s, since this polls '%s'"):format(poll.since, poll.callee.name),
      fix = "have C send an event or set a variable, or make the call in the action of an 'every' row",
    })
  end
end

---@type LintRule
local rule = { check = check }

return rule
