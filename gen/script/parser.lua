-- Reads a script, resolving its names against a machine as it goes.

local cursor = require("syntax.cursor")
local expr = require("base.expr")
local expressions = require("syntax.expressions")
local list = require("base.list")
local statements = require("syntax.statements")
local suggest = require("base.suggest")
local text = require("syntax.text")
local types = require("base.types")

---One line of a script. By tag:
---set: var, value; stub: callee, values; send: event, values; input: subject; tick, seed: value; request: subject, how;
---apply, clear, authority: subject; start, stop, reload; expect: what, and wanted or condition.
---@class Command
---@field tag string
---@field span Span
---@field text string
---@field var Variable
---@field value any
---@field values any[]
---@field callee Function
---@field event Event
---@field subject any
---@field how? How
---@field what "active"|"trace"|"outcome"|"fired"|"result"|"condition"
---@field wanted any
---@field condition Expr

---@class ScriptContext
---@field machine Machine
---@field checker ScriptChecker

---Each answers the command's fields, or nil once it has reported an error.
---@type table<string, fun(p: Cursor, context: ScriptContext): table?>
local COMMANDS = {}

---@param p Cursor
---@param context ScriptContext
---@param node Ast
---@param type Type
---@return any
local function constant_of(p, context, node, type)
  local word = p.source.text:sub(node.span.from, node.span.to)
  local is_member = type.kind == "enum" and type ~= types.result and list.index(type.members, word)
  if is_member and not context.checker.scope:value(word) then
    local fix = ("did you mean '%s.%s'?"):format(type.name, word)
    p:fail("unknown-name", node.span, ("unknown name '%s'"):format(word), fix)
  end
  return context.checker.constant(node, type).value
end

---@param p Cursor
---@param context ScriptContext
---@param type Type
---@return any
local function constant(p, context, type)
  return constant_of(p, context, expressions.expression(p), type)
end

---@param p Cursor
---@param context ScriptContext
---@param kind "state"|"event"|"input"|"status"|"authority"
---@return any
local function named(p, context, kind)
  return context.checker.scope:find(kind, p:free_name("the name of the " .. kind))
end

function COMMANDS.set(p, context)
  local name, vars = p:name("a variable"), {}
  for _, var in ipairs(context.machine.root.vars) do
    vars[var.name] = var
  end
  local var = vars[name.text]
  if not var then
    context.checker.scope:unknown("machine-level variable", name, vars)
  end
  p:expect("=")
  local value = constant(p, context, var and var.type or types.error)
  return var and { var = var, value = value }
end

---The hooks and externs of a machine and of those that it hosts, by name.
---@param machine Machine
---@param found table<string, Function>
---@param seen table<Machine, boolean>
---@return table<string, Function>
local function functions_of(machine, found, seen)
  seen[machine] = true
  for _, callee in ipairs(machine.functions) do
    found[callee.name] = found[callee.name] or callee
  end
  for _, state in ipairs(list.join({ machine.root }, machine.states)) do
    local hosted = state.work and state.work.machine
    if hosted and not seen[hosted] then
      functions_of(hosted, found, seen)
    end
  end
  return found
end

function COMMANDS.stub(p, context)
  local name, known = p:name("a hook"), functions_of(context.machine, {}, {})
  local callee = known[name.text]
  if not callee then
    context.checker.scope:unknown("hook or extern", name, known)
  elseif callee.type == types.void then
    p:fail("bad-command", name.span, ("'%s' answers nothing, so there is nothing to stub"):format(name.text))
  end
  p:expect("=")
  local values = p:commas(function()
    return constant(p, context, callee and callee.type or types.error)
  end, "an answer")
  return callee and { callee = callee, values = values }
end

function COMMANDS.send(p, context)
  local first, event = p.token, named(p, context, "event")
  local args = p:at("(") and expressions.arguments(p) or nil
  if event and args and #args ~= #event.params then
    local wanted = #event.params == 1 and "1 argument" or #event.params .. " arguments"
    p:fail("argument-count", p:span_from(first), ("'%s' takes %s, not %d"):format(event.name, wanted, #args))
  end
  return event
    and {
      event = event,
      values = list.map(args or {}, function(arg, index)
        return constant_of(p, context, arg, event.params[index].type)
      end),
    }
end

function COMMANDS.tick(p, context)
  return { value = p:at_item_end() and 0 or constant(p, context, types.u32) }
end

function COMMANDS.seed(p, context)
  return { value = constant(p, context, types.u32) }
end

function COMMANDS.request(p, context)
  local how = p:accept_modifier(statements.HOWS)
  local state = context.checker.scope:find_real_state(p:free_name("a state"))
  return state and { subject = state, how = how }
end

for command, kind in pairs({ input = "input", apply = "status", clear = "status", authority = "authority" }) do
  COMMANDS[command] = function(p, context)
    local subject = named(p, context, kind)
    return subject and { subject = subject }
  end
end

function COMMANDS.start()
  return {}
end
COMMANDS.stop = COMMANDS.start
COMMANDS.reload = COMMANDS.start

---@param p Cursor
---@param words string
---@return string
local function one_of(p, words)
  return p:accept_any(list.words(words))
    or p:unexpected("one of: " .. words:gsub(" ", ", "), suggest(p.token.text, list.words(words)))
end

---@type table<string, fun(p: Cursor, context: ScriptContext): any>
local EXPECTATIONS = {
  active = function(p, context)
    local states = {}
    while not p:at_item_end() do
      states[#states + 1] = named(p, context, "state")
      p:accept(",")
    end
    return states
  end,
  trace = function(p, context)
    local steps = {}
    while not p:at_item_end() do
      local sign = (p:accept("+") or p:accept("-") or p:unexpected("'+' or '-' before a state")).text
      local state = named(p, context, "state")
      steps[#steps + 1] = state and sign .. text.name(state.name)
    end
    return steps
  end,
  outcome = function(p)
    return one_of(p, "handled ignored blocked deferred queued full")
  end,
  result = function(p)
    return one_of(p, "running success failure faulted")
  end,
  fired = function(p)
    return p.token.kind == "string" and p:continues() and p:take().value or p:unexpected("a row's label in quotes")
  end,
}

function COMMANDS.expect(p, context)
  local word, after = p.token.text, p:peek(1)
  local is_value = context.checker.scope:value(word)
      and (after.starts_line or after.kind ~= "name" and after.kind ~= "string")
    or word == "result" and after.kind == "."
  if EXPECTATIONS[word] and p:continues() and not (is_value and after.text ~= "+" and after.text ~= "-") then
    p:take()
    return { what = word, wanted = EXPECTATIONS[word](p, context) }
  end
  local node = expressions.expression(p)
  local condition = context.checker.condition(node)
  local call = expr.find(condition, function(inner)
    return inner.tag == "call"
  end)
  if call then
    p:fail("bad-command", node.span, ("an expectation cannot call '%s'"):format(call.callee.name))
  end
  return { what = "condition", condition = condition }
end

---@param source Source
---@param machine Machine
---@param checker ScriptChecker
---@param report Report
---@return Command[]
return function(source, machine, checker, report)
  local p, context = cursor.new(source, report), { machine = machine, checker = checker }
  return p:items(function()
    local first = p.token
    if not COMMANDS[first.text] then
      local message = ("unknown command '%s'"):format(first.text:sub(1, 40))
      local known = "the commands are: " .. table.concat(list.sorted_keys(COMMANDS), ", ")
      p:fail("bad-command", p:span_of(first), message, suggest(first.text, COMMANDS) or known)
    end
    local command = COMMANDS[p:take().text](p, context)
    if command then
      command.tag, command.span = first.text, p:span_from(first)
      command.text = source.text:sub(command.span.from, command.span.to)
    end
    return command
  end)
end
