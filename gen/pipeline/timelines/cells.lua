-- What the viewer's cell of a variable holds.

local phrase = require("explain.phrase")
local scalars = require("model.scalars")
local value = require("base.value")

local cells = {}

local MOST_SCALARS_IN_FULL = 64

---@param heading string
---@param type Type an array or a struct
---@param held any[]?
---@param is_whole? boolean all of it is known
---@return Sheet
function cells.sheet(heading, type, held, is_whole)
  local background = is_whole and scalars.count(type) > MOST_SCALARS_IN_FULL and value.blank(type) or nil
  local rest = background and ", zero where not shown" or not is_whole and ", unknown where not shown" or ""
  return { heading = heading .. rest, type = type, value = held, background = background, show = phrase.value }
end

---@param held any
---@param type Type
---@param known? table<Pointee, any[]> what a recording has shown of the structs that pointers lead to
---@return string|Sheet
function cells.of(held, type, known)
  if type.is_data then
    return cells.sheet(type.name, type, held, true)
  elseif type.target and held and not math.type(held) and held.type == type.target then
    return cells.sheet(phrase.value(held, type), held.type, known and known[held] or held.value, not known)
  end
  return phrase.value(held, type)
end

---@param held any
---@param tunable Tunable
---@param machine Machine
---@return string|Sheet
function cells.of_param(held, tunable, machine)
  local units = tunable.is_duration and math.tointeger(held)
  return units and units >= 0 and phrase.duration(units, machine) or cells.of(held, tunable.type)
end

return cells
