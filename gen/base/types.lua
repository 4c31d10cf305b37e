-- The language's types, and which of them holds which.

local list = require("base.list")

---@class Type
---@field name string
---@field kind "int"|"float"|"bool"|"enum"|"str"|"ptr"|"null"|"void"|"error"
---@field bits integer
---@field signed boolean
---@field min integer
---@field max integer of a u64, the largest Lua integer
---@field literal boolean the type of a literal that has yet to adapt
---@field declared? Keyed[] of an enum: its members, with their places and old names
---@field members string[] of an enum; a value is an index from 0
---@field places? table<string, integer> of the members, once one has been looked up
---@field pointee? string the C type that a ptr points to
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
---@return Type
function types.enum_of(name, declared, span)
  local enum = types.enum(name, list.names(declared), span)
  enum.declared = declared
  return enum
end

---@param pointee? string
---@return Type
function types.pointer(pointee)
  return { name = pointee and ('ptr "%s"'):format(pointee) or "ptr", kind = "ptr", pointee = pointee, bits = 64 }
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
