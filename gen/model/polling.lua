-- Finds the conditions that keep a machine awake: those that call C, and that every tick has to try.

local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")

---@class Poll
---@field state State that never lets the machine sleep; the root for a status
---@field span Span
---@field callee Function
---@field since string when that holds

---The states that are never active without an `update` block, which asks for every tick by itself.
---@param states State[] in document order
---@return table<State, any>
local function always_updating(states)
  local updates = {}
  for _, state in ipairs(states) do
    updates[state] = state.update[1] or state.after_work[1] or updates[state.parent]
  end
  for _, state in ipairs(list.reversed(states)) do
    local updating = #list.filter(state.children, function(child)
      return updates[child]
    end)
    updates[state] = updates[state] or updating > 0 and (state.kind == "parallel" or updating == #state.children)
  end
  return updates
end

---@param node Expr
---@return Function?
local function callee_of(node)
  return node.callee or node.subroutine and node.subroutine.callee
end

---@param machine Machine
---@return Poll[]
return function(machine)
  local found, updates = {}, always_updating(machine_model.all_states(machine))
  local function review(state, span, condition, since)
    local call = not updates[state] and expr.find(condition, callee_of)
    found[#found + 1] = call and { state = state, span = span, callee = callee_of(call), since = since } or nil
  end
  for _, row in ipairs(machine.rows) do
    local owner = row.owner
    if row.trigger == "when" or row.trigger == "always" then
      review(owner, row.span, row.condition, owner.parent and ("in '%s'"):format(owner.name) or "in any state")
    elseif row.duration or row.results and owner.work and not owner.work.repeats then
      review(owner, row.span, row.condition, ("once '%s' is due"):format(row.trigger_text))
    end
  end
  for _, status in ipairs(machine.statuses) do
    review(machine.root, status.span, status.condition or expr.TRUE, ("while '%s' is on"):format(status.name))
  end
  return found
end
