-- Resolves and types expressions. Constants are folded; conditions and template arguments are expanded in place.

local aggregates = require("check.aggregates")
local built_ins = require("check.built_ins")
local conversions = require("check.conversions")
local expr = require("base.expr")
local limits = require("base.limits")
local list = require("base.list")
local literals = require("syntax.literals")
local operators = require("check.operators")
local owned = require("check.owned")
local tunables = require("check.tunables")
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
local function time_at(scope, name)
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
  local time = time_at(scope, "elapsed")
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
    local is_leaf = not argument.operands or argument.tag == "cast" and not argument.operands[1].operands
    if not is_leaf then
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
      quote = node.quote,
      params = typenames.parameters(top, node.params),
      type = node.type and typenames.result(top, node.type) or types.void,
    }
  return meaning.subject
end

---The param that a name means, checked on its first use.
---@param scope Scope
---@param meaning Meaning
---@param name Name
---@return Tunable? tunable nil while its own default is being checked
function expressions.tunable(scope, meaning, name)
  if not meaning.subject then
    unless_circular(scope, meaning, name, function()
      meaning.subject = tunables.declare(scope, meaning.node, function(type)
        return expressions.constant(scope.checker.top, meaning.node.value, type, "the default of a param")
      end)
      return meaning.subject.initial
    end)
  end
  return meaning.subject
end

---@param scope Scope
---@param meaning Meaning
---@param name Name
---@return Expr
local function refuse_uncalled(scope, meaning, name)
  scope
    :error(
      "type-mismatch",
      name.span,
      "'%s' is %s",
      name.text,
      meaning.node.tag == "action" and "an action" or "a function"
    )
    :help(("call it: %s(...)"):format(name.text))
  return expr.ERROR
end

local CHECKED_BY_C = list.words("int float bool enum error")

---@type table<string, fun(scope: Scope, meaning: Meaning, name: Name): Expr>
local READ = union.cases("meaning", {
  ["function"] = refuse_uncalled,
  subroutine = refuse_uncalled,
  member = function(scope, meaning, name)
    local written = name.text .. (meaning.node.count and "[0]" or "")
    if meaning.subject then
      scope
        :error("type-mismatch", name.span, "'%s' is a member, not a value", name.text)
        :help(("read a variable with %s.NAME, or ask for a state with in(%s.STATE)"):format(written, written))
    end
    return expr.ERROR
  end,
  ["local"] = function(scope, meaning)
    scope.checker.machine.reads[meaning.subject] = true
    return expr.of_local(meaning.subject)
  end,
  variable = function(scope, meaning)
    scope.checker.machine.reads[meaning.subject] = true
    meaning.read = meaning.read or expr.read(meaning.subject)
    return meaning.read
  end,
  tunable = function(scope, meaning, name)
    local tunable = expressions.tunable(scope, meaning, name)
    scope.checker.machine.reads[tunable or false] = true
    return tunable and tunable.type ~= types.error and new.tuned(tunable.type, tunable) or expr.ERROR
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
      meaning.subject.is_extern = node.is_extern
      if node.is_extern and not CHECKED_BY_C[checked.type.kind] then
        scope
          :error(
            "type-mismatch",
            node.type.span,
            "C cannot compare a constant of the type %s as it compiles",
            checked.type.name
          )
          :help("an extern constant is a number, a bool or a member of an enum")
      end
    end
    return new.const(meaning.subject.type, meaning.subject.value, meaning.subject)
  end,
})

---@param scope Scope
---@param name Name
---@return Expr
function expressions.name(scope, name)
  local meaning = scope:use(name)
  if meaning then
    return READ[meaning.kind](scope, meaning, name)
  elseif name.text == "dt" and time_at(scope, "dt") then
    return time_at(scope, "dt") --[[@as Expr]]
  elseif types.results[name.text] then
    return new.const(types.result, types.results[name.text])
  elseif scope.checker.machine.named.state[name.text] then
    scope
      :error("unknown-name", name.span, "'%s' is a state, not a value", name.text)
      :help(("ask whether it is active with in(%s)"):format(name.text))
  else
    scope:unknown_value("name", name, scope.checker.types)
  end
  return expr.ERROR
end

function CHECK.name(scope, node)
  return expressions.name(scope, node.name)
end

---@param scope Scope
---@param meaning Meaning
---@param node Ast
---@return Expr
local function call_subroutine(scope, meaning, node)
  local subroutine = scope.checker.late.subroutine(scope, meaning, node.name)
  local args = subroutine and expressions.arguments(scope, node.name, node.args, subroutine.params --[[@as any]])
  if not (subroutine and args) or subroutine.type == types.error then
    return expr.ERROR
  elseif subroutine.is_action then
    scope:note_change(node.span, ("call the action '%s'"):format(subroutine.name))
  end
  for _, param in ipairs(subroutine.implied) do
    local time = time_at(scope, param.name)
    if not time then
      local why = param.name == "dt" and "this may run outside a tick" or "there is no active state here"
      scope
        :error("misplaced", node.span, "'%s' reads '%s', and %s", subroutine.name, param.name, why)
        :help("pass it the time as an argument")
      return expr.ERROR
    end
    args[#args + 1] = time
  end
  scope.checker.machine.reads[subroutine] = true
  return new.subroutine(subroutine.type, args, subroutine)
end

---@param scope Scope
---@param node Ast a call of an enum's or a struct's name
---@return Expr
local function call_type(scope, node)
  local type = typenames.resolve(scope, node.name --[[@as TypeName]])
  if type.kind == "record" then
    return aggregates.struct(scope, node, type)
  end
  return expressions.counts_match(scope, node.name, node.args, { "number" })
      and conversions.cast(scope, expressions.check(scope, node.args[1]), type, node.span)
    or expr.ERROR
end

local CALLABLE = list.words("function subroutine condition")

function CHECK.call(scope, node)
  local name = node.name
  local is_declared, built_in = CALLABLE[(scope:value(name.text) or {}).kind], built_ins[name.text]
  if not is_declared and scope.checker.types[name.text] then
    return call_type(scope, node)
  elseif not is_declared and built_in then
    return expressions.counts_match(scope, name, node.args, built_in.params) and built_in.check(scope, node)
      or expr.ERROR
  end
  local meaning = scope:use(name)
  if not meaning then
    scope:unknown_value("hook, extern, action or function", name, built_ins, scope.checker.types)
    return expr.ERROR
  elseif meaning.kind == "condition" then
    return expand_condition(scope, meaning, name, node.args)
  elseif meaning.kind == "subroutine" then
    return call_subroutine(scope, meaning, node)
  elseif meaning.kind ~= "function" then
    local what = meaning.kind == "local" and "variable" or meaning.kind
    scope:error("type-mismatch", name.span, "'%s' is a %s, and cannot be called", name.text, what)
    return expr.ERROR
  end
  local callee = expressions.callee(scope, meaning)
  scope.checker.machine.reads[callee] = true
  local args = expressions.arguments(scope, name, node.args, callee.params)
  return args and new.call(callee.type, args, callee) or expr.ERROR
end

return expressions
