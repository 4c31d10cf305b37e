-- Lowering: from the model to the plan.

local context = require("lower.context")
local features = require("lower.features")
local find_bounds = require("lower.bounds")
local label_pieces = require("lower.pieces")
local lay_out_tunings = require("lower.tuning")
local layout = require("ir.layout")
local list = require("base.list")
local lower_statuses = require("lower.statuses")
local lower_work = require("lower.work")
local machine_model = require("model.machine")
local members = require("lower.members")
local nodes = require("lower.nodes")
local numbering = require("model.numbering")
local plans = require("ir.plan")
local rules = require("lower.rules")
local searched_params = require("lower.searched_params")
local states = require("lower.states")
local tuning = require("model.tuning")

local FROM_THE_MODEL = "name span was is_imported clock limits inputs authorities constants functions"
local LISTS =
  "states leaves histories memory events completions maps statuses variables hosted members rules rows procs"

---A trigger that only the machine itself makes.
---@param kind string
---@return any
local function own_trigger(kind)
  return { name = kind, kind = kind, params = {}, blockers = {}, applies = {} }
end

---@param machine Machine
---@param options BuildOptions
---@param uses table<string, boolean>
---@return Plan
local function new_plan(machine, options, uses)
  ---@type table<string, any>
  local plan = { options = options, uses = uses, own = {}, status_of = {}, guest_routes = {} }
  plan.tunable_names, plan.held_params, plan.given_params = {}, {}, {}
  for field in FROM_THE_MODEL:gmatch("%S+") do
    plan[field] = machine[field]
  end
  for field in LISTS:gmatch("%S+") do
    plan[field] = {}
  end
  plan.enums, plan.structs = list.join(machine.enums), list.join(machine.structs)
  for _, type in ipairs(uses.invariants and machine.invariant_types or {}) do
    table.insert(type.fields and plan.structs or plan.enums, type)
  end
  plan.outputs = list.map(machine.outputs, function(output)
    return list.with(output)
  end)
  for _, kind in ipairs({ "always", "tick", "wildcard" }) do
    plan[kind] = own_trigger(kind)
  end
  return plan
end

---@param lowering Lowering
local function declare_triggers(lowering)
  local machine, plan = lowering.machine, lowering.plan
  for index, event in ipairs(machine.events) do
    plan.events[index] = list.with(event, { kind = "event" }) --[[@as Trigger]]
    lowering.trigger_of[event] = plan.events[index]
  end
  for _, state in ipairs(machine.states) do
    local has_rows = list.find(state.rows, function(row)
      return row.trigger == "finish"
    end)
    if has_rows and machine_model.can_finish(state) then
      local node, index = lowering.node_of[state], #plan.events + #plan.completions + 1
      local trigger =
        list.with(plan.always, { name = "done_" .. state.name, kind = "completion", state = node, index = index })
      lowering.trigger_of[node] = trigger
      table.insert(plan.completions, trigger)
    end
  end
end

---@param lowering Lowering
---@param state State
local function collect_maps(lowering, state)
  for _, child in ipairs(state.children) do
    collect_maps(lowering, child)
  end
  for _, map in ipairs(state.maps) do
    table.insert(
      lowering.plan.maps,
      { input = map.input, state = lowering.node_of[state], event = lowering.trigger_of[map.event] }
    )
  end
end

---@param machine Machine
---@param options BuildOptions
---@param plan_of table<Machine, Plan>
---@param params Tuning if it has any
---@return Plan
local function lower_machine(machine, options, plan_of, params)
  local bounds = find_bounds(machine)
  local uses = features(machine, options, plan_of, bounds)
  local plan = new_plan(machine, options, uses)
  plan.tuning, plan.tunables = params, tuning.within(machine)
  for _, tunable in ipairs(plan.tunables) do
    plan.tunable_names[tunable] = tuning.name(machine, tunable)
  end
  plan.fingerprint = uses.trace and numbering.fingerprint(machine) or nil
  plan.pointees = uses.trace and numbering.pointees(machine) or {}
  local node_of = nodes.build(machine, plan)
  local lowering =
    context.new({ machine = machine, plan = plan, plan_of = plan_of, node_of = node_of, bounds = bounds })
  local all, blocks = machine_model.all_states(machine), {}
  declare_triggers(lowering)
  members.declare(lowering)
  layout.declare(plan)
  if uses.carries then
    layout.transient(plan, "carried")
  end
  collect_maps(lowering, machine.root)
  for _, state in ipairs(all) do
    states.declare_variables(lowering, state, node_of[state])
  end
  if options.is_searched then
    searched_params.declare(lowering)
  end
  lower_statuses(lowering)
  members.lower_bindings(lowering)
  for _, state in ipairs(all) do
    blocks[state] = states.lower_blocks(lowering, state, node_of[state])
    blocks[state].start = lower_work(lowering, state, node_of[state])
    rules.lower(lowering, state, node_of[state])
    states.lower_invariants(lowering, state, node_of[state])
  end
  local branches = plans.pushed_branches(plan)
  for _, state in ipairs(all) do
    states.assemble(lowering, node_of[state], blocks[state], branches[node_of[state]])
  end
  if uses.trace or options.restores then
    label_pieces(lowering)
  end
  layout.share_clocks(plan)
  layout.arrange(plan)
  return plan
end

---@param program Program it has a main machine
---@param options BuildOptions
---@return Unit
return function(program, options)
  local unit, plan_of = { plans = {}, includes = program.includes, options = options }, {}
  local is_hosted, is_member, is_one_of_many = machine_model.hosted_in(program), {}, {}
  local tuning_of = lay_out_tunings(program)
  for _, owner in ipairs(program.machines) do
    for _, member in ipairs(owner.members) do
      is_member[member.machine] = true
      is_one_of_many[member.machine] = is_one_of_many[member.machine] or member.count > 1
    end
  end
  for index, machine in ipairs(program.machines) do
    -- Requests, crowds and checks are asked for from outside, where a hosted machine is not seen.
    local own = is_hosted[machine]
      and machine ~= program.main
      and list.with(options, { requests = false, crowd = false, is_guest = true })
    local role = { is_member = is_member[machine], is_one_of_many = is_one_of_many[machine] }
    plan_of[machine] = lower_machine(machine, list.with(own or options, role), plan_of, tuning_of[machine])
    unit.plans[index] = plan_of[machine]
  end
  unit.main = plan_of[program.main]
  return unit
end
