-- The language's arithmetic on Lua values, for constant folding and the interpreter.
-- An integer is a Lua integer (a u64 keeps its bits), an enum its member's number, and null is false. An array or a
-- struct is a list of its parts, which nobody changes. A pointer is a number, or a Pointee if there is one to look at.

local types = require("base.types")
local union = require("base.union")

---@alias Value integer|number|boolean|string|any[]|Pointee

---@class Pointee
---@field type Type a struct
---@field value any[]
---@field number? integer by which a script or a recording names it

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

---@param a any
---@param b any
---@param type Type
---@return boolean
local function are_equal(a, b, type)
  if not type.is_data then
    return a == b
  end
  for place = 1, #a do
    if not are_equal(a[place], b[place], types.part(type, place)) then
      return false
    end
  end
  return true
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
  ["=="] = are_equal,
  ["!="] = function(a, b, type)
    return not are_equal(a, b, type)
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

---@type table<string, fun(type: Type, ...: any): any>
local BUILT_IN = union.cases("built-in", {
  min = function(type, a, b)
    return less(b, a, type) and b or a
  end,
  max = function(type, a, b)
    return less(a, b, type) and b or a
  end,
  abs = function(type, a)
    return (less(a, 0, type) or a == 0) and value.wrap(0 - a, type) or a
  end,
  clamp = function(type, a, low, high)
    return less(a, low, type) and low or less(high, a, type) and high or a
  end,
  random = function(_, low, high, draw)
    return low + (draw * (math.max(high - low, 0) + 1) >> 32)
  end,
  seconds = function(type, duration, per_second)
    return value.wrap(value.convert(duration, types.u32, type) / per_second, type)
  end,
})

---@param name string
---@param type Type of the result
---@param ... any the operands
---@return any
function value.built_in(name, type, ...)
  return BUILT_IN[name](type, ...)
end

---@param of_enum fun(enum: Type): integer
---@return fun(type: Type): Value
local function default_with(of_enum)
  local known = setmetatable({}, { __mode = "k" })
  local function default(type)
    if type.is_data and not known[type] then
      known[type] = {}
      for place = 1, type.count or #type.fields do
        known[type][place] = default(types.part(type, place))
      end
    end
    return known[type]
      or type.kind == "float" and 0.0
      or type.kind == "enum" and of_enum(type)
      or type.kind == "int" and 0
  end
  return default
end

---What a variable of a type holds unless it is given a value.
value.zero = default_with(function(enum)
  return types.number_at(enum, 1)
end)

---What zeroed memory holds. It differs from `zero` for an enum whose first member is not 0.
value.blank = default_with(function()
  return 0
end)

---Whether two values cannot be told apart, as 0.0 and -0.0 can.
---@param a any
---@param b any
---@param type Type
---@return boolean
function value.is_same(a, b, type)
  for place = 1, type.is_data and a ~= b and #a or 0 do
    if not value.is_same(a[place], b[place], types.part(type, place)) then
      return false
    end
  end
  return type.is_data or a == b and (type.kind ~= "float" or 1 / a == 1 / b)
end

---Whether all elements of an array are the same, at every depth.
---@param parts any
---@param type Type
---@return boolean
function value.is_uniform(parts, type)
  for place = 2, type.count or 0 do
    if not value.is_same(parts[place], parts[1], type.element) then
      return false
    end
  end
  return not type.count or value.is_uniform(parts[1], type.element)
end

---Whether zeroed memory holds this value.
---@param operand any
---@param type Type
---@return boolean
function value.is_zero(operand, type)
  return value.is_same(operand, value.blank(type), type)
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

local LONGEST_IN_FULL = 16 -- of a longer array, the zeros at the end are left out

---@param parts any[]
---@param type Type an array or a struct
---@param pointees table<Pointee, boolean>
---@return string
local function show_parts(parts, type, pointees)
  local shown, last = {}, #parts
  while type.element and #parts > LONGEST_IN_FULL and last > 1 do
    if not value.is_same(parts[last], value.zero(type.element), type.element) then
      break
    end
    last = last - 1
  end
  for place = 1, last do
    local label = type.element and "" or type.fields[place].name .. " = "
    shown[place] = label .. value.show(parts[place], types.part(type, place), pointees)
  end
  return (type.element and "[%s]" or type.name .. "(%s)"):format(table.concat(shown, ", "))
end

---The value as a spec would write it. A pointer to a struct shows that struct, as in a script.
---@param operand any
---@param type Type
---@param shown? table<Pointee, boolean> those that have been shown, since pointers may lead in circles
---@return string
function value.show(operand, type, shown)
  if type.kind == "float" then
    return float_text(operand, type)
  elseif type.is_data then
    return show_parts(operand, type, shown or {})
  elseif type.kind == "ptr" and operand and not math.type(operand) then
    shown = shown or {}
    local is_new = not shown[operand]
    shown[operand] = true
    return is_new and show_parts(operand.value, operand.type, shown) or operand.type.name .. "(...)"
  elseif type.kind == "enum" then
    local member = types.member_of(type, operand)
    return member and type.name .. "." .. member or tostring(operand)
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
