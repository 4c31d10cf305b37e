-- Parses types, ranges and expressions, with C's operators and precedence.

local ast = require("syntax.ast")
local limits = require("base.limits")
local list = require("base.list")
local types = require("base.types")

local expressions = {}

local SPELLINGS = { ["&&"] = "and", ["||"] = "or", ["!"] = "not" }
local PREFIXES = { ["-"] = true, ["+"] = true, ["~"] = true, ["!"] = true, ["not"] = true }

---@generic T
---@param p Cursor
---@param read fun(p: Cursor): T
---@return T
local function in_brackets(p, read)
  p:descend("parentheses", limits.block_depth)
  local inside = p:between("[", "]", read)
  p:ascend()
  return inside
end

---Reads `[EXPRESSION]`.
---@param p Cursor
---@return Ast
function expressions.subscript(p)
  return in_brackets(p, expressions.expression)
end

---@param p Cursor
---@return Ast
local function length(p)
  if p:at("]") then
    p:unexpected("the array's length", "an array has a fixed length, as in u8[16]")
  end
  return expressions.expression(p)
end

---@param p Cursor
---@return TypeName
function expressions.type(p)
  local first = p.token
  if first.kind ~= "name" or not p:continues() then
    p:unexpected("a type")
  end
  local type = { text = p:take().text }
  if first.text == "ptr" and p:continues() then
    local is_clause = p:at("in") or p:at("readable") and p:name_follows()
    type.pointee = p.token.kind == "string" and p:take().value or nil
    type.target = not (type.pointee or is_clause) and p.token.kind == "name" and p:name("a struct") or nil
  end
  while p:at("[") do
    type.lengths = list.extend(type.lengths or {}, { in_brackets(p, length) })
  end
  type.span = p:span_from(first)
  return type
end

---@param p Cursor
---@param read fun(p: Cursor): Ast
---@return Ast[]
local function in_parentheses(p, read)
  p:descend("parentheses", limits.block_depth)
  local args = p:parenthesised(read, "an argument")
  p:ascend()
  return args
end

---@param p Cursor
---@return Ast[]
function expressions.arguments(p)
  return in_parentheses(p, expressions.expression)
end

---An argument of a call, which names its field if the call makes a struct.
---@param p Cursor
---@return Ast
local function argument(p)
  local first = p.token
  if first.kind == "name" and p:peek(1).kind == "=" then
    return p:node("named", first, { name = p:field_name("a field"), value = expressions.definition(p) })
  end
  return expressions.expression(p)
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
    local distance = 1
    while p:peek(distance).kind == "name" and p:peek(distance + 1).kind == "." do
      distance = distance + 2
    end
    if p:peek(distance).kind == "name" and p:peek(distance + 1).kind == "[" then
      return p:node("active", first, { value = only(p, first, expressions.arguments(p)) })
    end
    return p:node("active", first, { name = only(p, first, p:parenthesised(p.free_name, "a state")) })
  elseif types.builtin[text] and p:peek(1).kind == "(" then
    local type = expressions.type(p)
    local operand = only(p, first, expressions.arguments(p))
    return p:node("cast", first, { type = type, value = operand })
  end
  local is_result = text == "result" and p:peek(1).kind == "."
  local name = is_result and { text = text, span = p:take() } or p:name("a value")
  if p:at("(") then
    local args = in_parentheses(p, argument)
    return { tag = "call", span = p:span_from(first), name = name, args = args }
  end
  return { tag = "name", span = name.span, name = name }
end

---Reads the members and elements that follow a value.
---@param p Cursor
---@param first Token
---@param node Ast
---@return Ast
function expressions.parts(p, first, node)
  local count = 0
  while p:at(".") or p:at("[") do
    p:descend("operators", limits.expression_depth)
    count = count + 1
    if p:accept(".") then
      local member = p.token.kind == "string" and p:free_name("a member") or p:field_name("a member")
      node = p:node("member", first, { value = node, member = member })
    else
      node = p:node("element", first, { value = node, index = expressions.subscript(p) })
    end
  end
  for _ = 1, count do
    p:ascend()
  end
  return node
end

---@param p Cursor
---@return Ast[]
local function elements(p)
  local found = {}
  while not p:at("]") and (not found[1] or p:expect(",")) and not (found[1] and p:at("]")) do
    found[#found + 1] = expressions.expression(p)
  end
  return found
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
    return expressions.parts(p, first, p:node("group", first, { value = inner }))
  elseif first.kind == "[" then
    return p:node("array", first, { args = in_brackets(p, elements) })
  elseif first.kind ~= "name" then
    local is_initialiser = first.kind == "{" and p:peek(-1).kind == "="
    p:unexpected(
      "a value",
      is_initialiser and "an array is written [1, 2], and a struct with its name: vec(1, 2)" or nil
    )
  end
  return expressions.parts(p, first, word(p))
end

---@param p Cursor
---@param weakest integer
---@return Ast
local function binary(p, weakest)
  local first, left, count = p.token, operand(p), 0
  while p:continues() do
    local op = SPELLINGS[p.token.text] or p.token.text
    local level = ast.precedence[op]
    if not level or level < weakest then
      break
    end
    p:take()
    p:carry_on()
    p:descend("operators", limits.expression_depth)
    count = count + 1
    local right = binary(p, level + 1)
    left = { tag = "binary", span = p:span_from(first), op = op, left = left, right = right }
  end
  for _ = 1, count do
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
function expressions.interval(p)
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
    local part = expressions.interval(p)
    if not part.high then
      p:unexpected("'..'", "a range is written 0..10, or as a set: {0..3, 100}")
    end
    return { is_set = false, parts = { part }, span = part.span }
  end
  p.parentheses = p.parentheses + 1
  local parts = p:at("}") and {} or p:commas(expressions.interval, "a value")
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
