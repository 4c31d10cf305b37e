-- How an owner and its members talk: the queue of messages, their delivery, and the outputs that come back.
--
-- Only the outermost call delivers, from a loop, so nothing nests on the C stack. Each member has one procedure that
-- gives an instance an event and one that hears its outputs, however many instances there are.

local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local members = require("step.members")
local queues = require("step.queues")
local recording = require("step.recording")
local settle = require("step.settle")
local types = require("base.types")

local get, set, when, answer, eq, helper = ir.get, ir.set, ir.when, ir.answer, ir.eq, context.helper
local outcomes, INDEX = ir.outcomes, members.INDEX

local messages = {}

local OUTCOME, PLACE, NEXT = ir.variable("outcome", ir.OUTCOME), ir.variable("place"), ir.variable("next")

---@param step Step
---@param kind string
---@param subject PlanMember|PlanSpawning
---@param describe fun(): table
---@return Procedure
local function procedure_for(step, kind, subject, describe)
  return step:once(kind, subject, function()
    return step:procedure(describe())
  end)
end

---@param member PlanMember
---@return Expr? parameter for the number of an instance
local function index_of(member)
  return member.is_array and INDEX or nil
end

local offer_recorded = helper("offer_from_member", function(step)
  local offer = settle.offer(step)
  local body = { recording.handover(step), answer(ir.call(offer, offer.params[1])) }
  return { params = offer.params, type = ir.OUTCOME, minds_faults = true, body = body }
end)

---Hands an output, or a notice, to the owner's rows.
---@param step Step
---@param route Trigger
---@param values Expr[]
---@param index? Expr
---@return Expr outcome
local function offering(step, route, values, index)
  if not (route.route.is_taken or step.uses.trace) then
    return outcomes.ignored
  end
  local type, number = step.plan.types.message, route.route.index
  local given = list.join(values, { number and index and ir.fit(index, number.type) })
  local fields = route.payload and type.fields or { type.fields[#type.fields] }
  local operands = list.join({ route.payload and queues.arguments(step, route, given) }, { step:trigger(route) })
  return ir.call((step.uses.trace and offer_recorded or settle.offer)(step), ir.record(type, fields, operands))
end

---@param step Step
---@param outcome Expr
---@return any
local function losing_none(step, outcome)
  return outcome.tag ~= "const"
    and (step.uses.defer and when(eq(outcome, outcomes.full), gate.fault(step, "queue")) or ir.evaluate(outcome))
end

---@param step Step
---@param instance MemberInstance
---@return any
local function offer_outputs(step, instance)
  local member = instance.member
  local waiting = members.field(instance, member.plan.own.outputs)
  return queues.take_outputs(member.field, waiting, step:goes_on(), function(output, values)
    return losing_none(step, offering(step, member.routes[output.index], values, instance.index))
  end)
end

---@param step Step
---@param instance MemberInstance
---@return Stmt[]
local function offer_its_end(step, instance)
  local routes, uses = instance.member.routes, instance.member.plan.uses
  local told = uses.faults and offering(step, routes.faulted, {}, instance.index)
  local is_untaken = ir.all(ir.ne(OUTCOME, outcomes.handled), ir.ne(OUTCOME, outcomes.deferred))
  return ir.cases({
    told and {
      members.has_result(instance, "==", "faulted"),
      told.tag == "const" and gate.fault(step, "hosted") or {
        ir.declare(OUTCOME, told),
        step.uses.defer and losing_none(step, OUTCOME),
        when(is_untaken, gate.fault(step, "hosted")),
      },
    } or false,
    uses.ends and {
      members.has_result(instance, "!=", "running"),
      losing_none(step, offering(step, routes.ended, {}, instance.index)),
    } or false,
  })
end

---Whether an instance that was running has anything to say.
---@param instance MemberInstance
---@return Expr
local function has_news(instance)
  local theirs = instance.member.plan
  return ir.any(
    theirs.own.outputs and queues.has_any(members.field(instance, theirs.own.outputs)),
    theirs.uses.result and ir.no(members.is_at_work(instance))
  )
end

---@param step Step
---@param instance MemberInstance
---@return Stmt|false
local function hear(step, instance)
  local member = instance.member
  if expr.is(has_news(instance), false) then
    return false
  end
  local proc = procedure_for(step, "hear", member, function()
    local own = members.at(member, index_of(member))
    return {
      name = "hear_" .. member.name,
      comment = "Offers the outputs of an instance that was running, and then its end.",
      params = { index_of(member) },
      minds_faults = true,
      body = { member.plan.own.outputs and offer_outputs(step, own), when(step:goes_on(), offer_its_end(step, own)) },
    }
  end)
  return ir.run(proc, member.is_array and instance.index or nil)
end

---Keeps the owner busy while C of the user's may run. What that sends it runs afterwards.
---@param step Step
---@param body any
---@return any
local function while_busy(step, body)
  return not step.uses.reentrant and body
    or {
      gate.close(step),
      step.uses.ends and when(ir.seldom(ir.no(step:goes_on())), set(step.m.pending, gate.WAITING)),
      body,
      ir.run(settle.finish(step), outcomes.ignored),
    }
end

---The parameters of a procedure that takes a message: the instance, the event, and any arguments.
---@param step Step
---@param member PlanMember
---@return Expr[]
function messages.parameters(step, member)
  return step:once("message parameters", member, function()
    local args = member.plan.types.args
    return ir.block(index_of(member), ir.variable("event"), args and ir.variable("args", args))
  end)
end

---@param step Step
---@param member PlanMember
---@return Procedure
function messages.give(step, member)
  return procedure_for(step, "give", member, function()
    local instance, params, uses =
      members.at(member, index_of(member)), messages.parameters(step, member), member.plan.uses
    local sending = members.call(instance, member.plan.helpers.submit, table.unpack(params, member.is_array and 2 or 1))
    return {
      name = "give_to_" .. member.name,
      params = params,
      type = ir.OUTCOME,
      is_inline = true,
      minds_faults = true,
      body = {
        when(
          ir.no(members.is_at_work(instance)),
          { recording.message(step, "dropped", member, params), answer(outcomes.ignored) }
        ),
        while_busy(step, members.running(step, instance, { recording.handover(step), ir.declare(OUTCOME, sending) })),
        (uses.defer or uses.guests) and when(eq(OUTCOME, outcomes.full), gate.fault(step, "queue")),
        when(has_news(instance), hear(step, instance)),
        answer(OUTCOME),
      },
    }
  end)
end

---@param spawning PlanSpawning
---@return Expr[]
local function given_to(spawning)
  return list.map(spawning.given, function(field)
    return ir.variable("given_" .. field.name, field.type)
  end)
end

---@param step Step
---@param member PlanMember
---@param spawning PlanSpawning
---@return Procedure
local function spawn_one(step, member, spawning)
  local given = given_to(spawning)
  local start = members.preparing(step, member, "start_" .. member.name, function(instance)
    local bindings = list.map(spawning.given, function(field, place)
      return { field = field, value = given[place] }
    end)
    return {
      recording.catch_up(step),
      recording.spawned(step, members.offset(instance)),
      members.init(instance),
      members.starting(step, instance, members.bind(step, instance, list.join(bindings, spawning.late))),
    }
  end, given)
  local search = members.each(member, function(instance)
    return when(ir.no(members.is_at_work(instance)), {
      while_busy(step, ir.run(start, instance.index, table.unpack(given))),
      when(has_news(instance), hear(step, instance)),
      answer(),
    })
  end)
  return step:procedure({
    name = "spawn_" .. member.name,
    comment = "Starts the lowest free instance.",
    params = given,
    minds_faults = true,
    body = { search, when(step:goes_on(), losing_none(step, offering(step, member.routes.full, {}))) },
  })
end

---The number by which a message says what it is for.
---@param step Step
---@param subject PlanMember|PlanSpawning
---@return Expr
local function number_of(step, subject)
  return step:once("table", "recipients", function()
    local enumeration, numbers = { comment = "What a message is for.", items = {} }, {}
    for _, each in ipairs(step.plan.recipients) do
      numbers[each] = ir.listed(enumeration, "to_" .. each.payload.name)
    end
    return numbers
  end)[subject]
end

---@param step Step
---@param place Expr in the ring of messages
---@return Expr
local function after(step, place)
  return ir.choice(eq(place, step.plan.limits.messages), 0, ir.plus(place, 1))
end

---Adds a message to the queue.
---@param step Step
---@param subject PlanMember|PlanSpawning
---@param params Expr[]
---@param fill fun(item: Expr): any
---@return table fields of the procedure
local function adding(step, subject, params, fill)
  local waiting = step.m.messages
  local item = get(waiting, "items", PLACE)
  return {
    name = "queue_for_" .. subject.payload.name,
    params = params,
    is_inline = true,
    body = {
      ir.declare(PLACE, get(waiting, "end")),
      ir.declare(NEXT, after(step, PLACE)),
      when(ir.seldom(eq(NEXT, get(waiting, "first"))), ir.fault("messages")),
      step.plan.recipients[2] and set(get(item, "to"), number_of(step, subject)),
      fill(item),
      set(get(waiting, "end"), NEXT),
      subject.given and recording.spawning(step, subject --[[@as PlanSpawning]], item, PLACE)
        or not subject.given and recording.message(step, "message", subject --[[@as PlanMember]], params),
    },
  }
end

---The index of a message for each instance is their number.
---@param step Step
---@param member PlanMember
---@return Procedure
function messages.queue_event(step, member)
  return procedure_for(step, "queue", member, function()
    local params = messages.parameters(step, member)
    return adding(step, member, params, function(item)
      return list.map(params, function(param)
        return set(param.name == "args" and get(item, "args", member.payload) or get(item, param.name), param)
      end)
    end)
  end)
end

---The operands that say which event a member is sent.
---@param member PlanMember
---@param event Trigger
---@param values Expr[]
---@return Expr[]
function messages.contents(member, event, values)
  local args = member.plan.types.args
  local number = members.theirs(member, ir.symbol(member.plan.types.event, event.index - 1, "trigger", event))
  local payload = event.payload and ir.record(event.payload.type, event.params, values)
  return { number, args and ir.record(args, { event.payload }, { payload }) }
end

---@param step Step
---@param node Stmt `send`
---@return Stmt
function messages.send(step, node)
  local member = node.owned
  local index = member.is_array and (node.value and expr.cast(node.value, member.number.type) or members.size(member))
  local operands = list.join({ index or nil }, messages.contents(member, node.inner, node.args))
  return ir.run(messages.queue_event(step, member), table.unpack(operands))
end

---@param step Step
---@param spawning PlanSpawning
---@return Procedure
function messages.queue_spawning(step, spawning)
  return procedure_for(step, "queue", spawning, function()
    local given = given_to(spawning)
    return adding(step, spawning, given, function(item)
      return list.map(spawning.payload.type.fields, function(field, place)
        return set(get(item, "args", spawning.payload, field), given[place])
      end)
    end)
  end)
end

---@param step Step
---@param subject any a PlanMember or a PlanSpawning
---@param item Expr in the ring's spare place, which no message that is sent meanwhile can take
---@return any
local function delivering(step, subject, item)
  if subject.given then
    local values = list.map(subject.payload.type.fields, function(field)
      return get(item, "args", subject.payload, field)
    end)
    return ir.run(spawn_one(step, subject.member, subject), table.unpack(values))
  end
  local params, give = messages.parameters(step, subject), messages.give(step, subject)
  local contents = { get(item, "event"), subject.plan.types.args and get(item, "args", subject.payload) }
  if not subject.is_array then
    return ir.run(give, table.unpack(contents))
  end
  local give_each = step:procedure({
    name = "give_to_each_of_" .. subject.name,
    params = { table.unpack(params, 2) },
    body = members.each(subject, function(instance)
      return ir.run(give, instance.index, table.unpack(params, 2))
    end),
  })
  return when(
    eq(get(item, "index"), members.size(subject)),
    ir.run(give_each, table.unpack(contents)),
    ir.run(give, get(item, "index"), table.unpack(contents))
  )
end

messages.deliver = helper("deliver_messages", function(step)
  local waiting, budget = step.m.messages, ir.variable("budget", types.u32)
  local item = get(waiting, "items", PLACE)
  local arms = list.map(step.plan.recipients, function(subject)
    local to = step.plan.recipients[2] and get(item, "to") or PLACE
    return ir.equal_to(to, number_of(step, subject), delivering(step, subject, item))
  end)
  local round = {
    when(ir.seldom(eq(budget, 0)), { gate.fault(step, "steps"), answer() }),
    ir.declare(PLACE, NEXT),
    set(NEXT, after(step, PLACE)),
    set(get(waiting, "first"), NEXT),
    ir.search(arms[2] and get(item, "to") or PLACE, arms, true),
  }
  local has_more = ir.all(ir.ne(NEXT, get(waiting, "end")), ir.no(ir.FAULTED))
  return {
    comment = "The oldest first. A machine that has ended still delivers what it has sent.",
    minds_faults = true,
    body = {
      when(gate.is_busy(step), answer()),
      ir.declare(NEXT, get(waiting, "first")),
      ir.loop(has_more, round, ir.declare(budget, step.plan.limits.exchanges), ir.change(budget, "-")),
    },
  }
end)

---@param step Step
---@return any what ends each public call that runs the owner
function messages.deliver_any(step)
  local waiting = step.m.messages
  return waiting and when(ir.ne(get(waiting, "first"), get(waiting, "end")), ir.run(messages.deliver(step)))
end

---@param step Step
---@return any what follows the owner's start
function messages.hear_all(step)
  return list.map(step.plan.members, function(member)
    return not member.is_spawned
        and members.each(member, function(instance)
          return when(has_news(instance), hear(step, instance))
        end)
      or nil
  end)
end

---Whether an owner can use `tick_all`: nothing can tell in which order the instances are ticked.
---@param theirs Plan
---@return boolean
function messages.can_tick_together(theirs)
  return theirs.uses.tick_all
    and not (theirs.outputs[1] or theirs.uses.result or theirs.functions[1] or theirs.uses.hosts or theirs.uses.trace)
end

---@param step Step
---@param member PlanMember
---@return any
local function ticking(step, member)
  local theirs, m = member.plan, step.m
  if member.count > 1 and messages.can_tick_together(theirs) then
    local tick_all = ir.procedure({ name = "tick_all", public_name = "tick_all" })
    return ir.evaluate(members.call(members.at(member, ir.value(0)), tick_all, members.size(member), ir.DT))
  end
  -- The owner stays busy from one instance to the next, unless there is something for it to do.
  local is_held, tick = step.uses.reentrant, member.count > 1 and theirs.helpers.tick or theirs.calls.tick
  local loop = members.each(member, function(instance)
    local attend = {
      is_held and ir.run(settle.finish(step), outcomes.ignored),
      hear(step, instance),
      when(eq(m.gate, 0), answer()),
      is_held and gate.close(step),
    }
    return when(members.is_at_work(instance), {
      members.running(step, instance, ir.evaluate(members.call(instance, tick, ir.DT))),
      when(ir.seldom(ir.any(theirs.uses.reentrant and ir.ne(m.pending, 0), has_news(instance))), attend),
    })
  end)
  return is_held and { gate.close(step), loop, gate.reopen(step) } or loop
end

messages.tick = helper("tick_members", function(step)
  local body = list.map(step.plan.members, function(member)
    return ticking(step, member)
  end)
  return { params = { ir.DT }, minds_faults = true, rank = context.RANKS.calls - 1, body = body }
end)

return messages
