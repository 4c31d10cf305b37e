-- Puts a graph of instructions in a row, so that as many as can be are followed by their `next`.

local list = require("base.list")

---Instructions that are only entered at the first.
---@class Routine
---@field instructions Instruction[]
---@field number Expr

local layout = {}

---@param firsts Instruction[]
---@return table<Instruction, boolean> those that another can run on into
local function find_followers(firsts)
  local follows, is_seen, pending = {}, {}, list.join(firsts)
  for _, instruction in ipairs(pending) do
    if not is_seen[instruction] then
      is_seen[instruction], follows[instruction.next or false] = true, true
      list.extend(pending, list.join({ instruction.target }, { instruction.next }))
    end
  end
  return follows
end

---Whether saying the rest again takes no more room than a jump to it.
---@param instruction Instruction
---@return boolean
local function is_worth_a_copy(instruction)
  local next = instruction.next
  return not instruction.code and (not next or instruction.kind == "place" and not (next.next or next.code))
end

---@param firsts Instruction[]
---@return Instruction[] in their order, with copies and jumps where the next one is elsewhere
function layout.arrange(firsts)
  local row, is_placed, follows = {}, {}, find_followers(firsts)
  local function place(first)
    local instruction, targets = not follows[first] and not is_placed[first] and first, {}
    while instruction do
      if not is_placed[instruction] then
        row[#row + 1], is_placed[instruction], targets[#targets + 1] = instruction, true, instruction.target
      elseif is_worth_a_copy(instruction) then
        row[#row + 1] = list.with(instruction, { comments = {} })
      else
        row[#row + 1] = { kind = "goto", target = instruction, comments = {} }
      end
      instruction = row[#row].next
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
