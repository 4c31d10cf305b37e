-- Reads the records of one frame, and gives their numbers the names that they have in the model.

local frames = require("recording.frames")
local list = require("base.list")
local numbering = require("model.numbering")
local scalars = require("model.scalars")
local types = require("base.types")

---One of the instances that share a recording.
---@class Recorded
---@field machine Machine
---@field hosts State[] the states that host it, outermost first; none for the machine that was asked to record

---`what` says which other fields a record has. Those of a Happening, and:
---outcome, return: outcome; hook: callee; answer: value; written (by C), changed (by the machine), value: var, value;
---for an array or a struct, these three have first and values instead, or neither if it is zeroed;
---read, stored (through a pointer): struct, first, values, and what `Memory:sifted` adds;
---statuses: statuses; active: leaves; checkpoint: time; call: command.
---@class TraceRecord: Happening
---@field of Recorded
---@field depth integer how many calls and hooks are open around it

---A call of the C API: a script's command, or one of "begin" (is_fresh), "load" and "refused" (name).
---@class RecordedCall: Command
---@field first? integer of a `set` that gives a run of scalars its `values`
---@field is_fresh? boolean the instance had not run since `init`
---@field name? string

---@class RecordReader
---@field bytes string
---@field position integer
---@field open TraceRecord[] the calls and hooks that have not returned
---@field memory RecordedMemory
---@field address? integer of the struct that was last read or stored
local Reader = {}
Reader.__index = Reader

local records = {}

local MALFORMED = setmetatable({}, { __name = "malformed record" })
local HOSTED, CHECKPOINT = 0x20, frames.CHECKPOINT:byte()
local HOWS = { "restart", "resume", "utilize", "randomize" }
local FAULTS = { "division", "hook", "queue", "requests", "steps", "stack", "push", "return", "reentry", "hosted" }
list.extend(FAULTS, { "missing hook", "invariant", "index", "null", "cast" })

records.OUTCOMES = { [0] = "ignored", "handled", "blocked", "deferred", "queued", "full", "refused" }

---@generic T
---@param found T?
---@return T
local function needed(found)
  return found or error(MALFORMED)
end

---@return integer
function Reader:number()
  local number, after = frames.number(self.bytes, self.position)
  self.position = after
  return needed(number)
end

---@return integer
function Reader:wide()
  return self:number() | self:number() << 32
end

---@param folded integer with its sign in the lowest bit
---@return integer
local function unfolded(folded)
  return (folded >> 1) ~ -(folded & 1)
end

---@param type Type
---@return Value
function Reader:value(type)
  if type.is_data then
    local parts = {}
    for place = 1, type.count or #type.fields do
      parts[place] = self:value(types.part(type, place))
    end
    return parts
  elseif type.kind == "float" then
    local is_wide = type.bits == 64 and self:number() == 8
    return (is_wide and ("d"):unpack(("i8"):pack(self:wide())) or ("f"):unpack(("I4"):pack(self:number())))
  elseif type.kind == "str" then
    local is_set, characters = self:number() ~= 0, {}
    local byte = is_set and self:number() or 0
    while byte ~= 0 do
      characters[#characters + 1], byte = string.char(byte & 0xFF), self:number()
    end
    return is_set and table.concat(characters)
  end
  local number = type.bits == 64 and self:wide() or self:number()
  if type.kind == "bool" or type.kind == "ptr" then
    return number ~= 0 and (type.kind == "bool" or type.target and self.memory:struct(type.target, number) or number)
  end
  return type.signed and unfolded(number) or number
end

---@return boolean
function Reader:has_more()
  return (self.bytes:byte(self.position) or 128) < 128
end

---Reads a run of the scalars of an array or a struct.
---@param type Type
---@param record table gains `first` and `values`
---@return table record
function Reader:run(type, record)
  record.first, record.values = self:number(), {}
  repeat
    local count = #record.values
    record.values[count + 1] = self:value(needed(scalars.at(type, record.first + count)).type)
  until not self:has_more()
  return record
end

---@generic T
---@param items T[]
---@return T
function Reader:among(items)
  return needed(items[self:number() + 1])
end

---@param machine Machine
---@return Event
---@return Value[]
function Reader:message(machine)
  local event, args = self:among(machine.events), {}
  for index, param in ipairs(event.params) do
    args[index] = self:value(param.type)
  end
  return event, args
end

---@alias RecordKind fun(self: RecordReader, machine: Machine): table

---@param what string
---@return RecordKind
local function of_state(what)
  return function(self, machine)
    return { what = what, state = self:among(machine.states) }
  end
end

---@param what string
---@return RecordKind
local function of_variable(what)
  return function(self, machine)
    local var = self:among(machine.root.vars)
    if not var.type.is_data then
      return { what = what, var = var, value = self:value(var.type) }
    end
    local record = { what = what, var = var }
    return what == "value" and not self:has_more() and record or self:run(var.type, record)
  end
end

---@param what string
---@return RecordKind
local function of_outcome(what)
  return function(self)
    return { what = what, outcome = needed(records.OUTCOMES[self:number()]) }
  end
end

---@param tag string
---@param read? fun(number: integer, machine: Machine): table? nil if the number is out of range
---@return RecordKind
local function call(tag, read)
  return function(self, machine)
    local number = self:number()
    local fields = read and read(number, machine) or not read and {}
    return { what = "call", command = list.with({ tag = tag }, fields or { tag = "refused", name = tag }) }
  end
end

---@param tag string
---@param kind string
---@return RecordKind
local function call_on(tag, kind)
  return call(tag, function(number, machine)
    return machine[kind][number + 1] and { subject = machine[kind][number + 1] }
  end)
end

---@param number integer
---@return table
local function with_value(number)
  return { value = number }
end

---By the numbers of runtime/detent_recorder.h.
---@type table<integer, RecordKind>
local KINDS = {
  [0] = of_state("enter"),
  [1] = of_state("exit"),
  [2] = of_state("discard"),
  [3] = function(self, machine)
    local row = needed(numbering.rows(machine)[self:number()])
    return { what = "row", row = row, cause = self:among(row.causes).text }
  end,
  [4] = function(self, machine)
    local event, args = self:message(machine)
    return { what = "event", event = event, args = args }
  end,
  [5] = of_outcome("outcome"),
  [6] = function(self)
    local code = unfolded(self:number())
    return { what = "fault", reason = FAULTS[-code] or ("code %d"):format(code) }
  end,
  [7] = function(self, machine)
    return { what = "hook", callee = self:among(machine.functions) }
  end,
  [8] = function(self)
    local callee = needed(needed(self.open[#self.open]).callee)
    return { what = "answer", callee = callee, value = callee.type.kind ~= "void" and self:value(callee.type) }
  end,
  [9] = of_variable("written"),
  [10] = of_variable("changed"),
  [11] = of_variable("value"),
  [12] = function(self, machine)
    local bits, statuses = self:wide(), {}
    for index, status in ipairs(machine.statuses) do
      statuses[status] = bits >> (index - 1) & 1 == 1 or nil
    end
    return { what = "statuses", statuses = statuses }
  end,
  [13] = function(self, machine)
    local states, is_outer = {}, {}
    while self:has_more() do
      local state = self:among(machine.states)
      states[state.index] = state
      while state.parent do
        state = state.parent --[[@as State]]
        is_outer[state] = true
      end
    end
    local leaves = list.map(list.sorted_keys(states), function(index)
      return not is_outer[states[index]] and states[index] or nil
    end)
    return { what = "active", leaves = leaves }
  end,
  [14] = of_outcome("return"),
  [16] = call("begin", function(number)
    return { is_fresh = number == 1 }
  end),
  [17] = call("start"),
  [18] = call("stop"),
  [19] = function(self, machine)
    local event, args = self:message(machine)
    return { what = "call", command = { tag = "send", event = event, values = args } }
  end,
  [20] = call_on("input", "inputs"),
  [21] = call("tick", with_value),
  [22] = call("request", function(number, machine)
    local state, how = machine.states[(number >> 8) + 1], number & 0xFF
    return state and how <= #HOWS and { subject = state, how = HOWS[how] } or nil
  end),
  [23] = call_on("apply", "statuses"),
  [24] = call_on("clear", "statuses"),
  [25] = call("seed", with_value),
  [26] = call_on("authority", "authorities"),
  [27] = call("fault", function(number)
    return { value = number - (number >> 31 << 32) }
  end),
  [28] = call("load"),
  [29] = function(self, machine)
    local access = self:number()
    local type = needed(numbering.pointees(machine)[(access >> 2) + 1])
    self.address = access & 1 == 1 and self:wide() or needed(self.address)
    local struct = self.memory:struct(type, self.address)
    return self:run(type, { what = access & 2 == 0 and "read" or "stored", struct = struct })
  end,
}

---@param outer Recorded
---@param number integer counted from that of `outer`
---@return Recorded
local function instance_at(outer, number)
  if number == 0 then
    return outer
  end
  local hosting = numbering.hosting(outer.machine)
  local host = needed(list.find(list.reversed(hosting.hosts), function(state)
    return hosting.offsets[state] <= number
  end))
  local inner = { machine = host.work.machine, hosts = list.join(outer.hosts, { host }) }
  return instance_at(inner, number - hosting.offsets[host])
end

local OPENED_BY = { answer = "hook", ["return"] = "call" }

---@param instances table<integer, Recorded>
---@return TraceRecord
function Reader:record(instances)
  local first = self.bytes:byte(self.position)
  if first == CHECKPOINT then
    self.position = self.position + #frames.CHECKPOINT + 1
    self:number()
    return { what = "checkpoint", time = self:wide(), of = instances[0], depth = #self.open }
  end
  self.position = self.position + 1
  local read = needed(KINDS[(first & ~HOSTED) - 0x80])
  local number = first & HOSTED ~= 0 and self:number() or 0
  instances[number] = instances[number] or instance_at(instances[0], number)
  local record = read(self, instances[number].machine)
  if OPENED_BY[record.what] then
    needed(needed(table.remove(self.open)).what == OPENED_BY[record.what] and self.open[1])
  end
  needed(self.open[1] or number == 0 and (record.what == "call" or record.what == "written"))
  record.of, record.depth = instances[number], #self.open
  self.open[#self.open + 1] = (record.what == "call" or record.what == "hook") and record or nil
  return record
end

---@param bytes string of a frame
---@param instances table<integer, Recorded> by number; it has the outermost, and gains those that are met
---@param memory RecordedMemory
---@return TraceRecord[] records as far as they could be read
---@return boolean is_whole
function records.read(bytes, instances, memory)
  local reader, found = setmetatable({ bytes = bytes, position = 1, open = {}, memory = memory }, Reader), {}
  local ok, problem = pcall(function()
    while reader.position <= #bytes do
      found[#found + 1] = reader:record(instances)
    end
  end)
  if not ok and problem ~= MALFORMED then
    error(problem, 0)
  end
  return found, ok and #reader.open == 1
end

return records
