-- Questions about a hierarchy whose nodes are numbered in document order.

---@class TreeNode
---@field parent? TreeNode
---@field index integer place in document order; the root has 0
---@field last integer index of the last descendant, or its own
---@field depth integer
---@field leap? TreeNode see `leap`

local tree = {}

---Whether `inner` is `outer` or lies inside it. A history counts as lying inside its parent.
---@param outer any
---@param inner any
---@return boolean
function tree.contains(outer, inner)
  if outer.history then
    return outer == inner
  end
  local index = inner.history and inner.parent.index or inner.index
  return outer.index <= index and index <= outer.last
end

---An ancestor, chosen so that leaps and single steps reach any other in logarithmic time (skew-binary jumps).
---@param node any not a history
---@return any
local function leap(node)
  if not node.leap then
    local parent = node.parent
    local near = parent and leap(parent)
    local is_even = near and parent.depth - near.depth == near.depth - near.leap.depth
    node.leap = is_even and near.leap or parent or node
  end
  return node.leap
end

---The innermost node that contains both.
---@generic T
---@param a T
---@param b T
---@return T
function tree.common_ancestor(a, b)
  local node = a --[[@as any]]
  while not tree.contains(node, b) do
    node = not node.history and not tree.contains(leap(node), b) and node.leap or node.parent
  end
  return node
end

---The child of `outer` that contains `inner`.
---@generic T
---@param outer T
---@param inner T
---@return T
function tree.child_toward(outer, inner)
  local node = inner --[[@as any]]
  local depth = (outer --[[@as any]]).depth
  while node.parent ~= outer do
    node = not node.history and leap(node).depth > depth and node.leap or node.parent
  end
  return node
end

---The nodes from `inner` upwards, stopping before `outer`; without `outer`, the root is the last.
---@generic T
---@param inner T
---@param outer? T
---@return T[]
function tree.upwards(inner, outer)
  local nodes = {}
  local node = inner --[[@as any]]
  while node ~= outer do
    nodes[#nodes + 1] = node
    node = node.parent
  end
  return nodes
end

return tree
