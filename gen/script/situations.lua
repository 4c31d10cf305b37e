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

---@type fun(self: SituationReading, machine: Machine): Situation
local read_instance

---@param self SituationReading
---@param message string
---@param fix? string
local function refuse(self, message, fix)
  self.p:fail("bad-command", self.p:span_from(self.first), message, fix)
end

---@param self SituationReading
---@param message string
---@param holds fun(): any
local function check_later(self, message, holds)
  local span = self.p:span_from(self.first)
  table.insert(self.checks, function()
    return holds() or self.p.report:add("bad-command", span, "%s", message)
  end)
end

---@param self SituationReading
---@return State?
local function real_state(self)
  return self.context.checker.scope:find_real_state(self.p:free_name("a state"))
end

---Reads states up to the end of the line.
---@param self SituationReading
---@return State[]
local function states(self)
  local found = {}
  repeat
    found[#found + 1] = real_state(self)
  until self.p:at_item_end()
  return found
end

---@param self SituationReading
---@param active table<State, State|true>
---@param state State
local function activate(self, active, state)
  local rival = configurations.add(active, state)
  if rival then
    refuse(self, ("'%s' cannot be active together with '%s'"):format(state.name, rival.name))
  end
end

---Adds to one of the machine's bounded lists.
---@param self SituationReading
---@param name string
---@param limit string
---@param item table
local function append(self, name, limit, item)
  local items, most = self.situation[name], self.situation.machine.limits[limit]
  if #items >= most then
    refuse(self, ("there is no room for this with 'limit %s %d'"):format(limit, most))
  end
  table.insert(items, item)
end

function OF_MACHINES.active(self)
  for _, state in ipairs(self.p:at_item_end() and { self.situation.machine.root } or states(self)) do
    activate(self, self.situation.active, state)
  end
end

function OF_MACHINES.result(self)
  self.situation.result = types.results[operands.one_of(self.p, "running success failure faulted")]
end

function OF_MACHINES.seed(self)
  self.situation.seed = constant(self.p, self.context, types.u32)
end

function OF_MACHINES.authority(self)
  self.situation.authority = named(self.p, self.context, "authority")
end

function OF_MACHINES.set(self)
  local p = self.p
  local place = read_place(p, self.context)
  if place.path[1] or place.within or place.struct then
    refuse(self, "this block sets only whole variables and params", "put the line after it")
  end
  local held = operands.assigned(p, self.context, place)
  if place.tunable then
    table.insert(self.outermost.params, { tunable = place.tunable, value = held })
  elseif place.var then
    self.situation.held.set[place.var] = held
  end
end

function OF_MACHINES.status(self)
  local status = named(self.p, self.context, "status")
  local left = self.p:accept("for") and constant(self.p, self.context, types.u32)
  if status and status.duration and not left then
    refuse(self, ("'%s' lasts for a time"):format(status.name), "say how much is left, as in 'for 500ms'")
  elseif status then
    self.situation.statuses[status] = status.is_timed and left or true
  end
end

function OF_MACHINES.remember(self)
  for _, state in ipairs(states(self)) do
    self.situation.memory[state.parent] = state
  end
end

function OF_MACHINES.history(self)
  local history = named(self.p, self.context, "state")
  self.p:expect("remembers")
  local children = states(self)
  if history and not history.history then
    refuse(self, ("'%s' is not a history"):format(history.name))
  elseif history then
    self.situation.histories[history] = configurations.remembering(history, children)
  end
end

function OF_MACHINES.pushed(self)
  local situation, target = self.situation, real_state(self)
  self.p:expect("over")
  local leaves, suspended = states(self), {}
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
    refuse(self, ("no push of '%s' can suspend '%s'"):format(target.name, leaves[1].name))
  end
  local branch, top = tree.child_toward(domain, target), tree.child_toward(domain, leaves[1])
  for _, leaf in ipairs(leaves) do
    activate(self, suspended, leaf)
  end
  configurations.descend(suspended, top)
  for _, outer in ipairs(tree.upwards(domain)) do
    suspended[outer] = nil
  end
  append(self, "stack", "stack", { branch = branch, top = top, suspended = suspended })
  local place = #situation.stack
  check_later(self, ("'%s' must be active, or suspended by the next push"):format(branch.name), function()
    local later = situation.stack[place + 1]
    return later and (later.suspended[branch] or tree.contains(branch, later.top))
      or not later and situation.active[branch]
  end)
  check_later(self, ("'%s' cannot be suspended and also active, or suspended twice"):format(top.name), function()
    return not situation.active[top]
      and not list.find({ table.unpack(situation.stack, place + 1) }, function(later)
        return tree.contains(top, later.top)
      end)
  end)
end

---@param self SituationReading
---@param kind "event"|"output"
---@return table? message
local function message_of(self, kind)
  local first, subject = self.p.token, named(self.p, self.context, kind)
  local args = operands.arguments(self.p, self.context, first, subject)
  return subject and { [kind] = subject, args = args }
end

function OF_MACHINES.deferred(self)
  local message = message_of(self, "event")
  local defers = list.find(machine_model.all_states(self.situation.machine), function(state)
    return state.defers[1]
  end)
  if not defers then
    refuse(self, "no state defers an event")
  elseif message then
    append(self, "deferred", "queue", message)
  end
end

function OF_MACHINES.delayed(self)
  local message, delays, waiting = message_of(self, "event"), false, self.situation.delayed
  self.p:expect("after")
  local left = constant(self.p, self.context, types.u32) or 0
  machine_model.each_stmt(self.situation.machine, function(node)
    delays = delays or node.tag == "raise" and node.delay ~= nil
  end)
  if not delays then
    refuse(self, "nothing raises an event after a delay")
  elseif waiting[1] and waiting[#waiting].left > left then
    refuse(self, "this is due before the delayed event above it", "put the soonest first")
  elseif message then
    append(self, "delayed", "queue", list.with(message, { left = left }))
  end
end

function OF_MACHINES.request(self)
  local how = self.p:accept_modifier(statements.HOWS)
  append(self, "requests", "requests", { how = how, state = real_state(self) })
end

function OF_MACHINES.output(self)
  append(self, "outputs", "outputs", message_of(self, "output") or {})
end

function OF_MACHINES.member(self)
  local p, members = self.p, self.situation.machine.named.member
  local name = p:name("a member")
  local member = members[name.text]
    or p:fail("unknown-name", name.span, ("unknown member '%s'"):format(name.text), suggest(name.text, members))
  local index = member.is_array
      and p:between("[", "]", function()
        return constant(p, self.context, types.u32)
      end)
    or 0
  if index >= member.count then
    refuse(self, ("'%s' has no instance %d"):format(member.name, index))
  end
  self.situation.members[member][index] = read_instance(self, member.machine)
end

---@param self SituationReading
---@param own table<string, SituationLine>
local function read_block(self, own)
  local p = self.p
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
    read(list.with(self, { first = first }))
  end, p:open_brace())
end

function OF_MACHINES.state(self)
  local situation, state = self.situation, real_state(self)
  if not state then
    self.p:skip_item(self.p.position - 1)
    return
  end
  local outlives = list.find(state.vars, function(var)
    return var.outlives_state
  end)
  check_later(self, ("'%s' is neither active nor suspended"):format(state.name), function()
    return outlives or configurations.is_live(situation, state)
  end)
  read_block(list.with(self, { state = state }), {})
end

function OF_STATES.set(self)
  local p, vars = self.p, {}
  for _, var in ipairs(self.state.vars) do
    vars[var.name] = var
  end
  local name = p:free_name("a variable")
  local var = vars[name.text]
    or p:fail(
      "unknown-name",
      name.span,
      ("'%s' has no variable '%s'"):format(self.state.name, name.text),
      suggest(name.text, vars)
    )
  p:expect("=")
  self.situation.held.set[var] = constant(p, self.context, var.type)
end

---@param self SituationReading
---@param what "row"|"leaf"
---@return any
local function described(self, what)
  local p, known = self.p, pieces.naming(self.state)[what].named
  if p.token.kind ~= "string" or not p:continues() then
    p:unexpected(("a %s in quotes"):format(what))
  end
  local token, names = p:take(), list.sorted_keys(known)
  local fix = names[1] and ('it has "%s"'):format(table.concat(names, '", "', 1, math.min(#names, 6)))
    or "remove the line"
  return known[token.value] or p:fail("unknown-name", token, ("'%s' has no such %s"):format(self.state.name, what), fix)
end

---How each piece of a state or a row is read.
local VALUES = {
  work = function(self)
    return types.results[operands.one_of(self.p, "running success failure")]
  end,
  running = function(self)
    return described(self, "leaf")
  end,
}

for kind in ("elapsed fresh work running wait owed period clock fired answered ran"):gmatch("%S+") do
  OF_STATES[kind] = function(self)
    local is_of_row = list.words("period clock fired answered ran")[kind]
    local subject = is_of_row and described(self, "row") or self.state
    local piece = pieces.of(self.situation.machine).of[subject][kind]
    if not piece then
      refuse(self, ("'%s' means nothing for this %s"):format(kind, is_of_row and "row" or "state"), "remove the line")
    end
    self.situation.held[kind][subject] = VALUES[kind] and VALUES[kind](self)
      or piece.type == types.bool
      or constant(self.p, self.context, piece.type)
  end
end

function OF_STATES.hosts(self)
  local hosted = self.state.work and self.state.work.machine
  if not hosted then
    refuse(self, ("'%s' hosts no machine"):format(self.state.name))
  end
  self.situation.guests[self.state] = read_instance(self, hosted --[[@as Machine]])
end

function read_instance(self, machine)
  local situation = configurations.blank(machine)
  local context = { machine = machine, checker = self.context.checker.of(machine) }
  local own =
    { situation = situation, context = context, state = machine.root, outermost = self.outermost or situation }
  read_block(list.with(self, own), OF_MACHINES)
  return situation
end

---@param p Cursor
---@param context ScriptContext
---@return Situation
return function(p, context)
  local self = { p = p, context = context, checks = {} }
  local situation = read_instance(self --[[@as SituationReading]], context.machine)
  configurations.complete(situation)
  for _, check in ipairs(self.checks) do
    check()
  end
  return situation
end
