-- The lines that pass between a script and the C driver. Commands go in as words and hexadecimal numbers;
-- the driver answers with what happened, and with the machine's state at each expectation.

local list = require("base.list")
local pointees = require("script.pointees")
local restore = require("driver.restore")
local session = require("script.session")
local text = require("syntax.text")
local types = require("base.types")
local union = require("base.union")
local values = require("driver.values")
local words = require("driver.words")

local protocol = {}

local encode = words.encode

---Numbers each hook and extern of a unit, which is also the number of its stub.
---@param plans { name: string, functions: Function[] }[]
---@return Function[] functions
---@return table<string, integer> stubs from 0, by `session.stub_key`
function protocol.functions(plans)
  local functions, stubs = {}, {}
  for _, plan in ipairs(plans) do
    for _, callee in ipairs(plan.functions) do
      stubs[session.stub_key(plan, callee)] = #functions
      functions[#functions + 1] = callee
    end
  end
  return functions, stubs
end

local HOW_NUMBERS = { restart = 1, resume = 2, utilize = 3, randomize = 4 }

---@param command Command
---@return string
local function subject_number(command)
  return ("%x"):format(command.subject.index - 1)
end

---@param command Command
---@return string
local function plain_number(command)
  return ("%x"):format(command.value or 0)
end

---@param struct Pointee a numbered one
---@return string
local function address_of(struct)
  return encode(struct, types.ptr)
end

---@type table<string, fun(command: Command): string>
local OPERANDS = union.cases("command", {
  set = function(command)
    return ("%x %s"):format(command.var.index - 1, encode(command.value, command.var.type, command.path))
  end,
  send = function(command)
    local given = list.map(command.values, function(held, index)
      return encode(held, command.event.params[index].type)
    end)
    local recipient = command.member and ("%x %x "):format(command.member.index - 1, command.index or -1)
    return (recipient or "") .. ("%x %x %s"):format(command.event.index - 1, #given, table.concat(given, " "))
  end,
  request = function(command)
    return ("%x %x"):format(command.subject.index - 1, HOW_NUMBERS[command.how] or 0)
  end,
  input = subject_number,
  apply = subject_number,
  clear = subject_number,
  authority = subject_number,
  tick = plain_number,
  seed = plain_number,
  start = plain_number,
  stop = plain_number,
  init = plain_number,
  fault = plain_number,
  reload = plain_number,
  keep = plain_number,
  take = plain_number,
  expect = function(command)
    local named = list.map(command.structs or {}, address_of)
    return ("%x %s"):format(#named, table.concat(named, " "))
  end,
})

---@param command Command
---@return string
local function line_of(command)
  local struct = command.struct
  if struct then
    return ("numbered 0 %s %s\n"):format(address_of(struct), encode(command.value, struct.type, command.path))
  end
  if command.tunable then
    return ("tune %x %s\n"):format(command.tunable.index, encode(command.value, command.tunable.type, command.path))
  end
  local way = list.map(command.within or {}, function(step)
    return ("within %x %x "):format(step.member.index - 1, step.index)
  end)
  local verb = table.concat(way) .. (command.member and "tell" or command.tag)
  return ("%s%s %s\n"):format(command.is_for_host and "host " or "", verb, OPERANDS[command.tag](command))
end

---A line for each machine that has the function. An answer is followed by its block, whose lines are one text.
---@param command Command
---@param stubs table<string, integer>
---@return string
local function stub_lines(command, stubs)
  return table.concat(list.map(command.callers, function(machine, place)
    local given = {}
    for index, held in ipairs(command.values) do
      local block = place == 1 and command.blocks[index] and table.concat(list.map(command.blocks[index], line_of))
      list.extend(given, { encode(held, command.callee.type), block and words.of_text(block) or "0" })
    end
    return ("stub %x %x %s\n"):format(
      stubs[session.stub_key(machine, command.callee)],
      #given,
      table.concat(given, " ")
    )
  end))
end

---@param unit Unit
---@param commands Command[]
---@return string
function protocol.encode(unit, commands)
  local _, stubs = protocol.functions(unit.plans)
  return table.concat(list.map(commands, function(command)
    if command.situation then
      local params = table.concat(list.map(command.situation.params, line_of))
      return ("restore 0 %s\n%s"):format(restore.words(unit.main, command.situation), params)
    end
    return command.tag == "stub" and stub_lines(command, stubs) or line_of(command)
  end))
end

local OUTCOMES = { [0] = "ignored", "handled", "blocked", "deferred", "queued", "full", "refused" }

---@class Reading: WordReader
---@field machine Machine
---@field functions Function[]
---@field tunables Tunable[]
---@field seen Observation being put together, of the machine or of a member
---@field owners { machine: Machine, seen: Observation }[] around that member
---@field steps integer
---@field first_break? Break

---@param reading Reading
---@return string?
local function text_or_nil(reading)
  local read = words.text(reading.next_word())
  return read ~= "" and read or nil
end

---Reads values that are as they were at one moment, whatever they point to later.
---@param reading Reading
---@param params Parameter[]
---@return any[]
local function arguments(reading, params)
  return words.decode_all(list.with(reading, { pointees = {} }), params)
end

---@return Observation
local function blank()
  return { values = {}, active = {}, statuses = {}, leaves = {}, members = {}, structs = {}, params = {} }
end

---What each line of the driver's output adds to the next observation.
---@type table<string, fun(reading: Reading, seen: Observation, number: integer, rest: string)>
local READ = union.cases("driver output", {
  begin = function(reading, seen)
    seen.trace, seen.calls, seen.emitted, reading.steps = {}, {}, {}, reading.steps + 1
  end,
  emitted = function(reading, seen, number)
    local output = reading.machine.outputs[number + 1]
    table.insert(seen.emitted, { output = output, args = arguments(reading, output.params) })
  end,
  member = function(reading, seen, number)
    local member = reading.machine.members[number]
    seen.members[member] = list.extend(seen.members[member] or {}, { blank() })
    table.insert(reading.owners, { machine = reading.machine, seen = seen })
    reading.machine, reading.seen = member.machine, seen.members[member][#seen.members[member]]
  end,
  owner = function(reading)
    local owner = table.remove(reading.owners)
    reading.machine, reading.seen = owner.machine, owner.seen
  end,
  broken = function(reading, seen)
    seen.broken = text_or_nil(reading)
    reading.first_break = reading.first_break or seen.broken and { step = reading.steps, text = seen.broken }
  end,
  enter = function(reading, seen, number)
    table.insert(seen.trace, "+" .. text.name(reading.machine.states[number + 1].name))
  end,
  exit = function(reading, seen, number)
    table.insert(seen.trace, "-" .. text.name(reading.machine.states[number + 1].name))
  end,
  call = function(reading, seen, number)
    local callee = reading.functions[number + 1]
    table.insert(seen.calls, session.show_call(callee, arguments(reading, callee.params)))
  end,
  sees = function(_, seen, _, rest)
    table.insert(seen.calls, rest:match("^ *(.-) *$"))
  end,
  given = function(_, seen, number)
    table.insert(seen.calls, "outcome=" .. OUTCOMES[number])
  end,
  outcome = function(_, seen, number)
    seen.outcome = OUTCOMES[number]
  end,
  result = function(_, seen, number)
    seen.result = number
  end,
  deadline = function(_, seen, number)
    seen.deadline = number
  end,
  fired = function(reading, seen)
    seen.fired = text_or_nil(reading)
    seen.cause = text_or_nil(reading)
  end,
  active = function(reading, seen, number)
    local state = reading.machine.states[number + 1]
    seen.active[state] = true
    if seen.leaves[#seen.leaves] == state.parent then
      seen.leaves[#seen.leaves] = nil
    end
    table.insert(seen.leaves, state)
  end,
  param = function(reading, seen, number)
    local tunable = reading.tunables[number]
    seen.params[tunable] = words.decode(reading, tunable.type)
  end,
  status = function(reading, seen, number)
    seen.statuses[reading.machine.statuses[number + 1]] = 0
  end,
  struct = function(reading, seen)
    local struct = words.decode(reading, types.ptr)
    seen.structs[pointees.key(struct)] = struct
  end,
  vars = function(reading, seen, number)
    for _, var in ipairs((reading.machine.states[number] or reading.machine.root).vars) do
      seen.values[var] = words.decode(reading, var.type)
    end
  end,
})

---@param machine Machine
---@param unit Unit
---@param output string
---@return Observation[] observations one for each expectation
---@return Break? first_break
function protocol.decode(machine, unit, output)
  local reading, observations = { machine = machine, functions = protocol.functions(unit.plans), steps = 0 }, {}
  reading.numbered, reading.pointees = values.types(unit.plans).all, {}
  reading.tunables = unit.main.tunables
  reading.seen, reading.owners = list.with(blank(), { trace = {}, calls = {}, emitted = {} }), {}
  for tag, number, rest in output:gmatch("(%a+) (%x+)([^\n]*)\n") do
    if tag == "observed" then
      observations[#observations + 1] = reading.seen
      reading.seen, reading.pointees = list.with(reading.seen, blank()), {}
    else
      reading.next_word = rest:gmatch("%S+")
      READ[tag](reading, reading.seen, tonumber(number, 16), rest)
    end
  end
  return observations, reading.first_break
end

return protocol
