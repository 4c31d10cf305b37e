-- Decides whether a machine is fused. Fusion repeats each row for every leaf that inherits it, so its cost can
-- grow faster than the spec; a machine that would exceed the budget runs from its tables instead.

local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")
local stmt = require("base.stmt")

local MOST_CELLS = 12000 -- each may be a C function
local MOST_TABLE_ENTRIES = 1 << 17
local FREE_STEPS, STEPS_PER_ITEM = 6000, 24
local NODES_PER_STEP = 16 -- of expressions

---@param row Row
---@return integer
local function weight(row)
  local count, nodes = 1, 0
  local function count_node()
    nodes = nodes + 1
  end
  stmt.each(row.action, function()
    count = count + 1
  end)
  stmt.each_expr(row.action, count_node)
  expr.each(row.condition, count_node)
  return count + nodes // NODES_PER_STEP
end

---@param machine Machine
---@return boolean
return function(machine)
  local seen, deepest, size = {}, 0, #machine.states
  local cells, steps = 0, 0
  for _, state in ipairs(machine.states) do
    deepest = math.max(deepest, state.depth)
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    local inherited = list.with(seen[state.parent] or { count = 0, weight = 0 })
    inherited.count = inherited.count + #state.defers
    for _, row in ipairs(list.join(state.any_rows, state.rows)) do
      local triggers, own = math.max(row.wildcard and #machine.events or #row.events, 1), weight(row)
      inherited.count, inherited.weight = inherited.count + triggers, inherited.weight + triggers * own
      size = size + own + #row.events
    end
    seen[state] = inherited
    if #state.children == 0 then
      cells = cells + inherited.count
      steps = steps + state.depth + inherited.weight + inherited.count * (state.depth + deepest) // 2
    end
  end
  local entries = #machine.states * #machine.events
  return cells <= MOST_CELLS and entries <= MOST_TABLE_ENTRIES and steps <= FREE_STEPS + STEPS_PER_ITEM * size
end
