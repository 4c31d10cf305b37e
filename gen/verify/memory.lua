-- Finds which of the children that a machine remembers it can ever go back to. The others need no room in a state.

local blocks = require("verify.blocks")
local list = require("base.list")
local stmt = require("base.stmt")
local tree = require("base.tree")

---The regions in which some move may choose by `resume`.
---@param plan Plan
---@return table<Node, boolean>
local function resumed_regions(plan)
  local is_resumed = { [plan.root] = plan.options.requests }
  local function resume(target, domain)
    is_resumed[target] = true
    for _, outer in ipairs(tree.upwards(target)) do
      is_resumed[outer] = is_resumed[outer] or outer.kind == "parallel" and outer.depth >= domain.depth
    end
  end
  for _, rule in ipairs(plan.rules) do
    for _, target in ipairs(rule.how == "resume" and rule.targets or {}) do
      resume(target, not rule.is_any and rule.domain or plan.root)
    end
  end
  for _, block in ipairs(blocks.of(plan)) do
    stmt.each(block, function(node)
      if node.tag == "request" and node.how == "resume" then
        resume(node.state, plan.root)
      end
    end)
  end
  for _, node in ipairs(plan.states) do
    is_resumed[node] = is_resumed[node] or is_resumed[node.parent]
  end
  return is_resumed
end

---@param plan Plan as lowering left it
---@return Remembered[]
return function(plan)
  local is_resumed = resumed_regions(plan)
  return list.filter(plan.memory, function(entry)
    return plan.histories[1] or entry.region.kind == "resumable" or is_resumed[entry.region]
  end)
end
