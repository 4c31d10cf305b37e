-- A scan that reads the table of rows: each active leaf chooses a row, conflicts are settled, and winners are taken.

local context = require("step.context")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local queues = require("step.queues")
local rows = require("step.rows")
local states = require("step.states")
local types = require("base.types")

local get, set, when, eq, ne, answer, helper = ir.get, ir.set, ir.when, ir.eq, ir.ne, ir.answer, context.helper

local TRIGGER, ROW, STATE, LEAF = rows.TRIGGER, ir.variable("row"), ir.variable("state"), ir.variable("leaf")
local DOMAIN, COUNT, KEPT = ir.variable("domain"), ir.variable("count"), ir.variable("kept")
local IS_DEFERRED, IS_OVER = ir.variable("is_deferred", types.bool), ir.variable("is_over", types.bool)

---@param step Step
---@return Stmt
local function defer(step)
  return answer(ir.call(queues.defer(step), TRIGGER))
end

---Tries the `any` blocks from the root down to `leaf`, until one matches.
---@param step Step
---@param is_tried? Expr whether the block of `state` has been
---@return any
local function try_any_blocks(step, is_tried)
  local is_done = ir.any(ne(ROW, step.rows.none), eq(STATE, LEAF))
  return step.rows.has.any
    and {
      ir.loop(expr.TRUE, {
        when(is_tried and ir.no(is_tried) or expr.TRUE, set(ROW, rows.first_match(step, STATE, true))),
        when(is_done, ir.LEAVE_LOOP),
        set(STATE, states.child_toward(step, STATE, LEAF)),
      }),
    }
end

---Tries the rows from `leaf` up to the root, until one matches.
---@param step Step
---@param before? any runs for each state
---@return any
local function climb(step, before)
  return {
    ir.loop(expr.TRUE, {
      before,
      set(ROW, rows.first_match(step, STATE, false)),
      when(ir.any(ne(ROW, step.rows.none), eq(STATE, step.none)), ir.LEAVE_LOOP),
      set(STATE, states.parent(step, STATE)),
    }),
  }
end

---@param step Step
---@param before? any
---@param is_tried? Expr
---@return any block that leaves the winner in `row`, and its owner in `state`
local function choose(step, before, is_tried)
  local any_blocks = try_any_blocks(step, is_tried)
  return {
    ir.declare(ROW, any_blocks and step.rows.none or nil),
    ir.declare(STATE, any_blocks and step.none or LEAF),
    any_blocks,
    any_blocks and when(eq(ROW, step.rows.none), { set(STATE, LEAF), climb(step, before) }) or climb(step, before),
  }
end

---@param step Step
---@return any
local function in_one_region(step)
  local moves = rows.moves(step, ROW)
  return {
    ir.declare(LEAF, step:active(0)),
    choose(step),
    when(eq(ROW, step.rows.none), answer(ir.outcomes.ignored)),
    when(rows.defers(step, ROW), function()
      return defer(step)
    end),
    ir.declare(DOMAIN, rows.domain(step, ROW)),
    rows.accept(step),
    rows.announce(step, ROW),
    when(moves, rows.depart(step, ROW, DOMAIN)),
    rows.act(step, ROW),
    when(moves, rows.arrive(step, ROW, DOMAIN)),
  }
end

---@param step Step
---@return Expr
local function choices_of(step)
  return step:once("variable", "choices", function()
    local function field(name, type)
      return { name = name, type = type }
    end
    local state = step.plan.types.state
    local row = step.rows.none.value > 1 and field("row", types.counter(step.rows.none.value))
    local fields = list.join({ row or nil }, { field("owner", state), field("domain", state) })
    return ir.variable(
      "choices",
      ir.array_type(ir.record_type(fields, { private_name = "choice" }), step.plan.root.width)
    )
  end)
end

---@param step Step
---@param i Expr
---@return Expr row of one of the choices
local function chosen_row(step, i)
  return step.rows.none.value > 1 and get(choices_of(step), i, "row") or ir.value(0)
end

local nominate = helper("nominate", function(step)
  local choices = choices_of(step)
  local function conflicts(i)
    local other = get(choices, i, "domain")
    local overlaps = ir.any(states.contains(step, DOMAIN, other), states.contains(step, other, DOMAIN))
    return ir.all(rows.moves(step, ROW), rows.moves(step, chosen_row(step, i)), overlaps)
  end
  return {
    comment = "Adds a row, unless an earlier one that it conflicts with wins: only a row of an inner state beats that.",
    params = { choices, COUNT, ROW, STATE },
    type = ir.INDEX,
    body = {
      ir.declare(DOMAIN, rows.domain(step, ROW)),
      ir.count("i", 0, COUNT, function(i)
        local rival = get(choices, i, "owner")
        return when(
          ir.all(conflicts(i), ir.any(eq(rival, STATE), ir.no(states.contains(step, rival, STATE)))),
          answer(COUNT)
        )
      end),
      ir.declare(KEPT, 0),
      ir.count("i", 0, COUNT, function(i)
        return when(ir.no(conflicts(i)), { set(get(choices, KEPT), get(choices, i)), ir.change(KEPT, "+") })
      end),
      step.rows.none.value > 1 and set(chosen_row(step, KEPT), ROW),
      set(get(choices, KEPT, "owner"), STATE),
      set(get(choices, KEPT, "domain"), DOMAIN),
      answer(ir.plus(KEPT, 1)),
    },
  }
end)

---Lets each active leaf choose. A block of rows that several leaves share is tried once.
---@param step Step
---@param may_defer boolean
---@return any
local function vote(step, may_defer)
  local width, has_any = step.plan.root.width, step.rows.has.any
  local reached = ir.variable("reached", ir.array_type(step.plan.types.state, width))
  local previous, stopped = ir.variable("previous_leaf"), ir.variable("stopped_until")
  return {
    width > 1 and ir.declare(reached),
    has_any and { ir.declare(previous, step.none), ir.declare(stopped, 0) },
    ir.count("slot", 0, width, function(slot)
      local is_skipped = step.m.touched
        and step.rows.has.tick
        and ir.all(eq(TRIGGER, step:trigger(step.plan.tick)), get(step.m.touched, slot))
      local unless_reached = width > 1
        and {
          when(
            states.is_parallel(step, STATE),
            ir.count("earlier", states.slot(step, STATE), slot, function(earlier)
              return set(IS_OVER, ir.any(IS_OVER, states.contains(step, get(reached, earlier), STATE)))
            end)
          ),
          when(IS_OVER, { set(ROW, step.rows.none), ir.LEAVE_LOOP }),
          set(get(reached, slot), STATE),
        }
      local nomination = set(COUNT, ir.call(nominate(step), choices_of(step), COUNT, ROW, STATE))
      return {
        ir.declare(LEAF, step:active(slot)),
        -- The last state is a leaf, so it marks a slot that has climbed to no parallel state.
        width > 1 and set(get(reached, slot), step:state(step.plan.states[#step.plan.states])),
        when(ir.all(ne(LEAF, step.none), is_skipped and ir.no(is_skipped), has_any and ir.ge(LEAF, stopped)), {
          width > 1 and ir.declare(IS_OVER, false),
          choose(step, unless_reached, ir.all(ne(previous, step.none), states.contains(step, STATE, previous))),
          has_any and set(previous, LEAF),
          when(ne(ROW, step.rows.none), {
            has_any and when(rows.is_any(step, ROW), set(stopped, ir.plus(states.last(step, STATE), 1))),
            when(may_defer and rows.defers(step, ROW) or expr.FALSE, set(IS_DEFERRED, true), nomination),
          }),
        }),
      }
    end),
  }
end

---@param step Step
---@return any
local function in_regions(step)
  local choices, width = choices_of(step), step.plan.root.width
  local may_defer = not expr.is(rows.defers(step, ROW), false)
  local function each_chosen(part)
    return part(step, ROW) and ir.count("i", 0, COUNT, function(i)
      return part(step, chosen_row(step, i))
    end)
  end
  local function each_move(part, is_reversed)
    return ir.count("done", 0, width, function(done)
      return ir.count("i", 0, COUNT, function(i)
        local row, domain = chosen_row(step, i), get(choices, i, "domain")
        local is_next = eq(states.slot(step, domain), is_reversed and ir.minus(width - 1, done) or done)
        return when(ir.all(rows.moves(step, row), is_next), part(step, row, domain))
      end)
    end)
  end
  return {
    ir.declare(choices),
    ir.declare(COUNT, 0),
    may_defer and ir.declare(IS_DEFERRED, false),
    vote(step, may_defer),
    when(eq(COUNT, 0), { may_defer and when(IS_DEFERRED, defer(step)), answer(ir.outcomes.ignored) }),
    rows.accept(step),
    each_chosen(rows.announce),
    each_move(rows.depart, true),
    each_chosen(rows.act),
    each_move(rows.arrive),
  }
end

return helper("scan", function(step)
  return {
    comment = "Offers a trigger to the rows of a running machine.",
    params = { TRIGGER },
    type = ir.OUTCOME,
    body = step.rows.none.value == 0 and answer(ir.outcomes.ignored) or {
      (step.uses.parallel and in_regions or in_one_region)(step),
      answer(ir.outcomes.handled),
    },
  }
end)
