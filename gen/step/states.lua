-- The hierarchy, for states that are not known at build time: each question is a read of the table of states.
-- States are numbered in document order, so those inside one follow it. The root's number stands for "none" too.

local columns = require("step.columns")
local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local types = require("base.types")

local eq, ne, when, answer, helper = ir.eq, ir.ne, ir.when, ir.answer, context.helper

local states = {}

local STATE, OUTER, INNER, AT = ir.variable("state"), ir.variable("outer"), ir.variable("inner"), ir.variable("at")

---@param name string
---@param value_of fun(node: Node, step: Step): Expr|integer|boolean|nil
---@return fun(step: Step, state: Expr): Expr
local function column(name, value_of)
  return function(step, state)
    return columns.of_state(step, name, state, function(node)
      return value_of(node, step)
    end)
  end
end

---@param name string
---@param params Expr[]
---@param comment string?
---@param body fun(step: Step): any
---@param type? Type
---@param reads_instance? boolean
---@return fun(step: Step, ...: Expr): Expr
local function question(name, params, comment, body, type, reads_instance)
  local proc = helper(name, function(step)
    local is_free = not reads_instance
    return {
      comment = comment,
      params = params,
      type = type or ir.INDEX,
      is_free = is_free,
      is_query = true,
      body = body(step),
    }
  end)
  return function(step, ...)
    return ir.call(proc(step), ...)
  end
end

states.parent = column("parent", function(node, step)
  return step:state(node.parent or node)
end)

states.slot = column("slot", function(node)
  return node.slot
end)

---One past the last slot that a state and those inside it use.
states.slot_end = column("slot_end", function(node)
  return node.slot + (node.width or 1)
end)

states.is_parallel = column("is_parallel", function(node)
  return node.kind == "parallel"
end)

---How many states lie inside a state.
states.inside = column("inside", function(node)
  return not node.history and node.last - node.index or nil
end)

---The last state inside a state, or itself. For the root it is a number beyond all.
---@param step Step
---@param state Expr
---@return Expr
function states.last(step, state)
  return ir.plus(state, states.inside(step, state))
end

---Whether `inner` is the state `outer`, which is not the root, or lies inside it.
---@param step Step
---@param outer Expr
---@param inner Expr
---@return Expr
function states.is_within(step, outer, inner)
  return step.uses.nested and ir.le(ir.minus(inner, outer), states.inside(step, outer)) or eq(inner, outer)
end

states.contains = question("contains", { OUTER, INNER }, "Whether `inner` is `outer` or lies inside it.", function(step)
  return answer(ir.any(eq(OUTER, step.none), states.is_within(step, OUTER, INNER)))
end, types.bool)

states.is_active = question("is_active", { STATE }, nil, function(step)
  return answer(states.contains(step, STATE, step:active(states.slot(step, STATE))))
end, types.bool, true)

local child_toward = question(
  "child_toward",
  { OUTER, INNER },
  "The child of `outer` that holds `inner`.",
  function(step)
    local above = states.parent(step, AT)
    return { ir.declare(AT, INNER), ir.loop(ne(above, OUTER), ir.set(AT, above)), answer(AT) }
  end
)

---@param step Step
---@param outer Expr
---@param inner Expr
---@return Expr
function states.child_toward(step, outer, inner)
  return states.parent(step, inner).tag == "const" and inner or child_toward(step, outer, inner)
end

---@param step Step
---@param state Expr that has children
---@return Expr
function states.first_child(step, state)
  return ir.choice(eq(state, step.none), 0, ir.plus(state, 1))
end

local next_region = question("next_region", { STATE, OUTER }, "The next region inside `outer`, or none.", function(step)
  local above, last = states.parent(step, AT), states.last(step, AT)
  local has_next = ir.all(states.is_parallel(step, above), ir.lt(last, states.last(step, above)))
  return {
    ir.loop(ne(AT, OUTER), when(has_next, answer(ir.plus(last, 1))), ir.declare(AT, STATE), ir.set(AT, above)),
    answer(step.none),
  }
end)

---The region that follows the one that a state is in.
---@param step Step
---@param state Expr
---@param outer Expr
---@return Expr
function states.next_region(step, state, outer)
  return step.uses.parallel and next_region(step, state, outer) or step.none
end

local ACTIVE_DOMAIN = "The nearest state from `state` upwards that is active and can hold a move."
states.active_domain = question("active_domain", { STATE }, ACTIVE_DOMAIN, function(step)
  local is_unfit = ir.any(states.is_parallel(step, AT), ir.no(states.is_active(step, AT)))
  local climb = ir.loop(ir.all(ne(AT, step.none), is_unfit), ir.set(AT, states.parent(step, AT)))
  return { ir.declare(AT, STATE), climb, answer(AT) }
end, nil, true)

---What the slot of a state holds once that is left.
---@param step Step
---@param state Expr
---@return Expr
function states.vacated(step, state)
  local parent = states.parent(step, state)
  local shares_slot = step.uses.parallel and eq(states.slot(step, parent), states.slot(step, state)) or expr.TRUE
  return ir.choice(shares_slot, parent, step.none)
end

return states
