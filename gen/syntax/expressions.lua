-- Parses types, ranges and expressions, with C's operators and precedence.

local ast = require("syntax.ast")
local limits = require("base.limits")
local types = require("base.types")

local expressions = {}

local SPELLINGS = { ["&&"] = "and", ["||"] = "or", ["!"] = "not" }
local PREFIXES = { ["-"] = true, ["+"] = true, ["~"] = true, ["!"] = true, ["not"] = true }

---@param p Cursor
---@return TypeName
function expressions.type(p)
  local first = p.token
  if first.kind ~= "name" or not p:continues() then
    p:unexpected("a type")
  end
  p:take()
  local pointee = first.text == "ptr" and p.token.kind == "string" and p:continues() and p:take().value or nil
  return { text = first.text, pointee = pointee, span = p:span_from(first) }
end

---@param p Cursor
---@return Ast[]
function expressions.arguments(p)
  p:descend("parentheses", limits.block_depth)
  local args = p:parenthesised(expressions.expression, "an argument")
  p:ascend()
  return args
end

---@param p Cursor
---@return Ast
function expressions.call(p)
  local first = p.token
  local name, args = p:name("a name to call"), expressions.arguments(p)
  return { tag = "call", span = p:span_from(first), name = name, args = args }
end

---@param p Cursor
---@param first Token
---@param found any[] what stood in parentheses
---@return any
local function only(p, first, found)
  if #found ~= 1 then
    p:fail("syntax", p:span_from(first), "expected exactly one value in these parentheses")
  end
  return found[1]
end

---@param p Cursor
---@return Ast
local function word(p)
  local first, text = p.token, p.token.text
  if text == "true" or text == "false" then
    return p:node("boolean", p:take(), { value = text == "true" })
  elseif text == "null" or text == "elapsed" then
    return p:node(text, p:take(), {})
  elseif text == "in" then
    p:take()
    local name = only(p, first, p:parenthesised(p.free_name, "a state"))
    return p:node("active", first, { name = name })
  elseif types.builtin[text] and p:peek(1).kind == "(" then
    local type = expressions.type(p)
    local operand = only(p, first, expressions.arguments(p))
    return p:node("cast", first, { type = type, value = operand })
  end
  local is_result = text == "result" and p:peek(1).kind == "."
  local name = is_result and { text = text, span = p:take() } or p:name("a value")
  if p:at("(") then
    local args = expressions.arguments(p)
    return { tag = "call", span = p:span_from(first), name = name, args = args }
  elseif p:accept(".") then
    local member = p:free_name("a member")
    return p:node("member", first, { name = name, member = member })
  end
  return { tag = "name", span = name.span, name = name }
end

---@param p Cursor
---@return Ast
local function operand(p)
  local first = p.token
  if not p:continues() then
    p:unexpected("a value")
  elseif PREFIXES[first.text] then
    p:take()
    p:carry_on()
    p:descend("operators", limits.expression_depth)
    local inner = operand(p)
    p:ascend()
    return p:node("unary", first, { op = SPELLINGS[first.text] or first.text, value = inner })
  elseif first.kind == "integer" or first.kind == "float" then
    return {
      tag = first.kind,
      span = p:take(),
      text = first.text,
      value = first.value,
      suffix = first.suffix,
    }
  elseif first.kind == "duration" then
    return { tag = "duration", span = p:take(), text = first.text, unit = first.unit }
  elseif first.kind == "string" then
    return p:node("string", p:take(), { value = first.value })
  elseif first.kind == "(" then
    local inner = only(p, first, expressions.arguments(p))
    return p:node("group", first, { value = inner })
  elseif first.kind ~= "name" then
    p:unexpected("a value")
  end
  return word(p)
end

---@param p Cursor
---@param weakest integer
---@return Ast
local function binary(p, weakest)
  local first, left, length = p.token, operand(p), 0
  while p:continues() do
    local op = SPELLINGS[p.token.text] or p.token.text
    local level = ast.precedence[op]
    if not level or level < weakest then
      break
    end
    p:take()
    p:carry_on()
    p:descend("operators", limits.expression_depth)
    length = length + 1
    local right = binary(p, level + 1)
    left = { tag = "binary", span = p:span_from(first), op = op, left = left, right = right }
  end
  for _ = 1, length do
    p:ascend()
  end
  return left
end

---@param p Cursor
---@return Ast
function expressions.expression(p)
  local first, condition = p.token, binary(p, 1)
  if p:at("=") then
    p:fail("other-notation", p.token, "'=' assigns, and only as a statement", "compare with '=='")
  elseif not p:accept("?") then
    return condition
  end
  p:descend("choices", limits.block_depth)
  p:carry_on()
  local left = expressions.expression(p)
  p:expect(":")
  p:carry_on()
  local right = expressions.expression(p)
  p:ascend()
  return p:node("choice", first, { condition = condition, left = left, right = right })
end

---@param p Cursor
---@return AstInterval
local function interval(p)
  local first, low, high = p.token, binary(p, 1), nil
  if p:accept("..") then
    p:carry_on()
    high = binary(p, 1)
  end
  return { low = low, high = high, span = p:span_from(first) }
end

---Reads `LOW..HIGH`, or values and such intervals in braces.
---@param p Cursor
---@return AstRange
function expressions.range(p)
  local first = p.token
  if not p:accept("{") then
    local part = interval(p)
    if not part.high then
      p:unexpected("'..'", "a range is written 0..10, or as a set: {0..3, 100}")
    end
    return { is_set = false, parts = { part }, span = part.span }
  end
  p.parentheses = p.parentheses + 1
  local parts = p:at("}") and {} or p:commas(interval, "a value")
  p:expect("}")
  p.parentheses = p.parentheses - 1
  return { is_set = true, parts = parts, span = p:span_from(first) }
end

---Reads `= EXPRESSION`.
---@param p Cursor
---@return Ast
function expressions.definition(p)
  p:expect("=")
  p:carry_on()
  return expressions.expression(p)
end

return expressions
