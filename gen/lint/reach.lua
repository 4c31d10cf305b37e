-- The states that can become active if any row may fire. Where in doubt, a state counts as reached.

local machine_model = require("model.machine")

local HOWS = { "own", "restart", "resume", "utilize", "randomize" } -- "own": each region chooses by its kind

---@param root State
---@return table<State, boolean>
local function explore(root)
  local reached, queue, marks = {}, {}, {}
  local function once(step, state, how)
    marks[step] = marks[step] or {}
    local seen = marks[step][how] or {}
    marks[step][how] = seen
    if not seen[state] then
      seen[state], queue[#queue + 1] = true, { step, state, how }
    end
  end
  local activate, choose, recall, climb, spread

  local function aim(targets, how)
    for _, target in ipairs(targets) do
      once(climb, target, how)
      once(choose, target, how)
    end
  end

  function activate(state)
    reached[state] = true
    for _, row in ipairs(machine_model.rows_of(state)) do
      if row.target and row.target.kind ~= "keep" then
        aim(row.target.states, row.target.how or "own")
      end
    end
    for _, how in ipairs(HOWS) do
      if marks[recall] and marks[recall][how] and marks[recall][how][state.parent] then
        once(choose, state, how)
      end
    end
  end

  -- Enters a state that is not on the way to a target.
  function choose(state, how)
    local way = how == "own" and machine_model.HOW_OF_KIND[state.kind] or how
    if state.history then
      aim(state.initial.states, how)
      once(recall, state.parent, how)
      return (not state.initial.states[1] or state.parent.kind == "parallel") and once(choose, state.parent, how)
    end
    once(activate, state, "own")
    if state.kind == "parallel" or way == "utilize" or way == "randomize" then
      return once(spread, state, how)
    elseif way == "resume" then
      once(recall, state, how)
    end
    aim(state.initial and state.initial.states or { state.children[1] }, how)
  end

  function spread(state, how)
    for _, child in ipairs(state.children) do
      once(choose, child, how)
    end
  end

  -- A child that has been active is entered again, and this time it makes its own choice.
  function recall(state, how)
    for _, child in ipairs(state.children) do
      if reached[child] then
        once(choose, child, how)
      end
    end
  end

  -- Enters the states on the way to a target, and the regions beside them.
  function climb(state, how)
    local parent = state.parent
    if parent then
      once(activate, parent, "own")
      once(climb, parent, how)
      if parent.kind == "parallel" then
        once(spread, parent, how)
      end
    end
  end

  once(choose, root, "own")
  while queue[1] do
    local step, state, how = table.unpack(table.remove(queue))
    step(state, how)
  end
  return reached
end

---@param facts Survey of a machine that takes no requests
---@return table<State, boolean>
return function(facts)
  facts.reached = facts.reached or explore(facts.machine.root)
  return facts.reached
end
