-- The hierarchy of a random machine, and the items and rows of its states.

local code = require("random.code")
local list = require("base.list")

local states = {}

local function contains(outer, inner)
  return inner ~= nil and (outer == inner or contains(outer, inner.parent))
end

local function kind_for(dice, has)
  return has.parallel and dice:chance(35) and "parallel"
    or has.regions and dice:chance(50) and dice:pick({ "resumable", "utilitarian", "random" })
    or nil
end

function states.grow(dice, machine, parent, depth)
  local has = machine.has
  parent.kind, parent.children = kind_for(dice, has), {}
  if has.nearby and has.parallel then
    parent.kind = depth == 0 and "parallel" or nil
  end
  for index = 1, dice:between(depth == 0 and 2 or 1, has.nesting and 3 or 6) do
    local state = { own_name = "s" .. #machine.states, parent = parent, children = {} }
    state.name = (parent.prefix or "") .. state.own_name
    state.is_scoped = has.scopes and dice:chance(50)
    state.prefix = state.is_scoped and state.name .. "." or parent.prefix
    table.insert(machine.states, state)
    table.insert(parent.children, state)
    if has.nearby and parent.kind == "parallel" then
      states.grow(dice, machine, state, 2)
    elseif has.finals and index > 1 and dice:chance(depth == 0 and 10 or 35) then
      state.final = dice:pick({ "", " success", " failure" })
    elseif
      has.nesting
      and depth < 3
      and #machine.states < 14
      and dice:chance(parent.kind == "parallel" and 80 or 45)
    then
      states.grow(dice, machine, state, depth + 1)
    end
  end
  if has.history and dice:chance(50) then
    parent.history = { own_name = "h" .. #machine.histories, parent = parent, children = {}, is_history = true }
    parent.history.name = (parent.prefix or "") .. parent.history.own_name
    table.insert(machine.histories, parent.history)
  end
end

local function can_finish(state)
  local finishing = list.filter(state.children, function(child)
    return child.final or state.kind == "parallel" and can_finish(child)
  end)
  return #finishing > 0 and (state.kind ~= "parallel" or #finishing == #state.children)
end

local function inside(machine, outer)
  return list.filter(list.join(machine.states, machine.histories), function(state)
    return state ~= outer and contains(outer, state)
  end)
end

--- One target inside `outer`, or two in different regions.
local function targets_in(dice, machine, outer)
  local first = dice:pick(inside(machine, outer))
  local region = first.is_history and first.parent or first
  while region ~= outer and region.parent.kind ~= "parallel" do
    region = region.parent
  end
  local other = region ~= outer and dice:chance(35) and dice:pick(region.parent.children)
  if other and other ~= region then
    return { first, dice:pick(inside(machine, other)) or other }
  end
  return { first }
end

local function may_push(state, target, is_any)
  local above = target.is_history and target.parent or target
  while above and not (above.kind == "parallel" and (is_any or contains(above, state))) do
    above = above.parent
  end
  return not above
end

local function target_text(dice, machine, state, is_any)
  local has, targets = machine.has, targets_in(dice, machine, machine.has.nearby and state.parent or machine.root)
  if has.push and dice:chance(10) then
    return "return"
  elseif state.parent and has.work and dice:chance(15) then
    return "resume " .. state.name
  end
  local how = has.regions and dice:chance(30) and dice:pick({ "restart ", "resume ", "utilize ", "randomize " }) or ""
  if how == "resume " and (targets[2] or not targets[1].children[1]) then
    how = ""
  end
  local mode = has.push and dice:chance(30) and may_push(state, targets[1], is_any) and "push "
    or has.nesting and dice:chance(10) and "reenter "
  local names = list.map(targets, function(target)
    local is_near = target.parent.prefix and state.name:find(target.parent.prefix, 1, true) == 1
    return is_near and dice:chance(70) and target.own_name or target.name
  end)
  return (mode or "") .. how .. table.concat(names, ", ")
end

local function in_tick(place)
  return list.with(place, { has_dt = place.machine.has.dt })
end

local function trigger_of(place, state, is_any)
  local dice, machine = place.dice, place.machine
  local has, event = machine.has, dice:pick(machine.events)
  local filter = dice:pick({ "", " success", " failure" })
  if not is_any then
    local special = has.always and dice:chance(10) and "always"
      or has.timers and dice:chance(25) and dice:pick({ "after ", "every " }) .. code.duration(place)
      or (state.work == "once" or can_finish(state)) and dice:chance(45) and "finish" .. filter
      or state.work == "repeat" and not state.hosts and dice:chance(45) and "iteration" .. filter
      or state.exposes and dice:chance(30) and "on " .. state.exposes
    if special then
      return special
    end
  end
  if not event or has.polling and dice:chance(35) then
    return "when " .. code.condition(in_tick(place), 1)
  elseif has.wildcard and dice:chance(10) then
    return "on *"
  elseif dice:chance(15) then
    return ("on %s, %s"):format(event.name, dice:pick(machine.events).name)
  end
  return "on " .. event.name, event.params
end

local function row(place, state, is_any)
  local dice, machine = place.dice, place.machine
  local trigger, params = trigger_of(place, state, is_any)
  place = list.with(place, { vars = list.join(place.vars, params) })
  local word = trigger:match("^%a+")
  local is_ticked = word ~= "on" and word ~= "always" and not (word == "finish" and can_finish(state))
  place = (is_ticked or trigger:find("^on gave_")) and in_tick(place) or place
  local is_guarded = trigger == "always" or dice:chance(trigger:find("^when") and 8 or 35)
  local head = (dice:chance(15) and ('"row %d": '):format(dice:between(1, 99)) or "") .. trigger
  head = head .. (is_guarded and " if " .. code.condition(place, trigger == "always" and 0 or 1) or "")
  local target = dice:chance(trigger == "always" and 95 or 75) and " -> " .. target_text(dice, machine, state, is_any)
  target = machine.has.continues and trigger ~= "always" and dice:chance(30) and " continue" or target
  if target and dice:chance(35) then
    return { head .. target }
  end
  local node = code.block(place, head .. " do")
  node.tail = "}" .. (target or "")
  return node
end

local function tree(place, head, depth)
  local dice, functions = place.dice, place.machine.functions
  local kind =
    dice:pick(depth < 2 and { "sequence", "selector", "invert", "task", "wait" } or { "task", "check", "wait" })
  if kind == "invert" then
    return tree(place, head .. "invert ", depth + 1)
  elseif kind == "sequence" or kind == "selector" then
    local node = { head .. kind .. " {", tail = "}" }
    for _ = 1, dice:between(0, 3) do
      node[#node + 1] = tree(place, "", depth + 1)
    end
    return node
  elseif kind == "task" then
    local cancel = dice:chance(50)
        and " cancel " .. code.call(list.with(place, { has_dt = false }), dice:pick(functions))
      or ""
    return { head .. code.call(place, functions[1]) .. cancel }
  end
  return { head .. kind .. " " .. (kind == "wait" and code.duration(place) or code.condition(place, 0)) }
end

local function work(place, state, node)
  local dice, machine = place.dice, place.machine
  state.work = dice:pick({ "once", "once", "repeat" })
  local head, own = "update " .. state.work
  if machine.guest and dice:chance(50) then
    local var = machine.guest.vars[1]
    machine.hosted_functions = machine.guest.functions
    own, state.hosts =
      { ("%s machine %s(%s = %s)"):format(head, machine.guest.name, var.name, code.value(place, var.type, 1)) }, true
  else
    own = dice:chance(50) and tree(in_tick(place), head .. " tree ", 0)
      or { head .. " " .. code.call(place, machine.functions[1]) }
  end
  local last = own.tail and "tail" or 1
  own[last] = own[last] .. (dice:chance(6) and " then complete" or "")
  node[#node + 1] = own
  if state.work == "once" and dice:chance(30) then
    state.exposes = "gave_" .. (state.own_name or state.name)
    node[#node + 1] = { ("exposes %s as %s"):format(dice:pick({ "success", "failure" }), state.exposes) }
  end
end

local function choosers(place, state, node)
  local dice, machine = place.dice, place.machine
  local function defaulting(head, targets)
    local own = dice:chance(30) and code.block(place, head .. " do") or { head }
    local last = own.tail and "tail" or 1
    own[last] = own[last] .. targets
    return own
  end
  local function names(targets)
    return table.concat(list.names(targets), ", ")
  end
  if state.children[1] and state.kind ~= "parallel" and machine.has.initials and dice:chance(50) then
    node[#node + 1] = defaulting("initial " .. names(targets_in(dice, machine, state)), "")
  end
  if state.history then
    local targets = targets_in(dice, machine, state)
    local default = targets[1] ~= state.history and dice:chance(70) and " -> " .. names(targets) or ""
    node[#node + 1] = defaulting(dice:pick({ "deep ", "" }) .. "history " .. state.history.own_name, default)
  end
  local timeless = list.with(place, { has_elapsed = false })
  if state.parent and (machine.has.regions or machine.has.requests) and dice:chance(60) then
    node[#node + 1] = { "utility " .. code.value(timeless, "f32", 0) }
    node[#node + 1] = dice:chance(50) and { "rank " .. code.value(timeless, "i32", 0) } or nil
  end
end

--- Adds a state's items, and its children, to its node of the outline.
function states.fill(place, state, node)
  local dice, machine = place.dice, place.machine
  local has, event = machine.has, dice:pick(machine.events)
  place = list.with(place, { has_elapsed = true })
  if state.parent and has.locals and dice:chance(40) then
    local var = { name = "of_" .. state.own_name, type = dice:pick(machine.types) }
    node[#node + 1] = { ("var %s: %s = %s"):format(var.name, var.type, code.value(place, var.type, 1)) }
    place.vars = list.join(place.vars, { var })
  end
  for _, role in ipairs({ "enter", "exit", has.polling and "update" or "enter", has.push and "discard" or nil }) do
    local own_place = role == "update" and in_tick(place) or place
    node[#node + 1] = (has.entries or role == "update") and dice:chance(45) and code.block(own_place, role) or nil
  end
  if has.work and dice:chance(state.parent and 40 or 10) then
    work(place, state, node)
    node[#node + 1] = dice:chance(15) and code.block(place, "update") or nil
  end
  choosers(place, state, node)
  if has.invariants and dice:chance(40) then
    -- Alternatives make it hold more often than not, so that runs get somewhere.
    local claiming = list.with(place, { machine = list.with(machine, { functions = {} }), is_claim = true })
    local first, second = code.condition(claiming, 2), code.condition(claiming, 1)
    node[#node + 1] = { ("invariant (%s) or not (%s) or (%s)"):format(first, second, code.condition(claiming, 0)) }
  end
  node[#node + 1] = has.defer and event and dice:chance(30) and { "defer " .. event.name } or nil
  node[#node + 1] = has.inputs
      and event
      and dice:chance(40)
      and { ("map i%d to %s"):format(dice:between(0, 1), event.name) }
    or nil
  if has.any and dice:chance(state.children[1] and 40 or 8) then
    node[#node + 1] =
      { "any {", row(place, state, true), dice:chance(40) and row(place, state, true) or nil, tail = "}" }
  end
  for _ = 1, state.children[1] and dice:between(0, has.nearby and 0 or 2) or dice:between(1, 4) do
    node[#node + 1] = row(place, state, false)
  end
  for _, child in ipairs(state.children) do
    local head = child.final and "final " .. child.own_name .. child.final
      or (child.is_scoped and "scoped " or "")
        .. (child.kind and child.kind .. " " or "")
        .. "state "
        .. child.own_name
    if has.templates and event and not child.final and not child.children[1] and dice:chance(25) then
      head = ("%s = counting(log, %s, %q)"):format(head, event.name, dice:pick(machine.states).name)
    end
    node[#node + 1] = { head .. " {", tail = "}" }
    states.fill(place, child, node[#node])
  end
end

return states
