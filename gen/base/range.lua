-- The values that an integer expression can have, as far as its form shows. Bounds beyond 2^53 are rough.

local types = require("base.types")
local value = require("base.value")

local DEEPEST = 8

local range = {}

---@param node Expr
---@param depth integer
---@return number? least of the exact result, before it wraps
---@return number? most
local function exact_bounds(node, depth)
  local low, high = range.of(node.operands[1], depth)
  if node.tag == "cast" then
    return low, high
  elseif node.tag == "unary" and node.op == "-" then
    return -high, -low
  elseif node.tag ~= "binary" then
    return nil
  end
  local other_low, other_high = range.of(node.operands[2], depth)
  if node.op == "+" then
    return low + other_low, high + other_high
  elseif node.op == "-" then
    return low - other_high, high - other_low
  elseif node.op == "*" then
    local a, b, c, d = low * other_low, low * other_high, high * other_low, high * other_high
    return math.min(a, b, c, d), math.max(a, b, c, d)
  elseif node.op == "&" and other_low >= 0 then
    return 0, other_high
  elseif low >= 0 and (node.op == ">>" or (node.op == "/" or node.op == "%") and other_low > 0) then
    return 0, high
  end
  return nil
end

---@param node Expr
---@param depth? integer
---@return number least
---@return number most
---@return boolean is_exact whether its own operation cannot overflow
function range.of(node, depth)
  local least, most = node.type.min + 0.0, node.type == types.u64 and 2.0 ^ 64 or node.type.max + 0.0
  if node.tag == "const" and value.fits(node.value, node.type, types.i64) then
    return node.value + 0.0, node.value + 0.0, true
  elseif not node.operands or (depth or 0) >= DEEPEST or node.tag == "call" or node.operands[1].type.kind ~= "int" then
    return least, most, false
  end
  local low, high = exact_bounds(node, (depth or 0) + 1)
  if low and high and low >= least and high <= most and math.max(-low, high) < 2.0 ^ 53 then
    return low, high, true
  end
  return least, most, false
end

---Whether the node's own operation cannot overflow.
---@param node Expr
---@return boolean
function range.is_exact(node)
  local _, _, is_exact = range.of(node)
  return is_exact
end

return range
