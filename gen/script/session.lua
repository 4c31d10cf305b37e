-- Carries out a script's commands on the interpreter.

local interp = require("interp")
local invariants = require("interp.invariants")
local list = require("base.list")
local machine_model = require("model.machine")
local pointees = require("script.pointees")
local probe = require("script.probe")
local text = require("syntax.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

---What can be seen of a machine between two commands, on any back end.
---@class Observation: World
---@field leaves State[]
---@field trace string[] the exits and entries of the last command that ran the machine
---@field calls string[] the hooks and externs that it called
---@field emitted { output: Output, args: Value[] }[] the outputs that it left, which were then taken
---@field outcome? string of the last send or input
---@field fired? string
---@field cause? string
---@field result integer
---@field deadline? integer what `next_deadline` answers; the interpreter works it out only if it probes
---@field broken? string the invariant that stopped the machine
---@field structs NumberedStructs those that the expectation names

---Where a run first broke an invariant, on any back end.
---@class Break
---@field step integer how many commands had run by then, settings and expectations aside
---@field text string of the invariant

---@class Session
---@field instance Interpreter
---@field stubs table<string, { values: any[], blocks: table<integer, Command[]>, next: integer }> by `session.stub_key`
---@field structs NumberedStructs
---@field trace string[]
---@field calls string[]
---@field emitted { output: Output, args: Value[] }[]
---@field outcome? string
---@field listener? fun(happening: Happening)
---@field steps integer
---@field breaches Breach[] as of the last check
---@field first_break? Break
---@field keeps_outputs? boolean only `take` takes them
---@field world? World as of the last command, for all expectations that follow it
---@field copies table<Pointee, Pointee> of the structs in that
---@field halts? boolean a broken invariant faults the machine, as in C that is built with --invariants
---@field probes? boolean `calls` also gets what hooks see, and the outcomes of their commands
local Session = {}
Session.__index = Session

local session = {}

---The commands that may come before the start, and that run nothing.
session.SETTINGS = list.words("set stub seed authority reload keep")

---The commands that take the place of the implied start.
session.OPENINGS = list.words("start init restore")

---Inserts the start where it happens by itself.
---@param commands Command[]
---@return Command[]
function session.with_start(commands)
  local position = 1
  while commands[position] and session.SETTINGS[commands[position].tag] do
    position = position + 1
  end
  local all = list.join(commands)
  if not (commands[position] and session.OPENINGS[commands[position].tag]) then
    table.insert(all, position, { tag = "start", text = "start" })
  end
  return all
end

---@param callee Function|Output
---@param args any[]
---@return string
function session.show_call(callee, args)
  local shown = list.map(callee.params, function(param, index)
    return value.show(args[index], param.type)
  end)
  return ("%s(%s)"):format(callee.name, table.concat(shown, ", "))
end

---@param machine { name: string } that calls the function
---@param callee Function
---@return string
function session.stub_key(machine, callee)
  return machine.name .. "." .. callee.name
end

---@type table<string, fun(self: Session, instance: Interpreter, command: Command): Outcome?>
local PERFORM

---@param machine Machine
---@param listener? fun(happening: Happening)
---@return Session
function session.new(machine, listener)
  local self =
    setmetatable({ stubs = {}, structs = {}, trace = {}, calls = {}, emitted = {}, listener = listener }, Session)
  self.steps, self.breaches = 0, {}
  self.instance = interp.new(machine, {
    call = function(caller, callee, args)
      table.insert(self.calls, session.show_call(callee, args))
      if self.probes and callee.is_hook then
        table.insert(self.calls, probe(caller --[[@as Interpreter]]))
        self.calls[#self.calls + 1] = caller ~= self.instance and probe(self.instance) or nil
      end
      local stub = self.stubs[session.stub_key(caller.machine, callee)]
      if not stub then
        return value.blank(callee.type)
      end
      stub.next = math.min(stub.next + 1, #stub.values)
      local answer, outcome = pointees.made(stub.values[stub.next], callee.type, self.structs), self.outcome
      for _, command in ipairs(stub.blocks[stub.next] or {}) do
        local target = command.is_for_host and self.instance or caller --[[@as Interpreter]]
        local given = PERFORM[command.tag](self, target, command)
        self.calls[#self.calls + 1] = self.probes and given and "outcome=" .. given or nil
      end
      self.outcome = outcome
      return answer
    end,
    observe = function(happening)
      if happening.what == "enter" or happening.what == "exit" then
        table.insert(self.trace, (happening.what == "enter" and "+" or "-") .. text.name(happening.state.name))
      end
      if self.listener then
        self.listener(happening)
      end
    end,
  })
  return self
end

---What a `set` in a stub's block is about to change: the part behind a pointer, or else the whole.
---@param var { name: string, type: Type }
---@param from any
---@param command Command
---@return Happening
local function part_set(var, from, command)
  local path = command.path or {}
  if not list.index(path, 0) then
    return { what = "assign", var = var, from = from }
  end
  local type = var.type
  for _, step in ipairs(path) do
    if step == 0 then
      from, type = from and not math.type(from) and from.value or value.blank(type.target), type.target
    elseif math.type(step) then
      from, type = from[step], types.part(type, step --[[@as integer]])
    else
      from = table.move(from, step.first, step.first + step.count - 1, 1, {})
    end
  end
  local name = command.text:match("set%s+([^=]-)%s*=")
  return { what = "assign", var = { name = name, type = command.type }, from = from }
end

PERFORM = union.cases("command", {
  set = function(self, instance, command)
    for _, step in ipairs(command.within or {}) do
      instance = instance.members[step.member][step.index + 1]
    end
    local struct = command.struct and pointees.numbered(self.structs, command.struct)
    local var = struct and { name = pointees.key(struct), type = struct.type } or command.var or command.tunable
    local holder, key = struct or command.tunable and instance.params or instance.values, struct and "value" or var
    local from, part = holder[key], pointees.made(command.value, command.type or var.type, self.structs)
    local seen = instance.is_busy and part_set(var, from, command)
    holder[key] = pointees.with_part(from, var.type, command.path or {}, part)
    if seen then
      seen.to = select(seen.var == var and 1 or 2, holder[key], part)
      instance:observe(seen)
    end
  end,
  stub = function(self, _, command)
    for place, machine in ipairs(command.callers) do
      local blocks = place == 1 and command.blocks or {}
      self.stubs[session.stub_key(machine, command.callee)] = { values = command.values, blocks = blocks, next = 0 }
    end
  end,
  init = function(self, instance)
    self.instance = interp.new(instance.machine, instance.environment)
  end,
  restore = function(self, instance, command)
    self.instance = interp.new(instance.machine, instance.environment)
    self.instance:restore(command.situation, function(held, type)
      return pointees.made(held, type, self.structs)
    end)
  end,
  fault = function(_, instance, command)
    instance:report_fault("code " .. command.value)
  end,
  seed = function(_, instance, command)
    instance.random = command.value
  end,
  authority = function(_, instance, command)
    instance.authority = command.subject
  end,
  -- The interpreter is what a reloaded machine is compared with.
  reload = function() end,
  keep = function(self)
    self.keeps_outputs = true
  end,
  take = function(self, instance)
    local taken = table.remove(instance.outputs, 1)
    self.emitted[#self.emitted + 1] = not instance.is_busy and taken or nil
  end,
  start = function(_, instance)
    instance:start()
  end,
  stop = function(_, instance)
    instance:stop()
  end,
  send = function(self, instance, command)
    local args = list.map(command.values, function(held, index)
      return pointees.made(held, command.event.params[index].type, self.structs)
    end)
    self.outcome = command.member and instance:send_to(command.member, command.index, command.event, args)
      or instance:send(command.event, args)
    return self.outcome
  end,
  input = function(self, instance, command)
    self.outcome = instance:input(command.subject)
    return self.outcome
  end,
  tick = function(_, instance, command)
    instance:tick(command.value)
  end,
  request = function(_, instance, command)
    return instance:request(command.subject, command.how)
  end,
  apply = function(_, instance, command)
    instance:set_status(command.subject, true)
  end,
  clear = function(_, instance, command)
    instance:set_status(command.subject, false)
  end,
})

local COMING_TO_REST = list.words("start send input tick apply clear")

---Tells of each invariant that has stopped holding since the last check.
function Session:check_invariants()
  local function key_of(breach)
    return ("%p %s"):format(breach.invariant, breach.guest)
  end
  local instance, is_known = self.instance, list.places(list.map(self.breaches, key_of))
  self.breaches = invariants.broken(instance)
  for _, breach in ipairs(self.breaches) do
    if not is_known[key_of(breach)] then
      instance:observe({ what = "broken", breach = breach })
    end
  end
  if self.breaches[1] then
    self.first_break = self.first_break or { step = self.steps, text = self.breaches[1].invariant.text }
    if self.halts then
      instance.broken_invariant = self.breaches[1].invariant
      instance:report_fault("invariant")
    end
  end
end

---@param command Command anything but an expectation
function Session:perform(command)
  if not session.SETTINGS[command.tag] then
    self.trace, self.calls, self.emitted, self.steps = {}, {}, {}, self.steps + 1
  end
  self.world = nil
  PERFORM[command.tag](self, self.instance, command)
  self.emitted = (session.SETTINGS[command.tag] or self.keeps_outputs) and self.emitted or self.instance:take_outputs()
  if command.tag == "stop" or command.tag == "init" or command.tag == "restore" then
    self.breaches = {}
  elseif COMING_TO_REST[command.tag] and machine_model.has_invariants(self.instance.machine) then
    self:check_invariants()
  end
end

---What an expectation can read of a machine, or of a member.
---@param instance Instance
---@param copies table<Pointee, Pointee>
---@return World
local function world_of(instance, copies)
  local values, members = {}, {}
  for _, state in ipairs(list.join({ instance.machine.root }, instance:active_states())) do
    for _, var in ipairs(state.vars) do
      values[var] = pointees.copied(instance.values[var], var.type, copies)
    end
  end
  for member, instances in pairs(instance.members) do
    members[member] = list.map(instances, function(child)
      return world_of(child, copies)
    end)
  end
  local world = { values = values, members = members, result = instance.result, leaves = instance:leaves() }
  return list.with(world, { active = list.with(instance.active), statuses = list.with(instance.statuses) })
end

---@param expectation? Command
---@return Observation
function Session:observe(expectation)
  local instance, row, structs, copies = self.instance, self.instance.last_row, {}, self.world and self.copies or {}
  local world = self.world or world_of(instance, copies)
  self.world, self.copies = world, copies
  for _, named in ipairs(expectation and expectation.structs or {}) do
    structs[pointees.key(named)] = pointees.copied(pointees.numbered(self.structs, named), types.ptr, copies)
  end
  return list.with(world, {
    structs = structs,
    params = list.with(instance.params),
    emitted = self.emitted,
    trace = self.trace,
    calls = self.calls,
    outcome = self.outcome,
    fired = row and (row.label or row.text),
    cause = instance.cause,
    deadline = self.probes and instance:next_deadline() or nil,
    broken = instance.fault_reason == "invariant" and instance.broken_invariant.text or nil,
  }) --[[@as Observation]]
end

---Runs commands on the interpreter.
---@param machine Machine
---@param commands Command[] with their start
---@param halts? boolean
---@param probes? boolean
---@param keep? fun(expectation: Command, seen: Observation): Observation what to keep of each observation
---@return Observation[] observations one for each expectation
---@return Break? first_break
function session.run(machine, commands, halts, probes, keep)
  local self = session.new(machine)
  self.halts, self.probes = halts, probes
  local observations = list.map(commands, function(command)
    if command.tag == "expect" then
      local seen = self:observe(command)
      return keep and keep(command, seen) or seen
    end
    self:perform(command)
  end)
  return observations, self.first_break
end

---An instance with all that a situation leaves out filled in. Its values are still the script's, so it cannot run.
---@param situation Situation
---@return Interpreter
function session.sketch(situation)
  local instance = interp.new(situation.machine, { call = error })
  instance:restore(situation, function(held)
    return held
  end)
  return instance
end

---The commands up to the one that broke an invariant, which ends a script.
---@param commands Command[]
---@param found Break
---@return Command[]
function session.until_break(commands, found)
  local steps = 0
  return list.filter(commands, function(command)
    local is_reached = steps < found.step
    steps = steps + ((command.tag == "expect" or session.SETTINGS[command.tag]) and 0 or 1)
    return is_reached
  end)
end

---The name of a result.
---@param result integer
---@return string
function session.result_name(result)
  return types.result.members[result + 1]
end

return session
