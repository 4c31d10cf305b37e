-- Reads the records of one frame, and gives their numbers the names that they have in the model.

local frames = require("recording.frames")
local instances = require("model.instances")
local list = require("base.list")
local numbering = require("model.numbering")
local reader = require("recording.reader")

---`what` says which other fields a record has. Those of a Happening, and:
---outcome, return: outcome; hook: callee; answer: value; written (by C), changed (by the machine), value: var, value;
---for an array or a struct, these three have first and values instead, or neither if it is zeroed;
---for a param, their var is the same as their tunable;
---read, stored (through a pointer): struct, first, values, and what `Memory:sifted` adds;
---statuses: statuses; active: leaves, and for a member's instance result; checkpoint: time; call: command;
---whole (the checkpoint is): fingerprint; rest: bytes, for `held.rest`;
---state_variable: number, kind and bytes, for `held.state_variable`.
---The `origin` of an event is "output" if a member gave it, absent if the owner did, and otherwise "inside".
---@class TraceRecord: Happening
---@field of Party
---@field depth integer how many calls and hooks are open around it

---A call of the C API: a script's command, or one of "begin" (is_fresh), "load", "checkpoint" and "refused" (name).
---@class RecordedCall: Command
---@field first? integer of a `set` that gives a run of scalars its `values`
---@field of? Party that has the variable of a `set`
---@field from? Party to which that `set` is given, if not to the outermost
---@field output? Output that a `take` took, with its `values`
---@field is_fresh? boolean the instance had not run since `init`
---@field name? string

local records = {}

local needed, unfolded, HOWS = reader.needed, reader.unfolded, reader.HOWS
local HOSTED, CHECKPOINT = 0x20, frames.CHECKPOINT:byte()
local FAULTS = { "division", "hook", "queue", "requests", "steps", "stack", "push", "return", "reentry", "hosted" }
list.extend(FAULTS, { "missing hook", "invariant", "index", "null", "cast", "outputs", "messages" })

records.OUTCOMES = { [0] = "ignored", "handled", "blocked", "deferred", "queued", "full", "refused" }

---@alias RecordKind fun(self: RecordReader, machine: Machine, party: Party): table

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
    local number, values = self:number(), numbering.values(machine)
    local var = values[number + 1]
    if not var then
      needed(what ~= "written")
      return { what = "state_variable", number = number - #values, kind = what, bytes = self:unread() }
    end
    return self:variable({ what = what, var = var, tunable = machine.root.vars[var.index] ~= var and var or nil })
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
    local event, args = self:message(machine.events)
    local origin = not self.is_handed_over and "inside" or event.route and "output" or nil
    self.is_handed_over = false
    return { what = "event", event = event, args = args, origin = origin }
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
    return { what = "active", leaves = self:leaves(machine) }
  end,
  [14] = of_outcome("return"),
  [16] = call("begin", function(number)
    return { is_fresh = number == 1 }
  end),
  [17] = call("start"),
  [18] = call("stop"),
  [19] = function(self, machine)
    local event, args = self:message(machine.events)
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
  [64] = function(self, machine)
    local output, args = self:message(machine.outputs)
    return { what = "emit", output = output, args = args }
  end,
  [65] = function(self, machine)
    return { what = "message", message = (self:member_message(machine)) }
  end,
  [66] = function(self, machine)
    local message = self:member_message(machine)
    return { what = "dropped", message = message, index = needed(message.index) }
  end,
  [67] = function(self, machine)
    local member = self:among(machine.members)
    local spawning = self:among(member.spawnings)
    return {
      what = "message",
      message = { member = member, spawning = spawning, args = self:arguments(spawning.given) },
    }
  end,
  [68] = function(self, _, party)
    local spawned = needed(instances.numbered(party, party.number + self:number()))
    needed(spawned.outer == party and spawned.member)
    return { what = "spawned", member = spawned.member, index = spawned.index }
  end,
  [69] = function(self)
    self.is_handed_over = true
    return { what = "handover" }
  end,
  [70] = function(self, machine)
    return { what = "active", result = self:number() & 3, leaves = self:leaves(machine) }
  end,
  [71] = function(self, machine)
    local message, is_in_range = self:member_message(machine)
    local command = { tag = "send", member = message.member, index = message.index, event = message.event }
    command.values = message.args
    return { what = "call", command = is_in_range and command or { tag = "refused", name = "send" } }
  end,
  [72] = function(self, machine)
    local output, args = self:message(machine.outputs)
    return { what = "call", command = { tag = "take", output = output, values = args } }
  end,
  [73] = call("checkpoint"),
  [74] = function(self)
    return { what = "whole", fingerprint = self:number() }
  end,
  [75] = function(self)
    return { what = "rest", bytes = self:unread() }
  end,
}

local OPENED_BY = { answer = "hook", ["return"] = "call" }

---@param self RecordReader
---@param parties table<integer, Party>
---@return TraceRecord
local function next_record(self, parties)
  local first = self.bytes:byte(self.position)
  if first == CHECKPOINT then
    self.position = self.position + #frames.CHECKPOINT + 1
    self:number()
    return { what = "checkpoint", time = self:wide(), of = parties[0], depth = #self.open }
  end
  self.position = self.position + 1
  local read = needed(KINDS[(first & ~HOSTED) - 0x80])
  local number = first & HOSTED ~= 0 and self:number() or 0
  parties[number] = parties[number] or needed(instances.numbered(parties[0], number))
  local record = read(self, parties[number].machine, parties[number])
  if OPENED_BY[record.what] then
    needed(needed(table.remove(self.open)).what == OPENED_BY[record.what] and self.open[1])
  end
  needed(self.open[1] or number == 0 and record.what == "call" or record.what == "written")
  record.of, record.depth = parties[number], #self.open
  self.open[#self.open + 1] = (record.what == "call" or record.what == "hook") and record or nil
  return record
end

---@param bytes string of a frame
---@param parties table<integer, Party> by number; it has the outermost, and gains those that are met
---@param memory RecordedMemory
---@return TraceRecord[] records as far as they could be read
---@return boolean is_whole
function records.read(bytes, parties, memory)
  local frame, found = reader.new(bytes, memory), {}
  local ok = frame:to_end(function()
    local record = next_record(frame, parties)
    found[#found + 1] = record.what ~= "handover" and record or nil
  end)
  return found, ok and #frame.open == 1
end

return records
