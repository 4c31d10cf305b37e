-- Typed values, and the conversions between them. A value that may be `undefined` or NaN comes with a condition that
-- says whether it is there.

local build = require("import.build")
local refuse = require("import.code.refusal").refuse

---@class Operand
---@field type? CodeType absent for `undefined` itself, and while an open slot has none
---@field node Ast
---@field present? Ast absent if it always is
---@field is_nan? Ast whether it is missing as NaN, not as `undefined`; absent if it never is
---@field slot? Slot an open one, if the value is just that
---@field label? string a name for a parameter that takes it

local DESCRIPTIONS = { int = "a whole number", float = "a fraction", bool = "a boolean", str = "a string" }
local ZEROS = { int = 0, float = 0.0, bool = false, str = "" }

local operands = {}

---@param type CodeType
---@param span Span
---@return Ast
function operands.zero(type, span)
  return build.literal(ZEROS[type], span)
end

---Tells an open slot what a use takes it for.
---@param operand Operand
---@param type CodeType|nil
---@param context CodeContext
function operands.hint(operand, type, context)
  if operand.slot then
    context.slots:widen(operand.slot, type)
    operand.type = operand.slot.type
  end
end

---@param context CodeContext
---@param what string that C and ECMAScript do
function operands.need_known_dialect(context, what)
  if not (context.dialect.is_c or context.dialect.is_ecmascript) then
    refuse("in this data model, %s is not understood", what)
  end
end

---@param operand Operand
---@param context CodeContext
---@return Ast
function operands.truth(operand, context)
  local node, type = operand.node, operand.type
  if operand.slot then
    context.slots:set(operand.slot, "is_tested", true)
  end
  if type == "str" then
    refuse("a string is no condition")
  elseif type and type ~= "bool" then
    operands.need_known_dialect(context, "a number as a condition")
  end
  local zero = build.literal(0, node.span)
  if type == "float" and context.dialect.is_ecmascript then
    -- NaN is false.
    node = build.binary("or", build.binary("<", node, zero), build.binary(">", node, zero))
  elseif type ~= "bool" then
    node = build.binary("!=", node, zero)
  end
  return build.both(operand.present, node) --[[@as Ast]]
end

---@param operand Operand
---@param context CodeContext
---@param type? CodeType "float" to have it as one
---@return Ast
function operands.number(operand, context, type)
  local node = operand.node
  if operand.type == "str" then
    refuse("strings can only be stored and passed")
  elseif operand.type == "bool" then
    operands.need_known_dialect(context, "a boolean as a number")
    local choice = build.choice(node, build.literal(1, node.span), build.literal(0, node.span))
    node = build.cast(context.dialect.integer, choice)
  end
  if type ~= "float" or operand.type == "float" then
    return node
  end
  return node.tag == "integer" and build.literal(node.value + 0.0, node.span) or build.cast("f64", node)
end

---@param operand Operand
---@param type? CodeType
---@param context CodeContext
---@return Ast value whether or not it is present
function operands.convert(operand, type, context)
  if not (type and operand.type) or type == operand.type then
    return operand.node
  elseif context.slots:common(operand.type, type) ~= type then
    refuse("it gives %s, where other uses have %s", DESCRIPTIONS[operand.type], DESCRIPTIONS[type])
  end
  return operands.number(operand, context, type)
end

---A value as an argument, where `undefined` is zero.
---@param operand Operand
---@param type? CodeType
---@param context CodeContext
---@return Ast
function operands.argument(operand, type, context)
  local node, zero = operands.convert(operand, type, context), operands.zero(type or "int", context.span)
  return operand.present and (operand.type and build.choice(operand.present, node, zero) or zero) or node
end

---Lets a value and the slot that it goes into learn from each other.
---@param operand Operand
---@param slot Slot
---@param context CodeContext
function operands.flow(operand, slot, context)
  context.slots:widen(slot, operand.type)
  if not operand.type then
    operands.hint(operand, slot.type, context)
  end
end

---@param operand Operand
---@return Ast
function operands.is_undefined(operand)
  local is_missing = operand.present and build.unary("not", operand.present)
  return build.both(is_missing, operand.is_nan and build.unary("not", operand.is_nan))
    or build.literal(false, operand.node.span)
end

return operands
