-- A status that blocks nothing, and that the spec neither reads nor applies.

local list = require("base.list")
local survey = require("lint.survey")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local subject, used = facts.machine, {}
  if not subject.statuses[1] then
    return
  end
  survey.each_stmt(facts, function(node)
    if node.status then
      used[node.status] = true
    end
  end)
  for _, event in ipairs(subject.events) do
    for _, status in ipairs(list.join(event.applies, event.blockers)) do
      used[status] = true
    end
  end
  for _, status in ipairs(subject.statuses) do
    judge(status.span, subject.root, not used[status] and not subject.reads[status] and {
      message = ("the status '%s' is never used"):format(status.name),
      fix = "let it block an event, test it in a condition, or remove it",
    })
  end
end

---@type LintRule
local rule = { check = check }

return rule
