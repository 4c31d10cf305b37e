-- Running to completion: raised events, then, after a change of state, deferred ones.
--
-- Every handler that may leave something to do ends in `finish`. Settling calls those same handlers, so it marks itself
-- as under way, and their `finish` then returns at once: calls never nest deeper than that.

local context = require("step.context")
local dispatch = require("step.dispatch")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local queues = require("step.queues")
local recording = require("step.recording")
local types = require("base.types")

local get, set, when, eq, answer, helper, outcomes =
  ir.get, ir.set, ir.when, ir.eq, ir.answer, context.helper, ir.outcomes

local settle = {}

local OUTCOME = ir.variable("outcome", ir.OUTCOME)
local BUDGET, RECALLED = ir.variable("budget", types.u32), ir.variable("recalled", types.u32)

---@param step Step
---@return Expr
local function message_of(step)
  return step:once("variable", "message", function()
    return ir.variable("message", step.plan.types.message)
  end)
end

settle.offer = helper("offer", function(step)
  local message = message_of(step)
  local event, args = get(message, "event"), step.uses.params and get(message, "args") or nil
  local call = ir.call(dispatch.event(step), event)
  local is_completion = step.uses.completions and ir.ge(event, context.count("EVENT", step.plan.events)) or expr.FALSE
  return {
    comment = "Offers an event that has waited in the machine.",
    params = { message },
    type = ir.OUTCOME,
    minds_faults = true,
    body = {
      args and step.m.args and set(step.m.args, args),
      step.uses.trace and step.uses.events and {
        when(is_completion, answer(call)),
        recording.event(step, event, args, call, true),
      } or answer(call),
    },
  }
end)

local offer = settle.offer

local deliver_or_fault = helper("deliver", function(step)
  local message = message_of(step)
  return {
    comment = "Offers a raised or delayed event, for which having no room is a fault.",
    params = { message },
    minds_faults = true,
    body = when(eq(ir.call(offer(step), message), outcomes.full), gate.fault(step, "queue")),
  }
end)

---@param step Step
---@return Stmt what offers `message`
local function deliver(step)
  return ir.run(((step.uses.defer or step.uses.guests) and deliver_or_fault or offer)(step), message_of(step))
end

settle.follow_always_rows = helper("follow_always_rows", function(step)
  local steps, tried = ir.variable("steps", types.u32), dispatch.own(step, step.plan.always)
  local is_endless = ir.all(ir.gt(steps, step.plan.limits.steps), step:goes_on())
  local body = when(is_endless, gate.fault(step, "steps"))
  return {
    minds_faults = true,
    body = tried.tag ~= "const" and ir.loop(
      ir.all(step:goes_on(), eq(tried, outcomes.handled)),
      body,
      ir.declare(steps, 1),
      ir.change(steps, "+")
    ) or {},
  }
end)

---@param step Step
---@return any
local function offer_raised(step)
  return when(eq(BUDGET, 0), gate.fault(step, "steps"), {
    ir.change(BUDGET, "-"),
    queues.take_raised(step, message_of(step)),
    deliver(step),
  })
end

---@param step Step
---@return any
local function offer_deferred(step)
  local m, place = step.m, ir.fit(RECALLED, ir.INDEX)
  return {
    set(m.recalling, true),
    ir.declare(OUTCOME, ir.call(offer(step), get(m.deferred, "items", place))),
    when(ir.all(m.recalling, ir.ne(OUTCOME, outcomes.full)), queues.drop(m.deferred, place), ir.change(RECALLED, "+")),
    set(m.recalling, false),
  }
end

---Whether a deferred event has yet to be offered again. The verifier finds this test by its name.
---@param step Step
---@return Expr
local function has_deferred_left(step)
  local test = ir.lt(RECALLED, get(step.m.deferred, "count"))
  test.operation = { name = "recall", place = RECALLED, budget = step.m.queue and BUDGET }
  return test
end

local run_to_completion = helper("run_to_completion", function(step)
  local m, uses, limits = step.m, step.uses, step.plan.limits
  local waits = m.queue or m.deferred
  local round = {
    m.moved and when(m.moved, { set(m.moved, false), set(RECALLED, 0) }),
    ir.cases({
      { ir.no(step:goes_on()), { gate.shut(step), waits and answer() } },
      m.queue and { queues.has_any(m.queue), offer_raised(step) } or false,
      m.deferred and { has_deferred_left(step), offer_deferred(step) } or false,
    }, { gate.open(step), waits and answer() }),
  }
  return {
    minds_faults = true,
    body = {
      uses.settles and gate.hold(step),
      m.queue and ir.declare(BUDGET, limits.steps + limits.queue),
      m.deferred and ir.declare(RECALLED, types.u32.max),
      waits and ir.loop(expr.TRUE, round) or round,
    },
  }
end)

local settling = helper("settle", function(step)
  return {
    params = { OUTCOME },
    type = ir.OUTCOME,
    is_ahead = true,
    is_seldom = true,
    minds_faults = true,
    body = { when(ir.no(gate.is_pending(step, gate.SETTLING)), ir.run(run_to_completion(step))), answer(OUTCOME) },
  }
end)

settle.finish = helper("finish", function(step)
  local m = step.m
  local has_work = ir.any(ir.ne(m.pending, 0), m.deferred and queues.has_any(m.deferred))
  return {
    comment = "Ends a step. It settles the machine if anything waits, or if the machine has ended or faulted.",
    params = { OUTCOME },
    type = ir.OUTCOME,
    is_inline = true,
    minds_faults = true,
    body = {
      when(ir.seldom(has_work), answer(ir.call(settling(step), OUTCOME))),
      m.moved and set(m.moved, false),
      step.uses.reentrant and gate.reopen(step),
      answer(OUTCOME),
    },
  }
end)

settle.deliver_due_events = helper("deliver_due_events", function(step)
  local delayed, limits = step.m.delayed, step.plan.limits
  local is_due = ir.all(ir.gt(BUDGET, 0), step:goes_on(), queues.has_any(delayed), eq(get(delayed, "left", 0), 0))
  local body = {
    ir.declare(message_of(step), get(delayed, "items", 0)),
    queues.drop(delayed, 0),
    step.m.pending and { gate.hold(step), deliver(step), ir.run(run_to_completion(step)) } or deliver(step),
  }
  return {
    comment = "Events that keep coming due at once wait for the next tick, past the limit on steps.",
    finishes = true,
    minds_faults = true,
    body = ir.loop(is_due, body, ir.declare(BUDGET, limits.steps + limits.queue), ir.change(BUDGET, "-")),
  }
end)

return settle
