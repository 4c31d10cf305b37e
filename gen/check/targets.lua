-- Checks where rows, `initial` and histories lead.

local list = require("base.list")
local tree = require("base.tree")

local targets = {}

---@param state State
---@return State
local function real(state)
  return state.history and state.parent or state
end

---Finds states that are to be entered together, which only those in different regions can be.
---@param scope Scope
---@param names Name[]
---@return State[]
local function together(scope, names)
  local states = scope:find_all("state", names)
  if #states < 2 then
    return states
  end
  local ordered = list.map(states, real)
  table.sort(ordered, function(a, b)
    return a.index < b.index
  end)
  for index = 2, #ordered do
    local a, b = ordered[index - 1], ordered[index]
    if tree.contains(a, b) or tree.common_ancestor(a, b).kind ~= "parallel" then
      local format = "'%s' and '%s' cannot both be targets: they are not in different regions of a parallel state"
      scope:error("bad-targets", names[2].span, format, a.name, b.name)
      return {}
    end
  end
  return states
end

---Finds the states of an `initial` or of a history's default, which lie inside `owner`.
---@param scope Scope
---@param names Name[]
---@param owner State
---@return State[]
function targets.inside(scope, names, owner)
  return list.filter(together(scope, names), function(state)
    if state == owner or not tree.contains(owner, state) then
      scope:error("bad-initial", names[1].span, "'%s' is not inside '%s'", state.name, owner.name)
      return false
    end
    return true
  end)
end

---A push freezes whole states, so it has to start and end outside every parallel state.
---@param scope Scope
---@param row Row
---@param target Target
local function check_push(scope, row, target)
  local meeting = real(target.states[1])
  for _, state in ipairs(list.join(target.states, { not row.is_any and row.owner or nil })) do
    meeting = tree.common_ancestor(meeting, state)
  end
  local parallel = list.find(tree.upwards(meeting), function(state)
    return state.kind == "parallel" and not (row.is_any and state == meeting and not tree.contains(state, row.owner))
  end)
  if parallel then
    scope
      :error("push-in-parallel", target.span, "this push would suspend part of the parallel state '%s'", parallel.name)
      :help("push a state outside it, or use a plain move and 'history'")
  end
end

---@param scope Scope
---@param row Row
---@param node AstTarget
---@return Target
function targets.of_row(scope, row, node)
  local states = together(scope, node.names)
  local kind = (node.mode == "push" or node.mode == "return") and node.mode or "move"
  local target = { kind = kind, states = states, how = node.how, reenter = node.mode == "reenter", span = node.span }
  if node.how == "resume" and not node.mode and #states == 1 and states[1] == row.owner then
    target.kind = "keep"
  elseif node.how == "resume" then
    for _, state in ipairs(states) do
      if #state.children == 0 and not state.history then
        scope
          :error("resume-leaf", node.span, "'%s' has no states inside it to resume", state.name)
          :help("a leaf can be resumed only by its own row; drop 'resume'")
      end
    end
  end
  if kind == "push" and states[1] then
    check_push(scope, row, target)
  end
  return target
end

return targets
