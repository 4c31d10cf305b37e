-- A condition that is always true, or always false.

local expr = require("base.expr")
local list = require("base.list")
local machine = require("model.machine")
local stmt = require("base.stmt")
local survey = require("lint.survey")
local truth = require("lint.truth")

---@param node Expr
---@return boolean
local function is_decided(node)
  return node.tag == "const" and node.type.kind == "bool"
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local switches = {}
  for _, constant in ipairs(facts.machine.constants) do
    switches[constant.name] = constant.type.kind == "bool"
  end
  -- Folding forgets the names of constants, as in `not debug`, so they are looked for in the text.
  local function names_switch(span)
    for word in span.source.text:sub(span.from, span.to):match("^[^{]*"):gmatch("[%w_]+") do
      if switches[word] then
        return true
      end
    end
    return false
  end

  local is_in_a_body = {} -- of an action or a function, which may stand outside the machine and is no template
  for _, subroutine in ipairs(facts.machine.subroutines) do
    stmt.each(subroutine.body, function(node)
      is_in_a_body[node.span or node] = true
    end)
  end

  local function review(span, state, condition, active)
    local is_own = span.source == facts.span.source and facts.span.from <= span.from and span.from <= facts.span.to
    local verdict, is_template = truth(condition, active), not (is_own or is_in_a_body[span])
    -- A template's arguments, like switches, are there to decide conditions.
    local is_meant = verdict ~= nil and expr.find(condition, is_decided) and (is_template or names_switch(span))
    judge(span, state, verdict ~= nil and not is_meant and {
      message = ("this condition is always %s"):format(verdict),
      fix = verdict and "correct it, or leave it out" or "correct it, or remove what it guards",
    })
  end
  for _, row in ipairs(facts.machine.rows) do
    if row.trigger == "when" or row.causes[1].text ~= row.trigger_text:gsub("^on ", "") then
      review(row.span, row.owner, row.condition, row.owner)
    end
  end
  survey.each_stmt(facts, function(node, state)
    local decided = node.branches
      and list.find(node.branches, function(branch)
        return truth(branch.condition) ~= nil
      end)
    if node.branches then
      review(node.span, state, (decided or node.branches[1]).condition)
    end
  end)
  for _, state in ipairs(facts.states) do
    machine.each_work_node(state.work and state.work.tree, function(node)
      -- `check true` and `check false` are how a tree says "succeed" and "fail".
      if node.tag == "check" and node.value.tag ~= "const" then
        review(node.span, state, node.value, state)
      end
    end)
  end
end

---@type LintRule
local rule = { check = check }

return rule
