-- Making a procedure one of the machine's public calls, inside the checks and the recording that its options ask for.

local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local members = require("step.members")
local messages = require("step.messages")
local plans = require("ir.plan")
local recording = require("step.recording")
local types = require("base.types")

local when, answer, eq = ir.when, ir.answer, ir.eq

---@class Wrapping
---@field checks? boolean it runs the machine, so it may send messages or break an invariant
---@field ticks? boolean
---@field records? fun(call: Expr): any

local calls = {}

local NULL, BROKEN = expr.new.const(types.ptr, false), ir.variable("broken", types.str)

calls.find_broken_invariant = context.helper("find_broken_invariant", function(step)
  local tests = {}
  for _, node in ipairs(plans.nodes(step.plan)) do
    local is_active = node.parent and known.test(step, node) or expr.TRUE
    for _, invariant in ipairs(node.invariants) do
      local is_broken = ir.all(is_active, ir.no(ir.call(step:lowered(invariant.holds, node))))
      tests[#tests + 1] = when(is_broken, answer(expr.new.const(types.str, invariant.text)))
    end
    for _, field in ipairs(node.fields) do
      local theirs = field.hosted and field.hosted.helpers.find_broken_invariant
      local of_guest = ir.variable("broken_in_" .. node.name, types.str)
      tests[#tests + 1] = theirs
        and when(is_active, {
          ir.declare(of_guest, list.with(ir.call(theirs), { guest = field, effects = 0 })),
          when(ir.is_set(of_guest), answer(of_guest)),
        })
    end
  end
  return {
    comment = "The text of the first invariant that does not hold, or NULL.",
    type = types.str,
    is_query = true,
    body = {
      when(ir.any(ir.FAULTED, eq(step:active(0), step.none)), answer(NULL)),
      tests,
      members.find_broken_invariant(step),
      answer(NULL),
    },
  }
end)

-- A hosted machine is at rest only when its host is, so the outermost machine checks for all.
local check_invariants = context.helper("check_invariants", function(step)
  return {
    minds_faults = true,
    body = {
      when(gate.is_busy(step), answer()),
      ir.declare(BROKEN, ir.call(calls.find_broken_invariant(step))),
      when(ir.seldom(ir.is_set(BROKEN)), { ir.set(step.m.broken_invariant, BROKEN), gate.fault(step, "invariant") }),
    },
  }
end)

---@param step Step
---@param inner Procedure
---@param prefix string for its new name
---@param body fun(call: Expr): any
---@return Procedure
local function around(step, inner, prefix, body)
  local call = ir.call(inner, table.unpack(inner.params))
  local outer = { name = inner.name, params = inner.params, type = inner.type, minds_faults = true, body = body(call) }
  inner.name = prefix .. inner.name
  return step:procedure(outer)
end

---@param step Step
---@param proc Procedure
---@param wrapping Wrapping
---@return Procedure
function calls.wrap(step, proc, wrapping)
  local function follow_with(prefix, ...)
    local following = ir.block(...)
    proc = not following[1] and proc
      or around(step, proc, prefix, function(call)
        local outcome = call.type == ir.OUTCOME and ir.variable("outcome", ir.OUTCOME)
        local is_idle = step.uses.members and not call.proc.body[1]
        return {
          outcome and ir.declare(outcome, call) or not is_idle and ir.evaluate(call),
          following,
          outcome and answer(outcome),
        }
      end)
  end
  if wrapping.checks and step.uses.members then
    local ticking = wrapping.ticks and when(ir.ne(step.m.gate, 0), ir.run(messages.tick(step), ir.DT))
    follow_with("own_", ticking, messages.deliver_any(step))
  end
  follow_with("unchecked_", wrapping.checks and step.uses.checks and ir.run(check_invariants(step)))
  return wrapping.records and step.uses.trace and around(step, proc, "untraced_", wrapping.records) or proc
end

---@param step Step
---@param fields table of the procedure, which minds faults itself
---@param wrapping? { checks: boolean?, kind: string?, number: Expr? } `kind` and `number` are what a recording says
---@return Procedure
function calls.publish(step, fields, wrapping)
  local key, plan = fields.event or fields.name, step.plan
  fields.minds_faults = not fields.is_query
  local proc = calls.wrap(step, step:procedure(fields), {
    checks = wrapping and wrapping.checks,
    ticks = key == "tick",
    records = wrapping and function(call)
      return recording.call(step, wrapping.kind or key, wrapping.number or fields.params[1] or ir.value(0), call)
    end,
  })
  if key == "tick" and plan.options.is_one_of_many and not (step.uses.compact or messages.can_tick_together(plan)) then
    proc.is_inline, proc.is_handler, proc.comments = true, nil, { "Its owner has this in a loop." }
    step:offer("tick", proc)
    proc = around(step, proc, "one_", ir.evaluate)
  end
  proc.public_name, proc.rank = proc.name, context.RANKS.calls + #plan.roots
  plan.calls[key], plan.roots[#plan.roots + 1] = proc, proc
  return proc
end

---A parameter of one of the header's numbered types.
---@param name string
---@param items any[]
---@return Expr parameter
---@return Expr is_in_range
function calls.numbered(name, items)
  local param = ir.variable(name, list.with(types.counter(#items), { public_name = name .. "_t" }))
  return param, ir.lt(param, context.count(name:upper(), items))
end

return calls
