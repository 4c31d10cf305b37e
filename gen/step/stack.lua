-- Push and return. A frame holds the suspended slots, the state inside which the push happened, and the pushed
-- branch. No push happens inside a parallel state, so a frame needs all the slots.

local context = require("step.context")
local ir = require("ir")
local leave = require("step.leave")
local numbered = require("step.numbered")
local states = require("step.states")
local types = require("base.types")

local get, set, when, eq, ne, helper = ir.get, ir.set, ir.when, ir.eq, ir.ne, context.helper

local stack = {}

local DOMAIN, BRANCH, TOP = ir.variable("domain"), ir.variable("branch"), ir.variable("top")

---@param step Step
---@return Expr
local function count(step)
  return get(step.m.stack, "count")
end

---@param step Step
---@param name string
---@return Expr what the latest frame holds, or none
local function latest(step, name)
  return ir.choice(ne(count(step), 0), get(step.m.stack, "items", ir.minus(count(step), 1), name), step.none)
end

stack.suspend = helper("suspend", function(step)
  local items = get(step.m.stack, "items")
  local frame = get(items, TOP)
  return {
    comment = "Suspends the active states inside `domain`, to make way for `branch`.",
    params = { DOMAIN, BRANCH },
    body = {
      when(ir.any(ir.gt(BRANCH, step.none), states.is_active(step, BRANCH)), ir.fault("push")),
      ir.declare(TOP, count(step)),
      ir.count("i", 0, TOP, function(i)
        local suspended = states.child_toward(step, get(items, i, "domain"), get(items, i, "active", 0))
        return when(eq(suspended, BRANCH), ir.fault("push"))
      end),
      when(ir.ge(TOP, items.type.length), ir.fault("stack")),
      ir.change(count(step), "+"),
      set(get(frame, "domain"), DOMAIN),
      set(get(frame, "branch"), BRANCH),
      ir.count("slot", 0, step.plan.root.width, function(slot)
        return {
          set(get(frame, "active", slot), step:active(slot)),
          step.uses.parallel and set(step:active(slot), step.none),
        }
      end),
      set(step:active(0), DOMAIN),
    },
  }
end)

local discard_latest = helper("discard_latest", function(step)
  local frame, state, width = get(step.m.stack, "items", TOP), ir.variable("state"), step.plan.root.width
  local discard = numbered.run(step, "discard", state)
  return {
    body = {
      discard and {
        ir.declare(TOP, ir.minus(count(step), 1)),
        ir.count("done", 0, width, function(done)
          local is_inside = ir.all(ne(state, step.none), ne(state, get(frame, "domain")))
          local innermost = get(frame, "active", ir.minus(width - 1, done))
          return ir.loop(is_inside, discard, ir.declare(state, innermost), set(state, states.vacated(step, state)))
        end),
      },
      ir.change(count(step), "-"),
    },
  }
end)

stack.discard = helper("discard", function(step)
  local is_doomed, next_branch = ir.variable("is_doomed", types.bool), ir.variable("next_branch")
  return {
    comment = "Discards what was suspended for `branch`, and for the pushed branches among those states.",
    params = { BRANCH },
    body = {
      ir.declare(is_doomed, eq(latest(step, "branch"), BRANCH)),
      ir.loop(is_doomed, {
        ir.run(discard_latest(step)),
        ir.declare(next_branch, latest(step, "branch")),
        set(is_doomed, ir.any(eq(next_branch, BRANCH), ir.no(states.is_active(step, next_branch)))),
      }),
    },
  }
end)

---The state inside which a return happens.
---@param step Step
---@return Expr
function stack.domain(step)
  return latest(step, "domain")
end

stack.unwind = helper("unwind", function(step)
  local frame = get(step.m.stack, "items", ir.minus(count(step), 1))
  return {
    comment = "Leaves the latest pushed branch, keeping what was suspended for it.",
    body = {
      when(eq(count(step), 0), ir.fault("return")),
      set(get(frame, "branch"), step.none),
      leave.by_table(step, get(frame, "domain")),
    },
  }
end)

stack.wake = helper("wake", function(step)
  return {
    body = {
      ir.change(count(step), "-"),
      ir.count("slot", 0, step.plan.root.width, function(slot)
        return {
          set(step:active(slot), get(step.m.stack, "items", count(step), "active", slot)),
          step.m.touched and set(get(step.m.touched, slot), true),
        }
      end),
    },
  }
end)

return stack
