-- Turns `after` and `every` into fields, a condition for being due, and what a firing leaves behind.

local context = require("lower.context")
local deadlines = require("lower.deadlines")
local expr = require("base.expr")
local list = require("base.list")
local machine_model = require("model.machine")
local stmt = require("base.stmt")
local types = require("base.types")

local set, read = context.set, expr.read

-- Every tick advances every shared clock, so a state with many keeps the rest to itself.
local MOST_FIELDS_TO_SHARE = 6

---@class Timer
---@field due Expr
---@field after_firing Stmt[]
---@field late? Expr by how much an `after` row is

---@class RowPlace
---@field node Node
---@field name string for the row's fields
---@field key string for them in a snapshot of version 1
---@field row RowInfo
---@field stays boolean the row's state may go on after it fires

---@param lowering Lowering
---@param row Row
---@param place RowPlace
---@param condition Expr the rest of the row's guard
---@return Timer
return function(lowering, row, place, condition)
  local node, parts = place.node, lowering:parts(place.node)
  local function field(suffix, type)
    local made = lowering:row_field(place, suffix, type)
    made.is_moot_at_fault = true
    return made
  end
  local period, renew = lowering.expr(row.duration), {}
  if period.tag ~= "const" then
    local stored = field("period", types.u32)
    stored.initial, renew, period = period, { set(stored, period) }, read(stored)
    stored.blank = deadlines.NEVER
    list.extend(parts.begin, renew)
  end

  if row.trigger == "after" then
    local elapsed, fired = lowering:elapsed(node), place.stays and field("fired", types.bool)
    local unfired = fired and expr.unary("not", read(fired)) or expr.TRUE
    -- Once it has fired, not even a condition that calls C needs polling.
    local is_ready = deadlines.is_foreseeable(condition) and expr.both(unfired, condition) or unfired
    table.insert(parts.deadlines, deadlines.at(elapsed, period, deadlines.when(is_ready)))
    parts.reset[#parts.reset + 1] = fired and set(fired, false) or nil
    local due = expr.both(unfired, expr.binary(">=", elapsed, period))
    return { due = due, after_firing = { fired and set(fired, true) or nil }, late = expr.binary("-", elapsed, period) }
  end

  local is_wide = machine_model.has_wide_clock(row) and not lowering.plan.options.is_searched
  local clock = field("clock", is_wide and types.u64 or types.u32)
  local may_wait, full_period = machine_model.may_hold_back(row), expr.cast(period, clock.type)
  if may_wait then
    -- A row that its condition holds back keeps one firing in hand, not all that it has missed.
    local is_behind = { expr.binary("!=", period, deadlines.NOW), expr.binary(">", read(clock), full_period) }
    local rest = list.with(expr.binary("%", read(clock), full_period), { is_safe = true })
    list.extend(
      parts.advance,
      stmt.when(expr.logical("and", is_behind), { set(clock, expr.binary("+", full_period, rest)) })
    )
  end
  lowering:count_time(clock, not (may_wait or is_wide) and #node.fields <= MOST_FIELDS_TO_SHARE)
  table.insert(parts.deadlines, deadlines.at(read(clock), full_period, deadlines.when(condition)))
  local wind_back = list.join({ set(clock, expr.binary("-", read(clock), full_period)) }, renew)
  return { due = expr.binary(">=", read(clock), full_period), after_firing = place.stays and wind_back or {} }
end
