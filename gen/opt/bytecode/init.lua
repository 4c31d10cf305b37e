-- Turns the step's routines into bytecode, and the procedure that enters them into its interpreter.

local build_graph = require("opt.bytecode.graph")
local describe = require("ir.describe")
local expr = require("base.expr")
local interpreter = require("opt.bytecode.interpreter")
local ir = require("ir")
local layout = require("opt.bytecode.layout")
local list = require("base.list")
local types = require("base.types")
local walk = require("ir.walk")

-- A routine's number is a byte, so in longer code the routines start at multiples of these.
local STRIDES = { 1, 2, 3, 4 }
local MOST_PARTS = 2

---@param routine Routine
---@param stride integer
---@return integer strides
local function length_of(routine, stride)
  local cells = 0
  for _, instruction in ipairs(routine.instructions) do
    cells = cells + 1 + (instruction.operand and 1 or 0) + (instruction.target and 1 or 0)
  end
  return -(-cells // stride)
end

---@param routines Routine[]
---@return integer? stride nil if bytes are too small
local function choose_stride(routines)
  return list.find(STRIDES, function(stride)
    local last = 0
    for index = 1, #routines - 1 do
      last = last + length_of(routines[index], stride)
    end
    return last <= types.u8.max
  end)
end

---Names a routine by what it does first, and where it leads.
---@param first Instruction
---@return string
local function name_of(first)
  local parts, arrival, instruction = {}, nil, first --[[@as Instruction?]]
  while instruction and not (parts[1] and instruction.target and instruction.kind ~= "call") do
    local kind = instruction.kind
    local part = kind == "if_in" and "if_in_" .. instruction.state.name
      or instruction.code and describe(kind == "test" and "if" or nil, { instruction.code })
      or kind == "call" and instruction.target.name
    parts[#parts + 1], arrival = #parts < MOST_PARTS and part or nil, kind == "place" and instruction.state or arrival
    instruction = (kind == "call" or not instruction.target) and instruction.next or nil
  end
  return table.concat(list.join(parts, arrival and { "to_" .. arrival.name }), "_")
end

---@param instruction Instruction
---@param set InstructionSet
---@param number_of table<Instruction, Expr>
---@return Expr
local function cells_of(instruction, set, number_of)
  local op, state = (instruction.operation or set.own[instruction.kind]).number, instruction.state
  op = state and expr.new.binary(ir.INDEX, { op, ir.symbol(ir.INDEX, 0, "state", state) }, "+") or op
  return ir.cells(list.join({ op }, { instruction.target and number_of[instruction.target] }, { instruction.operand }))
end

---@param routines Routine[]
---@param stride integer
---@return table<Instruction, Expr> by their first instructions
---@return integer strides in all
local function number(routines, stride)
  local numbers, number_of, total, following = { comment = "Where the routines start.", items = {} }, {}, 0, nil
  for _, routine in ipairs(routines) do
    local first, length = routine.instructions[1], length_of(routine, stride)
    number_of[first] = ir.listed(numbers, "at_" .. (first.name or name_of(first)), total, following)
    total, following = total + length, ir.plus(number_of[first], length)
  end
  return number_of, total
end

---@param plan Plan
return function(plan)
  local entered = plan.dispatch.routines
  if not entered then
    return
  end
  local firsts, locals = build_graph(
    plan,
    list.map(entered.entries.entries, function(entry)
      return entry.value.proc
    end)
  )
  local row = layout.arrange(firsts)
  local set, routines = interpreter.instruction_set(plan, row), layout.cut(row, firsts)
  local fitting = set.size <= types.u8.max + 1 and choose_stride(routines)
  local stride = fitting or 1
  local number_of, length = number(routines, stride)
  local cell = fitting and types.u8 or types.counter(math.max(set.size, length, types.u16.max))
  local function offset(routine)
    return stride > 1 and expr.new.binary(ir.INDEX, { ir.value(stride), routine }, "*") or routine
  end
  -- The interpreter reads two cells after an operation before it knows whether they belong to it.
  local code = { name = "code", type = ir.array_type(cell, length * stride + 2), entries = {} }
  for _, routine in ipairs(routines) do
    for index, instruction in ipairs(routine.instructions) do
      local keys = index == 1 and { offset(number_of[instruction]) } or nil
      local cells = cells_of(instruction, set, number_of)
      table.insert(code.entries, { keys = keys, value = cells, comments = instruction.comments })
    end
  end
  for index, entry in ipairs(entered.entries.entries) do
    entry.keys[1].value, entry.keys[1].symbol = number_of[firsts[index]].value, number_of[firsts[index]].symbol
  end
  entered.starts.type.element = cell
  entered.runner.body =
    interpreter.body(plan, set, { code = code, offset = offset, depth = layout.depth(firsts), locals = locals })
  walk.collect(plan)
end
