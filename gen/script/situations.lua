-- Reads the block of a `restore`, which says by name all that a machine holds between two calls.

local configurations = require("script.configurations")
local list = require("base.list")
local machine_model = require("model.machine")
local operands = require("script.operands")
local pieces = require("model.pieces")
local read_place = require("script.places")
local statements = require("syntax.statements")
local suggest = require("base.suggest")
local tree = require("base.tree")
local types = require("base.types")

local constant, named = operands.constant, operands.named

---@class SituationReading
---@field p Cursor
---@field context ScriptContext of the instance's machine
---@field situation Situation
---@field outermost Situation
---@field state State whose block is being read; the root outside any
---@field first Token of the line
---@field checks fun()[] for when all is read

---@alias SituationLine fun(reading: SituationReading)

---@type table<string, SituationLine>
local OF_MACHINES = {}

---@type table<string, SituationLine>
local OF_STATES = {}

---@type fun(reading: SituationReading, machine: Machine): Situation
local read_instance

---@param reading SituationReading
---@param message string
---@param fix? string
local function refuse(reading, message, fix)
  reading.p:fail("bad-command", reading.p:span_from(reading.first), message, fix)
end

---@param reading SituationReading
---@param message string
---@param holds fun(): any
local function check_later(reading, message, holds)
  local span = reading.p:span_from(reading.first)
  table.insert(reading.checks, function()
    return holds() or reading.p.report:add("bad-command", span, "%s", message)
  end)
end

---@param reading SituationReading
---@return State?
local function real_state(reading)
  return reading.context.checker.scope:find_real_state(reading.p:free_name("a state"))
end

---Reads states up to the end of the line.
---@param reading SituationReading
---@return State[]
local function states(reading)
  local found = {}
  repeat
    found[#found + 1] = real_state(reading)
  until reading.p:at_item_end()
  return found
end

---@param reading SituationReading
---@param active table<State, State|true>
---@param state State
local function activate(reading, active, state)
  local rival = configurations.add(active, state)
  if rival then
    refuse(reading, ("'%s' cannot be active together with '%s'"):format(state.name, rival.name))
  end
end

---Adds to one of the machine's bounded lists.
---@param reading SituationReading
---@param name string
---@param limit string
---@param item table
local function append(reading, name, limit, item)
  local items, most = reading.situation[name], reading.situation.machine.limits[limit]
  if #items >= most then
    refuse(reading, ("there is no room for this with 'limit %s %d'"):format(limit, most))
  end
  table.insert(items, item)
end

function OF_MACHINES.active(reading)
  for _, state in ipairs(reading.p:at_item_end() and { reading.situation.machine.root } or states(reading)) do
    activate(reading, reading.situation.active, state)
  end
end

function OF_MACHINES.result(reading)
  reading.situation.result = types.results[operands.one_of(reading.p, "running success failure faulted")]
end

function OF_MACHINES.seed(reading)
  reading.situation.seed = constant(reading.p, reading.context, types.u32)
end

function OF_MACHINES.authority(reading)
  reading.situation.authority = named(reading.p, reading.context, "authority")
end

function OF_MACHINES.set(reading)
  local p = reading.p
  local place = read_place(p, reading.context)
  if place.path[1] or place.within or place.struct then
    refuse(reading, "this block sets only whole variables and params", "put the line after it")
  end
  local held = operands.assigned(p, reading.context, place)
  if place.tunable then
    table.insert(reading.outermost.params, { tunable = place.tunable, value = held })
  elseif place.var then
    reading.situation.held.set[place.var] = held
  end
end

function OF_MACHINES.status(reading)
  local status = named(reading.p, reading.context, "status")
  local left = reading.p:accept("for") and constant(reading.p, reading.context, types.u32)
  if status and status.duration and not left then
    refuse(reading, ("'%s' lasts for a time"):format(status.name), "say how much is left, as in 'for 500ms'")
  elseif status then
    reading.situation.statuses[status] = status.is_timed and left or true
  end
end

function OF_MACHINES.remember(reading)
  for _, state in ipairs(states(reading)) do
    reading.situation.memory[state.parent] = state
  end
end

function OF_MACHINES.history(reading)
  local history = named(reading.p, reading.context, "state")
  reading.p:expect("remembers")
  local children = states(reading)
  if history and not history.history then
    refuse(reading, ("'%s' is not a history"):format(history.name))
  elseif history then
    reading.situation.histories[history] = configurations.remembering(history, children)
  end
end

function OF_MACHINES.pushed(reading)
  local situation, target = reading.situation, real_state(reading)
  reading.p:expect("over")
  local leaves, suspended = states(reading), {}
  if not (target and leaves[1]) then
    return
  end
  local domain = tree.common_ancestor(target, leaves[1])
  local is_pushed = list.find(situation.machine.rows, function(row)
    return row.target and row.target.kind == "push"
  end)
  local is_in_parallel = list.find(tree.upwards(domain), function(state)
    return state.kind == "parallel"
  end)
  if not is_pushed or is_in_parallel or domain == target or domain == leaves[1] then
    refuse(reading, ("no push of '%s' can suspend '%s'"):format(target.name, leaves[1].name))
  end
  local branch, top = tree.child_toward(domain, target), tree.child_toward(domain, leaves[1])
  for _, leaf in ipairs(leaves) do
    activate(reading, suspended, leaf)
  end
  configurations.descend(suspended, top)
  for _, outer in ipairs(tree.upwards(domain)) do
    suspended[outer] = nil
  end
  append(reading, "stack", "stack", { branch = branch, top = top, suspended = suspended })
  local place = #situation.stack
  check_later(reading, ("'%s' must be active, or suspended by the next push"):format(branch.name), function()
    local later = situation.stack[place + 1]
    return later and (later.suspended[branch] or tree.contains(branch, later.top))
      or not later and situation.active[branch]
  end)
  check_later(reading, ("'%s' cannot be suspended and also active, or suspended twice"):format(top.name), function()
    return not situation.active[top]
      and not list.find({ table.unpack(situation.stack, place + 1) }, function(later)
        return tree.contains(top, later.top)
      end)
  end)
end

---@param reading SituationReading
---@param kind "event"|"output"
---@return table? message
local function message_of(reading, kind)
  local first, subject = reading.p.token, named(reading.p, reading.context, kind)
  local args = operands.arguments(reading.p, reading.context, first, subject)
  return subject and { [kind] = subject, args = args }
end

---@param reading SituationReading
---@return Member
---@return integer index
local function instance_of_member(reading)
  local p, members = reading.p, reading.situation.machine.named.member
  local name = p:name("a member")
  local member = members[name.text]
    or p:fail("unknown-name", name.span, ("unknown member '%s'"):format(name.text), suggest(name.text, members))
  local index = member.is_array
      and p:between("[", "]", function()
        return constant(p, reading.context, types.u32)
      end)
    or 0
  if index >= member.count then
    refuse(reading, ("'%s' has no instance %d"):format(member.name, index))
  end
  return member, index
end

---Reads `pumps[2].filled(40)`. As an event of the owner, it has the instance's number as its last argument.
---@param reading SituationReading
---@return table? message
local function output_of_instance(reading)
  local p, first = reading.p, reading.p.token
  local member, index = instance_of_member(reading)
  p:expect(".")
  local name = p:free_name("the name of the output")
  local event = reading.context.checker.scope:find("event", list.with(name, { text = member.name .. "." .. name.text }))
  local route = event and event.route
  local output = route and (route.output or { name = name.text, params = {} })
  local args = operands.arguments(p, reading.context, first, output)
  if route and route.index then
    args[#event.params] = index
  end
  return route and { event = event, args = args }
end

function OF_MACHINES.deferred(reading)
  local message = (reading.p:peek(1).kind == "[" and output_of_instance or message_of)(reading, "event")
  local defers = list.find(machine_model.all_states(reading.situation.machine), function(state)
    return state.defers[1]
  end)
  if not defers then
    refuse(reading, "no state defers an event")
  elseif message then
    append(reading, "deferred", "queue", message)
  end
end

function OF_MACHINES.delayed(reading)
  local message, delays, waiting = message_of(reading, "event"), false, reading.situation.delayed
  reading.p:expect("after")
  local left = constant(reading.p, reading.context, types.u32) or 0
  machine_model.each_stmt(reading.situation.machine, function(node)
    delays = delays or node.tag == "raise" and node.delay ~= nil
  end)
  if not delays then
    refuse(reading, "nothing raises an event after a delay")
  elseif waiting[1] and waiting[#waiting].left > left then
    refuse(reading, "this is due before the delayed event above it", "put the soonest first")
  elseif message then
    append(reading, "delayed", "queue", list.with(message, { left = left }))
  end
end

function OF_MACHINES.request(reading)
  local how = reading.p:accept_modifier(statements.HOWS)
  append(reading, "requests", "requests", { how = how, state = real_state(reading) })
end

function OF_MACHINES.output(reading)
  append(reading, "outputs", "outputs", message_of(reading, "output") or {})
end

function OF_MACHINES.member(reading)
  local member, index = instance_of_member(reading)
  reading.situation.members[member][index] = read_instance(reading, member.machine)
end

---@param reading SituationReading
---@param own table<string, SituationLine>
local function read_block(reading, own)
  local p = reading.p
  p:items(function()
    local first = p.token
    local read = own[first.text] or OF_STATES[first.text]
    if not read then
      local words = list.with(OF_STATES, own)
      local known = "it may hold: " .. table.concat(list.sorted_keys(words), ", ")
      p:fail(
        "bad-command",
        first,
        ("this block cannot hold '%s'"):format(first.text:sub(1, 40)),
        suggest(first.text, words) or known
      )
    end
    p:take()
    read(list.with(reading, { first = first }))
    return true
  end, p:open_brace())
end

function OF_MACHINES.state(reading)
  local situation, state = reading.situation, real_state(reading)
  if not state then
    reading.p:skip_item(reading.p.position - 1)
    return
  end
  local outlives = list.find(state.vars, function(var)
    return var.outlives_state
  end)
  check_later(reading, ("'%s' is neither active nor suspended"):format(state.name), function()
    return outlives or configurations.is_live(situation, state)
  end)
  read_block(list.with(reading, { state = state }), {})
end

function OF_STATES.set(reading)
  local p, vars = reading.p, {}
  for _, var in ipairs(reading.state.vars) do
    vars[var.name] = var
  end
  local name = p:free_name("a variable")
  local var = vars[name.text]
  if not var then
    local message = ("'%s' has no variable '%s'"):format(reading.state.name, name.text)
    p:fail("unknown-name", name.span, message, suggest(name.text, vars))
  end
  p:expect("=")
  reading.situation.held.set[var] = constant(p, reading.context, var.type)
end

---@param reading SituationReading
---@param what "row"|"leaf"
---@return any
local function described(reading, what)
  local p, known = reading.p, pieces.naming(reading.state)[what].named
  if p.token.kind ~= "string" or not p:continues() then
    p:unexpected(("a %s in quotes"):format(what))
  end
  local token, names = p:take(), list.sorted_keys(known)
  local fix = names[1] and ('it has "%s"'):format(table.concat(names, '", "', 1, math.min(#names, 6)))
    or "remove the line"
  return known[token.value]
    or p:fail("unknown-name", token, ("'%s' has no such %s"):format(reading.state.name, what), fix)
end

---How each piece of a state or a row is read.
local VALUES = {
  work = function(reading)
    return types.results[operands.one_of(reading.p, "running success failure")]
  end,
  running = function(reading)
    return described(reading, "leaf")
  end,
}

for kind in ("elapsed fresh work running wait owed period clock fired answered ran"):gmatch("%S+") do
  OF_STATES[kind] = function(reading)
    local is_of_row = list.words("period clock fired answered ran")[kind]
    local subject = is_of_row and described(reading, "row") or reading.state
    local piece = pieces.of(reading.situation.machine).of[subject][kind]
    if not piece then
      refuse(
        reading,
        ("'%s' means nothing for this %s"):format(kind, is_of_row and "row" or "state"),
        "remove the line"
      )
    end
    reading.situation.held[kind][subject] = VALUES[kind] and VALUES[kind](reading)
      or piece.type == types.bool
      or constant(reading.p, reading.context, piece.type)
  end
end

function OF_STATES.hosts(reading)
  local hosted = reading.state.work and reading.state.work.machine
  if not hosted then
    refuse(reading, ("'%s' hosts no machine"):format(reading.state.name))
  end
  reading.situation.guests[reading.state] = read_instance(reading, hosted --[[@as Machine]])
end

function read_instance(reading, machine)
  local situation = configurations.blank(machine)
  local context = { machine = machine, checker = reading.context.checker.of(machine) }
  local own =
    { situation = situation, context = context, state = machine.root, outermost = reading.outermost or situation }
  read_block(list.with(reading, own), OF_MACHINES)
  return situation
end

---@param p Cursor
---@param context ScriptContext
---@return Situation
return function(p, context)
  local reading = { p = p, context = context, checks = {} }
  local situation = read_instance(reading --[[@as SituationReading]], context.machine)
  configurations.complete(situation)
  for _, check in ipairs(reading.checks) do
    check()
  end
  return situation
end
