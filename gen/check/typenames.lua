-- Resolves the names of types, and lists of typed parameters.

local datatypes = require("check.datatypes")
local limits = require("base.limits")
local list = require("base.list")
local suggest = require("base.suggest")
local types = require("base.types")

local typenames = {}

local FROM_OTHER_LANGUAGES = {
  int = "i32",
  long = "i64",
  short = "i16",
  char = "u8",
  byte = "u8",
  uint = "u32",
  unsigned = "u32",
  size_t = "u32",
  float = "f32",
  double = "f64",
  boolean = "bool",
  string = "str",
}

---@param scope Scope
---@param name Name
---@return Type
local function pointer_to(scope, name)
  local node = scope.checker.types[name.text]
  if node and node.tag == "struct" then
    scope:refer(name, node.name.span)
    return datatypes.pointer_to(scope, node)
  end
  scope:error("unknown-name", name.span, "unknown struct '%s'", name.text):help(
    suggest(name.text, scope.checker.types)
      or ("declare it with 'extern struct', or write ptr \"%s\""):format(name.text)
  )
  return types.error
end

---@param scope Scope
---@param name TypeName
---@return Type type without the lengths
local function named(scope, name)
  local declared = scope.checker.types[name.text]
  if name.pointee then
    local c_type = datatypes.c_type(scope, name.pointee, name.span)
    return c_type and types.pointer(c_type) or types.error
  elseif name.target then
    return pointer_to(scope, name.target)
  elseif types.builtin[name.text] then
    return types.builtin[name.text]
  elseif declared then
    local span = name.span.source:span(name.span.from, name.lengths and name.span.from + #name.text - 1 or name.span.to)
    scope:refer({ text = name.text, span = span }, declared.name.span)
    return datatypes.of(scope, declared, span)
  end
  local unsigned, bits = name.text:match("^(u?)int(%d+)_t$")
  local ours = FROM_OTHER_LANGUAGES[name.text] or bits and (unsigned == "u" and "u" or "i") .. bits
  if ours then
    scope:error("other-notation", name.span, "'%s' is not a type here", name.text):help(("write '%s'"):format(ours))
  elseif name.text == "void" then
    scope:error("other-notation", name.span, "'void' is not a type here"):help("leave out the colon and the type")
  elseif scope.checker.program.machines[name.text] then
    scope
      :error("unknown-name", name.span, "'%s' is a machine, not a type", name.text)
      :help(("to own an instance, write 'member NAME: %s'"):format(name.text))
  else
    scope:unknown("type", name --[[@as Name]], types.builtin, scope.checker.types)
  end
  return types.error
end

---@param scope Scope
---@param name TypeName
---@return Type
function typenames.resolve(scope, name)
  local type = named(scope, name)
  for _, length in ipairs(list.reversed(name.lengths or {})) do
    local count = datatypes.whole_number(scope, length, "an array's length")
    if count and count < 1 then
      scope:error("out-of-range", length.span, "an array has at least one element")
    end
    if type == types.error or not count or count < 1 then
      return types.error
    end
    type = types.array(type, math.min(count, limits.value_bytes + 1))
    if not datatypes.is_within_limits(scope, type, name.span) then
      return types.error
    end
  end
  scope:note_type(name, type)
  return type
end

---The type of an answer or of an event's parameter, which C could not copy if it were an array.
---@param scope Scope
---@param name TypeName
---@param what? string
---@return Type
function typenames.result(scope, name, what)
  local type = typenames.resolve(scope, name)
  if type.kind == "array" then
    scope
      :error("type-mismatch", name.span, "%s cannot be an array", what or "an answer")
      :help(("put it in a struct, as in: struct block { items: %s }"):format(type.name))
    return types.error
  end
  return type
end

---@param scope Scope
---@param params? AstParam[]
---@param owner? Event|Output
---@return Parameter[]
function typenames.parameters(scope, params, owner)
  local seen = {}
  return list.map(params or {}, function(param, index)
    if index == limits.parameters + 1 then
      scope:error("too-large", param.name.span, "there may be at most %d parameters", limits.parameters)
    end
    local type = owner and typenames.result(scope, param.type, "the parameter of an event or an output")
      or typenames.resolve(scope, param.type)
    local parameter = { name = param.name.text, span = param.name.span, type = type, index = index, owner = owner }
    parameter.was = param.name.was
    scope:declare(seen, "a parameter", param.name, parameter)
    return parameter
  end)
end

return typenames
