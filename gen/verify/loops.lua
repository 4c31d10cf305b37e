-- Rewrites a `for` loop for the search. Its counter is always followed exactly.

local approximation = require("verify.approximation")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")
local order = require("verify.order")
local range = require("base.range")
local stmt = require("base.stmt")
local types = require("base.types")

local FEW_TURNS = 2

---The approximated variables and locals that a loop assigns.
---@param rewriter Rewriter
---@param loop Stmt
---@return table<Quantity, boolean> found
---@return Expr[] outliving reads of those that it does not declare itself
local function approximated_in(rewriter, loop)
  local found, outliving = {}, {}
  stmt.each(loop.body, function(node)
    local target = node.tag == "assign" and expr.read(node.var)
      or node.tag ~= "count" and node.target and node.target.variable and node.target
    local quantity = target and rewriter.quantities:read_by(target, rewriter.plan)
    local is_plain = quantity and quantity.kind ~= "time" and not quantity.is_input and quantity.is_relevant
    if quantity and is_plain and quantity.is_approximated and not order.changes(rewriter.quantities, node)[1] then
      outliving[#outliving + 1] = not (found[quantity] or rewriter.skipped[quantity] or node.tag == "declare")
          and target
        or nil
      found[quantity] = true
    end
  end)
  return found, outliving
end

---@param rewriter Rewriter
---@param block Stmt[] rewritten
---@param wanted table<Quantity, boolean>
---@param has_variables boolean among those, which a procedure might use
---@return boolean?
local function may_use(rewriter, block, wanted, has_variables)
  local found = false
  stmt.each(block, function(node)
    found = found or has_variables and node.tag == "apply" -- it works out a duration
  end)
  stmt.each_expr(block, function(node)
    local quantity = rewriter.quantities.by_subject[node.var or node.variable or false]
    found = found or wanted[quantity] or has_variables and node.proc ~= nil
  end)
  return found
end

---Choices multiply from turn to turn. So what a loop only works out roughly gets any value once, if nothing else in the
---loop depends on it.
---@param rewriter Rewriter
---@param loop Stmt
---@return Stmt[] body
---@return Stmt[] before
local function summed_up(rewriter, loop)
  local found, outliving = approximated_in(rewriter, loop)
  local outer, turns = rewriter.skipped, select(2, range.of(loop.args[2])) - range.of(loop.args[1]) + 1
  if next(found) and turns > FEW_TURNS then
    rewriter.skipped = list.with(outer, found)
    local body = rewriter:block(loop.body)
    rewriter.skipped = outer
    local has_variables = list.find(outliving, function(target)
      return target.var
    end) ~= nil
    if not may_use(rewriter, body, found, has_variables) then
      return body,
        list.map(outliving, function(target)
          local any = rewriter:helper(rewriter.quantities:read_by(target, rewriter.plan) --[[@as Quantity]], "any")
          return target.var and stmt.new.assign(target.var, any) or stmt.new.store(target, any)
        end)
    end
  end
  return rewriter:block(loop.body), {}
end

---@param rewriter Rewriter
---@param loop Stmt whose ends are constants or locals
---@return Stmt[]
return function(rewriter, loop)
  local body, before = summed_up(rewriter, loop)
  if not rewriter:matters(body) then
    return before
  end
  local ends = list.map(loop.args, function(node)
    if node.tag == "const" then
      return node
    end
    rewriter.ends = rewriter.ends + 1
    local held = expr.of_local({ name = "end#" .. rewriter.ends, type = node.type })
    table.insert(before, stmt.new.declare(held, approximation.number(rewriter, node, range.of(node))))
    return held
  end)
  table.insert(body, 1, stmt.new.evaluate(forms.call("turn", types.void)))
  return list.extend(before, { stmt.new.count(loop.target, ends, body) })
end
