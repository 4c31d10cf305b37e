-- Types the expressions that make arrays and structs, and those that pick their parts.

local conversions = require("check.conversions")
local datatypes = require("check.datatypes")
local expr = require("base.expr")
local list = require("base.list")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

local new = expr.new

local aggregates = {}

---@param scope Scope
---@param struct Type
---@param name Name
---@return integer? place
local function find_field(scope, struct, name)
  scope:complete_types()
  local place = struct.places and struct.places[name.text]
  if place then
    scope:refer(name, struct.fields[place].span)
  elseif struct.places then
    scope:unknown(("field of '%s',"):format(struct.name), name, struct.places)
  end
  return place
end

---@param scope Scope
---@param node Ast
---@return Expr
function aggregates.member(scope, node)
  local outer = scope:check(node.value)
  local struct = outer.type.target or outer.type
  if struct == types.error then
    return outer
  elseif struct.kind ~= "record" then
    local fix = struct.kind == "ptr" and "declare its members with 'extern struct', and point to that: 'ptr NAME'"
      or struct.kind == "array" and ("its length is len(%s)"):format(text.of(node.value))
    scope:error("type-mismatch", node.member.span, "%s has no members", struct.name):help(fix or nil)
    return expr.ERROR
  end
  local place = find_field(scope, struct, node.member)
  local field = place and struct.fields[place]
  if not field or field.type == types.error then
    return expr.ERROR
  elseif outer.tag == "const" and outer.type.target and not (scope.spellings and outer.value) then
    scope:error("out-of-range", node.value.span, "this pointer is always null")
    return expr.ERROR
  elseif outer.tag == "const" and not outer.type.target then
    return new.const(field.type, outer.value[place])
  elseif outer.type.target then
    outer = conversions.checked(scope, outer, outer.type, node.span)
  end
  return new.member(field.type, { outer }, field)
end

---@param scope Scope of a script
---@param node Ast such as `frame[1]`
---@return Expr pointer
local function numbered_struct(scope, node)
  local pointer = datatypes.pointer_to(scope, scope.checker.types[node.value.name.text])
  local number = scope:check(node.index, types.u32)
  scope:complete_types()
  if number.tag ~= "const" then
    scope:error("not-constant", node.index.span, "the number of a struct must be known at build time")
  end
  local is_known = number.tag == "const" and number.type ~= types.error
  if not is_known then
    return expr.ERROR
  end
  -- Constants are compared as they are checked, so each struct is one table.
  local struct = pointer.target --[[@as Type]]
  struct.numbered = struct.numbered or {}
  struct.numbered[number.value] = struct.numbered[number.value]
    or { type = struct, number = number.value, value = value.blank(struct) }
  return new.const(pointer, struct.numbered[number.value])
end

---@param scope Scope
---@param node Ast
---@return Expr
function aggregates.element(scope, node)
  if node.value.tag == "name" and scope:numbers_structs(node.value.name) then
    return numbered_struct(scope, node)
  end
  local array, index = scope:check(node.value), conversions.settle(scope:check(node.index))
  local type = array.type
  if type == types.error or index.type == types.error then
    return expr.ERROR
  elseif type.kind ~= "array" then
    local fix = type == types.bool and "a row's condition is written 'if CONDITION'" or nil
    scope:error("type-mismatch", node.value.span, "%s is not an array", type.name):help(fix)
    return expr.ERROR
  elseif index.type.kind ~= "int" then
    scope
      :error("type-mismatch", node.index.span, "an index is an integer, not %s", index.type.name)
      :help(("convert it: i32(%s)"):format(text.of(node.index)))
    return expr.ERROR
  elseif index.tag ~= "const" then
    index = conversions.checked(scope, index, type, node.index.span)
  elseif index.value < 0 or index.value >= type.count then
    scope
      :error("out-of-range", node.index.span, "%s has no element %s", type.name, value.show(index.value, index.type))
      :help(("its elements are numbered from 0 to %d"):format(type.count - 1))
    return expr.ERROR
  elseif array.tag == "const" then
    return new.const(type.element, array.value[index.value + 1])
  end
  return new.element(type.element, { array, index })
end

---@param type Type
---@param places integer[] in the order written
---@param operands Expr[] one for each
---@return Expr
local function made_of(type, places, operands)
  local default, is_constant, is_given = value.zero(type), true, list.places(places)
  local parts = table.move(default --[[@as any[] ]], 1, #default, 1, {})
  for index, operand in ipairs(operands) do
    if operand.type == types.error then
      return operand
    end
    parts[places[index]], is_constant = operand.value, is_constant and operand.tag == "const"
  end
  if is_constant then
    return new.const(type, parts)
  end
  for place = 1, value.is_zero(default, type) and 0 or #default do
    local own = types.part(type, place)
    if not (is_given[place] or value.is_zero(parts[place], own)) then
      places[#places + 1], operands[#operands + 1] = place, new.const(own, parts[place])
    end
  end
  return new.record(type, operands, type.fields and list.look_up(places, type.fields))
end

---@param scope Scope
---@param node Ast elements in brackets
---@param type Type that is wanted
---@return Expr
function aggregates.array(scope, node, type)
  if type == types.error then
    return expr.ERROR
  elseif type.kind ~= "array" then
    scope:error("type-mismatch", node.span, "expected %s, found an array", type.name)
    return expr.ERROR
  elseif #node.args > type.count then
    scope:error(
      "argument-count",
      node.args[type.count + 1].span,
      "%s has no room for %d elements",
      type.name,
      #node.args
    )
    return expr.ERROR
  end
  local places = {}
  local operands = list.map(node.args, function(element, place)
    places[place] = place
    return scope:check(element, type.element)
  end)
  return made_of(type, places, operands)
end

---@param scope Scope
---@param node Ast a call of the struct's name
---@param struct Type
---@return Expr
function aggregates.struct(scope, node, struct)
  local places, seen, args = {}, {}, node.args
  local is_named = not args[1] or args[1].tag == "named"
  local odd = list.find(args, function(arg)
    return (arg.tag == "named") ~= is_named
  end)
  if odd then
    scope:error("syntax", odd.span, "name all of these fields, or none")
    return expr.ERROR
  elseif not is_named and #args ~= #struct.fields then
    scope
      :error("argument-count", node.name.span, "'%s' has %d fields, not %d", struct.name, #struct.fields, #args)
      :help(("to give only some, name them: %s(%s = ...)"):format(struct.name, struct.fields[1].name))
    return expr.ERROR
  end
  local operands = list.map(args, function(arg, index)
    local place = not is_named and index or find_field(scope, struct, arg.name)
    if not place or is_named and not scope:declare(seen, "a value for a field", arg.name, arg.name) then
      return expr.ERROR
    end
    places[index] = place
    return scope:check(is_named and arg.value or arg, struct.fields[place].type)
  end)
  return list.index(operands, expr.ERROR) and expr.ERROR or made_of(struct, places, operands)
end

return aggregates
