-- Expressions and statements of the model, spelt for a reader. Constant parts appear as the checker folded them.

local list = require("base.list")
local value = require("base.value")

local code = {}

local LEVELS = { "choice", "or", "and", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "unary" }
local PRECEDENCE = {} ---@type table<string, integer>
for level, operators in ipairs(LEVELS) do
  for operator in operators:gmatch("%S+") do
    PRECEDENCE[operator] = level
  end
end

---@type fun(node: Expr, least: integer): string
local spell

---@param nodes Expr[]
---@return string
local function arguments(nodes)
  local spelt = list.map(nodes, function(node)
    return spell(node, 0)
  end)
  return "(" .. table.concat(spelt, ", ") .. ")"
end

---@param node Expr
---@return string text
---@return integer precedence
local function operation(node)
  local operands = node.operands
  if node.tag == "unary" then
    local operand = spell(operands[1], PRECEDENCE.unary + 1)
    return (node.op == "not" and "not " or node.op) .. operand, PRECEDENCE.unary
  elseif node.tag == "choice" then
    local condition, yes, no = spell(operands[1], 2), spell(operands[2], 2), spell(operands[3], 1)
    return ("%s ? %s : %s"):format(condition, yes, no), PRECEDENCE.choice
  end
  local level = assert(PRECEDENCE[node.op], node.tag)
  local spelt = list.map(operands, function(operand, index)
    return spell(operand, index == 1 and level or level + 1)
  end)
  return table.concat(spelt, " " .. node.op .. " "), level
end

---@param node Expr
---@param least integer an operator that binds less tightly needs parentheses
---@return string
function spell(node, least)
  local tag, named = node.tag, node.constant or node.var or node.param or node.status
  if named then
    return named.name
  elseif tag == "const" then
    return value.show(node.value, node.type)
  elseif tag == "elapsed" then
    return tag
  elseif tag == "active" then
    return "in(" .. node.state.name .. ")"
  elseif tag == "call" or tag == "cast" and node.explicit and node.type.name ~= node.operands[1].type.name then
    return (node.callee or node.type).name .. arguments(node.operands)
  elseif tag == "cast" or tag == "duration" then
    return spell(node.operands[1], least)
  elseif tag == "let" then
    return ("(%s where %s = %s)"):format(spell(node.operands[2], 0), node.binding.name, spell(node.operands[1], 0))
  elseif tag == "bound" then
    return node.binding.name
  end
  local text, level = operation(node)
  return level < least and "(" .. text .. ")" or text
end

---@param node Expr
---@return string
function code.expression(node)
  return spell(node, 0)
end

---@param node Expr
---@param clock string
---@return string
function code.duration(node, clock)
  return code.expression(node) .. (node.tag == "const" and not node.constant and clock or "")
end

---@param node Stmt
---@param clock string
---@return string
local function statement(node, clock)
  if node.tag == "assign" then
    local whole = node.value.tag == "cast" and not node.value.explicit and node.value.operands[1] or node.value
    local is_compound = whole.tag == "binary"
      and whole.op:find("^[-+*/|&^]$")
      and spell(whole.operands[1], 0) == node.var.name
    return ("%s %s= %s"):format(
      node.var.name,
      is_compound and whole.op or "",
      spell(is_compound and whole.operands[2] or whole, 0)
    )
  elseif node.tag == "evaluate" then
    return code.expression(node.value)
  elseif node.tag == "branch" then
    local parts = list.map(node.branches, function(branch)
      return "if " .. code.expression(branch.condition) .. " " .. code.block(branch.body, clock)
    end)
    parts[#parts + 1] = node.otherwise[1] and code.block(node.otherwise, clock)
    return table.concat(parts, " else ")
  end
  return table.concat(list.join({ node.tag }, { node.how }, { (node.event or node.state or node.status).name }), " ")
    .. (node.args and node.args[1] and arguments(node.args) or "")
    .. (node.delay and " after " .. code.duration(node.delay, clock) or "")
end

---@param block Stmt[]
---@param clock string
---@return string
function code.block(block, clock)
  local spelt = list.map(block, function(node)
    return statement(node, clock)
  end)
  return spelt[1] and "{ " .. table.concat(spelt, "; ") .. " }" or "{}"
end

return code
