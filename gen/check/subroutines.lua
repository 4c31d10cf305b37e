-- Checks actions and functions, each on its first use, and sums up what a call of one can do.

local expr = require("base.expr")
local limits = require("base.limits")
local list = require("base.list")
local readers = require("check.readers")
local statements = require("check.statements")
local stmt = require("base.stmt")
local typenames = require("check.typenames")
local types = require("base.types")

local CHANGES_NOTHING = list.words("declare count answer branch evaluate")

---@param subroutine Subroutine
local function sum_up(subroutine)
  stmt.each(subroutine.body, function(node)
    local root, is_pointed_to = expr.root_of(node.target or expr.TRUE)
    local is_local = node.tag == "store" and root.tag == "local" and not is_pointed_to
    subroutine.acts = subroutine.acts or not (CHANGES_NOTHING[node.tag] or is_local)
    subroutine.writes_data = subroutine.writes_data
      or node.tag == "store" and not is_local
      or node.tag == "assign" and node.var.type.is_data
      or node.tag == "apply" -- its duration may call a hook
  end)
  readers.each_read(subroutine.body, function(node)
    local inner, callee = node.subroutine or {}, node.callee
    readers.narrow(subroutine, node)
    subroutine.callee = subroutine.callee or callee or inner.callee
    subroutine.acts = subroutine.acts or callee ~= nil or node.tag == "draw" or inner.acts
    subroutine.calls_hook = subroutine.calls_hook or expr.calls_hook(node)
    subroutine.writes_data = subroutine.writes_data
      or callee and callee.is_hook and not callee.is_const
      or inner.writes_data
    subroutine.may_fault = subroutine.may_fault
      or node.tag == "checked"
      or expr.may_divide_by_zero(node)
      or inner.may_fault
    subroutine.depth = math.max(subroutine.depth, (inner.depth or 0) + 1)
  end)
end

---@param block Stmt[]
---@return boolean
local function always_returns(block)
  return list.find(block, function(node)
    return node.tag == "answer"
      or node.branches
        and always_returns(node.otherwise)
        and not list.find(node.branches, function(branch)
          return not always_returns(branch.body)
        end)
  end) ~= nil
end

---@param scope Scope
---@param span Span
local function report_depth(scope, span)
  scope:error("too-large", span, "actions and functions may call each other at most %d deep", limits.call_depth)
end

---@param scope Scope the machine's own
---@param node Ast
---@param subroutine Subroutine
local function check_body(scope, node, subroutine)
  local checker, inside, errors = scope.checker, scope:inner(), scope.checker.report.errors
  for _, param in ipairs(subroutine.params) do
    inside.values[param.name] = { kind = "local", subject = param, span = param.span }
    param.role = "parameter"
  end
  local outer, depth, expanding = checker.subroutine, checker.depth, checker.expanding
  checker.subroutine, checker.depth, checker.expanding, checker.open_calls = subroutine, 0, 0, checker.open_calls + 1
  subroutine.body = statements.block(inside, node.body)
  checker.subroutine, checker.depth, checker.expanding, checker.open_calls =
    outer, depth, expanding, checker.open_calls - 1
  sum_up(subroutine)
  if subroutine.depth == limits.call_depth + 1 then
    report_depth(scope, node.name.span)
  elseif node.type and checker.report.errors == errors and not always_returns(subroutine.body) then
    scope
      :error("missing-return", node.name.span, "'%s' can reach its end without an answer", subroutine.name)
      :help("end it with 'return VALUE'")
  end
end

---The action or function that a name means.
---@param scope Scope
---@param meaning Meaning
---@param name Name where it is used
---@return Subroutine? subroutine nil once an error is reported
return function(scope, meaning, name)
  local checker, node = scope.checker, meaning.node
  if meaning.busy then
    scope
      :error("cycle", name.span, "'%s' would call itself, directly or through others", name.text)
      :note(meaning.span, "it is declared here")
      :help("the stack that a machine needs is bounded, so nothing is recursive; use a 'for' loop")
    return nil
  elseif not meaning.subject and checker.open_calls >= limits.call_depth then
    report_depth(scope, name.span)
    return nil
  elseif not meaning.subject then
    meaning.busy = true
    ---@type Subroutine
    local subroutine = {
      name = node.name.text,
      span = node.name.span,
      is_action = node.tag == "action",
      params = typenames.parameters(checker.top, node.params) --[[@as Local[] ]],
      implied = {},
      type = node.type and typenames.result(checker.top, node.type) or types.void,
      depth = 1,
    }
    check_body(checker.top, node, subroutine)
    meaning.subject, meaning.busy = subroutine, false
    table.insert(checker.machine.subroutines, subroutine)
  end
  return meaning.subject
end
