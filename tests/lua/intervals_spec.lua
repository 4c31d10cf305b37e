-- Arithmetic without guards, warnings, and a proof by a loose search all rest on these bounds holding every result.

local expr = require("base.expr")
local range = require("base.range")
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

--- Wrapping moves a result by at least 256, and by far more than floats round it.
local function overflows(op, a, b, type)
  if type.kind ~= "int" or not op:find("[-+*]") then
    return false
  end
  local function float(number)
    return value.convert(number, type, types.f64)
  end
  local exact = value.binary(op, float(a), float(b), types.f64)
  return math.abs(exact - float(value.binary(op, a, b, type))) > 2.0 ^ (type.bits - 1)
end

--- Answers a computation, its result and whether that wrapped, and adds an interval around each value that it reads.
local function computation(type, depth, around)
  local form = depth == 0 and "leaf" or pick({ "cast", "cast", "negation", "binary", "binary", "binary", "binary" })
  if form == "leaf" then
    local three = { any_value(type), any_value(type), any_value(type) }
    table.sort(three, function(a, b)
      return value.binary("<", a, b, type)
    end)
    around[#around + 1] = { low = three[1], high = three[3] }
    return expr.read({ type = type }), pick(three)
  elseif form == "cast" then
    local operand, held = computation(pick(TYPES), depth - 1, around)
    local is_lost = type.kind == "int" and operand.type.kind == "int" and not value.fits(held, operand.type, type)
    return expr.new.cast(type, { operand }), value.convert(held, operand.type, type), is_lost
  elseif form == "negation" and type.kind == "int" then
    local operand, held = computation(type, depth - 1, around)
    return expr.unary("-", operand), value.unary("-", held, type), overflows("-", 0, held, type)
  end
  local op = pick(type.kind == "float" and { "+", "-", "*", "/" } or { "+", "-", "*", "/", "%", "&", ">>", "|" })
  local left, a = computation(type, depth - 1, around)
  local b = value.wrap(pick({ 1, 3, 100 }), type)
  local right = expr.new.const(type, b)
  if op ~= "/" and op ~= "%" and pick({ true, false }) then
    right, b = computation(type, math.random(0, depth - 1), around)
  end
  return expr.binary(op, left, right), value.binary(op, a, b, type), overflows(op, a, b, type)
end

describe("the bounds on a computation", function()
  it("hold its result, through casts, wrapping and infinities", function()
    math.randomseed(1)
    local bounded = 0
    for _ = 1, 4000 do
      local around = {}
      local node, result = computation(pick(TYPES), math.random(3), around)
      local bounds = range.interval(node, function()
        return table.remove(around, 1)
      end)
      local holds = not bounds or range.meets(bounds, { low = result, high = result }, node.type)
      if not (#around == 0 and holds) then
        error(("%s of type %s gave %s"):format(node.op or node.tag, node.type.name, result))
      end
      bounded = bounded + (bounds and 1 or 0)
    end
    assert.is_true(bounded > 2000)
  end)

  it("hold an integer by its form alone, and call no overflow exact", function()
    math.randomseed(2)
    local exact = 0
    for _ = 1, 4000 do
      local node, result, has_wrapped = computation(TYPES[math.random(6)], math.random(3), {})
      local low, high, is_exact = range.of(node)
      local rough = value.convert(result, node.type, types.f64)
      if rough < low or rough > high or is_exact and has_wrapped or is_exact ~= range.is_exact(node) then
        error(("%s gave %s"):format(expr.show(node), result))
      end
      exact = exact + (is_exact and 1 or 0)
    end
    assert.is_true(exact > 500)
  end)

  it("are those of the type for an unknown tag", function()
    local one = expr.new.const(types.u8, 1)
    assert.same({ 0, 255, false }, { range.of({ tag = "novel", type = types.u8, op = "+", operands = { one, one } }) })
    assert.same({ 0, 2.0 ^ 64, false }, { range.of({ tag = "novel", type = types.u64, operands = {} }) })
  end)

  it("keep within those that a node carries", function()
    local function carrying(type, low, high)
      return { tag = "novel", type = type, low = low, high = high }
    end
    local small, any = carrying(types.i32, 1, 9), carrying(types.i32)
    assert.same({ 1, 9, false }, { range.of(small) })
    assert.same({ 2, 18, true }, { range.of(expr.binary("+", small, small)) })
    assert.same({ 0, 7, false }, { range.of(carrying(types.u64, nil, 7.0)) })
    assert.same({ 3, 2.0 ^ 64, false }, { range.of(carrying(types.u64, 3.0, 2.0 ^ 64)) })
    assert.same({ 0, 255, false }, { range.of(carrying(types.u8, -5, 300)) })
    local sum = expr.binary("+", any, small)
    sum.low, sum.high = 0, 5
    assert.same({ 0, 5, false }, { range.of(sum) })
  end)
end)
