-- Questions about a hierarchy whose nodes are numbered in document order.

---@class TreeNode
---@field parent? TreeNode
---@field index integer place in document order; the root has 0
---@field last integer index of the last descendant, or its own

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

---The innermost node that contains both.
---@generic T
---@param a T
---@param b T
---@return T
function tree.common_ancestor(a, b)
  local node = a --[[@as any]]
  while not tree.contains(node, b) do
    node = node.parent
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
  while node.parent ~= outer do
    node = node.parent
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
