-- Reads the values of number, character and string literals, which are spelt as in C.

local literals = {}

---@param digits string
---@param base integer
---@return integer? value nil if a digit is wrong or it needs more than 64 bits
local function unsigned(digits, base)
  local value = #digits <= 15 and tonumber(digits, base)
  if value then
    return value
  end
  value = 0
  local largest = ((-1 >> 1) // base) << 1
  largest = math.ult(-1 - largest * base, base) and largest or largest + 1
  for character in digits:gmatch(".") do
    local digit = tonumber(character, base)
    if not digit or math.ult(largest, value) or math.ult(value * base + digit, value * base) then
      return nil
    end
    value = value * base + digit
  end
  return value
end

---@param text string
---@return string? digits
---@return string suffix
---@return integer base
local function split_integer(text)
  local digits, suffix = text:match("^0[xX](%x+)([uUlL]*)$")
  if digits then
    return digits, suffix, 16
  end
  digits, suffix = text:match("^0[bB]([01]+)([uUlL]*)$")
  if digits then
    return digits, suffix, 2
  end
  digits, suffix = text:match("^(%d+)([uUlL]*)$")
  return digits, suffix, text:find("^0%d") and 8 or 10
end

---Fills in a number token's kind and value.
---@param token Token
---@return string? problem
function literals.number(token)
  local text = token.text
  token.kind, token.value, token.suffix = "integer", 0, ""
  local digits, suffix, base = split_integer(text)
  if digits then
    local value = unsigned(digits, base)
    token.value, token.suffix = value or 0, suffix:lower()
    if base == 8 and digits:find("[89]") then
      return ("'%s' starts with 0, so it is octal and has no digit 8 or 9"):format(text)
    end
    return not value and "this number does not fit in 64 bits" or nil
  end
  local amount, unit = text:match("^([%d.]+)([um]?s)$")
  if amount and tonumber(amount) then
    token.kind, token.unit = "duration", unit
    return nil
  end
  local is_hex = text:find("^0[xX]")
  local body, float_suffix = text:match("^(.-)([fFlL]?)$")
  local number = body:find(is_hex and "[pP]" or "[.eE]") and tonumber(body)
  if not number then
    return ("'%s' is neither a number nor a duration in us, ms or s"):format(text)
  end
  token.kind, token.value, token.suffix = "float", number + 0.0, float_suffix:lower()
  return number == math.huge and "this number is too large for f64" or nil
end

local DIGITS_BELOW_SECOND = { s = 0, ms = 3, us = 6 }

---A duration literal in whole clock units, worked out on its digits so that nothing is rounded.
---@param text string
---@param clock "ms"|"us"
---@return integer? units
---@return string? problem
function literals.duration(text, clock)
  local whole, fraction, unit = text:match("^(%d*)%.?(%d*)(%a+)$")
  local shift = DIGITS_BELOW_SECOND[clock] - DIGITS_BELOW_SECOND[unit]
  local digits = "000" .. whole .. fraction .. "000000"
  local point = 3 + #whole + shift
  if digits:find("[1-9]", point + 1) then
    return nil, ("%s is not a whole number of %s, the machine's clock unit"):format(text, clock)
  end
  local units = unsigned(digits:sub(1, point), 10)
  if not units or math.ult(0xFFFFFFFF, units) then
    return nil, ("%s is more than a u32 holds in %s"):format(text, clock)
  end
  return units
end

local ESCAPES = { a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }
for character in ([[\'"?]]):gmatch(".") do
  ESCAPES[character] = character
end

---@param text string between the quotes
---@return string value
---@return string? problem
function literals.unescape(text)
  local parts, position = {}, 1
  while true do
    local slash = text:find("\\", position, true)
    parts[#parts + 1] = text:sub(position, (slash or 0) - 1)
    if not slash then
      return table.concat(parts)
    end
    local hex, octal = text:match("^x%x%x?", slash + 1), text:match("^[0-7][0-7]?[0-7]?", slash + 1)
    local escape = hex or octal or text:sub(slash + 1, slash + 1)
    local byte = hex and tonumber(hex:sub(2), 16) or octal and tonumber(octal, 8)
    local character = byte and byte < 256 and string.char(byte) or ESCAPES[escape]
    if not character then
      return text, ("'\\%s' is not an escape; a backslash is written '\\\\'"):format(escape)
    end
    parts[#parts + 1], position = character, slash + 1 + #escape
  end
end

return literals
