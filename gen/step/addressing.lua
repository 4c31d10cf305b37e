-- The calls by which the host reaches a machine's members: sending one an event through the owner, and counting them.

local calls = require("step.calls")
local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local members = require("step.members")
local messages = require("step.messages")
local recording = require("step.recording")
local types = require("base.types")

local when, answer, outcomes = ir.when, ir.answer, ir.outcomes

local SIZE = list.with(types.u32, { name = "size", native = "size_t" })
local INDEX, EACH = ir.variable("index", SIZE), ir.symbol(SIZE, types.u32.max, "native", "DETENT_EACH")

---@param step Step
---@param member PlanMember
---@param params Expr[]
---@return Procedure
local function later(step, member, params)
  local is_unknown = member.is_array and ir.ge(INDEX, members.size(member)) or expr.FALSE
  local operands = list.join(params)
  operands[1] = member.is_array and ir.choice(is_unknown, members.size(member), ir.fit(INDEX, ir.INDEX)) or operands[1]
  return step:procedure({
    name = "leave_for_" .. member.name,
    comment = "What comes from a hook, or is for each instance, joins the queue.",
    params = params,
    type = ir.OUTCOME,
    is_seldom = true,
    minds_faults = true,
    body = {
      when(ir.all(is_unknown, ir.ne(INDEX, EACH)), answer(outcomes.refused)),
      when(ir.no(gate.is_running(step)), answer(outcomes.ignored)),
      ir.run(messages.queue_event(step, member), table.unpack(operands)),
      answer(ir.choice(ir.FAULTED, outcomes.full, outcomes.queued)),
    },
  })
end

---@param step Step
---@param member PlanMember
---@return Procedure
local function submitting(step, member)
  local params = list.join(messages.parameters(step, member))
  params[1] = member.is_array and INDEX or params[1]
  local must_wait = ir.any(ir.eq(step.m.gate, 0), member.is_array and ir.ge(INDEX, members.size(member)))
  local proc = step:procedure({
    name = "submit_to_" .. member.name,
    params = params,
    type = ir.OUTCOME,
    is_inline = true,
    minds_faults = true,
    body = {
      when(ir.seldom(must_wait), answer(ir.call(later(step, member, params), table.unpack(params)))),
      answer(ir.call(messages.give(step, member), table.unpack(params))),
    },
  })
  return calls.wrap(step, proc, {
    checks = true,
    records = function(call)
      return recording.send_to(step, member, params, call)
    end,
  })
end

---@param step Step
---@param member PlanMember
local function publish_sends(step, member)
  local theirs, submit, index = member.plan, submitting(step, member), member.is_array and INDEX or nil
  local event, name = ir.variable("event", theirs.types.event), "send_to_" .. member.name
  local zeros = theirs.types.args and ir.look_up({ name = "no_args", type = theirs.types.args, entries = {} })
  local is_unknown = ir.ge(event, members.theirs(member, context.count("EVENT", theirs.events)))
  local sending = ir.call(submit, table.unpack(list.join({ index }, { event, zeros })))
  local body = { when(is_unknown, answer(outcomes.refused)), answer(sending) }
  calls.publish(step, { name = name, member = member, params = ir.block(index, event), type = ir.OUTCOME, body = body })
  for _, trigger in ipairs(theirs.events) do
    local params = list.map(not trigger.route and trigger.params or {}, function(param)
      return ir.parameter(param, trigger.params)
    end)
    if params[1] then
      sending = ir.call(submit, table.unpack(list.join({ index }, messages.contents(member, trigger, params))))
      local fields = { name = name .. "_" .. trigger.name, member = member, type = ir.OUTCOME, body = answer(sending) }
      calls.publish(step, list.with(fields, { params = ir.block(index, params), sent = trigger }))
    end
  end
end

---@param step Step
return function(step)
  for _, member in ipairs(step.plan.members) do
    if member.plan.events[1] then
      publish_sends(step, member)
    end
    local counting = members.counting(step, member)
    counting.member, counting.public_name, counting.rank = member, counting.name, context.RANKS.calls + #step.plan.roots
    step.plan.calls[member], step.plan.roots[#step.plan.roots + 1] = counting, counting
  end
end
