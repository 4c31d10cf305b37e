-- Puts the arrays and structs of a recording together from the runs of scalars that its records hold.

local scalars = require("model.scalars")
local types = require("base.types")
local value = require("base.value")

local contents = {}

---@param held any[]? where it or a part is nil, nothing is known yet
---@param type Type
---@param values Value[]
---@param skipped integer how many of them lie before this part; below 0 if they begin inside it
---@return any[] copy
local function with_run(held, type, values, skipped)
  local parts = table.move(held or {}, 1, type.count or #type.fields, 1, {})
  local place = skipped < 0 and assert(scalars.at(type, -skipped)).path[1] or 1
  while place <= (type.count or #type.fields) and skipped + scalars.before(type, place) < #values do
    local own, index = types.part(type, place), skipped + scalars.before(type, place)
    parts[place] = own.is_data and with_run(parts[place], own, values, index) or values[index + 1]
    place = place + 1
  end
  return parts
end

---Takes in a record, if it is about an array or a struct of one machine, or one behind a pointer.
---@param known table<Variable|Pointee, any> gets a new value for it
---@param record TraceRecord|RecordedCall
---@param party? Party the outermost, if absent
function contents.follow(known, record, party)
  local is_theirs = party and record.of == party or not party and not (record.of and record.of.outer)
  local is_own = record.var and record.var.type.is_data and is_theirs
  local subject = record.struct or is_own and record.var
  if subject then
    known[subject] = record.values and with_run(known[subject], subject.type, record.values, -record.first)
      or value.blank(subject.type)
  end
end

return contents
