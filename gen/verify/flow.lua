-- Follows values through the plans: which quantities can influence a row, a fault or an invariant, and in what way.

local blocks = require("verify.blocks")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")
local quantities = require("verify.quantities")

---@class Flow
---@field quantities Quantities
---@field plan Plan the one being walked
---@field has_changed boolean
---@field stores { quantity: Quantity, value: Expr, plan: Plan }[] the assignments that matter
local Flow = {}
Flow.__index = Flow

---@param quantity Quantity
function Flow:need(quantity)
  self.has_changed = self.has_changed or not quantity.is_relevant
  quantity.is_relevant = true
end

---@param node Expr whose value does not matter
---@return boolean is_kept
function Flow:discard(node)
  local effects = forms.effects(self.quantities, node, self.plan)
  for _, effect in ipairs(effects) do
    self:use(effect)
  end
  return effects[1] ~= nil
end

---@param node Expr that reads a quantity, perhaps through casts
---@return Quantity
function Flow:read(node)
  local inner = quantities.uncast(node)
  local quantity = self.quantities:read_by(inner, self.plan) --[[@as Quantity]]
  self:need(quantity)
  for _, argument in ipairs(inner.operands or {}) do
    self:discard(argument)
  end
  return quantity
end

local ASKS_FOR_EQUAL = list.words("== != > <=")

---@param test { op: string, subject: Expr, other: Expr }
function Flow:test_clock(test)
  local clock = self:read(test.subject)
  if test.other.tag == "const" then
    clock.top = math.max(clock.top, math.min(test.other.value, 0xFFFFFFFF) + (ASKS_FOR_EQUAL[test.op] and 1 or 0))
  elseif quantities.is_period(test.other.var) then
    clock.periods[#clock.periods + 1] = not list.index(clock.periods, test.other.var) and test.other.var or nil
  else
    clock.is_open_ended = true
  end
  self:use(test.other)
end

---@param node Expr whose value matters
function Flow:use(node)
  local cut, clock_test = forms.cut(self.quantities, node, self.plan), forms.clock_test(node)
  if cut then
    table.insert(self:read(cut.subject).cuts, { op = cut.op, constant = cut.other })
  elseif clock_test then
    self:test_clock(clock_test)
  elseif self.quantities:read_by(node, self.plan) then
    self:read(node).is_computed = true
  elseif node.tag == "let" then
    self:store(self.quantities:of(node.binding, "binding", self.plan), node.operands[1])
    self:use(node.operands[2])
  else
    if expr.may_divide_by_zero(node) then
      self:use(forms.has_zero_divisor(node))
    end
    for _, operand in ipairs(node.operands or {}) do
      self:use(operand)
    end
  end
end

---@param quantity Quantity
---@param node Expr
---@return boolean is_kept
function Flow:store(quantity, node)
  if not quantity.is_relevant then
    return self:discard(node)
  elseif quantity.kind ~= "time" and self.quantities:copied_by(node, self.plan) then
    table.insert(self:read(node).copies, quantity)
  else
    self:use(node)
  end
  self.stores[#self.stores + 1] = quantity.kind ~= "time" and { quantity = quantity, value = node, plan = self.plan }
    or nil
  return true
end

---@param node Stmt
---@return boolean is_kept
function Flow:branch(node)
  local is_kept = self:block(node.otherwise)
  for _, branch in ipairs(list.reversed(node.branches)) do
    is_kept = self:block(branch.body) or is_kept
    if is_kept then
      self:use(branch.condition)
    else
      is_kept = self:discard(branch.condition)
    end
  end
  return is_kept
end

---@param node Stmt
---@return boolean is_kept
function Flow:statement(node)
  if node.tag == "assign" then
    local quantity = self.quantities:of(node.var, "variable", self.plan)
    if node.value.tag == "saturating" then
      return quantity.is_relevant or false
    end
    return self:store(quantity, forms.period_in(node) or node.value)
  elseif node.tag == "evaluate" then
    return self:discard(node.value)
  elseif node.tag == "branch" then
    return self:branch(node)
  elseif node.tag == "host" and node.op == "bind" then
    return self:store(self.quantities:of(node.inner, "variable", node.var.hosted), node.args[1])
  end
  for index, param in ipairs(node.tag == "raise" and node.event.params or {}) do
    self:store(self.quantities:of(param, "parameter", self.plan), node.args[index])
  end
  if node.value or node.delay then
    self:use(node.value or node.delay)
  end
  return true
end

---@param block Stmt[]
---@return boolean is_kept
function Flow:block(block)
  local is_kept = false
  for _, node in ipairs(list.reversed(block)) do
    is_kept = self:statement(node) or is_kept
  end
  return is_kept
end

---An event that is offered to a hosted machine carries its arguments along.
function Flow:offers()
  local by_name = {}
  for _, event in ipairs(self.plan.events) do
    by_name[event.name] = event
  end
  for _, field in ipairs(self.plan.hosted) do
    for _, event in ipairs(field.hosted.events) do
      for index, param in ipairs(by_name[event.name] and by_name[event.name].params or {}) do
        self:store(
          self.quantities:of(event.params[index], "parameter", field.hosted),
          expr.new.param(param.type, param)
        )
      end
    end
  end
end

local flow = {}

---The quantity and all that may come to hold its value.
---@param quantity Quantity
---@return Quantity[]
function flow.holders(quantity)
  local found, is_found = { quantity }, { [quantity] = true }
  for _, holder in ipairs(found) do
    for _, copy in ipairs(holder.copies) do
      found[#found + 1] = not is_found[copy] and copy or nil
      is_found[copy] = true
    end
  end
  return found
end

---Fills in the quantities.
---@param known Quantities
---@param plans Plan[]
---@param approximated table<string, boolean> by the keys of quantities; what is computed from them follows
function flow.analyse(known, plans, approximated)
  local self = setmetatable({ quantities = known }, Flow)
  repeat
    self.has_changed, self.stores = false, {}
    for _, quantity in ipairs(known.all) do
      quantity.cuts, quantity.copies = {}, {}
    end
    for _, plan in ipairs(plans) do
      self.plan = plan
      self:offers()
      for _, block in ipairs(blocks.of(plan)) do
        self:block(block)
      end
    end
  until not self.has_changed
  for _, quantity in ipairs(known.all) do
    quantity.is_approximated = approximated[quantity.key] and not quantities.is_finite(quantity.type)
  end
  repeat
    self.has_changed = false
    for _, store in ipairs(self.stores) do
      if not store.quantity.is_approximated and known:is_unknown(store.value, store.plan) then
        store.quantity.is_approximated, self.has_changed = true, true
      end
    end
  until not self.has_changed
end

return flow
