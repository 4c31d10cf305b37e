-- The fused steps of a rule taken from a known leaf: exits, action and entries, in a row.

local effects = require("plan.effects")
local expr = require("base.expr")
local list = require("base.list")
local paths = require("lower.paths")
local stmt = require("base.stmt")
local tree = require("base.tree")

local new = stmt.new

local steps = {}

---Answers `in(...)` for a known leaf, as far as its own region goes.
---@param condition Expr
---@param leaf Node
---@return Expr
function steps.specialise(condition, leaf)
  return expr.rewrite(condition, function(node)
    local is_known = node.tag == "active" and node.state.slot == leaf.slot
    return is_known and (tree.contains(node.state, leaf) and expr.TRUE or expr.FALSE) or nil
  end)
end

---@param nodes Node[]
---@param role string
---@return Stmt[]
function steps.run_each(nodes, role)
  return list.map(nodes, function(node)
    return node.procs[role] and new.run(node.procs[role])
  end)
end

---Drops each store of the active state that nothing can see before the next.
---@param plan Plan
---@param body Stmt[]
---@param leaf Node active at the start
---@return Stmt[]
function steps.elide_places(plan, body, leaf)
  local kept, stored, pending = {}, leaf, nil ---@type Stmt[], Node?, Stmt?
  local function flush()
    if pending and pending.state ~= stored then
      kept[#kept + 1], stored = pending, pending.state
    end
    pending = nil
  end
  for _, node in ipairs(body) do
    if node.tag == "place" then
      pending = node
    else
      if pending and (node.tag == "enter" or effects.of_block(plan, { node }).observes) then
        flush()
      end
      stored = node.tag ~= "suspend" and stored or nil
      kept[#kept + 1] = node
    end
  end
  flush()
  return kept
end

---@param domain Node
---@param target Node may be the domain itself, when the machine starts
---@param how? How
---@return Stmt[] body
---@return Node? leaf if it is known at build time
function steps.entries(domain, target, how)
  local deepest, is_leaf = paths.descend(target, how)
  local known, body = deepest.history and deepest.parent or deepest, {}
  for _, node in ipairs(paths.downwards(domain, known)) do
    body[#body + 1] = new.place(node)
    body[#body + 1] = node.procs.enter and new.run(node.procs.enter)
  end
  body[#body + 1] = not is_leaf and new.enter(known, { deepest.history and deepest }, how) or nil
  return body, is_leaf and deepest or nil
end

---@param plan Plan
---@param rule Rule
---@param leaf Node
---@return Stmt[] body
---@return Node? kept the innermost state that stays active throughout, if it is known
---@return Node? arrival the leaf afterwards, if it is known
function steps.of_rule(plan, rule, leaf)
  if rule.kind == "return" then
    return list.join(rule.notice, { new.unwind() }, rule.action, { new.wake() })
  elseif not rule.domain then
    return list.join(rule.notice, rule.action), leaf, leaf
  end
  local domain = tree.common_ancestor(rule.domain, leaf) --[[@as Node]]
  local body = list.join(rule.notice)
  if rule.kind == "push" then
    body[#body + 1] = new.suspend(domain, tree.child_toward(domain, rule.targets[1]))
  else
    for _, node in ipairs(tree.upwards(leaf, domain)) do
      body[#body + 1] = node.procs.exit and new.run(node.procs.exit)
      body[#body + 1] = new.place(node.parent)
    end
  end
  local entries, arrival = steps.entries(domain, rule.targets[1], rule.how)
  return steps.elide_places(plan, list.join(body, rule.action, entries), leaf), domain, arrival
end

return steps
