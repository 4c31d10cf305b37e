-- Makes a situation that a script has begun to describe whole: the states around and inside those that it names, and
-- the machines that have to be running. So a script outlives a spec's new parents, children, regions and members.

local list = require("base.list")
local machine_model = require("model.machine")
local tree = require("base.tree")
local types = require("base.types")

local configurations = {}

local KINDS = "set elapsed fresh work running wait owed period clock fired answered ran"

---@param machine Machine
---@return Situation situation as after `init`
function configurations.blank(machine)
  local situation = { machine = machine, result = types.results.running, held = {} }
  for name in
    ("active stack params statuses memory histories deferred delayed requests outputs guests members"):gmatch("%S+")
  do
    situation[name] = {}
  end
  for kind in KINDS:gmatch("%S+") do
    situation.held[kind] = {}
  end
  for _, member in ipairs(machine.members) do
    situation.members[member] = {}
  end
  return situation
end

---Makes a state active, with those around it.
---@param active table<State, State|true>
---@param state State
---@return State? rival that is active in its place, or in that of one around it
function configurations.add(active, state)
  active[state] = active[state] or true
  for _, inner in ipairs(tree.upwards(state)) do
    local parent = inner.parent
    local rival = parent and active[parent]
    if rival and rival ~= true and rival ~= inner then
      return rival --[[@as State]]
    elseif parent then
      active[parent] = parent.kind == "parallel" or inner
    end
  end
end

---@param active table<State, State|true>
---@param chooser State a state or a history
local function follow_initial(active, chooser)
  for _, target in ipairs(chooser.initial and chooser.initial.states or {}) do
    configurations.add(active, target.history and target.parent or target)
    if target.history then
      follow_initial(active, target)
    end
  end
end

---Goes on from an active state to leaves, as `load` does.
---@param active table<State, State|true>
---@param state State
function configurations.descend(active, state)
  if active[state] == true and state.kind ~= "parallel" then
    follow_initial(active, state)
  end
  for place, child in ipairs(state.children) do
    if state.kind == "parallel" or active[state] == child or active[state] == true and place == 1 then
      configurations.add(active, child)
      configurations.descend(active, child)
    end
  end
end

---The copy that a history keeps. A region on the way back that remembers nothing goes on to its first states.
---@param history State
---@param children State[]
---@return table<State, State>?
function configurations.remembering(history, children)
  local owner, memory =
    history.parent, --[[@as State]]
    {}
  for _, child in ipairs(children) do
    for place, inner in ipairs(tree.contains(owner, child) and tree.upwards(child, owner) or {}) do
      memory[inner.parent] = place > 1 and memory[inner.parent] or inner
    end
  end
  local function fill(state)
    if state.children[1] and not memory[state] then
      local active = {}
      configurations.add(active, state)
      configurations.descend(active, state)
      memory[state] = active[state] ~= true and active[state] or state.children[1]
    end
    for _, child in ipairs(state.kind == "parallel" and state.children or { memory[state] }) do
      fill(child)
    end
  end
  if memory[owner] and history.history == "deep" then
    fill(owner)
  end
  return memory[owner] and memory
end

---@param situation Situation
---@param state State
---@return any
function configurations.is_live(situation, state)
  return situation.active[state] or list.find(situation.stack, function(entry)
    return entry.suspended[state]
  end)
end

---@param situation Situation
---@param has_started? boolean even if it names no active state
function configurations.complete(situation, has_started)
  local machine = situation.machine
  local is_sound = situation.result ~= types.results.faulted
  if is_sound and (has_started or situation.active[machine.root]) then
    configurations.add(situation.active, machine.root)
    configurations.descend(situation.active, machine.root)
  end
  for _, state in ipairs(machine_model.all_states(machine)) do
    local hosted = is_sound and state.work and state.work.machine
    local guest = hosted
      and configurations.is_live(situation, state)
      and (situation.guests[state] or configurations.blank(hosted))
    situation.guests[state] = guest or nil
    if guest then
      configurations.complete(guest, true)
    end
  end
  for _, member in ipairs(machine.members) do
    local instances = situation.members[member]
    local runs = situation.result == types.results.running and situation.active[machine.root] and not member.is_spawned
    for index = 0, member.count - 1 do
      instances[index] = instances[index] or runs and configurations.blank(member.machine) or nil
      if instances[index] then
        configurations.complete(instances[index], runs)
      end
    end
  end
end

---Whether this holds of the instance, or of any inside it.
---@param situation Situation
---@param matches fun(situation: Situation): boolean
---@return boolean
function configurations.has_any(situation, matches)
  for _, instances in pairs(list.with(situation.members, { situation.guests })) do
    for _, inner in pairs(instances) do
      if configurations.has_any(inner, matches) then
        return true
      end
    end
  end
  return matches(situation)
end

return configurations
