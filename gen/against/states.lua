-- The edits to the hierarchy that an old save may not survive.

local catalogue = require("c.snapshot.catalogue")
local comparison = require("against.comparison")
local list = require("base.list")
local plans = require("ir.plan")
local tree = require("base.tree")

---@param self Comparison
---@param has_fields table<Node, any>
local function match_states(self, has_fields)
  local old = self.old.plan
  local lost, is_pushed = self:match(catalogue.STATES, old.states), plans.pushed_branches(old)
  local heirs = self:guess(lost, self.new.plan.states, {
    function(node)
      local child = node.children[1] and self:now(node.children[1])
      return child and (self.predecessor[child] and child) or not child and self:now(node.parent)
    end,
    function(node)
      return ("%d %d"):format(node.depth, #node.children)
    end,
  })
  for _, trigger in ipairs(old.completions) do
    is_pushed[trigger.state] = true -- its waiting completion names it too
  end
  for _, node in ipairs(lost) do
    if not node.children[1] or has_fields[node] or is_pushed[node] or old.uses.requests then
      self:gone(self.refuses, ("in the state '%s', which is gone"):format(node.name), node, heirs[node])
    elseif node.memory or node.parent.memory then
      local message = ("what is remembered of the state '%s', which is gone"):format(node.name)
      self:gone(self.loses, message, node, heirs[node])
    end
  end
end

---@param node Node
---@param counterpart table<Node, Node>
---@return Node ancestor the nearest that is in both versions
local function lasting_parent(node, counterpart)
  repeat
    node = node.parent --[[@as Node]]
  until counterpart[node]
  return node
end

---@param self Comparison
---@param node Node of the old version, which the new one has too
---@param has_fields table<Node, any>
local function check_place(self, node, has_fields)
  local now, parent = self.successor[node], lasting_parent(node, self.successor)
  if now.final ~= node.final then
    local change = not node.final and "has become final" or now.final and "has another result" or "is no longer final"
    self:refuses(now.span, "in '%s', which %s", now.name, change):note(node.span, "it was here")
  end
  local has_moved = self.successor[parent] ~= lasting_parent(now, self.predecessor)
  if self.old.plan.uses.push and (has_moved or self.predecessor[now] ~= node) then
    self:refuses(now.span, "if a push had involved '%s', which has moved", now.name)
  end
  while has_moved and not tree.contains(self.successor[parent], now) do
    if parent.memory then
      self:refuses(now.span, "if '%s' remembered '%s', which has left it", parent.name, now.name)
    elseif has_fields[parent] then
      self:loses(now.span, "the variables and timers of '%s' while in '%s', which has left it", parent.name, now.name)
    end
    parent = lasting_parent(parent, self.successor)
  end
end

---The regions of an old parallel state must still be able to be active together.
---@param self Comparison
---@param fork Node
local function check_regions(self, fork)
  local came_from = {}
  for _, region in ipairs(fork.children) do
    local top
    for index = region.index, region.last do
      local node = self.old.plan.states[index]
      local now = not node.children[1] and self.successor[node]
      top = now and (top and tree.common_ancestor(top, now) or now) or top
    end
    local node, below = top, top
    while node and not came_from[node] do
      came_from[node], node, below = below, node.parent, node
    end
    if node and (node.kind ~= "parallel" or node == top or came_from[node] == node) then
      self:refuses(top.span, "in '%s', whose regions can no longer be active together", fork.name)
      return
    end
  end
end

---@param self Comparison
local function check_pushes(self)
  local was_pushed, is_pushed = plans.pushed_branches(self.old.plan), plans.pushed_branches(self.new.plan)
  for _, node in ipairs(self.old.plan.states) do
    local now = was_pushed[node] and self.successor[node]
    local branch = now
    while branch and not is_pushed[branch] and not self.predecessor[branch.parent] do
      branch = branch.parent
    end
    if now and (not is_pushed[branch] or branch.fork and not node.fork) then
      self:refuses(now.span, "if '%s' was pushed, which it can no longer be", now.name)
    end
  end
end

---The states that a loaded machine may be in although the saved one was not.
---@param self Comparison
---@return table<Node, boolean>
local function gained_states(self)
  local is_live, is_gained, is_open = {}, {}, {}
  for _, node in ipairs(self.old.plan.states) do
    local now = self.successor[node]
    if now and not node.children[1] then
      is_open[now] = true
    end
    local parent = self.successor[lasting_parent(node, self.successor)]
    while now and now.parent and not (tree.contains(now, parent) and now ~= self.successor[node]) do
      is_live[now], is_gained[now] = true, is_gained[now] or now ~= self.successor[node]
      now = now.parent
    end
  end
  is_live[self.new.plan.root] = true
  for _, node in ipairs(plans.nodes(self.new.plan)) do
    local was, targets = self.predecessor[node], {}
    if node.kind == "parallel" and is_live[node] then
      targets = list.filter(node.children, function(region)
        local before = self.predecessor[region]
        return is_open[node] or is_gained[node] or not (before and before.parent == was and was.kind == "parallel")
      end)
    elseif is_open[node] then
      targets = list.join(plans.initial_states(node), { not node.initial[1] and node.children[1] or nil })
    end
    for _, target in ipairs(targets) do
      for _, inner in ipairs(tree.upwards(target, node)) do
        is_live[inner], is_gained[inner], is_open[inner] = true, true, true
      end
    end
  end
  return is_gained
end

---A hosted machine cannot begin without its `start`.
---@param self Comparison
local function check_new_guests(self)
  local had_guest, is_gained = {}, self.new.plan.hosted[1] and gained_states(self)
  for _, field in ipairs(self.old.plan.hosted) do
    had_guest[field.owner] = true
  end
  local lacked_guest = {}
  for _, node in ipairs(plans.nodes(self.old.plan)) do
    lacked_guest[self:now(node)] = lacked_guest[self:now(node)] or not had_guest[node]
  end
  for _, field in ipairs(self.new.plan.hosted) do
    local host = field.owner --[[@as Node]]
    if lacked_guest[host] or is_gained[host] then
      self:refuses(host.span, "if %s had to start the machine '%s'", comparison.title(host), field.hosted.name)
    end
  end
end

---@param self Comparison
return function(self)
  local has_fields = list.places(self.old.saved.parents)
  match_states(self, has_fields)
  for _, node in ipairs(plans.nodes(self.old.plan)) do
    if node.parent and self.successor[node] then
      check_place(self, node, has_fields)
    end
    if node.kind == "parallel" then
      check_regions(self, node)
    end
  end
  check_pushes(self)
  check_new_guests(self)
end
