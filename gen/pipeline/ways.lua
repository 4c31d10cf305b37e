-- The runs that lead to a deadlock or to a `reachable`: whether the interpreter gets there too, and their scripts.

local goals = require("verify.goals")
local instances = require("model.instances")
local interp = require("interp")
local list = require("base.list")
local machine_model = require("model.machine")
local narration = require("explain.narration")
local phrase = require("explain.phrase")
local replayer = require("pipeline.replayer")
local text = require("syntax.text")
local trail = require("verify.trail")
local types = require("base.types")

local ways = {}

local MOST_NAMED, MOST_LINES = 12, 24 -- of the rows that wait in a deadlock, and of the steps that lead there

---An active state of some instance.
---@class ActiveState
---@field state State
---@field instance Interpreter
---@field party Party

---The active states of an instance and of all inside it.
---@param instance Interpreter
---@param counts fun(instance: Interpreter, member: Member?): boolean
---@param party? Party
---@param found? ActiveState[]
---@return ActiveState[] found
local function standings(instance, counts, party, found)
  party, found = party or instances.outermost(instance.machine), found or {}
  local states = counts(instance, party.member) and instance:active_states() or {}
  for _, state in ipairs(states) do
    local child = instance.activations[state].child --[[@as Interpreter]]
    found[#found + 1] = { state = state, instance = instance, party = party }
    found = child and standings(child, counts, instances.inside(party, state), found) or found
  end
  for _, member in ipairs(states[1] and instance.machine.members or {}) do
    for place, child in ipairs(instance.members[member]) do
      standings(child, counts, instances.inside(party, member, place - 1), found)
    end
  end
  return found
end

---@param state State
---@return Row[]
local function moves_of(state)
  return list.filter(machine_model.rows_of(state), function(row)
    return row.target
  end)
end

---@param instance Interpreter
---@return ActiveState[] those of machines that run, with a row that has a target
local function awaiting(instance)
  return list.filter(standings(instance, instance.is_running), function(standing)
    return moves_of(standing.state)[1]
  end)
end

---@param instance Interpreter
---@param member? Member
---@return boolean whether its invariants are checked
local function is_checked(instance, member)
  return member and member.is_spawned and instance:is_running()
    or not (member and member.is_spawned) and instance.result ~= types.results.faulted
end

---@param replaying Replayer
---@param reachable Invariant
---@return string? script
---@return Session? playing
local function to_reachable(replaying, reachable)
  local function has_arrived(playing)
    return not replayer.has_failed(playing)
      and list.find(standings(playing.instance, is_checked), function(standing)
        return list.index(standing.state.reachables, reachable) and interp.look(standing.instance, reachable.condition)
      end)
  end
  if not replaying:lead_to(has_arrived) then
    return nil
  end
  local script, playing = replaying:play()
  local form = list.index(replaying.machine.root.reachables, reachable) and "expect %s\n" or "// Now this is true: %s\n"
  return script .. form:format(reachable.text), playing
end

---The search has shown that no row can fire. That holds here too if each call went the same way.
---@param replaying Replayer
---@param translation Translation
---@return string? script
---@return Session? playing
local function to_deadlock(replaying, translation)
  local rows = 0
  replaying.groups = replaying:tidied(replaying.groups)
  local script, playing = replaying:play(function(happening)
    rows = rows + (narration.unwrapped(happening).what == "row" and 1 or 0)
  end)
  local waiting, steps, fired = awaiting(playing.instance), playing.steps, rows
  local numbers = list.map(waiting, function(standing)
    return translation.state_numbers[standing.state]
  end)
  for _, line in ipairs(list.join({ "tick" }, trail.plain_sends(translation), { "tick " .. types.u32.max })) do
    playing:perform(replaying.read(line))
  end
  playing.steps = steps
  local is_same = replaying.trail.is_faithful
    and table.concat(numbers, " ") == table.concat(replaying.trail.awaiting, " ")
  if not is_same or rows > fired or replayer.has_failed(playing) then
    return nil
  end
  local expectations = list.map(table.move(waiting, 1, MOST_NAMED, 1, {}), function(standing)
    local prefix, name = instances.prefix(standing.party), standing.state.name
    local can_be_named = prefix == "" or prefix and text.name(name) == name
    return can_be_named and standing.state.parent and ("expect in(%s%s)\n"):format(prefix, text.name(name)) or nil
  end)
  return script .. "// This is a deadlock: no row can fire again.\n" .. table.concat(expectations), playing
end

---@param replaying Replayer
---@param translation Translation
---@param goal integer
---@return Counterexample? way nil if the machine does not get there
function ways.replay(replaying, translation, goal)
  local script, playing
  if goal == goals.DEADLOCK then
    script, playing = to_deadlock(replaying, translation)
  else
    script, playing = to_reachable(replaying, translation.reachables[goal])
  end
  local is_stubbed = {}
  for _, group in ipairs(replaying.groups) do
    for _, command in ipairs(group) do
      is_stubbed[command.tag == "stub" and command.callee] = true
    end
  end
  return script and playing and { script = script, steps = playing.steps - 1, is_stubbed = is_stubbed }
end

---One script that plays the way to each `reachable` in turn, on a new instance.
---@param verdict Verdict
---@return string? script nil if none was reached
function ways.to_reachables(verdict)
  local translation, scripts, undoing = verdict.attempt.translation, {}, nil
  for goal, reachable in ipairs(translation.reachables) do
    local way = verdict.ways[goal]
    if way then
      local lines = list.join({ "", "// reachable " .. reachable.text }, undoing, { way.script })
      scripts[#scripts + 1] = table.concat(lines, "\n")
      undoing = list.join({ "init" }, trail.unstubbing(translation, way.is_stubbed))
    end
  end
  return scripts[1] and table.concat(scripts)
end

---Puts together the instances of a member that wait in the same state.
---@param waiting ActiveState[]
---@return { state: State, name: string? }[]
local function grouped(waiting)
  local groups, by_key = {}, {}
  for _, standing in ipairs(waiting) do
    local party = standing.party
    local key = ("%p %p %p"):format(standing.state, party.member and party.outer or party, party.member)
    groups[#groups + 1] = not by_key[key] and { state = standing.state, party = party } or nil
    by_key[key] = by_key[key] or groups[#groups]
    table.insert(by_key[key], party.index or 0)
  end
  return list.map(groups, function(group)
    local party = group.party
    local name = party.member and party.name:gsub("[^/]*$", instances.group_name(party.member, group), 1)
    return { state = group.state, name = name or party.outer and party.name }
  end)
end

---@param lines string[]
---@param most integer
---@param ending string says how many are left out
---@return string[]
local function cut_short(lines, most, ending)
  return lines[most + 1] and list.extend(table.move(lines, 1, most, 1, {}), { ending:format(#lines - most) }) or lines
end

---@param instance Interpreter in a deadlock
---@param steps string[] that led there
---@param report Report
function ways.report_deadlock(instance, steps, report)
  local groups, lines = grouped(awaiting(instance)), {}
  for _, group in ipairs(groups) do
    for _, row in ipairs(moves_of(group.state)) do
      local whose = group.name and ("(%s) "):format(group.name) or ""
      lines[#lines + 1] = ("      %s%s  [%s]"):format(whose, phrase.row_and_owner(row), phrase.place(row.span))
    end
  end
  local first = list.find(groups, function(group)
    return group.state.parent and not group.state.children[1]
  end) or groups[#groups]
  local where = list.join(
    first.name and { ", with " .. first.name },
    first.state.parent and { (" in '%s'"):format(first.state.name) }
  )
  local format = "the machine can deadlock: no row can fire again%s"
  local warning = report:add("deadlock", first.state.span, format, table.concat(where))
  warning.details = list.join(
    { "= rows that wait for ever:" },
    cut_short(lines, MOST_NAMED, "      (and %d more)"),
    cut_short(steps, MOST_LINES, "      (and %d more lines; 'detent run --explain' shows all)")
  )
end

return ways
