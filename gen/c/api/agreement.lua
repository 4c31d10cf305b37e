-- Has the C compiler check what the spec says of C's own constants and structs.

local emit = require("c.expr")
local list = require("base.list")
local text = require("c.text")
local types = require("base.types")
local value = require("base.value")

---@param names Names
---@param constant Constant
---@return string
local function of_constant(names, constant)
  local type, name = constant.type, names:extern_name(constant)
  if type.kind == "float" then
    return ("DETENT_IS_FRACTION((%s)(%s), %s)"):format(
      names:type(type),
      name,
      emit.literal(names, constant.value, type)
    )
  end
  local is_plain = type.kind == "enum" or type.kind == "bool"
  local number = is_plain and ("%d"):format(value.convert(constant.value, type, types.i64))
  return ("DETENT_IS_EQUAL(%s, %s)"):format(name, number or emit.literal(names, constant.value, type))
end

---@param names Names
---@param member string
---@param type Type
---@param is_element? boolean
---@return string
local function of_member(names, member, type, is_element)
  if type.kind == "array" then
    return ("DETENT_IS_ARRAY(%s, %d) && %s"):format(
      member,
      type.count,
      of_member(names, member .. "[0]", type.element, true)
    )
  elseif type.kind == "enum" and not is_element then
    return ("DETENT_IS_ENUM(%s, %s)"):format(member, names:type(type))
  elseif type == types.ptr or type == types.str then
    return ("DETENT_IS_POINTER(%s)"):format(member)
  end
  return ("DETENT_IS_%s(%s, %s)"):format(
    (type.is_data or type.kind == "ptr") and "A" or "LIKE",
    member,
    names:type(type)
  )
end

---@type Part
return {
  support = function(names)
    local lines = {}
    local function add(condition, claim)
      lines[#lines + 1] = ("%s(%s,\n              %s);"):format(
        names:runtime("DETENT_AGREES"),
        condition,
        text.string(claim)
      )
    end
    for _, constant in ipairs(names.registry.stubs and {} or names.plan.constants) do
      if constant.is_extern then
        add(
          of_constant(names, constant),
          ("the spec says that %s is %s"):format(constant.name, value.show(constant.value, constant.type))
        )
      end
    end
    for _, struct in ipairs(names.plan.structs) do
      for _, field in ipairs(names:is_of_c(struct) and struct.fields or {}) do
        local member = ("DETENT_MEMBER(%s, %s)"):format(names:type(struct), field.name)
        add(
          of_member(names, member, field.type),
          ("the spec says that %s.%s is %s"):format(struct.name, field.name, field.type.name)
        )
      end
    end
    return table.concat(
      list.join({ lines[1] and "/* Scripts and proofs rely on what the spec says of C's own names. */" }, lines),
      "\n"
    )
  end,
}
