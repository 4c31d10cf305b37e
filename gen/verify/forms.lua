-- The forms of expression that the analysis and the rewriting both have to recognise alike.

local effects = require("ir.effects")
local expr = require("base.expr")
local ir = require("ir")
local list = require("base.list")
local quantities = require("verify.quantities")
local range = require("base.range")
local types = require("base.types")
local value = require("base.value")

local forms = {}

---A call of a function of the verifier's own C. Those that answer may run in any order, as may what they stand for.
---@param name string
---@param type Type
---@param ... Expr|integer
---@return Expr
function forms.call(name, type, ...)
  local operands = list.map({ ... }, function(operand)
    return math.type(operand) and expr.new.const(types.u32, operand) or operand
  end)
  return ir.native("detent_" .. name, type, operands, type == types.void and effects.CHANGES or nil)
end

---@param place Expr a variable of the host's, which keeps what it holds for the rest of the call
---@return Stmt
function forms.settle(place)
  return ir.evaluate(forms.call("settle", types.void, ir.address(place)))
end

local MIRRORED = { ["<"] = ">", [">"] = "<", ["<="] = ">=", [">="] = "<=", ["=="] = "==", ["!="] = "!=" }

---A comparison, turned so that the operand that `suits` is on the left.
---@param node Expr
---@param suits fun(subject: Expr, other: Expr): any
---@return { op: string, subject: Expr, other: Expr }?
local function comparison(node, suits)
  for side = 1, node.tag == "binary" and MIRRORED[node.op] and 2 or 0 do
    local subject, other = node.operands[side], node.operands[3 - side]
    if suits(subject, other) then
      return { op = side == 1 and node.op or MIRRORED[node.op], subject = subject, other = other }
    end
  end
  return nil
end

---A comparison of a quantity with a constant. The test of a countdown for 0 is one too.
---@param known Quantities
---@param node Expr
---@param plan Plan
---@return { op: string, subject: Expr, other: Expr }?
function forms.cut(known, node, plan)
  return comparison(node, function(subject, other)
    return other.tag == "const"
      and (known:copied_by(subject, plan) or quantities.timer_kind(subject.var) == "countdown")
  end)
end

---A comparison of a clock with a number.
---@param node Expr
---@return { op: string, subject: Expr, other: Expr }?
function forms.clock_test(node)
  return comparison(node, function(subject)
    local kind = quantities.timer_kind(quantities.uncast(subject).var)
    return kind and kind ~= "countdown" and subject.type.kind == "int" and subject.type ~= types.u64
  end)
end

---A number plus or minus a finite constant, with a result of that number's type.
---@param node Expr
---@return { op: "+"|"-", subject: Expr, other: Expr }?
function forms.step(node)
  local sum = node.tag == "cast" and node.type.kind == "int" and node.operands[1] or node
  local is_step = sum.tag == "binary" and (sum.op == "+" or sum.op == "-") and sum.type.kind == node.type.kind
  local subject, other = is_step and quantities.uncast(sum.operands[1]), is_step and sum.operands[2]
  if subject and other and subject.type == node.type and other.tag == "const" and other.value * 0 == 0 then
    return { op = sum.op, subject = subject, other = other }
  end
  return nil
end

---The period in what is assigned to the clock of an `every` row, after a firing or to drop missed firings.
---@param node Stmt
---@return Expr?
function forms.period_in(node)
  local is_shift = quantities.timer_kind(node.var) == "periodic" and node.value.tag == "binary"
  return is_shift and node.value.operands[node.value.op == "-" and 2 or 1] or nil
end

---Whether it reads the time that `clock ... carry` hands to the states being entered.
---@param node? Expr|Stmt
---@return boolean
function forms.is_carried(node)
  return node ~= nil and node.var ~= nil and node.var.key == "#carried"
end

---@param node Expr a division
---@return Expr
function forms.has_zero_divisor(node)
  local divisor = node.operands[2]
  return expr.binary("==", divisor, expr.new.const(divisor.type, value.zero(divisor.type)))
end

---Whether the node only does something before it has the value of its second operand.
---@param node Expr
---@return boolean
function forms.is_prefixed(node)
  return node.tag == "let" or node.tag == "provided"
end

---What takes the value of an operand of a node that makes, or picks, an array or a struct.
---@param known Quantities
---@param quantity Quantity of the node
---@param node Expr
---@param index integer
---@return Quantity?
function forms.holder(known, quantity, node, index)
  if node.tag == "record" then
    return known:part(quantity, node.fields and node.fields[index].name)
  end
  local is_picked = index > 1 and (node.tag == "choice" or forms.is_prefixed(node)) or node.tag == "copy"
  return is_picked and quantity or nil
end

---@param index Expr
---@param count integer of the elements or the instances
---@return integer first of those that it may pick
---@return integer last
function forms.indices(index, count)
  local last = count - 1
  while forms.is_prefixed(index) do
    index = index.operands[2]
  end
  local least, most = range.of(index)
  return math.floor(math.max(math.min(least, last), 0)), math.floor(math.max(math.min(most, last), 0))
end

---@param type Type
---@return any whether C that is given such a value can write through it
local function lets_write(type)
  type = types.innermost(type)
  return type.kind == "ptr" and not (type.pointee or ""):find("%f[%w_]const%f[^%w_]")
    or list.find(type.fields or {}, function(field)
      return lets_write(field.type)
    end)
end

---Whether a call of the user's C may change a struct that the machine points to.
---@param known Quantities
---@param node Expr
---@return boolean?
function forms.changes_pointees(known, node)
  local may_write = known.has_pointees and node.tag == "call" and not node.callee.is_const
  return may_write
    and list.find(node.operands, function(operand)
        return operand.tag ~= "const" and lets_write(operand.type)
      end)
      ~= nil
end

local FORGET, SKIP = { tag = "forget", type = types.bool }, { tag = "skip", type = types.bool }
local FAULT = { tag = "fault", type = types.bool }

---@param conditions Expr[]
---@return Expr
function forms.each_of(conditions)
  return { tag = "each", type = types.bool, operands = conditions } --[[@as Expr]]
end

---What has to be left of an expression whose value does not matter: a test may fault, a procedure may do more, and a
---hook whose answers matter elsewhere uses one up. They are conditions, with more tags: "fault", "ask" (a callee),
---"each", "perform" (a call of a procedure), "skip" (a draw) and "forget" (what pointers lead to).
---@param known Quantities
---@param node Expr
---@param plan Plan
---@return Expr[]
function forms.effects(known, node, plan)
  local called = node.subroutine
  if called and known.matters[node.proc] and (called.acts or node.proc.may_fault) then
    return { { tag = "perform", type = types.bool, operands = { node } } }
  elseif node.tag == "draw" then
    return { known.has_lots and SKIP or nil }
  end
  local parts = list.map(node.operands or {}, function(operand)
    return forms.effects(known, operand, plan)
  end)
  local later = {}
  for index = 2, #parts do
    list.extend(later, parts[index])
  end
  if expr.may_divide_by_zero(node) then
    return list.join(parts[1], { expr.new.logical(types.bool, { forms.has_zero_divisor(node), FAULT }, "and") })
  elseif node.tag == "provided" then
    return list.join({ expr.new.provided(types.bool, { node.operands[1], expr.TRUE }, node.op) }, later)
  elseif later[1] and node.tag == "logical" then
    return { node }
  elseif later[1] and node.tag == "choice" then
    return { expr.new.choice(types.bool, { node.operands[1], forms.each_of(parts[2]), forms.each_of(parts[3]) }) }
  elseif later[1] and node.tag == "let" then
    return { expr.new.let(types.bool, { node.operands[1], forms.each_of(later) }, node.binding) }
  end
  local asks = node.tag == "call" and known:of(node.callee, "answer", plan).is_relevant
  local ask = asks and { { tag = "ask", type = types.bool, callee = node.callee } }
  return list.join(parts[1], later, forms.changes_pointees(known, node) and { FORGET }, ask)
end

return forms
