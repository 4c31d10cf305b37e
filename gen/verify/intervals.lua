-- Bounds the result of a computation, given bounds on the values that it reads.
-- An interval of integers whose low end is above its high end wraps around. Nil stands for any value, NaN included.

local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

local intervals = {}

---@param type Type
---@return Interval? all nil if the values cannot be counted
function intervals.whole(type)
  if type.kind == "enum" then
    return { low = 0, high = #type.members - 1 }
  end
  return type.kind == "int" and { low = type.min, high = type == types.u64 and -1 or type.max } or nil
end

---@param interval Interval
---@param type Type
---@return boolean
local function wraps(interval, type)
  return value.binary(">", interval.low, interval.high, type)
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

---For an operation that is monotonic in each operand.
---@param op string
---@param a Interval
---@param b Interval
---@param type Type in which nothing overflows
---@return Interval?
local function between_corners(op, a, b, type)
  local low, high = math.huge, -math.huge
  for _, pair in ipairs({ { a.low, b.low }, { a.low, b.high }, { a.high, b.low }, { a.high, b.high } }) do
    local corner = value.binary(op, pair[1], pair[2], type)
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

---@param interval Interval
---@param type Type
---@return boolean is_small whether the product of two such fits 64 bits
local function is_small(interval, type)
  local least = type.signed and -(1 << 31) or 0
  return least <= interval.low and interval.low <= interval.high and interval.high < 1 << 31
end

---@param op string
---@param a Interval
---@param b Interval
---@param type Type
---@return Interval?
local function of_integers(op, a, b, type)
  if op == "+" or op == "-" then
    local width = width_of(a, type) + width_of(b, type)
    local overflows = math.ult(width, width_of(a, type))
    return not overflows and wrapped(op == "+" and a.low + b.low or a.low - b.high, width, type) or nil
  elseif not is_small(b, type) then
    return nil
  elseif op == "&" and b.low >= 0 then
    return { low = 0, high = b.high }
  elseif op == "%" then
    return { low = type.signed and (a.low < 0 or wraps(a, type)) and 1 - b.high or 0, high = b.high - 1 }
  end
  local exact = op ~= "&" and is_small(a, type) and between_corners(op, a, b, types.i64)
  return exact and wrapped(exact.low, exact.high - exact.low, type) or nil
end

---@param interval? Interval
---@param from Type
---@param to Type
---@return Interval?
local function converted(interval, from, to)
  local is_integral = from.kind == "int" and to.kind == "int"
  if not interval or wraps(interval, from) and not (is_integral and to.bits <= from.bits) then
    interval = intervals.whole(from)
  end
  if interval and is_integral then
    return wrapped(interval.low, width_of(interval, from), to)
  end
  return interval and { low = value.convert(interval.low, from, to), high = value.convert(interval.high, from, to) }
end

local ANY_OPERANDS, POSITIVE_DIVISOR = list.words("+ - * &"), list.words("/ %")

---The values that a computation reads, in order, if it can be bounded. None of its operations faults.
---@param node Expr
---@param is_leaf fun(node: Expr): any
---@param found Expr[] is added to
---@return boolean can_be_bounded
function intervals.leaves(node, is_leaf, found)
  if not types.is_number(node.type) then
    return false
  elseif node.tag == "cast" then
    return intervals.leaves(node.operands[1], is_leaf, found)
  elseif node.tag == "binary" then
    local right = node.operands[2]
    return (ANY_OPERANDS[node.op] or POSITIVE_DIVISOR[node.op] and right.tag == "const" and right.value > 0 or false)
      and intervals.leaves(node.operands[1], is_leaf, found)
      and intervals.leaves(right, is_leaf, found)
  elseif is_leaf(node) then
    found[#found + 1] = node
    return true
  end
  return node.tag == "const" and node.value == node.value
end

---@param node Expr that can be bounded
---@param of_leaves Interval[] in the order of `leaves`; they are used up
---@return Interval?
function intervals.of(node, of_leaves)
  if node.tag == "const" then
    return { low = node.value, high = node.value }
  elseif node.tag == "cast" then
    return converted(intervals.of(node.operands[1], of_leaves), node.operands[1].type, node.type)
  elseif node.tag ~= "binary" then
    return table.remove(of_leaves, 1)
  end
  local a = intervals.of(node.operands[1], of_leaves) or intervals.whole(node.type)
  local b = intervals.of(node.operands[2], of_leaves) or intervals.whole(node.type)
  return a and b and (node.type.kind == "float" and of_floats or of_integers)(node.op, a, b, node.type)
end

---@param interval Interval
---@param stretch Interval that does not wrap
---@param type Type
---@return boolean
function intervals.meets(interval, stretch, type)
  local reaches = value.binary(">=", stretch.high, interval.low, type)
  local is_reached = value.binary("<=", stretch.low, interval.high, type)
  return reaches and is_reached or wraps(interval, type) and (reaches or is_reached)
end

return intervals
