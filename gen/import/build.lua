-- Makes expression nodes, with the parentheses that their text will need. Each takes its first operand's span.

local ast = require("syntax.ast")
local list = require("base.list")

local TIGHTEST = 100
local BIT_OPERATORS = list.words("& | ^ << >>")

local build = {}

---@param node Ast
---@param level integer
---@return Ast
local function binding(node, level)
  local own = node.tag == "choice" and 0 or node.tag == "binary" and ast.precedence[node.op] or TIGHTEST
  return own < level and ast.node("group", node.span, { value = node }) or node
end

---@param value number|boolean|string
---@param span Span
---@return Ast
function build.literal(value, span)
  if type(value) == "boolean" then
    return ast.node("boolean", span, { value = value })
  elseif type(value) == "string" then
    return ast.node("string", span, { value = value })
  elseif math.type(value) == "float" then
    local text = tonumber(tostring(value)) == value and tostring(value) or ("%.17e"):format(value)
    return ast.node("float", span, { text = text, value = value, suffix = "" })
  end
  return ast.node("integer", span, { text = tostring(value), value = value, suffix = "" })
end

---@param tag string of a node that holds just a name
---@param text string
---@param span Span
---@return Ast
function build.named(tag, text, span)
  return ast.node(tag, span, { name = { text = text, span = span } })
end

---@param op string
---@param operand Ast
---@return Ast
function build.unary(op, operand)
  return ast.node("unary", operand.span, { op = op, value = binding(operand, TIGHTEST) })
end

---@param op string
---@param left Ast
---@param right Ast
---@return Ast
function build.binary(op, left, right)
  local level = BIT_OPERATORS[op] and TIGHTEST - 1 or ast.precedence[op]
  return ast.node("binary", left.span, { op = op, left = binding(left, level), right = binding(right, level + 1) })
end

---@param left? Ast
---@param right? Ast
---@return Ast? conjunction of those that are there
function build.both(left, right)
  return left and right and build.binary("and", left, right) or left or right
end

---@param condition Ast
---@param yes Ast
---@param no Ast
---@return Ast
function build.choice(condition, yes, no)
  return ast.node("choice", condition.span, { condition = binding(condition, 1), left = binding(yes, 1), right = no })
end

---@param type string
---@param operand Ast
---@return Ast
function build.cast(type, operand)
  return ast.node("cast", operand.span, { type = { text = type, span = operand.span }, value = operand })
end

---@param name string
---@param value Ast
---@return Ast
function build.assign(name, value)
  local op, left = "=", value.tag == "binary" and value.op:find("^[-+*]$") and value.left
  if left and left.tag == "name" and left.name.text == name and not left.name.is_provisional then
    op, value = value.op .. "=", value.right
  end
  local place = ast.node("name", value.span, { name = { text = name, span = value.span } })
  return ast.node("assign", value.span, { place = place, op = op, value = value })
end

---@param condition Ast
---@param body Ast[]
---@return Ast
function build.when(condition, body)
  return ast.node("branch", condition.span, { branches = { { condition = condition, body = body } } })
end

---@param node Ast
---@param notes? string[]
---@return Ast node
function build.noted(node, notes)
  node.notes = notes
  return node
end

---@param name Name
---@param type string
---@return AstParam
function build.parameter(name, type)
  return { name = name, type = { text = type, span = name.span } }
end

---@param name string
---@param type string
---@param span Span
---@param value? Ast
---@return Ast
function build.variable(name, type, span, value)
  return ast.node("var", span, list.with(build.parameter({ text = name, span = span }, type), { value = value }))
end

return build
