-- With --invariants: turns each invariant into a query.

local list = require("base.list")

---@param lowering Lowering
---@param state State
---@param node Node
return function(lowering, state, node)
  node.invariants = list.map(lowering.plan.uses.invariants and state.invariants or {}, function(invariant)
    local holds = lowering:answering("invariant_" .. node.name, lowering:expr(invariant.condition), true)
    return { text = invariant.text, holds = holds }
  end)
end
