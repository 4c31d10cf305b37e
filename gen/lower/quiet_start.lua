-- Whether a member's start does no more than `load` does for the states that a spec has gained.

local expr = require("base.expr")
local list = require("base.list")
local tree = require("base.tree")

---@param state State
---@param node Node
---@return boolean
local function is_entered_quietly(state, node)
  local has_actions = state.enter[1] or state.initial and state.initial.action[1]
  local chooses = state.kind == "utilitarian" or state.kind == "random"
  return not (has_actions or chooses or state.final)
    and not list.find(node.fields, function(field)
      return field.hosted or field.initial and not expr.is_pure(field.initial)
    end)
end

---@param machine Machine
---@param plan Plan
---@return boolean
local function begins_quietly(machine, plan)
  local entered, way_on = { machine.root }, {}
  for _, state in ipairs(entered) do
    if not is_entered_quietly(state, state.parent and plan.states[state.index] or plan.root) then
      return false
    end
    for _, target in ipairs(not way_on[state] and state.initial and state.initial.states or {}) do
      if target.history then
        return false
      end
      for _, inner in ipairs(tree.upwards(target, state)) do
        way_on[inner.parent] = inner
      end
    end
    list.extend(entered, state.kind == "parallel" and state.children or { way_on[state] or state.children[1] })
  end
  return not list.find(plan.members, function(member)
    return not (member.is_spawned or member.starts_quietly)
  end)
end

---@param member Member
---@param lowered PlanMember with its bindings
---@return boolean
return function(member, lowered)
  return not member.is_spawned
    and not list.find(lowered.bindings, function(binding)
      return not expr.is_pure(binding.value)
    end)
    and begins_quietly(member.machine, lowered.plan)
end
