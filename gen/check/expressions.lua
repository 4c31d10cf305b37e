-- Resolves and types expressions. Constants are folded; conditions and template arguments are expanded in place.

local conversions = require("check.conversions")
local expr = require("base.expr")
local limits = require("base.limits")
local list = require("base.list")
local literals = require("syntax.literals")
local operators = require("check.operators")
local typenames = require("check.typenames")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

local new = expr.new

local expressions = {}

---@type table<string, fun(scope: Scope, node: Ast): Expr>
local CHECK = union.cases("expression", {})

---@param scope Scope
---@param node Ast
---@return Expr
function expressions.check(scope, node)
  local checker = scope.checker
  if checker.depth > 2 * limits.expression_depth then
    scope:error("too-large", node.span, "with its conditions and constants expanded, this expression nests too deeply")
    return expr.ERROR
  elseif checker.expanding > 0 and not scope:may_expand(node.span) then
    return expr.ERROR
  end
  checker.depth = checker.depth + 1
  local checked = CHECK[node.tag](scope, node)
  checker.depth = checker.depth - 1
  return checked
end

---@param scope Scope
---@param node Ast
---@param type Type
---@return Expr
function expressions.as(scope, node, type)
  return conversions.store(scope, expressions.check(scope, node), type, node.span)
end

---@param scope Scope
---@param node Ast
---@return Expr
function expressions.condition(scope, node)
  return expressions.as(scope, node, types.bool)
end

---@param scope Scope
---@param node Ast
---@param type Type
---@param what string
---@return Expr
function expressions.constant(scope, node, type, what)
  local checked = expressions.as(scope, node, type)
  if checked.tag ~= "const" then
    scope:error("not-constant", node.span, "%s must be known at build time", what)
    return expr.ERROR
  end
  return checked
end

---Any integer, taken as a number of clock units.
---@param scope Scope
---@param node Ast
---@return Expr
function expressions.duration(scope, node)
  local checked = expressions.check(scope, node)
  if checked.tag == "const" or checked.type.kind ~= "int" or types.holds(types.u32, checked.type) then
    return conversions.store(scope, checked, types.u32, node.span)
  end
  return new.duration(types.u32, { checked })
end

---@param scope Scope
---@param name Name
---@param args Ast[]
---@param params any[]
---@return boolean
function expressions.counts_match(scope, name, args, params)
  if #args ~= #params then
    local wanted = #params == 1 and "1 argument" or #params .. " arguments"
    scope:error("argument-count", name.span, "'%s' takes %s, not %d", name.text, wanted, #args)
  end
  return #args == #params
end

---@param scope Scope
---@param name Name
---@param args Ast[]
---@param params Parameter[]
---@return Expr[]?
function expressions.arguments(scope, name, args, params)
  if not expressions.counts_match(scope, name, args, params) then
    return nil
  end
  return list.map(args, function(arg, index)
    return expressions.as(scope, arg, params[index].type)
  end)
end

function CHECK.integer(_, node)
  local is_unsigned, is_long = node.suffix:find("u"), node.suffix:find("l")
  local type = types.int_literal
  if is_unsigned or node.value < 0 then
    type = (is_long or math.ult(0xFFFFFFFF, node.value)) and types.u64 or types.u32
  elseif is_long then
    type = types.i64
  end
  return new.const(type, node.value)
end

function CHECK.float(_, node)
  local type = node.suffix == "f" and types.f32 or types.float_literal
  return new.const(type, value.wrap(node.value, type))
end

function CHECK.duration(scope, node)
  local units, problem = literals.duration(node.text, scope.checker.machine.clock)
  if not units then
    local is_fine = literals.duration(node.text, "us")
    scope:error("out-of-range", node.span, "%s", problem):help(is_fine and "declare 'clock us'" or nil)
  end
  return units and new.const(types.u32, units) or expr.ERROR
end

function CHECK.string(_, node)
  return new.const(types.str, node.value)
end

function CHECK.boolean(_, node)
  return node.value and expr.TRUE or expr.FALSE
end

function CHECK.null()
  return new.const(types.null, false)
end

function CHECK.elapsed(scope, node)
  if not scope.state then
    scope:error("misplaced", node.span, "'elapsed' is the time in an active state, and there is none here")
  end
  return scope.state and new.elapsed(types.u32, scope.state) or expr.ERROR
end

function CHECK.active(scope, node)
  local state = scope:find_real_state(node.name)
  return state and new.active(types.bool, state) or expr.ERROR
end

function CHECK.group(scope, node)
  return expressions.check(scope, node.value)
end

function CHECK.cast(scope, node)
  return conversions.cast(scope, expressions.check(scope, node.value), typenames.resolve(scope, node.type), node.span)
end

function CHECK.unary(scope, node)
  if node.op == "not" then
    local operand = expressions.condition(scope, node.value)
    return operand.type == types.error and operand or expr.unary("not", operand)
  end
  local operand = expressions.check(scope, node.value)
  if node.op == "-" and node.value.tag == "integer" and operand.value == math.mininteger then
    return new.const(types.int_literal, math.mininteger)
  end
  return operators.unary(scope, node.op, operand, node.span)
end

function CHECK.binary(scope, node)
  if node.op == "and" or node.op == "or" then
    local left, right = expressions.condition(scope, node.left), expressions.condition(scope, node.right)
    local is_wrong = left.type == types.error or right.type == types.error
    return is_wrong and expr.ERROR or expr.logical(node.op --[[@as "and"|"or"]], { left, right })
  end
  local left, right = expressions.check(scope, node.left), expressions.check(scope, node.right)
  return operators.binary(scope, node.op, left, right, node.span)
end

function CHECK.choice(scope, node)
  local condition = expressions.condition(scope, node.condition)
  local yes, no = expressions.check(scope, node.left), expressions.check(scope, node.right)
  return operators.choice(scope, condition, yes, no, node.span)
end

function CHECK.member(scope, node)
  local enum = node.name.text == "result" or scope.checker.enums[node.name.text]
  if not enum then
    scope:unknown("enum", node.name, scope.checker.enums)
    return expr.ERROR
  end
  local type = typenames.resolve(scope, node.name --[[@as TypeName]])
  type.places = type.places or list.places(type.members)
  local index = type.places[node.member.text]
  if not index then
    scope:unknown(("member of '%s',"):format(type.name), node.member, list.words(table.concat(type.members, " ")))
  elseif enum ~= true then
    scope:refer(node.member, enum.names[index].span)
  end
  return index and new.const(type, index - 1) or expr.ERROR
end

---Checks a declaration's own expression, unless that would go round in a circle.
---@param scope Scope
---@param meaning Meaning
---@param name Name
---@param check fun(): Expr
---@return Expr
local function unless_circular(scope, meaning, name, check)
  if meaning.busy then
    scope
      :error("cycle", name.span, "'%s' is defined in terms of itself", name.text)
      :note(meaning.span, "it is declared here")
    return expr.ERROR
  end
  meaning.busy = true
  local checked = check()
  meaning.busy = false
  return checked
end

---Expands a named condition. An argument that calls C or may fault is evaluated once, beforehand.
---@param scope Scope
---@param meaning Meaning
---@param name Name
---@param args Ast[]
---@return Expr
local function expand_condition(scope, meaning, name, args)
  local checker = scope.checker
  local params = typenames.parameters(checker.top, meaning.node.params)
  local values = expressions.arguments(scope, name, args, params)
  if not values then
    return expr.ERROR
  end
  local inside, bindings = checker.top:of(scope.state):with_dt(scope.has_dt):inner(), {}
  for index, param in ipairs(params) do
    local argument = values[index]
    if argument.operands and not (argument.tag == "cast" and not argument.operands[1].operands) then
      bindings[index] = { name = param.name, type = param.type }
      argument = new.bound(param.type, bindings[index])
    end
    inside.values[param.name] = { kind = "expression", subject = argument, span = param.span }
  end
  checker.expanding = checker.expanding + 1
  local body = unless_circular(scope, meaning, name, function()
    return expressions.condition(inside, meaning.node.value)
  end)
  checker.expanding = checker.expanding - 1
  for index = #params, 1, -1 do
    if bindings[index] and body.type ~= types.error then
      body = new.let(types.bool, { values[index], body }, bindings[index])
    end
  end
  return body
end

---The hook or extern that a name means, checked on its first use.
---@param scope Scope
---@param meaning Meaning
---@return Function
function expressions.callee(scope, meaning)
  local node, top = meaning.node, scope.checker.top
  meaning.subject = meaning.subject
    or {
      name = node.name.text,
      span = node.name.span,
      is_hook = node.tag == "hook",
      is_const = node.is_const,
      params = typenames.parameters(top, node.params),
      type = node.type and typenames.resolve(top, node.type) or types.void,
    }
  return meaning.subject
end

---@type table<string, fun(scope: Scope, meaning: Meaning, name: Name): Expr>
local READ = union.cases("meaning", {
  variable = function(scope, meaning)
    scope.checker.machine.reads[meaning.subject] = true
    meaning.read = meaning.read or expr.read(meaning.subject)
    return meaning.read
  end,
  parameter = function(_, meaning)
    return new.param(meaning.subject.type, meaning.subject)
  end,
  expression = function(_, meaning)
    return meaning.subject
  end,
  status = function(scope, meaning)
    scope.checker.machine.reads[meaning.subject] = true
    return new.status(types.bool, meaning.subject)
  end,
  condition = function(scope, meaning, name)
    return expand_condition(scope, meaning, name, {})
  end,
  argument = function(scope, meaning)
    local checker = scope.checker
    checker.expanding = checker.expanding + 1
    local checked = expressions.as(meaning.scope:of(scope.state):with_dt(scope.has_dt), meaning.node, meaning.type)
    checker.expanding = checker.expanding - 1
    return checked
  end,
  constant = function(scope, meaning, name)
    if not meaning.subject then
      local node, top = meaning.node, scope.checker.top
      local checked = unless_circular(scope, meaning, name, function()
        return expressions.constant(top, node.value, typenames.resolve(top, node.type), "a constant's value")
      end)
      meaning.subject = { name = node.name.text, span = node.name.span, type = checked.type, value = checked.value }
    end
    return new.const(meaning.subject.type, meaning.subject.value, meaning.subject)
  end,
  ["function"] = function(scope, _, name)
    scope
      :error("type-mismatch", name.span, "'%s' is a function", name.text)
      :help(("call it: %s(...)"):format(name.text))
    return expr.ERROR
  end,
})

---@param scope Scope
---@param name Name
---@return Expr
function expressions.name(scope, name)
  local meaning = scope:use(name)
  if meaning then
    return READ[meaning.kind](scope, meaning, name)
  elseif name.text == "dt" and scope.has_dt then
    return new.dt(types.u32)
  elseif types.results[name.text] then
    return new.const(types.result, types.results[name.text])
  elseif scope.checker.machine.named.state[name.text] then
    scope
      :error("unknown-name", name.span, "'%s' is a state, not a value", name.text)
      :help(("ask whether it is active with in(%s)"):format(name.text))
  else
    scope:unknown_value("name", name)
  end
  return expr.ERROR
end

function CHECK.name(scope, node)
  return expressions.name(scope, node.name)
end

---Takes an argument as the name of a state or an event.
---@param scope Scope
---@param node Ast
---@param what string
---@return Name?
function expressions.as_name(scope, node, what)
  local text = node.tag == "string" and node.value
    or node.tag == "name" and node.name.text
    or node.tag == "member" and node.name.text .. "." .. node.member.text
  if not text then
    scope:error("type-mismatch", node.span, "expected the name of %s", what)
  end
  return text and { text = text, span = node.span } or nil
end

---@param scope Scope
---@param node Ast
---@return Expr
local function blocked(scope, node)
  local name = expressions.counts_match(scope, node.name, node.args, { "event" })
    and expressions.as_name(scope, node.args[1], "an event")
  local event = name and scope:find("event", name)
  if not event then
    return expr.ERROR
  end
  return expr.logical(
    "or",
    list.map(event.blockers, function(status)
      return new.status(types.bool, status)
    end)
  )
end

---@param meaning? Meaning
---@return boolean
local function is_callable(meaning)
  return meaning ~= nil and (meaning.kind == "function" or meaning.kind == "condition")
end

function CHECK.call(scope, node)
  local name = node.name
  if name.text == "blocked" and not is_callable(scope:value(name.text)) then
    return blocked(scope, node)
  end
  local meaning = scope:use(name)
  if not meaning then
    scope:unknown_value("hook or extern", name)
    return expr.ERROR
  elseif meaning.kind == "condition" then
    return expand_condition(scope, meaning, name, node.args)
  elseif meaning.kind ~= "function" then
    scope:error("type-mismatch", name.span, "'%s' is a %s, and cannot be called", name.text, meaning.kind)
    return expr.ERROR
  end
  local callee = expressions.callee(scope, meaning)
  scope.checker.machine.reads[callee] = true
  local args = expressions.arguments(scope, name, node.args, callee.params)
  return args and new.call(callee.type, args, callee) or expr.ERROR
end

return expressions
