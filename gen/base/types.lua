-- The language's types, and which of them holds which.

local list = require("base.list")

---@class Type
---@field name string
---@field kind "int"|"float"|"bool"|"enum"|"str"|"ptr"|"array"|"record"|"null"|"void"|"error"
---@field bits integer
---@field signed boolean
---@field min integer
---@field max integer of a u64, the largest Lua integer
---@field literal boolean the type of a literal that has yet to adapt
---@field declared? Keyed[] of an enum: its members, with their places and old names
---@field members string[] of an enum
---@field numbers? integer[] of its members, unless they count from 0
---@field named? table<integer, string> the member that has each of those
---@field domain? Domain of an enum, once it has been asked for
---@field places? table<string, integer> of a struct's fields; of an enum's members, once one has been looked up
---@field pointee? string the C type that a ptr points to
---@field target? Type the struct that a ptr points to
---@field is_data? boolean an array or a struct of the spec; a struct's kind is "record"
---@field element Type of an array
---@field count integer of an array's elements
---@field length Expr the same
---@field fields Field[] of a record
---@field numbered? table<integer, Pointee> the structs of this type that scripts have named
---@field c_type? string of an extern struct, perhaps with a `const`
---@field is_imported? boolean a struct that another file declares
---@field bytes integer of an array or a struct: see `types.size`
---@field alignment integer likewise
---@field depth integer likewise: 1, and more for each level inside it
---@field span? Span

local types = {}

---@param bits integer
---@param signed boolean
---@return Type
local function integer(bits, signed)
  local magnitude = signed and bits - 1 or math.min(bits, 63)
  local max = (1 << magnitude) - 1
  local name = (signed and "i" or "u") .. bits
  return { name = name, kind = "int", bits = bits, signed = signed, min = signed and -max - 1 or 0, max = max }
end

---@param name string
---@param members string[]
---@param span? Span
---@return Type
function types.enum(name, members, span)
  local bits = #members <= 256 and 8 or #members <= 65536 and 16 or 32
  return { name = name, kind = "enum", members = members, bits = bits, span = span }
end

---An enum that keeps what was declared of its members.
---@param name string
---@param declared Keyed[]
---@param span? Span
---@param numbers? integer[] unless they count from 0
---@return Type
function types.enum_of(name, declared, span, numbers)
  local enum = types.enum(name, list.names(declared), span)
  enum.declared, enum.numbers = declared, numbers
  if numbers then
    enum.named, enum.min, enum.max = {}, numbers[1], numbers[1]
    for place, number in ipairs(numbers) do
      enum.named[number], enum.min, enum.max =
        enum.members[place], math.min(enum.min, number), math.max(enum.max, number)
    end
    local holder = types.narrowest(enum.min, enum.max)
    enum.bits, enum.signed = holder.bits, holder.signed
  end
  return enum
end

---@param enum Type
---@param place integer from 1
---@return integer number of that member
function types.number_at(enum, place)
  return enum.numbers and enum.numbers[place] or place - 1
end

---@param enum Type
---@param number integer
---@return string? member that has this number
function types.member_of(enum, number)
  return enum.named and enum.named[number] or not enum.named and enum.members[number + 1] or nil
end

-- Pointers and arrays are made once, so that equal types are the same table.
local pointers, arrays = {}, setmetatable({}, { __mode = "k" })

---@param pointee? string
---@return Type
function types.pointer(pointee)
  local name = pointee and ('ptr "%s"'):format(pointee) or "ptr"
  pointers[name] = pointers[name] or { name = name, kind = "ptr", pointee = pointee, bits = 64 }
  return pointers[name]
end

---The bytes and the alignment of a value on a 64-bit processor, where they are largest.
---@param type Type
---@return integer bytes
---@return integer alignment
function types.size(type)
  local own = (type.bits or 64) // 8
  return type.bytes or own, type.alignment or own
end

---@param element Type
---@param count integer
---@return Type
function types.array(element, count)
  arrays[element] = arrays[element] or {}
  if not arrays[element][count] then
    local bytes, alignment = types.size(element)
    local stem = types.innermost(element).name
    arrays[element][count] = {
      name = ("%s[%d]%s"):format(stem, count, element.name:sub(#stem + 1)),
      kind = "array",
      is_data = true,
      element = element,
      count = count,
      length = { tag = "const", type = types.u32, value = count },
      bytes = bytes * count,
      alignment = alignment,
      depth = (element.depth or 0) + 1,
    }
  end
  return arrays[element][count]
end

---A struct without its fields, so that they can point to it.
---@param name string
---@param span Span
---@param c_type? string
---@return Type struct
---@return Type pointer to it
function types.struct(name, span, c_type)
  local struct = { name = name, kind = "record", is_data = true, fields = {}, span = span, c_type = c_type }
  return list.fill(struct, { bytes = 0, alignment = 1, depth = 1 }),
    { name = "ptr " .. name, kind = "ptr", pointee = c_type, target = struct, bits = 64 }
end

---@param struct Type
---@param fields Field[]
function types.complete(struct, fields)
  local function padded(bytes, alignment)
    return (bytes + alignment - 1) // alignment * alignment
  end
  for _, field in ipairs(fields) do
    local bytes, alignment = types.size(field.type)
    struct.bytes, struct.alignment = padded(struct.bytes, alignment) + bytes, math.max(struct.alignment, alignment)
    struct.depth = math.max(struct.depth, (field.type.depth or 0) + 1)
  end
  struct.fields, struct.bytes = fields, padded(struct.bytes, struct.alignment)
end

---@param type Type an array or a struct
---@param place integer from 1
---@return Type type of that element or field
function types.part(type, place)
  return type.element or type.fields[place].type
end

---@param type Type
---@return Type type of what it holds in the end, if it is an array; else itself
function types.innermost(type)
  return type.kind == "array" and types.innermost(type.element) or type
end

types.i8, types.i16, types.i32, types.i64 = integer(8, true), integer(16, true), integer(32, true), integer(64, true)
types.u8, types.u16 = integer(8, false), integer(16, false)
types.u32, types.u64 = integer(32, false), integer(64, false)
types.f32 = { name = "f32", kind = "float", bits = 32 } ---@type Type
types.f64 = { name = "f64", kind = "float", bits = 64 } ---@type Type
types.bool = { name = "bool", kind = "bool", bits = 8 } ---@type Type
types.str = { name = "str", kind = "str", bits = 64 } ---@type Type
types.ptr = types.pointer()
types.result = types.enum("result", { "running", "success", "failure", "faulted" })
types.null = { name = "null", kind = "null" } ---@type Type
types.void = { name = "nothing", kind = "void" } ---@type Type
---Stands for whatever has been reported as wrong, and fits everywhere.
types.error = { name = "?", kind = "error" } ---@type Type
types.int_literal = integer(64, true)
types.int_literal.name, types.int_literal.literal = "an integer", true
types.float_literal = { name = "a fraction", kind = "float", bits = 64, literal = true } ---@type Type

---The values of `result`, by name.
types.results = { running = 0, success = 1, failure = 2, faulted = 3 }

---@type table<string, Type>
types.builtin = {}
for name in ("bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 result str ptr"):gmatch("%S+") do
  types.builtin[name] = types[name]
end

---@param type Type
---@return boolean
function types.is_number(type)
  return type.kind == "int" or type.kind == "float"
end

---Whether `wide` represents every value of the number type `narrow` exactly.
---@param wide Type
---@param narrow Type
---@return boolean
function types.holds(wide, narrow)
  if wide.kind == "float" then
    return narrow.bits <= (narrow.kind == "float" and wide.bits or wide.bits // 2)
  elseif narrow.kind == "float" then
    return false
  elseif wide.signed == narrow.signed then
    return wide.bits >= narrow.bits
  end
  return wide.signed and wide.bits > narrow.bits
end

local ARITHMETIC = { types.i32, types.u32, types.i64, types.u64, types.f32, types.f64 }

---The first type of at least 32 bits that holds both number types, if there is one.
---@param a Type
---@param b Type
---@return Type?
function types.common(a, b)
  for _, type in ipairs(ARITHMETIC) do
    if types.holds(type, a) and types.holds(type, b) then
      return type
    end
  end
  return nil
end

local NARROWEST_FIRST = { types.u8, types.i8, types.u16, types.i16, types.i32, types.u32, types.i64 }

---The narrowest integer type that holds both numbers and all between.
---@param least number
---@param most number
---@return Type
function types.narrowest(least, most)
  return list.find(NARROWEST_FIRST, function(type)
    return type.min <= least and most <= type.max
  end) or types.u64
end

---The narrowest unsigned type that counts up to `most`.
---@param most integer
---@return Type
function types.counter(most)
  return most <= 0xFF and types.u8 or most <= 0xFFFF and types.u16 or types.u32
end

---The narrowest unsigned type that has a bit for each of `count` things.
---@param count integer
---@return Type
function types.mask(count)
  return count <= 8 and types.u8 or count <= 16 and types.u16 or count <= 32 and types.u32 or types.u64
end

return types
