-- What the step makes of arrays, structs, loops and built-in functions: tests, tables, choices and plain loops.

local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")

local const, binary, choice, once = expr.new.const, expr.binary, expr.choice, expr.once

local data = {}

---@param number Expr an integer
---@param allowed Domain
---@return Expr
local function is_among(number, allowed)
  local least, most = range.of(number)
  return ir.any(list.map(allowed, function(stretch)
    local low, high =
      stretch.low, --[[@as integer]]
      stretch.high --[[@as integer]]
    if low > most or high < least then
      return nil
    elseif low == high then
      return ir.eq(number, const(number.type, low))
    end
    return ir.all(
      low > least and ir.ge(number, const(number.type, low)),
      high < most and ir.lt(number, const(number.type, high + 1))
    )
  end))
end

---@param _ Step
---@param node Expr
---@return Expr
function data.checked(_, node)
  return once(node.operands[1], function(operand)
    local test = node.allowed and is_among(operand, node.allowed) or ir.is_set(operand)
    return expr.new.provided(node.type, { test, operand }, node.op)
  end)
end

---Each is given its operands, which it may read as often as it likes.
---@type table<string, fun(type: Type, ...: Expr): Expr>
local BUILT_IN = {
  min = function(_, a, b)
    return choice(binary("<", b, a), b, a)
  end,
  max = function(_, a, b)
    return choice(binary("<", a, b), b, a)
  end,
  clamp = function(_, a, low, high)
    return choice(binary("<", a, low), low, choice(binary(">", a, high), high, a))
  end,
  abs = function(type, a)
    local zero = const(type, value.zero(type))
    return type.signed == false and a or choice(binary("<=", a, zero), binary("-", zero, a), a)
  end,
  random = function(type, low, high, draw)
    local function wide(node)
      return expr.cast(node, types.u64)
    end
    local gap = choice(binary("<", high, low), const(types.u64, 0), binary("-", wide(high), wide(low)))
    local scaled = binary("*", wide(draw), binary("+", gap, const(types.u64, 1)))
    local offset = binary(">>", scaled, const(types.i32, 32))
    return expr.cast(expr.is(low, 0) and offset or binary("+", wide(low), offset), type)
  end,
}

---@param _ Step
---@param node Expr
---@return Expr
function data.built_in(_, node)
  local operands = node.operands
  if node.op == "seconds" then
    return binary("/", expr.cast(operands[1], types.f32), operands[2])
  end
  local function from(reads)
    local operand = operands[#reads + 1]
    if not operand then
      return list.with(BUILT_IN[node.op](node.type, table.unpack(reads)), { low = node.low, high = node.high })
    end
    -- A later operand may change what an earlier one reads.
    local is_fixed = operand.tag == "const"
      or not list.find(table.move(operands, #reads + 2, 3, 1, {}), function(later)
        return not ir.is_plain(later) and later.name ~= "detent_draw"
      end)
    return once(operand, function(read)
      return from(list.join(reads, { read }))
    end, not is_fixed)
  end
  return from({})
end

---A constant array as a table.
---@param step Step
---@param node Expr
---@return Expr
function data.table(step, node)
  local key = node.constant or node.type.name .. value.show(node.value, node.type)
  return ir.look_up(step:once("constant table", key, function()
    return { name = node.constant and node.constant.name or "values", type = node.type, entries = {}, literal = node }
  end))
end

---A value that is stored. A loop can fill an array only with one element, or from a table.
---@param step Step
---@param node Expr
---@return Expr
function data.source(step, node)
  local is_varied = node.tag == "const" and not value.is_uniform(node.value, node.type)
  return is_varied and data.table(step, node) or node
end

---An argument of a call. A function is given the address of an array, which on an AVR has to be in RAM.
---@param step Step
---@param node Expr
---@return Expr
function data.argument(step, node)
  node = node.tag == "const" and node.type.kind == "array" and data.table(step, node) or node
  local root = node.type.kind == "array" and expr.root_of(node)
  if root and root.table then
    root.table.is_addressed = true
  end
  return node
end

---@param a Expr
---@param b Expr
---@param depth integer
---@return any statements that answer false if the two differ
local function comparing(a, b, depth)
  if a.type.kind == "array" then
    return ir.count("i" .. (depth > 1 and depth or ""), 0, a.type.count, function(index)
      return comparing(ir.get(a, index), ir.get(b, index), depth + 1)
    end)
  elseif a.type.is_data then
    return list.map(a.type.fields, function(field)
      return comparing(ir.get(a, field), ir.get(b, field), depth)
    end)
  end
  return ir.when(expr.new.binary(types.bool, { a, b }, "!="), ir.answer(false))
end

---@param step Step
---@param node Expr "==" or "!=" on arrays or structs
---@return Expr
function data.equality(step, node)
  local type = node.operands[1].type
  local proc = step:once("equality", type, function()
    local a, b = ir.variable("a", type), ir.variable("b", type)
    local fields = { name = "equal_" .. type.name:gsub("%]", ""), params = { a, b }, type = types.bool, locals = {} }
    fields.body, fields.rank = { comparing(a, b, 1), ir.answer(true) }, context.RANKS.own
    return step:procedure(list.with(fields, { is_query = true, is_free = true }))
  end)
  local call = ir.call(proc, data.argument(step, node.operands[1]), data.argument(step, node.operands[2]))
  return node.op == "==" and call or ir.no(call)
end

---@param _ Step
---@param node Stmt a `for` loop, whose ends do not change
---@return any
function data.loop(_, node)
  local counter, first, last = node.target, node.args[1], node.args[2]
  local start, turn = ir.declare(counter, first), ir.change(counter, "+")
  local bare = list.with(counter, { low = false, high = false })
  if select(2, range.of(last)) < select(2, range.of(bare)) then
    return ir.loop(ir.le(bare, last), node.body, start, turn)
  end
  -- The counter could not go past the last number.
  local body = { node.body, ir.when(ir.eq(bare, last), ir.LEAVE_LOOP) }
  return ir.when(
    range.of(last) >= select(2, range.of(first)) and expr.TRUE or ir.le(first, last),
    ir.loop(expr.TRUE, body, start, turn)
  )
end

return data
