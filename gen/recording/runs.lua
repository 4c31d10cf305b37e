-- Where in a recording a replay can start, and what its script has to set first.

local checkpoints = require("recording.checkpoints")
local list = require("base.list")
local numbering = require("model.numbering")
local scalars = require("model.scalars")
local value = require("base.value")

local runs = {}

---A run begins at `init`, or else at the first whole checkpoint since records were lost or `record_to` was called.
---@param steps RecordedStep[]
---@return integer[] firsts
function runs.beginnings(steps)
  local is_in_run = false
  return list.map(steps, function(step, index)
    local call = step.command
    is_in_run = is_in_run and call ~= nil and call.tag ~= "begin"
    if call and not is_in_run and not step.is_unfinished and (call.is_fresh or checkpoints.whole_in(step)) then
      is_in_run = true
      return index
    end
  end)
end

---@param first? RecordedStep of a dump that has no run
---@return string
function runs.why_none(first)
  local needed, is_late = first and first.ring_needed, first and first.command and not first.is_unfinished
  local cause = is_late and "the recording began after the machine had run"
    or ("the start of the run is lost (%s)"):format(first and first.lost or "it is cut short")
  if needed then
    return ("%s, and the ring is too small for whole checkpoints; give it at least %d bytes"):format(cause, needed)
  end
  local advice = is_late and "call record_to between init and start"
    or "record into a larger ring, with DETENT_KEEP_OLDEST, or through a callback"
  return ("%s, and it has no whole checkpoint; %s"):format(cause, advice)
end

---Adds a scalar to the last `set` if it goes on from that, and else as a new one.
---@param calls RecordedCall[]
---@param call table a `set` of the scalar `first` to `value`
local function add_scalar(calls, call)
  local last, subject = calls[#calls], call.struct or call.var
  local is_next = last and last.values and last.first + #last.values == call.first
  if is_next and (last.struct or last.var) == subject and last.of == call.of then
    last.values[#last.values + 1] = call.value
  else
    calls[#calls + 1] = list.with(call, { tag = "set", values = subject.type.is_data and { call.value } or nil })
  end
end

---The values that the host gave the params, and the variables of the machine and of its members, before it began to
---record.
---@param step RecordedStep
---@return RecordedCall[]
function runs.first_values(step)
  local calls, known, parties = {}, checkpoints.read(step)
  for _, party in ipairs(parties) do
    for _, var in ipairs(party.outer and party.machine.root.vars or numbering.values(party.machine)) do
      local tunable = party.machine.root.vars[var.index] ~= var and var or nil
      scalars.each_change(var.initial.value, known[party].values[var], var.type, function(number, _, held)
        add_scalar(calls, { of = party, var = var, tunable = tunable, value = held, first = number })
      end)
    end
  end
  return calls
end

---What the steps up to a checkpoint have shown of the structs behind pointers, since later ones do not repeat it.
---@param steps RecordedStep[]
---@param last integer
---@return RecordedCall[]
function runs.first_findings(steps, last)
  local first, structs, known, calls = last, {}, {}, {}
  while steps[first - 1] and not steps[first - 1].lost and steps[first].command.tag ~= "begin" do
    first = first - 1
  end
  for index = first, last do
    for _, record in ipairs(steps[index].records) do
      local struct = record.struct
      if struct then
        structs[#structs + 1] = not known[struct] and struct or nil
        known[struct] = table.move(record.values, 1, #record.values, record.first, known[struct] or {})
      end
    end
  end
  for _, struct in ipairs(structs) do
    for _, number in ipairs(list.sorted_keys(known[struct])) do
      if not value.is_zero(known[struct][number], assert(scalars.at(struct.type, number)).type) then
        add_scalar(calls, { struct = struct, value = known[struct][number], first = number })
      end
    end
  end
  return calls
end

return runs
