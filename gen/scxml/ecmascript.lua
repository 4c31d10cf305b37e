-- Parses the part of ECMAScript's expressions that integers and booleans need.

local list = require("base.list")

---By kind: number, string, name: text; call: text and operands; unary, binary: text and operands; choice: operands.
---@class Script
---@field kind "number"|"string"|"template"|"sign"|"name"|"call"|"unary"|"binary"|"choice"
---@field text string
---@field [integer] Script

local MOST_TOKENS, DEEPEST = 1000, 40

local LOOSEST_FIRST = { "||", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %" }
local LEVELS = {}
for level, operators in ipairs(LOOSEST_FIRST) do
  for operator in operators:gmatch("%S+") do
    LEVELS[operator] = level
  end
end
local UNARY = list.words("! - + ~ typeof")
local CHANGING = list.words("= ++ -- += -= *= /= %= &= |= ^= <<= >>=")

local CHANGING_WORDS = list.words("new delete")
local BEFORE_OPERAND = list.words("typeof void in instanceof")
local HARMLESS = list.words("In String Number Boolean parseInt parseFloat isNaN isFinite JSON.stringify Date.now")
local HARMLESS_METHODS = list.words("toString toFixed")

local TOKENS = {
  { "number", "^%.?%d[%w_.]*" },
  { "name", "^[%a_$\128-\255][%w_$.\128-\255]*" },
  { "string", "^'[^'\\]*'" },
  { "string", '^"[^"\\]*"' },
  { "template", "^`[^`]*`" },
}

local ecmascript = {}

---Gives up on the expression at hand. `ecmascript.attempt` catches it.
---@param format string
---@param ... any
function ecmascript.refuse(format, ...)
  error({ refusal = format:format(...) })
end

---@generic T
---@param action fun(): T
---@return T? result
---@return string? refusal
function ecmascript.attempt(action)
  local ok, result = pcall(action)
  if ok then
    return result
  elseif type(result) ~= "table" then
    error(result, 0)
  end
  return nil, result.refusal
end

---@param code string
---@param position integer
---@return string kind
---@return string text
local function token_at(code, position)
  for _, form in ipairs(TOKENS) do
    local text = code:match(form[2], position)
    if text then
      return form[1], text
    end
  end
  for length = 3, 2, -1 do
    local text = code:sub(position, position + length - 1)
    if LEVELS[text] or CHANGING[text] then
      return "sign", text
    end
  end
  return "sign", code:sub(position, position)
end

---@param code string
---@param from integer
---@return integer? position of the next token, past spaces and comments
local function next_token(code, from)
  local position = code:find("%S", from)
  while position and code:find("^/[/*]", position) do
    local after = code:match("^//[^\r\n]*()", position) or code:match("^/%*.-%*/()", position)
    position = code:find("%S", after or ecmascript.refuse("a comment is not closed"))
  end
  return position
end

---@param code string
---@return Script[]
local function tokenise(code)
  local tokens, position = {}, next_token(code, 1)
  while position do
    local kind, text = token_at(code, position)
    if CHANGING[text] then
      ecmascript.refuse("'%s' changes a value, which only <assign> may do", text)
    elseif #tokens == MOST_TOKENS then
      ecmascript.refuse("it is too long")
    end
    tokens[#tokens + 1], position = { kind = kind, text = text }, next_token(code, position + #text)
  end
  if tokens[1] and tokens[#tokens].text == ";" then
    tokens[#tokens] = nil
  end
  return tokens
end

---@param token? Script
---@return boolean
local function ends_operand(token)
  return token ~= nil and not BEFORE_OPERAND[token.text] and (token.kind ~= "sign" or token.text:find("[])}]") ~= nil)
end

---@param callee string
---@return boolean
local function is_harmless(callee)
  return HARMLESS[callee] or HARMLESS_METHODS[callee:match("[^.]*$")] or callee:find("^Math%.%w+$") ~= nil
end

---Refuses an expression, translatable or not, unless it is sure to change nothing.
---@param code string
function ecmascript.check_harmless(code)
  local tokens = tokenise((code:gsub("\\.", "__"))) -- an escaped quote ends no string
  for index, token in ipairs(tokens) do
    local previous = tokens[index - 1]
    local is_applied = ends_operand(previous) or previous and previous.text == "."
    if CHANGING_WORDS[token.text] then
      ecmascript.refuse("'%s' may change a value, which only <assign> may do", token.text)
    elseif (token.text == "(" or token.kind == "template") and is_applied and not is_harmless(previous.text) then
      local callee = previous.kind == "name" and previous.text .. "()" or "a call"
      ecmascript.refuse("%s may change a value, which only <assign> may do", callee)
    elseif token.text == "/" and not ends_operand(previous) then
      ecmascript.refuse("regular expressions are not understood")
    elseif token.kind == "template" then
      for inner in token.text:gmatch("%$(%b{})") do
        ecmascript.check_harmless(inner)
      end
      if token.text:gsub("%$%b{}", ""):find("${", 1, true) then
        ecmascript.refuse("a template within a template is not understood")
      end
    end
  end
end

---@param code string
---@return Script
function ecmascript.parse(code)
  local tokens, position, depth = tokenise(code), 1, 0
  local function peek()
    return tokens[position] and tokens[position].text
  end
  local function accept(text)
    local is_there = peek() == text
    position = position + (is_there and 1 or 0)
    return is_there
  end
  local function unexpected()
    ecmascript.refuse(peek() and "'%s' is not understood here" or "it ends too early", peek())
  end
  local function before(closing, node)
    return accept(closing) and node or unexpected()
  end
  local expression

  local function operand()
    local token = tokens[position] or unexpected()
    if UNARY[token.text] and accept(token.text) then
      return { kind = "unary", text = token.text, operand() }
    elseif accept("(") then
      return before(")", expression())
    elseif token.kind == "sign" or token.kind == "template" then
      unexpected()
    end
    position = position + 1
    if token.kind == "name" and accept("(") then
      if token.text ~= "In" and token.text ~= "Math.trunc" then
        ecmascript.refuse("the only functions are In() and Math.trunc(), not %s()", token.text)
      end
      return { kind = "call", text = token.text, before(")", expression()) }
    end
    return token.kind == "string" and { kind = "string", text = token.text:sub(2, -2) } or token
  end

  local function binary(lowest)
    local left = operand()
    while (LEVELS[peek()] or 0) >= lowest do
      local op = peek()
      position = position + 1
      left = { kind = "binary", text = op, left, binary(LEVELS[op] + 1) }
    end
    return left
  end

  function expression()
    depth = depth + 1
    if depth > DEEPEST then
      ecmascript.refuse("it nests too deeply")
    end
    local node = binary(1)
    if accept("?") then
      node = { kind = "choice", text = "?", node, before(":", expression()), expression() }
    end
    depth = depth - 1
    return node
  end

  return before(nil, expression()) --[[@as Script]]
end

return ecmascript
