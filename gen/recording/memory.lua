-- What a recording tells of the structs that the machine points to. Each gets a number, by which a script names it.

local list = require("base.list")
local scalars = require("model.scalars")
local types = require("base.types")
local value = require("base.value")

---@class RecordedMemory
---@field by_address table<integer, Pointee[]> one for each type as which it was pointed to
---@field count integer of the structs in there
---@field counts table<string, integer> by the name of a type
---@field known table<Pointee, table<integer, Value>> the scalars that the machine last read or stored
local Memory = {}
Memory.__index = Memory

local memory = {}

local HANDS_OVER = list.words("hook answer call return")

---@return RecordedMemory
function memory.new()
  return setmetatable({ by_address = {}, count = 0, counts = {}, known = {} }, Memory)
end

---@param type Type
---@param address integer
---@return Pointee struct without a value
function Memory:struct(type, address)
  local there = self.by_address[address] or {}
  if not there[type] then
    self.count, self.counts[type.name] = self.count + 1, (self.counts[type.name] or 0) + 1
    there[type] = { type = type, number = self.counts[type.name] }
    self.by_address[address], there[#there + 1] = there, there[type]
  end
  return there[type]
end

---The struct at an address that was recorded without the name of one, as from a hook that answers a plain `ptr`.
---@param address integer
---@param pointer Type
---@return Pointee?
function Memory:struct_at(address, pointer)
  return list.find(self.by_address[address] or {}, function(struct)
    return pointer == types.ptr or pointer.pointee == struct.type.c_type
  end)
end

function Memory:forget()
  self.known = {}
end

---For a run without end. A struct that is met again then gets a new number.
function Memory:forget_addresses()
  self.by_address, self.count, self.known = {}, 0, {}
end

---Adds a scalar to the last record if it continues that one's run, and else as a record of its own.
---@param kept TraceRecord[]
---@param new TraceRecord
local function append(kept, new)
  local last = kept[#kept]
  local continues = last and last.struct == new.struct and last.first + #last.values == new.first
  for _, key in ipairs({ "what", "of", "was_used", "is_sudden", "is_zeroed" }) do
    continues = continues and last[key] == new[key]
  end
  if continues then
    last.values[#last.values + 1] = new.values[1]
  else
    kept[#kept + 1] = new
  end
end

---The records of a call, without the reads that find what the machine last read or stored there. The others get:
---`was_used` if the call has read or stored that scalar before, `is_sudden` if no hook or extern has run since, and
---`is_zeroed` if it is zero, and the first that is known of it.
---@param found TraceRecord[]
---@return TraceRecord[]
function Memory:sifted(found)
  local kept, used, turn = {}, {}, 0
  for _, record in ipairs(found) do
    local struct = record.struct
    if not struct then
      kept[#kept + 1], turn = record, turn + (HANDS_OVER[record.what] and 1 or 0)
    else
      self.known[struct], used[struct] = self.known[struct] or {}, used[struct] or {}
      local known, turns = self.known[struct], used[struct]
      for index, held in ipairs(record.values) do
        local number = record.first + index - 1
        local type, before = assert(scalars.at(struct.type, number)).type, known[number]
        if record.what == "stored" or before == nil or not scalars.are_same(before, held, type) then
          local new = { what = record.what, of = record.of, depth = record.depth, struct = struct }
          new.first, new.values = number, { held }
          if record.what == "read" then
            new.was_used, new.is_sudden = turns[number] ~= nil, turns[number] == turn
            new.is_zeroed = before == nil and value.is_zero(held, type)
          end
          append(kept, new)
        end
        known[number], turns[number] = held, turn
      end
    end
  end
  return kept
end

return memory
