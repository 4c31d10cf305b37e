-- Turns a line of a script into a command for a running program. runtime/detent_commands.h reads them.

local domain = require("base.domain")
local list = require("base.list")
local numbering = require("model.numbering")
local scalars = require("model.scalars")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")
local wire = require("link.wire")

local commands = {}

local LONGEST, EACH = 256, 0xFFFFFFFF -- bytes of a command; an index

---@param bytes string
---@return string check its CRC-32, seven bits to a byte
local function check_of(bytes)
  local crc = 0xFFFFFFFF
  for place = 1, #bytes do
    crc = crc ~ bytes:byte(place)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (crc & 1) * 0xEDB88320
    end
  end
  crc = crc ~ 0xFFFFFFFF
  return string.char(crc & 127, crc >> 7 & 127, crc >> 14 & 127, crc >> 21 & 127, crc >> 28)
end

---@param body string
---@return string
function commands.framed(body)
  return wire.OPENING .. body .. check_of(body) .. wire.CLOSING
end

---Asks the program to name its channels, and for a checkpoint of each.
---@param number integer
---@return string
function commands.hello(number)
  return commands.framed("H" .. wire.number(number))
end

---@param held any
---@param type Type
---@param parts string[] is added to
---@return string? problem
local function add_value(held, type, parts)
  if type.kind == "ptr" or type.kind == "str" then
    return held and "a pointer or a text cannot be given to a program" or nil
  elseif not type.is_data then
    local bits = type == types.f32 and string.unpack("I4", string.pack("f", held))
      or type.kind == "float" and string.unpack("i8", string.pack("d", held))
      or type.kind == "bool" and (held and 1 or 0)
      or held
    parts[#parts + 1] = wire.number(bits & 0xFFFFFFFF) .. wire.number(bits >> 32)
    return nil
  end
  for place = 1, math.min(#held, LONGEST) do
    local problem = add_value(held[place], types.part(type, place), parts)
    if problem then
      return problem
    end
  end
  return nil
end

---@param subject { name: string, type: Type, domain: Domain? }
---@param held any
---@return string?
local function out_of_range(subject, held)
  local range, type = subject.domain, subject.type
  return range
      and not domain.contains(range, held, type)
      and ("%s is not in the range of '%s', %s"):format(value.show(held, type), subject.name, domain.show(range, type))
    or nil
end

---Each adds what follows the head of its command, or answers why it cannot.
---@type table<string, fun(command: Command, machine: Machine, parts: string[]): string?>
local BODIES = {}

function BODIES.set(command, machine, parts)
  local subject, steps = command.var or command.tunable, {}
  if not subject or list.index(command.path, 0) then
    return "a program's pointers cannot be followed"
  elseif command.type.kind == "ptr" or command.type.kind == "str" then
    return "a pointer or a text cannot be set in a program"
  end
  for _, step in ipairs(command.within or {}) do
    list.extend(steps, { step.member.name .. "\0", step.member.is_array and wire.number(step.index) or nil })
  end
  steps[#steps + 1] = (command.tunable and tuning.name(machine, command.tunable) or subject.name) .. "\0"
  local type = subject.type
  for _, place in ipairs(command.path) do
    if not math.type(place) then
      return "set one element, or the whole array"
    end
    ---@cast place integer
    steps[#steps + 1] = type.element and wire.number(place - 1) or scalars.selector(type, place):sub(2) .. "\0"
    type = types.part(type, place)
  end
  list.extend(parts, { wire.number(#steps), table.concat(steps) })
  return out_of_range(subject, command.value) or add_value(command.value, type, parts)
end

function BODIES.send(command, _, parts)
  local member, event = command.member, command.event
  local index = member and member.is_array and (command.index or EACH) or 0
  list.extend(parts, list.map({ member and member.index or 0, index, event.index - 1 }, wire.number))
  for place, param in ipairs(event.params) do
    local held = select(command.values[place] == nil and 1 or 2, value.blank(param.type), command.values[place])
    local problem = out_of_range(param, held) or add_value(held, param.type, parts)
    if problem then
      return problem
    end
  end
  return nil
end

local LETTERS = { set = "S", send = "E" }

---@param command Command
---@param machine Machine
---@param channel integer
---@param number integer which its answer repeats
---@return string? bytes
---@return string? why_not
function commands.encode(command, machine, channel, number)
  if not BODIES[command.tag] then
    return nil, "a running program takes only 'set' and 'send'"
  end
  local parts = list.map({ number, channel, numbering.fingerprint(machine) }, wire.number)
  local problem = BODIES[command.tag](command, machine, parts)
  local bytes = commands.framed(LETTERS[command.tag] .. table.concat(parts))
  if not problem and #bytes > LONGEST + #wire.OPENING + #wire.CLOSING then
    problem = ("a command may have %d bytes; set the parts one by one"):format(LONGEST)
  end
  return not problem and bytes or nil, problem
end

return commands
