-- The calls that ask a machine something, and change nothing.

local calls = require("step.calls")
local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local guests = require("step.guests")
local ir = require("ir")
local list = require("base.list")
local phases = require("step.phases")
local plans = require("ir.plan")
local states = require("step.states")
local statuses = require("step.statuses")
local types = require("base.types")

local get, when, answer = ir.get, ir.when, ir.answer

local NO_TEXT, NEVER = expr.new.const(types.str, ""), ir.symbol(types.u32, types.u32.max, "native", "DETENT_NEVER")

---@param step Step
---@param name string
---@param type Type
---@param body any
---@param param? Expr
---@param is_free? boolean
local function publish(step, name, type, body, param, is_free)
  calls.publish(step, { name = name, type = type, params = { param }, is_query = true, is_free = is_free, body = body })
end

---@param step Step
---@param what "state"|"event"
---@param items Named[]
---@param number_of fun(step: Step, item: any): Expr
local function publish_names(step, what, items, number_of)
  local number, count = ir.variable(what, step.plan.types[what]), context.count(what:upper(), items)
  local data = { name = what .. "_names", type = ir.array_type(types.str, count) }
  data.entries = list.map(items, function(item)
    return { keys = { number_of(step, item) }, value = expr.new.const(types.str, item.name) }
  end)
  local name = items[1] and ir.choice(ir.lt(number, count), ir.look_up(data, number), NO_TEXT) or NO_TEXT
  publish(step, what .. "_name", types.str, answer(name), number, true)
end

---The states that have a row for each event, in the order of the events. Those with `on *` come last.
---@param step Step
---@return Table
local function owners_by_event(step)
  local plan, owners = step.plan, {}
  for _, rule in ipairs(plan.rules) do
    for _, trigger in ipairs(rule.kind ~= "defer" and rule.triggers or {}) do
      local found = owners[trigger] or {}
      owners[trigger], found[#found + 1] = found, found[#found] ~= rule.owner and rule.owner or nil
    end
  end
  local fields = { { name = "event", type = plan.types.event }, { name = "state", type = plan.types.state } }
  local type, entries = ir.record_type(fields, { private_name = "row_owner", is_positional = true }), {}
  for _, trigger in ipairs(list.join(plan.events, { plan.wildcard })) do
    local event = trigger.index and step:trigger(trigger) or context.count("EVENT", plan.events)
    for _, owner in ipairs(owners[trigger] or {}) do
      entries[#entries + 1] = { value = ir.record(type, fields, { event, step:state(owner) }) }
    end
  end
  return { name = "row_owners", type = ir.array_type(type, 0), entries = entries }
end

local has_row = context.helper("has_row", function(step)
  local data, event = owners_by_event(step), ir.variable("event")
  local low, high, middle = ir.variable("low"), ir.variable("high"), ir.variable("middle")
  local count = ir.native("DETENT_LENGTH", ir.INDEX, { ir.look_up(data) })
  local is_its_own = ir.all(ir.lt(low, count), ir.eq(ir.look_up(data, low, "event"), event))
  return {
    params = { event },
    type = types.bool,
    is_query = true,
    body = {
      data.entries[1]
        and {
          ir.declare(low, 0),
          ir.loop(ir.lt(low, high), {
            ir.declare(middle, ir.plus(low, expr.binary("/", ir.minus(high, low), ir.value(2)))),
            when(
              ir.lt(ir.look_up(data, middle, "event"), event),
              ir.set(low, ir.plus(middle, 1)),
              ir.set(high, middle)
            ),
          }, ir.declare(high, count)),
          ir.loop(
            is_its_own,
            when(states.is_active(step, ir.look_up(data, low, "state")), answer(true)),
            nil,
            ir.change(low, "+")
          ),
        },
      answer(false),
    },
  }
end)

---@param step Step
local function publish_can(step)
  local plan, event = step.plan, ir.variable("event", step.plan.types.event)
  local count = context.count("EVENT", plan.events)
  local special = list.map(plan.events, function(trigger)
    local body =
      ir.cases({ { statuses.block(step, trigger), answer(false) }, { guests.can(step, trigger), answer(true) } })
    return body[1] and ir.equal_to(event, step:trigger(trigger), body)
  end)
  publish(step, "can", types.bool, plan.events[1] and {
    when(ir.any(ir.ge(event, count), ir.no(gate.is_running(step))), answer(false)),
    ir.search(event, special),
    answer(ir.any(ir.call(has_row(step), event), step.uses.wildcard and ir.call(has_row(step), count))),
  } or answer(false), event)
end

---@param node Node
---@return boolean
local function is_always_due(node)
  return node.procs.deadline ~= nil and expr.is(node.procs.deadline[1], 0)
end

---@param step Step
---@return table<Node, boolean> is_moot the states inside one that is always due
---@return boolean is_lone the first term that applies is the soonest, so no minimum has to be taken
local function survey_deadlines(step)
  local is_moot, has_outer, has_rival, is_lone = {}, {}, {}, not step.m.delayed
  for _, node in ipairs(plans.nodes(step.plan)) do
    local parent, terms = node.parent, node.procs.deadline
    if parent then
      is_moot[node] = is_moot[parent] or is_always_due(parent)
      has_outer[node] = has_outer[parent] or parent.procs.deadline
      has_rival[node] = has_rival[parent] or parent.kind == "parallel"
    end
    if terms and not is_moot[node] then
      is_lone = is_lone and not (terms[2] or has_outer[node] or has_rival[node] and not is_always_due(node))
    end
  end
  return is_moot, is_lone and phases.is_shallow(step, "deadline")
end

---@param step Step
local function publish_deadline(step)
  local m, root, soonest = step.m, step.plan.root, ir.variable("soonest", types.u32)
  local is_moot, is_lone = survey_deadlines(step)
  local function visit(node)
    return list.map(not is_moot[node] and node.procs.deadline or {}, function(term)
      local due = step:expand_expr(term)
      return (is_lone or is_always_due(node)) and answer(due)
        or ir.set(soonest, expr.new.saturating(types.u32, { soonest, due }, "min"))
    end)
  end
  local of_states = phases.each(step, { role = "deadline", visit = visit, carried = soonest, is_query = true })
  -- Without a gate, a machine that is not running has no active state.
  local must_run = m.gate and of_states[1] or m.delayed or m.requests or m.started or root.procs.deadline
  local first = m.delayed and ir.choice(ir.ne(get(m.delayed, "count"), 0), get(m.delayed, "left", 0), NEVER) or NEVER
  local has_answered = is_always_due(root) or is_lone and root.procs.deadline
  publish(step, "next_deadline", types.u32, {
    must_run and when(ir.no(gate.is_running(step)), answer(NEVER)),
    m.requests and when(ir.ne(get(m.requests, "count"), 0), answer(0)),
    not (is_lone or has_answered) and ir.declare(soonest, first),
    of_states,
    not has_answered and answer(is_lone and NEVER or soonest),
  })
end

---@param step Step
local function publish_action(step)
  local label = ir.variable("label", types.str)
  local function visit(node)
    return list.map(node.procs.action, function(own)
      return ir.set(label, step:expand_expr(own))
    end)
  end
  local of_states = phases.each(step, { role = "action", visit = visit, carried = label, is_query = true })
  publish(
    step,
    "action",
    types.str,
    { ir.declare(label, NO_TEXT), when(gate.is_running(step), of_states), answer(label) }
  )
end

---@param step Step
return function(step)
  local plan, m = step.plan, step.m
  local state = ir.variable("state", plan.types.state)
  local is_known = ir.lt(state, context.count("STATE", plan.states))
  local is_active = states.is_within(step, state, step:active(states.slot(step, state)))
  publish(step, "is", types.bool, answer(ir.all(is_known, is_active)), state)
  publish(step, "state", plan.types.state, answer(step:active(0)))
  if step.uses.names then
    publish_names(step, "state", plan.states, step.state)
    publish_names(step, "event", plan.events, step.trigger)
  end
  if step.uses.can then
    publish_can(step)
  end
  publish_deadline(step)
  publish(step, "result", types.result, answer(m.result or ir.results.running))
  if m.fault_code then
    publish(step, "fault_code", types.i32, answer(m.fault_code))
  end
  if m.statuses then
    local status, is_status = calls.numbered("status", plan.statuses)
    publish(step, "has", types.bool, answer(ir.all(is_status, statuses.is_on(step, status))), status)
  end
  if m.broken_invariant then
    publish(
      step,
      "broken_invariant",
      types.str,
      answer(ir.choice(ir.is_set(m.broken_invariant), m.broken_invariant, NO_TEXT))
    )
  end
  if m.trace then
    publish_action(step)
  end
end
