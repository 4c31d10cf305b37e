-- Sets of values, as a spec declares them for what comes from the host: `in 0..10`, `in {0..3, 100}`.

local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

---Both ends are included. An enum's members are their numbers; for a bool, and a float that is no param,
---`low` equals `high`.
---@class Interval
---@field low Value
---@field high Value

---@alias Domain Interval[] never empty, sorted and merged

local domain = {}

---@param a any
---@param b any
---@param type Type
---@return boolean
local function precedes(a, b, type)
  if type.kind == "bool" then
    return b and not a
  end
  return value.binary("<", a, b, type)
end

---Sorts intervals, and merges those that overlap or touch.
---@param intervals Interval[]
---@param type Type
---@return Domain
function domain.of(intervals, type)
  local sorted, merged = list.join(intervals), {}
  local is_counted = type.kind == "int" or type.kind == "enum"
  table.sort(sorted, function(a, b)
    return precedes(a.low, b.low, type)
  end)
  for _, interval in ipairs(sorted) do
    local last = merged[#merged]
    if not last or precedes(last.high, interval.low, type) and not (is_counted and last.high + 1 == interval.low) then
      merged[#merged + 1] = { low = interval.low, high = interval.high }
    elseif precedes(last.high, interval.high, type) then
      last.high = interval.high
    end
  end
  return merged
end

---@param enum Type
---@return Domain numbers of its members
function domain.of_enum(enum)
  enum.domain = enum.domain
    or domain.of(
      list.map(enum.members, function(_, place)
        return { low = types.number_at(enum, place), high = types.number_at(enum, place) }
      end),
      types.i64
    )
  return enum.domain
end

---@param subject Domain
---@param member Value
---@param type Type
---@return boolean
function domain.contains(subject, member, type)
  local is_nan = member ~= member
  local holder = list.find(subject, function(interval)
    return not precedes(member, interval.low, type) and not precedes(interval.high, member, type)
  end)
  return holder ~= nil and not is_nan
end

---The set as a spec would write it after `in`.
---@param subject Domain
---@param type Type
---@return string
function domain.show(subject, type)
  local parts = {}
  for _, interval in ipairs(subject) do
    if type.kind == "enum" then
      for member = interval.low, interval.high do
        parts[#parts + 1] = value.show(member, type)
      end
    elseif interval.low == interval.high then
      parts[#parts + 1] = value.show(interval.low, type)
    else
      parts[#parts + 1] = value.show(interval.low, type) .. ".." .. value.show(interval.high, type)
    end
  end
  return #parts == 1 and parts[1]:find("..", 1, true) and parts[1] or "{" .. table.concat(parts, ", ") .. "}"
end

return domain
