-- Works out at build time the state inside which a move happens.

local tree = require("base.tree")

local paths = {}

---@param node Node
---@return Node
local function outside_regions(node)
  while node.parent and node.kind == "parallel" do
    node = node.parent --[[@as Node]]
  end
  return node
end

---The state inside which a move happens. For an `any` row it is the innermost that could be.
---@param owner Node
---@param targets Node[]
---@param is_any boolean
---@param reenter? boolean
---@return Node
function paths.domain(owner, targets, is_any, reenter)
  local domain = is_any and targets[1].parent or reenter and owner.parent or owner
  for _, target in ipairs(targets) do
    domain = tree.common_ancestor(domain, target.parent --[[@as Node]])
  end
  return outside_regions(domain)
end

return paths
