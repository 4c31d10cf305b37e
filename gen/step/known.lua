-- The hierarchy, for states that are known at build time: tests fold, and walks become straight code.

local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local tree = require("base.tree")
local types = require("base.types")

---What is known of the active states where a piece of the step runs.
---@class Known
---@field node Node it is active
---@field is_innermost? boolean no state inside it, in its own slot, has a part in what is being done
---@field has_no_exits? boolean no state inside it has anything to do when it is left
---@field is_midway? boolean a move may be under way, so a parallel state's regions need not all be active

---Some of a machine's states, with the parallel states around them and their regions, as a tree of their own.
---@class Outline
---@field step Step
---@field nodes Node[] in document order, without the root
---@field has table<Node, boolean> the states that were asked for
---@field inside table<Node, Node[]>
---@field above table<Node, Node>
---@field depth integer
local Outline = {}
Outline.__index = Outline

local known = {}

local NONE = {}

---Tests at run time whether a state is active.
---@param step Step
---@param node Node
---@return Expr
function known.test(step, node)
  if not node.children[1] then
    return expr.new.active(types.bool, node)
  end
  local test = step:once("test", node, function()
    local innermost, last = step:active(node.slot), step.plan.states[node.last]
    local is_inside = ir.all(node.index > 1 and ir.ge(innermost, step:state(node)), ir.le(innermost, step:state(last)))
    local fields = { name = "in_" .. node.name, type = types.bool, tests = node, body = ir.answer(is_inside) }
    fields.is_query, fields.is_inline, fields.rank = true, true, node.index
    return step:procedure(fields)
  end)
  return ir.call(test)
end

---Whether a state is active, outside a move.
---@param step Step
---@param node Node
---@param given Known
---@return Expr
function known.is_active(step, node, given)
  local common = tree.common_ancestor(node, given.node)
  if common == node or node.parent == common and common.kind == "parallel" and not given.is_midway then
    return expr.TRUE
  end
  return common ~= given.node and common.kind ~= "parallel" and expr.FALSE or known.test(step, node)
end

---Answers each `in(...)` of a lowered condition, as far as is known.
---@param step Step
---@param condition Expr
---@param given Known
---@return Expr
function known.fold(step, condition, given)
  return expr.rewrite(condition, function(node)
    local answer = node.tag == "active" and known.is_active(step, node.state, given)
    return answer and answer.tag == "const" and answer or nil
  end)
end

---@param step Step
---@param nodes Node[]
---@return Outline
function known.outline(step, nodes)
  local root = step.plan.root
  local self = { step = step, nodes = {}, has = {}, inside = {}, above = {}, depth = 0 }
  local is_listed = { [root] = true }
  local function add(node)
    while not is_listed[node] do
      self.nodes[#self.nodes + 1], is_listed[node] = node, true
      node = node.fork and (node.parent == node.fork and node.fork or tree.child_toward(node.fork, node)) or root
    end
  end
  for _, node in ipairs(nodes) do
    self.has[node] = true
    add(node)
  end
  table.sort(self.nodes, function(a, b)
    return a.index < b.index
  end)
  local open = { root }
  for _, node in ipairs(self.nodes) do
    while open[#open].last < node.index do
      open[#open] = nil
    end
    local above = open[#open]
    self.above[node], self.inside[above] = above, self.inside[above] or {}
    table.insert(self.inside[above], node)
    open[#open + 1] = node
    self.depth = math.max(self.depth, #open - 1)
  end
  return setmetatable(self, Outline)
end

---@param nodes Node[] in document order
---@param index integer
---@return integer place of the last that does not come after `index`; 0 if there is none
local function place_of(nodes, index)
  local low, high = 0, #nodes
  while low < high do
    local middle = (low + high + 1) // 2
    if nodes[middle].index <= index then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---The innermost of its states, or the root, that holds `node`.
---@param node Node
---@return Node
function Outline:around(node)
  local found = self.nodes[place_of(self.nodes, node.index)] or self.step.plan.root
  while not tree.contains(found, node) do
    found = self.above[found]
  end
  return found
end

---Adds its states inside `node` to a list, unless that would grow too long.
---@param node Node
---@param found Node[]
---@param most integer
---@return boolean
function Outline:gather(node, found, most)
  local first, last = place_of(self.nodes, node.index) + 1, place_of(self.nodes, node.last)
  return #found + last - first < most and table.move(self.nodes, first, last, #found + 1, found) ~= nil
end

---Whether it has states in the regions of a parallel state that follow the first.
---@param fork Node
---@return boolean
function Outline:is_beside(fork)
  return place_of(self.nodes, fork.last) > place_of(self.nodes, fork.children[1].last)
end

---Whether any of the states that were asked for may be active.
---@param given Known
---@return boolean
function Outline:meets(given)
  local node, around = given.node, self:around(given.node)
  local later = self.nodes[place_of(self.nodes, node.index) + 1]
  return around.parent ~= nil
    or self.has[around]
    or around.kind == "parallel" and self.nodes[1] ~= nil
    or not given.is_innermost and later ~= nil and later.index <= node.last
end

---Its next states inside an active one that may be active too.
---@param node Node
---@param given Known
---@return Node[]
function Outline:next_inside(node, given)
  local inside, there = self.inside[node] or NONE, given.node
  if not inside[1] or node.kind == "parallel" or not tree.contains(node, there) then
    return inside
  end
  local before = inside[place_of(inside, there.index)]
  if before and tree.contains(before, there) then
    return { before }
  end
  return given.is_innermost and NONE
    or table.move(inside, place_of(inside, there.index) + 1, place_of(inside, there.last), 1, {})
end

---Whether a state is a parallel one that only leads to states which have tests of their own.
---@param node Node
---@return boolean
function Outline:is_passage(node)
  return node.kind == "parallel"
    and not self.has[node]
    and not list.find(self.inside[node], function(region)
      return self.has[region] or region.kind == "parallel"
    end)
end

---Runs a block for each of its next states inside an active one that is active too.
---@param node Node
---@param given Known
---@param body fun(inner: Node): any
---@param tests_forks? boolean the blocks rely on the parallel states being active
---@return Stmt[]
function Outline:each_inside(node, given, body, tests_forks)
  local inside = self:next_inside(node, given)
  if not inside[1] or node.kind ~= "parallel" and tree.contains(inside[1], given.node) then
    return inside[1] and ir.block(body(inside[1])) or NONE
  end
  local ranges = list.map(inside, function(inner)
    local is_sure = node.kind == "parallel" and not given.is_midway or tree.contains(inner, given.node)
    -- A region that only leads to other states leaves the tests to them.
    is_sure = is_sure or node.kind == "parallel" and inner.kind ~= "parallel" and not self.has[inner]
    is_sure = is_sure or not (tests_forks or inside[2]) and self:is_passage(inner)
    local block = ir.block(body(inner))
    return block[1]
      and { first = self.step:state(inner), test = is_sure and expr.TRUE or known.test(self.step, inner), body = block }
  end)
  if node.kind ~= "parallel" then
    return ir.search(self.step:active(node.slot), ranges, false, self.step.longest_chain)
  end
  return ir.block(list.map(ranges, function(range)
    return ir.when(range.test, range.body)
  end))
end

return known
