-- Checks the enums and structs that a spec declares. Each is one type in every machine that sees it.

local limits = require("base.limits")
local list = require("base.list")
local renames = require("check.renames")
local types = require("base.types")

---@class DeclaredType
---@field type Type
---@field pointer? Type to a struct
---@field inner Ast[] the declarations of the types that its fields name
---@field is_open? boolean its fields are being checked

local datatypes = {}

---@param scope Scope
---@param node Ast
---@param what string
---@return integer? number nil once an error is reported
function datatypes.whole_number(scope, node, what)
  local checked = scope:check(node)
  if checked.type == types.error then
    return nil
  elseif checked.tag ~= "const" then
    scope:error("not-constant", node.span, "%s must be known at build time", what)
  elseif checked.type.kind ~= "int" then
    scope:error("type-mismatch", node.span, "%s is a whole number, not %s", what, checked.type.name)
  else
    return checked.value < 0 and not checked.type.signed and math.maxinteger or checked.value
  end
  return nil
end

---@param scope Scope
---@param type Type an array or a struct
---@param span Span
---@return boolean
function datatypes.is_within_limits(scope, type, span)
  if type.depth > limits.type_depth then
    scope:error("too-large", span, "arrays and structs may nest at most %d deep", limits.type_depth)
  elseif type.bytes > limits.value_bytes then
    scope
      :error("too-large", span, "an array or a struct may take at most %d MiB", limits.value_bytes >> 20)
      :help("keep large data in C, and reach it through a 'ptr' or an 'extern'")
  end
  return type.depth <= limits.type_depth and type.bytes <= limits.value_bytes
end

---The numbers of an enum's members: each is one more than the last, unless it says otherwise.
---@param scope Scope
---@param names Name[]
---@return integer[]? numbers nil if they count from 0
local function numbers_of(scope, names)
  local numbers, owners, is_plain, least, most = {}, {}, true, 0, 0
  for place, name in ipairs(names) do
    local span, number = name.value and name.value.span or name.span, (numbers[place - 1] or -1) + 1
    number = name.value and datatypes.whole_number(scope, name.value, "a member's number") or number
    least, most = math.min(least, number), math.max(most, number)
    if least < types.i32.min or most > (least < 0 and types.i32.max or types.u32.max) then
      scope:error("out-of-range", span, "the numbers of an enum must all fit in i32, or all in u32")
      return nil
    elseif owners[number] then
      scope
        :error("duplicate", span, "'%s' and '%s' are both %d", owners[number].text, name.text, number)
        :note(owners[number].span, "it is here")
        :help("give each member a number of its own; a second name for one can be a 'const'")
      return nil
    end
    numbers[place], owners[number], is_plain = number, name, is_plain and number == place - 1
  end
  return not is_plain and numbers or nil
end

---@param scope Scope
---@param node Ast
---@param declared DeclaredType
local function check_enum(scope, node, declared)
  local seen = {}
  local names = list.filter(node.names, function(name)
    return scope:declare(seen, "a member", name, name)
  end)
  local members = list.map(names, function(name)
    return { name = name.text, span = name.span, was = name.was }
  end)
  renames.check(scope.checker.report, "a member", members)
  declared.type = types.enum_of(node.name.text, members, node.name.span, numbers_of(scope, names))
end

---@param scope Scope
---@param written string
---@param span Span
---@return string? c_type without needless blanks or a closing star; nil once an error is reported
function datatypes.c_type(scope, written, span)
  if #written > limits.name_bytes or not written:find("^%s*[%a_][%w_ *]*$") then
    scope:error("bad-literal", span, "this is not the name of a C type"):help('write it as in "struct body"')
    return nil
  end
  return (written:gsub("%s+", " "):match("^ ?(.-) ?%*? ?$"))
end

---@param scope Scope
---@param node Ast
---@param declared DeclaredType
local function check_struct(scope, node, declared)
  local struct, seen = declared.type, {}
  local fields = list.map(node.params, function(param, index)
    if index > limits.fields then
      if index == limits.fields + 1 then
        scope:error("too-large", param.name.span, "a struct may have at most %d fields", limits.fields)
      end
      return nil
    end
    local field = { name = param.name.text, span = param.name.span, was = param.name.was }
    field.type = scope:resolve(param.type)
    declared.inner[#declared.inner + 1] = scope.checker.types[(param.type.target or param.type).text]
    return scope:declare(seen, "a field", param.name, field) and field or nil
  end)
  renames.check(scope.checker.report, "a field", fields)
  types.complete(struct, fields)
  struct.places = list.places(list.names(fields))
  if not datatypes.is_within_limits(scope, struct, node.name.span) then
    declared.type = types.error
  end
end

---@param checker Checker
---@param node Ast
local function mark_used(checker, node)
  if not checker.used[node] then
    checker.used[node] = true
    checker.unvisited[#checker.unvisited + 1] = node
  end
end

---@param scope Scope
---@param node Ast
---@return DeclaredType
local function declared_by(scope, node)
  local program = scope.checker.program
  if not program.declared_types[node] then
    local declared = { inner = {} }
    if node.tag == "struct" then
      local c_type = node.text and datatypes.c_type(scope, node.text, node.name.span)
      declared.type, declared.pointer = types.struct(node.name.text, node.name.span, c_type)
      declared.type.is_imported = node.span.source ~= program.main.source
    end
    program.declared_types[node] = declared
  end
  mark_used(scope.checker, node)
  return program.declared_types[node]
end

---A pointer needs no fields, so a struct may hold one to itself.
---@param scope Scope
---@param node Ast a struct
---@return Type
function datatypes.pointer_to(scope, node)
  return declared_by(scope, node).pointer --[[@as Type]]
end

---@param scope Scope
---@param node Ast an enum or a struct
---@param use Span
---@return Type
function datatypes.of(scope, node, use)
  local checker, declared = scope.checker, declared_by(scope, node)
  if declared.is_open then
    local format = node.tag == "enum" and "'%s' is defined in terms of itself" or "'%s' would hold itself"
    scope
      :error("cycle", use, format, node.name.text)
      :note(node.name.span, "it is declared here")
      :help(node.tag == "struct" and ("hold a pointer to it: ptr %s"):format(node.name.text) or nil)
    return types.error
  elseif declared.is_open == nil and checker.open_types > limits.type_depth then
    scope:error("too-large", use, "arrays and structs may nest at most %d deep", limits.type_depth)
    return types.error
  elseif declared.is_open == nil then
    -- What a file declares cannot depend on the machine that happens to use it first.
    local home = checker.is_own_type[node] and checker.top or checker.top.parent --[[@as Scope]]
    declared.is_open, checker.open_types = true, checker.open_types + 1
    (node.tag == "enum" and check_enum or check_struct)(home, node, declared)
    declared.is_open, checker.open_types = false, checker.open_types - 1
    scope:note_type(node, declared.type)
  end
  return declared.type
end

---Checks the structs that are only pointed to, and notes the types inside those that the machine uses.
---@param scope Scope
function datatypes.complete(scope)
  local checker = scope.checker
  while checker.unvisited[1] and checker.open_types == 0 do
    local node = table.remove(checker.unvisited)
    datatypes.of(scope, node, node.name.span)
    for _, inner in ipairs(checker.program.declared_types[node].inner) do
      mark_used(checker, inner)
    end
  end
end

return datatypes
