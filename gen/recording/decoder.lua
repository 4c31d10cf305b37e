-- Turns frames into steps as they come: one for each call from outside, for each variable that the host wrote between
-- calls, and for each gap. Nothing here runs the machine.

local commands = require("recording.commands")
local instances = require("model.instances")
local list = require("base.list")
local new_memory = require("recording.memory").new
local records = require("recording.records")

---How the machine stood after a step, as far as the recording tells. After a gap, each part is missing until it
---changes or a checkpoint repeats it. Steps share these tables while they stay the same.
---@class RecordedState
---@field leaves? State[] in document order; suspended states are not among them
---@field values table<Variable, Value> of machine-level variables, but not of arrays and structs, which would make
---a long recording too large. A `ptr` is a numbered struct, or else its address
---@field statuses? table<Status, true> those that are on
---@field result? integer

---@class RecordedStep: RecordedState
---@field text string as a script would say it
---@field time integer clock units after it, since recording began
---@field is_time_unsure? boolean ticks may have been lost before it, and no checkpoint makes up for that
---@field outcome? Outcome|"refused" of a send, an input or a request
---@field lost? string it is a gap, for this reason
---@field is_joining? boolean the gap is only the time before someone began to watch
---@field ring_needed? integer in the first: the size that a ring which was too small for whole checkpoints should have
---@field is_unfinished? boolean the recording ends inside it
---@field happenings Happening[] of the outermost machine: enter, exit, discard, row, event, blocked and fault
---@field records TraceRecord[] those and the rest: hooks, their answers, variables, and the other machines
---@field outermost Party of the whole recording
---@field command? RecordedCall
---@field memory RecordedMemory of the whole recording

---@class Decoder
---@field outermost Party
---@field parties table<integer, Party>
---@field take fun(step: RecordedStep)
---@field last? RecordedStep
---@field state RecordedState
---@field memory RecordedMemory
---@field time integer
---@field unsure? RecordedStep[] the steps whose time waits for a checkpoint
---@field is_live? boolean its steps are used as they come, so it keeps none to correct
local Decoder = {}
Decoder.__index = Decoder

local decoder = { JOINED = "joined a run under way, at a checkpoint" }

local MOST_LIVE_STRUCTS = 10000

local HAPPENINGS = list.words("enter exit discard row event fault")
local ANSWERING = list.words("send input request")

---@param self Decoder
---@param step table
local function add(self, step)
  local state = self.state
  step.happenings, step.records, step.time = step.happenings or {}, step.records or {}, self.time
  step.leaves, step.values, step.statuses, step.result = state.leaves, state.values, state.statuses, state.result
  step.is_time_unsure, step.memory, step.outermost = self.unsure and true, self.memory, self.outermost
  if self.unsure and not self.is_live then
    table.insert(self.unsure, step)
  end
  self.last = step
  self.take(step)
end

---@param self Decoder
---@param reason string
local function add_gap(self, reason)
  local last, is_joining = self.last, reason == decoder.JOINED or nil
  self.state, self.unsure = { values = {} }, nil
  self.memory:forget()
  if not (last and last.lost == reason) then
    add(self, { text = is_joining and reason or "records lost: " .. reason, lost = reason, is_joining = is_joining })
  end
  self.unsure = {}
end

---@param self Decoder
---@param time integer
local function set_clock(self, time)
  for _, step in ipairs(self.unsure or {}) do
    step.time, step.is_time_unsure = step.time + time - self.time, nil
  end
  self.time, self.unsure = time, nil
end

---@param self Decoder
---@param step table
---@param event Event
local function add_blocked(self, step, event)
  local known = self.state.statuses
  local status = known and list.find(event.blockers, function(each)
    return known[each]
  end)
  -- After a gap, the recording may not tell which of several it was.
  status = status or not event.blockers[2] and event.blockers[1] or nil
  table.insert(step.happenings, { what = "blocked", event = event, status = status })
end

---Takes in a record of the outermost machine.
---@param self Decoder
---@param step table
---@param record TraceRecord
local function follow(self, step, record)
  local state, last = self.state, step.happenings[#step.happenings]
  if HAPPENINGS[record.what] then
    table.insert(step.happenings, record)
  elseif record.var and record.var.type.is_data then
    return
  elseif record.var and state.values[record.var] ~= record.value or record.what == "changed" then
    state.values = list.with(state.values, { [record.var] = record.value })
  elseif record.what == "outcome" and record.outcome == "blocked" and last and last.event then
    add_blocked(self, step, last.event)
  elseif record.what == "checkpoint" then
    if record.time ~= self.time and not self.unsure then
      add_gap(self, "the checkpoint of the next call shows that ticks are missing")
    end
    return set_clock(self, record.time)
  end
  state.leaves, state.statuses = record.leaves or state.leaves, record.statuses or state.statuses
end

---@param self Decoder
---@param command RecordedCall
---@return table step
local function open_step(self, command)
  local event = command.event
      and not command.member
      and { what = "event", event = command.event, args = command.values }
    or nil
  if command.tag == "begin" then
    self.state, self.time, self.unsure = { values = {} }, 0, nil
    self.memory:forget()
  end
  self.time = self.time + (command.tag == "tick" and command.value or 0)
  local text = commands.brief(command, self.outermost.machine)
  return { text = text, command = command, happenings = { event }, records = {} }
end

---@param self Decoder
---@param found TraceRecord[]
---@param ending? integer
local function add_frame(self, found, ending)
  local step
  for _, record in ipairs(self.memory:sifted(found)) do
    if step then
      table.insert(step.records, record)
      if not record.of.outer then
        follow(self, step, record)
      end
    elseif record.what == "written" then
      self.state.values = (record.values or record.of.outer) and self.state.values
        or list.with(self.state.values, { [record.var] = record.value })
      add(self, open_step(self, commands.setting(record)))
    else
      step = open_step(self, record.command)
    end
  end
  if not step then
    return add_gap(self, "the recording ends inside a call")
  elseif ending then
    step.outcome, self.state.result =
      ANSWERING[step.command.tag] and records.OUTCOMES[ending & 7] or nil, ending >> 3 & 3
  end
  if step.outcome == "blocked" and step.command.event and not step.command.member then
    add_blocked(self, step, step.command.event)
  end
  step.is_unfinished = not ending or nil
  add(self, step)
end

---@param frame Frame
function Decoder:add(frame)
  if self.is_live and self.memory.count > MOST_LIVE_STRUCTS then
    self.memory:forget_addresses()
  end
  local found, is_whole = records.read(frame.bytes or "", self.parties, self.memory)
  if frame.lost or frame.ending and not is_whole then
    return add_gap(self, frame.lost or "the records of a call make no sense")
  end
  local first = found[1] and found[1].command
  if not self.last and not (first and first.tag == "begin") then
    add_gap(self, self.is_live and decoder.JOINED or "the dump begins after the recording did")
  end
  add_frame(self, found, frame.ending)
end

---@param machine Machine
---@param take fun(step: RecordedStep)
---@param is_live? boolean
---@return Decoder
function decoder.new(machine, take, is_live)
  local outermost = instances.outermost(machine)
  local self = { outermost = outermost, parties = { [0] = outermost }, take = take, is_live = is_live }
  self.state, self.time, self.memory = { values = {} }, 0, new_memory()
  return setmetatable(self, Decoder)
end

return decoder
