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
    local is_on, clear, applying = expr.new.status(types.bool, status), { stmt.new.clear(status) }, {}
    if status.duration then
      local left = lowering:field(plan.root, status.name .. "_left", types.u32, "status " .. status.name)
      lowered.left, applying = left, { set(left, lowering.expr(status.duration)) }
      left.initial = applying[1].value
      local count_down = { set(left, context.saturating("-", read(left), context.DT)) }
      list.extend(expiry, stmt.when(is_on, list.extend(count_down, stmt.when(context.compare(left, "==", 0), clear))))
      table.insert(sleeps, expr.choice(is_on, read(left), deadlines.NEVER))
    end
    if status.condition then
      local has_lapsed = expr.unary("not", lowering.expr(status.condition))
      list.extend(expiry, stmt.when(expr.logical("and", { is_on, has_lapsed }), clear))
      table.insert(sleeps, expr.choice(is_on, deadlines.when(has_lapsed), deadlines.NEVER))
    end
    table.insert(applying, stmt.new.mark(status))
    lowered.apply = lowering:proc("apply_" .. status.name, applying) --[[@as Procedure]]
    plan.statuses[status.index], plan.status_of[status] = lowered, lowered
  end
  plan.expire = lowering:proc("end_statuses", expiry, { params = { context.DT } })
end
