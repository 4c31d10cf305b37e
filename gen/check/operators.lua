-- Types the operators, given their checked operands.

local conversions = require("check.conversions")
local expr = require("base.expr")
local list = require("base.list")
local types = require("base.types")
local value = require("base.value")

local operators = {}

local BITWISE = list.words("& | ^")
local SHIFTS = list.words("<< >>")

---@param node Expr
---@return Expr
local function widened(node)
  return node.type.literal and node or expr.cast(node, types.common(node.type, node.type) --[[@as Type]])
end

---@param scope Scope
---@param op string
---@param operand Expr
---@param span Span
---@return Expr
function operators.unary(scope, op, operand, span)
  if operand.type == types.error then
    return operand
  elseif operand.type.kind == "int" or operand.type.kind == "float" and op ~= "~" then
    return op == "+" and operand or expr.unary(op --[[@as "-"|"~"]], widened(operand))
  end
  scope:error("bad-operands", span, "'%s' does not apply to %s", op, operand.type.name)
  return expr.ERROR
end

---Brings two values to one type.
---@param left Expr
---@param right Expr
---@param is_mask? boolean
---@return Expr? left
---@return Expr right
local function meet(left, right, is_mask)
  local type
  if types.is_number(left.type) and types.is_number(right.type) then
    type = conversions.meeting_type(left, right, is_mask)
  elseif conversions.are_alike(left.type, right.type) then
    if left.type.name == right.type.name then
      return left, right
    end
    type = left.type == types.null and right.type or right.type == types.null and left.type or types.ptr
  end
  return type and expr.cast(left, type), type and expr.cast(right, type) or right
end

---@param op string
---@param type Type
---@return boolean
local function applies_to(op, type)
  if op == "==" or op == "!=" then
    return true
  elseif BITWISE[op] then
    return type.kind == "int" or type.kind == "bool"
  elseif op == "%" or SHIFTS[op] then
    return type.kind == "int"
  end
  return types.is_number(type)
end

---@param scope Scope
---@param op string
---@param left Expr
---@param right Expr
---@param span Span
---@return Expr
function operators.binary(scope, op, left, right, span)
  if left.type == types.error or right.type == types.error then
    return expr.ERROR
  end
  local is_defined = applies_to(op, left.type) and applies_to(op, right.type)
  if is_defined and SHIFTS[op] then
    local type = left.type.literal and conversions.meeting_type(left, right)
    return expr.binary(op, type and expr.cast(left, type) or widened(left), conversions.settle(right))
  end
  local a, b = meet(left, right, BITWISE[op])
  if not (is_defined and a) then
    local problem =
      scope:error("bad-operands", span, "'%s' does not apply to %s and %s", op, left.type.name, right.type.name)
    if is_defined and types.is_number(left.type) and types.is_number(right.type) then
      problem:help("no type holds both without loss; convert one side with a cast")
    elseif left.type == right.type and expr.COMPARISONS[op] then
      problem:help(("%s has no ordering, only '==' and '!='"):format(left.type.name))
    elseif BITWISE[op] and right.type == types.bool then
      problem:help("as in C, a comparison binds more tightly; write (a & b) != 0")
    end
    return expr.ERROR
  elseif value.divides(op, a.type) and right.type.literal and right.value == 0 and left.tag == "const" then
    scope:error("division-by-zero", span, "this constant divides by zero")
    return expr.ERROR
  elseif a.type.literal and value.divides(op, a.type) and b.value == 0 then
    a, b = conversions.settle(a), conversions.settle(b)
  end
  return expr.binary(op, a, b)
end

---@param scope Scope
---@param condition Expr
---@param yes Expr
---@param no Expr
---@param span Span
---@return Expr
function operators.choice(scope, condition, yes, no, span)
  if condition.type == types.error or yes.type == types.error or no.type == types.error then
    return expr.ERROR
  elseif yes.type.literal and no.type.literal and condition.tag ~= "const" then
    yes = conversions.settle(yes)
    no = no.type.kind == "float" and conversions.settle(no) or no
  end
  local a, b = meet(yes, no)
  if not a or a.type == types.null then
    scope:error("bad-operands", span, "the two sides of ':' are %s and %s", yes.type.name, no.type.name)
    return expr.ERROR
  end
  return expr.choice(condition, a, b)
end

return operators
