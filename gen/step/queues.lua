-- The bounded lists in which things wait: raised, deferred and delayed events, requests, and outputs.

local context = require("step.context")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local recording = require("step.recording")
local types = require("base.types")

local get, set, when, answer, helper = ir.get, ir.set, ir.when, ir.answer, context.helper

local queues = {}

local PLACE = ir.variable("place")

---An event and, if any event has them, its arguments: the parameters of a procedure that takes one.
---@param step Step
---@return Expr[]
function queues.parameters(step)
  return step:once("parameters", "event", function()
    return { ir.variable("event"), step.uses.params and ir.variable("args", step.plan.types.args) or nil }
  end)
end

---The arguments of an event; zeros if there are none.
---@param step Step
---@param event? Trigger
---@param values? Expr[]
---@return Expr? args nil if no event has any
function queues.arguments(step, event, values)
  local args = step.plan.types.args
  if event and event.payload and values then
    return ir.record(args, { event.payload }, { ir.record(event.payload.type, event.params, values) })
  end
  return args
    and step:once("table", "no_args", function()
      -- A literal sets only one member of a union, which is enough if that covers the others on every target.
      local widest, are_numbers = args.fields[1], true
      for _, payload in ipairs(args.fields) do
        local params, type = payload.type.fields, payload.type.fields[1].type
        are_numbers = are_numbers and not (params[2] or type.is_data) and (type.bits < 64 or type.kind == "int")
        widest = are_numbers and type.bits > widest.type.fields[1].type.bits and payload or widest
      end
      return are_numbers and ir.record(args, { widest }, { ir.record(widest.type, {}, {}) })
        or ir.look_up({ name = "no_args", type = args, entries = {} })
    end)
end

---@param place Expr of a message
---@param event Expr
---@param args? Expr
---@return Stmt[]
local function store(place, event, args)
  return ir.block(set(get(place, "event"), event), args and set(get(place, "args"), args))
end

---@param waiting Expr
---@return integer
local function capacity(waiting)
  return get(waiting, "items").type.length.value
end

---@param waiting Expr
---@return Expr
local function is_full(waiting)
  return ir.ge(get(waiting, "count"), capacity(waiting))
end

---@param waiting Expr
---@return Expr
function queues.has_any(waiting)
  return ir.ne(get(waiting, "count"), 0)
end

---Moves an item of a list, with its time if it has one.
---@param waiting Expr
---@param to Expr
---@param from Expr
---@return Stmt[]
local function shift(waiting, to, from)
  local has_times = waiting.var.name == "delayed"
  return ir.block(
    has_times and set(get(waiting, "left", to), get(waiting, "left", from)),
    set(get(waiting, "items", to), get(waiting, "items", from))
  )
end

---Takes an item out of a list, and closes the gap.
---@param waiting Expr
---@param place Expr|integer
---@return Stmt[]
function queues.drop(waiting, place)
  local count, i = get(waiting, "count"), ir.variable("i")
  -- The second bound shows compilers that the index is in range.
  local has_next = ir.all(ir.lt(i, count), ir.lt(i, capacity(waiting) - 1))
  return ir.block(
    ir.change(count, "-"),
    capacity(waiting) > 1
      and ir.loop(has_next, shift(waiting, i, ir.plus(i, 1)), ir.declare(i, place), ir.change(i, "+"))
  )
end

---The place after `steps` more items of the ring of raised events.
---@param step Step
---@param steps Expr|integer
---@return Stmt[] declaration of `place`
local function ring_place(step, steps)
  local queue = step.m.queue
  local size, first = capacity(queue), get(queue, "first")
  local sum = ir.plus(size > 0x7FFF and ir.fit(first, types.u32) or first, steps)
  if size & (size - 1) == 0 then
    return { ir.declare(PLACE, size == 1 and 0 or ir.masked(sum, size - 1)) }
  end
  return { ir.declare(PLACE, ir.choice(ir.lt(steps, ir.minus(size, first)), sum, ir.minus(sum, size))) }
end

queues.raise = helper("raise", function(step)
  local queue, params = step.m.queue, queues.parameters(step)
  return {
    params = params,
    body = {
      when(is_full(queue), ir.fault("queue")),
      ring_place(step, get(queue, "count")),
      store(get(queue, "items", PLACE), params[1], params[2]),
      ir.change(get(queue, "count"), "+"),
      gate.unsettle(step),
    },
  }
end)

---Takes the first raised event, as `message`.
---@param step Step
---@param message Expr
---@return Stmt[]
function queues.take_raised(step, message)
  local queue = step.m.queue
  return ir.block(
    ir.declare(message, get(queue, "items", get(queue, "first"))),
    capacity(queue) > 1 and { ring_place(step, 1), set(get(queue, "first"), PLACE) },
    ir.change(get(queue, "count"), "-")
  )
end

local add_output = helper("emit", function(step)
  local outputs, output = step.m.outputs, ir.variable("output", step.plan.types.output)
  return {
    params = { output },
    body = {
      recording.emit(step, output),
      when(ir.seldom(is_full(outputs)), ir.fault("outputs")),
      set(get(outputs, "items", get(outputs, "count")), output),
      ir.change(get(outputs, "count"), "+"),
    },
  }
end)

---@param plan Plan
---@param output PlanOutput
---@return Expr
local function kind_of(plan, output)
  return ir.symbol(plan.types.output.fields[1].type, output.index - 1, "output", output)
end

---@param step Step
---@param output PlanOutput
---@param values Expr[]
---@return Stmt
function queues.emit(step, output, values)
  local type, payload = step.plan.types.output, output.payload
  local args = payload
    and ir.record(type.fields[2].type, { payload }, { ir.record(payload.type, output.params, values) })
  return ir.run(add_output(step), ir.record(type, type.fields, { kind_of(step.plan, output), args }))
end

---Takes all outputs of another machine.
---@param field Field that holds it
---@param outputs Expr its list of them
---@param goes_on Expr the rest are dropped unless this holds
---@param take fun(output: PlanOutput, values: Expr[]): any
---@return Stmt[]
function queues.take_outputs(field, outputs, goes_on, take)
  local theirs, i = assert(field.hosted), ir.variable("i")
  local item = get(outputs, "items", i)
  local arms = list.map(theirs.outputs, function(output)
    local body = ir.block(take(
      output,
      list.map(output.params, function(param)
        return get(item, "args", output.payload, param)
      end)
    ))
    return body[1] and ir.equal_to(get(item, "kind"), list.with(kind_of(theirs, output), { guest = field }), body)
  end)
  local has_next = ir.all(ir.lt(i, get(outputs, "count")), goes_on)
  return ir.block(
    arms[1]
      and ir.loop(
        has_next,
        ir.search(get(item, "kind"), arms, #arms == #theirs.outputs),
        ir.declare(i, 0),
        ir.change(i, "+")
      ),
    set(get(outputs, "count"), 0)
  )
end

queues.defer = helper("defer", function(step)
  local m, event = step.m, queues.parameters(step)[1]
  local has_no_room = is_full(m.deferred)
  has_no_room.operation = { name = "no_room" } -- by which the verifier finds it
  return {
    comment = "Keeps the event until the next change of state. One that is being recalled stays where it is.",
    params = { event },
    type = ir.OUTCOME,
    body = {
      when(m.recalling, { set(m.recalling, false), answer(ir.outcomes.deferred) }),
      when(has_no_room, answer(ir.outcomes.full)),
      store(get(m.deferred, "items", get(m.deferred, "count")), event, m.args),
      ir.change(get(m.deferred, "count"), "+"),
      answer(ir.outcomes.deferred),
    },
  }
end)

queues.schedule = helper("schedule", function(step)
  local delayed, params, delay = step.m.delayed, queues.parameters(step), ir.variable("delay", types.u32)
  local before = ir.minus(PLACE, 1)
  local is_later = ir.native("detent_time_is_later", types.bool, { get(delayed, "left", before), delay })
  return {
    params = ir.block(params, delay),
    body = {
      ir.declare(PLACE, get(delayed, "count")),
      when(ir.ge(PLACE, capacity(delayed)), ir.fault("queue")),
      capacity(delayed) > 1
        and ir.loop(ir.all(ir.gt(PLACE, 0), is_later), shift(delayed, PLACE, before), nil, ir.change(PLACE, "-")),
      set(get(delayed, "left", PLACE), delay),
      store(get(delayed, "items", PLACE), params[1], params[2]),
      ir.change(get(delayed, "count"), "+"),
    },
  }
end)

queues.cancel = helper("cancel", function(step)
  local delayed, event = step.m.delayed, queues.parameters(step)[1]
  local before = ir.minus(PLACE, 1)
  local drop = when(ir.eq(get(delayed, "items", before, "event"), event), queues.drop(delayed, before))
  return {
    params = { event },
    body = ir.loop(ir.gt(PLACE, 0), drop, ir.declare(PLACE, get(delayed, "count")), ir.change(PLACE, "-")),
  }
end)

queues.request = helper("add_request", function(step)
  local requests, how, state = step.m.requests, ir.variable("how", ir.HOW), ir.variable("state", step.plan.types.state)
  local item = get(requests, "items", get(requests, "count"))
  return {
    params = { how, state },
    body = {
      when(is_full(requests), ir.fault("requests")),
      set(get(item, "state"), state),
      set(get(item, "how"), how),
      ir.change(get(requests, "count"), "+"),
    },
  }
end)

return queues
