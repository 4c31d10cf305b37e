-- An event that nothing answers.

local list = require("base.list")
local spellings = require("base.spellings")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local subject, used, offered = facts.machine, { [spellings.OTHER_EVENT] = true }, {}
  for _, row in ipairs(subject.rows) do
    if row.wildcard then
      return
    end
    for _, event in ipairs(row.events) do
      used[event.name] = true
    end
  end
  for _, state in ipairs(facts.states) do
    local guest = state.work and state.work.machine
    for _, event in ipairs(list.join(state.defers, guest and not offered[guest] and guest.events)) do
      used[event.name] = true
    end
    if guest then
      offered[guest] = true
    end
  end
  for _, event in ipairs(subject.events) do
    -- C may send an event just to learn whether it is blocked.
    judge(event.span, subject.root, not (used[event.name] or event.blockers[1] or event.route) and {
      message = ("no row takes the event '%s'"):format(event.name),
      fix = "add an 'on' row for it, or remove it",
    })
  end
end

---@type LintRule
local rule = { check = check }

return rule
