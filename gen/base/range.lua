-- Interval analysis: the values that an expression can have, given its form and what is known of its leaves.
-- An interval of integers whose low end is above its high end wraps around. Nil stands for any value, NaN included.

local types = require("base.types")
local value = require("base.value")

-- `range.of` is asked about every node of a tree, so it must not walk all that lies below each.
local DEEPEST = 8
-- Floats hold every integer below the first. Between results below the second, a width fits a Lua integer.
local PRECISE, ROOMY = 2.0 ^ 53, 2.0 ^ 62
local ZERO = { low = 0, high = 0 } ---@type Interval

local range = {}

---@param type Type
---@return Interval? all nil if the values cannot be counted
function range.whole(type)
  if type.kind == "enum" then
    return { low = type.min or 0, high = type.max or #type.members - 1 }
  end
  return type.kind == "int" and { low = type.min, high = type == types.u64 and -1 or type.max } or nil
end

---@param interval Interval
---@param type Type
---@return boolean
local function wraps(interval, type)
  return value.binary(">", interval.low, interval.high, type)
end

---@param interval Interval
---@param stretch Interval that does not wrap
---@param type Type
---@return boolean
function range.meets(interval, stretch, type)
  local reaches = value.binary(">=", stretch.high, interval.low, type)
  local is_reached = value.binary("<=", stretch.low, interval.high, type)
  return reaches and is_reached or wraps(interval, type) and (reaches or is_reached)
end

---@param interval? Interval
---@param type Type whose values can be counted
---@return { low: integer, high: integer }
local function unwrapped(interval, type)
  return interval and not wraps(interval, type) and interval or range.whole(type) --[[@as any]]
end

---@param interval Interval of integers
---@param type Type
---@return integer width unsigned
local function width_of(interval, type)
  return (interval.high - interval.low) & (-1 >> (64 - type.bits))
end

---@param low any an integer
---@param width integer unsigned
---@param type Type
---@return Interval?
local function wrapped(low, width, type)
  return width >> type.bits == 0 and { low = value.wrap(low, type), high = value.wrap(low + width, type) } or nil
end

---@param interval? Interval
---@param type Type
---@return number least rounded beyond 2^53, which keeps the order of bounds
---@return number most
local function as_floats(interval, type)
  local ends = unwrapped(interval, type)
  return value.convert(ends.low, type, types.f64), value.convert(ends.high, type, types.f64)
end

---For an operation that is monotonic in each operand.
---@param op string
---@param a Interval
---@param b Interval
---@param type Type in which nothing overflows
---@return Interval?
local function between_corners(op, a, b, type)
  local low, high = math.huge, -math.huge
  for index = 0, 3 do
    local corner = value.binary(op, index < 2 and a.low or a.high, index % 2 == 0 and b.low or b.high, type)
    if corner ~= corner then
      return nil
    end
    low, high = math.min(low, corner), math.max(high, corner)
  end
  return { low = low, high = high }
end

---@param interval Interval
---@return boolean
local function has_zero(interval)
  return interval.low <= 0 and interval.high >= 0
end

---@param op string
---@param a Interval
---@param b Interval
---@param type Type
---@return Interval?
local function of_floats(op, a, b, type)
  local is_endless = math.max(-a.low, a.high --[[@as number]], -b.low, b.high --[[@as number]]) == math.huge
  if op == "/" and has_zero(b) or op == "*" and is_endless and (has_zero(a) or has_zero(b)) then
    return nil
  end
  return between_corners(op, a, b, type)
end

---The result of an operation on integers before it wraps, if an i64 has room for it.
---@param op string
---@param left? Interval
---@param right? Interval
---@param type Type
---@return Interval?
local function before_wrapping(op, left, right, type)
  if op == ">>" then -- the count has a type of its own, and may be anything
    local a = unwrapped(left, type)
    return a.low >= 0 and a.high >= 0 and { low = 0, high = a.high } or nil
  end
  local a, b = unwrapped(left, type), unwrapped(right, type)
  local a_low, a_high = as_floats(a, type)
  local b_low, b_high = as_floats(b, type)
  local a_size, b_size = math.max(-a_low, a_high), math.max(-b_low, b_high)
  if op == "&" and b_low >= 0 and b_size < ROOMY then
    return { low = 0, high = b.high }
  elseif op == "%" and b_low > 0 and math.min(a_size, b_size) < ROOMY then
    local most = b_size < ROOMY and b.high - 1 or math.maxinteger
    return { low = a_low < 0 and -most or 0, high = a_low >= 0 and a_high < most and a.high or most }
  end
  local size = (op == "+" or op == "-") and a_size + b_size
    or op == "*" and a_size * b_size
    or op == "/" and b_low > 0 and a_size
  return size and size <= ROOMY and between_corners(op, a, b, op == "/" and type or types.i64) or nil
end

---@param op string
---@param a? Interval
---@param b? Interval
---@param type Type
---@return Interval?
---@return boolean is_exact
local function of_integers(op, a, b, type)
  local exact = before_wrapping(op, a, b, type)
  local is_exact = exact ~= nil and exact.low >= type.min and exact.high <= type.max
  if op == "+" or op == "-" then
    -- These go round with their operands, so one that wraps loses nothing.
    a, b = a or unwrapped(nil, type), b or unwrapped(nil, type)
    local width = width_of(a, type) + width_of(b, type)
    local overflows = math.ult(width, width_of(a, type))
    return not overflows and wrapped(op == "+" and a.low + b.low or a.low - b.high, width, type) or nil, is_exact
  end
  return exact and wrapped(exact.low, exact.high - exact.low, type), is_exact
end

---@param interval? Interval
---@param from Type a number
---@param to Type a number
---@return Interval?
---@return boolean is_exact
local function converted(interval, from, to)
  local ends = from.kind == "int" and unwrapped(interval, from) or interval
  if not ends then
    return nil, false
  elseif from.kind == "int" and to.kind == "int" then
    local source = to.bits <= from.bits and interval or ends
    local is_exact = value.fits(ends.low --[[@as integer]], from, to)
      and value.fits(ends.high --[[@as integer]], from, to)
    return wrapped(source.low, width_of(source, from), to), is_exact
  end
  return { low = value.convert(ends.low, from, to), high = value.convert(ends.high, from, to) }, false
end

---A bound that a node carries may be one that `range.of` gave: a float, which is rough beyond 2^53.
---@param bound? number
---@param type Type
---@return integer?
local function claimed(bound, type)
  if math.type(bound) == "float" then
    return math.abs(bound --[[@as number]]) < PRECISE and value.convert(bound, types.f64, type) or nil
  end
  return bound --[[@as integer?]]
end

---@param interval? Interval
---@param node Expr an integer that carries bounds
---@return Interval
local function narrowed(interval, node)
  local type, low, high = node.type, claimed(node.low, node.type), claimed(node.high, node.type)
  local ends = unwrapped(interval, type)
  local both = {
    low = low and value.binary(">", low, ends.low, type) and low or ends.low,
    high = high and value.binary("<", high, ends.high, type) and high or ends.high,
  }
  -- Where the two share no value the node is never evaluated, and either will do.
  return wraps(both, type) and ends or both
end

---@alias KnownIntervals fun(leaf: Expr): Interval?

---@type fun(node: Expr, known: KnownIntervals?, depth: number): Interval?, boolean
local analyse

---@param node Expr a number
---@param known? KnownIntervals
---@param depth number of the operations that may still be looked into
---@return Interval?
---@return boolean is_exact
local function by_form(node, known, depth)
  local tag, type, operands = node.tag, node.type, node.operands
  if tag == "const" then
    return node.value == node.value and { low = node.value, high = node.value } or nil, type.kind == "int"
  elseif depth == 0 then
    return nil, false
  elseif tag == "cast" and types.is_number(operands[1].type) then
    return converted(analyse(operands[1], known, depth - 1), operands[1].type, type)
  elseif tag == "unary" and node.op == "-" and type.kind == "int" then
    return of_integers("-", ZERO, analyse(operands[1], known, depth - 1), type)
  elseif tag ~= "binary" then
    return known and known(node), false
  end
  local a = analyse(operands[1], known, depth - 1)
  local b = analyse(operands[2], known, depth - 1)
  if type.kind == "int" then
    return of_integers(node.op, a, b, type)
  end
  return type.kind == "float" and a and b and of_floats(node.op, a, b, type) or nil, false
end

function analyse(node, known, depth)
  local interval, is_exact = by_form(node, known, depth)
  if (node.low or node.high) and node.type.kind == "int" then
    return narrowed(interval, node), is_exact
  end
  return interval, is_exact
end

---Bounds a number to the last bit, however deep its expression is.
---@param node Expr
---@param known KnownIntervals is asked about each leaf but the constants, in the order of evaluation
---@return Interval?
function range.interval(node, known)
  return (analyse(node, known, math.huge))
end

---Bounds an integer as far as its form shows. The bounds are floats, so beyond 2^53 they are rough.
---@param node Expr
---@return number least
---@return number most
---@return boolean is_exact whether its own operation cannot overflow
function range.of(node)
  local interval, is_exact = analyse(node, nil, DEEPEST)
  local least, most = as_floats(interval, node.type)
  return least, most, is_exact
end

---The same as an interval, if it is an integer.
---@param node Expr
---@return Interval?
function range.bounds(node)
  if node.type.kind ~= "int" then
    return nil
  end
  local least, most = range.of(node)
  return { low = least, high = most }
end

---Bounds the integer that a built-in function answers.
---@param name string
---@param operands { low: number, high: number }[]
---@param type Type
---@return number? least
---@return number? most
function range.of_built_in(name, operands, type)
  local a, b, c = table.unpack(operands)
  if name == "abs" and a.low <= type.min and type.signed then
    return nil -- the lowest value wraps to itself
  elseif name == "abs" then
    return math.max(0, a.low, -a.high), math.max(-a.low, a.high)
  elseif name == "clamp" then
    return math.min(math.max(a.low, b.low), c.low), math.max(math.min(a.high, c.high), b.high)
  elseif name == "random" then
    return a.low, math.max(a.high, b.high)
  end
  return math[name](a.low, b.low), math[name](a.high, b.high)
end

---Whether the node's own operation cannot overflow.
---@param node Expr
---@return boolean
function range.is_exact(node)
  -- Most signed arithmetic adds a constant to a variable, which needs no analysis.
  local left, right = node.operands[1], node.operands[2]
  local read = left.tag == "cast" and left.operands[1] or left
  local is_step = node.op == "+" and right.tag == "const" and read.tag == "var" and not (read.low or read.high)
  if is_step and node.type == types.i32 and read.type.kind == "int" and types.holds(types.i32, read.type) then
    return read.type.min + right.value >= types.i32.min and read.type.max + right.value <= types.i32.max
  end
  local _, is_exact = analyse(node, nil, DEEPEST)
  return is_exact
end

return range
