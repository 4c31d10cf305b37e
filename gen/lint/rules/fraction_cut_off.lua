-- A fraction that is stored or passed as an integer without a cast.

local expr = require("base.expr")
local survey = require("lint.survey")

---@param node Expr
---@return boolean
local function cuts(node)
  return node.tag == "cast" and not node.explicit and node.type.kind == "int" and node.operands[1].type.kind == "float"
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  survey.each_computed(facts, function(span, state, root)
    local cast = expr.find(root, cuts)
    if cast then
      judge(span, state, {
        message = ("the fraction is cut off to make this %s"):format(cast.type.name),
        fix = ("if that is meant, write %s(...) around the value"):format(cast.type.name),
      })
    end
  end)
end

---@type LintRule
local rule = { check = check }

return rule
