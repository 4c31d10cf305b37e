-- A state that nothing enters. Of a whole branch, only the outermost state is reported.

local reach = require("lint.reach")

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local reached = not facts.is_open and reach(facts)
  for _, state in ipairs(facts.machine.states) do
    if not reached or reached[state] then
      judge(state.span, state, nil)
    elseif reached[state.parent] then
      judge(state.span, state, {
        message = ("nothing leads to '%s'"):format(state.name),
        fix = "aim a row at it or remove it; if C requests it, declare 'limit requests 4'",
      })
    end
  end
end

---@type LintRule
local rule = { check = check, suits_charts = true }

return rule
