-- What running a piece of the step can do. The answer is a set of bits.

local expr = require("base.expr")

---@alias Effects integer

local effects = {}

effects.CHANGES = 1 -- it writes to the instance, or to anything else
effects.OBSERVES = 2 -- it, or whoever looks after it has stopped the machine, may see which states are active
effects.FAULTS = 4
effects.CALLS = 8 -- it runs C of the user's that could call the machine
effects.UNSETTLES = 16 -- it may leave the machine something to do before it can rest
effects.MOVES = 32 -- it writes the active states

-- A failed test changes nothing that a later operand could read, since none is evaluated.
effects.OF_TEST = effects.OBSERVES | effects.FAULTS | effects.UNSETTLES
effects.OF_FAULT = effects.CHANGES | effects.OF_TEST
effects.OF_EXTERN = effects.CHANGES | effects.OBSERVES | effects.CALLS
effects.OF_HOOK = effects.OF_EXTERN | effects.OF_FAULT

---@param callee Function
---@return Effects
function effects.of_callee(callee)
  return callee.is_const and effects.CHANGES | effects.OBSERVES
    or callee.is_hook and effects.OF_HOOK
    or effects.OF_EXTERN
end

---What a call may do to its caller.
---@param proc Procedure
---@return Effects
function effects.of_procedure(proc)
  if not proc.effects then
    local own = effects.of_block(proc.body or {})
    -- At a fault a query only leaves. A step has come to rest by the time it answers.
    local unseen = (proc.is_query and effects.OF_FAULT ~ effects.OBSERVES or 0)
      | (proc.is_step and effects.CALLS | effects.UNSETTLES or 0)
    proc.effects = own & ~unseen
  end
  return proc.effects
end

---@param data Table
---@return Effects
local function of_targets(data)
  local found = data.default and effects.of_procedure(data.default) or 0
  for _, entry in ipairs(data.entries) do
    found = found | effects.of_procedure(entry.value.proc)
  end
  return found
end

---What one node does, apart from its operands.
---@param node Expr
---@return Effects
function effects.of_node(node)
  local tag = node.tag
  if tag == "const" then
    return 0
  elseif tag == "var" then
    return node.var.holds_states and effects.OBSERVES or 0
  elseif node.effects then
    return node.effects
  elseif tag == "invoke" then
    return effects.of_procedure(node.proc)
  elseif tag == "call" then
    return effects.of_callee(node.callee)
  elseif tag == "jump" then
    return of_targets(node.table)
  elseif tag == "active" then
    return effects.OBSERVES
  elseif tag == "provided" then
    return effects.OF_TEST
  end
  return tag == "store" and effects.CHANGES or expr.may_divide_by_zero(node) and effects.OF_FAULT or 0
end

---@param node Expr
---@return Effects
function effects.of_expr(node)
  local found, operands = effects.of_node(node), node.operands
  for index = 1, operands and #operands or 0 do
    found = found | effects.of_expr(operands[index])
  end
  return found
end

---@param node Stmt an assignment or a store
---@return Effects
local function of_writing(node)
  local place = node.target
  while place and place.operands do
    place = place.operands[1]
    if place.type.target then
      return effects.CHANGES
    end
  end
  local field = node.var or place.var
  return field
      and effects.CHANGES | (field.unsettles and effects.UNSETTLES or 0) | (field.holds_states and effects.MOVES or 0)
    or 0
end

---@param node Stmt
---@return Effects
function effects.of_statement(node)
  local tag, found = node.tag, node.value and effects.of_expr(node.value) or 0
  if tag == "assign" or tag == "store" then
    return found | of_writing(node) | (node.target and effects.of_expr(node.target) or 0)
  elseif tag == "place" or tag == "vacate" then
    return effects.CHANGES | effects.MOVES
  elseif tag == "branch" then
    for _, branch in ipairs(node.branches) do
      found = found | effects.of_expr(branch.condition) | effects.of_block(branch.body)
    end
    return found | effects.of_block(node.otherwise)
  elseif tag == "loop" or tag == "choose" then
    return found | effects.of_block(node.body) | effects.of_block({ node.start }) | effects.of_block({ node.step })
  end
  return tag == "fault" and effects.OF_FAULT or tag == "yield" and effects.OBSERVES or found
end

---@param block Stmt[]
---@param first? integer
---@return Effects
function effects.of_block(block, first)
  local found = 0
  for index = first or 1, #block do
    found = found | effects.of_statement(block[index])
  end
  return found
end

return effects
