-- Writes expressions as C. Calls and divisions that may fault become statements of their own first,
-- so that operands are evaluated from left to right and nothing runs after a fault.

local arithmetic = require("c.arithmetic")
local effects = require("plan.effects")
local expr = require("base.expr")
local list = require("base.list")
local recorded = require("c.recorded")
local text = require("c.text")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

---One C function being written.
---@class Body
---@field out Writer
---@field names Names
---@field plan Plan
---@field bail string the statement that leaves it after a fault
---@field temporaries integer
---@field answers_outcome? boolean
---@field is_query? boolean it cannot stop the machine, so at a fault it only leaves
---@field is_last? boolean nothing follows the statement being written
---@field bound table<any, Code>

local DEEPEST = 24 -- of nesting in one C expression
local SURELY_SHALLOW = 400 -- bytes of C, in which the brackets are not counted

local emit = {}

---@type table<string, fun(body: Body, node: Expr): Code>
local EMIT = union.cases("expression", {})

---@param body Body
---@param type Type
---@param code Code
---@param is_variable? boolean
---@return Code
local function temporary(body, type, code, is_variable)
  body.temporaries = body.temporaries + 1
  local name = "t" .. body.temporaries
  local qualifier = (is_variable or type.kind == "ptr" or type.kind == "str") and "" or "const "
  body.out:line("%s%s = %s;", qualifier, body.names:declaration(type, name), code.text)
  return { text = name }
end

---@param body Body
---@param node Expr
---@return Code
function emit.value(body, node)
  return EMIT[node.tag](body, node)
end

---Whether the expression can be written without any statement before it.
---@param node Expr
---@param depth? integer
---@return boolean
function emit.is_inline(node, depth)
  if not node.operands then
    return node.tag ~= "draw"
  elseif node.tag == "call" or node.tag == "let" or node.tag == "store" or expr.may_divide_by_zero(node) then
    return false
  end
  depth = (depth or 0) + 1
  for _, operand in ipairs(node.operands) do
    if depth > DEEPEST or not emit.is_inline(operand, depth) then
      return false
    end
  end
  return true
end

---An expression that `is_inline`, for a place in a template.
---@param names Names
---@param node Expr
---@return string
function emit.inline(names, node)
  return emit.value({ names = names, plan = names.plan }, node).text
end

---@param body Body
---@param code Code
---@param node Expr
---@return Code stable whose value later statements cannot change
local function held(body, code, node)
  return (node.tag == "const" or code.text:find("^t%d+$")) and code or temporary(body, node.type, code)
end

---@param body Body
---@param nodes Expr[]
---@return Code[]
function emit.in_order(body, nodes)
  local codes, last_impure = {}, 0
  for index = 2, #nodes do
    last_impure = expr.is_pure(nodes[index]) and last_impure or index
  end
  for index, node in ipairs(nodes) do
    local code = emit.value(body, node)
    local is_deep = #code.text > SURELY_SHALLOW and select(2, code.text:gsub("%(", "")) > 2 * DEEPEST
    codes[index] = (index < last_impure or is_deep) and held(body, code, node) or code
  end
  return codes
end

---@param body Body
function emit.check_for_fault(body)
  body.out:open("if (m->result == DETENT_FAULTED) {")
  body.out:line(body.bail)
  body.out:close()
end

---@param body Body
---@param reason string
function emit.fault(body, reason)
  if not body.is_query then
    body.out:line("%s(m, DETENT_FAULT_%s);", body.names:engine("halt"), reason:upper())
  end
  body.out:line(body.bail)
end

---@param names Names
---@param constant any
---@param type Type
---@return string
function emit.literal(names, constant, type)
  if types.is_number(type) then
    return text.number(constant, type)
  elseif type.kind == "enum" then
    return names:enum_member(type, constant)
  elseif type.kind == "bool" then
    return tostring(constant)
  end
  return constant and text.string(constant) or "NULL"
end

---@param names Names
---@return table<Constant, integer>
local function own_constants(names)
  return names:once("constants", names.plan, function()
    return list.places(names.plan.constants)
  end)
end

function EMIT.const(body, node)
  local declared = node.constant
  if not (declared and own_constants(body.names)[declared]) or node.type.kind == "ptr" then
    return { text = emit.literal(body.names, node.value, node.type) }
  end
  local named = { text = body.names:declared("%s", "constant", declared, true) }
  return arithmetic.cast(body.names, declared.type, node.type, named)
end

function EMIT.var(body, node)
  return { text = "m->" .. body.names:path(node.var) }
end

function EMIT.param(body, node)
  return { text = "m->" .. body.names:argument_path(body.plan.events[node.param.owner.index], node.param) }
end

function EMIT.bound(body, node)
  return body.bound[node.binding]
end

function EMIT.let(body, node)
  local argument = node.operands[1]
  local code = held(body, emit.value(body, argument), argument)
  local is_used = expr.find(node.operands[2], function(inner)
    return inner.binding == node.binding
  end)
  if not is_used then
    body.out:line("(void)%s;", code.text)
  end
  body.bound[node.binding] = code
  return emit.value(body, node.operands[2])
end

function EMIT.dt()
  return { text = "dt" }
end

function EMIT.draw(body, node)
  return temporary(body, node.type, { text = "detent_draw(&m->random)" })
end

function EMIT.store(body, node)
  body.out:line("m->%s = %s;", body.names:path(node.var), emit.value(body, node.operands[1]).text)
  return { text = "true" }
end

function EMIT.active(body, node)
  local state = node.state
  if state.children[1] then
    return { text = ("%s(m, %s)"):format(body.names:engine("is_active"), body.names:state(state)) }
  end
  return { text = ("m->active[%d] == %s"):format(state.slot, body.names:state(state)), op = "==" }
end

function EMIT.status(body, node)
  return { text = ("%s(m, %s)"):format(body.names:private("status_is_on"), body.names:status(node.status)) }
end

function EMIT.invoke(body, node)
  return { text = body.names:proc(node.proc) .. "(m)" }
end

function EMIT.query(body, node)
  return { text = ("%s(&m->%s)"):format(body.names:of(node.var.hosted):public(node.op), body.names:path(node.var)) }
end

local TIME_HELPERS = { ["+"] = "detent_time_add", ["-"] = "detent_time_sub", min = "detent_time_min" }

function EMIT.saturating(body, node)
  return arithmetic.call(TIME_HELPERS[node.op], table.unpack(emit.in_order(body, node.operands)))
end

function EMIT.duration(body, node)
  local operand = node.operands[1]
  return arithmetic.call("detent_time_of_" .. (operand.type.signed and "i64" or "u64"), emit.value(body, operand))
end

function EMIT.cast(body, node)
  return arithmetic.cast(body.names, node.operands[1].type, node.type, emit.in_order(body, node.operands)[1])
end

function EMIT.unary(body, node)
  return arithmetic.unary(node, emit.in_order(body, node.operands)[1])
end

---A small integer compares with a literal that fits it as it is, on every target.
---@param node Expr
---@return Expr[] operands
local function without_widening(node)
  local left, right = node.operands[1], node.operands[2]
  local inner = left.tag == "cast" and not left.explicit and left.operands[1] or left
  local is_small = inner.type.kind == "int" and inner.type.bits < 32 and left.type.kind == "int"
  if is_small and right.tag == "const" and not right.constant and value.fits(right.value, right.type, inner.type) then
    return { inner, expr.new.const(inner.type, right.value) }
  end
  return node.operands
end

function EMIT.binary(body, node)
  local left, right =
    table.unpack(emit.in_order(body, expr.COMPARISONS[node.op] and without_widening(node) or node.operands))
  if expr.may_divide_by_zero(node) then
    right = node.operands[2].tag == "const" and temporary(body, node.type, right, true)
      or held(body, right, node.operands[2])
    body.out:open("if (%s == 0) {", right.text)
    emit.fault(body, "division")
    body.out:close()
  end
  return arithmetic.binary(body.names, node, left, right)
end

---The field that an operand of `op` pins to a constant, as `x == 1` does beside "and".
---@param operand Expr
---@param op string
---@return any
local function pinned_by(operand, op)
  local wanted = op == "and" and "==" or "!="
  if operand.tag == "unary" then
    operand, wanted = operand.operands[1], wanted == "==" and "!=" or "=="
  end
  local is_test = operand.tag == "binary" and (operand.op == "==" or operand.op == "!=")
  local is_masked = is_test and operand.operands[1].op == "&"
  local read = (is_masked or is_test and operand.op == wanted)
    and expr.find(operand, function(inner)
      return inner.var or inner.param
    end)
  return read and (read.var or read.param)
end

function EMIT.logical(body, node)
  local op, code, answer, is_pinned = node.op == "and" and "&&" or "||", nil, nil, {}
  for _, operand in ipairs(node.operands) do
    if not code or emit.is_inline(operand) then
      local next_code, subject = emit.value(body, operand), pinned_by(operand, node.op)
      if subject then
        -- gcc warns, with no way to turn it off, if two such tests of one field contradict each other.
        next_code = is_pinned[subject] and arithmetic.call("detent_holds", next_code) or next_code
        is_pinned[subject] = true
      end
      code = code and arithmetic.infix(op, code, next_code) or next_code
    else
      if answer and code ~= answer then
        body.out:line("%s = %s;", answer.text, code.text)
      end
      answer = answer or temporary(body, types.bool, code, true)
      body.out:open("if (%s%s) {", op == "&&" and "" or "!", answer.text)
      body.out:line("%s = %s;", answer.text, emit.value(body, operand).text)
      body.out:close()
      code = answer
    end
  end
  return code --[[@as Code]]
end

function EMIT.choice(body, node)
  local condition, yes, no = emit.value(body, node.operands[1]), node.operands[2], node.operands[3]
  if emit.is_inline(yes) and emit.is_inline(no) then
    local function arm(operand)
      return arithmetic.operand(emit.value(body, operand), ":")
    end
    local code = { text = ("%s ? %s : %s"):format(arithmetic.operand(condition, "?"), arm(yes), arm(no)), op = "?" }
    -- Two literals may both be narrower than their type, unless one is UINT32_MAX.
    local is_wide = node.type == types.u32 and (expr.is(yes, types.u32.max) or expr.is(no, types.u32.max))
    local are_literals = yes.tag == "const" and no.tag == "const" and not is_wide
    local is_bare = node.type.kind == "int" and (are_literals or node.type.bits < 32)
    return (is_bare or node.type.kind == "enum") and arithmetic.prefix("(" .. body.names:type(node.type) .. ")", code)
      or code
  end
  local answer = temporary(body, node.type, { text = emit.literal(body.names, value.zero(node.type), node.type) }, true)
  body.out:open("if (%s) {", condition.text)
  body.out:line("%s = %s;", answer.text, emit.value(body, yes).text)
  body.out:reopen("} else {")
  body.out:line("%s = %s;", answer.text, emit.value(body, no).text)
  body.out:close()
  return answer
end

---Writes what has to come before a call, and answers the call itself.
---@param body Body
---@param node Expr
---@return Code
function emit.bare_call(body, node)
  local callee, names, args = node.callee, body.names, emit.in_order(body, node.operands)
  local target = names:callee(callee)
  if callee.is_hook and body.plan.uses.hook_table then
    target = "m->hooks->" .. names:member(callee, "hooks")
    body.out:open("if (m->hooks == NULL || %s == NULL) {", target)
    emit.fault(body, "missing_hook")
    body.out:close()
  end
  if body.plan.uses.trace then
    body.out:line("%s", recorded.before_call(names, callee))
  end
  return arithmetic.call(target, table.unpack(list.join({ callee.is_hook and { text = "m" } or nil }, args)))
end

---Makes a call, and leaves the check for a fault to the caller.
---@param body Body
---@param node Expr
---@return Code answer
local function answer_of(body, node)
  local call = emit.bare_call(body, node)
  if not node.callee.is_hook and types.is_number(node.type) then
    -- A header may declare it with a type of its own, such as size_t.
    call = arithmetic.prefix("(" .. body.names:type(node.type) .. ")", call)
  end
  local answer = temporary(body, node.type, call)
  if body.plan.uses.trace then
    body.out:line("%s", recorded.after_call(body.names, node.callee, answer.text))
  end
  return answer
end

---Makes a call whose answer only a recording needs.
---@param body Body
---@param node Expr
function emit.recorded_call(body, node)
  if node.type == types.void then
    body.out:line("%s;", emit.bare_call(body, node).text)
    body.out:line("%s", recorded.after_call(body.names, node.callee))
  else
    answer_of(body, node)
  end
end

function EMIT.call(body, node)
  local answer = answer_of(body, node)
  if effects.expr_faults(node) then
    emit.check_for_fault(body)
  end
  return answer
end

return emit
