-- How recordings, notices and commands spell their numbers. runtime/detent_link.h is the other end.

local wire = {}

wire.OPENING, wire.CLOSING = "\xFB", "\xFF"

---@param number integer of 32 bits
---@return string bytes six bits each, lowest first, with 64 added to each but the last
function wire.number(number)
  return number < 64 and string.char(number) or string.char(number & 63 | 64) .. wire.number(number >> 6)
end

---@param bytes string
---@param position integer
---@return integer? number nil if there is none
---@return integer after
function wire.read_number(bytes, position)
  local number = 0
  for shift = 0, 30, 6 do
    local byte = bytes:byte(position)
    if not byte or byte > 127 then
      break
    end
    number, position = number | (byte & 63) << shift, position + 1
    if byte < 64 then
      return number & 0xFFFFFFFF, position
    end
  end
  return nil, position
end

---@param bytes string
---@return integer[]
function wire.numbers(bytes)
  local found, number, position = {}, wire.read_number(bytes, 1)
  while number do
    found[#found + 1] = number
    number, position = wire.read_number(bytes, position)
  end
  return found
end

return wire
