-- The spec's own structs in C.

local data = require("c.data")
local hash = require("base.hash")
local list = require("base.list")
local types = require("base.types")

---A text that is the same for structs that are laid out alike.
---@param type Type
---@return string
local function shape_of(type)
  local inner = types.innermost(type)
  local fields = list.map(inner.fields or {}, function(field)
    return field.name .. " " .. shape_of(field.type)
  end)
  return ("%s %s %08x"):format(type.name, inner.bits, hash(table.concat(fields, ",")))
end

---The tag of a struct that several specs import, and that is one C type in all their headers.
---@param struct Type
---@return string
local function shared_tag(struct)
  return ("detent_%s_%08x"):format(struct.name, hash(shape_of(struct)))
end

---The structs that a machine has to declare, each after those that it holds.
---@param names Names
---@return Type[]
local function in_order(names)
  local ordered, is_placed = {}, {}
  local function place(struct)
    if struct.fields and not is_placed[struct] and not names:is_of_c(struct) then
      is_placed[struct] = true
      for _, field in ipairs(struct.fields) do
        place(types.innermost(field.type))
      end
      ordered[#ordered + 1] = struct
    end
  end
  for _, struct in ipairs(names.plan.structs) do
    place(struct)
  end
  return ordered
end

---@type Part
return {
  types = function(names)
    local structs, ahead, definitions, is_pointed_to = in_order(names), {}, {}, {}
    for _, struct in ipairs(structs) do
      for _, field in ipairs(struct.fields) do
        is_pointed_to[types.innermost(field.type).target or false] = true
      end
    end
    for _, struct in ipairs(structs) do
      -- Machines that pass each other a struct need it to be one type, so the first defines it.
      local name, first = names:type(struct), names.registry.definers[struct] or names
      local tag = struct.is_imported and shared_tag(struct) or is_pointed_to[struct] and name
      names.registry.definers[struct] = first
      if struct.is_imported then
        local guard, body = tag:upper(), data.record(names, struct, "struct " .. tag, ";")
        definitions[#definitions + 1] = ("#ifndef %s\n#define %s\n%s\n#endif"):format(guard, guard, body)
      elseif first == names then
        definitions[#definitions + 1] = data.record(names, struct, tag and "struct " .. tag or nil, tag and ";" or nil)
      end
      local meaning = first ~= names and not struct.is_imported and first:type(struct) or tag and "struct " .. tag
      ahead[#ahead + 1] = meaning and ("typedef %s %s;"):format(meaning, name) or nil
    end
    return table.concat(list.join({ table.concat(ahead, "\n") }, definitions), "\n\n")
  end,
}
