-- Statements, shared by the model and the plan. A block is a list of them.

local expr = require("base.expr")
local list = require("base.list")
local union = require("base.union")

---@alias How "restart"|"resume"|"utilize"|"randomize"

---@class Branch
---@field condition Expr
---@field body Stmt[]

---@class Stmt
---@field tag string
---@field span? Span
---@field var any a Variable of the model, or a Field of the plan
---@field target Expr declare, store, count
---@field value Expr
---@field body Stmt[] count
---@field branches Branch[]
---@field otherwise Stmt[]
---@field event any an Event of the model, or a Trigger of the plan
---@field args Expr[]
---@field delay? Expr
---@field state any a State of the model, or a Node of the plan
---@field how? How
---@field status Status
---@field proc Procedure
---@field op string
---@field rule Rule
---@field facts? Fact[] assign: what the verifier knows to hold there
---@field inner any host: the Field of the hosted machine that "bind" sets; message: the member's event
---@field output any an Output of the model, or a PlanOutput
---@field owned any a Member of the model, or a PlanMember
---@field spawning any likewise

local stmt = {}

stmt.new = union.constructors("statement", {
  assign = "var value",
  store = "target value", -- in a local, an element or a member
  declare = "target value", -- a local, which lasts to the end of its block
  count = "target args body", -- a `for` loop, with its two ends
  answer = "value?", -- leaves an action, a function or a procedure
  evaluate = "value",
  branch = "branches otherwise",
  raise = "event args delay?",
  cancel = "event",
  emit = "output args",
  message = "owned inner args", -- `send`; its `value` is the index, unless it goes to each instance
  spawn = "owned spawning args", -- with the values that are given
  request = "state how?",
  apply = "status value?", -- for that long
  clear = "status",

  -- Only in the plan:
  run = "proc",
  mark = "status", -- turns a status on, which is the last step of applying it
  fault = "op",
  conclude = "value", -- ends the machine with this result
  remember = "state", -- notes it as the child that its parent resumes
  record = "state", -- copies what the regions would resume into this history
  discard = "state", -- what was suspended for this branch
  touch = "state", -- marks its regions as having taken a row in this tick
  host = "op var args", -- calls "init", "start", "stop", "tick", "seed" or "set_authority", or does "bind"
  members = "op", -- does "start" or "stop" for all
  trace = "op state?", -- "enter", "exit" or "discard"
  announce = "rule value", -- traces a row, and which of its causes decided
})

---@param condition Expr
---@param body Stmt[]
---@param otherwise? Stmt[]
---@return Stmt[] block empty if there is nothing to do
function stmt.when(condition, body, otherwise)
  if condition.tag == "const" then
    return condition.value and body or otherwise or {}
  elseif #body == 0 and #(otherwise or {}) == 0 and expr.is_pure(condition) then
    return {}
  end
  return { stmt.new.branch({ { condition = condition, body = body } }, otherwise or {}) }
end

---The expressions that a statement holds itself, apart from those in its inner blocks.
---@param node Stmt
---@return Expr[]
function stmt.expressions(node)
  local found = node.tag == "store" and { node.target, node.value } or list.extend({ node.value }, node.args)
  found[#found + 1] = node.delay
  for index = 1, node.branches and #node.branches or 0 do
    found[#found + 1] = node.branches[index].condition
  end
  return found
end

---Visits every statement of a block, inner ones too.
---@param block Stmt[]
---@param visit fun(node: Stmt)
function stmt.each(block, visit)
  for index = 1, #block do
    local node = block[index]
    visit(node)
    if node.branches then
      for _, branch in ipairs(node.branches) do
        stmt.each(branch.body, visit)
      end
      stmt.each(node.otherwise, visit)
    elseif node.body then
      stmt.each(node.body, visit)
    end
  end
end

---Visits every expression node of a block.
---@param block Stmt[]
---@param visit fun(node: Expr)
function stmt.each_expr(block, visit)
  for _, node in ipairs(block) do
    for _, root in ipairs(stmt.expressions(node)) do
      expr.each(root, visit)
    end
    if node.branches then
      for _, branch in ipairs(node.branches) do
        stmt.each_expr(branch.body, visit)
      end
      stmt.each_expr(node.otherwise, visit)
    elseif node.body then
      stmt.each_expr(node.body, visit)
    end
  end
end

---Rebuilds a block: `on_expr` maps each whole expression, then `on_stmt` may replace each statement.
---@param block Stmt[]
---@param on_expr fun(node: Expr): Expr
---@param on_stmt? fun(node: Stmt): Stmt[]?
---@return Stmt[]
function stmt.rewrite(block, on_expr, on_stmt)
  local rebuilt = {}
  for _, original in ipairs(block) do
    local value = original.value and on_expr(original.value)
    local node = list.fill({ tag = original.tag, span = original.span, value = value }, original)
    node.delay = node.delay and on_expr(node.delay)
    node.args = node.args and list.map(node.args, on_expr)
    if node.target then
      node.target, node.body = on_expr(node.target), node.body and stmt.rewrite(node.body, on_expr, on_stmt)
    end
    if node.branches then
      node.branches = list.map(node.branches, function(branch)
        local body = stmt.rewrite(branch.body, on_expr, on_stmt)
        return list.with(branch, { condition = on_expr(branch.condition), body = body })
      end)
      node.otherwise = stmt.rewrite(node.otherwise, on_expr, on_stmt)
    end
    local replacement = on_stmt and on_stmt(node)
    if replacement then
      list.extend(rebuilt, replacement)
    else
      rebuilt[#rebuilt + 1] = node
    end
  end
  return rebuilt
end

local SUBJECTS = { "var", "owned", "inner", "output", "event", "state", "status", "proc", "rule" }

---A one-line form for dumps. Blocks that do the same have the same form.
---@param block Stmt[]
---@return string
function stmt.show(block)
  local shown = {}
  for position, node in ipairs(block) do
    local line = node.op and node.tag .. " " .. node.op or node.tag
    line = node.spawning and line .. " " .. node.spawning.index or line
    line = node.how and line .. " " .. node.how or line
    for index = 1, #SUBJECTS do
      local subject = node[SUBJECTS[index]]
      if subject then
        line = line
          .. " "
          .. (subject == node.var and subject.owner and subject.owner.name .. "." or "")
          .. subject.name
      end
    end
    if node.branches then
      local parts = { line }
      for _, branch in ipairs(node.branches) do
        parts[#parts + 1] = expr.show(branch.condition) .. " " .. stmt.show(branch.body)
      end
      line = table.concat(parts, " ") .. " else " .. stmt.show(node.otherwise)
    elseif node.value or node.args or node.delay then
      for _, root in ipairs(stmt.expressions(node)) do
        line = line .. " " .. expr.show(root)
      end
      line = node.target and node.tag ~= "store" and line .. " as " .. expr.show(node.target) or line
      line = node.body and line .. " " .. stmt.show(node.body) or line
    end
    shown[position] = line
  end
  return "{ " .. table.concat(shown, "; ") .. " }"
end

return stmt
