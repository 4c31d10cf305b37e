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

local HAS_OWN_OPERAND = list.words("random seconds") -- the last one, which the spec does not write

---What differs from one reader to another.
---@class CodeStyle
---@field is_hidden fun(node: Expr): boolean? whether its last operand stands for it
---@field name fun(state: State): string
---@field value fun(held: any, type: Type): string
---@field groups_operands? boolean in parentheses, even where precedence makes them needless

---@type CodeStyle
local BRIEF = {
  is_hidden = function(node)
    return node.tag == "duration"
      or node.tag == "cast" and (not node.explicit or node.type.name == node.operands[1].type.name)
  end,
  name = function(state)
    return state.name
  end,
  value = value.show,
}

---@type fun(node: Expr, least: integer, style: CodeStyle): string
local spell

---@param nodes Expr[]
---@param style CodeStyle
---@return string
local function arguments(nodes, style)
  local spelt = list.map(nodes, function(node)
    return spell(node, 0, style)
  end)
  return "(" .. table.concat(spelt, ", ") .. ")"
end

---@param node Expr
---@param style CodeStyle
---@return string text
---@return integer precedence
local function operation(node, style)
  local function operand(index, least)
    return spell(node.operands[index], style.groups_operands and PRECEDENCE.unary or least, style)
  end
  if node.tag == "unary" then
    return (node.op == "not" and "not " or node.op) .. operand(1, PRECEDENCE.unary + 1), PRECEDENCE.unary
  elseif node.tag == "choice" then
    return ("%s ? %s : %s"):format(operand(1, 2), operand(2, 2), operand(3, 1)), PRECEDENCE.choice
  end
  local level = assert(PRECEDENCE[node.op], node.tag)
  local spelt = list.map(node.operands, function(_, index)
    return operand(index, index == 1 and level or level + 1)
  end)
  return table.concat(spelt, " " .. node.op .. " "), level
end

---@param node Expr
---@param least integer an operator that binds less tightly needs parentheses
---@param style CodeStyle
---@return string
function spell(node, least, style)
  local tag, named = node.tag, node.constant or node.var or node.param or node.status or node.variable or node.tunable
  if tag == "checked" or style.is_hidden(node) then
    return spell(node.operands[#node.operands], least, style)
  elseif named then
    return named.name
  elseif tag == "const" then
    return style.value(node.value, node.type)
  elseif tag == "elapsed" or tag == "dt" then
    return tag
  elseif tag == "active" then
    return "in(" .. style.name(node.state) .. ")"
  elseif tag == "call" or tag == "cast" then
    return (node.callee or node.type).name .. arguments(node.operands, style)
  elseif tag == "subroutine" or tag == "built_in" then
    local count = node.subroutine and #node.subroutine.params or #node.operands - (HAS_OWN_OPERAND[node.op] and 1 or 0)
    return (node.op or node.subroutine.name) .. arguments(table.move(node.operands, 1, count, 1, {}), style)
  elseif tag == "member" or tag == "element" then
    local outer = spell(node.operands[1], PRECEDENCE.unary + 1, style)
    return node.field and outer .. "." .. node.field.name or ("%s[%s]"):format(outer, spell(node.operands[2], 0, style))
  elseif node.path then
    local given = 0
    local parts = list.map(node.path, function(member)
      given = given + (member.is_array and 1 or 0)
      local index = member.is_array and node.operands[given]
      return member.name .. (index and "[" .. spell(index, 0, style) .. "]" or "")
    end)
    parts[#parts + 1] = node.inner and (tag == "owned_in" and style.name(node.inner) or node.inner.name)
    return (tag == "owned_var" and "%s" or tag:sub(#"owned_" + 1) .. "(%s)"):format(table.concat(parts, "."))
  elseif tag == "record" then
    local parts = list.map(node.operands, function(operand, index)
      return (node.fields and node.fields[index].name .. " = " or "") .. spell(operand, 0, style)
    end)
    return (node.fields and node.type.name .. "(%s)" or "[%s]"):format(table.concat(parts, ", "))
  elseif tag == "let" then
    local bound, body = spell(node.operands[1], 0, style), spell(node.operands[2], 0, style)
    return ("(%s where %s = %s)"):format(body, node.binding.name, bound)
  elseif tag == "bound" then
    return node.binding.name
  end
  local text, level = operation(node, style)
  return level < least and "(" .. text .. ")" or text
end

---@param node Expr
---@param style? CodeStyle by default, the one that diagrams use
---@return string
function code.expression(node, style)
  return spell(node, 0, style or BRIEF)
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
  if node.tag == "assign" or node.tag == "store" then
    local place = node.var and node.var.name or code.expression(node.target)
    local whole = node.value.tag == "cast" and not node.value.explicit and node.value.operands[1] or node.value
    local is_compound = whole.tag == "binary"
      and whole.op:find("^[-+*/|&^]$")
      and code.expression(whole.operands[1]) == place
    return ("%s %s= %s"):format(
      place,
      is_compound and whole.op or "",
      code.expression(is_compound and whole.operands[2] or whole)
    )
  elseif node.tag == "declare" then
    return ("var %s: %s = %s"):format(node.target.name, node.target.type.name, code.expression(node.value))
  elseif node.tag == "count" then
    local first, last = code.expression(node.args[1]), code.expression(node.args[2])
    return ("for %s in %s..%s %s"):format(node.target.name, first, last, code.block(node.body, clock))
  elseif node.tag == "emit" or node.tag == "message" then
    local index = node.value and "[" .. code.expression(node.value) .. "]" or ""
    return (
      node.output and "emit " .. node.output.name or ("send %s%s.%s"):format(node.owned.name, index, node.inner.name)
    ) .. (node.args[1] and arguments(node.args, BRIEF) or "")
  elseif node.tag == "spawn" then
    local bindings = list.map(node.args, function(given, place)
      return { var = node.spawning.given[place], value = given }
    end)
    local spelt = list.map(list.join(bindings, node.spawning.late), function(binding)
      return binding.var.name .. " = " .. code.expression(binding.value)
    end)
    return "spawn " .. node.owned.name .. (spelt[1] and "(" .. table.concat(spelt, ", ") .. ")" or "")
  elseif node.tag == "answer" then
    return node.value and "return " .. code.expression(node.value) or "return"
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
    .. (node.args and node.args[1] and arguments(node.args, BRIEF) or "")
    .. (node.delay and " after " .. code.duration(node.delay, clock) or "")
    .. (node.value and " for " .. code.duration(node.value, clock) or "")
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
