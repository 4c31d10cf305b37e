-- Turns the statements and expressions that lowering leaves into the step's own: calls of its operations.

local data = require("step.data")
local effects = require("ir.effects")
local expr = require("base.expr")
local gate = require("step.gate")
local guests = require("step.guests")
local ir = require("ir")
local known = require("step.known")
local list = require("base.list")
local pointees = require("step.pointees")
local queues = require("step.queues")
local recording = require("step.recording")
local stack = require("step.stack")
local statuses = require("step.statuses")
local stmt = require("base.stmt")
local types = require("base.types")

local expand = {}

---Calls the user's C through a procedure of its own, where a table of hooks or a recording has a part in the call.
---@param step Step
---@param callee Function
---@return Procedure
local function calling(step, callee)
  return step:once("calling", callee, function()
    local params = list.map(callee.params, function(param)
      return ir.parameter(param, callee.params)
    end)
    local call = list.with(expr.new.call(callee.type, params, callee), { effects = effects.OF_EXTERN })
    local given = callee.type ~= types.void and ir.variable("answer", callee.type) or nil
    local proc =
      step:procedure({ name = "call_" .. callee.name, params = params, type = callee.type, is_inline = true })
    proc.minds_faults = true -- a hook's answer is recorded even if it has faulted the machine
    local hook = callee.is_hook and step.m.hooks and { tag = "hook", type = types.ptr, callee = callee }
    proc.body = ir.block(
      hook and ir.when(ir.any(ir.no(ir.is_set(step.m.hooks)), ir.no(ir.is_set(hook))), ir.fault("missing_hook")),
      recording.before_call(step, callee),
      given and ir.declare(given, call) or ir.evaluate(call),
      recording.after_call(step, callee, given),
      given and ir.answer(given)
    )
    proc.effects = effects.of_callee(callee) | (hook and effects.OF_FAULT or 0)
    return proc
  end)
end

---@param step Step
---@param call Expr
---@return Expr[]
local function arguments(step, call)
  return list.map(call.operands, function(operand)
    return data.argument(step, operand)
  end)
end

---@type table<string, fun(step: Step, node: Expr): Expr?>
local EXPRESSIONS = {
  checked = data.checked,
  built_in = data.built_in,
  binary = function(step, node)
    return node.operands[1].type.is_data and data.equality(step, node) or nil
  end,
  element = function(step, node)
    local array = node.operands[1]
    return array.tag == "const" and list.with(node, { operands = { data.table(step, array), node.operands[2] } }) or nil
  end,
  choice = function(step, node)
    return node.type.kind == "array"
        and expr.choice(node.operands[1], data.source(step, node.operands[2]), data.source(step, node.operands[3]))
      or nil
  end,
  var = function(_, node)
    return node.var.storage and expr.read(node.var.storage)
  end,
  param = function(step, node)
    return ir.get(step.m.args, step.plan.events[node.param.owner.index].payload, node.param --[[@as Field]])
  end,
  active = function(step, node)
    return known.test(step, node.state)
  end,
  status = function(step, node)
    return statuses.is_on(step, statuses.number(node.status))
  end,
  draw = function(step)
    return ir.native("detent_draw", types.u32, { ir.address(step.m.random) }, effects.CHANGES)
  end,
  invoke = function(step, node)
    if node.subroutine then
      return ir.call(step:lowered(node.proc), table.unpack(arguments(step, node)))
    end
    return not node.operands and ir.call(step:lowered(node.proc)) or nil
  end,
  query = function(_, node)
    return guests.call(node.var, node.var.hosted.calls[node.op])
  end,
  call = function(step, node)
    local is_wrapped = step.uses.trace or node.callee.is_hook and step.uses.hook_table
    return is_wrapped and ir.call(calling(step, node.callee), table.unpack(arguments(step, node)))
      or list.with(node, { operands = arguments(step, node) })
  end,
}

---@param step Step
---@param root Expr
---@return Expr
function expand.expr(step, root)
  return expr.rewrite(pointees.reads(step, root), function(node)
    local replace = EXPRESSIONS[node.tag]
    return replace and replace(step, node)
  end)
end

---@param step Step
---@param node Stmt
---@return any
local function host(step, node)
  local field, calls = node.var, node.var.hosted.calls
  if node.op == "bind" then
    return ir.set(guests.member(field, node.inner), data.source(step, node.args[1]))
  end
  local argument = node.op == "set_authority" and list.with(node.args[1], { guest = field }) or node.args[1]
  local runs = node.op == "start" or node.op == "tick" or node.op == "stop"
  local call = guests.call(field, calls[node.op], argument)
  return {
    runs and guests.lend(step, field),
    ir.evaluate(runs and call or list.with(call, { effects = effects.CHANGES })),
  }
end

---@type table<string, fun(step: Step, node: Stmt): any>
local STATEMENTS = {
  host = host,
  count = data.loop,
  assign = function(step, node)
    return node.var.storage and ir.set(expr.read(node.var.storage), node.value)
      or node.var.type.is_data and list.with(node, { value = data.source(step, node.value) })
      or node
  end,
  store = function(step, node)
    return list.with(node, { value = data.source(step, node.value) })
  end,
  run = function(step, node)
    return ir.run(step:lowered(node.proc))
  end,
  raise = function(step, node)
    local operands = list.join(
      { step:trigger(node.event) },
      { queues.arguments(step, node.event, node.args) },
      { node.delay }
    )
    return ir.run((node.delay and queues.schedule or queues.raise)(step), table.unpack(operands))
  end,
  cancel = function(step, node)
    return ir.run(queues.cancel(step), step:trigger(node.event))
  end,
  request = function(step, node)
    return ir.run(queues.request(step), ir.hows[node.how or "default"], step:state(node.state))
  end,
  apply = function(step, node)
    return statuses.apply(step, node.status)
  end,
  mark = function(step, node)
    return ir.evaluate(statuses.turn_on(step, statuses.number(node.status)))
  end,
  clear = function(step, node)
    return ir.evaluate(statuses.turn_off(step, statuses.number(node.status)))
  end,
  conclude = function(step, node)
    return { ir.set(step.m.result, node.value), gate.after_ending(step) }
  end,
  remember = function(step, node)
    return ir.set(step:memory(node.state.parent.memory), step:state(node.state))
  end,
  record = function(step, node)
    local memory, copies = step.plan.memory, {}
    for index = node.state.memory.index, #memory do
      if memory[index].history ~= node.state then
        break
      end
      copies[#copies + 1] = ir.set(step:memory(memory[index]), step:memory(memory[index].region.memory))
    end
    return copies
  end,
  discard = function(step, node)
    return ir.run(stack.discard(step), step:state(node.state))
  end,
  touch = function(step, node)
    return ir.count("slot", node.state.slot, node.state.slot + node.state.width, function(slot)
      return ir.set(ir.get(step.m.touched, slot), true)
    end)
  end,
  trace = function(step, node)
    return recording.state(step, node.op, step:state(node.state))
  end,
  announce = function(step, node)
    return recording.row(step, recording.row_number(step, node.rule.row), node.value)
  end,
}

---@param step Step
---@param block Stmt[]
---@return Stmt[]
function expand.block(step, block)
  return stmt.rewrite(pointees.stores(step, block), function(root)
    return expand.expr(step, root)
  end, function(node)
    local replace = STATEMENTS[node.tag]
    local replaced = replace and ir.block(replace(step, node))
    if replaced and replaced[1] and node.span then
      replaced[1] = list.with(replaced[1], { span = node.span })
    end
    return replaced
  end)
end

return expand
