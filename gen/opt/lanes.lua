-- Translates expressions into operations on lanes: vectors of one width, one element for each instance.
-- A condition is a mask of all ones or all zeros. A number narrower than the lanes is kept extended;
-- of a wider one only the low bits are kept, so whatever needs its whole value checks its range first.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")

---@class LaneBuilder
---@field width integer
---@field known table<string, Lane>
---@field count integer
---@field call? fun(node: Expr, arguments: Lane[], state: LaneState): Lane works out a function of the spec
local Builder = {}
Builder.__index = Builder

---What a leaf's tick has done so far, on one path through it.
---@class LaneState
---@field values table<any, Lane> of the fields that it has assigned, and of bindings and locals
---@field leaf Node

local lanes = {}

---Thrown for what lanes of this width cannot do.
lanes.UNFIT = {}

---@param width integer
---@return LaneBuilder
function lanes.builder(width)
  return setmetatable({ width = width, known = {}, count = 0 }, Builder)
end

---Throws UNFIT unless this holds.
---@param holds any
function lanes.demand(holds)
  if not holds then
    error(lanes.UNFIT)
  end
end

---Makes a node, or finds the equal one.
---@param op string
---@param operands Lane[]
---@param detail? any a constant's bits, a field, a state, or how the operands are read
---@return Lane
function Builder:node(op, operands, detail)
  local ids = list.map(operands, function(operand)
    return operand.id
  end)
  local key = ("%s %s %s"):format(op, table.concat(ids, " "), detail)
  if not self.known[key] then
    self.count = self.count + 1
    self.known[key] = { id = self.count, op = op, operands = operands, detail = detail }
  end
  return self.known[key]
end

---@param bits integer
---@return Lane
function Builder:constant(bits)
  return self:node("const", {}, bits & ((1 << self.width) - 1))
end

---@param lane Lane
---@return integer?
local function bits_of(lane)
  return lane.op == "const" and lane.detail or nil
end

---An operation that only looks at low bits, with what is constant folded.
---@param op "+"|"-"|"*"|"&"|"|"|"^"
---@param a Lane
---@param b Lane
---@return Lane
function Builder:binary(op, a, b)
  local left, right, ones = bits_of(a), bits_of(b), (1 << self.width) - 1
  if left and right then
    return self:constant(value.binary(op, left, right, types.u64))
  elseif left and op ~= "-" then
    return self:binary(op, b, a)
  elseif right and op == "-" then
    return self:binary("+", a, self:constant(-right))
  elseif right and op == "+" and a.op == "+" and not a.detail and bits_of(a.operands[2]) then
    return self:binary("+", a.operands[1], self:binary("+", a.operands[2], b))
  elseif right == 0 then
    return (op == "&" or op == "*") and b or a
  elseif right == ones and (op == "&" or op == "|") then
    return op == "&" and a or b
  end
  return self:node(op, { a, b })
end

---@param lane Lane
---@return Lane
function Builder:invert(lane)
  return bits_of(lane) and self:constant(~lane.detail)
    or lane.op == "~" and lane.operands[1]
    or self:node("~", { lane })
end

---@param mask Lane
---@param yes Lane
---@param no Lane
---@return Lane
function Builder:select(mask, yes, no)
  return yes == no and yes or self:binary("|", self:binary("&", mask, yes), self:binary("&", no, self:invert(mask)))
end

---A field's value before the tick.
---@param field Field
---@return Lane
function Builder:load(field)
  local kind = field.type.kind
  lanes.demand((kind == "int" or kind == "bool" or kind == "enum" or kind == "float") and field.type.bits <= self.width)
  local column = self:node("load", {}, field)
  return kind == "bool" and self:node("-", { self:constant(0), column }) or column
end

---How lanes have to be read so that they hold the whole value of each of these.
---@param nodes Expr[]
---@return "signed"|"unsigned"|"float"
function Builder:reading(nodes)
  local kind, least, most = nodes[1].type.kind, 0, 0
  if kind ~= "int" and kind ~= "enum" then
    return kind == "float" and "float" or "signed"
  end
  for _, node in ipairs(nodes) do
    local low, high = range.of(node)
    least, most = math.min(least, low), math.max(most, high)
  end
  local half = 2.0 ^ (self.width - 1)
  lanes.demand(least >= -half and most < (least < 0 and half or 2 * half))
  return most < half and "signed" or "unsigned"
end

---Compares integers with "==" or a signed ">", which is all that processors have for lanes.
---Inverting a mask is free where it is used, and flipping the top bit orders unsigned numbers as signed ones.
---@param op string
---@param a Lane
---@param b Lane
---@param reading string
---@return Lane
function Builder:compare(op, a, b, reading)
  if op == "!=" or op == "<=" or op == ">=" then
    return self:invert(self:compare(op == "!=" and "==" or op == "<=" and ">" or "<", a, b, reading))
  elseif op == "==" then
    return self:node(op, { a, b }, "unsigned")
  end
  local top = self:constant(1 << self.width - 1)
  if reading == "unsigned" then
    return self:compare(op, self:binary("^", a, top), self:binary("^", b, top), "signed")
  elseif op == "<" and bits_of(b) and b ~= top then
    return self:invert(self:node(">", { a, self:constant(b.detail - 1) }, "signed"))
  end
  return self:node(">", op == "<" and { b, a } or { a, b }, "signed")
end

---@type table<string, fun(builder: LaneBuilder, node: Expr, state: LaneState, ...: Lane): Lane>
local TRANSLATE = {}

---@param node Expr
---@param state LaneState
---@return Lane
function Builder:translate(node, state)
  local kind = node.type.kind
  lanes.demand(TRANSLATE[node.tag] and kind ~= "str" and kind ~= "ptr" and not node.type.is_data)
  lanes.demand(kind ~= "float" or node.type.bits == 32 and self.width == 32)
  local operands = {}
  for index, operand in ipairs(node.tag ~= "logical" and node.operands or {}) do
    operands[index] = self:translate(operand, state)
    if node.tag == "let" then
      state.values[node.binding] = operands[1]
    end
  end
  return TRANSLATE[node.tag](self, node, state, table.unpack(operands))
end

function TRANSLATE.const(builder, node)
  if node.type.kind == "float" then
    return builder:constant((string.unpack("I4", string.pack("f", node.value))))
  end
  return builder:constant(node.value == true and -1 or node.value or 0)
end

function TRANSLATE.var(builder, node, state)
  return state.values[node.var] or builder:load(node.var)
end

function TRANSLATE.bound(_, node, state)
  return state.values[node.binding]
end

function TRANSLATE.let(_, _, _, _, body)
  return body
end

TRANSLATE["local"] = function(builder, node, state)
  lanes.demand(state.values[node.binding] or node == ir.DT and builder.width == 32)
  return state.values[node.binding] or builder:node("dt", {})
end

function TRANSLATE.invoke(builder, node, state, ...)
  return builder.call(node, { ... }, state)
end

function TRANSLATE.logical(builder, node, state)
  local joined = builder:translate(node.operands[1], state)
  for index = 2, #node.operands do
    joined = builder:binary(node.op == "and" and "&" or "|", joined, builder:translate(node.operands[index], state))
  end
  return joined
end

function TRANSLATE.choice(builder, _, _, mask, yes, no)
  return builder:select(mask, yes, no)
end

function TRANSLATE.unary(builder, node, _, operand)
  if node.op ~= "-" then
    return builder:invert(operand)
  end
  return node.type.kind == "float" and builder:binary("^", operand, builder:constant(1 << 31))
    or builder:binary("-", builder:constant(0), operand)
end

function TRANSLATE.saturating(builder, node, _, a, b)
  lanes.demand(builder.width == 32 and node.op ~= "min")
  local result = builder:binary(node.op --[[@as "+"|"-"]], a, b)
  if node.op == "+" then
    return builder:binary("|", result, builder:compare("<", result, a, "unsigned"))
  end
  return builder:binary("&", result, builder:compare(">", a, b, "unsigned"))
end

function TRANSLATE.cast(builder, node, _, operand)
  local from, to = node.operands[1].type, node.type
  if from == to then
    return operand
  elseif to.kind == "bool" then
    return builder:node("!=", { operand, builder:constant(0) }, builder:reading(node.operands))
  end
  lanes.demand(from.kind ~= "float")
  operand = from.kind == "bool" and builder:binary("&", operand, builder:constant(1)) or operand
  if to.kind == "float" then
    return builder:node("to_float", { operand }, builder:reading(node.operands))
  elseif to.bits >= builder.width or from.kind == "bool" or to.kind == "enum" or range.is_exact(node) then
    return operand
  elseif not to.signed then
    return builder:binary("&", operand, builder:constant(to.max))
  end
  local spare = builder:constant(builder.width - to.bits)
  return builder:node(">>", { builder:node("<<", { operand, spare }), spare }, "signed")
end

function TRANSLATE.binary(builder, node, _, a, b)
  local op, right = node.op, node.operands[2]
  if expr.COMPARISONS[op] and node.operands[1].type.kind ~= "float" then
    return builder:compare(op, a, b, builder:reading(node.operands))
  elseif expr.COMPARISONS[op] or node.type.kind == "float" then
    return builder:node(op, { a, b }, builder:reading(node.operands))
  elseif op == "/" or op == "%" then
    lanes.demand(right.tag == "const" and right.value > 0)
    return builder:node(op, { a, b }, builder:reading(node.operands))
  elseif op ~= "<<" and op ~= ">>" then
    return builder:binary(op --[[@as "+"]], a, b)
  end
  local count = builder:binary("&", b, builder:constant(node.type.bits - 1))
  lanes.demand((bits_of(count) or node.type.bits - 1) < builder.width)
  return builder:node(op, { a, count }, op == ">>" and builder:reading({ node.operands[1] }) or nil)
end

return lanes
