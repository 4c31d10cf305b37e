-- A loop whose last turn indexes past an array, as `for i in 0..len(a)` does: both ends are included.

local list = require("base.list")
local stmt = require("base.stmt")
local survey = require("lint.survey")

---Whether the loop's variable is read as anything but a whole index.
---@param node Expr
---@param variable? Local
---@return boolean
local function computes_with(node, variable)
  if node.tag == "checked" and node.operands[1].variable == variable then
    return false
  end
  return node.variable == variable
    or list.find(node.operands or {}, function(operand)
      return computes_with(operand, variable)
    end) ~= nil
end

---Whether a test of the loop's variable could keep a turn from its index.
---@param loop Stmt
---@return boolean
local function tests_its_variable(loop)
  local variable, is_tested = loop.target.variable, false
  stmt.each(loop.body, function(node)
    for _, branch in ipairs(node.branches or {}) do
      is_tested = is_tested or computes_with(branch.condition, variable)
    end
  end)
  stmt.each_expr(loop.body, function(node)
    if node.tag == "choice" or node.tag == "logical" then
      is_tested = is_tested or computes_with(node.tag == "choice" and node.operands[1] or node, variable)
    end
  end)
  return is_tested
end

---@param loop Stmt
---@return Finding?
local function overrun(loop)
  local first, last, array = loop.args[1], loop.args[2], nil
  if last.tag ~= "const" or first.tag == "const" and first.value > last.value then
    return nil
  end
  stmt.each_expr(loop.body, function(node)
    local is_indexed = node.tag == "checked"
      and node.op == "index"
      and node.operands[1].variable == loop.target.variable
    array = array or is_indexed and last.value >= node.against.count and node.against or nil
  end)
  return array
      and not tests_its_variable(loop)
      and {
        message = ("this loop counts to %d, and %s has no element %d"):format(last.value, array.name, array.count),
        fix = ("'for' includes both ends: end at %d, which is len(...) - 1"):format(array.count - 1),
      }
    or nil
end

---@type LintRule
local rule = {
  check = function(facts, judge)
    survey.each_stmt(facts, function(node, state)
      if node.tag == "count" then
        judge(node.span, state, overrun(node))
      end
    end)
  end,
}

return rule
