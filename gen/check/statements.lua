-- Resolves and types statements.

local conversions = require("check.conversions")
local expr = require("base.expr")
local expressions = require("check.expressions")
local list = require("base.list")
local operators = require("check.operators")
local stmt = require("base.stmt")
local union = require("base.union")
local value = require("base.value")

local new = stmt.new

local statements = {}

---The variable that a name stands for, perhaps through the arguments of templates.
---@param scope Scope
---@param name Name
---@return Variable?
local function assignable(scope, name)
  local meaning = scope:use(name)
  while meaning and meaning.kind == "argument" and meaning.node.tag == "name" do
    meaning = meaning.scope:value(meaning.node.name.text)
  end
  if not meaning then
    scope:unknown_value("variable", name)
  elseif meaning.kind ~= "variable" then
    local fix = meaning.kind == "status" and ("write 'apply %s' or 'clear %s'"):format(name.text, name.text) or nil
    local what = meaning.kind == "argument" and "an argument that is not a variable" or "a " .. meaning.kind
    scope:error("not-assignable", name.span, "'%s' is %s, and cannot be assigned", name.text, what):help(fix)
  end
  return meaning and meaning.kind == "variable" and meaning.subject or nil
end

---@param scope Scope
---@param node Ast
---@return Stmt?
local function status_change(scope, node)
  local status = scope:find("status", node.name)
  local duration = node.duration and expressions.duration(scope, node.duration)
  if status and duration then
    status.is_timed = true
  end
  return status and new[node.tag](status, duration)
end

---@type table<string, fun(scope: Scope, node: Ast): Stmt?>
local CHECK = union.cases("statement", { apply = status_change, clear = status_change })

function CHECK.assign(scope, node)
  local var, right = assignable(scope, node.name), expressions.check(scope, node.value)
  if not var then
    return nil
  elseif node.op ~= "=" then
    right = operators.binary(scope, node.op:sub(1, -2), expr.read(var), right, node.span)
  end
  return new.assign(var, conversions.store(scope, right, var.type, node.value.span, true))
end

function CHECK.call(scope, node)
  return new.evaluate(expressions.check(scope, node))
end

function CHECK.branch(scope, node)
  local branches = list.map(node.branches, function(branch)
    return { condition = expressions.condition(scope, branch.condition), body = statements.block(scope, branch.body) }
  end)
  return new.branch(branches, statements.block(scope, node.otherwise))
end

function CHECK.raise(scope, node)
  local event = scope:find("event", node.name)
  local args = event and node.args and expressions.arguments(scope, node.name, node.args, event.params)
  local delay = node.delay and expressions.duration(scope, node.delay)
  if event and not node.args then
    args = list.map(event.params, function(param)
      return expr.new.const(param.type, value.zero(param.type))
    end)
  end
  return args and new.raise(event, args, delay)
end

function CHECK.cancel(scope, node)
  local event = scope:find("event", node.name)
  return event and new.cancel(event)
end

function CHECK.request(scope, node)
  local state = scope:find_real_state(node.name)
  scope.checker.machine.takes_requests = true
  return state and new.request(state, node.how)
end

---@param scope Scope
---@param body? Ast[]
---@return Stmt[]
function statements.block(scope, body)
  local block = {}
  for _, node in ipairs(body or {}) do
    local checked = CHECK[node.tag](scope, node)
    if checked then
      checked.span, block[#block + 1] = node.span, checked
    end
  end
  return block
end

return statements
