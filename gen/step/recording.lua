-- With --trace: what the step tells the sink and the recorder. The procedures that write records are templates.

local effects = require("ir.effects")
local ir = require("ir")
local list = require("base.list")
local types = require("base.types")

local recording = {}

---@param step Step
---@param name string
---@param type Type
---@param ... Expr
---@return Expr
local function write(step, name, type, ...)
  local proc = step:once("recording", name, function()
    return step:procedure({ name = name, type = type, effects = effects.CHANGES | effects.OBSERVES })
  end)
  return ir.call(proc, ...)
end

---@param kind string
---@return Expr
local function kind_of(kind)
  return ir.symbol(ir.INDEX, 0, "native", "DETENT_TRACE_" .. kind:upper())
end

---@param step Step
---@param name string
---@param ... Expr
---@return Stmt that also calls the user's sink
local function tell(step, name, ...)
  local call = write(step, name, types.void, ...)
  call.proc.effects = effects.OF_EXTERN
  return ir.evaluate(call)
end

---@param step Step
---@param what string "enter", "exit" or "discard"
---@param state Expr
---@return Stmt
function recording.state(step, what, state)
  return tell(step, "trace_" .. what, state)
end

---@param step Step
---@param row RowInfo
---@return Expr number from 1 up
function recording.row_number(step, row)
  local places = step:once("recording", "rows", function()
    return list.places(step.plan.rows)
  end)
  return ir.symbol(ir.INDEX, places[row], "row", row)
end

---@param step Step
---@param number Expr of the row
---@param cause Expr
---@return Stmt
function recording.row(step, number, cause)
  return tell(step, "trace_row", number, cause)
end

---@param step Step
---@param code Expr
---@return Stmt|false
function recording.fault(step, code)
  return step.uses.trace and ir.evaluate(write(step, "record_fault", types.void, code))
end

---@param step Step
---@param callee Function
---@return Stmt|false
function recording.before_call(step, callee)
  local places = step:once("recording", "functions", function()
    return list.places(step.plan.functions)
  end)
  return step.uses.trace and ir.evaluate(write(step, "record_hook", types.void, ir.value(places[callee] - 1)))
end

---@param step Step
---@param callee Function
---@param answer? Expr
---@return Stmt|false
function recording.after_call(step, callee, answer)
  local name = "record_answer" .. (answer and "_" .. callee.type.name:match("%S+") or "")
  local call = step.uses.trace and write(step, name, types.void, answer)
  if call then
    call.proc.recorded = callee.type
  end
  return call and ir.evaluate(call)
end

---Records what has been read or stored through a pointer.
---@param step Step
---@param struct Type that it points to
---@param is_store boolean
---@param pointer Expr
---@param first Expr the number of the value's first scalar in the struct
---@param held Expr anything but an array
---@return Stmt
function recording.pointee(step, struct, is_store, pointer, first, held)
  local number = list.index(step.plan.pointees, struct) - 1
  local access = ir.value(2 * number + (is_store and 1 or 0))
  local call = write(step, "record_pointee_" .. held.type.name:match("%S+"), types.void, access, pointer, first, held)
  call.proc.pointed_to = held.type
  return ir.evaluate(call)
end

local IS_RECORDED, OUTCOME = ir.variable("is_recorded", types.bool), ir.variable("outcome", ir.OUTCOME)

---@param step Step
---@param opening Expr answers whether the call is recorded
---@param call Expr
---@return Stmt[]
local function enclosed(step, opening, call)
  local answers = call.type == ir.OUTCOME
  return ir.block(
    ir.declare(IS_RECORDED, opening),
    answers and ir.declare(OUTCOME, call) or ir.evaluate(call),
    ir.evaluate(write(step, "record_end", types.void, IS_RECORDED, answers and OUTCOME or ir.outcomes.ignored)),
    answers and ir.answer(OUTCOME)
  )
end

---Records a public call around what does its work.
---@param step Step
---@param kind string
---@param number Expr
---@param call Expr
---@return Stmt[]
function recording.call(step, kind, number, call)
  return enclosed(step, write(step, "record_call", types.bool, kind_of("call_" .. kind), number), call)
end

---Records an event around what offers it: as a call if it comes from the user's C.
---@param step Step
---@param event Expr
---@param args? Expr
---@param call Expr
---@param has_waited? boolean it comes from one of the machine's own lists
---@return Stmt[]
function recording.event(step, event, args, call, has_waited)
  local opening = write(step, has_waited and "record_event" or "record_send", types.bool, event, args)
  local closing = write(step, "record_outcome", types.void, OUTCOME)
  return ir.block(
    has_waited and ir.evaluate(list.with(opening, { type = types.void })) or ir.declare(IS_RECORDED, opening),
    ir.declare(OUTCOME, call),
    not has_waited and ir.evaluate(write(step, "record_end", types.void, IS_RECORDED, OUTCOME)),
    has_waited and ir.evaluate(closing) or ir.when(ir.no(IS_RECORDED), ir.evaluate(closing)),
    ir.answer(OUTCOME)
  )
end

---@param step Step
---@param name string
---@param ... Expr
---@return Stmt|false
local function note(step, name, ...)
  return step.uses.trace and ir.evaluate(write(step, name, types.void, ...))
end

---@param step Step
---@param output Expr
---@return Stmt|false
function recording.emit(step, output)
  return note(step, "record_emit", ir.address(output))
end

---@param member PlanMember
---@param params Expr[] of a message
---@return Expr ... the same, with an index even if the member is no array
local function with_index(member, params)
  return table.unpack(list.join({ not member.is_array and ir.value(0) or nil }, params))
end

---@param step Step
---@param member PlanMember
---@param params Expr[]
---@param call Expr
---@return Stmt[]
function recording.send_to(step, member, params, call)
  return enclosed(step, write(step, "record_send_to_" .. member.name, types.bool, with_index(member, params)), call)
end

---@param step Step
---@param kind "message"|"dropped"
---@param member PlanMember
---@param params Expr[]
---@return Stmt|false
function recording.message(step, kind, member, params)
  return note(step, "record_for_" .. member.name, kind_of(kind), with_index(member, params))
end

---@param step Step
---@param spawning PlanSpawning
---@param item Expr in the queue of messages, which holds its values
---@param place Expr of that item
---@return Stmt|false
function recording.spawning(step, spawning, item, place)
  local noted = note(step, "record_queued_" .. spawning.payload.name, spawning.given[1] and place)
  if noted then
    noted.value.proc.queued_in = spawning.given[1] and ir.get(item, "args").type or nil
  end
  return noted
end

---@param step Step
---@param offset Expr from the owner's number to the instance's
---@return Stmt|false
function recording.spawned(step, offset)
  return note(step, "record_spawned", offset)
end

---Comes before an event passes from the machine to a member, or back.
---@param step Step
---@return Stmt|false
function recording.handover(step)
  return note(step, "record_handover")
end

---Records how an instance differs from what was last recorded of it.
---@param step Step
---@param kind "written"|"changed" by the user's C, or by its owner
---@param instance MemberInstance
---@return Stmt|false
function recording.instance(step, kind, instance)
  return (kind == "changed" or step.uses.reentrant)
    and note(step, "record_one_of_" .. instance.member.name, instance.index, kind_of(kind))
end

---Comes between hooks and code of the owner's that may read what they wrote to a member.
---@param step Step
---@return Stmt|false
function recording.catch_up(step)
  return step.uses.reentrant and step.plan.reads_members and note(step, "compare_members") or false
end

---Comes before a call of a member or a hosted machine with "changed", and after that of a member with "written".
---@param step Step
---@param kind "written"|"changed"
---@param theirs Plan
---@return Stmt|false
function recording.own(step, kind, theirs)
  return theirs.uses.reentrant and step.plan.variables[1] ~= nil and note(step, "record_own", kind_of(kind))
end

---@param step Step
---@param theirs Plan of a hosted machine that has been called
---@return Stmt|false
function recording.after_guest(step, theirs)
  return theirs.uses.reentrant and note(step, "record_guest_done")
end

return recording
