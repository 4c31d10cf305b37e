-- The instruction set of one machine: each shape of statement or condition is an operation. One of its constants may
-- be an operand: a byte of the code that counts in ones, tens, hundreds or thousands, or is a place in a table.

local describe = require("ir.describe")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local shapes = require("opt.shapes")
local types = require("base.types")
local walk = require("ir.walk")

---@class Operation
---@field name string
---@field kind InstructionKind
---@field code? Stmt
---@field has_operand? boolean
---@field number Expr

---@alias Use { instruction: Instruction, constants: Expr[], keys: string[] }

local operations = {}

-- The cells after the operation. A test's first is where it goes.
operations.FIRST = list.with(ir.variable("first"), { is_held = true })
operations.SECOND = list.with(ir.variable("second"), { is_held = true })

---@param kind InstructionKind
---@return Expr
local function operand_of(kind)
  return kind == "test" and operations.SECOND or operations.FIRST
end

-- An operand costs a byte at each use, and one more operation about this many.
local OPERATION_BYTES = 10
local UNITS = { 1, 10, 100, 1000 }
local VARYING_KINDS = list.words("int enum bool float str")

---@param constant Expr
---@return boolean
local function may_vary(constant)
  return VARYING_KINDS[constant.type.kind] and not (constant.symbol and constant.value < 0)
end

---@generic T
---@param items T[]
---@param key_of fun(item: T): string
---@return T[][] in the order of their first members
local function grouped(items, key_of)
  local groups, by_key = {}, {}
  for _, item in ipairs(items) do
    local key = key_of(item)
    groups[#groups + 1], by_key[key] = not by_key[key] and {} or nil, by_key[key]
    by_key[key] = by_key[key] or groups[#groups]
    table.insert(by_key[key], item)
  end
  return groups
end

---@param uses Use[]
---@param place integer
---@return Use[][] those with the same constant there
local function by_constant(uses, place)
  return grouped(uses, function(use)
    return use.keys[place]
  end)
end

---@param constants Expr[]
---@return integer? unit in which each is a byte
local function unit_of(constants)
  return list.find(UNITS, function(unit)
    return not list.find(constants, function(constant)
      local value = constant.type.kind == "bool" and 0 or constant.value
      local is_whole = math.type(value) == "integer" and constant.type.kind ~= "float" and value % unit == 0
      return not (
        is_whole
        and value >= 0
        and value // unit <= types.u8.max
        and (unit == 1 or constant.type.kind == "int")
      )
    end)
  end)
end

---@param name string
---@param constants Expr[]
---@return Table
---@return Expr[] places
local function table_of(name, constants)
  local type, numbers, places = constants[1].type, {}, { items = {} }
  local data = { name = name .. "_operands", entries = {} }
  for index, constant in ipairs(constants) do
    numbers[index] = type.kind == "int" and type.bits <= 32 and constant.value or math.huge
    data.entries[index] = { keys = { ir.listed(places, describe(name, { ir.evaluate(constant) })) }, value = constant }
  end
  data.type = ir.array_type(shapes.narrowest(numbers) or type, 0)
  return data, list.map(data.entries, function(entry)
    return entry.keys[1]
  end)
end

---Gives each use its operand.
---@param name string
---@param groups Use[][] by their constant
---@param place integer
---@return Expr how the operation reads it
local function pass_constants(name, groups, place)
  local constants = list.map(groups, function(group)
    return group[1].constants[place]
  end)
  local type, unit, operands = constants[1].type, unit_of(constants), constants
  local read = operand_of(groups[1][1].instruction.kind)
  if not unit then
    local data, places = table_of(name, constants)
    read, operands = ir.look_up(data, read), places
  elseif unit > 1 then
    read = expr.binary("*", ir.value(unit, types.u32), expr.cast(read, types.u32))
    operands = list.map(constants, function(constant)
      return expr.new.binary(type, { constant, ir.value(unit) }, "/")
    end)
  end
  for index, group in ipairs(groups) do
    for _, use in ipairs(group) do
      use.instruction.operand = operands[index]
    end
  end
  -- One bit takes less code to make a Boolean of than a byte does.
  return expr.cast(type.kind == "bool" and ir.masked(read, 1) or read, type)
end

---@param uses Use[] that differ at most in one constant
---@param varying? integer its place
---@return Operation
local function operation_for(uses, varying)
  local first = uses[1].instruction
  local function code_with(operand)
    return shapes.with_constants({ first.code }, may_vary, function(constant, place)
      return place == varying and operand or constant
    end)
  end
  local name = describe(first.kind == "test" and "if" or "do", code_with(operand_of(first.kind)))
  local code = varying and code_with(pass_constants(name:sub(4), by_constant(uses, varying), varying))[1]
    or assert(first.code)
  local operation = { name = name, kind = first.kind, has_operand = varying ~= nil }
  operation.code = uses[2] and list.with(code, { span = false }) or code
  for _, use in ipairs(uses) do
    use.instruction.operation = operation
  end
  return operation
end

---@param uses Use[] of one shape
---@return Operation[]
local function operations_for(uses)
  local varying, most, found = nil, 1, {}
  for place in ipairs(uses[1].constants) do
    local count = #by_constant(uses, place)
    varying, most = count > most and place or varying, math.max(most, count)
  end
  for _, alike in
    ipairs(grouped(uses, function(use)
      return table.concat(list.with(use.keys, varying and { [varying] = "" }), "\n")
    end))
  do
    local groups = varying and by_constant(alike, varying) or { alike }
    local pays = #alike <= OPERATION_BYTES * (#groups - 1) and #groups <= 256
    for _, group in ipairs(pays and { alike } or groups) do
      found[#found + 1] = operation_for(group, pays and varying or nil)
    end
  end
  return found
end

---Gives each instruction that has code its operation and its operand.
---@param row Instruction[]
---@return Operation[]
function operations.assign(row)
  local shape_of = {}
  local uses = list.map(row, function(instruction)
    local use, code = { instruction = instruction, constants = {}, keys = {} }, instruction.code
    -- A loop's bounds stay in sight of the C compiler.
    local blanked = code and code.body and { code }
      or shapes.with_constants({ code }, may_vary, function(constant, place)
        use.constants[place], use.keys[place] = constant, walk.key({ ir.evaluate(constant) })
        return ir.variable("?", constant.type)
      end)
    shape_of[use] = instruction.kind .. walk.key(blanked)
    return code and use
  end)
  local found = {}
  for _, alike in
    ipairs(grouped(uses, function(use)
      return shape_of[use]
    end))
  do
    list.extend(found, operations_for(alike))
  end
  -- By name, so that no number moves when another row comes to share an operation.
  local places = list.places(found)
  table.sort(found, function(a, b)
    return a.name < b.name or a.name == b.name and places[a] < places[b]
  end)
  return found
end

---Whether the test for a fault that follows every instruction is the only one that it needs.
---@param code Stmt
---@return boolean
local function faults_only_at_its_end(code)
  local call = code.tag ~= "assign" and code.tag ~= "store" and not code.body and code.value
  local before = call and (call.tag == "call" or call.tag == "invoke") and list.map(call.operands, ir.evaluate)
    or { code }
  return effects.of_block(before) & effects.FAULTS == 0
end

---@param operation Operation
---@param plan Plan
---@return Stmt code that the interpreter can hold in line
function operations.code(operation, plan)
  local code = operation.code --[[@as Stmt]]
  if faults_only_at_its_end(code) then
    return code
  end
  local params = { operation.has_operand and operand_of(operation.kind) or nil }
  local type = code.tag == "answer" and code.value.type or nil
  local proc = ir.procedure({ name = operation.name, plan = plan, params = params, type = type, body = code })
  return (type and ir.answer or ir.evaluate)(ir.call(proc, params[1]))
end

return operations
