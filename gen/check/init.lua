-- The checker: from the syntax trees of a spec and its imports to the model.
-- What a file declares is checked anew for each machine, whose clock and names give it its meaning.

local ast = require("syntax.ast")
local check_items = require("check.items")
local check_size = require("check.size")
local conversions = require("check.conversions")
local datatypes = require("check.datatypes")
local declarations = require("check.declarations")
local diagnostic = require("base.diagnostic")
local expressions = require("check.expressions")
local hierarchy = require("check.hierarchy")
local leftovers = require("check.leftovers")
local limits = require("base.limits")
local list = require("base.list")
local machine_model = require("model.machine")
local meanings = require("check.meanings")
local members = require("check.members")
local ranges = require("check.ranges")
local renames = require("check.renames")
local scope = require("check.scope")
local subroutines = require("check.subroutines")
local tunables = require("check.tunables")
local typenames = require("check.typenames")

---@class ProgramChecker
---@field report Report
---@field main AstFile
---@field items Ast[] of all files, imported ones first
---@field templates table<string, Ast>
---@field machines table<string, Ast>
---@field references? References
---@field declared_types table<Ast, DeclaredType>
---@field tunables { [Ast]: Tunable[], count: integer? }
---@field hosted fun(scope: Scope, name: Name, verb: "host"|"own"): Machine?

local check = {}

---@type Late
local LATE = {
  check = expressions.check,
  as = expressions.as,
  name = meanings.name,
  call = meanings.call,
  resolve = typenames.resolve,
  complete_types = datatypes.complete,
  subroutine = subroutines,
}

---@param node Ast
---@param is_imported boolean
---@return Machine
local function new_machine(node, is_imported)
  return {
    name = node.name.text,
    span = node.name.span,
    was = node.name.was,
    root = hierarchy.new_state(node.name.text, node),
    states = {},
    histories = {},
    rows = {},
    events = {},
    outputs = {},
    tunables = {},
    members = {},
    guest_routes = {},
    inputs = {},
    statuses = {},
    authorities = {},
    constants = {},
    enums = {},
    structs = {},
    functions = {},
    subroutines = {},
    clock = "ms",
    limits = { queue = 16, requests = 4, stack = 4, steps = 200, outputs = 8 },
    reads = {},
    takes_requests = false,
    is_imported = is_imported,
    named = {
      state = {},
      event = {},
      input = {},
      output = {},
      member = {},
      status = {},
      authority = {},
      ["function"] = {},
    },
  }
end

---@param machine Machine
---@return boolean
local function is_random(machine)
  local found = machine.takes_requests ---@type boolean?
  for _, state in ipairs(machine_model.all_states(machine)) do
    found = found or state.kind == "random"
  end
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    found = found or inner.is_random
  end
  for _, row in ipairs(machine.rows) do
    found = found or row.target and row.target.how == "randomize"
  end
  return found or false
end

---@param program ProgramChecker
---@param node Ast
---@return Machine
local function check_machine(program, node)
  local machine = new_machine(node, node.span.source ~= program.main.source)
  local checker = {
    report = program.report,
    program = program,
    references = program.references,
    machine = machine,
    late = LATE,
    types = {},
    is_own_type = {},
    unvisited = {},
    open_types = 0,
    open_calls = 0,
    exposers = {},
    mapped = {},
    used = {},
    depth = 0,
    expanding = 0,
    expanded = 0,
  }
  local files = scope.outermost(checker)
  checker.top = files:inner()
  machine.scope = checker.top

  declarations.name_shared(files, program.items)
  declarations.name_shared(checker.top, node.items)
  declarations.declare(checker.top, node.items)
  local placed = hierarchy.build(checker, node)
  for _, item in ipairs(placed) do
    if item.node.tag == "work" and item.node.work.tag == "hosted" then
      members.declare_hosted(item.scope, item.node.work.name)
    end
  end
  local own_file = list.filter(program.items, function(item)
    return item.span.source == node.span.source
  end)
  declarations.check(files, own_file, false)
  declarations.check(checker.top, node.items, true)
  local invariants, others = {}, {}
  for _, item in ipairs(placed) do
    table.insert((item.node.tag == "invariant" or item.node.tag == "reachable") and invariants or others, item)
  end
  check_items(others)
  datatypes.complete(checker.top)
  declarations.collect(files, program.items)
  declarations.collect(checker.top, node.items)
  -- Invariants and ranges come last, so that what is imported for them alone stays out of the C.
  local used_before = list.with(checker.used)
  check_items(invariants)
  datatypes.complete(checker.top)
  machine.invariant_types = list.map(program.items, function(item)
    return checker.used[item] and not used_before[item] and program.declared_types[item].type or nil
  end)
  tunables.collect(files, program.items)
  tunables.collect(checker.top, node.items)
  ranges.check(files, program.items)
  ranges.check(checker.top, node.items)
  members.finish(machine)
  renames.check_machine(program.report, machine)
  machine.is_random = checker.draws or is_random(machine)
  check_size(checker.top)
  return machine
end

---@param program ProgramChecker
---@param tag string
---@return table<string, Ast>
local function index_by_name(program, tag)
  local found = {}
  for _, node in ipairs(program.items) do
    local earlier = node.tag == tag and found[node.name.text]
    if earlier then
      program.report
        :add("duplicate", node.name.span, "there is already a %s named '%s'", tag, node.name.text)
        :note(earlier.name.span, "it is here")
    elseif node.tag == tag then
      found[node.name.text] = node
    end
  end
  return found
end

---@param items Ast[]
---@param report Report
---@return string[]
local function includes_of(items, report)
  local seen = {}
  return list.map(items, function(node)
    if node.tag == "include" and not node.text:find('^[^%c"]+$') then
      report:add("bad-literal", node.span, "C cannot include a file of this name")
    elseif node.tag == "include" and not seen[node.text] then
      seen[node.text] = true
      return node.text
    end
  end)
end

---Goes through what the spec does not use, only to record its names.
---@param program ProgramChecker
---@param machine_of fun(node: Ast): Machine
local function record_the_rest(program, machine_of)
  local references, report = program.references, program.report
  ---@cast references References
  program.report = diagnostic.muted_report()
  for _, node in ipairs(program.items) do
    if node.tag == "machine" then
      machine_of(node)
    end
  end
  references.outermost = check_machine(program, leftovers(program)).scope
  references.leftovers, program.report = program.report, report
  references:finish()
end

---@param files AstFile[] each after those that it imports, so the spec itself is last
---@param report Report
---@param references? References is told what each name stands for
---@return Program program complete only if no error was reported
function check.program(files, report, references)
  local program = { report = report, main = files[#files], items = {}, declared_types = {}, references = references }
  program.tunables = {}
  for _, file in ipairs(files) do
    list.extend(program.items, file.items)
  end
  program.templates = index_by_name(program, "template")
  local nodes, checked, open, depth = index_by_name(program, "machine"), {}, {}, 0
  local result = { machines = {}, includes = includes_of(program.items, report) } ---@type Program
  program.machines = nodes

  local function machine_of(node)
    if not checked[node] then
      open[node], depth = true, depth + 1
      checked[node] = check_machine(program, node)
      open[node], depth = nil, depth - 1
      table.insert(result.machines, checked[node])
      if #checked[node].states == 0 and report.errors == 0 then
        program.report:add("no-states", node.name.span, "the machine '%s' has no states", node.name.text)
      end
    end
    return checked[node]
  end
  function program.hosted(user, name, verb)
    local node = nodes[name.text]
    if not node then
      user:unknown("machine", name, nodes)
    elseif open[node] then
      user:error("cycle", name.span, "the machine '%s' would %s itself, directly or through others", name.text, verb)
    elseif depth >= limits.hosting_depth then
      user:error("too-large", name.span, "machines may host each other at most %d deep", limits.hosting_depth)
    else
      user:refer(name, node.name.span)
      return machine_of(node)
    end
    return nil
  end

  for _, node in ipairs(program.main.items) do
    result.main = node.tag == "machine" and machine_of(node) or result.main
  end
  renames.check(report, "a machine", result.machines)
  if not result.main then
    local span = program.main.source:span(1)
    local name = { text = "library", span = span }
    local clock = ast.node("clock", span, { name = { text = "us", span = span } })
    check_machine(program, ast.node("machine", span, { name = name, items = { clock } }))
  end
  if references then
    local used = list.join(result.machines)
    record_the_rest(program, machine_of)
    result.machines = used
  end
  return result
end

---The machine's own scope, for a script. It also sees each state's variable whose name is unique.
---@param machine Machine
---@param report Report
---@return Scope
local function script_scope(machine, report)
  local checker = machine.scope.checker
  checker.report = report
  if not checker.script_scope then
    local inside, counts = machine.scope:inner({ spellings = checker.program.main.spellings or {} }), {}
    for _, state in ipairs(machine.states) do
      for _, var in ipairs(state.vars) do
        counts[var.name] = (counts[var.name] or 0) + 1
        local is_unique = counts[var.name] == 1 and not machine.scope:value(var.name)
        inside.values[var.name] = is_unique and { kind = "variable", subject = var } --[[@as Meaning]] or nil
      end
    end
    checker.script_scope = inside
  end
  checker.expanded = 0
  return checker.script_scope
end

---Reads a range such as `0..10` or `{0..3, 100}`, which may name the machine's constants and enums.
---@param machine Machine
---@param source Source holds the range alone
---@param type Type
---@param report Report
---@param is_tuned? boolean it is a param's
---@return Domain? domain nil once an error is reported
function check.range(machine, source, type, report, is_tuned)
  return ranges.read(script_scope(machine, report), source, type, is_tuned)
end

---What a script needs of the checker.
---@class ScriptChecker
---@field scope Scope
---@field condition fun(node: Ast): Expr
---@field constant fun(node: Ast, type: Type): Expr
---@field recipient fun(address: table): Member?, Event?, integer? of `send MEMBER[INDEX].EVENT`
---@field of fun(hosted: Machine): ScriptChecker

---@param machine Machine
---@param report Report
---@return ScriptChecker
function check.for_script(machine, report)
  local inside = script_scope(machine, report)
  return {
    scope = inside,
    condition = function(node)
      return expressions.condition(script_scope(machine, report), node)
    end,
    constant = function(node, type)
      return expressions.constant(script_scope(machine, report), node, type, "a value in a script")
    end,
    recipient = function(address)
      local member = members.find(inside, address.name)
      local index = member and address.index and conversions.instance_number(inside, member, address.index)
      if index and index.tag ~= "const" then
        inside:error("not-constant", address.index.span, "an index in a script must be known at build time")
      end
      return member, member and members.event_of(inside, member, address.member), index and index.value
    end,
    of = function(hosted)
      return check.for_script(hosted, report)
    end,
  }
end

return check
