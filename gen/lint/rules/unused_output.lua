-- An output that nothing emits, or that the owner or the host of its machine has no row for.

local list = require("base.list")
local survey = require("lint.survey")

---@param facts Survey
---@param judge Judge
local function judge_emitted(facts, judge)
  local subject, is_emitted = facts.machine, {}
  if not subject.outputs[1] then
    return
  end
  survey.each_stmt(facts, function(node)
    is_emitted[node.output or false] = true
  end)
  for _, output in ipairs(subject.outputs) do
    judge(output.span, subject.root, not is_emitted[output] and {
      message = ("nothing emits the output '%s'"):format(output.name),
      fix = "add an 'emit' for it, or remove it",
    })
  end
end

---One verdict for each member or hosted machine, at its name.
---@param facts Survey
---@param judge Judge
local function judge_taken(facts, judge)
  local spans, untaken = {}, {}
  for _, event in ipairs(facts.machine.events) do
    if event.route and event.route.output and not event.route.is_taken then
      spans[#spans + 1] = not untaken[event.span] and event.span or nil
      untaken[event.span] = list.extend(untaken[event.span] or {}, { event })
    end
  end
  for _, span in ipairs(spans) do
    local names = list.names(untaken[span])
    judge(span, facts.machine.root, {
      message = ("no row takes the output%s '%s'"):format(names[2] and "s" or "", table.concat(names, "', '")),
      fix = ("add a row or, to drop it on purpose, write 'on %s do {}'"):format(table.concat(names, ", ")),
      note = { span = untaken[span][1].route.output.span, message = "it is declared here" },
    })
  end
end

---@type LintRule
local rule = {
  check = function(facts, judge)
    judge_emitted(facts, judge)
    judge_taken(facts, judge)
  end,
}

return rule
