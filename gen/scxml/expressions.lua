-- Gives ECMAScript expressions their meaning in Detent's types: conversions are spelt out, and a value that may be
-- `undefined` or NaN comes with a condition that says whether it is there.

local build = require("scxml.build")
local ecmascript = require("scxml.ecmascript")
local limits = require("base.limits")
local list = require("base.list")

local refuse = ecmascript.refuse

---@class Operand
---@field type? "i64"|"bool" absent for `undefined` itself
---@field node Ast
---@field present? Ast absent if it always is
---@field is_nan? Ast whether it is missing as NaN, not as `undefined`; absent if it never is

---@class ScriptContext
---@field span Span
---@field variables table<string, Datum>
---@field document ScxmlDocument

local LARGEST, MOST_NODES = 1 << 53, 20000
local ARITHMETIC, ORDERINGS = list.words("+ - * %"), list.words("< <= > >=")
local EQUALITIES = list.words("== != === !==")

---@type fun(script: Script, context: ScriptContext): Operand
local value_of

---@param operand Operand
---@return Ast
local function truth(operand)
  local node = operand.node
  if operand.type ~= "bool" then
    node = build.binary("!=", node, build.literal(0, node.span))
  end
  return build.both(operand.present, node) --[[@as Ast]]
end

---@param operand Operand
---@return Ast
local function number(operand)
  local node = operand.node
  if operand.type == "bool" then
    return build.cast("i64", build.choice(node, build.literal(1, node.span), build.literal(0, node.span)))
  end
  return node
end

---The low 32 bits, on which ECMAScript's bit operators work.
---@param operand Operand
---@param type "i32"|"u32"
---@return Ast
local function bits(operand, type)
  local node = number(operand)
  return build.cast(type, operand.present and build.choice(operand.present, node, build.literal(0, node.span)) or node)
end

---@param script Script
---@param context ScriptContext
---@return Ast
local function condition_of(script, context)
  if script.kind == "binary" and (script.text == "&&" or script.text == "||") then
    local op = script.text == "&&" and "and" or "or"
    return build.binary(op, condition_of(script[1], context), condition_of(script[2], context))
  elseif script.kind == "string" then
    return build.literal(script.text ~= "", context.span)
  end
  return truth(value_of(script, context))
end

---@param condition Ast
---@param yes Operand
---@param no Operand
---@return Operand
local function choose(condition, yes, no)
  if yes.type and no.type and yes.type ~= no.type then
    refuse("it may be a number or a boolean")
  end
  local type, always = yes.type or no.type, build.literal(true, condition.span)
  local never = build.literal(false, condition.span)
  local node = yes.type and no.type and build.choice(condition, yes.node, no.node) or (yes.type and yes or no).node
  return {
    type = type,
    node = type == "i64" and build.cast("i64", node) or node,
    present = (yes.present or no.present) and build.choice(condition, yes.present or always, no.present or always),
    is_nan = (yes.is_nan or no.is_nan) and build.choice(condition, yes.is_nan or never, no.is_nan or never),
  }
end

---@param operand Operand
---@return Ast
local function is_undefined(operand)
  local is_missing = operand.present and build.unary("not", operand.present)
  return build.both(is_missing, operand.is_nan and build.unary("not", operand.is_nan))
    or build.literal(false, operand.node.span)
end

---@param op string
---@param left Operand
---@param right Operand
---@return Ast
local function equality(op, left, right)
  local is_negated = op:find("!") ~= nil
  local same
  if not (left.type and right.type) then
    same = is_undefined(left.type and left or right)
  else
    local is_alike, present = left.type == right.type, build.both(left.present, right.present)
    local a, b = is_alike and left.node or number(left), is_alike and right.node or number(right)
    if #op == 3 and not is_alike then
      same = build.literal(false, a.span)
    elseif not present then
      return build.binary(is_negated and "!=" or "==", a, b)
    else
      same = build.binary("and", present, build.binary("==", a, b))
    end
    if left.present and right.present then
      same = build.binary("or", same, build.binary("and", is_undefined(left), is_undefined(right)))
    end
  end
  return is_negated and build.unary("not", same) or same
end

---`typeof x == 'name'`, the one use of a string that can be decided.
---@param script Script
---@param context ScriptContext
---@return Ast?
local function type_test(script, context)
  local subject, name = script[1], script[2]
  if subject.kind == "string" then
    subject, name = name, subject
  end
  if subject.kind ~= "unary" or subject.text ~= "typeof" or name.kind ~= "string" then
    return nil
  end
  local operand = value_of(subject[1], context)
  local test = is_undefined(operand)
  if name.text == (operand.type == "bool" and "boolean" or "number") then
    test = build.unary("not", test)
  elseif name.text ~= "undefined" then
    test = build.literal(false, context.span)
  end
  return script.text:find("!") and build.unary("not", test) or test
end

---@param op string
---@param left Operand
---@param right Operand
---@return Operand
local function arithmetic(op, left, right)
  local present = build.both(left.present, right.present)
  local node = build.binary(op, number(left), number(right))
  return { type = "i64", node = node, present = present, is_nan = present and build.unary("not", present) }
end

---@type table<string, fun(script: Script, context: ScriptContext): Operand>
local VALUES = {}

function VALUES.number(script, context)
  local text = script.text
  local amount = not text:find("^0%d") and not text:find("^0[xX].*[.pP]") and #text < 18 and tonumber(text)
  local whole = amount and math.tointeger(amount)
  if not whole or whole < 0 or whole > LARGEST then
    refuse("%s is not a decimal or hexadecimal integer of at most 2^53", text)
  end
  return {
    type = "i64",
    node = build.literal(whole --[[@as integer]], context.span),
  }
end

function VALUES.string()
  return refuse("data are integers and booleans, not strings") --[[@as Operand]]
end

function VALUES.name(script, context)
  local text, span = script.text, context.span
  local datum = context.variables[text]
  if text == "true" or text == "false" then
    return { type = "bool", node = build.literal(text == "true", span) }
  elseif text == "undefined" or datum and not datum.type then
    return { node = build.literal(0, span), present = build.literal(false, span) }
  elseif not datum then
    refuse("'%s' is not declared by a <data> element", text)
  end
  local present = datum.flag and build.named("name", datum.flag, span)
  local node = build.named("name", datum.name, span)
  local is_nan = datum.nan_flag and build.named("name", datum.nan_flag, span)
  return { type = datum.type, node = node, present = present, is_nan = is_nan }
end

function VALUES.call(script, context)
  local argument = script[1]
  if script.text == "In" then
    if argument.kind ~= "string" then
      refuse("In() takes the id of a state, in quotes")
    end
    local name = context.document.states[argument.text] or refuse("unknown state '%s'", argument.text)
    if context.document.by_id[argument.text].tag == "history" then
      -- A history is never among the active states.
      return { type = "bool", node = build.literal(false, context.span) }
    end
    return {
      type = "bool",
      node = build.named("active", name --[[@as string]], context.span),
    }
  elseif argument.kind == "binary" and argument.text == "/" then
    return arithmetic("/", value_of(argument[1], context), value_of(argument[2], context))
  end
  return VALUES.unary({ kind = "unary", text = "+", argument }, context)
end

function VALUES.unary(script, context)
  local op = script.text
  if op == "!" then
    return { type = "bool", node = build.unary("not", condition_of(script[1], context)) }
  elseif op == "typeof" then
    refuse("'typeof' can only be compared with a string")
  end
  local operand = value_of(script[1], context)
  if op == "~" then
    return { type = "i64", node = build.cast("i64", build.unary(op, bits(operand, "i32"))) }
  end
  local node = op == "-" and build.unary(op, number(operand)) or number(operand)
  local present = operand.present
  return { type = "i64", node = node, present = present, is_nan = present and build.unary("not", present) }
end

function VALUES.binary(script, context)
  local op = script.text
  local test = EQUALITIES[op] and type_test(script, context)
  if test then
    return { type = "bool", node = test }
  end
  local left, right = value_of(script[1], context), value_of(script[2], context)
  if op == "/" then
    refuse("'/' gives fractions; for a whole quotient, write Math.trunc(a / b)")
  elseif ARITHMETIC[op] then
    return arithmetic(op, left, right)
  elseif EQUALITIES[op] then
    return { type = "bool", node = equality(op, left, right) }
  elseif ORDERINGS[op] then
    local ordered = build.binary(op, number(left), number(right))
    return { type = "bool", node = build.both(build.both(left.present, right.present), ordered) }
  elseif op == "&&" or op == "||" then
    if left.type == "bool" and right.type == "bool" and not (left.present or right.present) then
      return { type = "bool", node = build.binary(op == "&&" and "and" or "or", left.node, right.node) }
    end
    return choose(truth(left), op == "&&" and right or left, op == "&&" and left or right)
  end
  local node = build.binary(op:sub(1, 2), bits(left, op == ">>>" and "u32" or "i32"), bits(right, "i32"))
  return { type = "i64", node = build.cast("i64", node) }
end

function VALUES.choice(script, context)
  return choose(condition_of(script[1], context), value_of(script[2], context), value_of(script[3], context))
end

function value_of(script, context)
  return VALUES[script.kind](script, context)
end

---Operands are shared, so a short expression can stand for a very long text.
---@param root? Ast
local function check_size(root)
  local count = 0
  local function visit(node, depth)
    count = count + 1
    if count > MOST_NODES or depth > limits.block_depth - 2 then
      refuse("it is too complex")
    end
    for _, field in ipairs({ "condition", "left", "right", "value" }) do
      if type(node[field]) == "table" then
        visit(node[field], node.tag == "binary" and depth or depth + 1)
      end
    end
  end
  visit(root or {}, 0)
end

local expressions = {}

---@param code string
---@param context ScriptContext
---@return Operand
function expressions.value(code, context)
  local operand = value_of(ecmascript.parse(code), context)
  check_size(operand.node)
  check_size(operand.present)
  check_size(operand.is_nan)
  return operand
end

---@param code string
---@param context ScriptContext
---@return Ast
function expressions.condition(code, context)
  local node = condition_of(ecmascript.parse(code), context)
  check_size(node)
  return node
end

return expressions
