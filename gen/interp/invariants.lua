-- Finds the invariants that do not hold, in a machine and in those that it hosts. Looking changes nothing.

local evaluate = require("interp.eval")
local list = require("base.list")
local types = require("base.types")

---An invariant that does not hold.
---@class Breach
---@field invariant Invariant
---@field seen Seen
---@field divides_by_zero boolean which counts as not holding
---@field guest? string the hosted machine that has it, after those that host it

local invariants = {}

local DIVISION = {}

local function divide_by_zero()
  error(DIVISION)
end

---@param instance Instance
---@param invariant Invariant
---@param guest? string
---@return Breach?
local function breach_of(instance, invariant, guest)
  local world = { seen = {}, fault = divide_by_zero, values = setmetatable({}, { __index = instance.values }) }
  local ok, holds = pcall(evaluate, setmetatable(world, { __index = instance }), invariant.condition)
  if not ok and holds ~= DIVISION then
    error(holds, 0)
  elseif ok and holds then
    return nil
  end
  return { invariant = invariant, seen = world.seen, divides_by_zero = not ok, guest = guest }
end

---In document order, with a state's own before those of the machine that it hosts. A faulted machine has none.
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
  return found
end

return invariants
