-- A proof by a loose search rests on these bounds holding every result.

local expr = require("base.expr")
local intervals = require("verify.intervals")
local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

local TYPES = { types.i8, types.u8, types.i32, types.u32, types.i64, types.u64, types.f32, types.f64 }
local WHOLE = { 0, 1, 2, 7, 100, 127, 128, 255, 46341, (1 << 31) - 1, 1 << 31, (1 << 32) - 1, math.maxinteger }
local FRACTIONS = { 0.0, 0.5, 1.0, 300.0, 3e38, 1e308, math.huge }

local function pick(items)
  return items[math.random(#items)]
end

local function any_value(type)
  return value.wrap(pick(type.kind == "float" and FRACTIONS or WHOLE) * pick({ 1, 1, -1 }), type)
end

--- Answers a computation and its result, and adds an interval around each value that it reads.
local function computation(type, depth, around)
  local form = depth == 0 and "leaf" or pick({ "cast", "binary", "binary" })
  if form == "leaf" then
    local three = { any_value(type), any_value(type), any_value(type) }
    table.sort(three, function(a, b)
      return value.binary("<", a, b, type)
    end)
    around[#around + 1] = { low = three[1], high = three[3] }
    return expr.read({ type = type }), pick(three)
  elseif form == "cast" then
    local operand, held = computation(pick(TYPES), depth - 1, around)
    return expr.new.cast(type, { operand }), value.convert(held, operand.type, type)
  end
  local op = pick(type.kind == "float" and { "+", "-", "*", "/" } or { "+", "-", "*", "/", "%", "&" })
  local left, a = computation(type, depth - 1, around)
  local b = value.wrap(pick({ 1, 3, 100 }), type)
  local right = expr.new.const(type, b)
  if op ~= "/" and op ~= "%" and pick({ true, false }) then
    right, b = computation(type, math.random(0, depth - 1), around)
  end
  return expr.binary(op, left, right), value.binary(op, a, b, type)
end

describe("the bounds on a computation", function()
  it("hold its result, through casts, wrapping and infinities", function()
    math.randomseed(1)
    local bounded = 0
    for _ = 1, 4000 do
      local around, leaves = {}, {}
      local node, result = computation(pick(TYPES), math.random(3), around)
      local can_be_bounded = intervals.leaves(node, function(leaf)
        return leaf.tag == "var"
      end, leaves)
      local bounds = intervals.of(node, list.join(around))
      local holds = not bounds or intervals.meets(bounds, { low = result, high = result }, node.type)
      if not (can_be_bounded and #leaves == #around and holds) then
        error(("%s of type %s gave %s"):format(node.op or node.tag, node.type.name, result))
      end
      bounded = bounded + (bounds and 1 or 0)
    end
    assert.is_true(bounded > 2000)
  end)
end)
