-- Finds procedures that differ only in their integer constants, so that one body can serve them all,
-- with the constants as data. The members keep their own bodies, for whoever runs them directly.

local expr = require("base.expr")
local hash = require("base.hash")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

-- A constant divisor or shift count makes for much less code than a variable one.
local WANTS_CONSTANT = list.words("/ % << >>")
-- Reading an operand from a table takes about as much code as this many nodes of an expression.
local OPERAND_COST = 3

---@param node Expr
---@param replace fun(constant: Expr): Expr
---@return Expr
local function map_constants(node, replace)
  if node.tag == "const" then
    local type = node.type
    return type.kind == "int" and type.bits <= 32 and types.builtin[type.name] == type and replace(node) or node
  elseif not node.operands then
    return node
  end
  local operands = {}
  for index, operand in ipairs(node.operands) do
    local stays = index == 2 and node.tag == "binary" and WANTS_CONSTANT[node.op]
    operands[index] = stays and operand or map_constants(operand, replace)
  end
  return list.with(node, { operands = operands })
end

---@param proc Procedure
---@param replace fun(constant: Expr, place: integer): Expr
---@return Stmt[]
local function body_with(proc, replace)
  local place = 0
  return stmt.rewrite(proc.body, function(root)
    return map_constants(root, function(constant)
      place = place + 1
      return replace(constant, place)
    end)
  end)
end

---@param members Procedure[] of one shape
---@param constants table<Procedure, integer[]>
---@param shape string
---@return ProcedureFamily? family nil if it would save nothing
local function family_of(members, constants, shape)
  local first, operands, by_values, values = members[1], {}, {}, {}
  for _, member in ipairs(members) do
    values[member] = {}
  end
  local body = body_with(first, function(constant, place)
    local column, differs = {}, false
    for index, member in ipairs(members) do
      column[index] = constants[member][place]
      differs = differs or column[index] ~= constant.value
    end
    local key = constant.type.name .. " " .. table.concat(column, " ")
    if differs and not by_values[key] then
      by_values[key] = { name = "k" .. #operands + 1, type = constant.type }
      table.insert(operands, by_values[key])
      for index, member in ipairs(members) do
        table.insert(values[member], column[index])
      end
    end
    return differs and expr.new.bound(constant.type, by_values[key]) or constant
  end)
  local size = 0
  stmt.each_expr(body, function()
    size = size + 1
  end)
  if not operands[1] or (#members - 1) * size <= OPERAND_COST * #operands then
    return nil
  end
  local name = ("%s_like_%04x"):format(first.type == types.void and "action" or "guard", hash(shape) & 0xFFFF)
  return { name = name, type = first.type, body = body, operands = operands, values = values }
end

---@param procs Procedure[] no two of them equal
---@return table<Procedure, ProcedureFamily>
return function(procs)
  local shapes, members, constants, families = {}, {}, {}, {}
  for _, proc in ipairs(procs) do
    constants[proc] = {}
    local shape = stmt.show(body_with(proc, function(constant, place)
      constants[proc][place] = constant.value
      return expr.new.bound(constant.type, { name = "#", type = constant.type })
    end))
    if not members[shape] then
      members[shape], shapes[#shapes + 1] = {}, shape
    end
    table.insert(members[shape], proc)
  end
  for _, shape in ipairs(shapes) do
    local family = members[shape][2] and family_of(members[shape], constants, shape)
    for _, member in ipairs(family and members[shape] or {}) do
      families[member] = family
    end
  end
  return families
end
