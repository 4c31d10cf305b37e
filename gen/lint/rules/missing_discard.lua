-- A move that discards a suspended state whose `exit` then never runs, with no `discard` in its place.

local list = require("base.list")
local survey = require("lint.survey")
local tree = require("base.tree")

---@param state State
---@return State|false
local function if_careless(state)
  return state.exit[1] ~= nil and not state.has_discard and state
end

---Makes a function that finds a move which leaves a branch.
---@return fun(branch: State): Row|false|nil
local function leavers()
  local widest, from_above
  local moves = survey.memo(function(state)
    return list.filter(list.join(state.any_rows, state.rows), function(row)
      return row.target and row.target.kind == "move"
    end)
  end)
  widest = survey.memo(function(state)
    local best
    local function consider(move)
      best = move and (not best or move.depth < best.depth) and move or best
    end
    for _, row in ipairs(moves(state)) do
      consider({ row = row, depth = survey.domain(row).depth })
    end
    for _, child in ipairs(state.children) do
      consider(widest(child))
    end
    return best
  end)
  from_above = survey.memo(function(state)
    return list.find(moves(state), function(row)
      return not survey.awaits_finals(row)
    end) or state.parent and from_above(state.parent)
  end)
  return function(branch)
    local inner, outer = widest(branch), from_above(branch.parent)
    local target = outer and outer.is_any and outer.target.states[1]
    return inner and inner.depth < branch.depth and inner.row
      or not (target and tree.contains(branch, target)) and outer
  end
end

---@param facts Survey
---@param judge Judge
local function check(facts, judge)
  local leaver = leavers()
  local below, above
  local careless_children = survey.memo(function(state)
    return list.filter(state.children, below)
  end)
  below = survey.memo(function(state)
    local child = careless_children(state)[1]
    return if_careless(state) or child and below(child)
  end)
  above = survey.memo(function(state)
    return if_careless(state) or state.parent and above(state.parent)
  end)

  local function suspended_by(push, branch)
    local owner = push.owner
    if owner == branch.parent then
      local other = list.find(careless_children(owner), function(child)
        return child ~= branch
      end)
      return other and below(other)
    end
    local state = not tree.contains(branch, owner) and (below(owner) or above(owner))
    return state and state.depth >= branch.depth and state
  end

  for _, push in ipairs(facts.machine.rows) do
    local branch = push.target and push.target.kind == "push" and survey.pushed_branch(push)
    local state = branch and not branch.history and suspended_by(push, branch)
    local move = state and leaver(branch --[[@as State]])
    if state and move then
      judge(move.target.span, state, {
        message = ("this move may discard the suspended '%s', whose 'exit' then does not run"):format(state.name),
        fix = ("give '%s' a 'discard' block, even an empty one, or leave with '-> return'"):format(state.name),
        note = { span = push.target.span, message = "it is suspended here" },
      })
    end
  end
end

---@type LintRule
local rule = { check = check }

return rule
