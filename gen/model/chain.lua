-- Bounds the actions that one event can cause: the blocks of enter, exit, discard, do and initial, and cancel calls.
-- Conditions are taken to go the costlier way. The bound is a graph of sums and maxima, a few for each state and row;
-- a cost that depends on itself has no value, and only `limit steps` ends such a chain.

local list = require("base.list")
local machine_model = require("model.machine")
local range = require("base.range")
local tree = require("base.tree")

---Its own actions, and the sum or the greatest of its parts.
---@class Cost
---@field own number
---@field times number
---@field is_choice boolean
---@field parts Cost[]

---@param whole Cost
---@param part? Cost|false
local function add(whole, part)
  if part then
    table.insert(whole.parts, part)
  end
end

---@param ... Cost|false|nil
---@return Cost
local function sum(...)
  local cost = { own = 0.0, times = 1, is_choice = false, parts = {} }
  for index = 1, select("#", ...) do
    add(cost, (select(index, ...)))
  end
  return cost
end

---@param ... Cost|false|nil
---@return Cost
local function greatest(...)
  local cost = sum(...)
  cost.is_choice = true
  return cost
end

---A table that makes its entries when they are first asked for.
---@param make fun(key: any): any
---@return table
local function on_demand(make)
  return setmetatable({}, {
    __index = function(self, key)
      self[key] = make(key)
      return self[key]
    end,
  })
end

---@param loop Stmt
---@return number
local function most_rounds(loop)
  local low, high = range.of(loop.args[1]), select(2, range.of(loop.args[2]))
  return math.max(0, 1.0 + high - low)
end

---@param times number
---@param part? Cost|false
---@return Cost?
local function repeated(times, part)
  return part and list.with(sum(part), { times = times }) or nil
end

---What follows from an event, an output, a call of an action, or the delivery of a message or a `spawn`.
---@alias Causes table<any, any> a Cost for each; for a member, a table of them by event and "spawn"

---@param block Stmt[]
---@param events Causes
---@return Cost? cost of the events that it raises at once, and of what it emits, sends and spawns
local function raised_by(block, events)
  local cost
  for _, node in ipairs(block) do
    local subject = node.tag == "raise" and not node.delay and node.event
      or node.tag == "evaluate" and node.value.subroutine
      or node.output
    local part = events[subject]
    if node.owned then
      local is_for_each = node.inner and not node.value
      part = repeated(is_for_each and node.owned.count or 1, events[node.owned][node.inner or "spawn"])
    elseif node.tag == "count" then
      part = repeated(most_rounds(node), raised_by(node.body, events))
    elseif node.branches then
      part = greatest(raised_by(node.otherwise, events))
      for _, branch in ipairs(node.branches) do
        add(part, raised_by(branch.body, events))
      end
    end
    cost = part and sum(cost, part) or cost
  end
  return cost
end

---@param block? Stmt[]
---@param events Causes
---@return Cost?
local function action(block, events)
  if not (block and block[1]) then
    return nil
  end
  local cost = sum(raised_by(block, events))
  cost.own = 1.0
  return cost
end

---The costs of one machine's states.
---@class StateCosts
---@field jump State an ancestor, chosen so that any other is a logarithmic number of jumps and steps away
---@field domain State the nearest that is not parallel, from itself upwards
---@field region State the nearest child of a parallel state, or the root
---@field concurrent? State the outermost parallel state around it
---@field always Cost the always rows that it has or inherits
---@field always_within Cost those of any leaf inside it
---@field finish Cost its finish rows
---@field completion Cost what follows when it has finished
---@field enter Cost
---@field exit Cost
---@field by_default Cost entering what is inside it, and settling there
---@field by_any_way Cost
---@field inside Cost leaving what is inside it
---@field step table<string, Cost> "enter" and "exit", with the regions beside it
---@field leap table<string, Cost> the steps up to `jump`

---@param state State
---@param above? StateCosts
---@param of table<State, StateCosts>
---@return table
local function place(state, above, of)
  local parent, is_parallel = state.parent, state.kind == "parallel"
  local far = above and of[above.jump].jump or state
  local leaps = parent and above and parent.depth - above.jump.depth == above.jump.depth - far.depth and parent.parent
  return {
    jump = leaps and far or parent or state,
    domain = is_parallel and above and above.domain or state,
    region = parent and above and parent.kind ~= "parallel" and above.region or state,
    concurrent = above and above.concurrent or is_parallel and state or nil,
    always = greatest(above and above.always),
    finish = greatest(),
  }
end

---@param work? Work
---@return Cost?
local function cancelling(work)
  local cost
  machine_model.each_work_node(work and work.tree, function(node)
    if node.cancel and not cost then
      cost = sum()
      cost.own = 1.0
    end
  end)
  return cost
end

---@param state State
---@param of table<State, StateCosts>
---@param events Causes
local function join_children(state, of, events)
  local own, is_parallel = of[state], state.kind == "parallel"
  local join = is_parallel and sum or greatest
  local settled = not state.children[1] and sum(own.always, state.final and of[state.parent].completion)
  local any_way, by_default = join(settled), join(settled)
  local initial = state.initial and state.initial.states or { state.children[1] }
  own.inside, own.always_within = join(), join(settled and own.always)
  for _, child in ipairs(state.children) do
    add(any_way, sum(of[child].enter, of[child].by_any_way))
    add(
      by_default,
      (is_parallel or state.kind ~= "plain" or child == initial[1]) and sum(of[child].enter, of[child].by_default)
    )
    add(own.inside, sum(of[child].exit, of[child].inside))
    add(own.always_within, of[child].always_within)
  end
  local first = action(state.initial and state.initial.action, events)
  local is_deep = initial[1] and (initial[2] or initial[1].parent ~= state or initial[1].history)
  local defaults = greatest()
  for _, history in ipairs(state.histories) do
    add(defaults, action(history.initial and history.initial.action, events))
  end
  own.by_any_way = sum(first, defaults, any_way)
  own.by_default = is_deep and own.by_any_way or sum(first, by_default)
  for _, children in ipairs(is_parallel and { state.children, list.reversed(state.children) } or {}) do
    local entries, exits
    for _, child in ipairs(children) do
      local each = of[child]
      add(each.step.enter, entries)
      add(each.step.exit, exits)
      entries, exits = sum(entries, each.enter, each.by_any_way), sum(exits, each.exit, each.inside)
    end
  end
end

---@alias MachineCosts { events: Causes, start: Cost, stop: Cost, released: Cost }

---What its owner or host makes of a machine's outputs, and of "ended".
---@alias Heard table<Output|string, Cost>

---@alias Costing fun(machine: Machine, heard: Heard): MachineCosts

---@param routes table<Output|string, Event>
---@param events Causes
---@param causes (Output|string)[]
---@return Heard
local function heard_by(routes, events, causes)
  local heard = {}
  for _, cause in ipairs(causes) do
    heard[cause] = routes[cause].route.is_taken and events[routes[cause]] or nil
  end
  return heard
end

---Adds the deliveries to each member to `events`.
---@param machine Machine
---@param events Causes
---@param cost_of Costing
---@return Cost start of all that start with their owner
---@return Cost stop
local function cost_members(machine, events, cost_of)
  local start, stop = sum(), sum()
  for _, member in ipairs(machine.members) do
    local routes = member.routes
    local theirs = cost_of(member.machine, heard_by(routes, events, list.join(member.machine.outputs, { "ended" })))
    local afterwards = sum(theirs.released, events[routes.faulted])
    local starting = sum(theirs.start, afterwards)
    events[member] = { spawn = greatest(starting, events[routes.full]) }
    for _, event in ipairs(member.machine.events) do
      events[member][event] = sum(theirs.events[event], afterwards)
    end
    add(start, not member.is_spawned and repeated(member.count, starting))
    add(stop, repeated(member.count, theirs.stop))
  end
  return start, stop
end

---@param machine Machine
---@param events Causes
---@param guests table<Machine, MachineCosts>
---@return table<State, StateCosts>
local function cost_states(machine, events, guests)
  local of, states = {}, machine_model.all_states(machine)
  for _, state in ipairs(states) do
    local above, guest = of[state.parent], state.work and state.work.machine and guests[state.work.machine]
    local own = place(state, above, of)
    of[state] = own
    own.completion = sum(own.finish, above and state.parent.kind == "parallel" and above.completion)
    own.enter = sum(action(state.enter, events), guest and guest.start)
    own.exit = sum(action(state.exit, events), cancelling(state.work), guest and guest.stop)
    own.step = { enter = sum(own.enter), exit = sum(own.exit) }
    own.leap = own.step
    if above and own.jump ~= state.parent then
      local far = of[above.jump].leap
      own.leap = {
        enter = sum(own.step.enter, above.leap.enter, far.enter),
        exit = sum(own.step.exit, above.leap.exit, far.exit),
      }
    end
  end
  for _, state in ipairs(list.reversed(states)) do
    join_children(state, of, events)
  end
  return of
end

---@param cost Cost gains the entries or exits from `inner` up to, and without, `outer`
---@param of table<State, StateCosts>
---@param way "enter"|"exit"
---@param inner any
---@param outer State
local function add_path(cost, of, way, inner, outer)
  while inner.depth > outer.depth do
    local own = of[inner]
    local leaps = own.jump.depth >= outer.depth
    add(cost, (leaps and own.leap or own.step)[way])
    inner = leaps and own.jump or inner.parent
  end
end

---@param row Row
---@param of table<State, StateCosts>
---@param root State
---@param discards Cost
---@return Cost cost of its move, and of the always rows after it
local function cost_move(row, of, root, discards)
  local target, owner = row.target, row.owner
  if not target or target.kind == "keep" then
    return sum(of[owner].always_within)
  elseif target.kind == "return" then
    return sum(of[root].inside, of[root].always_within)
  end
  local domain = target.reenter and owner.parent or owner --[[@as any]]
  for _, state in ipairs(target.states) do
    domain = tree.common_ancestor(domain, state.parent or state)
  end
  domain = of[domain].domain
  local first = target.states[1]
  local arrival = first.history and first.parent or first
  local cost = sum((target.how or first.history) and of[arrival].by_any_way or of[arrival].by_default)
  add_path(cost, of, "enter", arrival, domain)
  if target.kind == "move" then
    add(cost, sum(of[owner].inside, discards))
    add_path(cost, of, "exit", owner, domain)
  end
  return cost
end

---@param machine Machine
---@param heard Heard
---@param cost_of Costing
---@return MachineCosts
local function cost_machine(machine, heard, cost_of)
  local events, discards, root, is_concurrent =
    list.with(heard), --[[@as Causes]]
    sum(),
    machine.root,
    false
  local states = machine_model.all_states(machine)
  for _, state in ipairs(states) do
    is_concurrent = is_concurrent or state.kind == "parallel"
  end
  local wildcard, passing, answers = sum(), sum(), {}
  for _, event in ipairs(machine.events) do
    answers[event] = sum()
    events[event] = sum((is_concurrent and sum or greatest)(answers[event], wildcard), passing)
  end
  local start_members, stop_members = cost_members(machine, events, cost_of)
  for _, subroutine in ipairs(machine.subroutines) do
    events[subroutine] = raised_by(subroutine.body, events)
  end
  local guests = on_demand(function(guest)
    return cost_of(guest, heard_by(machine.guest_routes, events, guest.outputs))
  end)
  local of, released = cost_states(machine, events, guests), greatest()
  add(of[root].completion, heard.ended)
  released.times = machine.limits.queue -- any move may release a full queue of deferred events
  -- Each region takes one row at most, beside those that continue.
  local in_region = on_demand(function(whole)
    return on_demand(function()
      local choice = greatest()
      add(whole, choice)
      return choice
    end)
  end)
  local is_offered = on_demand(function()
    return {}
  end)
  for _, state in ipairs(states) do
    local own, guest = of[state], state.work and state.work.machine
    add(discards, action(state.discard, events))
    for _, event in ipairs(state.defers) do
      add(released, events[event])
    end
    if guest and not is_offered[guest][own.region] then
      is_offered[guest][own.region] = true
      for _, inner in ipairs(guest.events) do
        local event = machine.named.event[inner.name]
        if event then
          add(events[event], sum(guests[guest].events[inner], of[own.region].always_within))
        end
      end
    end
    for _, row in ipairs(list.join(state.any_rows, state.rows)) do
      local cost = sum(action(row.action, events), cost_move(row, of, root, discards))
      if row.trigger == "always" then
        add(own.always, cost)
      else
        add(cost, own.concurrent and of[own.concurrent].always_within)
        add(row.continues and own.completion or own.finish, row.trigger == "finish" and cost)
        for _, event in ipairs(row.wildcard and { false } or row.events) do
          local taken = in_region[answers[event] or wildcard][own.region]
          add(row.continues and (events[event] or passing) or taken, cost)
        end
      end
    end
  end
  local top = of[root]
  return {
    events = events,
    start = sum(start_members, top.enter, top.by_default),
    stop = sum(top.exit, top.inside, discards, stop_members),
    released = released,
  }
end

---Works out what the roots depend on, without recursion, since a graph may be as deep as its machine is large.
---@param roots Cost[]
---@return table<Cost, number> values none for a cost that depends on a cycle
local function evaluate(roots)
  local costs, users, waiting, ready = { { own = 0.0, times = 1, is_choice = false, parts = roots } }, {}, {}, {}
  for _, cost in ipairs(costs) do
    waiting[cost] = #cost.parts
    if not cost.parts[1] then
      table.insert(ready, cost)
    end
    for _, part in ipairs(cost.parts) do
      if not users[part] then
        users[part] = {}
        table.insert(costs, part)
      end
      table.insert(users[part], cost)
    end
  end
  local values = {}
  for _, cost in ipairs(ready) do
    local gathered = 0.0
    for _, part in ipairs(cost.parts) do
      gathered = cost.is_choice and math.max(gathered, values[part]) or gathered + values[part]
    end
    values[cost] = cost.own + cost.times * gathered
    for _, user in ipairs(users[cost] or {}) do
      waiting[user] = waiting[user] - 1
      if waiting[user] == 0 then
        table.insert(ready, user)
      end
    end
  end
  return values
end

---@param program Program it has a main machine
---@return { name: string }? event the costliest, perhaps one that C sends to a member; nil if there are no events
---@return number actions `math.huge` if only `limit steps` bounds them
return function(program)
  local main, unheard = assert(program.main), {}
  local function cost_of(machine, heard)
    local shared = next(heard) and {} or unheard
    shared[machine] = shared[machine] or cost_machine(machine, heard, cost_of)
    return shared[machine]
  end
  local whole = cost_of(main, {})
  local causes = list.map(main.events, function(event)
    return { name = event.name, cost = whole.events[event] }
  end)
  for _, member in ipairs(main.members) do
    for _, event in ipairs(member.machine.events) do
      local cause = { name = member.name .. "." .. event.name, cost = whole.events[member][event] }
      causes[#causes + 1] = not event.route and cause or nil
    end
  end
  local roots = list.map(causes, function(cause)
    return cause.cost
  end)
  local values = evaluate(list.extend(roots, { whole.released }))
  local worst, most = nil, -1
  for _, cause in ipairs(causes) do
    local actions = values[cause.cost] or math.huge
    if actions > most then
      worst, most = cause, actions
    end
  end
  return worst, math.max(most, 0) + (values[whole.released] or math.huge)
end
