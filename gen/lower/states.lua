-- Assembles each state's procedures from its blocks and from what its timers, work and rows need.

local completion = require("lower.completion")
local context = require("lower.context")
local deadlines = require("lower.deadlines")
local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local subroutines = require("lower.subroutines")
local types = require("base.types")
local value = require("base.value")

local states = {}

---@param lowering Lowering
---@param state State
---@param node Node
function states.declare_variables(lowering, state, node)
  for _, var in ipairs(state.vars) do
    local field =
      { name = lowering:unique(node, var.name), key = var.name, type = var.type, role = "variable", owner = node }
    field.span, field.was, field.outlives_state = var.span, var.was, var.outlives_state
    lowering.read_of[var] = expr.read(field)
    table.insert(node.parent and node.fields or lowering.plan.variables, field)
  end
end

---Lowers a state's own blocks. This comes before `assemble`, since any of them may need a state's `elapsed`.
---@param lowering Lowering
---@param state State
---@param node Node
---@return table<string, Stmt[]>
function states.lower_blocks(lowering, state, node)
  local enter = {}
  for _, var in ipairs(state.vars) do
    local field = lowering.read_of[var].var
    field.initial = lowering.expr(var.initial)
    if node.parent then
      table.insert(enter, context.set(field, field.initial))
      enter[#enter].span, field.blank = var.span, expr.new.const(var.type, value.zero(var.type))
    end
  end
  for index = 0, #state.histories do
    local chooser = state.histories[index] or state
    local owner = lowering.node_of[chooser]
    owner.procs.initial = chooser.initial
      and lowering:proc("initial_" .. owner.name, lowering:block(chooser.initial.action, "on_initial_" .. owner.name))
  end
  for _, role in ipairs(lowering.plan.uses.scores and node.parent and { "utility", "rank" } or {}) do
    node.procs[role] = state[role] and lowering:answering(role .. "_" .. node.name, lowering.expr(state[role]))
  end
  local is_owner = not node.parent and lowering.plan.uses.members
  enter[#enter + 1] = is_owner and stmt.new.members("start") or nil
  list.extend(lowering:parts(node).deadlines, { is_owner and expr.new.soonest_of_members(types.u32) or nil })
  list.extend(enter, lowering:block(state.enter, "on_enter_" .. node.name))
  return {
    enter = enter,
    exit = lowering:block(state.exit, "on_exit_" .. node.name),
    discard = lowering:block(state.discard, "on_discard_" .. node.name),
  }
end

---With --invariants: turns each invariant into a query, and for the verifier each `reachable` too.
---@param lowering Lowering
---@param state State
---@param node Node
function states.lower_invariants(lowering, state, node)
  local asked = lowering.plan.options.is_searched and list.join(state.invariants, state.reachables) or state.invariants
  for index, invariant in ipairs(lowering.plan.uses.invariants and asked or {}) do
    local condition = subroutines.for_query(lowering, lowering.expr(invariant.condition))
    local holds = lowering:answering("invariant_" .. node.name, condition, true)
    node.invariants[index] = { text = invariant.text, holds = holds }
    node.invariants[index].reachable = index > #state.invariants and invariant or nil
  end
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
    procs[role] = body[1] and lowering:proc(role .. "_" .. node.name, body, fields)
  end
  local remember = { node.parent and node.parent.memory and stmt.new.remember(node) }
  for _, history in ipairs(node.histories) do
    remember[#remember + 1] = stmt.new.record(history)
  end
  local finishing = node.final and completion.on_entry(lowering, node)
  local touching = uses.touches and not node.children[1] and { stmt.new.touch(node) }
  local stopping = uses.members and not node.parent and { stmt.new.members("stop") }
  local entry = list.join(blocks.enter, parts.begin, blocks.start)
  local blanks = parts.deadlines[1] and not lowering.plan.options.is_searched and deadlines.blanks(node, entry)
  add("enter", list.join(touching, trace("enter"), parts.reset, blanks, entry, finishing))
  add(
    "exit",
    list.join(parts.cancel, is_branch and { stmt.new.discard(node) }, trace("exit"), blocks.exit, stopping, remember)
  )
  if uses.push and node.parent then
    add("discard", list.join(parts.cancel, trace("discard"), blocks.discard, remember))
  end

  add("advance", parts.advance, { params = { context.DT } })
  add("open", parts.open)
  add("work", parts.work)
  add("complete", parts.complete)
  local terms = deadlines.distinct(parts.deadlines)
  procs.deadline = terms and list.map(terms, function(term)
    return subroutines.for_query(lowering, term)
  end)
  procs.action = uses.trace and parts.action and { parts.action } or nil
end

return states
