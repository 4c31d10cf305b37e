-- The warnings about a machine that is right but probably not what was meant: one rule for each, over the model.

local survey = require("lint.survey")

---@class Finding
---@field message string
---@field fix string
---@field note? { span: Span, message: string }

---Gives the verdict on what is written at `span`, as it stands in `state`; no finding means that it is fine.
---@alias Judge fun(span: Span, state: State, finding: Finding|false|nil)

---@class LintRule
---@field check fun(facts: Survey, judge: Judge)
---@field suits_charts? boolean most do not: a statechart has other habits, and its translation adds rows of its own

-- Each is a key of base.codes, and a file in rules/ with "_" for "-".
local RULES = {
  "unreachable-state",
  "dead-end",
  "shadowed-row",
  "constant-condition",
  "always-cycle",
  "unused-event",
  "unused-variable",
  "unused-status",
  "unused-hook",
  "unused-output",
  "reenters-every-tick",
  "return-without-push",
  "missing-discard",
  "fraction-cut-off",
  "computed-in-f64",
  "never-sleeps",
  "loop-overrun",
}

---A template is judged once for each use, and reported only if no use makes sense of it.
---@param name string
---@param surveys Survey[]
---@param policy WarningPolicy
---@param report Report
local function run_rule(name, surveys, policy, report)
  local rule = require("lint.rules." .. name:gsub("-", "_")) ---@type LintRule
  local spans, findings, allowed = {}, {}, {}
  local function is_allowed(state)
    if allowed[state] == nil then
      allowed[state] = policy:allows(name, state.span) or state.parent ~= nil and is_allowed(state.parent)
    end
    return allowed[state]
  end
  local function judge(span, state, finding)
    if not finding then
      findings[span] = false
    elseif findings[span] == nil and not is_allowed(state) then
      spans[#spans + 1], findings[span] = span, finding
    end
  end
  for _, facts in ipairs(surveys) do
    if rule.suits_charts or not facts.is_chart then
      rule.check(facts, judge)
    end
  end
  for _, span in ipairs(spans) do
    local finding = findings[span]
    if finding then
      local note = finding.note or {}
      report:add(name, span, "%s", finding.message):help(finding.fix):note(note.span, note.message)
    end
  end
end

---@param compilation Compilation checked, and without errors
---@param options BuildOptions
return function(compilation, options)
  local surveys = survey.all(compilation.program, compilation.files, options.requests or false)
  for _, name in ipairs(RULES) do
    if compilation.policy:level(name) ~= "allow" then
      run_rule(name, surveys, compilation.policy, compilation.report)
    end
  end
  compilation.policy:report_mistakes(compilation.report)
end
