-- The scalars of an array or a struct: the numbers, pointers and texts that it holds at any depth. They are numbered
-- from 0 in the order of the declaration, whatever the target's layout is.

local types = require("base.types")
local value = require("base.value")

local scalars = {}

---@type table<Type, integer[]> the number of each field's first scalar, and then the count
local offsets = setmetatable({}, { __mode = "k" })

---@param type Type
---@return integer
function scalars.count(type)
  return type.is_data and scalars.before(type, (type.count or #type.fields) + 1) or 1
end

---@param type Type an array or a struct
---@param place integer of an element or a field, from 1
---@return integer count of the scalars that come before it
function scalars.before(type, place)
  if type.element then
    return (place - 1) * scalars.count(type.element)
  elseif not offsets[type] then
    local found = { 0 }
    for index, field in ipairs(type.fields) do
      found[index + 1] = found[index] + scalars.count(field.type)
    end
    offsets[type] = found
  end
  return offsets[type][place]
end

---@param type Type an array or a struct
---@param place integer
---@return string "[2]" or ".len"
function scalars.selector(type, place)
  return type.element and ("[%d]"):format(place - 1) or "." .. type.fields[place].name
end

---@class Scalar
---@field type Type
---@field holder Type the array or struct of which it is itself a part
---@field path integer[] the places that lead to it

---@param type Type an array or a struct
---@param number integer
---@return Scalar? scalar nil if there are not so many
function scalars.at(type, number)
  if number >= scalars.count(type) then
    return nil
  end
  local path, holder = {}, type
  while type.is_data do
    local place = type.element and number // scalars.count(type.element) + 1 or 1
    while type.fields and scalars.before(type, place + 1) <= number do
      place = place + 1
    end
    path[#path + 1], number = place, number - scalars.before(type, place)
    holder, type = type, types.part(type, place)
  end
  return { type = type, holder = holder, path = path }
end

---@param type Type
---@param path integer[]
---@param depth? integer how many of its places count; all, if absent
---@return string "[2].len"
function scalars.spell(type, path, depth)
  local text = ""
  for index = 1, depth or #path do
    text, type = text .. scalars.selector(type, path[index]), types.part(type, path[index])
  end
  return text
end

---Whether two scalars are the same. A NaN is itself, and the two zeros differ.
---@param a any
---@param b any
---@param type Type
---@return boolean
function scalars.are_same(a, b, type)
  return value.is_same(a, b, type) or a ~= a and b ~= b
end

---Visits the scalars in which two values differ.
---@param from any
---@param to any
---@param type Type
---@param visit fun(number: integer, from: any, to: any)
---@param first? integer the number of the first
function scalars.each_change(from, to, type, visit, first)
  if not type.is_data then
    return not scalars.are_same(from, to, type) and visit(first or 0, from, to) or nil
  end
  for place = 1, from ~= to and #to or 0 do
    if from[place] ~= to[place] or to[place] == 0 and math.type(to[place]) == "float" then
      local number = (first or 0) + scalars.before(type, place)
      scalars.each_change(from[place], to[place], types.part(type, place), visit, number)
    end
  end
end

return scalars
