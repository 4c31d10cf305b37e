-- Searches a small machine exhaustively with the interpreter, sharing nothing with the verifier but the model.

local domain = require("base.domain")
local instance = require("interp.instance")
local interp = require("interp")
local invariants = require("interp.invariants")
local list = require("base.list")
local machine_model = require("model.machine")
local types = require("base.types")
local value = require("base.value")

local TICKS, LONG_AGO = { 0, 1, 2, 3, 4, 9 }, 9
local FRACTIONS = { 0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.9999 }
-- What an instance holds that no later call depends on.
local UNSEEN = list.words("environment machine locals last_row cause touched work_ended random seen dt")
local TIMES = list.words("elapsed clock child_time")

local function number_parts(subject, numbers)
  if type(subject) == "table" and not numbers[subject] then
    numbers.count = numbers.count + 1
    numbers[subject] = numbers.count
    for key, held in pairs(subject) do
      number_parts(key ~= "scope" and key ~= "span" and held, numbers)
    end
  end
  return numbers
end

local function copy(subject, of_model)
  if type(subject) ~= "table" or of_model[subject] then
    return subject
  end
  local made = {}
  for key, held in pairs(subject) do
    made[key] = key == "environment" and held or copy(held, of_model)
  end
  return setmetatable(made, getmetatable(subject))
end

local function describe(subject, of_model)
  if type(subject) ~= "table" or of_model[subject] then
    return math.type(subject) == "float" and ("%a"):format(subject) or tostring(subject)
  end
  local parts = {}
  for key, held in pairs(subject) do
    if not UNSEEN[key] then
      parts[#parts + 1] = tostring(key) .. "=" .. describe(TIMES[key] and math.min(held, LONG_AGO) or held, of_model)
    end
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

--- Drops what is left of states that are neither active nor suspended, the arguments of past events, and outputs.
local function sweep(machine)
  local function is_live(state)
    return machine.active[state]
      or list.find(machine.stack, function(frame)
        return frame.suspended[state]
      end)
  end
  for state, activation in pairs(machine.activations) do
    machine.activations[state] = is_live(state) and activation or nil
    if activation.child then
      sweep(activation.child)
    end
  end
  for _, children in pairs(machine.members) do
    for _, child in ipairs(children) do
      sweep(child)
    end
  end
  machine:take_outputs()
  for holder in pairs(machine.values) do
    if not holder.initial then
      machine.values[holder] = nil
    elseif not (is_live(holder.owner) or holder.outlives_state or not holder.owner.parent) then
      machine.values[holder] = value.zero(holder.type)
    end
  end
end

--- Runs `step` once for each combination of what it asks `choose` for.
local function each_way(step)
  local choices = {}
  repeat
    local depth = 0
    local goes_on = step(function(options)
      depth = depth + 1
      choices[depth] = choices[depth] or { taken = 1, count = #options }
      return options[choices[depth].taken]
    end)
    while choices[1] and choices[#choices].taken == choices[#choices].count do
      choices[#choices] = nil
    end
    if choices[1] then
      choices[#choices].taken = choices[#choices].taken + 1
    end
  until not (choices[1] and goes_on)
end

local FEW_VALUES = { bool = { false, true }, str = { false, "a", "b", "c" }, int = { 0, 1, 3 }, float = { 0.0, 2.5 } }

--- Whether only some of the values of the latest machine's inputs have been tried.
local has_sampled

local function members(subject)
  local found, type = {}, subject.type
  if type == types.result and not subject.domain then
    return { types.results.running, types.results.success, types.results.failure }
  end
  for _, interval in ipairs(subject.domain or type.kind == "enum" and domain.of_enum(type) or {}) do
    found[#found + 1] = interval.low
    for step = 1, (type.kind == "int" or type.kind == "enum") and interval.high - interval.low or 0 do
      found[#found + 1] = interval.low + step
    end
  end
  has_sampled = has_sampled or found[1] == nil and types.is_number(type)
  return found[1] ~= nil and found or FEW_VALUES[type.kind] or { false }
end

--- A value from outside. Each pointer to a struct gets one of its own, and those inside that are null.
local function any_value(subject, choose, is_pointed_to)
  local type, parts = subject.type, {}
  if type.target then
    has_sampled = true
    local is_set = not is_pointed_to and (subject.is_lent or choose({ true, false }))
    return is_set and { type = type.target, value = any_value({ type = type.target }, choose, true) }
  elseif not type.is_data then
    return choose(members(subject))
  end
  for place = 1, type.count or #type.fields do
    parts[place] = any_value({ type = types.part(type, place) }, choose, is_pointed_to)
  end
  return parts
end

local function write_variables(running, choose)
  for _, var in ipairs(running.machine.root.vars) do
    if var.is_host and choose({ true, false }) then
      running.values[var] = any_value(var, choose)
    end
  end
  for _, member in ipairs(running.machine.members) do
    for _, child in ipairs(running.members[member]) do
      write_variables(child, choose)
    end
  end
end

--- Visits the active states of the machine and of all inside it, as far as `counts` lets it in.
local function each_active(running, counts, visit, member)
  local states = counts(running, member) and running:active_states() or {}
  for _, state in ipairs(states) do
    visit(state, running)
    if running.activations[state].child then
      each_active(running.activations[state].child, counts, visit)
    end
  end
  for _, own in ipairs(states[1] and running.machine.members or {}) do
    for _, child in ipairs(running.members[own]) do
      each_active(child, counts, visit, own)
    end
  end
end

local function is_looked_at(running, member)
  return running:is_running() or running.result ~= types.results.faulted and not (member and member.is_spawned)
end

--- Answers the states of the machines that run, and whether one of them has a row with a target.
local function position(running)
  local names, awaits = {}, false
  each_active(running, running.is_running, function(state)
    names[#names + 1] = tostring(state)
    for _, row in ipairs(machine_model.rows_of(state)) do
      awaits = awaits or row.target ~= nil
    end
  end)
  return table.concat(names), awaits
end

--- Whether some rest that awaits has no way to a call in which something happens.
local function has_deadlock(rests)
  local live = list.filter(rests, function(rest)
    return rest.is_live or not rest.is_explored
  end)
  local is_listed = list.places(live)
  for _, rest in ipairs(live) do
    for earlier in pairs(rest.led_to_by) do
      live[#live + 1], is_listed[earlier] = not is_listed[earlier] and earlier or nil, true
    end
  end
  return list.find(rests, function(rest)
    return rest.awaits and not is_listed[rest]
  end) ~= nil
end

--- The host points these at structs of its own before the start, since the spec never assigns them.
local function lent_pointers(machine)
  local is_assigned = {}
  machine_model.each_stmt(machine, function(node)
    is_assigned[node.var or false] = true
  end)
  return list.filter(machine.root.vars, function(var)
    return var.type.target and not (var.is_host or is_assigned[var])
  end)
end

local function any_call(running, choose, ticks)
  local machine = running.machine
  local kind = choose({ "events", "inputs", "statuses", "authorities", "tick" })
  local subject = machine[kind] and choose(machine[kind][1] and machine[kind] or { false })
  write_variables(running, choose)
  if kind == "tick" then
    running:tick(choose(ticks or TICKS))
  elseif kind == "events" and subject and not subject.route then
    local args = {}
    for index, param in ipairs(subject.params) do
      args[index] = any_value(param, choose)
    end
    running:send(subject, args)
  elseif kind == "inputs" and subject then
    running:input(subject)
  elseif kind == "statuses" and subject and subject.is_host then
    running:set_status(subject, choose({ true, false }))
  else
    running.authority = kind == "authorities" and subject or running.authority
    return false
  end
  return true
end

local function start(running, choose)
  running.authority = running.authority and choose(running.machine.authorities)
  write_variables(running, choose)
  for _, var in ipairs(lent_pointers(running.machine)) do
    running.values[var] = any_value({ type = var.type, is_lent = true }, choose)
  end
  for _, status in ipairs(running.machine.statuses) do
    if status.is_host and choose({ false, true }) then
      running:set_status(status, true)
    end
  end
  running:start()
  return true
end

--- Answers the states that are `entered`, the texts of the invariants that are `broken`, whether the machine `faults`,
--- the `last` new instance that a checked call led to, whether it surely `deadlocks`, each `reachable` that is
--- `reached` by its place in the text, and whether the search `is_complete` within so many calls.
return function(machine, most_calls, ticks)
  local found, choose = { entered = {}, broken = {}, reached = {}, is_complete = true }, nil
  local rests, has_fired = { { led_to_by = {} } }, false
  local of_model, seen, draw = number_parts(machine, { count = 0 }), {}, instance.methods.draw
  local waiting = {
    interp.new(machine, {
      call = function(_, callee)
        return any_value(callee, choose)
      end,
      observe = function(happening)
        while happening.happening do
          happening = happening.happening
        end
        has_fired = has_fired or happening.what == "row"
        found.entered[happening.what == "enter" and happening.state] = true
      end,
    }),
  }
  function instance.methods.draw()
    return math.floor(choose(FRACTIONS) * 2 ^ 32)
  end
  for index, from in ipairs(waiting) do
    each_way(function(chooser)
      local running = copy(from, of_model)
      choose, most_calls, has_fired = chooser, most_calls - 1, false
      local is_checked = (index == 1 and start or any_call)(running, choose, ticks)
      found.faults = found.faults or running.result == types.results.faulted
      for _, breach in ipairs(is_checked and invariants.broken(running) or {}) do
        found.broken[breach.invariant.text] = true
      end
      each_active(running, is_looked_at, function(state, whose)
        for _, reachable in ipairs(is_checked and state.reachables or {}) do
          found.reached[reachable.span.from] = found.reached[reachable.span.from]
            or interp.look(whose, reachable.condition)
        end
      end)
      sweep(running)
      local key, place, awaits = describe(running, of_model), position(running)
      if not seen[key] then
        seen[key] = { place = place, awaits = awaits, led_to_by = {} }
        waiting[#waiting + 1], rests[#rests + 1], found.last = running, seen[key], is_checked and running or found.last
      end
      rests[index].is_live = rests[index].is_live or has_fired or place ~= rests[index].place
      seen[key].led_to_by[rests[index]] = true
      return most_calls > 0 and not found.faults
    end)
    if most_calls <= 0 or found.faults then
      found.is_complete = false
      break
    end
    rests[index].is_explored = true
  end
  found.deadlocks = not has_sampled and has_deadlock(rests)
  instance.methods.draw, found.is_complete, has_sampled = draw, found.is_complete and not has_sampled, false
  return found
end
