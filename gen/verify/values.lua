-- Chooses the values that the search tries for an input. Values that fall on the same sides of every constant that
-- they are compared with behave alike, so one stands for all, unless the machine computes with it.

local domain = require("base.domain")
local flow = require("verify.flow")
local list = require("base.list")
local quantities = require("verify.quantities")
local types = require("base.types")
local value = require("base.value")
local value_range = require("base.range")

local values = {}

local MOST_HINTS = 12

---@param type Type
---@return Domain? domain nil if its values cannot be counted
local function whole(type)
  local all = value_range.whole(type)
  return type.kind == "enum" and domain.of_enum(type) or all and { all }
end

---The float after or before another.
---@param number number
---@param type Type
---@param direction integer
---@return number
local function adjacent(number, type, direction)
  local float, integer = type.bits == 32 and "f" or "d", type.bits == 32 and "i4" or "i8"
  local bits = string.unpack(integer, string.pack(float, math.abs(number)))
  local sign = number == 0 and direction or number > 0 and 1 or -1
  return sign * string.unpack(float, string.pack(integer, bits + sign * direction))
end

---The values of the type at a constant and on both sides of it.
---@param constant Expr
---@param type Type
---@param is_tight? boolean with the nearest floats too, which are ugly
---@return Value[]
local function around(constant, type, is_tight)
  if not types.is_number(type) or not types.is_number(constant.type) then
    return { type.kind == "str" and constant.type.kind == "str" and constant.value or nil }
  end
  local middle = value.convert(constant.value, constant.type, type)
  local found = { middle, value.wrap(middle + 1, type), value.wrap(middle - 1, type) }
  if is_tight and type.kind == "float" and middle == middle then
    list.extend(found, { adjacent(middle, type, 1), adjacent(middle, type, -1) })
  end
  return found
end

---@param quantity Quantity
---@return Cut[] cuts of the quantity and of its copies, each once
---@return boolean is_computed
local function uses_of(quantity)
  local cuts, seen, is_computed = {}, {}, false
  for _, holder in ipairs(flow.holders(quantity)) do
    is_computed = is_computed or holder.is_computed or false
    for _, cut in ipairs(holder.cuts) do
      local key = cut.op .. value.show(cut.constant.value, cut.constant.type) .. cut.constant.type.name
      cuts[#cuts + 1] = not seen[key] and cut or nil
      seen[key] = true
    end
  end
  return cuts, is_computed
end

---@param candidates Value[]
---@param key_of fun(candidate: Value): string
---@return Value[]
local function distinct(candidates, key_of)
  local seen = {}
  return list.filter(candidates, function(candidate)
    local key = key_of(candidate)
    local is_new = not seen[key]
    seen[key] = true
    return is_new
  end)
end

---Values among which every class has a member, the plainest first.
---@param type Type
---@param cuts Cut[]
---@param range? Domain
---@param hints Expr[] more constants to be near
---@return Value[]
local function landmarks(type, cuts, range, hints)
  local found = type.kind == "bool" and { false, true }
    or type.kind == "ptr" and { false, 1, 2 }
    or type.kind == "str" and { false, "" }
    or around({ type = types.i32, value = 0 } --[[@as Expr]], type)
  for index = 2, type.kind == "float" and #cuts or 0 do
    found[#found + 1] = value.wrap((cuts[index - 1].constant.value + cuts[index].constant.value) / 2, type)
  end
  for _, is_tight in ipairs({ false, true }) do
    for _, cut in ipairs(cuts) do
      list.extend(found, around(cut.constant, type, is_tight))
    end
  end
  for index = 1, math.min(#hints, MOST_HINTS) do
    list.extend(found, around(hints[index], type))
  end
  if type.kind == "str" then
    local other = "other"
    while list.index(found, other) do
      other = other .. "?"
    end
    found[#found + 1] = other
  end
  for _, interval in ipairs(range or {}) do
    list.extend(found, { interval.low, interval.high })
  end
  for place = 1, type.kind == "enum" and #type.members or 0 do
    found[#found + 1] = types.number_at(type, place)
  end
  found = list.filter(found, function(candidate)
    return candidate == candidate and (not range or domain.contains(range, candidate, type))
  end)
  return distinct(found, function(candidate)
    return value.show(candidate, type)
  end)
end

---On which side of each cut a value falls.
---@param type Type
---@param cuts Cut[]
---@param held Value
---@return string
local function sides(type, cuts, held)
  return table.concat(list.map(cuts, function(cut)
    local compared = cut.constant.type
    return value.binary(cut.op, value.convert(held, type, compared), cut.constant.value, compared) and "y" or "n"
  end))
end

---@param type Type
---@param cuts Cut[]
---@param candidates Value[]
---@return Value[] representatives one for each way to fall
local function by_sides(type, cuts, candidates)
  return distinct(candidates, function(candidate)
    return sides(type, cuts, candidate)
  end)
end

---@param numbers Value[]
---@param type Type
---@return Value[]
local function ascending(numbers, type)
  local sorted = list.join(numbers)
  table.sort(sorted, function(a, b)
    return value.binary("<", a, b, type)
  end)
  return sorted
end

---The stretches between the cuts of a quantity that holds numbers, in order.
---An approximated quantity is right about its stretch.
---@param quantity Quantity
---@return Interval[]
function values.stretches(quantity)
  local type, cuts, found, latest = quantity.type, uses_of(quantity), {}, nil
  local range = whole(type) or { { low = -math.huge, high = math.huge } }
  for _, number in ipairs(ascending(landmarks(type, cuts, range, {}), type)) do
    local own = sides(type, cuts, number)
    found[#found + 1] = own ~= latest and { low = number } or nil
    found[#found].high, latest = number, own
  end
  return found
end

---Whether only the stretch that an integer lies in matters.
---@param quantity Quantity
---@return boolean
function values.is_rough(quantity)
  local _, is_computed = uses_of(quantity)
  return quantity.type.kind == "int" and (quantity.is_approximated or not is_computed)
end

---The ways in which the host may give a pointer to a struct, besides one to a new struct.
---@param known Quantities
---@param pointer Quantity
---@return boolean may_be_null
---@return boolean may_be_known it may lead to a struct that the machine has met, and that could make a difference
function values.of_pointer(known, pointer)
  local _, is_computed = uses_of(pointer)
  if pointer.is_lent then
    return list.find(flow.holders(pointer), function(holder)
      return list.find(holder.cuts, function(cut)
        return not cut.constant.is_check
      end)
    end) ~= nil,
      false
  end
  local is_written = list.find(quantities.leaves(known:pointee(pointer.type, pointer.plan)), function(leaf)
    return next(leaf.writers)
  end)
  return pointer.kind ~= "binding", is_computed or is_written ~= nil
end

---One value for each thing that an approximated quantity can be right about.
---@param quantity Quantity
---@param range? Domain
---@return Value[]
local function classes(quantity, range)
  local type, cuts = quantity.type, uses_of(quantity)
  local candidates = landmarks(type, cuts, range or whole(type), {})
  if not types.is_number(type) then
    return by_sides(type, cuts, candidates)
  end
  return list.map(values.stretches(quantity), function(stretch)
    return list.find(candidates, function(candidate)
      return domain.contains({ stretch }, candidate, type)
    end) or not range and stretch.low or nil
  end)
end

---What an approximated quantity may hold after a computation.
---@param quantity Quantity
---@return Value[]
function values.after_computing(quantity)
  return list.extend(classes(quantity), { quantity.type.kind == "float" and 0.0 / 0.0 or nil })
end

---What an approximated quantity may hold after it is given a number from an interval.
---@param quantity Quantity
---@param interval Interval
---@return Value[]
function values.within(quantity, interval)
  quantity.stretches = quantity.stretches or values.stretches(quantity)
  quantity.classes = quantity.classes or classes(quantity)
  return list.map(quantity.stretches, function(stretch, index)
    return value_range.meets(interval, stretch, quantity.type) and quantity.classes[index] or nil
  end)
end

---Adds the integers between the landmarks, the shortest gaps first, as far as the budget goes.
---@param quantity Quantity
---@param range Domain
---@param cuts Cut[]
---@param budget integer
---@param hints Expr[]
local function fill_gaps(quantity, range, cuts, budget, hints)
  local type, gaps = quantity.type, {}
  quantity.values = landmarks(type, cuts, range, {})
  local sorted = ascending(quantity.values, type)
  for index = 2, #sorted do
    local low, high = sorted[index - 1], sorted[index]
    if low + 1 ~= high and domain.contains(range, low + 1, type) then
      gaps[#gaps + 1] = { low = low, high = high, size = high - low - 1 < 0 and math.huge or high - low - 1 }
    end
  end
  table.sort(gaps, function(a, b)
    return a.size < b.size or a.size == b.size and a.low < b.low
  end)
  local near = landmarks(type, {}, range, hints)
  for _, gap in ipairs(gaps) do
    if gap.size <= budget then
      budget = budget - gap.size
      for step = 1, gap.size do
        table.insert(quantity.values, gap.low + step)
      end
    else
      local inside = list.filter(near, function(number)
        return value.binary("<", gap.low, number, type) and value.binary("<", number, gap.high, type)
      end)
      list.extend(quantity.values, inside)
      list.extend(quantity.samples, list.join({ gap.low, gap.high }, inside))
    end
  end
end

---@class Budget how many values of one input are tried, beyond its landmarks
---@field declared integer if it has a range
---@field undeclared integer

---Sets an input's `values` and `samples`, and notes it as an origin of the quantities that may hold a sample.
---@param quantity Quantity
---@param budget Budget
---@param hints Expr[] the machine's constants
function values.choose(quantity, budget, hints)
  local type = quantity.type
  local cuts, is_computed = uses_of(quantity)
  local range = quantity.domain or whole(type)
  if quantity.is_approximated then
    quantity.values = classes(quantity, range)
  elseif quantity.kind == "draw" and not quantity.has_fixed_ends then
    quantity.values = { quantity.domain[1].low } -- the run itself chooses among its numbers
  elseif not is_computed then
    quantity.values = by_sides(type, cuts, landmarks(type, cuts, range, {}))
  elseif type.kind == "int" then
    fill_gaps(quantity, range --[[@as Domain]], cuts, quantity.domain and budget.declared or budget.undeclared, hints)
  else
    quantity.values = landmarks(type, cuts, range, hints)
    if type.kind == "float" and not range then
      list.extend(quantity.values, { 0.5, -0.5, 1e6, -1e6 })
    end
    local has_gaps = not range
      or type.kind == "float"
        and list.find(range, function(interval)
          return interval.low ~= interval.high
        end)
    quantity.samples = has_gaps and type.kind ~= "bool" and quantity.values or {}
  end
  for _, holder in ipairs(quantity.samples[1] ~= nil and flow.holders(quantity) or {}) do
    table.insert(holder.origins, quantity)
  end
end

return values
