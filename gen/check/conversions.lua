-- How values change type: literals adapt, operands widen, and what is stored must fit.

local domain = require("base.domain")
local expr = require("base.expr")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")

local conversions = {}

local INTEGERS = { types.i32, types.u32, types.i64, types.u64 }

---The type that a literal takes beside an operand of the number type `other`.
---@param literal Expr
---@param other Type
---@param is_mask? boolean in a bit operation, where `~1` suits an unsigned operand too
---@return Type?
local function adapted(literal, other, is_mask)
  if literal.type.kind == "float" or other.kind == "float" then
    return types.common(other, types.f32)
  end
  for _, type in ipairs(INTEGERS) do
    local number = is_mask and literal.value < 0 and not type.signed and ~literal.value or literal.value
    if types.holds(type, other) and value.fits(number, literal.type, type) then
      return type
    end
  end
  return nil
end

---Gives a literal that nothing else types its own type.
---@param node Expr
---@return Expr
function conversions.settle(node)
  if not node.type.literal then
    return node
  end
  local is_exact = node.type.kind == "int" or value.wrap(node.value, types.f32) == node.value
  return expr.cast(node, is_exact and adapted(node, types.u8) or types.f64)
end

---The type in which two numbers meet, if there is one.
---@param a Expr
---@param b Expr
---@param is_mask? boolean
---@return Type?
function conversions.meeting_type(a, b, is_mask)
  if a.type.literal and b.type.literal then
    return a.type.kind == "float" and a.type or b.type
  elseif a.type.literal or b.type.literal then
    return adapted(a.type.literal and a or b, a.type.literal and b.type or a.type, is_mask)
  end
  return types.common(a.type, b.type)
end

---Whether values of two types that are not numbers can be compared, or stored one in the other.
---@param a Type
---@param b Type
---@return boolean
function conversions.are_alike(a, b)
  if a.kind == "null" or b.kind == "null" then
    local other = a.kind == "null" and b or a
    return other.kind == "ptr" or other.kind == "str" or other.kind == "null"
  elseif a.kind == "ptr" and b.kind == "ptr" then
    return a == types.ptr or b == types.ptr or (a.pointee or a) == (b.pointee or b)
  end
  return a == b and a.kind ~= "void"
end

---The first variable, call or cast in a number whose type does not fit `type`.
---@param node Expr
---@param type Type
---@return Expr?
local function misfit(node, type)
  local operands = node.operands
  local is_bounded = node.low and type.kind == "int" and node.low >= type.min and node.high <= type.max
  if node.tag == "const" or is_bounded then
    return nil
  elseif node.tag == "built_in" and node.op ~= "seconds" and node.op ~= "random" then
    return misfit(operands[1], type)
      or operands[2] and misfit(operands[2], type)
      or operands[3] and misfit(operands[3], type)
  elseif node.tag == "choice" then
    return misfit(operands[2], type) or misfit(operands[3], type)
  elseif node.tag == "binary" and node.op ~= "<<" and node.op ~= ">>" then
    return misfit(operands[1], type) or misfit(operands[2], type)
  elseif node.tag == "binary" or node.tag == "unary" or node.tag == "cast" and not node.explicit then
    return misfit(operands[1], type)
  end
  local fits = types.holds(type, node.type) or type.kind == "float" and node.type.kind == "int"
  return not fits and node or nil
end

---@param scope Scope
---@param node Expr
---@param type Type
---@param span Span
---@param wraps? boolean
---@return boolean
local function constant_fits(scope, node, type, span, wraps)
  if type.kind == "int" and node.type.kind == "int" and value.fits(node.value, node.type, type) then
    return true
  end
  local shown = value.show(node.value, node.type)
  if type.kind == "int" and node.type.kind == "float" then
    scope
      :error("needs-cast", span, "%s is a fraction, and %s is not", shown, type.name)
      :help(("write a whole number, or cut it off with %s(...)"):format(type.name))
    return false
  elseif type.kind == "int" then
    local wrapped = value.show(value.wrap(node.value, type), type)
    local fix = ("to mean %s, write %s(%s)"):format(wrapped, type.name, shown)
    scope:error(wraps and "constant-wraps" or "out-of-range", span, "%s does not fit in %s", shown, type.name):help(fix)
  elseif node.type.literal and math.abs(value.convert(node.value, node.type, type)) == math.huge then
    scope:error("out-of-range", span, "%s does not fit in %s", shown, type.name)
  end
  return true
end

---Converts a value that is stored or passed as `type`.
---@param scope Scope
---@param node Expr
---@param type Type
---@param span Span
---@param wraps? boolean in an assignment, which lets a constant wrap
---@return Expr
function conversions.store(scope, node, type, span, wraps)
  if node.type == types.error or type == types.error then
    return expr.ERROR
  elseif types.is_number(node.type) and types.is_number(type) then
    local culprit = misfit(node, type)
    if node.tag == "const" and not constant_fits(scope, node, type, span, wraps) then
      return expr.ERROR
    elseif culprit then
      local subject = culprit.var
        or culprit.param
        or culprit.callee
        or culprit.variable
        or culprit.field
        or culprit.subroutine
        or culprit.inner
        or culprit.tunable
      local what = subject and ("'%s'"):format(subject.name) or culprit.tag == "elapsed" and "'elapsed'" or "this value"
      scope
        :error("needs-cast", span, "%s is %s, which may not fit in %s", what, culprit.type.name, type.name)
        :help(("convert it with %s(...)"):format(type.name))
    end
    return expr.cast(node, type)
  elseif scope.spellings and node.tag == "const" and type.target == node.type then
    -- Only a script can make something to point at.
    return expr.new.const(type, { type = node.type, value = node.value })
  elseif conversions.are_alike(node.type, type) then
    return node.type.name == type.name and node or expr.cast(node, type)
  end
  local is_test = type == types.bool and types.is_number(node.type)
  scope
    :error("type-mismatch", span, "expected %s, found %s", is_test and "a condition" or type.name, node.type.name)
    :help(is_test and "a number is not a condition; compare it, as in 'x != 0'" or nil)
  return expr.ERROR
end

---An index, a pointer or a number, which is a fault unless it suits `against`.
---@param scope Scope
---@param node Expr
---@param against Type an array, the pointer's own type, or an enum
---@param span Span
---@return Expr
function conversions.checked(scope, node, against, span)
  local checked =
    expr.new.checked(node.type, { node }, against.count and "index" or against.target and "null" or "cast")
  checked.allowed = against.count and { { low = 0, high = against.count - 1 } }
    or against.members and domain.of_enum(against)
  checked.against, checked.site, scope.checker.machine.has_checks = against, { span = span }, true
  return checked
end

---An index into an array, or among the instances of a member.
---@param scope Scope
---@param node Ast
---@param against { name: string, count: integer }
---@return Expr
function conversions.index(scope, node, against)
  local index = conversions.settle(scope:check(node))
  if index.type == types.error then
    return expr.ERROR
  elseif index.type.kind ~= "int" then
    scope
      :error("type-mismatch", node.span, "an index is an integer, not %s", index.type.name)
      :help(("convert it: i32(%s)"):format(text.of(node)))
    return expr.ERROR
  elseif index.tag ~= "const" then
    return conversions.checked(scope, index, against --[[@as Type]], node.span)
  elseif index.value < 0 or index.value >= against.count then
    scope
      :error("out-of-range", node.span, "%s has no element %s", against.name, value.show(index.value, index.type))
      :help(("its elements are numbered from 0 to %d"):format(against.count - 1))
    return expr.ERROR
  end
  return index
end

---@param scope Scope
---@param member Member
---@param node Ast
---@return Expr
function conversions.instance_number(scope, member, node)
  if not member.is_array then
    scope
      :error("type-mismatch", node.span, "'%s' is one machine, not an array", member.name)
      :help("leave out the index")
    return expr.ERROR
  end
  return conversions.index(scope, node, { name = ("%s[%d]"):format(member.name, member.count), count = member.count })
end

---Any integer, taken as a number of clock units.
---@param scope Scope
---@param node Expr
---@param span Span
---@return Expr
function conversions.duration(scope, node, span)
  if node.tag == "const" or node.type.kind ~= "int" or types.holds(types.u32, node.type) then
    return conversions.store(scope, node, types.u32, span)
  end
  return expr.new.duration(types.u32, { node })
end

---@param scope Scope
---@param node Expr an integer
---@param enum Type
---@param span Span
---@return Expr
local function as_member(scope, node, enum, span)
  if node.tag ~= "const" then
    return expr.cast(conversions.checked(scope, node, enum, span), enum, true)
  elseif value.fits(node.value, node.type, types.i64) and types.member_of(enum, node.value) then
    return expr.new.const(enum, node.value)
  end
  scope:error("out-of-range", span, "no member of '%s' is %s", enum.name, value.show(node.value, node.type))
  return expr.ERROR
end

---An explicit cast.
---@param scope Scope
---@param node Expr
---@param type Type
---@param span Span
---@return Expr
function conversions.cast(scope, node, type, span)
  local from = node.type
  local is_scalar = types.is_number(from) or from == types.bool
  if from == types.error or type == types.error then
    return expr.ERROR
  elseif is_scalar and (types.is_number(type) or type == types.bool) or from.kind == "enum" and type.kind == "int" then
    return expr.cast(node, type, true)
  elseif scope.spellings and node.tag == "const" and from.kind == "int" and type == types.ptr then
    -- Only a script can make up an address.
    return expr.new.const(type, node.value ~= 0 and node.value)
  elseif from.kind == "int" and type.kind == "enum" and type ~= types.result then
    return as_member(scope, node, type, span)
  elseif conversions.are_alike(from, type) then
    return expr.cast(node, type)
  end
  scope:error("type-mismatch", span, "%s cannot be converted to %s", from.name, type.name)
  return expr.ERROR
end

return conversions
