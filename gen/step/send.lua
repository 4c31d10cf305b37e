-- The calls that send events and inputs.

local calls = require("step.calls")
local columns = require("step.columns")
local context = require("step.context")
local dispatch = require("step.dispatch")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local queues = require("step.queues")
local recording = require("step.recording")
local states = require("step.states")

local when, answer, outcomes = ir.when, ir.answer, ir.outcomes

---@param step Step
---@param event Expr
---@return Stmt[]
local function refuse_unknown(step, event)
  return when(ir.ge(event, context.count("EVENT", step.plan.events)), answer(outcomes.refused))
end

---Whether the gate's comparison is the only one that a send makes.
---@param step Step
---@return boolean
local function gate_refuses(step)
  return step.uses.gate and not (step.uses.trace or step.uses.checks)
end

local turn_away = context.helper("turn_away", function(step)
  local params = queues.parameters(step)
  return {
    comment = "Answers a send that finds the gate closed. One that comes from a hook waits its turn.",
    params = params,
    type = ir.OUTCOME,
    is_seldom = true,
    minds_faults = true,
    body = {
      gate_refuses(step) and refuse_unknown(step, params[1]),
      step.uses.reentrant and when(gate.is_running(step), {
        ir.run(queues.raise(step), table.unpack(params)),
        answer(ir.choice(ir.FAULTED, outcomes.full, outcomes.queued)),
      }),
      answer(outcomes.ignored),
    },
  }
end)

---@param step Step
---@return Procedure
local function submitting(step)
  local m, params = step.m, queues.parameters(step)
  local event, args = params[1], params[2]
  local proc = step:procedure({
    name = "submit",
    params = params,
    type = ir.OUTCOME,
    is_inline = true,
    minds_faults = true,
    body = {
      m.gate and when(ir.seldom(ir.ge(event, m.gate)), answer(ir.call(turn_away(step), event, args))),
      m.args and ir.set(m.args, args),
      answer(ir.call(dispatch.event(step), event)),
    },
  })
  return calls.wrap(step, proc, {
    checks = true,
    records = function(call)
      return recording.event(step, event, args, call)
    end,
  })
end

---@param step Step
local function publish_input(step)
  local plan = step.plan
  local input, is_known = calls.numbered("input", plan.inputs)
  local maps = columns.new(step, "map", plan.maps, function()
    return {}
  end)
  maps.data.comment = "Inner states come first."
  local function try(i)
    local wanted = maps:read("input", i, function(map)
      return ir.symbol(input.type, map.input.index - 1, "input", map.input)
    end)
    local state = maps:read("state", i, function(map)
      return step:state(map.state)
    end)
    local event = maps:read("event", i, function(map)
      return step:trigger(map.event)
    end)
    return when(ir.all(ir.eq(input, wanted), states.is_active(step, state)), answer(ir.call(plan.calls.send, event)))
  end
  local body = { ir.count("i", 0, #plan.maps, try), answer(ir.choice(is_known, outcomes.ignored, outcomes.refused)) }
  calls.publish(step, { name = "input", params = { input }, type = ir.OUTCOME, body = body }, { checks = true })
end

---@param step Step
---@param submit Procedure
---@param event Expr
---@return any
local function send_without_arguments(step, submit, event)
  local events, zeros = step.plan.events, queues.arguments(step)
  if step.uses.gate or step.uses.trace then
    return { not gate_refuses(step) and refuse_unknown(step, event), answer(ir.call(submit, event, zeros)) }
  end
  local first = step.m.args and list.find(events, function(each)
    return each.payload
  end)
  local checks = { refuse_unknown(step, event), first and zeros and ir.set(step.m.args, zeros) }
  -- Events with parameters are mostly declared last, and then the others need only one comparison.
  local is_late = first and not step.uses.compact and 2 * first.index > #events
  return {
    first and is_late and when(ir.seldom(ir.ge(event, step:trigger(first))), checks) or checks,
    answer(ir.call(dispatch.event(step), event)),
  }
end

---@param step Step
return function(step)
  local plan, event = step.plan, ir.variable("event", step.plan.types.event)
  local submit = plan.events[1] and submitting(step)
  local is_bare = not (step.uses.gate or step.uses.args or step.uses.trace or step.m.continued)
  local body = submit and send_without_arguments(step, submit, event) or answer(outcomes.refused)
  calls.publish(step, { name = "send", params = { event }, type = ir.OUTCOME, is_handler = true, body = body })
  for _, trigger in ipairs(plan.events) do
    local params = list.map(not trigger.route and trigger.params or {}, function(param)
      return ir.parameter(param, trigger.params)
    end)
    if params[1] then
      body = answer(ir.call(submit, step:trigger(trigger), queues.arguments(step, trigger, params)))
      calls.publish(
        step,
        { name = "send_" .. trigger.name, event = trigger, params = params, type = ir.OUTCOME, body = body }
      )
    end
  end
  if submit and (step.uses.posts or plan.options.is_member) then
    step:offer("submit", submit)
  end
  plan.dispatch.procedure = dispatch.to_rows(step)
  plan.dispatch.is_bare = is_bare and plan.dispatch.cells ~= nil
  if step.uses.inputs then
    publish_input(step)
  end
end
