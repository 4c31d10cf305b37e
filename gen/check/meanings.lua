-- What a name stands for where it is read or called. A declaration is checked on its first use, and conditions and
-- the arguments of templates are expanded in place.

local aggregates = require("check.aggregates")
local built_ins = require("check.built_ins")
local conversions = require("check.conversions")
local expr = require("base.expr")
local expressions = require("check.expressions")
local list = require("base.list")
local tunables = require("check.tunables")
local typenames = require("check.typenames")
local types = require("base.types")
local union = require("base.union")

local new = expr.new

local meanings = {}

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
function meanings.callee(scope, meaning)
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
function meanings.tunable(scope, meaning, name)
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
    local tunable = meanings.tunable(scope, meaning, name)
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
function meanings.name(scope, name)
  local meaning = scope:use(name)
  if meaning then
    return READ[meaning.kind](scope, meaning, name)
  elseif name.text == "dt" and expressions.time_at(scope, "dt") then
    return expressions.time_at(scope, "dt") --[[@as Expr]]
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
    local time = expressions.time_at(scope, param.name)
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

---@param scope Scope
---@param node Ast
---@return Expr
function meanings.call(scope, node)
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
  local callee = meanings.callee(scope, meaning)
  scope.checker.machine.reads[callee] = true
  local args = expressions.arguments(scope, name, node.args, callee.params)
  return args and new.call(callee.type, args, callee) or expr.ERROR
end

return meanings
