-- The language's arithmetic on Lua values, for constant folding and the interpreter.
-- An integer is a Lua integer (a u64 keeps its bits), an enum its member's index, and null is false.

local union = require("base.union")

---@alias Value integer|number|boolean|string

local value = {}

---@param type Type
---@return boolean
local function is_u64(type)
  return type.kind == "int" and type.bits == 64 and not type.signed
end

---Brings the exact result of an operation into its type: integers wrap and floats round.
---@param number any
---@param type Type
---@return any
function value.wrap(number, type)
  if type.kind == "float" then
    return type.bits == 32 and (string.unpack("f", string.pack("f", number))) or number * 1.0
  elseif type.bits == 64 then
    return number
  end
  local low = number & ((1 << type.bits) - 1)
  return low > type.max and low - (1 << type.bits) or low
end

---@param number integer
---@param from Type
---@param to Type
---@return number
local function integer_to_float(number, from, to)
  local sign = 1.0
  if number < 0 and from.signed then
    sign, number = -1.0, -number
  end
  -- Dropped bits are folded into the lowest kept one, so that the value is rounded only once.
  local dropped = number >> 53 == 0 and 0 or to.bits == 32 and 11 or number < 0 and 1 or 0
  local sticky = number & ((1 << dropped) - 1) ~= 0 and 1 or 0
  return value.wrap(sign * ((number >> dropped) | sticky) * 2.0 ^ dropped, to)
end

---@param number number
---@param to Type
---@return integer
local function float_to_integer(number, to)
  if number ~= number then
    return 0
  elseif is_u64(to) and number >= 2.0 ^ 63 then
    return number >= 2.0 ^ 64 and -1 or math.floor(number - 2.0 ^ 64)
  elseif number >= to.max then
    return to.max
  elseif number <= to.min then
    return to.min
  end
  return number < 0 and math.ceil(number) or math.floor(number)
end

---@param operand any
---@param from Type
---@param to Type
---@return any
function value.convert(operand, from, to)
  if from.kind == "bool" and to.kind ~= "bool" then
    return value.wrap(operand and 1 or 0, to)
  elseif to.kind == "bool" and from.kind ~= "bool" then
    return operand ~= 0
  elseif to.kind == "float" then
    return from.kind == "float" and value.wrap(operand, to) or integer_to_float(operand, from, to)
  elseif to.kind == "int" then
    return from.kind == "float" and float_to_integer(operand, to) or value.wrap(operand, to)
  end
  return operand
end

---Whether the integer `number`, of type `from`, is a value of the integer type `to`.
---@param number integer
---@param from Type
---@param to Type
---@return boolean
function value.fits(number, from, to)
  if number < 0 and is_u64(from) then
    return is_u64(to)
  end
  return to.min <= number and number <= to.max
end

---An integer as a duration: below 0 it is 0, and it ends at the largest u32.
---@param number integer
---@param from Type
---@return integer
function value.duration(number, from)
  if number < 0 then
    return from.signed and 0 or 0xFFFFFFFF
  end
  return math.min(number, 0xFFFFFFFF)
end

---@param a any
---@param b any
---@param type Type
---@return boolean
local function less(a, b, type)
  if is_u64(type) then
    return math.ult(a, b)
  end
  return a < b
end

---Integer division that truncates towards zero.
---@param a integer
---@param b integer
---@param type Type
---@return integer
local function quotient(a, b, type)
  if not is_u64(type) then
    return (a - math.fmod(a, b)) // b
  elseif b < 0 then
    return math.ult(a, b) and 0 or 1
  end
  local estimate = ((a >> 1) // b) << 1
  return math.ult(a - estimate * b, b) and estimate or estimate + 1
end

---@type table<string, fun(a: any, b: any, type: Type): any>
local BINARY = union.cases("operator", {
  ["+"] = function(a, b, type)
    return value.wrap(a + b, type)
  end,
  ["-"] = function(a, b, type)
    return value.wrap(a - b, type)
  end,
  ["*"] = function(a, b, type)
    return value.wrap(a * b, type)
  end,
  ["/"] = function(a, b, type)
    return value.wrap(type.kind == "float" and a / b or quotient(a, b, type), type)
  end,
  ["%"] = function(a, b, type)
    return value.wrap(a - quotient(a, b, type) * b, type)
  end,
  ["&"] = function(a, b, type)
    if type.kind == "bool" then
      return a and b
    end
    return a & b
  end,
  ["|"] = function(a, b, type)
    if type.kind == "bool" then
      return a or b
    end
    return a | b
  end,
  ["^"] = function(a, b, type)
    if type.kind == "bool" then
      return a ~= b
    end
    return a ~ b
  end,
  ["<<"] = function(a, b, type)
    return value.wrap(a << (b & (type.bits - 1)), type)
  end,
  [">>"] = function(a, b, type)
    local count = b & (type.bits - 1)
    return type.signed and a < 0 and ~(~a >> count) or a >> count
  end,
  ["=="] = function(a, b)
    return a == b
  end,
  ["!="] = function(a, b)
    return a ~= b
  end,
  ["<"] = less,
  [">"] = function(a, b, type)
    return less(b, a, type)
  end,
  ["<="] = function(a, b, type)
    return a == b or less(a, b, type)
  end,
  [">="] = function(a, b, type)
    return a == b or less(b, a, type)
  end,
})

---Whether the operation is an integer division, which faults on a zero divisor.
---@param op string
---@param type Type
---@return boolean
function value.divides(op, type)
  return (op == "/" or op == "%") and type.kind == "int"
end

---@param op string
---@param a any
---@param b any not 0 if the operation `divides`
---@param type Type of `a`
---@return any
function value.binary(op, a, b, type)
  return BINARY[op](a, b, type)
end

---@param op "-"|"~"|"not"
---@param a any
---@param type Type
---@return any
function value.unary(op, a, type)
  if op == "not" then
    return not a
  end
  return value.wrap(op == "-" and -a or ~a, type)
end

---@param type Type
---@return Value
function value.zero(type)
  if type.kind == "float" then
    return 0.0
  end
  return (type.kind == "int" or type.kind == "enum") and 0
end

---Whether zeroed memory holds this value, which is not so for -0.0.
---@param operand any
---@param type Type
---@return boolean
function value.is_zero(operand, type)
  return operand == value.zero(type) and (type.kind ~= "float" or 1 / operand > 0)
end

---The shortest digits that read back as the same float.
---@param number number
---@param type Type
---@return string
local function float_text(number, type)
  if number ~= number then
    return "nan"
  elseif math.abs(number) == math.huge then
    return number > 0 and "inf" or "-inf"
  elseif number == math.floor(number) and math.abs(number) < 1e15 then
    return ("%.1f"):format(number)
  end
  for digits = 1, 16 do
    local text = ("%." .. digits .. "g"):format(number)
    if value.wrap(tonumber(text), type) == number then
      return text
    end
  end
  local text = ("%.17g"):format(number)
  return text:find("[.e]") and text or text .. ".0"
end

---The value as a spec would write it.
---@param operand any
---@param type Type
---@return string
function value.show(operand, type)
  if type.kind == "float" then
    return float_text(operand, type)
  elseif type.kind == "enum" then
    return type.members[operand + 1] and type.name .. "." .. type.members[operand + 1] or tostring(operand)
  elseif is_u64(type) and operand < 0 then
    local tens = quotient(operand, 10, type)
    return ("%d%d"):format(tens, operand - tens * 10)
  elseif type.kind == "str" and operand then
    return value.quote(operand)
  elseif type.kind == "ptr" and operand then
    return ("ptr(0x%x)"):format(operand)
  elseif type.kind ~= "bool" and not operand then
    return "null"
  end
  return tostring(operand)
end

local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ["\r"] = "\\r", ['"'] = '\\"', ["\\"] = "\\\\" }

---Text as a string literal of the language.
---@param text string
---@return string
function value.quote(text)
  local unsafe = utf8.len(text) and '[\0-\31\127"\\]' or '[\0-\31\127-\255"\\]'
  return '"'
    .. text:gsub(unsafe, function(character)
      return ESCAPES[character] or ("\\%03o"):format(character:byte())
    end)
    .. '"'
end

return value
