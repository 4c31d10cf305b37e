-- The tick: time passes, what is due is delivered, the rules are scanned, and work and requests have their turns.
-- Each of these is a step that ends at rest. Where it can, one handler opens, scans and works for a class of states.

local calls = require("step.calls")
local context = require("step.context")
local dispatch = require("step.dispatch")
local expr = require("base.expr")
local gate = require("step.gate")
local ir = require("ir")
local list = require("base.list")
local move = require("step.move")
local phases = require("step.phases")
local queues = require("step.queues")
local settle = require("step.settle")
local states = require("step.states")
local types = require("base.types")

local get, set, when, answer, helper, outcomes = ir.get, ir.set, ir.when, ir.answer, context.helper, ir.outcomes

local OUTCOME, OPEN, WORK = ir.variable("outcome", ir.OUTCOME), { role = "open" }, { role = "work" }

---@param name string
---@param describe fun(step: Step): any, Expr[]?
---@return fun(step: Step): Procedure
local function stage(name, describe)
  return helper(name, function(step)
    local body, params = describe(step)
    return { params = params, type = ir.OUTCOME, is_step = true, body = body }
  end)
end

---Whether a machine that was running before a step still is.
---@param step Step
---@return Expr
local function still_runs(step)
  return step.uses.result and ir.ne(step.m.gate, 0) or expr.TRUE
end

---@param op "+"|"-"
---@param place Expr
---@return Stmt
local function pass_time(op, place)
  return set(place, expr.new.saturating(types.u32, { place, ir.DT }, op))
end

---@param step Step
---@return Stmt[]
local function advance(step)
  local delayed = step.m.delayed
  return ir.block(
    list.map(step.plan.clocks, function(clock)
      return pass_time("+", expr.read(clock))
    end),
    phases.each(step, { role = "advance", carried = ir.DT }),
    delayed
      and ir.count("i", 0, get(delayed, "count"), function(i)
        return pass_time("-", get(delayed, "left", i))
      end)
  )
end

---Has the `always` rules tried, if a state that has some is active.
---@param step Step
---@return any
local function poll_always(step)
  local outline, root = move.always_outline(step), step.plan.root
  local following = move.poll_always(step, root)
  -- Asking each region would try them once for each.
  return (outline.has[root] or step.uses.parallel) and following
    or outline:each_inside(root, { node = root }, function()
      return following
    end)
end

local begin = stage("begin_tick", function(step)
  local expire = step.plan.expire
  return {
    expire and ir.run(step:lowered(expire), ir.DT),
    step.uses.delays and when(queues.has_any(step.m.delayed), ir.run(settle.deliver_due_events(step))),
    step.uses.always and poll_always(step),
    answer(outcomes.handled),
  }, { expire and ir.DT }
end)

local work = stage("run_work", function(step)
  local function visit(node)
    return when(node.fresh and ir.no(expr.read(node.fresh.storage or node.fresh)) or expr.TRUE, step:run(node, "work"))
  end
  return { phases.each(step, { role = "work", visit = visit }), answer(outcomes.ignored) }
end)

local resume = helper("settle_and_work", function(step)
  return {
    comment = "The rest of a tick whose scan may have changed which states are active.",
    type = ir.OUTCOME,
    finishes = true,
    is_seldom = not step.uses.parallel,
    minds_faults = true,
    body = {
      step.uses.pending and ir.run(settle.finish(step), outcomes.ignored),
      answer(ir.choice(still_runs(step), ir.call(work(step)), outcomes.ignored)),
    },
  }
end)

---Ends a tick's handler with the work of the states that its scan has not entered.
---@param step Step
---@param given Known
---@param outcome Expr
---@param option? Option
---@return any
local function then_work(step, given, outcome, option)
  local domain, uses = option and option.domain, step.uses
  local kept = outcome == outcomes.ignored and given
    or domain
      and not (domain.fork or domain.kind == "parallel" or uses.push)
      and { node = domain, is_innermost = true }
  -- After a return, states that were suspended have work too.
  local turns = kept and phases.each(step, WORK, kept)
  if not phases.owners(step, "work")[1] or turns and not turns[1] and not uses.push then
    return answer(outcome)
  end
  local otherwise = answer(ir.call(resume(step)))
  local has_ended = option and uses.ends and not uses.pending
  return turns and { ir.pause(otherwise), when(has_ended and step:goes_on() or expr.TRUE, turns), answer(outcome) }
    or otherwise
end

local complete = stage("complete", function(step)
  return { phases.each(step, { role = "complete" }), answer(outcomes.ignored) }
end)

local apply_request = stage("apply_request", function(step)
  local requests, domain = step.m.requests, ir.variable("domain")
  local target, how = ir.variable("target"), ir.variable("how", ir.HOW)
  return {
    ir.declare(target, get(requests, "items", 0, "state")),
    ir.declare(how, get(requests, "items", 0, "how")),
    queues.drop(requests, 0),
    ir.declare(domain, states.active_domain(step, states.parent(step, target))),
    move.by_table(step, domain, target, how),
    answer(outcomes.handled),
  }
end)

---Applies the requests that are waiting now; those made meanwhile wait for the next tick.
---@param step Step
---@return Stmt
local function apply_requests(step)
  local due = ir.variable("due")
  local start = ir.declare(due, get(step.m.requests, "count"))
  return ir.loop(ir.all(ir.gt(due, 0), still_runs(step)), ir.run(apply_request(step)), start, ir.change(due, "-"))
end

---Opens, scans and works as steps of their own, and scans again if work has ended.
---@param step Step
---@return any
local function in_stages(step)
  local m, scan = step.m, dispatch.own(step, step.plan.tick)
  local untouch = m.touched
    and ir.count("slot", 0, step.plan.root.width, function(slot)
      return set(get(m.touched, slot), false)
    end)
  local took_none = ir.ne(OUTCOME, outcomes.handled)
  return {
    phases.each(step, OPEN),
    untouch,
    m.work_ended and { set(m.work_ended, false), ir.declare(OUTCOME, scan) }
      or scan.tag ~= "const" and ir.evaluate(scan),
    phases.owners(step, "work")[1] and when(still_runs(step), ir.evaluate(dispatch.call(step, work(step)))),
    m.work_ended and when(
      ir.all(m.work_ended, still_runs(step)),
      when(took_none, { untouch, set(OUTCOME, scan) }, m.touched and ir.evaluate(scan))
    ),
  }
end

---@param step Step
---@return any
local function in_handlers(step)
  local call = dispatch.own(step, step.plan.tick, {
    is_whole = dispatch.is_spread(step),
    nodes = list.join(phases.owners(step, "open"), phases.owners(step, "work")),
    opening = function(given)
      return phases.each(step, OPEN, given)
    end,
    ending = function(given, outcome, option)
      return then_work(step, given, outcome, option)
    end,
  })
  return call.tag ~= "const" and ir.evaluate(call)
end

local DEEPEST_WORK = 8

---@param step Step
return function(step)
  local uses, m, plan = step.uses, step.m, step.plan
  local is_staged = uses.rescans
    or uses.compact and (uses.pending or uses.parallel or uses.push or uses.always)
    or not step.rules[plan.tick]
    or phases.outline(step, "work").depth > DEEPEST_WORK
  local begins = plan.expire or uses.delays or uses.always
  local took_none = m.work_ended and ir.ne(OUTCOME, outcomes.handled)
  local body = ir.block(
    m.dt and set(m.dt, ir.DT),
    advance(step),
    begins and { ir.run(begin(step), plan.expire and ir.DT), when(ir.no(still_runs(step)), answer()) },
    list.map(plan.marks, function(mark)
      return set(expr.read(mark), false)
    end),
    (is_staged and in_stages or in_handlers)(step),
    phases.owners(step, "complete")[1]
      and when(ir.all(took_none, still_runs(step)), ir.evaluate(dispatch.call(step, complete(step)))),
    uses.requests and apply_requests(step)
  )
  -- Clocks may run on in a machine that has stopped, and a handler's table has an entry for it.
  local minds_stops = m.gate
    or is_staged
    or begins
    or uses.compact and dispatch.needs_start_test(step, plan.tick)
    or phases.owners(step, "advance")[1]
  local is_closed = m.gate and ir.seldom(ir.eq(m.gate, 0)) or ir.no(gate.is_running(step))
  local refusal = uses.reentrant and ir.run(gate.refuse_hook(step))
  local entry = body[1] and minds_stops and when(is_closed, { refusal, answer() })
  calls.publish(
    step,
    { name = "tick", params = { ir.DT }, is_handler = true, body = { entry or refusal, body } },
    { checks = true }
  )
end
