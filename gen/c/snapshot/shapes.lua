-- What a snapshot makes of a value of each type.

local list = require("base.list")
local types = require("base.types")

local shapes = {}

shapes.MARK, shapes.GROUP = 5, 9 -- the bytes of a bare record, and of an empty group

---One struct may stand in another many times over, so each type is worked out once.
---@generic T
---@param work_out fun(type: Type): T
---@return fun(type: Type): T
local function remembered(work_out)
  local known = setmetatable({}, { __mode = "k" })
  return function(type)
    if known[type] == nil then
      known[type] = work_out(type)
    end
    return known[type]
  end
end

---@param type Type
---@return boolean
function shapes.is_pointer(type)
  return type.kind == "ptr" or type.kind == "str"
end

---@param struct Type
---@return Field[]
function shapes.saved_fields(struct)
  return list.filter(struct.fields, function(field)
    return shapes.is_saved(field.type)
  end)
end

---Whether it holds anything but pointers.
---@type fun(type: Type): boolean
shapes.is_saved = remembered(function(type)
  local inner = types.innermost(type)
  return not shapes.is_pointer(inner) and not (inner.is_data and not shapes.saved_fields(inner)[1])
end)

---Whether `load` keeps some of it: a pointer, or what the spec leaves out of one of C's structs.
---@type fun(type: Type): boolean
shapes.is_partly_kept = remembered(function(type)
  local inner = types.innermost(type)
  return shapes.is_pointer(inner)
    or inner.c_type ~= nil
    or list.find(inner.is_data and inner.fields or {}, function(field)
        return shapes.is_partly_kept(field.type)
      end)
      ~= nil
end)

---Whether detent_data.h saves it, and not the table of plain fields.
---@param type Type
---@return boolean
function shapes.is_data(type)
  return type.is_data or type.numbers ~= nil
end

local KINDS = { float = "FLOAT", bool = "BOOL", enum = "NAME" }

---@param type Type no array or struct
---@return string kind the end of its DETENT_SAVED_ constant
function shapes.kind(type)
  return KINDS[type.kind] or type.signed and "SIGNED" or "UNSIGNED"
end

---The bytes of its record.
---@type fun(type: Type): integer
shapes.size = remembered(function(type)
  if not type.is_data then
    return shapes.MARK + (type.kind == "enum" and 4 or type.bits // 8)
  end
  local size = type.element and type.count * (shapes.size(type.element) - shapes.MARK) or 0
  for _, field in ipairs(type.element and {} or shapes.saved_fields(type)) do
    size = size + shapes.size(field.type)
  end
  return shapes.GROUP + 1 + size
end)

return shapes
