-- Gives the ticks of a counterexample their lengths. The search tells how each time came about and what was asked
-- of it; that makes linear constraints on the moments of the ticks, and the earliest moments that meet them win.

local list = require("base.list")

---A constant (at 0) plus multiples of the ticks' moments (from 1); false for a time that the search did not follow.
---@alias Form table<integer, integer>|false

---@class Timing
---@field forms table<integer, Form> by the number of a term, in the latest call
---@field kept Form[] the timers that the next call starts with
---@field constraints Form[] none of which may be negative
---@field ticks integer
local Timing = {}
Timing.__index = Timing

local LONGEST_TICK, MOST_STEPS = 0xFFFFFFFF, 3000000

---@param a Form
---@param b Form
---@param sign integer
---@return Form
local function combined(a, b, sign)
  if not (a and b) then
    return false
  end
  local sum = list.with(a)
  for moment, factor in pairs(b) do
    local total = (sum[moment] or 0) + sign * factor
    sum[moment] = total ~= 0 and total or nil
  end
  return sum
end

function Timing:begin_call()
  self.forms, self.kept = self.kept, {}
  self.forms[0] = {}
end

---@param term integer
function Timing:keep(term)
  self.kept[#self.kept + 1] = self.forms[term]
end

---@param term integer
---@param how "constant"|"tick"|"sum"|"difference"|"unknown"
---@param a integer
---@param b integer
function Timing:define(term, how, a, b)
  if how == "tick" then
    self.ticks = self.ticks + 1
    self.forms[term] = combined({ [self.ticks] = 1 }, self.ticks > 1 and { [self.ticks - 1] = 1 } or {}, -1)
    self:require(term, 0, true)
    self:require(term, LONGEST_TICK + 1, false)
  else
    self.forms[term] = how == "constant" and { [0] = a }
      or how ~= "unknown" and combined(self.forms[a], self.forms[b], how == "sum" and 1 or -1)
  end
end

---@param term integer
---@param least integer
---@param reaches boolean whether the term is at least that
function Timing:require(term, least, reaches)
  local form = self.forms[term]
  self.constraints[#self.constraints + 1] = reaches and combined(form, { [0] = least }, -1)
    or not reaches and combined({ [0] = least - 1 }, form, -1)
    or nil
end

---@param form table<integer, integer>
---@param moments integer[]
---@return integer
local function value_of(form, moments)
  local sum = 0
  for moment, factor in pairs(form) do
    sum = sum + factor * moments[moment]
  end
  return sum
end

---@param form table<integer, integer>
---@param moments integer[]
---@return boolean has_moved whether a moment had to be put off to meet the constraint
local function meet(form, moments)
  local sum, latest = value_of(form, moments), nil
  for moment, factor in pairs(form) do
    latest = moment > 0 and factor > 0 and math.max(latest or 0, moment) or latest
  end
  if sum < 0 and latest then
    moments[latest] = moments[latest] - sum // form[latest]
  end
  return sum < 0 and latest ~= nil
end

---@return integer[] lengths of the ticks; if no lengths meet the constraints, some that the replay will refute
---@return boolean is_met
function Timing:solve()
  local moments, lengths = { [0] = 1 }, {}
  for tick = 1, self.ticks do
    moments[tick] = 0
  end
  for _ = 0, math.min(2 * self.ticks + 10, MOST_STEPS // (#self.constraints + 1)) do
    local has_moved = false
    for _, form in ipairs(self.constraints) do
      has_moved = meet(form --[[@as table]], moments) or has_moved
    end
    if not has_moved then
      break
    end
  end
  for tick = 1, self.ticks do
    lengths[tick] = math.max(0, math.min(moments[tick] - (tick > 1 and moments[tick - 1] or 0), LONGEST_TICK))
  end
  return lengths,
    not list.find(self.constraints, function(form)
      return value_of(form --[[@as table]], moments) < 0
    end)
end

---@return Timing
return function()
  return setmetatable({ kept = {}, constraints = {}, ticks = 0 }, Timing)
end
