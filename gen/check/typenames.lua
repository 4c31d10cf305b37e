-- Resolves the names of types, and lists of typed parameters.

local limits = require("base.limits")
local list = require("base.list")
local renames = require("check.renames")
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

---An enum is one type in every machine that sees it.
---@param scope Scope
---@param node Ast
---@return Type
function typenames.enum(scope, node)
  local known = scope.checker.program.enum_types
  if not known[node] then
    local members, seen = {}, {}
    for _, name in ipairs(node.names) do
      if scope:declare(seen, "a member", name, name) then
        table.insert(members, { name = name.text, span = name.span, was = name.was })
      end
    end
    renames.check(scope.checker.report, "a member", members)
    known[node] = types.enum_of(node.name.text, members, node.name.span)
  end
  scope.checker.used[node] = true
  return known[node]
end

---@param scope Scope
---@param name TypeName
---@return Type
function typenames.resolve(scope, name)
  local enum = scope.checker.enums[name.text]
  if name.pointee and (#name.pointee > limits.name_bytes or not name.pointee:find("^%s*[%a_][%w_ *]*$")) then
    scope:error("bad-literal", name.span, "this is not the name of a C type"):help('write it as in ptr "struct body"')
    return types.error
  elseif name.pointee then
    return types.pointer((name.pointee:gsub("%s+", " "):match("^ ?(.-) ?%*? ?$")))
  elseif types.builtin[name.text] then
    return types.builtin[name.text]
  elseif enum then
    scope:refer(name --[[@as Name]], enum.name.span)
    return typenames.enum(scope, enum)
  end
  local unsigned, bits = name.text:match("^(u?)int(%d+)_t$")
  local ours = FROM_OTHER_LANGUAGES[name.text] or bits and (unsigned == "u" and "u" or "i") .. bits
  if ours then
    scope:error("other-notation", name.span, "'%s' is not a type here", name.text):help(("write '%s'"):format(ours))
  elseif name.text == "void" then
    scope:error("other-notation", name.span, "'void' is not a type here"):help("leave out the colon and the type")
  else
    scope:unknown("type", name --[[@as Name]], types.builtin, scope.checker.enums)
  end
  return types.error
end

---@param scope Scope
---@param params? AstParam[]
---@param owner? Event
---@return Parameter[]
function typenames.parameters(scope, params, owner)
  local seen = {}
  return list.map(params or {}, function(param, index)
    if index == limits.parameters + 1 then
      scope:error("too-large", param.name.span, "there may be at most %d parameters", limits.parameters)
    end
    local type = typenames.resolve(scope, param.type)
    local parameter = { name = param.name.text, span = param.name.span, type = type, index = index, owner = owner }
    parameter.was = param.name.was
    scope:declare(seen, "a parameter", param.name, parameter)
    return parameter
  end)
end

return typenames
