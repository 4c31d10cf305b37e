-- The part of `Names` that spells types, their members and declarations.

local list = require("base.list")
local types = require("base.types")
local union = require("base.union")

---@class Names
local Names = {}

---Whether a struct is declared by the user's headers.
---@param struct Type
---@return boolean
function Names:is_of_c(struct)
  return struct.c_type ~= nil and not self.registry.stubs
end

---@param type Type an enum
---@param index integer a member's number
---@return string
function Names:enum_member(type, index)
  local member = types.member_of(type, index)
  if not member or type.name == "" then
    return tostring(index)
  elseif type.name == "result" then
    return "DETENT_" .. member:upper()
  elseif not type.span then
    return self:declared("AUTH_%s", "authority", self.plan.authorities[index + 1], true)
  end
  local subject = self:once("members of " .. type.name, index, function()
    type.places = type.places or list.places(type.members)
    return { name = type.name .. "." .. member, span = type.declared[type.places[member]].span }
  end)
  return self:declared("%s", "enum member", subject --[[@as Named]], true)
end

---@type table<string, fun(self: Names, type: Type): string>
local TYPES = union.cases("type", {
  int = function(_, type)
    return ("%sint%d_t"):format(type.signed and "" or "u", type.bits)
  end,
  float = function(_, type)
    return type.bits == 32 and "float" or "double"
  end,
  enum = function(self, type)
    return type.name == "result" and "detent_result"
      or type.span and self:declared("%s_t", "enum", type --[[@as Named]])
      or ("uint%d_t"):format(type.bits)
  end,
  ptr = function(self, type)
    return (not self.registry.stubs and type.pointee or type.target and self:type(type.target) or "void") .. " *"
  end,
  record = function(self, type)
    if not self:is_of_c(type) then
      return self:declared("%s_t", "struct", type --[[@as Named]])
    end
    local bare = (" " .. type.c_type .. " "):gsub(" const ", " "):gsub(" volatile ", " "):match("^ *(.-) *$")
    return bare:find("^[%w_]+$") and self:extern_name({ name = bare, span = type.span }) or bare
  end,
  array = function(self, type)
    return (self:declaration(type, ""):gsub(" %[", "["))
  end,
})
local SIMPLE_TYPES = { bool = "bool", str = "const char *", void = "void", null = "void *" }

---@param type Type
---@return string
function Names:type(type)
  local own = type.public_name and self:public(type.public_name)
    or type.private_name and self:private(type.private_name, type)
  if type.kind == "ptr" and (own or type.element) then
    return ("const %s *"):format(own or self:type(type.element))
  end
  return type.native or own or SIMPLE_TYPES[type.kind] or TYPES[type.kind](self, type)
end

---@param type Type
---@param name string
---@param is_constant? boolean
---@return string
function Names:declaration(type, name, is_constant)
  if type.kind == "array" then
    return self:declaration(type.element, ("%s[%d]"):format(name, type.length.value), is_constant)
  end
  local spelt, qualifier = self:type(type), is_constant and "const " or ""
  return spelt:sub(-1) == "*" and spelt .. qualifier .. name or qualifier .. spelt .. " " .. name
end

---An array is passed as its address, and is only to be read.
---@param type Type
---@param name string
---@return string
function Names:passed(type, name)
  return self:declaration(type, name, type.is_data and type.kind == "array")
end

return Names
