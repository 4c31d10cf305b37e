-- Drops a write of a slot that the next write follows before anything can look at the active states.

local effects = require("ir.effects")
local list = require("base.list")
local walk = require("ir.walk")

---@alias Slots table<integer, boolean> those that will be written before they are seen

local NONE = {}

---@param block Stmt[]
---@param doomed Slots after the block
---@param at_entry table<Procedure, Slots>
---@return Stmt[]
---@return Slots before the block
local function prune(block, doomed, at_entry)
  local kept = {}
  for index = #block, 1, -1 do
    local node = block[index]
    local is_dropped = doomed[node.slot]
    local callee = node.tag == "evaluate" and node.value.proc
    if node.slot then
      doomed = list.with(doomed, { [node.slot] = true })
    elseif callee and not node.value.guest and not node.value.operands[1] then
      doomed = effects.of_procedure(callee) & effects.OBSERVES > 0 and (at_entry[callee] or NONE)
        or list.with(doomed, at_entry[callee])
    elseif node.branches or node.body then
      local after, is_seen = node.body and NONE or doomed, effects.of_statement(node) & effects.OBSERVES > 0
      node = walk.with_blocks(node, function(inner)
        return (prune(inner, after, at_entry))
      end)
      doomed = not (is_seen or walk.may_leave(node)) and after or NONE
    elseif node.tag == "answer" or node.tag == "leave_loop" or effects.of_statement(node) & effects.OBSERVES > 0 then
      doomed = NONE
    end
    kept[#kept + 1] = not is_dropped and node or nil
  end
  return list.reversed(kept), doomed
end

---@param plan Plan
return function(plan)
  local at_entry = {}
  for _, proc in ipairs(plan.procs) do
    if effects.of_procedure(proc) & effects.MOVES > 0 then
      proc.body, at_entry[proc] = prune(proc.body, NONE, at_entry)
    end
  end
end
