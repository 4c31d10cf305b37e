-- Puts a graph of instructions in a row, so that as many as can be are followed by their `next`.

local list = require("base.list")

---Instructions that are only entered at the first.
---@class Routine
---@field instructions Instruction[]
---@field number Expr

local layout = {}

---Whether saying the rest again takes no more room than a jump to it.
---@param instruction Instruction
---@return boolean
local function is_worth_a_copy(instruction)
  local next = instruction.next
  return not instruction.code and (not next or instruction.kind == "place" and not (next.next or next.code))
end

---@param firsts Instruction[]
---@return table<Instruction, Instruction> for each, the one that runs on into it
local function find_predecessors(firsts)
  local before, is_seen = {}, {}
  local function visit(instruction)
    if instruction and not is_seen[instruction] then
      is_seen[instruction], before[instruction.next or false] = true, before[instruction.next or false] or instruction
      visit(instruction.next)
      visit(instruction.target)
    end
  end
  for _, first in ipairs(firsts) do
    visit(first)
  end
  return before
end

---An instruction stands where it is first needed, after those that run on into it. So a new row moves no old one.
---@param firsts Instruction[]
---@return Instruction[] in their order, with copies and jumps where the next one is elsewhere
function layout.arrange(firsts)
  local row, is_placed, before = {}, {}, find_predecessors(firsts)
  local function place(instruction)
    while before[instruction] and not is_placed[instruction] do
      instruction = before[instruction]
    end
    local targets, is_own = {}, true
    while instruction and not (is_own and is_placed[instruction]) do
      row[#row + 1] = is_own and instruction
        or is_worth_a_copy(instruction) and list.with(instruction, { comments = {} })
        or { kind = "goto", target = instruction, comments = {} }
      is_placed[row[#row]], targets[#targets + 1], instruction = true, row[#row].target, row[#row].next
      is_own = is_own and before[instruction or false] == row[#row]
    end
    for _, target in ipairs(targets) do
      place(target)
    end
  end
  for _, first in ipairs(firsts) do
    place(first)
  end
  return row
end

---Cuts the row before each instruction that is jumped to.
---@param row Instruction[]
---@param firsts Instruction[]
---@return Routine[]
function layout.cut(row, firsts)
  local is_target, routines = list.places(firsts), {}
  for _, instruction in ipairs(row) do
    is_target[instruction.target or false] = true
  end
  for _, instruction in ipairs(row) do
    routines[#routines + 1] = is_target[instruction] and { instructions = {} } or nil
    table.insert(routines[#routines].instructions, instruction)
  end
  return routines
end

---How many calls can be under way at once.
---@param firsts Instruction[]
---@return integer
function layout.depth(firsts)
  local known = {}
  local function from(instruction)
    if instruction and not known[instruction] then
      local inside = from(instruction.target) + (instruction.kind == "call" and 1 or 0)
      known[instruction] = math.max(inside, from(instruction.next))
    end
    return known[instruction or false] or 0
  end
  return math.max(table.unpack(list.map(firsts, from)))
end

return layout
