-- A leaf that is not final, and that nothing can leave.

local list = require("base.list")
local reach = require("lint.reach")
local survey = require("lint.survey")

---@param facts Survey
---@return table<State, boolean> states all of whose leaves can be left
local function with_exits(facts)
  local found, shallowest = {}, {}
  for _, row in ipairs(facts.machine.rows) do
    local target, owner = row.target, row.owner
    local stays = not target or target.kind == "keep" or target.states[1] == owner and not owner.children[1]
    if target and not stays and not survey.awaits_finals(row) then
      local domain = target.kind == "return" and facts.machine.root or survey.domain(row)
      found[owner], shallowest[owner] = true, math.min(shallowest[owner] or math.huge, domain.depth)
    end
  end
  -- A row that leaves a parallel state takes the other regions along.
  for _, state in ipairs(list.reversed(facts.machine.states)) do
    local depth, parent = shallowest[state], state.parent --[[@as State]]
    if depth and depth < state.depth then
      shallowest[parent] = math.min(shallowest[parent] or depth, depth)
      found[parent] = found[parent] or parent.kind == "parallel"
    end
  end
  return found
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local moves = list.find(facts.machine.rows, function(row)
    return row.target
  end)
  -- A request, or the machine's host, can leave any state; a machine without moves is meant for one of them.
  if facts.is_open or facts.is_hosted or not moves then
    return
  end
  local reached, exits = reach(facts), with_exits(facts)
  local can_leave, has_choice = {}, {}
  for _, state in ipairs(facts.states) do
    local parent = state.parent
    can_leave[state] = exits[state] or state.work and state.work.completes or can_leave[parent]
    has_choice[state] = parent and (has_choice[parent] or parent.kind ~= "parallel" and #parent.children > 1)
    if reached[state] and not state.children[1] and not state.final then
      judge(state.span, state, has_choice[state] and not can_leave[state] and {
        message = ("nothing leaves '%s'"):format(state.name),
        fix = "give it a row with a target or, if this is the end, declare it with 'final'",
      })
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
