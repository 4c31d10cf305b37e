-- What notices and commands have in common. runtime/detent_link.h is the other end.

local wire = {}

wire.OPENING, wire.CLOSING = "\xFB", "\xFF"

---@param number integer of 32 bits
---@return string bytes six bits each, lowest first, with 64 added to each but the last
function wire.number(number)
  return number < 64 and string.char(number) or string.char(number & 63 | 64) .. wire.number(number >> 6)
end

---@param bytes string
---@return integer[]
function wire.numbers(bytes)
  local found = {}
  for spelt in bytes:gmatch("[\64-\127]*[\0-\63]") do
    local number = 0
    for place = math.min(#spelt, 6), 1, -1 do
      number = number << 6 | spelt:byte(place) & 63
    end
    found[#found + 1] = number & 0xFFFFFFFF
  end
  return found
end

return wire
