-- Checks what a machine declares beside its states: events, statuses, constants, functions and limits.

local datatypes = require("check.datatypes")
local expressions = require("check.expressions")
local limits = require("base.limits")
local list = require("base.list")
local meanings = require("check.meanings")
local members = require("check.members")
local subroutines = require("check.subroutines")
local typenames = require("check.typenames")

local declarations = {}

local MEANINGS = { const = "constant", condition = "condition", hook = "function", extern = "function" }
MEANINGS.action, MEANINGS["function"], MEANINGS.tunable = "subroutine", "subroutine", "tunable"
local TYPES = list.words("enum struct")

---Makes the names of constants, conditions, functions and types known; each is checked on its first use.
---@param scope Scope
---@param items Ast[]
function declarations.name_shared(scope, items)
  local checker, seen = scope.checker, {}
  for _, node in ipairs(items) do
    if MEANINGS[node.tag] then
      scope:declare(
        scope.values,
        "a value",
        node.name,
        { kind = MEANINGS[node.tag], node = node, span = node.name.span }
      )
    elseif TYPES[node.tag] and scope:declare(seen, "a type", node.name, node.name) then
      checker.types[node.name.text], checker.is_own_type[node] = node, scope == checker.top
    end
  end
end

---@param scope Scope
---@param kind "event"|"input"|"output"|"status"|"authority"
---@param all any[]
---@param name Name
---@return any? declared
local function declare(scope, kind, all, name)
  local subject = { name = name.text, span = name.span, was = name.was, index = #all + 1 }
  local most = kind == "status" and limits.statuses or limits.events
  if subject.index == most + 1 then
    scope:error("too-large", name.span, "a machine may declare at most %d of these", most)
  end
  if scope:declare(scope.checker.machine.named[kind], (kind == "status" and "a " or "an ") .. kind, name, subject) then
    all[subject.index] = subject
    return subject
  end
  return nil
end

local LIMITS = list.words("queue requests posts stack steps outputs messages")

---Each may answer a function that finishes the work once every name is known.
---@type table<string, fun(scope: Scope, node: Ast, settings: table<string, Ast>): fun()?>
local DECLARE = {}

function DECLARE.event(scope, node)
  local event = declare(scope, "event", scope.checker.machine.events, node.name)
  if not event then
    return nil
  end
  event.params, event.blockers = typenames.parameters(scope, node.params, event), {}
  return function()
    event.applies = scope:find_all("status", node.applies)
  end
end

local NOTICES = list.words("ended faulted full")

function DECLARE.output(scope, node)
  if NOTICES[node.name.text] then
    scope
      :error("duplicate", node.name.span, "'%s' is what an owner is told of its members by itself", node.name.text)
      :help("give the output another name")
    return
  end
  local output = declare(scope, "output", scope.checker.machine.outputs, node.name)
  if output then
    output.params = typenames.parameters(scope, node.params, output)
  end
end

function DECLARE.input(scope, node)
  for _, name in ipairs(node.names) do
    declare(scope, "input", scope.checker.machine.inputs, name)
  end
end

function DECLARE.authority(scope, node)
  for _, name in ipairs(node.names) do
    declare(scope, "authority", scope.checker.machine.authorities, name)
  end
end

function DECLARE.status(scope, node)
  local status = declare(scope, "status", scope.checker.machine.statuses, node.name)
  if not status then
    return nil
  end
  status.is_host, status.is_timed = node.host, node.duration and true
  scope:declare(
    scope.values,
    "a value",
    node.name,
    { kind = "status", subject = status, node = node, span = status.span }
  )
  return function()
    for _, event in ipairs(scope:find_all("event", node.blocks)) do
      table.insert(event.blockers, status)
    end
  end
end

function DECLARE.clock(scope, node, settings)
  local unit = node.name.text
  if unit ~= "ms" and unit ~= "us" then
    scope:error("unknown-name", node.name.span, "unknown clock unit '%s'", unit):help("write 'ms' or 'us'")
  elseif scope:declare(settings, "a setting", { text = "clock", span = node.span }, node) then
    scope.checker.machine.clock = unit --[[@as "ms"|"us"]]
    scope.checker.machine.carries = node.carries
  end
end

function DECLARE.limit(scope, node, settings)
  local machine, name, amount = scope.checker.machine, node.name.text, node.value.value
  if not LIMITS[name] then
    scope:unknown("limit", node.name, LIMITS)
  elseif node.value.tag ~= "integer" or amount < 1 or amount > limits.capacity then
    scope:error("out-of-range", node.value.span, "a limit is a whole number from 1 to %d", limits.capacity)
  elseif scope:declare(settings, "a limit", node.name, node) then
    machine.limits[name] = amount
    machine.takes_requests = machine.takes_requests or name == "requests"
  end
end

---@param scope Scope
---@param items Ast[]
function declarations.declare(scope, items)
  local settings, unfinished, variables = {}, {}, {}
  for _, item in ipairs(items) do
    if item.tag == "var" then
      variables[item.name.text] = item
    end
    for _, node in ipairs((item.tag == "events" or item.tag == "outputs") and item.items or { item }) do
      unfinished[#unfinished + 1] = DECLARE[node.tag] and DECLARE[node.tag](scope, node, settings)
    end
  end
  -- Members come once the clock is known, and their outputs after the machine's own events.
  for _, node in ipairs(items) do
    if node.tag == "owns" then
      members.declare(scope, node, variables)
    end
  end
  for _, finish in ipairs(unfinished) do
    finish()
  end
end

---Checks the expressions of declarations, even of those that nothing uses.
---@param scope Scope
---@param items Ast[]
---@param is_in_machine boolean a file's condition may name what only some machines declare, so it waits for a use
function declarations.check(scope, items, is_in_machine)
  for _, node in ipairs(items) do
    local meaning = node.name and scope.values[node.name.text]
    local is_first = meaning and meaning.node == node
    if TYPES[node.tag] then
      datatypes.of(scope, node, node.name.span)
    elseif is_first and is_in_machine and meaning.kind == "subroutine" then
      subroutines(scope, meaning, node.name)
    elseif node.tag == "owns" then
      members.check_bindings(scope, node)
    elseif is_first and node.tag == "const" then
      meanings.name(scope, node.name)
    elseif is_first and node.tag == "tunable" then
      meanings.tunable(scope, meaning, node.name)
    elseif is_first and node.tag == "status" then
      meaning.subject.duration = node.duration and expressions.duration(scope, node.duration)
      meaning.subject.condition = node.condition and expressions.condition(scope, node.condition)
    elseif is_first and is_in_machine and meaning.kind == "function" then
      meanings.callee(scope, meaning)
    elseif is_first and is_in_machine and node.tag == "condition" then
      local inside = scope:of(scope.checker.machine.root):with_dt(true):inner()
      for _, param in ipairs(typenames.parameters(scope, node.params)) do
        inside.values[param.name] = { kind = "parameter", subject = param, span = param.span }
      end
      expressions.condition(inside, node.value)
    end
  end
end

---Lists the constants, types and functions that the machine declares or uses, in the order written.
---@param scope Scope
---@param items Ast[]
function declarations.collect(scope, items)
  local checker = scope.checker
  local machine = checker.machine
  for _, node in ipairs(items) do
    local meaning = MEANINGS[node.tag] and scope.values[node.name.text]
    local subject = meaning and meaning.node == node and meaning.subject
    if TYPES[node.tag] and checker.used[node] and checker.types[node.name.text] == node then
      table.insert(machine[node.tag .. "s"], checker.program.declared_types[node].type)
    elseif subject and node.tag == "const" then
      table.insert(machine.constants, subject)
    elseif subject and meaning.kind == "function" then
      table.insert(machine.functions, subject)
      subject.index, machine.named["function"][subject.name] = #machine.functions, subject
    end
  end
end

return declarations
