-- Which features a machine uses. A back end emits fields and code for these alone.

local effects = require("plan.effects")
local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")

-- The flags that a plan keeps. Lowering adds "fused", "direct", "closes" and "stirs", which depend on its own choices.
local FLAGS = [[nested parallel any wildcard defer push keep ends choices history memory resumes scores random events
  params args messages inputs statuses blocks applies expiry authority hooks hook_table hosts guests work completions
  always tick_rows delays queue requests posts faults result settles trace express crowd invariants checks snapshots]]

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
    local found = {
      nested = state.depth > 1,
      parallel = state.kind == "parallel" and #state.children > 0,
      defer = #state.defers > 0,
      ends = state.work and state.work.completes,
      initials = state.initial and #state.initial.action > 0,
      memory = state.kind == "resumable",
      scores = state.kind == "utilitarian" or state.kind == "random",
      work = state.work,
      hosts = hosted,
      faults = hosted and plan_of[hosted].uses.faults,
      hook_table = hosted and plan_of[hosted].uses.hook_table,
    }
    for flag, is_used in pairs(found) do
      uses[flag] = uses[flag] or is_used
    end
    for _, event in ipairs(hosted and hosted.events or {}) do
      local shared = machine.named.event[event.name]
      uses.guests = uses.guests or shared
      uses.args = uses.args or shared and shared.params[1]
    end
    uses.faults = uses.faults or state.work and state.work.tree or hosted and plan_of[hosted].uses.defer
  end
end

---@param machine Machine
---@param uses table<string, any>
local function survey_rows(machine, uses)
  for _, row in ipairs(machine.rows) do
    local kind, how = row.target and row.target.kind, row.target and row.target.kind ~= "keep" and row.target.how
    uses.any = uses.any or row.is_any
    -- Tracing tries each cause, even one that the condition as a whole has folded away.
    for _, cause in ipairs(uses.trace and row.causes or {}) do
      uses.args = uses.args or expr.find(cause.condition, is_parameter)
    end
    uses.wildcard = uses.wildcard or row.wildcard
    uses.push = uses.push or kind == "push" or kind == "return"
    uses.keep = uses.keep or kind == "keep"
    uses.always = uses.always or row.trigger == "always"
    uses.resumes = uses.resumes or how == "resume"
    uses.scores = uses.scores or how == "utilize" or how == "randomize"
    uses.tick_rows = uses.tick_rows or row.trigger == "when" or row.duration or row.results and row.owner.work
    uses.completions = uses.completions
      or row.trigger == "finish" and row.owner.parent and machine_model.can_finish(row.owner)
  end
end

---@param machine Machine
---@param uses table<string, any>
local function survey_declarations(machine, uses)
  for _, event in ipairs(machine.events) do
    uses.params = uses.params or #event.params > 0
    uses.blocks = uses.blocks or #event.blockers > 0
    uses.applies = uses.applies or #event.applies > 0
  end
  for _, status in ipairs(machine.statuses) do
    uses.expiry = uses.expiry or status.duration or status.condition
  end
  for _, callee in ipairs(machine.functions) do
    uses.hooks = uses.hooks or callee.is_hook
  end
  machine_model.each_stmt(machine, function(node)
    uses.raises = uses.raises or node.tag == "raise" and not node.delay
    uses.delays = uses.delays or node.tag == "raise" and node.delay
  end)
  machine_model.each_expr(machine, function(node)
    uses.faults = uses.faults or effects.expr_faults(node)
    uses.args = uses.args or is_parameter(node)
  end, true)
end

---@param machine Machine
---@param options BuildOptions
---@param plan_of table<Machine, Plan> the plans of the machines that it hosts
---@return table<string, boolean>
return function(machine, options, plan_of)
  local uses = {
    events = #machine.events > 0,
    inputs = #machine.inputs > 0,
    statuses = #machine.statuses > 0,
    authority = #machine.authorities > 0,
    history = #machine.histories > 0,
    posts = machine.limits.posts and #machine.events > 0,
    requests = machine.takes_requests or options.requests,
    trace = options.trace,
    crowd = options.crowd,
    snapshots = true,
    invariants = options.invariants and machine_model.has_invariants(machine),
  } ---@type table<string, any>
  survey_states(machine, uses, plan_of)
  survey_rows(machine, uses)
  survey_declarations(machine, uses)
  uses.hook_table = uses.hook_table or uses.hooks and options.hooks == "table"
  uses.ends = uses.ends or machine_model.can_finish(machine.root)
  uses.resumes = uses.resumes or uses.requests
  uses.memory = uses.memory or uses.resumes or uses.history
  uses.scores = uses.scores or uses.requests
  uses.random = machine.is_random or uses.requests
  uses.choices = uses.memory or uses.scores or uses.parallel or uses.initials
  uses.queue = uses.raises or uses.completions or uses.hooks and uses.events
  for _, flag in ipairs({ "hooks", "queue", "delays", "requests", "push", "always", "invariants" }) do
    uses.faults = uses.faults or uses[flag]
  end
  uses.messages = uses.params or uses.queue or uses.defer or uses.delays or uses.posts
  uses.checks = uses.invariants and not options.is_guest
  uses.result = uses.faults or uses.ends
  uses.settles = uses.queue or uses.always or uses.defer
  local flags = {}
  for flag in pairs(list.words(FLAGS)) do
    flags[flag] = uses[flag] and true or false
  end
  return flags
end
