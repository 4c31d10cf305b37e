-- The structs that a script makes for pointers to point at. The machine can change them, so each use gets a copy.

local types = require("base.types")
local value = require("base.value")

local pointees = {}

---A value with copies of all that it points to. Pointers to one struct still share one.
---@param held any
---@param type Type
---@param copies? table<Pointee, Pointee>
---@return any
function pointees.copied(held, type, copies)
  if type.kind == "ptr" and held and not math.type(held) then
    copies = copies or {}
    if not copies[held] then
      copies[held] = { type = held.type }
      copies[held].value = pointees.copied(held.value, held.type, copies)
    end
    return copies[held]
  end
  local inner = type.is_data and types.innermost(type)
  if not (inner and (inner.fields or inner.kind == "ptr")) then
    return held
  end
  local parts = {}
  for place = 1, #held do
    parts[place] = pointees.copied(held[place], types.part(type, place), copies)
  end
  return parts
end

---A value with one part replaced. A null pointer on the way gets a struct to point at.
---@param held any
---@param type Type
---@param path integer[] 0 leads through a pointer
---@param part any
---@param depth? integer
---@return any
function pointees.with_part(held, type, path, part, depth)
  local step, deeper = path[depth or 1], (depth or 1) + 1
  if not step then
    return pointees.copied(part, type)
  elseif step == 0 then
    held = held and not math.type(held) and held or { type = type.target, value = value.blank(type.target) }
    held.value = pointees.with_part(held.value, type.target, path, part, deeper)
    return held
  end
  local parts = table.move(held, 1, #held, 1, {})
  parts[step] = pointees.with_part(held[step], types.part(type, step), path, part, deeper)
  return parts
end

return pointees
