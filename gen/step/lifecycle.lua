-- Initialising, starting and stopping an instance, and what loading a snapshot needs of the step.

local calls = require("step.calls")
local context = require("step.context")
local data = require("step.data")
local dispatch = require("step.dispatch")
local enter = require("step.enter")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local leave = require("step.leave")
local list = require("base.list")
local members = require("step.members")
local messages = require("step.messages")
local move = require("step.move")
local plans = require("ir.plan")
local stmt = require("base.stmt")
local types = require("base.types")
local value = require("base.value")

local get, set, when, answer, helper = ir.get, ir.set, ir.when, ir.answer, context.helper

local lifecycle = {}

---@param step Step
---@param array Expr of states
---@param name string
---@return Stmt[]
local function fill_with_none(step, array, name)
  return ir.count(name, 0, array.type.length, function(index)
    return set(get(array, index), step.none)
  end)
end

local forget = helper("forget", function(step)
  local m = step.m
  return {
    comment = "Forgets the active states and everything that waits.",
    body = {
      fill_with_none(step, m.active, "slot"),
      list.map({ "queue", "deferred", "delayed", "requests", "stack" }, function(name)
        return m[name] and set(get(m[name], "count"), 0)
      end),
      m.moved and set(m.moved, false),
      m.messages and set(get(m.messages, "end"), get(m.messages, "first")),
      members.abandon_all(step),
      m.carried and set(m.carried, 0),
      gate.shut(step),
    },
  }
end)

---@param field Field
---@param initial Expr
---@return boolean
local function is_zero(field, initial)
  return initial.tag == "const" and value.is_zero(initial.value, field.type)
end

---@param step Step
local function publish_init(step)
  local zero = ir.native("DETENT_ZERO", types.void, { ir.INSTANCE }, 1)
  local defaults = list.map(step.plan.variables, function(field)
    return not is_zero(field, field.initial) and set(expr.read(field), data.source(step, field.initial)) or nil
  end)
  local memory = step.m.memory and fill_with_none(step, step.m.memory, "region")
  local recorded = step.plan.options.is_member and step.m.recorded_active
  local unrecorded = recorded and fill_with_none(step, recorded, "slot")
  calls.publish(step, {
    name = "init",
    body = { ir.evaluate(zero), defaults, memory, unrecorded, members.init_all(step), ir.run(forget(step)) },
  })
end

local leave_all = helper("leave_all", function(step)
  local root = step.plan.root
  local body, exit = leave.inside(step, root, { node = root }), step:run(root, "exit")
  -- Only the machine's own exit could see that no state is active any more.
  body[#body] = (exit[1] or body[#body].tag ~= "place") and body[#body] or nil
  return { body = { body, exit } }
end)

---@param step Step
---@return Stmt[]
local function stopping(step)
  local m, has_started = step.m, ir.ne(step:active(0), step.none)
  local has_exits = step.plan.root.procs.exit
    or list.find(step.plan.states, function(node)
      return node.procs.exit
    end)
  return ir.block(
    gate.refuse_hooks(step),
    has_exits
      and when(ir.all(has_started, ir.no(step:has_faulted())), {
        step.uses.reentrant and gate.hold(step),
        ir.evaluate(dispatch.call(step, leave_all(step))),
      }),
    when(step:has_faulted(), { gate.shut(step), answer() }),
    m.statuses and set(m.statuses, 0),
    ir.run(forget(step))
  )
end

local enter_first_states = helper("enter_first_states", function(step)
  local root = step.plan.root
  local entries, arrival = enter.inside(step, root, {})
  local body = {
    step:run(root, "enter"),
    entries,
    not step.has_bytecode and move.poll_always(step, arrival),
    answer(ir.outcomes.handled),
  }
  return { type = ir.OUTCOME, is_step = true, body = body }
end)

---@param step Step
---@param stop Procedure
---@return any
local function starting(step, stop)
  local m, has_started = step.m, ir.ne(step:active(0), step.none)
  return {
    gate.refuse_hooks(step),
    when(m.gate and ir.ne(m.gate, 0) or has_started, answer()),
    m.result and {
      when(
        ir.any(has_started, step:has_faulted()),
        { step.uses.ends and ir.run(stop), m.statuses and set(m.statuses, 0) }
      ),
      ir.run(forget(step)),
      set(m.result, ir.results.running),
    },
    m.fault_code and set(m.fault_code, 0),
    m.broken_invariant and set(m.broken_invariant, false),
    gate.open(step),
    ir.evaluate(dispatch.call(step, enter_first_states(step))),
    messages.hear_all(step),
  }
end

---What gives a field its first value without a call, for a snapshot that lacks it.
---@param field Field
---@param has_stack boolean
---@return Stmt[]
local function default_of(field, has_stack)
  local initial = field.key == "#fresh" and has_stack and expr.TRUE or field.initial
  if not field.hosted then
    initial = initial and expr.is_pure(initial) and initial or field.blank
    return { initial and not is_zero(field, initial) and stmt.new.assign(field, initial) or nil }
  end
  local body = { stmt.new.host("init", field, {}) }
  stmt.each(field.owner.procs.enter.body, function(node)
    local type = node.tag == "host" and node.op == "bind" and node.var == field and node.inner.type
    body[#body + 1] = type
        and (type.kind == "ptr" or type.kind == "str" or type.is_data)
        and expr.is_pure(node.args[1])
        and node
      or nil
  end)
  return body
end

---@param step Step
---@param member PlanMember
local function prepare_loading_of(step, member)
  local function offer(name, body)
    local proc = members.preparing(step, member, name .. member.name, body)
    proc.rank, step.plan.roots[#step.plan.roots + 1] = context.RANKS.last, proc
    return proc
  end
  member.rebinds = list.map(member.bindings, function(binding)
    local function bind(instance)
      return members.bind(step, instance, { binding })
    end
    return expr.is_pure(binding.value)
        and { field = binding.field, proc = offer("bind_" .. binding.field.name .. "_of_", bind) }
      or nil
  end)
  local takes_any = member.bindings[1] or member.is_random or member.plan.authorities[1] and step.plan.authorities[1]
  if member.starts_quietly and takes_any then
    member.ready = offer("ready_", function(instance)
      return members.readying(step, instance)
    end)
  end
end

---This comes first, while the states' procedures are still as lowering left them.
---@param step Step
function lifecycle.prepare_loading(step)
  for _, node in ipairs(plans.nodes(step.plan)) do
    for _, field in ipairs(node.fields) do
      local body = default_of(field, step.uses.push)
      if body[1] then
        local name = ("default_%s_%s"):format(node.name, field.name)
        field.default =
          step:procedure({ name = name, rank = context.RANKS.last + node.index, body = step:expand(body) })
        table.insert(step.plan.roots, field.default)
      end
    end
  end
  for _, member in ipairs(step.plan.members) do
    prepare_loading_of(step, member)
  end
  if step.m.gate or step.m.started then
    local runs = ir.all(ir.ne(step:active(0), step.none), step:goes_on())
    step:offer(
      "come_to_rest",
      step:procedure({ name = "come_to_rest", rank = context.RANKS.last, body = when(runs, gate.open(step)) })
    )
  end
end

---@param step Step
function lifecycle.publish(step)
  publish_init(step)
  local stop = calls.publish(step, { name = "stop", body = stopping(step) }, {})
  calls.publish(step, { name = "start", body = starting(step, stop) }, { checks = true })
  if step.plan.options.is_member then
    local m = step.m
    local body =
      { m.statuses and set(m.statuses, 0), m.outputs and set(get(m.outputs, "count"), 0), ir.run(forget(step)) }
    step:offer(
      "abandon",
      step:procedure({ name = "abandon", comment = "For its owner: stops it, and runs no exit.", body = body })
    )
    step.plan.is_running = gate.is_running(step)
  end
end

return lifecycle
