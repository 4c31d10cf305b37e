-- Translates a checked machine for SPIN. The host and the assertions are Promela; the machine's own steps are the C
-- that the whole back end writes, from plans that have been rewritten to ask an oracle for what they cannot know.

local add_steps = require("step")
local blocks = require("verify.blocks")
local blurring = require("verify.blurring")
local c = require("c")
local diagnostic = require("base.diagnostic")
local expr = require("base.expr")
local flow = require("verify.flow")
local goals = require("verify.goals")
local list = require("base.list")
local list_calls = require("verify.calls")
local lower = require("lower")
local machine_model = require("model.machine")
local memory_read = require("verify.memory")
local note_visits = require("verify.visits")
local opt = require("opt")
local order = require("verify.order")
local plans = require("ir.plan")
local prepare = require("verify.prepare")
local promela = require("verify.promela")
local quantities = require("verify.quantities")
local replace_operations = require("verify.operations")
local rewrite = require("verify.rewrite")
local stmt = require("base.stmt")
local types = require("base.types")
local values = require("verify.values")
local write_harness = require("verify.harness")

---How closely a translation follows the machine's data.
---@class Precision
---@field approximated table<string, boolean> by the keys of quantities
---@field budget Budget
---@field blurs? boolean see verify.blurring

---@class Translation
---@field machine Machine
---@field machines Machine[] the main one and those that it hosts or owns, each after those inside it
---@field plans Plan[] in the same order
---@field main Plan
---@field quantities Quantities
---@field helpers table<Quantity, table<string, boolean>>
---@field calls Call[]
---@field memory table<Plan, Remembered[]> the part of it that is ever read
---@field lent Quantity[] the relevant pointers that the host sets before the start
---@field fixed Field[] the main machine's variables that are read but never written
---@field invariants Invariant[]
---@field reachables Invariant[]
---@field state_numbers table<State, integer>
---@field parents integer[] for each of those numbers from 0 on; a root follows its states, and is its own parent
---@field most_requests integer that the host lets wait
---@field hints Expr[] the constants of the spec
---@field longest { constant: integer, duration: integer }
---@field time_samples integer[]
---@field tick_samples integer[]
---@field has_timers? boolean
---@field is_loose boolean it follows some data only roughly
---@field promela string
---@field harness string
---@field size integer of a state, in bytes
---@field output Output
---@field report Report with an error if names clash in C; the four fields above are then absent

local verify = {}

---@param machine Machine
---@param found Machine[]
---@return Machine[] found
local function with_inner(machine, found)
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    if not list.index(found, inner) then
      with_inner(inner, found)
    end
  end
  return list.extend(found, { machine })
end

---Drops the parts of a plan that the search never calls, or does in its own way.
---@param plan Plan
---@param number integer
local function strip(plan, number)
  for _, node in ipairs(plans.nodes(plan)) do
    node.procs.deadline = nil
  end
  -- The spec's own name might clash with one of SPIN's.
  plan.name, plan.is_imported = "machine" .. number, false
  plan.uses.snapshots = false
  plan.uses.tick_all = plan.uses.tick_all and not plan.options.is_member
end

---Makes inputs of the variables that the host writes. It can reach a member's, but not those inside a hosted machine.
---@param translation Translation
local function find_host_variables(translation)
  local is_hosted = {}
  for index = #translation.plans, 1, -1 do
    local plan = translation.plans[index]
    for _, field in ipairs(is_hosted[plan] and plans.inner_fields(plan) or plan.hosted) do
      is_hosted[field.hosted] = true
    end
    for place, var in ipairs(not is_hosted[plan] and translation.machines[index].root.vars or {}) do
      local quantity = translation.quantities:of(plan.variables[place], "variable", plan)
      local is_lazy = var.type.is_data or var.type.target ~= nil
      if var.is_host and (plan == translation.main or not is_lazy) then
        quantity.is_input, quantity.domain, quantity.is_lazy = true, var.domain, is_lazy
      end
    end
  end
  for _, tunable in ipairs(translation.main.tunables) do
    if tunable.domain then
      local quantity = translation.quantities:of(translation.main.given_params[tunable], "variable", translation.main)
      quantity.is_input, quantity.domain = true, tunable.domain
    end
  end
end

---Turns the machine-level variables that nothing writes into constants. A pointer to a struct would be of no use if it
---stayed null, so the main machine's is taken to be the host's to set.
---@param translation Translation
local function fold_fixed(translation)
  local is_written, is_read = {}, {}
  local function fold(node)
    local field, operands = node.tag == "var" and node.var, node.operands or {}
    if field and plans.is_machine_variable(field) and not (is_written[field] or field.type.target) then
      is_read[field] = true
      return field.initial
    elseif operands[1] and operands[1].tag == "const" then
      return node.tag == "cast" and expr.cast(operands[1], node.type)
        or node.tag == "binary" and not node.is_safe and expr.binary(node.op, operands[1], operands[2])
    end
  end
  for _, quantity in ipairs(translation.quantities.all) do
    is_written[quantity.subject] = quantity.is_input
  end
  for _, plan in ipairs(translation.plans) do
    for _, block in ipairs(blocks.of(plan)) do
      stmt.each(block, function(node)
        local root, is_pointed_to = expr.root_of(node.target or expr.TRUE)
        is_written[node.inner or node.var or not is_pointed_to and root.var or false] = true
        list.fill(is_written, list.places(node.spawning and node.spawning.given or {}))
      end)
    end
  end
  for _, field in ipairs(translation.main.variables) do
    local quantity = translation.quantities:of(field, "variable", translation.main)
    quantity.is_lent = field.type.target and not is_written[field]
  end
  for _, plan in ipairs(translation.plans) do
    blocks.replace(plan, function(block)
      return stmt.rewrite(block, function(root)
        return expr.rewrite(root, fold)
      end)
    end)
  end
  translation.fixed = list.filter(translation.main.variables, function(field)
    return is_read[field]
  end)
end

---@param a integer
---@param b integer
---@return integer
local function gcd(a, b)
  return b == 0 and a or gcd(b, a % b)
end

---Gathers the constants near which samples are taken.
---@param translation Translation
local function survey_constants(translation)
  local hints, seen, times, ticks, grain = {}, {}, { [1] = true, [0xFFFFFFFF] = true }, { [0] = true }, 0
  local longest = { constant = 0, duration = 0 }
  local function note(node)
    if node.tag == "const" and types.is_number(node.type) and node.value == node.value and not seen[node.value] then
      hints[#hints + 1], seen[node.value] = node, true
      local whole = node.value > 0 and node.value < 2 ^ 31 and math.ceil(node.value)
      if whole then
        longest.constant = math.max(longest.constant, whole + 1)
        times[whole], times[whole + 1], times[math.min(whole * 1000, 0xFFFFFFFF)] = true, true, true
      end
    end
  end
  local function note_duration(root)
    if root then
      expr.each(root, function(node)
        local initial = node.tag == "var" and node.var.initial or node.tunable and node.tunable.initial or node
        if initial.tag == "const" and initial.type.kind == "int" and initial.value > 0 then
          local duration = math.min(initial.value, 0xFFFFFFFF)
          ticks[duration], grain, longest.duration = true, gcd(grain, duration), math.max(longest.duration, duration)
        end
      end)
    end
  end
  for _, machine in ipairs(list.reversed(translation.machines)) do
    machine_model.each_expr(machine, function(node)
      note(node.tunable and node.tunable.initial or node)
      local is_timed = node.tag == "binary"
        and list.find(node.operands, function(operand)
          local tag = quantities.uncast(operand).tag
          return tag == "elapsed" or tag == "dt"
        end)
      note_duration(is_timed and node)
    end)
    machine_model.each_stmt(machine, function(node)
      note_duration(node.delay or node.tag == "apply" and node.value)
    end)
    for _, timed in ipairs(list.join(machine.rows, machine.statuses)) do
      note_duration(timed.duration)
    end
    for _, state in ipairs(machine_model.all_states(machine)) do
      machine_model.each_work_node(state.work and state.work.tree, function(node)
        note_duration(node.tag == "wait" and node.value)
      end)
    end
  end
  ticks[math.max(grain, 1)] = true
  translation.hints, translation.longest = hints, longest
  translation.time_samples, translation.tick_samples = list.sorted_keys(times), list.sorted_keys(ticks)
end

---Numbers the states, the invariants and each `reachable`.
---@param translation Translation
local function number_parts(translation)
  local numbers, parents = translation.state_numbers, translation.parents
  for index = #translation.plans, 1, -1 do
    local machine = translation.machines[index]
    numbers[machine.root] = #parents + #machine.states
    for _, state in ipairs(machine_model.all_states(machine)) do
      list.extend(translation.invariants, state.invariants)
      list.extend(translation.reachables, state.reachables)
    end
    for _, state in ipairs(machine.states) do
      numbers[state] = #parents
      table.insert(parents, numbers[state.parent])
    end
    table.insert(parents, numbers[machine.root])
  end
end

---The host's requests multiply, so it lets only as many wait as can be searched.
---@param machine Machine
---@return integer
local function most_requests(machine)
  local most = 1
  while most < machine.limits.requests and (#machine.states * 5) ^ (most + 1) <= 10000 do
    most = most + 1
  end
  return most
end

---@param machine Machine
---@param settings HostSettings
---@param precision Precision
---@param build? "speed"|"size" as for `--opt`
---@return Translation
function verify.translate(machine, settings, precision, build)
  local machines, titles = with_inner(machine, {}), {}
  local options = { opt = build, stubs = true, invariants = true, requests = settings.requests, is_searched = true }
  local unit = lower({ machines = machines, main = machine, includes = {} }, options)
  for number, plan in ipairs(unit.plans) do
    titles[plan] = plan.name
    strip(plan, number)
    prepare(plan)
  end
  local known = quantities.new(unit.main, titles)
  ---@type Translation
  local translation =
    { machine = machine, machines = machines, plans = unit.plans, main = unit.main, quantities = known }
  translation.helpers, translation.invariants, translation.state_numbers, translation.parents = {}, {}, {}, {}
  translation.calls, translation.most_requests = list_calls(machine, settings), most_requests(machine)
  translation.memory, translation.reachables = {}, {}
  number_parts(translation)
  find_host_variables(translation)
  known.has_lots = list.find(unit.plans, function(plan)
    return plan.uses.random and (plan.uses.scores or plan.uses.scores_anywhere or plan.uses.requests)
  end) ~= nil
  fold_fixed(translation)
  survey_constants(translation)
  for _, plan in ipairs(precision.blurs and unit.plans or {}) do
    blurring.apply(plan)
  end
  flow.analyse(known, unit.plans, precision.approximated)
  translation.is_loose = precision.blurs
    or list.find(known.all, function(quantity)
      return quantity.is_approximated
    end) ~= nil
  known.pairs = order.pairs(known)
  translation.lent = list.filter(known.all, function(quantity)
    return quantity.is_lent and quantity.is_relevant
  end)
  for _, quantity in ipairs(known.all) do
    if quantity.is_input and quantity.is_relevant and not (quantity.type.is_data or quantity.type.target) then
      values.choose(quantity, precision.budget, translation.hints)
    end
    translation.has_timers = translation.has_timers or quantity.kind == "time" and quantity.is_relevant
  end
  for _, plan in ipairs(unit.plans) do
    rewrite.plan(known, plan, translation.helpers)
    translation.memory[plan] = memory_read(plan)
    goals.prepare(plan, translation.reachables)
    translation.has_timers = translation.has_timers or plan.uses.delays
  end
  add_steps(unit)
  opt.run(unit)
  for index, plan in ipairs(unit.plans) do
    replace_operations(plan, known)
    note_visits(plan, translation.state_numbers[machines[index].root] - #plan.states, plan == unit.main)
  end
  translation.report = diagnostic.report()
  local output = c.emit(unit, "machine", translation.report)
  if output then
    translation.output = output
    for _, header in ipairs({ "detent_math.h", "detent_port.h" }) do -- for the harness
      output.registry.by_plan[unit.main]:include(header, "elsewhere")
    end
    translation.harness, translation.size = write_harness(translation, output.registry)
    translation.promela = promela.write(translation, translation.size)
  end
  return translation
end

return verify
