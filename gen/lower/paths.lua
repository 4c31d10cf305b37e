-- Works out at build time which states a move leaves and enters.

local list = require("base.list")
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

---Follows initial states from `target` down, for as long as the way does not depend on the running machine.
---@param target Node
---@param how? How
---@return Node deepest
---@return boolean is_leaf
function paths.descend(target, how)
  local node, way, passed = target, how or "default", {} ---@type any, string, table[]
  while node.children[1] do
    local known = node.descents and node.descents[way]
    local initial = node.initial[1]
    local restarts = node.kind ~= "parallel" and (how == "restart" or not how and node.kind == "plain")
    if not restarts or node.procs.initial or node.initial[2] or initial and initial.history then
      break
    end
    passed[#passed + 1] = node
    node = known or initial or node.children[1]
  end
  -- Without this, each row of a deep machine would walk the whole way down again.
  for _, above in ipairs(passed) do
    above.descents = above.descents or {}
    above.descents[way] = node
  end
  return node, not node.history and not node.children[1]
end

---The states below `domain` down to `inner`, outermost first.
---@param domain Node
---@param inner Node
---@return Node[]
function paths.downwards(domain, inner)
  return list.reversed(tree.upwards(inner, domain))
end

return paths
