-- The values that a failing run was given, as a script writes them. Of an array, a struct, or what a pointer leads
-- to, the search tells only the parts that matter, one by one, so those are tables with gaps.

local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

local told = {}

---The places that lead from the outermost whole to a part.
---@param part Quantity
---@param indices integer[] one for each array on the way; it is emptied
---@return integer[] path
---@return string spelt as it follows the name of that whole
function told.path(part, indices)
  local whole = part.whole
  if not whole then
    return {}, ""
  end
  local index = not part.field and table.remove(indices)
  local path, spelt = told.path(whole, indices)
  return list.extend(path, { index and index + 1 or whole.type.places[part.field.name] }),
    spelt .. (index and ("[%d]"):format(index) or "." .. part.field.name)
end

---Fills a gap. A part that is told again keeps its first value.
---@param whole table
---@param path integer[]
---@param part any
function told.fill(whole, path, part)
  for depth = 1, #path - 1 do
    whole[path[depth]] = whole[path[depth]] or {}
    whole = whole[path[depth]]
  end
  if whole[path[#path]] == nil then
    whole[path[#path]] = part
  end
end

---@param held any nil for a gap
---@param type Type
---@param open? table<table, boolean> the structs that it lies in, since pointers may lead in circles
---@return string
function told.written(held, type, open)
  local struct = type.target or type.fields and type
  if type.target and (not held or open and open[held]) then
    return "null"
  elseif struct or type.count then
    local parts, shown = held or {}, {}
    local places, inside = list.sorted_keys(parts), list.with(open or {}, { [parts] = true })
    for place = 1, struct and #places or places[#places] or 1 do
      local field = struct and struct.fields[places[place]]
      shown[place] = field and field.name .. " = " .. told.written(parts[places[place]], field.type, inside)
        or told.written(parts[place], type.element, inside)
    end
    return (struct and struct.name .. "(%s)" or "[%s]"):format(table.concat(shown, ", "))
  elseif held == nil then
    return told.written(value.zero(type), type)
  elseif held == math.huge or held == -math.huge then
    return ("%s(%s1.0 / 0.0)"):format(type.name, held < 0 and "-" or "")
  end
  return type == types.result and type.members[held + 1] or value.show(held, type)
end

return told
