-- Reads the numbers and values of which records are made.

local list = require("base.list")
local scalars = require("model.scalars")
local types = require("base.types")
local wire = require("link.wire")

---@class RecordReader
---@field bytes string
---@field position integer
---@field open TraceRecord[] the calls and hooks that have not returned
---@field memory RecordedMemory
---@field is_handed_over? boolean the next event passes between an owner and a member
---@field address? integer of the struct that was last read or stored
local Reader = {}
Reader.__index = Reader

local reader = {}

local MALFORMED = setmetatable({}, { __name = "malformed record" })

reader.HOWS = { "restart", "resume", "utilize", "randomize" }

---@generic T
---@param found T?
---@return T
function reader.needed(found)
  return found or error(MALFORMED)
end

---@return integer
function Reader:number()
  local number, after = wire.read_number(self.bytes, self.position)
  self.position = after
  return reader.needed(number)
end

---@return integer
function Reader:wide()
  return self:number() | self:number() << 32
end

---@param folded integer with its sign in the lowest bit
---@return integer
function reader.unfolded(folded)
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
  return type.signed and reader.unfolded(number) or number
end

---@return boolean
function Reader:has_more()
  return (self.bytes:byte(self.position) or 128) < 128
end

---@return string bytes up to the next record, which are read only if they are needed
function Reader:unread()
  local bytes = self.bytes:match("^[\0-\127]*", self.position)
  self.position = self.position + #bytes
  return bytes
end

---Reads a run of the scalars of an array or a struct.
---@param type Type
---@param record table gains `first` and `values`
---@return table record
function Reader:run(type, record)
  record.first, record.values = self:number(), {}
  repeat
    local count = #record.values
    record.values[count + 1] = self:value(reader.needed(scalars.at(type, record.first + count)).type)
  until not self:has_more()
  return record
end

---@generic T
---@param items T[]
---@return T
function Reader:among(items)
  return reader.needed(items[self:number() + 1])
end

---@param params { type: Type }[]
---@return Value[]
function Reader:arguments(params)
  local args = {}
  for index, param in ipairs(params) do
    args[index] = self:value(param.type)
  end
  return args
end

---@param subjects any[] events or outputs
---@return any subject
---@return Value[] args
function Reader:message(subjects)
  local subject = self:among(subjects)
  return subject, self:arguments(subject.params)
end

---@param machine Machine
---@return MemberMessage message
---@return boolean is_in_range
function Reader:member_message(machine)
  local member, index = self:among(machine.members), self:number()
  local event, args = self:message(member.machine.events)
  return { member = member, index = index < member.count and index or nil, event = event, args = args },
    index <= member.count
end

---@param machine Machine
---@return State[] leaves among the states that end the record
function Reader:leaves(machine)
  local states, is_outer = {}, {}
  while self:has_more() do
    local state = self:among(machine.states)
    states[state.index] = state
    while state.parent do
      state = state.parent --[[@as State]]
      is_outer[state] = true
    end
  end
  return list.map(list.sorted_keys(states), function(index)
    return not is_outer[states[index]] and states[index] or nil
  end)
end

---@param record table with `what` and `var`; gains the variable's value, or a run of its scalars
---@return table record
function Reader:variable(record)
  local type = record.var.type
  if not type.is_data then
    record.value = self:value(type)
    return record
  end
  return record.what == "value" and not self:has_more() and record or self:run(type, record)
end

---@param read fun() is called while there are bytes left
---@return boolean is_sound
function Reader:to_end(read)
  local ok, problem = pcall(function()
    while self.position <= #self.bytes do
      read()
    end
  end)
  if not ok and problem ~= MALFORMED then
    error(problem, 0)
  end
  return ok
end

---@param bytes string
---@param memory RecordedMemory
---@return RecordReader
function reader.new(bytes, memory)
  return setmetatable({ bytes = bytes, position = 1, open = {}, memory = memory }, Reader)
end

return reader
