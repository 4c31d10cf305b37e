-- A value that ends up as an f32, but is computed in f64 although the spec names no f64.

local code = require("model.code")
local expr = require("base.expr")
local list = require("base.list")
local survey = require("lint.survey")
local types = require("base.types")

local OPERATORS = list.words("unary binary choice built_in")
local NAMED = list.words("var param local member element elapsed dt")

---Lists what an f64 is computed from: the values that are widened for it, and those that the spec makes f64 itself.
---@param node Expr
---@param sources { widened: Expr[], is_meant: boolean? }
local function collect(node, sources)
  if OPERATORS[node.tag] then
    for index = node.tag == "choice" and 2 or 1, #node.operands do
      collect(node.operands[index], sources)
    end
  elseif node.tag == "cast" and not node.explicit then
    table.insert(sources.widened, node.operands[1])
  elseif node.tag ~= "const" or node.constant and node.constant.type == types.f64 then
    sources.is_meant = true
  end
end

---@param node Expr
---@return Finding?
local function widening(node)
  if not (node.tag == "cast" and node.type == types.f32 and node.operands[1].type == types.f64) then
    return nil
  end
  local sources = { widened = {} }
  collect(node.operands[1], sources)
  if sources.is_meant or not sources.widened[1] then
    return nil
  end
  local culprit = list.find(sources.widened, function(source)
    return not types.holds(types.f32, source.type)
  end)
  local message = "this f32 is computed in f64, since an f32 cannot hold "
  if not culprit then
    return { message = message .. "one of its constants", fix = "write f32(...) around each such constant" }
  end
  local name = NAMED[culprit.tag] and code.expression(culprit) or "INTEGER"
  local fix = "write f32(%s) to compute in f32, or f32(...) around it all and f64(%s) to keep the precision"
  return { message = message .. "every " .. culprit.type.name, fix = fix:format(name, name) }
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local function review(span, state, root)
    local cast = expr.find(root, widening)
    if cast then
      judge(span, state, widening(cast))
    end
  end
  survey.each_computed(facts, review)
  for _, state in ipairs(facts.states) do
    if state.utility then
      review(state.utility_span, state, state.utility)
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
