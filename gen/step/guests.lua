-- Calls of hosted machines, and offering an event to those that declare it.

local context = require("step.context")
local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local queues = require("step.queues")
local recording = require("step.recording")
local types = require("base.types")

local outcomes, eq, when = ir.outcomes, ir.eq, ir.when

local guests = {}

---@param field Field
---@param proc Procedure of the hosted machine
---@param ... Expr
---@return Expr
function guests.call(field, proc, ...)
  -- A guest's hook may call its host. Its own faults are for the host to look for.
  local done = field.hosted.uses.reentrant and effects.OF_HOOK or effects.OF_EXTERN
  return list.with(ir.call(proc, ...), { guest = field, effects = proc.is_query and 0 or done })
end

---Comes before each call that runs a hosted machine. It borrows the recorder and the table of hooks afresh, so the
---host may change either at any time.
---@param step Step
---@param field Field
---@param place? Expr of the instance, if the field is a member's
---@param offset? Expr likewise, from the host's number in a recording to that instance's
---@return Stmt[]
function guests.lend(step, field, place, offset)
  local own, trace = field.hosted.own, step.m.trace
  local operands = trace
    and {
      ir.address(guests.member(field, own.trace, place)),
      ir.address(trace),
      offset or ir.value(field.recorded_offset),
    }
  return ir.block(
    trace and ir.evaluate(ir.native("detent_trace_lend", types.void, operands, effects.CHANGES)),
    recording.own(step, "changed", field.hosted),
    own.hooks and ir.set(guests.member(field, own.hooks, place), { tag = "hooks", type = types.ptr, guest = field })
  )
end

---@param field Field that holds a hosted machine
---@param inner Field of that machine
---@param place? Expr of the instance, if the field is a member's
---@return Expr
function guests.member(field, inner, place)
  return { tag = "member", type = inner.type, operands = { place or expr.read(field) }, field = inner, guest = field }
end

---Comes after each call that runs a hosted machine, and raises its outputs in the host.
---@param step Step
---@param field Field
---@return Stmt[]
function guests.hear(step, field)
  local outputs = field.hosted.own.outputs
  local raising = outputs
    and ir.run(step:once("hear", field, function()
      local body = queues.take_outputs(field, guests.member(field, outputs), expr.TRUE, function(output, values)
        local event = step.plan.guest_routes[output]
        return event.route.is_taken
          and ir.run(queues.raise(step), step:trigger(event), queues.arguments(step, event, values))
      end)
      return step:procedure({ name = "hear_" .. field.hosted.name, body = body })
    end))
  return ir.block(recording.after_guest(step, field.hosted), raising)
end

---@alias Guest { field: Field, event: Trigger }

---The hosted machines that declare an event, each with its own event of that name.
---@param step Step
---@param trigger Trigger
---@return Guest[]
function guests.of(step, trigger)
  local by_name = step:once("guests", "by event", function()
    local found = {}
    for _, field in ipairs(step.plan.hosted) do
      for _, event in ipairs(field.hosted.events) do
        found[event.name] =
          list.extend(found[event.name] or {}, { not event.route and { field = field, event = event } or nil })
      end
    end
    return found
  end)
  return trigger.kind == "event" and not trigger.route and by_name[trigger.name] or {}
end

---@param step Step
---@param guest Guest
---@return Expr
local function is_hosted(step, guest)
  return guest.field.owner.parent and known.test(step, guest.field.owner) or expr.TRUE
end

---@param guest Guest
---@return Expr
local function number_of(guest)
  return list.with(
    ir.symbol(guest.field.hosted.types.event, guest.event.index - 1, "trigger", guest.event),
    { guest = guest.field }
  )
end

local firmer = context.helper("firmer", function()
  local kept, given = ir.variable("kept", ir.OUTCOME), ir.variable("given", ir.OUTCOME)
  local function either(outcome)
    return when(ir.any(eq(kept, outcome), eq(given, outcome)), ir.answer(outcome))
  end
  return {
    comment = "Of the answers of two hosted machines, the one that keeps the event more firmly.",
    params = { kept, given },
    type = ir.OUTCOME,
    is_free = true,
    is_query = true,
    body = { either(outcomes.handled), either(outcomes.deferred), either(outcomes.full), ir.answer(outcomes.ignored) },
  }
end)

---Answers "ignored" unless a hosted machine keeps the event.
---@param step Step
---@param trigger Trigger
---@return Procedure
function guests.offer(step, trigger)
  return step:once("offer", trigger, function()
    local kept = ir.variable("kept", ir.OUTCOME)
    local args = list.map(trigger.params, function(param)
      return ir.get(step.m.args, trigger.payload, param --[[@as Field]])
    end)
    local offers = list.map(guests.of(step, trigger), function(guest)
      local field, calls = guest.field, guest.field.hosted.calls
      local send = args[1] and guests.call(field, calls[guest.event], table.unpack(args))
        or guests.call(field, calls.send, number_of(guest))
      return when(is_hosted(step, guest), {
        guests.lend(step, field),
        ir.set(kept, ir.call(firmer(step), kept, send)),
        guests.hear(step, field),
        field.hosted.uses.faults and when(eq(guests.call(field, calls.result), ir.results.faulted), ir.fault("hosted")),
      })
    end)
    local body = { ir.declare(kept, outcomes.ignored), offers, ir.answer(kept) }
    return step:procedure({ name = "offer_" .. trigger.name, type = ir.OUTCOME, body = body })
  end)
end

---Whether an active hosted machine has a row for an event.
---@param step Step
---@param trigger Trigger
---@return Expr
function guests.can(step, trigger)
  return ir.any(list.map(guests.of(step, trigger), function(guest)
    return ir.all(is_hosted(step, guest), guests.call(guest.field, guest.field.hosted.calls.can, number_of(guest)))
  end))
end

return guests
