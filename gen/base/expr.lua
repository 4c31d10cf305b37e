-- Typed expressions, shared by the model and the plan. Every conversion is explicit, so the operands
-- of a binary node have one type (a shift count keeps its own). Nodes are never changed once built.

local list = require("base.list")
local types = require("base.types")
local union = require("base.union")
local value = require("base.value")

---@class Expr
---@field tag string
---@field type Type
---@field value any const
---@field constant? Constant const: the declaration that it names
---@field var any var: a Variable of the model, or a Field of the plan
---@field param Parameter
---@field op string
---@field operands Expr[] in the order of evaluation
---@field explicit? boolean cast: written in the spec
---@field is_safe? boolean binary: a division whose divisor is known not to be 0
---@field callee Function
---@field state any a State of the model, or a Node of the plan
---@field status Status
---@field binding { name: string, type: Type } let, bound
---@field proc Procedure invoke
---@field field Field member
---@field fields Field[] record: one for each operand, unless it makes an array
---@field name string local, native
---@field variable? Local local: as the spec declares it
---@field subroutine? Subroutine subroutine, invoke
---@field allowed? Domain checked: the numbers that pass
---@field against Type checked: the array, the enum or the pointer
---@field site { span: Span } checked: is the same in each copy of the node
---@field path any[] Members or PlanMembers, from the machine down
---@field inner? any a Variable or a State of the last of those, or in the plan a Field or a Node
---@field low? number an integer is known to be no less, whatever its form shows
---@field high? number and no more

local expr = {}

expr.new = union.constructors("expression", {
  const = "type value constant?",
  var = "type var",
  param = "type param",
  unary = "type operands op",
  binary = "type operands op",
  logical = "type operands op", -- "and" or "or", stopping early
  choice = "type operands", -- condition, then, else
  cast = "type operands explicit?",
  duration = "type operands", -- an integer, clamped to u32
  call = "type operands callee",
  let = "type operands binding", -- the value, then the body in which it is `bound`
  bound = "type binding",
  active = "type state",
  status = "type status",
  elapsed = "type state", -- only in the model
  dt = "type", -- likewise
  ["local"] = "type variable name", -- of a block, a loop, an action or a function
  member = "type operands field", -- of a struct, or of one that a pointer points to
  element = "type operands", -- the array, then the index
  record = "type operands fields?", -- makes an array or a struct; what it leaves out is zeroed
  checked = "type operands op", -- its operand, unless that is the fault "index", "null" or "cast"
  built_in = "type operands op", -- see `value.built_in`
  subroutine = "type operands subroutine", -- only in the model: calls an action or a function
  draw = "type", -- the generator's next number
  -- Each member on the path that is an array has an operand for its index, except the last of a count.
  owned_var = "type operands path", -- the variable `inner` of a member
  owned_in = "type operands path", -- whether its state `inner` is active
  owned_count = "type operands path", -- how many of its instances run

  -- Only in the plan:
  provided = "type operands op", -- the second operand if the first holds, and else the fault `op`
  copy = "type operands", -- of an array that is passed, and may change during the call
  saturating = "type operands op", -- "+", "-" or "min", on u32
  store = "type operands var", -- stores its operand, and is true
  invoke = "type proc",
  soonest_of_members = "type", -- their next deadline
  query = "type op var", -- asks the hosted machine `var` for its "result" or its "next_deadline"
})

local new = expr.new

local NONE = {} ---@type Expr[]

expr.TRUE = new.const(types.bool, true) ---@type Expr
expr.FALSE = new.const(types.bool, false) ---@type Expr
expr.ERROR = new.const(types.error, 0) ---@type Expr

---@param node Expr
---@param wanted any
---@return boolean
function expr.is(node, wanted)
  return node.tag == "const" and node.value == wanted
end

---@param var { type: Type }
---@return Expr
function expr.read(var)
  return new.var(var.type, var)
end

---@param variable Local
---@return Expr
function expr.of_local(variable)
  local node = new["local"](variable.type, variable, variable.name)
  node.low, node.high = variable.low, variable.high
  return node
end

expr.COMPARISONS = list.words("== != < <= > >=")

---Builds a binary node, or its value if both operands are constant.
---@param op string
---@param left Expr
---@param right Expr
---@return Expr
function expr.binary(op, left, right)
  local type = expr.COMPARISONS[op] and types.bool or left.type
  if left.tag == "const" and right.tag == "const" and not (value.divides(op, type) and right.value == 0) then
    return new.const(type, value.binary(op, left.value, right.value, left.type))
  end
  return new.binary(type, { left, right }, op)
end

---@param op "-"|"~"|"not"
---@param operand Expr
---@return Expr
function expr.unary(op, operand)
  if operand.tag == "const" then
    return new.const(operand.type, value.unary(op, operand.value, operand.type))
  elseif op == "not" and operand.tag == "unary" and operand.op == "not" then
    return operand.operands[1]
  end
  return new.unary(operand.type, { operand }, op)
end

---Joins conditions with "and" or "or", dropping those that are absent or cannot matter.
---@param op "and"|"or"
---@param operands Expr[]
---@return Expr
function expr.logical(op, operands)
  local deciding, kept = op == "or", {}
  for _, operand in ipairs(operands) do
    if operand.tag == "logical" and operand.op == op then
      list.extend(kept, operand.operands)
    elseif not expr.is(operand, not deciding) then
      kept[#kept + 1] = operand
    end
    if kept[1] and expr.is(kept[#kept], deciding) then
      break
    end
  end
  return #kept > 1 and new.logical(types.bool, kept, op) or kept[1] or deciding and expr.FALSE or expr.TRUE
end

---The same as `logical("and", { a, b })`, and quick when one of them is plainly true, as it mostly is.
---@param a Expr
---@param b Expr
---@return Expr
function expr.both(a, b)
  local other = a == expr.TRUE and b or b == expr.TRUE and a
  return other and not (other.constant and other.value) and other or expr.logical("and", { a, b })
end

---@param condition Expr
---@param yes Expr
---@param no Expr
---@return Expr
function expr.choice(condition, yes, no)
  if condition.tag == "const" then
    return condition.value and yes or no
  end
  return new.choice(yes.type, { condition, yes, no })
end

---@param operand Expr
---@param type Type
---@param explicit? boolean
---@return Expr
function expr.cast(operand, type, explicit)
  if operand.tag == "const" then
    local converted = value.convert(operand.value, operand.type, type)
    local is_same = operand.type.kind == type.kind and converted == operand.value
    return new.const(type, converted, is_same and operand.constant or nil)
  elseif operand.type == type and not explicit then
    return operand
  end
  return new.cast(type, { operand }, explicit)
end

---Evaluates something once, however often `use` reads it.
---@param node Expr
---@param use fun(read: Expr): Expr
---@param may_change? boolean something that is evaluated later could change it
---@return Expr
function expr.once(node, use, may_change)
  local inner = node.tag == "cast" and node.operands[1] or node
  while inner.tag == "member" or inner.tag == "element" and not inner.operands[2].operands do
    inner = inner.operands[1]
  end
  if not (inner.operands or inner.tag == "draw" or may_change) then
    return use(node)
  end
  local binding = { name = "value", type = node.type }
  local body = use(list.with(new.bound(node.type, binding), { low = node.low, high = node.high }))
  return new.let(body.type, { node, body }, binding)
end

---What an element or a member lies in: a variable, a value, or the pointer that leads to it.
---@param node Expr
---@return Expr root
---@return boolean is_pointed_to
function expr.root_of(node)
  while node.tag == "member" or node.tag == "element" do
    node = node.operands[1]
    if node.type.kind == "ptr" then
      return node, true
    end
  end
  return node, false
end

---The first node, in the order of evaluation, for which `matches` holds.
---@param node Expr
---@param matches fun(node: Expr): any
---@return Expr?
function expr.find(node, matches)
  if matches(node) then
    return node
  end
  local operands = node.operands or NONE
  for index = 1, #operands do
    local found = expr.find(operands[index], matches)
    if found then
      return found
    end
  end
  return nil
end

---@param node Expr
---@param visit fun(node: Expr)
function expr.each(node, visit)
  visit(node)
  local operands = node.operands or NONE
  for index = 1, #operands do
    expr.each(operands[index], visit)
  end
end

---Rebuilds an expression from the leaves up, folding what becomes constant.
---@param node Expr
---@param replace fun(node: Expr): Expr? answers nil to keep a node
---@return Expr
function expr.rewrite(node, replace)
  local before, operands = node.operands or NONE, nil
  for index = 1, #before do
    local operand = expr.rewrite(before[index], replace)
    if operand ~= before[index] then
      operands = operands or table.move(before, 3, #before, 3, { before[1], before[2] })
      operands[index] = operand
    end
  end
  if operands and node.tag == "logical" then
    node = expr.logical(node.op --[[@as "and"|"or"]], operands)
  elseif operands and node.tag == "unary" then
    node = expr.unary(node.op --[[@as "-"|"~"|"not"]], operands[1])
  elseif operands and node.tag == "choice" then
    node = expr.choice(operands[1], operands[2], operands[3])
  elseif operands then
    node = list.fill({ tag = node.tag, type = node.type, operands = operands, op = node.op }, node)
  end
  return replace(node) or node
end

---Whether this node itself is a division whose divisor may be 0.
---@param node Expr
---@return boolean
function expr.may_divide_by_zero(node)
  if node.tag ~= "binary" or node.is_safe or not value.divides(node.op, node.type) then
    return false
  end
  return node.operands[2].tag ~= "const" or node.operands[2].value == 0
end

local EFFECTS = list.words("call draw store")

---@param node Expr
---@return any
local function acts(node)
  return EFFECTS[node.tag] or node.subroutine and node.subroutine.acts or expr.may_divide_by_zero(node)
end

---@param node Expr
---@return any
local function has_effect(node)
  return acts(node) or node.tag == "checked" or node.tag == "provided" or node.subroutine and node.subroutine.may_fault
end

---Whether the node itself calls a hook, or something that does.
---@param node Expr
---@return boolean?
function expr.calls_hook(node)
  return node.callee and node.callee.is_hook or node.subroutine and node.subroutine.calls_hook
end

---Whether evaluating it changes nothing and cannot fault.
---@param node Expr
---@return boolean
function expr.is_pure(node)
  return not expr.find(node, has_effect)
end

---Whether `next_deadline` may evaluate it: it calls no C, changes nothing, and does not itself divide by a variable.
---@param node Expr
---@return boolean
function expr.is_quiet(node)
  return not expr.find(node, acts)
end

---A form that shows the structure, for dumps and for telling equal expressions apart from others.
---@param node Expr
---@return string
function expr.show(node)
  if node.tag == "const" then
    return (node.constant and node.constant.name .. "=" or "") .. value.show(node.value, node.type)
  end
  local shown = node.op or node.tag
  local subject = node.var or node.param or node.callee or node.state or node.status or node.binding or node.proc
  subject = subject or node.field or node.variable or node.subroutine
  for _, field in ipairs(node.fields or node.path and list.join(node.path, { node.inner }) or NONE) do
    shown = shown .. " ." .. field.name
  end
  if subject then
    local owner = subject.owner and subject.owner.name
    local name = owner and owner .. "." .. subject.name or subject.name
    if node.tag == "var" then
      return name
    end
    shown = shown .. " " .. name
  end
  if node.operands and node.operands[1] then
    shown = shown .. " " .. table.concat(list.map(node.operands, expr.show), " ")
  end
  return "(" .. shown .. "):" .. node.type.name
end

return expr
