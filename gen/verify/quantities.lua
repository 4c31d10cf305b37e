-- The places that hold a value while a machine runs, and what the search knows about each. That of a struct has one
-- for each member, and that of an array one for all its elements; they are made when something asks for them.
-- All instances of a machine share its quantities.

local list = require("base.list")
local range = require("base.range")
local types = require("base.types")

---A comparison of a quantity's value with a constant.
---@class Cut
---@field op string with the quantity on its left
---@field constant Expr

---A "binding" is any value on its way, an "output" a parameter of one, and a "pointee" every struct of one type that
---a pointer leads to.
---@alias QuantityKind "variable"|"parameter"|"output"|"answer"|"binding"|"local"|"result"|"pointee"|"draw"

---@class Quantity
---@field id integer from 0
---@field key string the same in every translation of one program
---@field label string as the user would name it
---@field kind QuantityKind|"time"
---@field subject any a Field, a Parameter, a Function, a Local, a Procedure or the like; a part has that of its whole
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
---@field whole? Quantity the array or struct that it is a part of
---@field field? Field of that struct
---@field parts Quantity[]
---@field indices Domain of an array: the elements that may be read
---@field is_lazy? boolean it is the host's data, or a pointer that the host writes: see support/parts.h
---@field is_lent? boolean a pointer that the spec never assigns, so the host sets it before the start
---@field writers table<Quantity, boolean> of a part of a pointee: the pointers through which the spec writes it
---@field has_fixed_ends? boolean of a draw

---@class Quantities
---@field all Quantity[]
---@field by_subject table<any, Quantity>
---@field titles table<Plan, string> the machines' names
---@field main Plan
---@field pairs Pair[]
---@field matters table<Procedure, boolean> those of the spec's that do something that matters
---@field has_lots? boolean some number that is drawn matters, and so does each draw before it
---@field has_pointees? boolean some member that a pointer leads to matters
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
  return type.kind == "bool" or type.kind == "enum" or type.target ~= nil
end

---@param quantity Quantity
---@return Quantity outermost
function quantities.root_of(quantity)
  return quantity.whole and quantities.root_of(quantity.whole) or quantity
end

---The relevant parts that have none of their own; of a quantity that is not data, itself.
---@param quantity Quantity
---@param found? Quantity[]
---@return Quantity[] found
function quantities.leaves(quantity, found)
  found = found or {}
  found[#found + 1] = quantity.is_relevant and not quantity.type.is_data and quantity or nil
  for _, part in ipairs(quantity.parts) do
    quantities.leaves(part, found)
  end
  return found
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
  return setmetatable({ all = {}, by_subject = {}, matters = {}, main = main, titles = titles }, Quantities)
end

---@param subject any
---@param kind string
---@return string
local function label_of(subject, kind)
  local owner = subject.owner
  if kind == "answer" or kind == "result" then
    return subject.name .. "()"
  end
  local is_owned = owner and (kind == "parameter" or kind == "variable" and owner.parent)
  return is_owned and owner.name .. "." .. subject.name or subject.tunable and subject.label or subject.name
end

---@param quantity table with its kind, label, subject, plan and type
---@return Quantity
function Quantities:add(quantity)
  quantity.id, quantity.top, quantity.key = #self.all, 0, quantity.key or quantity.kind .. " " .. quantity.label
  for name in ("cuts copies origins periods samples parts indices writers"):gmatch("%S+") do
    quantity[name] = {}
  end
  table.insert(self.all, quantity)
  return quantity
end

---@param subject any
---@param kind QuantityKind
---@param plan Plan
---@return Quantity
function Quantities:of(subject, kind, plan)
  if not self.by_subject[subject] then
    local label = (plan == self.main and "" or self.titles[plan] .. ".") .. label_of(subject, kind)
    local quantity = { subject = subject, plan = plan, type = subject.type, label = label }
    quantity.kind, quantity.key = quantities.timer_kind(subject) and "time" or kind, kind .. " " .. label
    local is_sent = kind == "parameter" and plan == self.main and not subject.owner.route
    quantity.is_input = kind == "answer" or kind == "draw" or is_sent
    quantity.domain = quantity.is_input and subject.domain or nil
    quantity.is_relevant = kind == "binding" and not subject.type.is_data
      or kind == "variable" and subject.role ~= "variable" and subject.key ~= "#elapsed" and subject.key ~= "#dt"
    self.by_subject[subject] = self:add(quantity)
  end
  return self.by_subject[subject]
end

---What takes the arguments of a statement that raises, emits, sends or spawns.
---@param node Stmt
---@param plan Plan
---@return Quantity[]
function Quantities:takers(node, plan)
  local subject = node.tag == "raise" and node.event or node.tag == "message" and node.inner or node.output
  local kind = node.spawning and "variable" or node.output and "output" or "parameter"
  return list.map(node.spawning and node.spawning.given or subject and subject.params or {}, function(taker)
    return self:of(taker, kind, node.owned and node.owned.plan or plan)
  end)
end

---@param whole Quantity
---@param name? string of a member; without one, the elements
---@return Quantity
function Quantities:part(whole, name)
  local key = whole.id .. "." .. (name or "")
  if not self.by_subject[key] then
    local field = name and whole.type.fields[whole.type.places[name]]
    local part = { whole = whole, field = field, type = field and field.type or whole.type.element }
    part.kind, part.subject, part.plan = whole.kind, whole.subject, whole.plan
    part.label, part.is_input, part.is_lazy =
      whole.label .. (name and "." .. name or "[]"), whole.is_input, whole.is_lazy
    self.by_subject[key] = self:add(part)
    table.insert(whole.parts, part)
  end
  return self.by_subject[key]
end

---@param pointer Type
---@param plan Plan
---@return Quantity
function Quantities:pointee(pointer, plan)
  local struct = pointer.target --[[@as Type]]
  -- Each machine has a type of its own for one declaration.
  local key = ("%s %d"):format(struct.name, struct.span.from)
  if not self.by_subject[key] then
    local pointee = { kind = "pointee", label = struct.name, subject = struct, plan = plan, type = struct }
    self.by_subject[key] = self:add(list.with(pointee, { is_input = true, is_lazy = true }))
  end
  return self.by_subject[key]
end

---@param node Expr
---@param type Type
---@param plan Plan
---@return Quantity
function Quantities:unnamed(node, type, plan)
  self.by_subject[node] = self.by_subject[node] or self:of({ name = "pointer", type = type }, "binding", plan)
  return self.by_subject[node]
end

---@param node Expr a member that a pointer leads to
---@param plan Plan
---@return Quantity pointer as it is there
function Quantities:pointer_in(node, plan)
  return self:unnamed(node, node.operands[1].type, plan)
end

---@type table<string, fun(self: Quantities, node: Expr, plan: Plan): Quantity?>
local READS = {
  var = function(self, node, plan)
    return self:of(node.var, "variable", plan)
  end,
  owned_var = function(self, node)
    return self:of(node.inner, "variable", node.path[#node.path].plan)
  end,
  param = function(self, node, plan)
    return self:of(node.param, "parameter", plan)
  end,
  call = function(self, node, plan)
    return self:of(node.callee, "answer", plan)
  end,
  bound = function(self, node, plan)
    return self:of(node.binding, "binding", plan)
  end,
  ["local"] = function(self, node, plan)
    return node.variable and self:of(node.variable, "local", plan)
  end,
  invoke = function(self, node, plan)
    return node.subroutine and self:of(node.proc, "result", plan)
  end,
  member = function(self, node, plan)
    local outer = node.operands[1]
    local whole = outer.type.target and self:pointee(outer.type, plan) or self:read_by(outer, plan)
    return self:part(whole --[[@as Quantity]], node.field.name)
  end,
  element = function(self, node, plan)
    return self:part(self:read_by(node.operands[1], plan) --[[@as Quantity]])
  end,
  adopted = function(self, node, plan)
    local pointer = self:unnamed(node, node.type, plan)
    pointer.is_input = true
    return pointer
  end,
  built_in = function(self, node, plan)
    local draw, low, high = self:of(node.roll, "draw", plan), node.operands[1], node.operands[2]
    if not draw.domain then
      local least, most = range.of_built_in("random", { range.bounds(low), range.bounds(high) }, node.type)
      draw.has_fixed_ends = low.tag == "const" and high.tag == "const"
      least, most = draw.has_fixed_ends and low.value or least, draw.has_fixed_ends and high.value or most
      local is_precise = draw.has_fixed_ends or math.max(-least, most) < 2 ^ 53
      draw.domain = {
        is_precise and { low = math.tointeger(least), high = math.tointeger(math.max(least, most)) }
          or range.whole(node.type),
      }
    end
    return draw
  end,
}

---The quantity whose value the node itself reads. Every array and struct has one.
---@param node Expr
---@param plan Plan
---@return Quantity?
function Quantities:read_by(node, plan)
  return READS[node.tag] and READS[node.tag](self, node, plan)
    or node.type.is_data and self:unnamed(node, node.type, plan)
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
  elseif node.tag == "blurred" or node.tag == "cast" and node.operands[1].type.target then
    return true -- the search has no lasting address for a struct
  end
  return list.find(node.tag == "let" and { node.operands[2] } or node.operands or {}, function(operand)
    return self:is_unknown(operand, plan)
  end) ~= nil
end

return quantities
