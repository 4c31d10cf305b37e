-- Assembles each state's procedures from its blocks and from what its timers, work and rows need.

local completion = require("lower.completion")
local context = require("lower.context")
local deadlines = require("lower.deadlines")
local list = require("base.list")
local stmt = require("base.stmt")

local states = {}

---@param lowering Lowering
---@param state State
---@param node Node
function states.declare_variables(lowering, state, node)
  for _, var in ipairs(state.vars) do
    local field =
      { name = lowering:unique(node, var.name), key = var.name, type = var.type, role = "variable", owner = node }
    field.span, field.outlives_state = var.span, var.outlives_state
    lowering.field_of[var] = field
    table.insert(node.parent and node.fields or lowering.plan.variables, field)
  end
end

---Lowers a state's own blocks. This comes before `assemble`, since any of them may need a state's `elapsed`.
---@param lowering Lowering
---@param state State
---@param node Node
---@return table<string, Stmt[]>
function states.lower_blocks(lowering, state, node)
  local variables = {}
  for _, var in ipairs(state.vars) do
    local field = lowering.field_of[var]
    field.initial = lowering:expr(var.initial)
    variables[#variables + 1] = node.parent and list.with(context.set(field, field.initial), { span = var.span })
  end
  for _, chooser in ipairs(list.join({ state }, state.histories)) do
    local action = chooser.initial and lowering:block(chooser.initial.action) or {}
    lowering.node_of[chooser].procs.initial = lowering:proc("initial_" .. lowering.node_of[chooser].name, action)
  end
  for _, role in ipairs(lowering.plan.uses.scores and node.parent and { "utility", "rank" } or {}) do
    node.procs[role] = state[role] and lowering:answering(role .. "_" .. node.name, lowering:expr(state[role]))
  end
  local enter = list.join(variables, lowering:block(state.enter))
  return { enter = enter, exit = lowering:block(state.exit), discard = lowering:block(state.discard) }
end

---@param lowering Lowering
---@param node Node
---@param blocks table<string, Stmt[]> those of `lower_blocks`, and "start"
---@param is_branch boolean
function states.assemble(lowering, node, blocks, is_branch)
  local uses, parts, procs = lowering.plan.uses, lowering:parts(node), node.procs
  local function trace(what)
    return uses.trace and node.parent and { stmt.new.trace(what, node) }
  end
  local function add(role, body, fields)
    procs[role] = lowering:proc(role .. "_" .. node.name, body, fields)
  end
  local remember = { node.parent and node.parent.memory and stmt.new.remember(node) }
  for _, history in ipairs(node.histories) do
    remember[#remember + 1] = stmt.new.record(history)
  end
  local finishing = node.final and completion.on_entry(lowering, node)
  add("enter", list.join(trace("enter"), parts.reset, blocks.enter, parts.begin, blocks.start, finishing))
  add("exit", list.join(parts.cancel, is_branch and { stmt.new.discard(node) }, trace("exit"), blocks.exit, remember))
  if uses.push and node.parent then
    add("discard", list.join(parts.cancel, trace("discard"), blocks.discard, remember))
  end

  -- With no move possible in step 1 of a tick, the opening scan is readied along with it.
  local opens_late = uses.always or uses.delays or uses.queue and uses.expiry
  add("advance", list.join(parts.advance, not opens_late and parts.open), { takes_time = true })
  add("open", opens_late and parts.open or {})
  add("work", parts.work)
  add("complete", parts.complete)
  local deadline = deadlines.soonest(parts.deadlines)
  procs.deadline = deadline and lowering:answering("deadline_" .. node.name, deadline, true)
  procs.action = uses.trace and parts.action and lowering:answering("action_" .. node.name, parts.action, true) or nil
end

return states
