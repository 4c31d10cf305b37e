-- Gives arrays, which C cannot assign, their values element by element. For opt.order.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local value = require("base.value")

local copies = {}

---Whether C can write a value as an initialiser, which can take an array only element by element.
---@param node Expr
---@return boolean
function copies.is_literal(node)
  if node.tag ~= "record" or not node.type.is_data then
    return node.tag == "const" or not (node.type.is_data and node.type.kind == "array")
  end
  return not list.find(node.operands, function(operand)
    return not copies.is_literal(operand)
  end)
end

---@param target Expr
---@param source Expr a place, or a constant whose elements are all the same
---@param names table<string, any> of the locals in scope
---@return Stmt[]
function copies.assign(target, source, names)
  local type, name, number = target.type, "i", 1
  if type.kind ~= "array" then
    return { ir.set(target, source) }
  end
  while names[name] do
    number = number + 1
    name = "i" .. number
  end
  return ir.count(name, 0, type.count, function(index)
    local part = source.tag == "const" and expr.new.const(type.element, source.value[1]) or ir.get(source, index)
    return copies.assign(ir.get(target, index), part, setmetatable({ [name] = true }, { __index = names }))
  end)
end

---@param variable Expr
---@param first Expr its value
---@param names table<string, any> of the locals in scope
---@return Stmt[]
function copies.declare(variable, first, names)
  if copies.is_literal(first) then
    return { ir.declare(variable, first) }
  elseif first.tag ~= "record" then
    return ir.block(ir.declare(variable), copies.assign(variable, first, names))
  end
  local later = {}
  local operands = list.map(first.operands, function(operand, index)
    if copies.is_literal(operand) then
      return operand
    end
    list.extend(
      later,
      copies.assign(ir.get(variable, first.fields and first.fields[index] or index - 1), operand, names)
    )
    return expr.new.const(operand.type, value.blank(operand.type))
  end)
  return ir.block(ir.declare(variable, list.with(first, { operands = operands })), later)
end

return copies
