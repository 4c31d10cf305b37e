-- Reads the records whose numbers are those of a machine's pieces: the rest of a checkpoint, and a state's variable.

local list = require("base.list")
local pieces = require("model.pieces")
local reader = require("recording.reader")

local held = {}

---One piece of the rest of a checkpoint. Its kind says which of the other fields it has.
---@class RecordedPiece
---@field piece HeldPiece
---@field [string] any

---Those that are more than a value of the piece's type.
---@type table<string, fun(self: RecordReader, machine: Machine, piece: HeldPiece): table>
local PIECES = {
  seed = function(self)
    return { value = self:number() }
  end,
  authority = function(self, machine)
    return { value = self:among(machine.authorities) }
  end,
  remember = function(self, machine)
    return { history = machine.histories[self:number()], state = self:among(machine.states) }
  end,
  pushed = function(self, machine)
    local branch, states = self:among(machine.states), {}
    for _ = 1, self:number() do
      states[#states + 1] = machine.states[self:number() + 1]
    end
    return { state = branch, states = states }
  end,
  deferred = function(self, machine)
    local event, args = self:message(machine.events)
    return { value = event, args = args }
  end,
  delayed = function(self, machine)
    local left, event, args = self:number(), self:message(machine.events)
    return { left = left, value = event, args = args }
  end,
  request = function(self, machine)
    return { state = self:among(machine.states), how = reader.HOWS[self:number()] }
  end,
  output = function(self, machine)
    local output, args = self:message(machine.outputs)
    return { value = output, args = args }
  end,
  work = function(self)
    return { value = self:number() & 3 }
  end,
  running = function(self, _, piece)
    return { value = reader.needed(pieces.leaves(piece.subject)[self:number()]) }
  end,
}

---Only a replay needs these, so a listing does not spend time on them.
---@param record TraceRecord
---@param memory RecordedMemory
---@return RecordedPiece[]? found nil if they make no sense
function held.rest(record, memory)
  local own, machine, found = reader.new(record.bytes, memory), record.of.machine, {}
  local ok = own:to_end(function()
    local piece = reader.needed(pieces.of(machine).all[own:number()])
    local read = PIECES[piece.kind]
    found[#found + 1] =
      list.with(read and read(own, machine, piece) or { value = own:value(piece.type) }, { piece = piece })
  end)
  return ok and found or nil
end

---Like the rest, it can be read only if the states of the spec have the variables of those of the target.
---@param record TraceRecord
---@param memory RecordedMemory
---@return TraceRecord? found as for a machine-level variable; nil if it makes no sense
function held.state_variable(record, memory)
  local own = reader.new(record.bytes, memory)
  local piece = pieces.of(record.of.machine).all[record.number] or {}
  local found = piece.kind == "set" and { what = record.kind, var = piece.subject, of = record.of } or nil
  return found and own:to_end(function()
    own:variable(found)
  end) and found or nil
end

return held
