-- Reads a script, resolving its names against a machine as it goes.

local cursor = require("syntax.cursor")
local expressions = require("syntax.expressions")
local list = require("base.list")
local machine_model = require("model.machine")
local members = require("syntax.members")
local numbering = require("model.numbering")
local operands = require("script.operands")
local pointees = require("script.pointees")
local read_place = require("script.places")
local read_situation = require("script.situations")
local statements = require("syntax.statements")
local suggest = require("base.suggest")
local text = require("syntax.text")
local tuning = require("model.tuning")
local types = require("base.types")
local with_guests = require("script.guests")

local arguments, constant, named, one_of = operands.arguments, operands.constant, operands.named, operands.one_of

---One line of a script. By tag:
---set: var, tunable or struct, path, type, value, within?; stub: callee, callers, values, blocks;
---send: event, values, member?, index?; input: subject;
---tick, seed, fault: value; request: subject, how; apply, clear, authority: subject; init, start, stop, reload;
---keep, take; restore: situation, source;
---expect: what, and wanted, or condition and structs.
---@class Command
---@field tag string
---@field span Span
---@field text string
---@field var Variable
---@field tunable? Tunable
---@field struct? Pointee
---@field within? WayToInstance that has `var`
---@field member? Member
---@field index? integer
---@field path Path to the part that is set
---@field type Type of that part
---@field value any
---@field values any[]
---@field callee Function
---@field callers Machine[] that have the function; the blocks are for the first
---@field blocks table<integer, Command[]> what the hook does before each answer
---@field situation Situation
---@field source? string all that is written, where `text` is only its heading
---@field event Event
---@field subject any
---@field how? How
---@field is_for_host? boolean in the block of a hosted machine's hook, it goes to the outermost machine
---@field what "active"|"trace"|"outcome"|"fired"|"result"|"emitted"|"condition"
---@field wanted any
---@field condition Expr
---@field structs? Pointee[] the numbered ones that it names

---@class ScriptContext
---@field machine Machine
---@field checker ScriptChecker
---@field is_in_hook? boolean
---@field host? ScriptContext of the outermost machine, in the block of a hosted one's hook

---Each answers the command's fields, or nil once it has reported an error.
---@type table<string, fun(p: Cursor, context: ScriptContext): table?>
local COMMANDS = {}

---@type fun(p: Cursor, context: ScriptContext, opening: Token?): Command[]
local read_commands

function COMMANDS.set(p, context)
  local place = read_place(p, context)
  local value = operands.assigned(p, context, place)
  return place.type ~= types.error and list.with(place, { value = value }) or nil
end

---Reads `NAME` or `MACHINE.NAME`.
---@param p Cursor
---@param context ScriptContext
---@return Function? callee
---@return Machine[] callers those that have a function of that name and type
local function stubbed(p, context)
  local name, machines = p:name("a hook"), with_guests(context.machine)
  if p:accept(".") then
    local places = list.places(list.names(machines))
    local fix = suggest(name.text, places)
    if not places[name.text] then
      p:fail("bad-command", name.span, ("no machine '%s' runs here"):format(name.text), fix)
    end
    name, machines = p:name("a hook"), { machines[places[name.text]] }
  end
  local known, callers = {}, {}
  for _, machine in ipairs(machines) do
    for _, callee in ipairs(machine.functions) do
      known[callee.name] = known[callee.name] or callee
      local is_meant = callee.name == name.text and callee.type.name == known[name.text].type.name
      callers[#callers + 1] = is_meant and machine or nil
    end
  end
  if not known[name.text] then
    context.checker.scope:unknown("hook or extern", name, known)
  end
  return known[name.text], callers
end

---A const hook or an extern cannot act on the machine, but may change a param, or a struct that it points to.
---@param p Cursor
---@param name Span
---@param callee Function
---@param block Command[]
---@param main Machine
local function check_bystander(p, name, callee, block, main)
  local struct = list.map(with_guests(main), function(machine)
    return numbering.pointees(machine)[1]
  end)[1]
  local acts = list.find(block, function(command)
    return not (command.struct or command.tunable)
  end)
  if acts or not (struct or block[1] or tuning.within(main)[1]) then
    local what = callee.is_const and "a const hook" or "an extern"
    local fix = struct and ("its block can only set a numbered struct, such as %s[1]"):format(struct.name)
      or callee.is_const and "give these commands outside the stub, or remove 'const' from the hook"
    p:fail("bad-command", name, ("'%s' is %s, which cannot act on the machine"):format(callee.name, what), fix or nil)
  end
end

function COMMANDS.stub(p, context)
  local first, values, blocks = p.token, {}, {}
  local callee, callers = stubbed(p, context)
  local type, name, caller = callee and callee.type or types.error, p:span_from(first), callers[1] or context.machine
  local inside = { machine = caller, checker = context.checker.of(caller), is_in_hook = true }
  inside.host = caller ~= context.machine and list.with(context, { is_in_hook = true }) or nil
  p:expect("=")
  p:commas(function()
    local index, is_bare = #values + 1, p:at("{") and (type == types.void or not callee)
    local can_act = callee and callee.is_hook and not callee.is_const
    if type == types.void and not is_bare then
      local message = ("'%s' answers nothing, so there is nothing to stub"):format(callee and callee.name)
      p:fail("bad-command", name, message, can_act and "a block says what it does: '= { set x = 1 }'" or nil)
    end
    values[index] = not is_bare and constant(p, caller == context.machine and context or inside, type) or false
    blocks[index] = p:at("{") and read_commands(p, inside, p:take()) or nil
    if blocks[index] and callee and not can_act then
      check_bystander(p, name, callee, blocks[index], context.machine)
    end
    return true
  end, "an answer")
  return callee and { callee = callee, callers = callers, values = values, blocks = blocks }
end

function COMMANDS.send(p, context)
  local first, after, known = p.token, p:peek(1), context.machine.named
  local own = after.kind == "." and known.event[first.text .. "." .. p:peek(2).text]
  local member, event, index
  if after.kind == "[" or after.kind == "." and known.member[first.text] and not (own and not own.route) then
    member, event, index = context.checker.recipient(members.address(p))
  else
    event = context.checker.scope:find_own_event(p:free_name("the name of the event"))
  end
  local values = arguments(p, context, first, event)
  return event and { event = event, values = values, member = member, index = index }
end

function COMMANDS.fault(p, context)
  return { value = constant(p, context, types.i32) }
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
COMMANDS.init = COMMANDS.start
COMMANDS.reload = COMMANDS.start

function COMMANDS.restore(p, context)
  return { situation = read_situation(p, context) }
end

function COMMANDS.take(p, context)
  if not context.machine.outputs[1] then
    p:fail("bad-command", p:peek(-1), ("the machine '%s' has no outputs"):format(context.machine.name))
  end
  return {}
end

function COMMANDS.keep(p, context)
  one_of(p, "outputs")
  return COMMANDS.take(p, context)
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
  emitted = function(p, context)
    local outputs = {}
    while not p:at_item_end() do
      local first, output = p.token, named(p, context, "output")
      local values = arguments(p, context, first, output)
      outputs[#outputs + 1] = output and { output = output, args = values }
      p:accept(",")
    end
    return outputs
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
  local culprit = machine_model.first_call(condition)
  if culprit then
    p:fail("bad-command", node.span, ("an expectation cannot call '%s'"):format(culprit))
  end
  return { what = "condition", condition = condition, structs = pointees.named_in(condition) }
end

local NOT_IN_HOOKS = list.words("stub expect init restore reload keep")

function read_commands(p, context, opening)
  return p:items(function()
    local start, is_for_host = p.token, p:accept("host") ~= nil
    if is_for_host and not context.host then
      p:fail("bad-command", start, "'host' belongs in the stub's block of a hosted machine's hook, or a member's")
    end
    local first = p.token
    if not COMMANDS[first.text] then
      local message = ("unknown command '%s'"):format(first.text:sub(1, 40))
      local known = "the commands are: " .. table.concat(list.sorted_keys(COMMANDS), ", ")
      p:fail("bad-command", first, message, suggest(first.text, COMMANDS) or known)
    elseif context.is_in_hook and NOT_IN_HOOKS[first.text] then
      p:fail("bad-command", first, ("a stub's block cannot hold '%s'"):format(first.text))
    end
    local command = COMMANDS[p:take().text](p, is_for_host and context.host or context)
    if command then
      command.tag, command.span, command.is_for_host = first.text, p:span_from(start), is_for_host
      command.text = command.span.source.text:sub(command.span.from, command.span.to)
      if command.situation then
        command.text, command.source = "restore", command.text
      end
    end
    return command
  end, opening)
end

---@param source Source
---@param machine Machine
---@param checker ScriptChecker
---@param report Report
---@return Command[]
return function(source, machine, checker, report)
  return read_commands(cursor.new(source, report), { machine = machine, checker = checker })
end
