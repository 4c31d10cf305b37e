-- With --trace: the C that adds values to a record. An array or a struct goes scalar by scalar, so nothing depends on
-- its layout, and the members of C's structs that the spec does not list are left alone.

local list = require("base.list")
local listing = require("c.listing")
local types = require("base.types")

local LOOP = [=[
for (size_t ${index} = 0; ${index} < ${count}U; ${index}++) {
  ${body}
}
]=]

local CHANGE = [=[
if (detent_put_scalar(scalars, ${differs})) {
  ${known} = ${now};
  ${put}
}
]=]

local FUNCTIONS = {
  put = "static void ${name}(detent_recorder *out, const ${type} *value) {\n  ${body}\n}\n",
  compare = "static void ${name}(detent_scalars *scalars, ${type} *known, const ${type} *now) {\n  ${body}\n}\n",
}

---@class RecordedValues
---@field names Names
---@field functions string[] for the structs that have been met, each after those that it calls
---@field named table<string, table<Type, string>>
local Values = {}
Values.__index = Values

local recorded_values = {}

---@param names Names
---@return RecordedValues
function recorded_values.new(names)
  return setmetatable({ names = names, functions = {}, named = { put = {}, compare = {} } }, Values)
end

---By their bits, a NaN equals itself and the two zeros differ.
---@param type Type of a scalar
---@param a string
---@param b string
---@return string
function recorded_values.differ(type, a, b)
  local form = type.kind == "float" and ("detent_%s_bits(%%s)"):format(type.name) or "%s"
  return form:format(a) .. " != " .. form:format(b)
end

---@param type Type
---@param code string
---@param out string the recorder
---@param is_of_c? boolean it lies in one of C's structs, where an enum may be C's own
---@return string
function Values:scalar(type, code, out, is_of_c)
  local is_enum = type.kind == "enum"
  local form = (is_enum or type.kind == "int") and (type.signed and "i" or "u") .. math.max(type.bits, 32)
    or type.kind == "float" and type.name
    or type.kind
  return ("detent_put_%s(%s, %s%s);"):format(
    form,
    out,
    is_enum and is_of_c and "(" .. self.names:type(type) .. ")" or "",
    code
  )
end

---@param type Type
---@param body fun(indices: string): string
---@param indices? string
---@param depth? integer
---@return string code that runs the body for each element, if the type is an array
function Values:each_element(type, body, indices, depth)
  if type.kind ~= "array" then
    return body(indices or "")
  end
  local index = "i" .. (depth or "")
  local inner = self:each_element(type.element, body, (indices or "") .. "[" .. index .. "]", (depth or 1) + 1)
  return self.names:snippet(LOOP, { index = index, count = type.count, body = inner })
end

---@param kind "put"|"compare"
---@param struct Type
---@param line fun(type: Type, member: string, is_of_c: boolean): string
---@return string name of the function that does this to each field
function Values:function_for(kind, struct, line)
  local names, named = self.names, self.named[kind]
  if not named[struct] then
    local body = listing.lines(struct.fields, function(field)
      return line(field.type, names:field(field, struct), names:is_of_c(struct))
    end)
    named[struct] = names:private(kind .. "_" .. struct.name, {})
    local values = { name = named[struct], type = names:type(struct), body = body }
    table.insert(self.functions, names:fill(FUNCTIONS[kind], values))
  end
  return named[struct]
end

---Statements that add a value to the open record of `out`.
---@param type Type
---@param code string
---@param is_of_c? boolean
---@return string
function Values:put(type, code, is_of_c)
  local inner = types.innermost(type)
  return self:each_element(type, function(indices)
    if not inner.is_data then
      return self:scalar(inner, code .. indices, "out", is_of_c)
    end
    local name = self:function_for("put", inner, function(own, member, has_c_types)
      return self:put(own, "value->" .. member, has_c_types)
    end)
    return ("%s(out, &%s);"):format(name, code .. indices)
  end)
end

---Statements that tell `scalars` in which ones an array or a struct differs from a copy, and update that copy.
---@param type Type
---@param known string
---@param now string
---@param is_of_c? boolean
---@return string
function Values:compare(type, known, now, is_of_c)
  local inner = types.innermost(type)
  return self:each_element(type, function(indices)
    local places = { known = known .. indices, now = now .. indices }
    if not inner.is_data then
      local differs = recorded_values.differ(inner, places.now, places.known)
      local put = self:scalar(inner, places.known, "scalars->recorder", is_of_c)
      return self.names:snippet(CHANGE, list.with(places, { differs = differs, put = put }))
    end
    local name = self:function_for("compare", inner, function(own, member, has_c_types)
      return self:compare(own, "known->" .. member, "now->" .. member, has_c_types)
    end)
    return ("%s(scalars, &%s, &%s);"):format(name, places.known, places.now)
  end)
end

return recorded_values
