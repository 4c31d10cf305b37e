-- How a trigger reaches its code: by a jump table, by a search among few handlers, or through the table of rows.

local context = require("step.context")
local expr = require("base.expr")
local gate = require("step.gate")
local guests = require("step.guests")
local handlers = require("step.handlers")
local ir = require("ir")
local list = require("base.list")
local move = require("step.move")
local queues = require("step.queues")
local routines = require("step.routines")
local rows = require("step.rows")
local search = require("step.search")
local statuses = require("step.statuses")

local answer, when, helper, IGNORED = ir.answer, ir.when, context.helper, ir.outcomes.ignored

local dispatch = {}

-- A jump table has a cell for every state and event, and a line for each that does something.
local MOST_CELLS, MOST_LINES_FOR_FREE, LINES_PER_RULE = 1 << 17, 12000, 2
-- Up to this many rules, a handler finds the state sooner than a second look-up would, and is smaller.
local RULES_PER_EVENT = 6
local MOST_RUNS_TO_SEARCH, MOST_RULES_IN_ONE = 16, 16

local take_step = helper("take_step", function(step)
  local call = step.has_bytecode and routines.run(step, routines.NUMBER) or ir.call(search(step), rows.TRIGGER)
  local following, outcome = move.poll_always(step, step.plan.root), ir.variable("outcome", ir.OUTCOME)
  local has_continued = step.m.continued and ir.all(step.m.continued, ir.eq(outcome, IGNORED))
  local is_handled = ir.any(ir.eq(outcome, ir.outcomes.handled), has_continued)
  return {
    params = call.operands,
    type = ir.OUTCOME,
    is_step = true,
    minds_faults = true,
    body = following and { ir.declare(outcome, call), when(is_handled, following), answer(outcome) } or answer(call),
  }
end)

---@param step Step
---@param trigger Trigger
---@return Expr
local function by_rows(step, trigger)
  return ir.call((trigger.kind == "always" and search or take_step)(step), step:trigger(trigger))
end

---Calls a procedure of the spec's states or rows that has no parameters, as bytecode if there is any.
---@param step Step
---@param proc Procedure
---@return Expr
function dispatch.call(step, proc)
  if not step.has_bytecode then
    return ir.call(proc)
  end
  local is_step, number = proc.is_step, routines.number(step, proc)
  return is_step and ir.call(take_step(step), number) or routines.run(step, number)
end

---What comes before the rules for an event: statuses may block it, and hosted machines may keep it.
---@param step Step
---@param trigger Trigger
---@return Stmt[]
local function interception(step, trigger)
  local kept, is_shared = ir.variable("kept", ir.OUTCOME), guests.of(step, trigger)[1] ~= nil
  local following = is_shared and move.poll_always(step, step.plan.root)
  return ir.block(when(statuses.block(step, trigger), answer(ir.outcomes.blocked)), is_shared and {
    ir.declare(kept, ir.call(guests.offer(step, trigger))),
    when(ir.ne(kept, IGNORED), { ir.WON, when(ir.eq(kept, ir.outcomes.handled), following), answer(kept) }),
  })
end

---@param step Step
---@param name string
---@param body any
---@return Procedure
local function handler(step, name, body)
  return step:procedure({ name = name, type = ir.OUTCOME, is_step = true, is_handler = true, body = body })
end

local ignore = helper("ignore", function()
  return { type = ir.OUTCOME, rank = context.RANKS.handlers - 1, is_handler = true, body = answer(IGNORED) }
end)

---@param step Step
---@param trigger Trigger an event or a completion
---@param is_by_event boolean
---@return Run[]
local function runs_of(step, trigger, is_by_event)
  local rules, opening = step.rules[trigger], interception(step, trigger)
  if rules then
    return handlers.of(step, rules, {
      is_whole = is_by_event and #rules.all <= MOST_RULES_IN_ONE,
      opening = function()
        return opening
      end,
    })
  end
  local proc = handler(step, "on_" .. trigger.name, { opening, answer(by_rows(step, trigger)) })
  return { { first = 1, last = #handlers.keys(step), handler = proc } }
end

---Whether the state in the first slot says little, because many of the rules are those of other regions.
---@param step Step
---@return boolean
function dispatch.is_spread(step)
  return 3 * #list.filter(step.plan.rules, function(rule)
    return rule.owner.slot > 0
  end) > #step.plan.rules
end

---Whether a machine has to test that it has been started before it runs a handler that serves all states. Such a
---handler tests for the states of its rules.
---@param step Step
---@param trigger? Trigger by default, any
---@return boolean
function dispatch.needs_start_test(step, trigger)
  local root, rules = step.plan.root, step.rules[trigger]
  local has_rules = rules and rules.outline.has[root] or not rules and (root.rules[1] or root.any_rules[1]) ~= nil
  return not step.m.gate and (step.has_only_rows or has_rules or root.procs.work ~= nil or root.kind == "parallel")
end

---Finds a handler by comparing the active state.
---@param step Step
---@param runs Run[]
---@return Stmt[]
local function by_search(step, runs)
  local keys, active = handlers.keys(step), step:active(0)
  if runs[1] and runs[1].is_whole and not dispatch.needs_start_test(step, runs[1].trigger) then
    return { answer(ir.call(runs[1].handler)) }
  end
  local ranges = list.map(runs, function(run)
    local first, last = step:state(keys[run.first]), step:state(keys[run.last])
    local is_last = step.m.gate and run.last == #keys
    local test = ir.all(run.first > 1 and ir.ge(active, first), not is_last and ir.le(active, last))
    test = first == last and ir.eq(active, first) or test
    return { first = first, test = test, body = answer(ir.call(run.handler)) }
  end)
  return ir.sequence({ ir.search(active, ranges, false, MOST_RUNS_TO_SEARCH), answer(IGNORED) })
end

---@param step Step
---@param name string
---@param length Expr|integer
---@return Table
local function table_of_handlers(step, name, length)
  return { name = name, type = ir.array_type(ir.procedure_type(ignore(step)), length), entries = {} }
end

---How many states a table needs. Only a machine that runs gets past a gate.
---@param step Step
---@return Expr
local function state_count(step)
  local keys = handlers.keys(step)
  return ir.plus(step.m.gate and step:state(keys[#keys]) or context.count("STATE", step.plan.states), 1)
end

---The call that offers a tick or `always` to the active states. A machine that has not started ignores it.
---@param step Step
---@param trigger Trigger
---@param frame? Framing
---@return Expr
function dispatch.own(step, trigger, frame)
  local rules = step.rules[trigger]
  if not rules then
    return step.rows.has[trigger.kind] and by_rows(step, trigger) or IGNORED
  end
  local runs, keys =
    handlers.of(step, rules, list.with(frame or {}, step.has_bytecode and { is_whole = true } or nil)),
    handlers.keys(step)
  if step.has_bytecode then
    return runs[1] and dispatch.call(step, runs[1].handler) or IGNORED
  elseif #runs <= MOST_RUNS_TO_SEARCH or #runs * 16 < #keys then
    local fields = { name = "try_" .. trigger.name, type = ir.OUTCOME, is_inline = true, minds_faults = true }
    fields.body = by_search(step, runs)
    return runs[1] and ir.call(step:procedure(fields)) or IGNORED
  end
  local data, handler_at = table_of_handlers(step, trigger.name .. "_handlers", state_count(step)), {}
  for _, run in ipairs(runs) do
    for place = run.first, run.last do
      handler_at[place] = run.handler
    end
  end
  data.entries = list.map(list.join(keys, not step.m.gate and { step.plan.root }), function(node, place)
    return { keys = { step:state(node) }, value = ir.reference(handler_at[place] or ignore(step)) }
  end)
  return ir.jump(data, { step:active(0) })
end

---@param step Step
---@param triggers Trigger[]
---@return Expr
local function trigger_count(step, triggers)
  local events = context.count("EVENT", step.plan.events)
  return ir.plus(events, #triggers - events.value)
end

---@param step Step
---@param triggers Trigger[]
---@param runs table<Trigger, Run[]>
---@param event Expr
---@return Stmt
local function by_table(step, triggers, runs, event)
  local keys, type = handlers.keys(step), ir.procedure_type(ignore(step))
  local data = { name = "handlers", entries = {}, default = ignore(step) }
  data.type = ir.array_type(ir.array_type(type, state_count(step)), trigger_count(step, triggers))
  for _, trigger in ipairs(triggers) do
    for _, run in ipairs(runs[trigger]) do
      for place = run.first, run.last do
        local cell = { step:trigger(trigger), step:state(keys[place]) }
        data.entries[#data.entries + 1] =
          { keys = cell, value = ir.reference(run.handler), comments = run.handler.comments }
      end
    end
  end
  step.plan.dispatch.cells = data
  return answer(ir.jump(data, { event, step:active(0) }))
end

---@param step Step
---@param event Expr
---@return any
local function by_handlers(step, event)
  local plan, runs, lines = step.plan, {}, 0
  local triggers = list.join(plan.events, plan.completions)
  local count = 0
  for _, trigger in ipairs(triggers) do
    count = count + #(step.rules[trigger] or { all = {} }).all
  end
  -- Where most cells would have a rule, the search for the state is a second jump that is hard to predict.
  local is_dense = count >= 2 * #triggers and 2 * count >= #handlers.keys(step) * #triggers
  local is_sparse = step.uses.hooks and count <= RULES_PER_EVENT * #triggers and not is_dense
  local is_by_event = is_sparse or dispatch.is_spread(step) or #triggers * #plan.states > MOST_CELLS
  for _, trigger in ipairs(triggers) do
    runs[trigger] = runs_of(step, trigger, is_by_event)
    for _, run in ipairs(runs[trigger]) do
      lines = lines + run.last - run.first + 1
    end
  end
  if lines == 0 then
    return answer(IGNORED)
  elseif not is_by_event and lines <= MOST_LINES_FOR_FREE + LINES_PER_RULE * #plan.rules then
    return by_table(step, triggers, runs, event)
  end
  local data = table_of_handlers(step, "handlers", trigger_count(step, triggers))
  data.entries = list.map(triggers, function(trigger)
    local body = by_search(step, runs[trigger])
    local proc = body[1].value and body[1].value.proc
      or runs[trigger][1] and handler(step, "find_" .. trigger.name, body)
    return { keys = { step:trigger(trigger) }, value = ir.reference(proc or ignore(step)) }
  end)
  return answer(ir.jump(data, { event }))
end

---@param step Step
---@param event Expr
---@return Expr what `take_step` needs to offer it
local function compact_form(step, event)
  if step.has_only_rows then
    return event
  end
  local entries = list.map(list.join(step.plan.events, step.plan.completions), function(trigger)
    local run = handlers.of(step, step.rules[trigger], { is_whole = true })[1]
    return { keys = { step:trigger(trigger) }, value = ir.reference(run and run.handler or ignore(step)) }
  end)
  return entries[1] and routines.of_event(step, entries, event) or routines.number(step, ignore(step))
end

---Finds the code for an event or a completion, and runs it.
dispatch.to_rows = helper("dispatch", function(step)
  local event, compact = queues.parameters(step)[1], step.uses.compact
  local intercepted = list.map(compact and step.plan.events or {}, function(trigger)
    local opening = interception(step, trigger)
    return opening[1] and ir.equal_to(event, step:trigger(trigger), opening)
  end)
  return {
    params = { event },
    type = ir.OUTCOME,
    is_step = true,
    is_inline = not intercepted[1],
    body = compact
        and {
          when(dispatch.needs_start_test(step) and ir.no(gate.is_running(step)) or expr.FALSE, answer(IGNORED)),
          -- If every event is among them, GCC would warn of the index in what follows.
          ir.search(
            event,
            intercepted,
            step.has_bytecode and #intercepted == #step.plan.events + #step.plan.completions
          ),
          answer(ir.call(take_step(step), compact_form(step, event))),
        }
      or by_handlers(step, event),
  }
end)

local past_rows = helper("dispatch_past_rows", function(step)
  local event, continued = queues.parameters(step)[1], step.m.continued
  local outer, outcome = ir.variable("outer_continued", continued.type), ir.variable("outcome", ir.OUTCOME)
  return {
    comment = "An event is handled even if its rows all continue. What they raise comes through here meanwhile.",
    params = { event },
    type = ir.OUTCOME,
    minds_faults = true,
    body = {
      ir.declare(outer, continued),
      ir.set(continued, false),
      ir.declare(outcome, ir.call(dispatch.to_rows(step), event)),
      when(ir.all(continued, ir.eq(outcome, IGNORED)), ir.set(outcome, ir.outcomes.handled)),
      ir.set(continued, outer),
      answer(outcome),
    },
  }
end)

---Offers an event or a completion, whose arguments are in place, to a machine whose gate has let it in.
---@param step Step
---@return Procedure
function dispatch.event(step)
  return (step.m.continued and past_rows or dispatch.to_rows)(step)
end

return dispatch
