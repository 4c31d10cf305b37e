-- Finds the invariants that do not hold, in a machine and in those that it hosts. Looking changes nothing.

local list = require("base.list")
local look = require("interp.eval").look
local machine_model = require("model.machine")
local types = require("base.types")

---An invariant that does not hold.
---@class Breach
---@field invariant Invariant
---@field seen Seen
---@field fault? string that evaluating it would cause, which counts as not holding
---@field guest? string the hosted machine that has it, after those that host it

local invariants = {}

---@param instance Instance
---@param invariant Invariant
---@param guest? string
---@return Breach?
local function breach_of(instance, invariant, guest)
  local seen = {}
  local holds, fault = look(instance, invariant.condition, seen)
  return not holds and { invariant = invariant, seen = seen, fault = fault and fault.reason, guest = guest } or nil
end

---In document order, with a state's own before those of the machine that it hosts, and the members' last.
---A faulted machine has none.
---@param instance Instance at rest
---@param guest? string
---@return Breach[]
function invariants.broken(instance, guest)
  local found = {}
  for _, state in ipairs(instance.result ~= types.results.faulted and instance:active_states() or {}) do
    for _, invariant in ipairs(state.invariants) do
      found[#found + 1] = breach_of(instance, invariant, guest)
    end
    local child = instance.activations[state].child
    list.extend(found, child and invariants.broken(child, (guest and guest .. "/" or "") .. child.machine.name))
  end
  local is_checked = instance.result ~= types.results.faulted and next(instance.active)
  for _, member in ipairs(is_checked and instance.machine.members or {}) do
    for place, child in ipairs(machine_model.has_invariants(member.machine) and instance.members[member] or {}) do
      local name = (guest and guest .. "/" or "")
        .. member.name
        .. (member.is_array and ("[%d]"):format(place - 1) or "")
      list.extend(found, (child:is_running() or not member.is_spawned) and invariants.broken(child, name) or nil)
    end
  end
  return found
end

return invariants
