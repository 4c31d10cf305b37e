-- Spells the language's operators and casts in C, for operands that have no effects left.
-- C's own operator is used wherever it gives the language's result on every target.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")

---A piece of C that has a value.
---@class Code
---@field text string
---@field op? string its outermost operator, if it may need parentheses

local arithmetic = {}

local SUMS, PRODUCTS = list.words("+ -"), list.words("* / %")
local LOGIC = list.words("&& ||")

---Parenthesises wherever a reader, or a compiler's warning, would want it.
---@param code Code
---@param outer string
---@param is_left? boolean
---@return string
function arithmetic.operand(code, outer, is_left)
  local op = code.op
  local is_plain = not op
    or op == "!" and (LOGIC[outer] or outer == "?")
    or is_left and (op == outer and not expr.COMPARISONS[op] or SUMS[op] and SUMS[outer])
    or PRODUCTS[op] and SUMS[outer]
    or (SUMS[op] or PRODUCTS[op]) and expr.COMPARISONS[outer]
    or expr.COMPARISONS[op] and (LOGIC[outer] or outer == "?")
  return is_plain and code.text or "(" .. code.text .. ")"
end

---@param op string
---@param left Code
---@param right Code
---@return Code
function arithmetic.infix(op, left, right)
  return { text = ("%s %s %s"):format(arithmetic.operand(left, op, true), op, arithmetic.operand(right, op)), op = op }
end

---@param name string
---@param ... Code
---@return Code
function arithmetic.call(name, ...)
  local args = list.map({ ... }, function(code)
    return code.text
  end)
  return { text = ("%s(%s)"):format(name, table.concat(args, ", ")) }
end

---A call of the runtime.
---@param names Names
---@param name string
---@param ... Code
---@return Code
function arithmetic.helper(names, name, ...)
  return arithmetic.call(names:runtime(name), ...)
end

---@param prefix string an operator or a cast
---@param code Code
---@return Code
function arithmetic.prefix(prefix, code)
  local operand = code.text:sub(1, 1) == "-" and "(" .. code.text .. ")" or arithmetic.operand(code, prefix)
  return { text = prefix .. operand, op = prefix == "!" and "!" or nil }
end

local WRAPPING =
  { ["+"] = "add", ["-"] = "sub", ["*"] = "mul", ["/"] = "div", ["%"] = "mod", ["<<"] = "shl", [">>"] = "shr" }
local ON_BOOLS = { ["&"] = "&&", ["|"] = "||", ["^"] = "!=" }

---Whether it shifts a local, an element or a member that is not negative, by a constant and not into its sign.
---@param node Expr
---@return boolean
local function is_plain_shift(node)
  local shifted, count = node.operands[1], node.operands[2]
  local inner = shifted.tag == "cast" and shifted.operands[1] or shifted
  if not (inner.variable or ir.is_part(inner)) or count.tag ~= "const" then
    return false
  end
  local least, most = range.of(shifted)
  return least >= 0 and (node.op == ">>" or most * 2.0 ^ (count.value & (node.type.bits - 1)) < node.type.max)
end

---@param names Names
---@param node Expr
---@param left Code
---@param right Code
---@return Code
local function shift(names, node, left, right)
  local type, count = node.type, node.operands[2]
  if count.tag == "const" then
    right = { text = tostring(count.value & (type.bits - 1)) }
  else
    right = arithmetic.infix("&", arithmetic.prefix("(uint32_t)", right), { text = (type.bits - 1) .. "U" })
  end
  if type.signed and not is_plain_shift(node) then
    return arithmetic.helper(names, ("detent_%s_%s"):format(WRAPPING[node.op], type.name), left, right)
  elseif node.operands[1].tag == "const" then
    left = arithmetic.prefix("(" .. names:type(type) .. ")", left)
  end
  return arithmetic.infix(node.op, left, right)
end

---Whether `^` with a mask is the complement of a widened value, which gcc warns of as it does with `~`.
---@param mask Expr
---@param other Expr
---@return boolean
local function is_complement(mask, other)
  local inner = mask.tag == "const" and other.tag == "cast" and other.operands[1]
  if not (inner and inner.type.kind == "int" and not inner.type.signed and inner.type.bits < other.type.bits) then
    return false
  end
  return mask.value == inner.type.max or is_complement(mask, inner)
end

---@param names Names
---@param node Expr
---@param left Code
---@param right Code
---@return Code
function arithmetic.binary(names, node, left, right)
  local op, type, divisor = node.op, node.operands[1].type, node.operands[2]
  if type.kind == "str" then
    local same = arithmetic.helper(names, "detent_same_text", left, right)
    return op == "==" and same or arithmetic.prefix("!", same)
  elseif type.kind == "bool" or expr.COMPARISONS[op] then
    return arithmetic.infix(type.kind == "bool" and ON_BOOLS[op] or op, left, right)
  elseif type.kind == "float" then
    return arithmetic.helper(names, "detent_" .. type.name, arithmetic.infix(op, left, right))
  elseif op == "<<" or op == ">>" then
    return shift(names, node, left, right)
  elseif op == "^" and is_complement(node.operands[2], node.operands[1]) then
    return arithmetic.infix("&", arithmetic.helper(names, "detent_not_" .. type.name, left), right)
  elseif op == "^" and is_complement(node.operands[1], node.operands[2]) then
    return arithmetic.infix("&", left, arithmetic.helper(names, "detent_not_" .. type.name, right))
  end
  local is_safe = not type.signed
    or not WRAPPING[op]
    or range.is_exact(node)
    or value.divides(op, type) and divisor.tag == "const" and divisor.value ~= -1
  return is_safe and arithmetic.infix(op, left, right)
    or arithmetic.helper(names, ("detent_%s_%s"):format(WRAPPING[op], type.name), left, right)
end

---@param names Names
---@param node Expr
---@param operand Code
---@return Code
function arithmetic.unary(names, node, operand)
  local type = node.type
  if node.op == "-" and type.kind == "int" and not type.signed then
    return arithmetic.infix("-", { text = "0U" }, operand)
  elseif node.op == "-" and type.kind == "int" and not range.is_exact(node) then
    return arithmetic.helper(names, "detent_sub_" .. type.name, { text = "0" }, operand)
  elseif node.op == "~" and node.operands[1].tag == "cast" then
    -- gcc takes the complement of a widened value for a mistake wherever it is compared.
    return arithmetic.helper(names, "detent_not_" .. type.name, operand)
  end
  return arithmetic.prefix(node.op == "not" and "!" or node.op, operand)
end

---@param names Names
---@param from Type
---@param to Type
---@param operand Code
---@return Code
function arithmetic.cast(names, from, to, operand)
  local spelt = "(" .. names:type(to) .. ")"
  if names:type(from) == names:type(to) then
    return operand
  elseif to.kind == "bool" then
    return arithmetic.infix("!=", operand, { text = from.kind == "float" and "0.0F" or "0" })
  elseif from.kind == "float" and to.kind == "int" then
    local whole =
      arithmetic.helper(names, ("detent_%s_to_%s"):format(from.name, to.bits < 32 and "i32" or to.name), operand)
    local least, most = { text = tostring(to.min) }, { text = tostring(to.max) }
    return to.bits < 32 and arithmetic.prefix(spelt, arithmetic.helper(names, "detent_clamp", whole, least, most))
      or whole
  elseif from.signed and to.kind == "int" and not to.signed and to.bits >= math.max(from.bits, 32) then
    return arithmetic.helper(names, "detent_as_" .. to.name, operand)
  elseif to == types.f32 and not types.holds(to, types.is_number(from) and from or types.u8) then
    return arithmetic.helper(names, "detent_f32", arithmetic.prefix(spelt, operand))
  end
  return arithmetic.prefix(spelt, operand)
end

return arithmetic
