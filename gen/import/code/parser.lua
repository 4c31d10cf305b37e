-- Parses the expressions and statements that C and ECMAScript have in common.

local list = require("base.list")
local refuse = require("import.code.refusal").refuse
local tokens = require("import.code.tokens")

---By kind: number, string, name: text; call, unary, binary: text and operands; choice: operands; assign: the text of
---its variable, and the value; block: statements; if: a condition, and one or two statements.
---@class Script
---@field kind "number"|"string"|"name"|"call"|"unary"|"binary"|"choice"|"assign"|"block"|"if"
---@field text string
---@field [integer] Script

local DEEPEST = 40

local LOOSEST_FIRST = { "||", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %" }
local LEVELS = {}
for level, operators in ipairs(LOOSEST_FIRST) do
  for operator in operators:gmatch("%S+") do
    LEVELS[operator] = level
  end
end
local UNARY = list.words("! - + ~ typeof")
local ESCAPES = { n = "\n", t = "\t", r = "\r", ["\\"] = "\\", ["'"] = "'", ['"'] = '"' }

---@class CodeParser
---@field tokens CodeToken[]
---@field dialect Dialect
---@field position integer
---@field depth integer
local Parser = {}
Parser.__index = Parser

---@return string?
function Parser:peek()
  return self.tokens[self.position] and self.tokens[self.position].text
end

---@param text? string nil for the end
---@return boolean
function Parser:accept(text)
  local is_there = self:peek() == text
  self.position = self.position + (is_there and 1 or 0)
  return is_there
end

---@return any
function Parser:unexpected()
  return refuse(self:peek() and "'%s' is not understood here" or "it ends too early", (self:peek() or ""):sub(1, 40))
end

---@param closing? string
---@param node any
---@return any node
function Parser:before(closing, node)
  return self:accept(closing) and node or self:unexpected()
end

---@param change integer
function Parser:nest(change)
  self.depth = self.depth + change
  if self.depth > DEEPEST then
    refuse("it nests too deeply")
  end
end

---@param token CodeToken
---@return Script
function Parser:string(token)
  if self.dialect.is_c and token.text:find("^'.'$") then
    refuse("characters are not understood")
  end
  local text = token.text:sub(2, -2):gsub("\\(.)", function(letter)
    return ESCAPES[letter] or refuse("an escape in a string is not understood")
  end)
  return { kind = "string", text = text }
end

---@return Script
function Parser:operand()
  local token = self.tokens[self.position] or self:unexpected()
  if UNARY[token.text] and self:accept(token.text) then
    local operand = self:operand()
    if token.to > token.from and token.text == "!" and (LEVELS[self:peek()] or 0) > LEVELS["&&"] then
      refuse("languages differ in how far 'not' reaches")
    end
    return { kind = "unary", text = token.text, operand }
  elseif self:accept("(") then
    return self:before(")", self:expression())
  elseif token.kind == "sign" or token.kind == "template" then
    self:unexpected()
  end
  self.position = self.position + 1
  if token.kind == "name" and self:accept("(") then
    local call = { kind = "call", text = token.text }
    while not self:accept(")") do
      call[#call + 1] = (#call == 0 or self:before(",", true)) and self:expression()
    end
    return call
  end
  return token.kind == "string" and self:string(token) or { kind = token.kind, text = token.text }
end

---@param lowest integer
---@return Script
function Parser:binary(lowest)
  local left = self:operand()
  while (LEVELS[self:peek()] or 0) >= lowest do
    local op = self:peek()
    self.position = self.position + 1
    left = { kind = "binary", text = op, left, self:binary(LEVELS[op] + 1) }
  end
  return left
end

---@return Script
function Parser:expression()
  self:nest(1)
  local node = self:binary(1)
  if self:accept("?") then
    node = { kind = "choice", text = "?", node, self:before(":", self:expression()), self:expression() }
  end
  self:nest(-1)
  return node
end

---An assignment or a call.
---@return Script
function Parser:effect()
  local op = (self:accept("++") and "++") or (self:accept("--") and "--") or nil
  local node = self:operand()
  if not op and tokens.CHANGING[self:peek()] then
    op, self.position = self:peek(), self.position + 1
  end
  if op and node.kind == "name" then
    local value = (op == "++" or op == "--") and { kind = "number", text = "1" } or self:expression()
    value = op == "=" and value or { kind = "binary", text = op:sub(1, -2), node, value }
    return { kind = "assign", text = node.text, value }
  elseif not op and (node.kind == "call" or node.kind == "name" and self.dialect.is_free) then
    return list.with(node, { kind = "call" })
  end
  return refuse("it is neither a call nor an assignment to a variable")
end

---@param closing? string
---@return Script
function Parser:block(closing)
  local block = { kind = "block", text = "" }
  while not self:accept(closing) do
    block[#block + 1] = self:statement()
  end
  return block
end

---@return Script
function Parser:statement()
  self:nest(1)
  local node
  if self:accept(";") then
    node = { kind = "block", text = "" }
  elseif self:accept("{") then
    node = self:block("}")
  elseif self:accept("if") then
    node = { kind = "if", text = "", self:before("(", true) and self:before(")", self:expression()), self:statement() }
    node[3] = self:accept("else") and self:statement() or nil
  else
    node = self:effect()
    local following = self.tokens[self.position]
    if following and not (self:accept(";") or following.text == "}" or following.starts_line) then
      self:unexpected()
    end
  end
  self:nest(-1)
  return node
end

---@param code string
---@param dialect Dialect
---@return CodeParser
local function start(code, dialect)
  return setmetatable({ tokens = tokens.of(code, dialect), dialect = dialect, position = 1, depth = 0 }, Parser)
end

local parser = {}

---@param code string
---@param dialect Dialect
---@return Script
function parser.expression(code, dialect)
  local p = start(code, dialect)
  local node = p:expression()
  p:accept(";")
  return p:before(nil, node)
end

---@param code string
---@param dialect Dialect
---@return Script block
function parser.statements(code, dialect)
  return start(code, dialect):block(nil)
end

return parser
