-- The calls by which the host steers a machine between its steps: faults, statuses, requests and settings.

local calls = require("step.calls")
local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local queues = require("step.queues")
local statuses = require("step.statuses")
local tuning = require("step.tuning")
local types = require("base.types")
local walk = require("ir.walk")

local set, when, answer, outcomes = ir.set, ir.when, ir.answer, ir.outcomes

---@param step Step
local function publish_statuses(step)
  local status, is_known = calls.numbered("status", step.plan.statuses)
  local calls_out = false
  local ranges = list.map(step.plan.statuses, function(each)
    calls_out = calls_out or walk.calls_out(each.apply.body)
    return ir.equal_to(status, statuses.number(each.status), statuses.apply(step, each.status))
  end)
  local applying = ir.search(status, ranges, true)
  if calls_out and step.uses.reentrant then
    local body = { applying, answer(outcomes.ignored) }
    local at_rest =
      step:procedure({ name = "apply_at_rest", params = { status }, type = ir.OUTCOME, is_step = true, body = body })
    applying = when(ir.ne(step.m.gate, 0), ir.run(at_rest, status), applying)
  end
  local apply = when(ir.all(is_known, ir.no(step:has_faulted())), applying)
  calls.publish(step, { name = "apply", params = { status }, body = apply }, { checks = true })
  local clear = when(is_known, ir.evaluate(statuses.turn_off(step, status)))
  calls.publish(step, { name = "clear", params = { status }, body = clear }, { checks = true })
end

---@param step Step
local function publish_request(step)
  local how, state = ir.variable("how", ir.HOW), ir.variable("state", step.plan.types.state)
  local is_unknown = ir.any(ir.gt(how, ir.hows.randomize), ir.ge(state, context.count("STATE", step.plan.states)))
  local body = {
    when(is_unknown, answer(outcomes.refused)),
    when(ir.no(gate.is_running(step)), answer(outcomes.ignored)),
    ir.run(queues.request(step), how, state),
    answer(ir.choice(ir.FAULTED, outcomes.full, outcomes.queued)),
  }
  local number = expr.binary("|", expr.binary("<<", expr.cast(state, types.u32), ir.value(8, types.u32)), how)
  calls.publish(
    step,
    { name = "request", params = { how, state }, type = ir.OUTCOME, body = body },
    { number = number }
  )
end

---@param step Step
return function(step)
  local m, plan = step.m, step.plan
  if m.fault_code then
    local code = ir.variable("code", types.i32)
    local body = ir.run(gate.halt(step), code)
    calls.publish(step, { name = "fault", params = { code }, body = body }, { number = expr.cast(code, types.u32) })
  end
  if m.statuses then
    publish_statuses(step)
  end
  if m.requests then
    publish_request(step)
  end
  if m.authority then
    local authority, is_known = calls.numbered("authority", plan.authorities)
    local body = when(is_known, set(m.authority, authority))
    calls.publish(step, { name = "set_authority", params = { authority }, body = body }, { kind = "authority" })
  end
  if m.random then
    local seed = ir.variable("seed", types.u32)
    calls.publish(step, { name = "seed", params = { seed }, body = set(m.random, seed) }, {})
  end
  if m.params then
    tuning.publish(step)
  end
  if m.hooks then
    local hooks = ir.variable("hooks", m.hooks.type)
    calls.publish(step, { name = "set_hooks", params = { hooks }, body = set(m.hooks, hooks) })
  end
end
