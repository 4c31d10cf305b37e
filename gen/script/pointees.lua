-- The structs that a script makes for pointers to point at. The machine can change them, so each use of a literal
-- gets a copy. A numbered one, such as `frame[1]`, is the same struct wherever the script names it.

local expr = require("base.expr")
local types = require("base.types")
local value = require("base.value")

---@alias NumberedStructs table<string, Pointee> by `pointees.key`

local pointees = {}

---@param struct Pointee a numbered one
---@return string
function pointees.key(struct)
  return ("%s[%d]"):format(struct.type.name, struct.number)
end

---@param structs NumberedStructs gains it, zeroed, if this is its first use
---@param named Pointee
---@return Pointee
function pointees.numbered(structs, named)
  local key = pointees.key(named)
  structs[key] = structs[key] or { type = named.type, number = named.number, value = value.blank(named.type) }
  return structs[key]
end

---@param condition Expr
---@return Pointee[] structs the numbered ones that it names
function pointees.named_in(condition)
  local found = {}
  expr.each(condition, function(node)
    pointees.mapped(node.tag == "const" and node.value, node.type, function(struct)
      found[#found + 1] = struct.number and struct or nil
      return struct
    end)
  end)
  return found
end

---@type table<Type, boolean>
local pointing = setmetatable({}, { __mode = "k" })

---@param type Type
---@return boolean
local function holds_pointer(type)
  local inner = types.innermost(type)
  if pointing[inner] == nil then
    pointing[inner] = inner.kind == "ptr"
    for _, field in ipairs(inner.fields or {}) do
      pointing[inner] = pointing[inner] or holds_pointer(field.type)
    end
  end
  return pointing[inner]
end

---A value in which each pointer to a struct is replaced.
---@param held any
---@param type Type
---@param replace fun(struct: Pointee): Pointee
---@return any
function pointees.mapped(held, type, replace)
  if not (held and holds_pointer(type)) or math.type(held) then
    return held
  elseif type.kind == "ptr" then
    return replace(held)
  end
  local parts = {}
  for place = 1, #held do
    parts[place] = pointees.mapped(held[place], types.part(type, place), replace)
  end
  return parts
end

---A value of the script, as the machine gets it.
---@param held any
---@param type Type
---@param structs NumberedStructs
---@return any
function pointees.made(held, type, structs)
  return pointees.mapped(held, type, function(struct)
    return struct.number and pointees.numbered(structs, struct)
      or { type = struct.type, value = pointees.made(struct.value, struct.type, structs) }
  end)
end

---A value with copies of all that it points to. Pointers to one struct still share one.
---@param held any
---@param type Type
---@param copies table<Pointee, Pointee>
---@return any
function pointees.copied(held, type, copies)
  -- A list of structs may be longer than Lua's stack is deep.
  local unfilled = {}
  local function copy(struct)
    if not copies[struct] then
      copies[struct] = { type = struct.type, number = struct.number, value = struct.value }
      table.insert(unfilled, copies[struct])
    end
    return copies[struct]
  end
  held = pointees.mapped(held, type, copy)
  for _, struct in ipairs(unfilled) do
    struct.value = pointees.mapped(struct.value, struct.type, copy)
  end
  return held
end

---A value with one part replaced. A null pointer on the way gets a struct to point at.
---@param held any
---@param type Type
---@param path Path
---@param part any
---@param depth? integer
---@return any
function pointees.with_part(held, type, path, part, depth)
  local step, deeper = path[depth or 1], (depth or 1) + 1
  if not step then
    return part
  elseif step == 0 then
    held = held and not math.type(held) and held or { type = type.target, value = value.blank(type.target) }
    held.value = pointees.with_part(held.value, type.target, path, part, deeper)
    return held
  end
  local parts = table.move(held, 1, #held, 1, {})
  if not math.type(step) then
    return table.move(part, 1, step.count, step.first, parts)
  end
  ---@cast step integer
  parts[step] = pointees.with_part(held[step], types.part(type, step), path, part, deeper)
  return parts
end

return pointees
