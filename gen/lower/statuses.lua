-- Lowers statuses: what applying one does, and how they end as time passes.

local context = require("lower.context")
local deadlines = require("lower.deadlines")
local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")
local types = require("base.types")

local set, read = context.set, expr.read

---@param lowering Lowering
return function(lowering)
  local plan, expiry = lowering.plan, {}
  local sleeps = lowering:parts(plan.root).deadlines
  for _, status in ipairs(lowering.machine.statuses) do
    local lowered = { status = status } ---@type PlanStatus
    local is_on, clear = expr.new.status(types.bool, status), { stmt.new.clear(status) }
    local duration = status.duration and lowering.expr(status.duration)
    if status.is_timed then
      local left = lowering:field(plan.root, status.name .. "_left", types.u32, "status " .. status.name)
      lowered.left, left.initial = left, duration
      lowered.is_limited = not duration
          and lowering:field(plan.root, status.name .. "_is_limited", types.bool, "limited " .. status.name)
        or nil
      local counts = expr.both(is_on, lowered.is_limited and read(lowered.is_limited) or expr.TRUE)
      local count_down = { set(left, context.saturating("-", read(left), context.DT)) }
      list.extend(expiry, stmt.when(counts, list.extend(count_down, stmt.when(context.compare(left, "==", 0), clear))))
      table.insert(sleeps, expr.choice(counts, read(left), deadlines.NEVER))
    end
    if status.condition then
      local has_lapsed = expr.unary("not", lowering.expr(status.condition))
      list.extend(expiry, stmt.when(expr.logical("and", { is_on, has_lapsed }), clear))
      table.insert(sleeps, expr.choice(is_on, deadlines.when(has_lapsed), deadlines.NEVER))
    end
    lowered.apply = lowering:proc("apply_" .. status.name, context.applying(lowered, duration)) --[[@as Procedure]]
    plan.statuses[status.index], plan.status_of[status] = lowered, lowered
  end
  plan.expire = lowering:proc("end_statuses", expiry, { params = { context.DT } })
end
