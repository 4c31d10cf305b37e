-- Gives a chart's expressions their meaning in Detent's types, with every conversion spelt out.

local build = require("import.build")
local limits = require("base.limits")
local list = require("base.list")
local operands = require("import.code.operands")
local refusal = require("import.code.refusal")

local refuse, hint, is_undefined, number = refusal.refuse, operands.hint, operands.is_undefined, operands.number

local LARGEST, MOST_NODES = { i64 = 1 << 53, i32 = 0x7FFFFFFF }, 20000
local ARITHMETIC, ORDERINGS = list.words("+ - * % /"), list.words("< <= > >=")
local EQUALITIES = list.words("== != === !==")
local TYPE_NAMES = { bool = "boolean", str = "string" }
-- Words of the languages themselves, which no hook could stand for.
local OF_THE_LANGUAGE = list.words([[null NULL nullptr nil None NaN Infinity this self sm _event _sessionid _name _x
  _ioprocessors eval sizeof new delete return break continue for while do switch function else void char int long
  short unsigned float double bool]])

---@type fun(script: Script, context: CodeContext): Operand
local value_of

---@param script Script
---@param context CodeContext
---@return Ast
local function condition_of(script, context)
  if script.kind == "binary" and (script.text == "&&" or script.text == "||") then
    local op = script.text == "&&" and "and" or "or"
    return build.binary(op, condition_of(script[1], context), condition_of(script[2], context))
  elseif script.kind == "string" then
    operands.need_known_dialect(context, "a string as a condition")
    return build.literal(script.text ~= "" or context.dialect.is_c == true, context.span)
  end
  return operands.truth(value_of(script, context), context)
end

---@param left Operand
---@param right Operand
---@param context CodeContext
---@param least? CodeType
---@return CodeType? type "float" if either is one
local function meet(left, right, context, least)
  for _, pair in ipairs({ { left, right }, { right, left } }) do
    local other = pair[2].type
    hint(pair[1], (least == nil or other == "float" or other == "str") and other or least, context)
  end
  return (left.type == "float" or right.type == "float") and "float" or nil
end

---@param condition Ast
---@param yes Operand
---@param no Operand
---@param context CodeContext
---@return Operand
local function choose(condition, yes, no, context)
  meet(yes, no, context, not (yes.type or no.type) and "int" or nil)
  local type = context.slots:common(yes.type, no.type)
  if yes.type and no.type and not type then
    refuse("it may be of one type or another")
  end
  local always, never = build.literal(true, condition.span), build.literal(false, condition.span)
  local a, b = operands.convert(yes, type, context), operands.convert(no, type, context)
  local node = yes.type and no.type and build.choice(condition, a, b) or yes.type and a or b
  return {
    type = type,
    node = (type == "int" or type == "float") and build.cast(context.slots:spelling(type), node) or node,
    present = (yes.present or no.present) and build.choice(condition, yes.present or always, no.present or always),
    is_nan = (yes.is_nan or no.is_nan) and build.choice(condition, yes.is_nan or never, no.is_nan or never),
  }
end

---@param op string
---@param left Operand
---@param right Operand
---@param context CodeContext
---@return Ast
local function equality(op, left, right, context)
  local is_negated, wide = op:find("!") ~= nil, meet(left, right, context)
  local same
  if not (left.type and right.type) then
    if (left.slot or right.slot) and (left.present or right.present) then
      refuse("what comes from outside is never undefined")
    end
    same = is_undefined(left.type and left or right)
  else
    local are_bools, present = left.type == "bool" and right.type == "bool", build.both(left.present, right.present)
    local a = are_bools and left.node or number(left, context, wide)
    local b = are_bools and right.node or number(right, context, wide)
    if #op == 3 and (left.type == "bool") ~= (right.type == "bool") then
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

---`typeof x == 'name'`, the one test of a string that can be decided.
---@param script Script
---@param context CodeContext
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
  local test = operand.slot and refuse("'typeof' is known only of variables") or is_undefined(operand)
  if name.text == (TYPE_NAMES[operand.type] or "number") then
    test = build.unary("not", test)
  elseif name.text ~= "undefined" then
    test = build.literal(false, context.span)
  end
  return script.text:find("!") and build.unary("not", test) or test
end

---@param op string
---@param left Operand
---@param right Operand
---@param context CodeContext
---@param is_truncated? boolean
---@return Operand
local function arithmetic(op, left, right, context, is_truncated)
  local wide = meet(left, right, context, "int")
  if op == "/" or op == "%" then
    operands.need_known_dialect(context, "'" .. op .. "'")
  end
  if op == "/" and context.dialect.is_ecmascript and not is_truncated then
    wide = "float"
  elseif op == "%" and wide then
    refuse("'%%' takes whole numbers")
  end
  local present = build.both(left.present, right.present)
  local node = build.binary(op, number(left, context, wide), number(right, context, wide))
  return { type = wide or "int", node = node, present = present, is_nan = present and build.unary("not", present) }
end

---An operand of a bit operator, which in ECMAScript is the low 32 bits.
---@param operand Operand
---@param type "i32"|"u32"
---@param context CodeContext
---@return Ast
local function bits(operand, type, context)
  hint(operand, "int", context)
  operands.need_known_dialect(context, "an operator on bits")
  local node = operand.type == "float" and refuse("a fraction has no bits") or number(operand, context)
  node = operand.present and build.choice(operand.present, node, build.literal(0, node.span)) or node
  return context.dialect.is_c and node or build.cast(type, node)
end

---@param node Ast
---@param context CodeContext
---@return Operand
local function from_bits(node, context)
  return { type = "int", node = context.dialect.is_c and node or build.cast("i64", node) }
end

---@type table<string, fun(script: Script, context: CodeContext): Operand>
local VALUES = {}

function VALUES.number(script, context)
  local text, dialect = script.text, context.dialect
  local is_hexadecimal = text:find("^0[xX]")
  if dialect.is_c and #text < 30 then
    text = not is_hexadecimal and text:match("^(.*%..*)[fF]$") or text:gsub("[uUlL]+$", "")
  end
  local amount = not text:find("^0%d") and not text:find("^0[xX].*[.pP]") and #text < 18 and tonumber(text)
  if amount and dialect.is_ecmascript then
    amount = math.tointeger(amount) or amount
  end
  local is_whole = math.type(amount or 0) == "integer"
  if not amount or amount == math.huge or is_whole and (amount < 0 or amount > LARGEST[dialect.integer]) then
    refuse("the number %s is not understood, or too large", text:sub(1, 40))
  end
  return { type = is_whole and "int" or "float", node = build.literal(assert(amount), context.span) }
end

function VALUES.string(script, context)
  return { type = "str", node = build.literal(script.text, context.span), label = "text" }
end

---@param name string
local function check_nameable(name)
  local first = name:match("^[^.]*")
  if OF_THE_LANGUAGE[first] or first == "Math" or name:find("^u?int%d+_t$") or #name > limits.name_bytes // 2 then
    refuse("'%s' is not understood", name:sub(1, 40))
  end
end

function VALUES.name(script, context)
  local text, span = script.text, context.span
  local datum = context.code.variables:find(text, context)
  local key = text == "_event.data" and "data" or text:match("^_event%.data%.([^.]+)$")
  if text == "true" or text == "false" then
    return { type = "bool", node = build.literal(text == "true", span) }
  elseif text == "undefined" or datum and not (datum.type or datum.is_open) then
    return { node = build.literal(0, span), present = build.literal(false, span) }
  elseif datum then
    return {
      type = datum.type,
      node = build.named("name", datum.name, span),
      present = datum.flag and build.named("name", datum.flag, span),
      is_nan = datum.nan_flag and build.named("name", datum.nan_flag, span),
      slot = not datum.type and datum or nil,
      label = datum.name,
    }
  elseif key then
    return context.code.payloads:read(key, context)
  end
  check_nameable(text)
  if text:find(".", 1, true) then
    refuse("'%s' is a part of an object", text:sub(1, 40))
  end
  return list.with(context.code.hooks:call(text, {}, context, true), { label = text:lower() })
end

---@param script Script
---@param context CodeContext
---@return Operand
local function state_test(script, context)
  if #script ~= 1 or script[1].kind ~= "string" then
    refuse("In() takes the id of a state, in quotes")
  end
  local document, id = context.code.document, script[1].text
  local name = document.states[id] or refusal.reject("unknown state '%s'", id)
  -- A history is never among the active states.
  local is_history = document.by_id[id].tag == "history"
  return {
    type = "bool",
    node = is_history and build.literal(false, context.span) or build.named("active", name, context.span),
  }
end

---@param argument Script
---@param context CodeContext
---@return Operand
local function truncated(argument, context)
  local operand
  if argument.kind == "binary" and argument.text == "/" then
    operand = arithmetic("/", value_of(argument[1], context), value_of(argument[2], context), context, true)
  else
    operand = VALUES.unary({ kind = "unary", text = "+", argument }, context)
  end
  local node = operand.type == "float" and build.cast(context.dialect.integer, operand.node) or operand.node
  return list.with(operand, { type = "int", node = node })
end

---@param script Script
---@param context CodeContext
---@param is_answered boolean
---@return Operand
local function hook_call(script, context, is_answered)
  check_nameable(script.text)
  local owner = context.code.variables.by_id[script.text:match("^([^.]*)%.")]
  if owner and not context.slots:read(owner).is_foreign then
    refuse("'%s' has no methods", owner.name)
  end
  local arguments = list.map(script, function(argument)
    return value_of(argument, context)
  end)
  return context.code.hooks:call(script.text, arguments, context, is_answered)
end

function VALUES.call(script, context)
  if script.text == "In" then
    return state_test(script, context)
  elseif script.text == "Math.trunc" and #script == 1 then
    return truncated(script[1], context)
  end
  return hook_call(script, context, true)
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
    return from_bits(build.unary(op, bits(operand, "i32", context)), context)
  end
  hint(operand, "int", context)
  local node, present = number(operand, context), operand.present
  return {
    type = operand.type == "float" and "float" or "int",
    node = op == "-" and build.unary(op, node) or node,
    present = present,
    is_nan = present and build.unary("not", present),
  }
end

---`&&` and `||` as values, which in ECMAScript are one of their operands.
---@param op string
---@param left Operand
---@param right Operand
---@param context CodeContext
---@return Operand
local function logical(op, left, right, context)
  meet(left, right, context, not (left.type or right.type) and "bool" or nil)
  if left.type == "bool" and right.type == "bool" and not (left.present or right.present) then
    return { type = "bool", node = build.binary(op == "&&" and "and" or "or", left.node, right.node) }
  end
  return choose(operands.truth(left, context), op == "&&" and right or left, op == "&&" and left or right, context)
end

function VALUES.binary(script, context)
  local op = script.text
  local is_logical = op == "&&" or op == "||"
  local test = EQUALITIES[op] and type_test(script, context)
    or is_logical and not context.dialect.is_ecmascript and condition_of(script, context)
  if test then
    return { type = "bool", node = test }
  end
  local calls = #context.calls
  local left, right = value_of(script[1], context), value_of(script[2], context)
  if #context.calls > calls and (left.present or right.present) then
    refuse("it has both a call and a value that may be undefined")
  elseif ARITHMETIC[op] then
    return arithmetic(op, left, right, context)
  elseif EQUALITIES[op] then
    return { type = "bool", node = equality(op, left, right, context) }
  elseif ORDERINGS[op] then
    local wide = meet(left, right, context, "int")
    local ordered = build.binary(op, number(left, context, wide), number(right, context, wide))
    return { type = "bool", node = build.both(build.both(left.present, right.present), ordered) }
  elseif is_logical then
    return logical(op, left, right, context)
  end
  local a, b = bits(left, op == ">>>" and "u32" or "i32", context), bits(right, "i32", context)
  return from_bits(build.binary(op:sub(1, 2), a, b), context)
end

function VALUES.choice(script, context)
  return choose(condition_of(script[1], context), value_of(script[2], context), value_of(script[3], context), context)
end

function value_of(script, context)
  return VALUES[script.kind](script, context)
end

local expressions = { value = value_of, condition = condition_of }

---A call whose answer is not wanted.
---@param script Script
---@param context CodeContext
---@return Ast
function expressions.effect(script, context)
  return hook_call(script, context, false).node
end

---Operands are shared, so a short expression can stand for a very long text, and a call can come twice or not at all.
---@param roots Ast[] expressions or statements
---@param context CodeContext
function expressions.check_result(roots, context)
  local count, seen = 0, {}
  local function visit(node, depth)
    count, seen[node] = count + 1, (seen[node] or 0) + 1
    if count > MOST_NODES or depth > limits.block_depth - 2 then
      refuse("it is too complex")
    end
    local inner = list.join({ node.condition }, { node.left }, { node.right }, node.args)
    for _, part in ipairs(list.extend(inner, { type(node.value) == "table" and node.value or nil })) do
      visit(part, node.tag == "binary" and depth or depth + 1)
    end
    for _, part in ipairs(list.join(node.branches, node.body, node.otherwise)) do
      count = 0
      visit(part, 0)
    end
  end
  visit({ body = roots }, 0)
  for _, call in ipairs(context.slots.running and {} or context.calls) do
    if seen[call] ~= 1 then
      refuse("its call would not be made exactly once")
    end
  end
end

return expressions
