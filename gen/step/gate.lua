-- Whether a machine is running, busy or stopped, and stopping it on a fault.
--
-- `gate` is the number of events while the machine rests and runs, and 0 otherwise, so one comparison tells a send all
-- that it needs. `pending` is 0 unless the end of a call has more to do than to open the gate again.

local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local recording = require("step.recording")
local types = require("base.types")

local eq, ne, set, when, helper = ir.eq, ir.ne, ir.set, ir.when, context.helper

local gate = {}

---@param name string
---@param bit integer
---@return Expr
local function reason(name, bit)
  return ir.symbol(ir.INDEX, bit, "native", "DETENT_" .. name)
end

gate.WAITING, gate.SETTLING, gate.STOPPED = reason("WAITING", 1), reason("SETTLING", 2), reason("STOPPED", 4)

---@param step Step
---@param bit Expr
---@return Expr
function gate.is_pending(step, bit)
  return ne(ir.masked(step.m.pending, bit), 0)
end

---@param step Step
---@return Stmt?
function gate.close(step)
  return step.m.gate and set(step.m.gate, 0)
end

---@param step Step
---@return Stmt?
function gate.reopen(step)
  local events = step.plan.events
  return step.m.gate and set(step.m.gate, events[1] and context.count("EVENT", events) or 1)
end

---Leaves the machine running and at rest.
---@param step Step
---@return Stmt[]
function gate.open(step)
  return ir.block(
    gate.reopen(step),
    step.m.pending and set(step.m.pending, 0),
    step.m.started and set(step.m.started, true)
  )
end

---Leaves the machine stopped and at rest.
---@param step Step
---@return Stmt[]
function gate.shut(step)
  return ir.block(
    gate.close(step),
    step.m.pending and set(step.m.pending, gate.STOPPED),
    step.m.started and set(step.m.started, false)
  )
end

---Keeps the machine busy through the handlers that follow.
---@param step Step
---@return Stmt[]
function gate.hold(step)
  return ir.block(gate.close(step), set(step.m.pending, gate.SETTLING))
end

---Whether the machine has to settle before a tick can go on.
---@param step Step
---@return Expr
function gate.has_more(step)
  return ir.seldom(ir.any(ne(step.m.pending, 0), step.m.moved))
end

---Has the call settle before it ends.
---@param step Step
---@return Stmt
function gate.unsettle(step)
  return ir.change(step.m.pending, "|", gate.WAITING)
end

---What follows a change of the machine's result.
---@param step Step
---@return Stmt?
function gate.after_ending(step)
  return step.m.pending and gate.unsettle(step) or gate.close(step)
end

---Whether the machine has been started, and has neither ended nor faulted. A hook may ask.
---@param step Step
---@return Expr
function gate.is_running(step)
  if step.uses.reentrant or step.uses.const_hooks and step.m.pending then
    return ir.all(step:goes_on(), ir.no(gate.is_pending(step, gate.STOPPED)))
  end
  return step.m.gate and ne(step.m.gate, 0) or step.m.started or ne(step:active(0), step.none)
end

gate.busy = helper("is_busy", function(step)
  return {
    comment = "Whether the caller is a hook.",
    type = types.bool,
    is_query = true,
    is_inline = true,
    body = ir.answer(ir.all(eq(step.m.gate, 0), ir.no(gate.is_pending(step, gate.STOPPED)))),
  }
end)

---@param step Step
---@return Expr
function gate.is_busy(step)
  return step.uses.reentrant and ir.call(gate.busy(step)) or expr.FALSE
end

gate.halt = helper("halt", function(step)
  local m, code = step.m, ir.variable("code", types.i32)
  return {
    comment = "Stops the machine as faulted. The first fault is the one that counts.",
    params = { code },
    is_seldom = true,
    minds_faults = true,
    body = {
      when(ir.no(ir.FAULTED), {
        set(m.result, ir.results.faulted),
        set(m.fault_code, code),
        recording.fault(step, code),
      }),
      m.pending and when(eq(m.gate, 0), gate.unsettle(step), gate.shut(step)) or gate.close(step),
    },
  }
end)

---@param step Step
---@param cause string
---@return Stmt
function gate.fault(step, cause)
  return ir.run(gate.halt(step), ir.fault_code(cause))
end

gate.refuse_hook = helper("refuse_hook", function(step)
  return {
    comment = "Faults the machine, and answers true, if the caller is a hook.",
    type = types.bool,
    is_seldom = true,
    minds_faults = true,
    body = { when(ir.no(gate.is_busy(step)), ir.answer(false)), gate.fault(step, "reentry"), ir.answer(true) },
  }
end)

---What a call that hooks may not make starts with.
---@param step Step
---@return Stmt[]
function gate.refuse_hooks(step)
  return step.uses.reentrant and when(ir.call(gate.refuse_hook(step)), ir.answer()) or {}
end

return gate
