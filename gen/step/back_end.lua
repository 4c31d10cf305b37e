-- Sorts the rules by trigger, and decides for each trigger between handlers, bytecode and the table of rows.

local handlers = require("step.handlers")
local list = require("base.list")
local rows = require("step.rows")
local scan = require("step.scan")

local MOST_WILDCARD_COPIES = 4096
local MOST_RUNS_IN_BYTECODE = 16 -- in a chain of tests, before halving pays
-- A row of the table takes less room than one in bytecode, but its scan takes more, above all with regions. Rows that
-- only compute are faster from the table.
local MOST_STATES, MOST_RULES, MOST_PLAIN_RULES = 128, 256, 12

---Whether bytecode is likely to serve better than a table of rows.
---@param plan Plan
---@return boolean
local function suits_bytecode(plan)
  local is_plain = not (plan.uses.parallel or plan.uses.hooks)
  return not plan.options.rows
    and #plan.states <= MOST_STATES
    and #plan.rules <= (is_plain and MOST_PLAIN_RULES or MOST_RULES)
end

---@param step Step
---@return table<Trigger, Rules> rules of the triggers that suit handlers
---@return Trigger[] others
local function sort_rules(step)
  local plan, all, by_trigger, others, wildcards = step.plan, {}, {}, {}, 0
  for _, rule in ipairs(plan.rules) do
    wildcards = wildcards + (rule.triggers[1] == plan.wildcard and 1 or 0)
  end
  local has_many_wildcards = wildcards > 8 and wildcards * #plan.events > MOST_WILDCARD_COPIES
  for _, rule in ipairs(step.has_only_rows and {} or plan.rules) do
    for _, trigger in
      ipairs(rule.triggers[1] == plan.wildcard and not has_many_wildcards and plan.events or rule.triggers)
    do
      all[trigger] = list.extend(all[trigger] or {}, { rule })
    end
  end
  for _, trigger in ipairs(list.join(plan.events, plan.completions, { plan.always, plan.tick })) do
    local rules = not (step.has_only_rows or trigger.kind == "event" and has_many_wildcards)
      and scan.rules(step, trigger, all[trigger] or {})
    by_trigger[trigger] = rules and handlers.suit(rules) and rules or nil
    others[#others + 1] = not by_trigger[trigger] and trigger or nil
  end
  return by_trigger, others
end

---@param step Step
return function(step)
  local plan, from_rows = step.plan, {}
  step.has_only_rows = step.uses.compact and not suits_bytecode(plan)
  local by_trigger, others = sort_rules(step)
  -- A compact build has room for only one of the two.
  if step.uses.compact and others[1] and not step.has_only_rows then
    step.has_only_rows = true
    by_trigger, others = sort_rules(step)
  end
  step.rules, step.has_bytecode = by_trigger, step.uses.compact and not step.has_only_rows
  step.longest_chain = step.has_bytecode and MOST_RUNS_IN_BYTECODE or nil
  for _, trigger in ipairs(others) do
    from_rows[trigger], from_rows[plan.wildcard] = true, from_rows[plan.wildcard] or trigger.kind == "event"
    table.insert(plan.dispatch.from_rows, trigger.name)
  end
  if others[1] then
    rows.declare(step, from_rows)
  end
end
