-- What a machine on the interpreter can do next, and what it holds. Looking changes nothing and calls no hook.

local events = require("interp.events")
local expr = require("base.expr")
local instances = require("model.instances")
local interp = require("interp")
local invariants = require("interp.invariants")
local list = require("base.list")
local narration = require("explain.narration")
local phrase = require("explain.phrase")
local scan = require("interp.scan")
local tree = require("base.tree")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

---@class Prospect
---@field verb string
---@field text string
---@field note? string how it stands now
---@field guest? string

local outlook = {}

local ORDER = { "send", "input", "hears", "blocked", "defer", "timer", "when", "work", "waiting", "status", "broken" }

local MOST_GROUPS = 24

---What is to be said of a machine's members. Instances that stand alike share an item, whose `guest` names them.
---@param owner Interpreter
---@param describe fun(child: Interpreter): Prospect[]
---@return Prospect[]
local function of_members(owner, describe)
  local found = {}
  for _, member in ipairs(owner.machine.members) do
    local sayings = {}
    for place, child in ipairs(owner.members[member]) do
      for _, item in ipairs(describe(child)) do
        sayings[#sayings + 1] = { index = place - 1, text = outlook.line(item), item = item }
      end
    end
    local groups = instances.groups(member, sayings)
    for place, group in ipairs(groups) do
      local item = group.first.item
      if place > MOST_GROUPS and member.is_array then
        local text = ("and %d more; 'vars %s[N]' shows one"):format(#groups - MOST_GROUPS, member.name)
        found[#found + 1] = { verb = item.verb, text = text, guest = member.name }
        break
      end
      found[#found + 1] = list.with(item, { guest = group.name .. (item.guest and "/" .. item.guest or "") })
    end
  end
  return found
end

---@param node Expr
---@return boolean
local function is_knowable(node)
  return expr.is_quiet(node)
    and not expr.find(node, function(part)
      return part.tag == "param" or part.tag == "dt"
    end)
end

---@param instance Interpreter
---@param row Row
---@return string? why it would not fire now, if that can be known
local function obstacle_of(instance, row)
  local why, seen = scan.obstacle(instance, row), {}
  if not why then
    for _, condition in ipairs(phrase.conditions(row)) do
      if not is_knowable(condition) then
        return nil
      end
      local holds, fault = interp.look(instance, condition, seen)
      if fault then
        return "it would fault: " .. wording.fault(fault.reason, fault.culprit, fault.held)
      elseif holds then
        return nil
      end
    end
  end
  return narration.obstacle(row, why or "false", seen, instance.authority)
end

---@param event Event
---@return string
local function signature(event)
  local params = list.map(event.params, function(param)
    return param.name .. ": " .. param.type.name
  end)
  return phrase.name(event) .. (params[1] and "(" .. table.concat(params, ", ") .. ")" or "")
end

---@param instance Interpreter
---@param row Row
---@param verb string
---@param trigger string
---@param note? string
---@return Prospect
local function row_prospect(instance, row, verb, trigger, note)
  local obstacle = obstacle_of(instance, row)
  local notes = list.join({ note }, { obstacle and "not now: " .. obstacle })
  return {
    verb = verb,
    text = trigger .. phrase.after_trigger(row) .. (row.label and "  " .. value.quote(row.label) or ""),
    note = notes[1] and table.concat(notes, "; "),
  }
end

---The rows of the active states in the order tried, each with the events that can get as far as it.
---@param instance Interpreter
---@return Row[] rows
---@return table<Row, table<Event, boolean>> reaching
---@return table<Event, State> deferrers
local function active_rows(instance)
  local rows, reaching, deferrers = {}, {}, {}
  for _, leaf in ipairs(instance:leaves()) do
    local path, stopped = tree.upwards(leaf), {}
    local function visit(block)
      for _, row in ipairs(block) do
        if not reaching[row] then
          rows[#rows + 1], reaching[row] = row, {}
        end
        local is_certain = expr.is(row.condition, true) and not row.continues and not scan.obstacle(instance, row)
        for _, event in ipairs(row.wildcard and instance.machine.events or row.events) do
          reaching[row][event] = reaching[row][event] or not stopped[event]
          stopped[event] = stopped[event] or is_certain
        end
      end
    end
    for _, state in ipairs(list.reversed(path)) do
      visit(state.any_rows)
    end
    for _, state in ipairs(path) do
      visit(state.rows)
      for _, event in ipairs(state.defers) do
        deferrers[event] = deferrers[event] or not stopped[event] and state or nil
        stopped[event] = true
      end
    end
  end
  return rows, reaching, deferrers
end

---@param instance Interpreter
---@param can_send fun(event: Event): any
---@param lag integer time that has passed, and that this machine has yet to be given
---@return Prospect[]
local function of_rows(instance, can_send, lag)
  local machine, found = instance.machine, {}
  local rows, reaching, deferrers = active_rows(instance)
  for _, row in ipairs(rows) do
    local timer = instance.activations[row.owner].timers[row]
    if row.results then
      local trigger = row.trigger_text:gsub("^on ", "the work exposes ")
      found[#found + 1] = row_prospect(instance, row, "when", trigger)
    end
    if row.trigger == "on" then
      for _, verb in ipairs({ "send", "hears" }) do
        local open = list.filter(row.wildcard and machine.events or row.events, function(event)
          return reaching[row][event] and can_send(event) and verb == (event.route and "hears" or "send")
        end)
        local names = table.concat(list.map(open, signature), ", ")
        found[#found + 1] = open[1] and row_prospect(instance, row, verb, names)
      end
    elseif timer and (row.trigger == "every" or not timer.fired) then
      local left = timer.period - timer.clock - lag
      local due = left > 0 and "due in " .. phrase.duration(left, machine) or "due at the next tick"
      found[#found + 1] = row_prospect(instance, row, "timer", row.trigger_text, due)
    elseif not timer and not row.results then
      local trigger = row.trigger_text:gsub("^when ", "")
      local prospect = row_prospect(instance, row, "when", trigger)
      prospect.note = prospect.note or is_knowable(row.condition) and "holds; a tick will try it" or nil
      found[#found + 1] = prospect
    end
  end
  for _, event in ipairs(machine.events) do
    if deferrers[event] and can_send(event) then
      local text = ("%s, which %s keeps for later"):format(signature(event), phrase.name(deferrers[event]))
      found[#found + 1] = { verb = "defer", text = text }
    end
  end
  return found
end

---@param instance Interpreter
---@param status Status
---@return string? how long it lasts
local function lasting(instance, status)
  local left = instance:time_left(status)
  local limits = list.join(
    { left and phrase.duration(left, instance.machine) .. " left" },
    { status.condition and "while " .. phrase.expression(status.condition) }
  )
  return limits[1] and table.concat(limits, ", ")
end

---@param instance Interpreter
---@return Prospect[]
local function of_statuses(instance)
  return list.map(instance.machine.statuses, function(status)
    if not instance.statuses[status] then
      return nil
    end
    local blocked = list.map(instance.machine.events, function(event)
      return list.index(event.blockers, status) and phrase.name(event)
    end)
    local text = blocked[1] and ("by %s: %s"):format(status.name, table.concat(blocked, ", "))
      or status.name .. " is on"
    return { verb = blocked[1] and "blocked" or "status", text = text, note = lasting(instance, status) }
  end)
end

---@param instance Interpreter
---@param lag integer
---@return Prospect[]
local function of_queues(instance, lag)
  return list.join(
    list.map(instance.delayed, function(message)
      local due = "due in " .. phrase.duration(math.max(message.left - lag, 0), instance.machine)
      return { verb = "timer", text = "raise " .. phrase.event(message.event, message.args), note = due }
    end),
    list.map(instance.deferred, function(message)
      return { verb = "waiting", text = phrase.event(message.event, message.args) .. ", deferred" }
    end),
    list.map(instance.requests, function(request)
      return { verb = "waiting", text = ("a request for %s, until a tick"):format(phrase.name(request.state)) }
    end),
    list.map(instance.stack, function(entry)
      return { verb = "waiting", text = phrase.name(entry.top) .. ", suspended until a return" }
    end)
  )
end

---@param node WorkNode
---@param names string[]
---@return string[] names of the hooks that it runs as tasks
local function tasks_of(node, names)
  local name = node.tag == "task" and node.value.callee and node.value.callee.name
  names[#names + 1] = name and not list.index(names, name) and name or nil
  for _, child in ipairs(node.children) do
    tasks_of(child, names)
  end
  return names
end

---@param instance Interpreter
---@param state State
---@param lag integer
---@return Prospect?
local function of_work(instance, state, lag)
  local work, activation = state.work, instance.activations[state]
  if not work then
    return nil
  elseif activation.result ~= types.results.running and not work.repeats then
    local result = phrase.value(activation.result, types.result)
    return { verb = "work", text = ("of %s has ended in %s"):format(phrase.name(state), result) }
  end
  local tasks = work.machine and "the machine " .. work.machine.name or table.concat(tasks_of(work.tree, {}), ", ")
  local is_waiting = activation.running and activation.running.tag == "wait"
  return {
    verb = "work",
    text = ("each tick, %s runs %s"):format(phrase.name(state), tasks ~= "" and tasks or "its tree"),
    note = is_waiting
        and "its wait ends in " .. phrase.duration(math.max(activation.wait_left - lag, 0), instance.machine)
      or nil,
  }
end

---@param instance Interpreter
---@param can_reach fun(event: Event): any whether an event from outside gets to this machine
---@param lag integer
---@param is_outermost? boolean so that its members can be sent events
---@return Prospect[]
local function gather(instance, can_reach, lag, is_outermost)
  local function can_send(event)
    return (event.route or can_reach(event)) and not events.blocker(instance, event)
  end
  local found = {}
  for _, state in ipairs(instance:active_states()) do
    local activation = instance.activations[state]
    local child = activation.child --[[@as Interpreter]]
    found[#found + 1] = of_work(instance, state, lag)
    local function is_passed_on(event)
      local own = instance.machine.named.event[event.name]
      return own and not own.route and can_send(own)
    end
    for _, prospect in
      ipairs(child and child:is_running() and gather(child, is_passed_on, lag + activation.child_time) or {})
    do
      prospect.guest = child.machine.name .. (prospect.guest and "/" .. prospect.guest or "")
      found[#found + 1] = prospect
    end
  end
  local function can_reach_member()
    return is_outermost
  end
  local theirs = of_members(instance, function(child)
    return child:is_running() and gather(child, can_reach_member, lag) or {}
  end)
  return list.join(found, of_rows(instance, can_send, lag), of_statuses(instance), of_queues(instance, lag), theirs)
end

---What can happen now, by kind, and within a kind in the order of priority.
---@param instance Interpreter
---@return Prospect[]
function outlook.prospects(instance)
  if not instance:is_running() then
    return {}
  end
  local found = gather(instance, function()
    return true
  end, 0, true)
  for _, input in ipairs(instance.machine.inputs) do
    local event = instance:mapped(input)
    local blocker = event and events.blocker(instance, event)
    found[#found + 1] = event
      and {
        verb = "input",
        text = ("%s, which sends %s"):format(input.name, phrase.name(event)),
        note = blocker and "blocked by " .. blocker.name,
      }
  end
  for _, breach in ipairs(invariants.broken(instance)) do
    local text = "invariant " .. breach.invariant.text
    found[#found + 1] = { verb = "broken", text = text, note = phrase.breach(breach), guest = breach.guest }
  end
  local sorted = {}
  for _, verb in ipairs(ORDER) do
    list.extend(
      sorted,
      list.filter(found, function(prospect)
        return prospect.verb == verb
      end)
    )
  end
  return sorted
end

---@param prospect Prospect
---@return string
function outlook.line(prospect)
  return narration.line(prospect --[[@as Sentence]]) .. (prospect.note and "  [" .. prospect.note .. "]" or "")
end

---@param instance Interpreter
---@return Prospect[] positions of the instances that it owns, at any depth
local function positions_in(instance)
  return of_members(instance, function(child)
    local own = { verb = "", text = wording.position(child:leaves(), child.result) }
    return list.join({ own }, child:is_running() and positions_in(child) or nil)
  end)
end

---The active leaves, each after the states that hold it, and whether the machine runs.
---@param instance Interpreter
---@return string
function outlook.position(instance)
  local paths = list.map(instance:leaves(), function(leaf)
    local path = list.reversed(tree.upwards(leaf))
    return table.concat(list.map(path, phrase.name), " > ", 2)
  end)
  local where = table.concat(paths, ", ")
  if instance:is_running() then
    local theirs = list.map(positions_in(instance), function(position)
      return ("; %s %s"):format(position.guest, position.text)
    end)
    return "Now in " .. where .. table.concat(theirs)
  end
  local how = instance.fault_reason
      and ("Faulted (%s)"):format(narration.fault(instance.fault_reason, instance.machine))
    or instance.result ~= types.results.running and "Ended in " .. phrase.value(instance.result, types.result)
    or "Not running"
  return ("%s%s; 'start' starts it"):format(how, paths[1] and ", at " .. where or "")
end

---@param instance Interpreter
---@param var Variable
---@param most? integer scalars
---@return string
local function held_by(instance, var, most)
  local held = instance.values[var]
  return var.type.kind == "enum" and phrase.value(held, var.type) or wording.contents(held, var.type, most)
end

---All that one variable holds, however long it is, or all that an instance of a member does.
---@param instance Interpreter
---@param name string "id", "seats[2]" or "seats[2].id"
---@return string[]? lines nil if neither the machine nor an active state has such a variable
function outlook.holding(instance, name)
  local first, index, rest = name:match("^([%w_]+)%[?(%d*)%]?%.?(.*)")
  local member = instance.machine.named.member[first]
  local child = member and instance.members[member][(tonumber(index) or not member.is_array and 0 or -1) + 1]
  if child and rest == "" then
    return list.join({ wording.position(child:leaves(), child.result) }, outlook.holdings(child))
  elseif child then
    return outlook.holding(child, rest)
  end
  for _, state in ipairs(list.join({ instance.machine.root }, instance:active_states())) do
    local var = state.vars[list.index(list.names(state.vars), name)]
    if var then
      return { ("%s = %s"):format(name, held_by(instance, var, math.maxinteger)) }
    end
  end
  return nil
end

---The variables of the machine, of its active states and of the machines that they host; its statuses and authority;
---and the same of its members.
---@param instance Interpreter
---@return string[]
function outlook.holdings(instance)
  local machine, lines = instance.machine, {}
  local states = instance:active_states()
  for _, state in ipairs(states[1] and states or { machine.root }) do
    for _, var in ipairs(state.vars) do
      local owner = state.parent and ", in " .. phrase.name(state) or ""
      lines[#lines + 1] = ("%s = %s%s"):format(var.name, held_by(instance, var), owner)
    end
    local child = instance.active[state] and instance.activations[state].child
    if child then
      for _, line in ipairs(outlook.holdings(child)) do
        lines[#lines + 1] = ("(%s) %s"):format(child.machine.name, line)
      end
    end
  end
  for _, status in ipairs(machine.statuses) do
    local limit = instance.statuses[status] and lasting(instance, status)
    local standing = instance.statuses[status] and "on" or "off"
    lines[#lines + 1] = ("status %s is %s%s"):format(status.name, standing, limit and ", " .. limit or "")
  end
  lines[#lines + 1] = instance.authority and "authority " .. instance.authority.name
  local theirs = of_members(instance, function(child)
    return list.map(outlook.holdings(child), function(line)
      return { verb = "", text = line }
    end)
  end)
  for _, item in ipairs(theirs) do
    lines[#lines + 1] = ("(%s) %s"):format(item.guest, item.text)
  end
  return lines
end

return outlook
