-- The places that hold a value while a machine runs, and what the search knows about each.

local list = require("base.list")
local types = require("base.types")

---A comparison of a quantity's value with a constant.
---@class Cut
---@field op string with the quantity on its left
---@field constant Expr

---@class Quantity
---@field id integer from 0
---@field key string the same in every translation of one program
---@field label string as the user would name it
---@field kind "variable"|"parameter"|"answer"|"binding"|"time"
---@field subject any a Field, a Parameter, a Function or a binding
---@field plan Plan
---@field type Type
---@field is_input? boolean its value comes from outside
---@field domain? Domain
---@field is_relevant? boolean it can influence a row, a fault or an invariant
---@field never_faults? boolean it answers for a task, where the search leaves `faulted` out
---@field is_computed? boolean it is used otherwise than in a copy or a cut
---@field is_approximated? boolean it holds any value that falls on the same sides of its cuts as the real one
---@field cuts Cut[]
---@field copies Quantity[] the quantities that take its value as it is
---@field values Value[] that are tried, for an input
---@field samples Value[] those of them that stand for many, unless something computes with them
---@field stretches? Interval[] of an approximated quantity, once they have been asked for
---@field classes? Value[] one from each of those
---@field origins Quantity[] the inputs whose samples it may hold
---@field top integer for a clock: the machine tells no two times from here up apart, unless by `periods`
---@field periods Field[] that the clock is compared with
---@field is_open_ended? boolean the clock meets values that are not known before the run

---@class Quantities
---@field all Quantity[]
---@field by_subject table<any, Quantity>
---@field titles table<Plan, string> the machines' names
---@field main Plan
---@field pairs Pair[]
local Quantities = {}
Quantities.__index = Quantities

local quantities = {}

local TIMERS = {
  { "^#elapsed$", "clock" },
  { "^#hosted_time$", "clock" },
  { "^#dt$", "clock" },
  { "^#carried$", "clock" },
  { "^#.*/clock$", "periodic" },
  { "^#status ", "countdown" },
  { "^#wait_left$", "countdown" },
}

---@param field? Field
---@return "clock"|"periodic"|"countdown"|nil
function quantities.timer_kind(field)
  local found = field
    and (field.role == "internal" or field.role == "machine")
    and list.find(TIMERS, function(timer)
      return field.key:find(timer[1])
    end)
  return found and found[2] or nil
end

---@param field? Field
---@return boolean
function quantities.is_period(field)
  return field ~= nil and field.role == "internal" and field.key:find("/period$") ~= nil
end

---Whether a variable that the host writes may also hold values that the host cannot write, and so has to be stored.
---@param quantity Quantity
---@return boolean
function quantities.may_stray(quantity)
  return quantity.domain ~= nil or quantity.type.kind == "float"
end

---Whether the search always tries every value of the type.
---@param type Type
---@return boolean
function quantities.is_finite(type)
  return type.kind == "bool" or type.kind == "enum"
end

---@param node Expr
---@return Expr inner without the casts that lose nothing
function quantities.uncast(node)
  while node.tag == "cast" do
    local from = node.operands[1].type
    if
      not (from == node.type or types.is_number(from) and types.is_number(node.type) and types.holds(node.type, from))
    then
      break
    end
    node = node.operands[1]
  end
  return node
end

---@param main Plan
---@param titles table<Plan, string>
---@return Quantities
function quantities.new(main, titles)
  return setmetatable({ all = {}, by_subject = {}, main = main, titles = titles }, Quantities)
end

---@param subject any
---@param kind string
---@return string
local function label_of(subject, kind)
  local owner = subject.owner
  if kind == "answer" then
    return subject.name .. "()"
  end
  return owner and (kind == "parameter" or owner.parent) and owner.name .. "." .. subject.name or subject.name
end

---@param subject any
---@param kind "variable"|"parameter"|"answer"|"binding"
---@param plan Plan
---@return Quantity
function Quantities:of(subject, kind, plan)
  if not self.by_subject[subject] then
    local label = (plan == self.main and "" or self.titles[plan] .. ".") .. label_of(subject, kind)
    local quantity = { id = #self.all, subject = subject, plan = plan, type = subject.type, label = label, top = 0 }
    quantity.kind, quantity.key = quantities.timer_kind(subject) and "time" or kind, kind .. " " .. label
    quantity.cuts, quantity.copies, quantity.origins, quantity.periods, quantity.samples = {}, {}, {}, {}, {}
    quantity.is_input = kind == "answer" or kind == "parameter" and plan == self.main
    quantity.domain = quantity.is_input and subject.domain or nil
    quantity.is_relevant = kind == "binding"
      or kind == "variable" and subject.role ~= "variable" and subject.key ~= "#elapsed" and subject.key ~= "#dt"
    self.by_subject[subject], self.all[#self.all + 1] = quantity, quantity
  end
  return self.by_subject[subject]
end

---The quantity whose value the node itself reads.
---@param node Expr
---@param plan Plan
---@return Quantity?
function Quantities:read_by(node, plan)
  return node.tag == "var" and self:of(node.var, "variable", plan)
    or node.tag == "param" and self:of(node.param, "parameter", plan)
    or node.tag == "call" and self:of(node.callee, "answer", plan)
    or node.tag == "bound" and self:of(node.binding, "binding", plan)
    or nil
end

---The quantity of which the expression is a mere copy.
---@param node Expr
---@param plan Plan
---@return Quantity?
function Quantities:copied_by(node, plan)
  local quantity = self:read_by(quantities.uncast(node), plan)
  return quantity and quantity.kind ~= "time" and quantity or nil
end

---Whether the expression may have any value, as far as the search knows.
---@param node Expr
---@param plan Plan
---@return boolean
function Quantities:is_unknown(node, plan)
  if quantities.is_finite(node.type) then
    return false
  end
  local quantity = self:read_by(node, plan)
  if quantity then
    return quantity.is_approximated or false
  end
  return list.find(node.tag == "let" and { node.operands[2] } or node.operands or {}, function(operand)
    return self:is_unknown(operand, plan)
  end) ~= nil
end

return quantities
