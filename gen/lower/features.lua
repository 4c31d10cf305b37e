-- Which features a machine uses. A back end emits fields and code for these alone.

local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")
local parts = require("base.parts")
local tuning = require("model.tuning")

-- The flags that a plan keeps, beside one for each part of the interface.
local FLAGS = [[nested parallel any wildcard defer push ends choices history memory resumes scores scores_anywhere
  random events params args messages inputs statuses authority hooks hook_table hosts guests work completions always
  delays queue requests posts faults result settles trace crowd invariants checks reentrant pending gate
  rescans touches compact const_hooks started carries data outputs members tunables holds_tuned]]

---@param node Expr
---@return boolean
local function is_parameter(node)
  return node.tag == "param"
end

---@param machine Machine
---@param uses table<string, any>
---@param plan_of table<Machine, Plan>
local function survey_states(machine, uses, plan_of)
  for _, state in ipairs(machine_model.all_states(machine)) do
    local hosted = state.work and state.work.machine
    uses.nested = uses.nested or state.depth > 1
    uses.parallel = uses.parallel or state.kind == "parallel" and state.children[1]
    uses.defer = uses.defer or state.defers[1]
    uses.ends = uses.ends or state.work and state.work.completes
    uses.initials = uses.initials or state.initial and state.initial.action[1]
    uses.memory = uses.memory or state.kind == "resumable"
    uses.scores = uses.scores or state.kind == "utilitarian" or state.kind == "random"
    uses.work = uses.work or state.work
    uses.faults = uses.faults or state.work and state.work.tree
    if hosted then
      local theirs = plan_of[hosted].uses
      uses.hosts, uses.faults = true, uses.faults or theirs.faults or theirs.defer
      for _, event in ipairs(hosted.events) do
        local shared = machine_model.shared_event(machine, event)
        uses.guests = uses.guests or shared
        uses.args = uses.args or shared and shared.params[1]
      end
    end
  end
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    for _, flag in ipairs({ "reentrant", "hook_table", "const_hooks" }) do
      uses[flag] = uses[flag] or plan_of[inner].uses[flag]
    end
    uses.holds_tuned = uses.holds_tuned or plan_of[inner].uses.tunables
  end
end

---@param machine Machine
---@param uses table<string, any>
local function survey_rows(machine, uses)
  for _, row in ipairs(machine.rows) do
    local kind, how = row.target and row.target.kind, row.target and row.target.kind ~= "keep" and row.target.how
    uses.any = uses.any or row.is_any
    -- Tracing tries each cause, even one that the condition as a whole has folded away.
    for index = 1, uses.trace and #row.causes or 0 do
      uses.args = uses.args or expr.find(row.causes[index].condition, is_parameter)
    end
    uses.wildcard = uses.wildcard or row.wildcard
    uses.carries = uses.carries or machine.carries and row.trigger == "after" and (kind == "move" or kind == "push")
    uses.push = uses.push or kind == "push" or kind == "return"
    uses.always = uses.always or row.trigger == "always"
    uses.resumes = uses.resumes or how == "resume"
    uses.scores_anywhere = uses.scores_anywhere or how == "utilize" or how == "randomize"
    uses.tick_rows = uses.tick_rows or row.trigger == "when" or row.duration or row.results and row.owner.work
    uses.completions = uses.completions
      or row.trigger == "finish" and row.owner.parent and machine_model.can_finish(row.owner)
  end
end

---@param machine Machine
---@param uses table<string, any>
---@param bounds Bounds
local function survey_declarations(machine, uses, bounds)
  for _, event in ipairs(machine.events) do
    uses.params = uses.params or #event.params > 0
    uses.raises = uses.raises or event.route and event.route.guest and event.route.is_taken
    uses.blocks = uses.blocks or #event.blockers > 0
  end
  for _, callee in ipairs(machine.functions) do
    uses.hooks, uses.const_hooks = uses.hooks or callee.is_hook, uses.const_hooks or callee.is_const
    uses.reentrant = uses.reentrant or callee.is_hook and not callee.is_const
  end
  machine_model.each_stmt(machine, function(node)
    uses.raises = uses.raises or node.tag == "raise" and not node.delay
    uses.faults = uses.faults or node.tag == "emit"
    uses.delays = uses.delays or node.tag == "raise" and node.delay
  end)
  machine_model.each_expr(machine, function(node)
    uses.faults = uses.faults or bounds:may_fault(node)
    uses.args = uses.args or is_parameter(node)
  end, true)
end

---Whether a hook's query can tell a running machine in which no state is active from a stopped one.
---@param machine Machine
---@param uses table<string, any>
---@return any
local function answers_without_states(machine, uses)
  local root = machine.root
  return root.update[1]
    or root.after_work[1]
    or root.work
    or list.find(machine_model.rows_of(root), function(row)
      return uses.can or row.trigger ~= "on"
    end)
    or list.find(machine.statuses, function(status)
      return status.is_timed or status.condition
    end)
end

---@param machine Machine
---@param options BuildOptions
---@param plan_of table<Machine, Plan> the plans of the machines that it hosts
---@param bounds Bounds
---@return table<string, boolean>
return function(machine, options, plan_of, bounds)
  local uses = {
    events = #machine.events > 0,
    inputs = #machine.inputs > 0,
    statuses = #machine.statuses > 0,
    authority = #machine.authorities > 0,
    data = machine.structs[1] or machine.subroutines[1] or machine.has_checks,
    outputs = #machine.outputs > 0,
    members = #machine.members > 0,
    tunables = tuning.within(machine)[1] and not options.is_searched,
    history = #machine.histories > 0,
    posts = machine.limits.posts and #machine.events > 0,
    requests = machine.takes_requests or options.requests,
    faults = options.faults,
    trace = options.trace,
    crowd = options.crowd,
    compact = options.opt == "size",
    invariants = options.invariants and machine_model.has_invariants(machine)
      or options.is_searched and machine_model.has_reachables(machine),
  } ---@type table<string, any>
  for _, part in ipairs(parts) do
    uses[part] = not options.parts or options.parts[part]
  end
  uses.variables = uses.variables and uses.trace
  survey_states(machine, uses, plan_of)
  survey_rows(machine, uses)
  survey_declarations(machine, uses, bounds)
  uses.hook_table = uses.hook_table or uses.hooks and options.hooks == "table"
  uses.ends = uses.ends or machine_model.can_finish(machine.root)
  uses.resumes = uses.resumes or uses.requests
  uses.memory = uses.memory or uses.resumes or uses.history
  uses.scores_anywhere = uses.scores_anywhere or uses.requests
  uses.scores = uses.scores or uses.scores_anywhere
  uses.random = machine.is_random or uses.requests
  uses.choices = uses.memory or uses.scores or uses.parallel or uses.initials
  uses.queue = uses.raises or uses.completions or uses.reentrant and uses.events
  for _, flag in ipairs({
    "reentrant",
    "hook_table",
    "queue",
    "delays",
    "requests",
    "push",
    "always",
    "invariants",
    "members",
  }) do
    uses.faults = uses.faults or uses[flag]
  end
  uses.messages = uses.params and uses.snapshots
    or uses.queue
    or uses.defer
    or uses.delays
    or uses.posts
    or uses.members
  uses.checks = uses.invariants and not options.is_guest
  uses.result = uses.faults or uses.ends
  uses.settles = uses.queue or uses.defer
  uses.args = uses.args or uses.params and uses.defer
  uses.pending = uses.settles or uses.reentrant
  uses.gate = uses.pending or uses.result or uses.blocks or uses.guests
  uses.started = uses.const_hooks and not uses.gate and (options.is_member or answers_without_states(machine, uses))
  uses.rescans = uses.work and uses.tick_rows
  uses.touches = uses.rescans and uses.parallel
  local flags = {}
  for flag in pairs(list.words(FLAGS .. " " .. table.concat(parts, " "))) do
    flags[flag] = uses[flag] and true or false
  end
  return flags
end
