-- Types expressions, and folds constants. Their names and calls are left to check.meanings.

local aggregates = require("check.aggregates")
local conversions = require("check.conversions")
local expr = require("base.expr")
local limits = require("base.limits")
local list = require("base.list")
local literals = require("syntax.literals")
local operators = require("check.operators")
local owned = require("check.owned")
local typenames = require("check.typenames")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

local new = expr.new

local expressions = {}

---@type table<string, fun(scope: Scope, node: Ast): Expr>
local CHECK = union.cases("expression", { element = aggregates.element })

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

---Elements in brackets have no type but the one that is wanted of them.
---@param scope Scope
---@param node Ast
---@param wanted Type
---@return Expr
function expressions.check_for(scope, node, wanted)
  return node.tag == "array" and aggregates.array(scope, node, wanted) or expressions.check(scope, node)
end

---@param scope Scope
---@param node Ast
---@param type Type
---@return Expr
function expressions.as(scope, node, type)
  return conversions.store(scope, expressions.check_for(scope, node, type), type, node.span)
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
    local tuned = expr.find(checked, function(inner)
      return inner.tunable
    end)
    scope
      :error("not-constant", node.span, "%s must be known at build time", what)
      :help(tuned and ("the param '%s' is read as the machine runs, as in an 'enter' block"):format(tuned.tunable.name))
    return expr.ERROR
  end
  return checked
end

---@param scope Scope
---@param node Ast
---@return Expr
function expressions.duration(scope, node)
  return conversions.duration(scope, expressions.check(scope, node), node.span)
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

function CHECK.array(scope, node)
  scope
    :error("type-mismatch", node.span, "nothing here says what type this array has")
    :help("declare a 'const' or a 'var' that holds it")
  return expr.ERROR
end

function CHECK.named(scope, node)
  scope
    :error("other-notation", node.span, "'=' names a field, and only where a struct is made")
    :help("compare with '==', or give the arguments in order")
  return expr.ERROR
end

---What an action or a function reads of the place from which it is called, it is given as a parameter.
---@param scope Scope
---@param name string "elapsed" or "dt"
---@return Expr? time nil if there is none here
function expressions.time_at(scope, name)
  local around = scope.checker.subroutine
  if not around then
    return name == "dt" and scope.has_dt and new.dt(types.u32)
      or name == "elapsed" and scope.state and new.elapsed(types.u32, scope.state)
      or nil
  end
  local place = list.index(list.names(around.implied), name) or #around.implied + 1
  around.implied[place] = around.implied[place] or { name = name, type = types.u32, role = "parameter" }
  return expr.of_local(around.implied[place])
end

function CHECK.elapsed(scope, node)
  local time = expressions.time_at(scope, "elapsed")
  if not time then
    scope:error("misplaced", node.span, "'elapsed' is the time in an active state, and there is none here")
  end
  return time or expr.ERROR
end

function CHECK.active(scope, node)
  local of_member = owned.activity(scope, node)
  if of_member then
    return of_member
  elseif node.value then
    if expressions.check(scope, node.value).type ~= types.error then
      scope:error("type-mismatch", node.value.span, "expected the state of a member, as in 'seats[0].eating'")
    end
    return expr.ERROR
  end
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
  local left = expressions.check(scope, node.left)
  return operators.binary(scope, node.op, left, expressions.check_for(scope, node.right, left.type), node.span)
end

function CHECK.choice(scope, node)
  local condition = expressions.condition(scope, node.condition)
  local yes, no = expressions.check(scope, node.left), expressions.check(scope, node.right)
  return operators.choice(scope, condition, yes, no, node.span)
end

function CHECK.member(scope, node)
  local name = node.value.name
  local enum = node.value.tag == "name" and (name.text == "result" or scope.checker.types[name.text])
  local of_member = owned.variable(scope, node)
  if of_member or not enum or enum ~= true and enum.tag ~= "enum" then
    return of_member or aggregates.member(scope, node)
  end
  -- A variable may have the name of an enum.
  local meaning = scope:value(name.text)
  local held = meaning and meaning.subject and meaning.subject.type
  local struct = held and (held.target or held)
  if
    struct
    and struct.kind == "record"
    and not list.find(enum.names, function(member)
      return member.text == node.member.text
    end)
  then
    return aggregates.member(scope, node)
  end
  local type = typenames.resolve(scope, name --[[@as TypeName]])
  if type == types.error then
    return expr.ERROR
  end
  type.places = type.places or list.places(type.members)
  local place = type.places[node.member.text]
  if not place then
    scope:unknown(("member of '%s',"):format(type.name), node.member, type.places)
  elseif enum ~= true then
    scope:refer(node.member, type.declared[place].span)
  end
  return place and new.const(type, types.number_at(type, place)) or expr.ERROR
end

function CHECK.name(scope, node)
  return scope.checker.late.name(scope, node.name)
end

function CHECK.call(scope, node)
  return scope.checker.late.call(scope, node)
end

return expressions
