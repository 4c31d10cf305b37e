-- Checks a machine's members, the events that their outputs become, and the statements by which machines talk.

local conversions = require("check.conversions")
local datatypes = require("check.datatypes")
local expr = require("base.expr")
local expressions = require("check.expressions")
local guests = require("check.guests")
local limits = require("base.limits")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local members = {}

---Declares the event as which an output reaches the machine's rows.
---@param scope Scope
---@param name Name of the member or the hosted machine
---@param route Route
---@param index? Local
---@return Event?
local function declare_route(scope, name, route, index)
  local machine, word = scope.checker.machine, route.output and route.output.name or route.notice
  local event = { name = name.text .. "." .. word, span = name.span, route = route, applies = {}, blockers = {} }
  event.index, event.params = #machine.events + 1, {}
  for place, param in ipairs(route.output and route.output.params or {}) do
    event.params[place] = list.with(param, { owner = event })
  end
  if index and not list.index(list.names(event.params), "index") then
    local number = { name = "index", span = name.span, type = index.type, is_built_in = true }
    route.index = list.with(number, { index = #event.params + 1, owner = event })
    table.insert(event.params, route.index)
  end
  for _, first in ipairs(list.join({ name }, name.was)) do
    for _, second in ipairs(list.join({ { text = word, span = first.span } }, route.output and route.output.was)) do
      local old = { text = first.text .. "." .. second.text, span = second.span }
      event.was = old.text ~= event.name and list.extend(event.was or {}, { old }) or event.was
    end
  end
  if not scope:declare(machine.named.event, "an event", { text = event.name, span = name.span }, event) then
    return nil
  end
  machine.events[event.index] = event
  return event
end

---@param scope Scope
---@param node Ast
---@param variables table<string, Ast>
---@return integer?
local function count_of(scope, node, variables)
  local early = scope:inner({ variables = variables })
  local count = not node.count and 1 or datatypes.whole_number(early, node.count, "the number of instances")
  if count and (count < 1 or count > limits.guests) then
    scope:error(
      count < 1 and "out-of-range" or "too-large",
      node.count.span,
      "a member has from 1 to %d instances",
      limits.guests
    )
    return nil
  end
  return count
end

---@param scope Scope the machine's own
---@param node Ast
---@param variables table<string, Ast> the machine's, by name
function members.declare(scope, node, variables)
  local machine, meaning = scope.checker.machine, { kind = "member", node = node, span = node.name.span }
  local child, count = scope.checker.program.hosted(scope, node.machine, "own"), count_of(scope, node, variables)
  if not (scope:declare(scope.values, "a value", node.name, meaning) and child and count) then
    return
  end
  guests.admit(scope, node.machine, child, count, "owner")
  ---@type Member
  local member = {
    name = node.name.text,
    span = node.name.span,
    was = node.name.was,
    index = #machine.members + 1,
    owner = machine,
    machine = child,
    count = count,
    is_array = node.count ~= nil,
    is_spawned = node.is_spawned or false,
    number = { name = "index", type = types.narrowest(0, count - 1), role = "parameter", low = 0, high = count - 1 },
    bindings = {},
    spawnings = {},
    routes = {},
  }
  member.number.is_built_in = true
  meaning.subject, machine.members[member.index], machine.named.member[member.name] = member, member, member
  local function add(route, index)
    route.member = member
    member.routes[route.output or route.notice] = declare_route(scope, node.name, route, index)
  end
  local index = member.is_array and member.number or nil
  for _, output in ipairs(child.outputs) do
    add({ output = output }, index)
  end
  add({ notice = "ended" }, index)
  add({ notice = "faulted" }, index)
  if member.is_spawned then
    add({ notice = "full" })
  end
end

---Declares the outputs of a hosted machine as events, once for all states that host it.
---@param scope Scope
---@param name Name
function members.declare_hosted(scope, name)
  local checker, program = scope.checker, scope.checker.program
  local child = list.find(program.machines[name.text] and program.machines[name.text].items or {}, function(item)
    return item.tag == "outputs"
  end) and program.hosted(scope, name, "host")
  for _, output in ipairs(child and not checker.machine.guest_routes[child.outputs[1]] and child.outputs or {}) do
    checker.machine.guest_routes[output] =
      declare_route(scope, list.with(name, { was = child and child.was }), { output = output, guest = child })
  end
end

---The scope of a binding, in which `index` is the number of the instance that starts.
---@param scope Scope
---@param member Member
---@return Scope
local function binding_scope(scope, member)
  local outer, inside = scope:value("index"), scope:inner()
  local is_built_in = not outer or outer.kind == "parameter" and outer.subject.is_built_in
  if is_built_in then
    inside.values.index = { kind = "local", subject = member.number, span = member.span } --[[@as Meaning]]
  end
  return inside
end

---@param scope Scope the machine's own
---@param node Ast
function members.check_bindings(scope, node)
  local meaning = scope.values[node.name.text]
  local member = meaning.node == node and meaning.subject
  if member then
    member.bindings = guests.bind(binding_scope(scope:of(nil), member), node.bindings, member.machine)
  end
end

---@param scope Scope
---@param name Name
---@return Member?
function members.find(scope, name)
  local meaning = scope.checker.top.values[name.text]
  if meaning and meaning.kind == "member" then
    scope:refer(name, meaning.span)
    return meaning.subject
  end
  local machine = scope.checker.machine
  local instance = list.find(machine.members, function(member)
    return member.machine.name == name.text
  end)
  if instance or scope.checker.program.machines[name.text] then
    scope:error("unknown-name", name.span, "'%s' is a machine, not a member of '%s'", name.text, machine.name):help(
      instance and ("did you mean '%s'?"):format(instance.name)
        or "only an owner sends; a member can 'emit', and a hosted machine is given its host's events of the same name"
    )
  else
    scope:unknown("member", name, machine.named.member)
  end
  return nil
end

---@param scope Scope
---@param member Member
---@param name Name
---@return Event?
function members.event_of(scope, member, name)
  local theirs = member.machine.named
  local event = theirs.event[name.text]
  if event and not event.route then
    scope:refer(name, event.span)
    return event
  elseif event or theirs.output[name.text] then
    scope
      :error("unknown-name", name.span, "'%s' is an output, not an event that '%s' can be sent", name.text, member.name)
      :help(not event and ("a row takes it: 'on %s.%s'"):format(member.name, name.text) or nil)
  else
    scope:unknown(("event of '%s',"):format(member.machine.name), name, theirs.event)
  end
  return nil
end

---@type table<string, fun(scope: Scope, node: Ast): Stmt?>
members.STATEMENTS = {}

function members.STATEMENTS.emit(scope, node)
  local output = scope:find("output", node.name)
  local args = output and expressions.arguments(scope, node.name, node.args or {}, output.params)
  return args and stmt.new.emit(output, args)
end

function members.STATEMENTS.send(scope, node)
  local member = members.find(scope, node.name)
  local index = member and node.index and conversions.instance_number(scope, member, node.index)
  local event = member and members.event_of(scope, member, node.member)
  local args = event and expressions.arguments(scope, node.member, node.args or {}, event.params)
  return args and list.with(stmt.new.message(member, event, args), { value = index or nil })
end

---Warns where the `index` of a new instance hides that of the instance whose output the row takes.
---@param scope Scope
---@param member Member
---@param span Span of the `spawn`
local function note_hidden_index(scope, member, span)
  local outer = scope:value("index")
  local event = list.find(outer and outer.events or {}, function(each)
    return (each.route or {}).member ~= member
  end)
  if event then
    local format = "'index' here is that of the new instance of '%s', not of the one that said '%s'"
    scope
      :error("ambiguous-index", span, format, member.name, event.name)
      :help("copy the row's to a 'var' first, or bind the new one's where the member is declared")
  end
end

function members.STATEMENTS.spawn(scope, node)
  local member = members.find(scope, node.name)
  if member and not member.is_spawned then
    scope
      :error("misplaced", node.name.span, "'%s' starts with its owner, so it cannot be spawned", member.name)
      :note(member.span, "it is declared here")
      :help("end its declaration with 'spawned'")
  end
  if not (member and member.is_spawned) then
    return nil
  end
  local spawning = { index = #member.spawnings + 1, span = node.span, given = {}, late = {} }
  local args = {}
  for _, binding in ipairs(guests.bind(binding_scope(scope, member), node.bindings, member.machine)) do
    local is_late = expr.find(binding.value, function(part)
      return part.variable == member.number
    end)
    local gone = is_late
      and expr.find(binding.value, function(part)
        return part.variable and part.variable ~= member.number
          or part.param
          or part.var and part.var.owner.parent
          or part.tag == "elapsed"
          or part.tag == "dt"
      end)
    if gone then
      local subject = gone.variable or gone.param or gone.var
      scope
        :error(
          "misplaced",
          node.span,
          "a value with 'index' is worked out as the instance starts, when '%s' is gone",
          subject and subject.name or gone.tag
        )
        :help("bind the two to variables of their own")
    elseif is_late then
      note_hidden_index(scope, member, node.span)
    end
    if is_late or binding.value.tag == "const" then
      table.insert(spawning.late, binding)
    else
      spawning.given[#args + 1], args[#args + 1] = binding.var, binding.value
    end
  end
  table.insert(member.spawnings, spawning)
  return stmt.new.spawn(member, spawning, args)
end

---Settles what depends on all of the machine's rows.
---@param machine Machine
function members.finish(machine)
  local instances, is_deferred, has_wildcard = 0, {}, false
  for _, member in ipairs(machine.members) do
    instances = instances + member.count
  end
  machine.limits.messages = machine.limits.messages or math.min(16 + instances, limits.capacity)
  machine.limits.exchanges = machine.limits.steps * (instances + 1) + machine.limits.messages
  for _, row in ipairs(machine.rows) do
    has_wildcard = has_wildcard or row.wildcard == true
    for _, event in ipairs(row.events) do
      (event.route or {}).is_taken = true
    end
  end
  for _, state in ipairs(list.join({ machine.root }, machine.states)) do
    list.fill(is_deferred, list.places(state.defers))
  end
  for _, event in ipairs(machine.events) do
    local route = event.route or {}
    route.is_deferred = is_deferred[event] ~= nil
    route.is_taken = route.is_taken or route.is_deferred or has_wildcard or false
  end
end

return members
