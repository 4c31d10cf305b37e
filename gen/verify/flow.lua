-- Follows values through the plans: which quantities can influence a row, a fault or an invariant, and in what way.

local blocks = require("verify.blocks")
local domain = require("base.domain")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")
local plans = require("ir.plan")
local quantities = require("verify.quantities")
local types = require("base.types")

---@class Flow
---@field quantities Quantities
---@field plan Plan the one being walked
---@field has_changed boolean
---@field stores { quantity: Quantity, value: Expr?, source: Quantity?, plan: Plan }[] the assignments that matter
local Flow = {}
Flow.__index = Flow

---@param quantity Quantity
function Flow:need(quantity)
  self.has_changed = self.has_changed or not quantity.is_relevant
  quantity.is_relevant = true
  self.quantities.has_pointees = self.quantities.has_pointees or quantity.kind == "pointee"
  self.quantities.has_lots = self.quantities.has_lots or quantity.kind == "draw"
  if quantity.whole then
    self:need(quantity.whole)
  end
end

---@param array Quantity
---@param wanted Interval of elements that are read
function Flow:need_elements(array, wanted)
  local is_known = list.find(array.indices, function(stretch)
    return stretch.low <= wanted.low and wanted.high <= stretch.high
  end)
  if not is_known then
    array.indices, self.has_changed = domain.of(list.join(array.indices, { wanted }), types.i64), true
  end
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

---@param node Expr a call of one of the spec's procedures
function Flow:pass(node)
  for index, param in ipairs(node.proc.params) do
    self:store(self.quantities:of(param.variable, "local", self.plan), node.operands[index])
  end
end

---@param node Expr that `forms.is_prefixed`
function Flow:prefix(node)
  if node.tag == "let" then
    self:store(self.quantities:of(node.binding, "binding", self.plan), node.operands[1])
  else
    self:use(node.operands[1])
  end
end

---Follows the indices and the pointer that lead to a part.
---@param node Expr
---@param is_read boolean
---@return Quantity? pointer
function Flow:locate(node, is_read)
  local outer = (node.tag == "member" or node.tag == "element") and node.operands[1]
  if not outer then
    return self:reach(node)
  elseif outer.type.target then
    local pointer = self.quantities:pointer_in(node, self.plan)
    self:store(pointer, outer)
    return pointer
  elseif node.tag == "element" then
    local first, last = forms.indices(node.operands[2], outer.type.count)
    self:use(node.operands[2])
    if is_read then
      self:need_elements(self.quantities:read_by(outer, self.plan) --[[@as Quantity]], { low = first, high = last })
    end
  end
  return self:locate(outer, is_read)
end

---Follows the operands of a node whose quantity matters, and that is no part.
---@param node Expr
function Flow:reach(node)
  local quantity, operands = self.quantities:read_by(node, self.plan), node.operands or {}
  ---@cast quantity Quantity
  if node.subroutine then
    return self:pass(node)
  elseif forms.is_prefixed(node) or node.tag == "choice" then
    self:prefix(node)
  end
  for index, operand in ipairs(operands) do
    local holder = forms.holder(self.quantities, quantity, node, index)
    if holder then
      self:store(holder, operand)
    elseif node.callee then
      self:discard(operand)
    elseif node.path then
      self:use(operand)
    elseif node.roll and operand.tag ~= "draw" then
      self:use(operand)
      table.insert(self.stores, { quantity = quantity, value = operand, plan = self.plan })
    end
  end
end

---@param node Expr that reads a quantity, perhaps through casts
---@return Quantity
function Flow:read(node)
  local inner = quantities.uncast(node)
  local quantity = self.quantities:read_by(inner, self.plan) --[[@as Quantity]]
  self:need(quantity)
  self:locate(inner, true)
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
  elseif forms.is_prefixed(node) then
    self:prefix(node)
    self:use(node.operands[2])
  elseif node.tag == "blurred" then
    self:discard(node)
  elseif node.tag == "perform" then
    self:pass(node.operands[1])
  else
    if expr.may_divide_by_zero(node) then
      self:use(forms.has_zero_divisor(node))
    end
    for _, operand in ipairs(node.operands or {}) do
      self:use(operand)
    end
  end
end

---@param source Quantity
---@param holder Quantity that takes its value, as far as that is relevant
function Flow:copy(source, holder)
  self:need(source)
  if not holder.type.is_data then
    table.insert(source.copies, holder)
    table.insert(self.stores, { quantity = holder, source = source })
  end
  for _, stretch in ipairs(holder.indices) do
    self:need_elements(source, stretch)
  end
  for _, part in ipairs(holder.parts) do
    if part.is_relevant then
      self:copy(self.quantities:part(source, part.field and part.field.name), part)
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
    self:copy(self.quantities:copied_by(node, self.plan) --[[@as Quantity]], quantity)
    self:read(node)
  elseif quantity.kind ~= "time" and forms.is_prefixed(node) then
    self:prefix(node)
    self:store(quantity, node.operands[2])
  else
    self:use(node)
    self.stores[#self.stores + 1] = quantity.kind ~= "time" and { quantity = quantity, value = node, plan = self.plan }
      or nil
  end
  return true
end

---@param node Stmt that gives a value to a local or to a part
---@return boolean is_kept
function Flow:write(node)
  local quantity = self.quantities:read_by(node.target, self.plan) --[[@as Quantity]]
  if not quantity.is_relevant then
    local locates = self:discard(node.target)
    return self:discard(node.value) or locates
  end
  local pointer = self:locate(node.target, false)
  for _, leaf in ipairs(pointer and quantities.leaves(quantity) or {}) do
    leaf.writers[pointer or leaf] = true
  end
  return self:store(quantity, node.value)
end

---@param node Stmt that leaves one of the spec's procedures
---@return boolean is_kept
function Flow:answer(node)
  local result = self.quantities:of(node.leaves, "result", self.plan)
  local has_effects = node.value and self:store(result, node.value)
  return has_effects or self.quantities.matters[node.leaves] or false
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
  elseif node.tag == "store" or node.tag == "declare" then
    return self:write(node)
  elseif node.leaves then
    return self:answer(node)
  elseif node.tag == "count" then
    local is_kept = self:block(node.body)
    for _, bound in ipairs(is_kept and node.args or {}) do
      self:use(bound)
    end
    return is_kept
  elseif node.tag == "host" and node.op == "bind" then
    return self:store(self.quantities:of(node.inner, "variable", node.var.hosted), node.args[1])
  end
  for index, taker in ipairs(self.quantities:takers(node, self.plan)) do
    self:store(taker, node.args[index])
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
    by_name[event.name] = not event.route and event or nil
  end
  for _, field in ipairs(self.plan.hosted) do
    for _, event in ipairs(field.hosted.events) do
      for index, param in ipairs(not event.route and by_name[event.name] and by_name[event.name].params or {}) do
        self:store(
          self.quantities:of(event.params[index], "parameter", field.hosted),
          expr.new.param(param.type, param)
        )
      end
    end
  end
end

---So does an output, to the event as which a host or an owner hears it.
function Flow:routes()
  for _, field in ipairs(plans.inner_fields(self.plan)) do
    for _, event in ipairs(self.plan.events) do
      local output = event.route and event.route.output
      local theirs = output and field.hosted.outputs[output.index]
      for index, param in ipairs(output and theirs and theirs.params == output.params and output.params or {}) do
        local heard = self.quantities:of(event.params[index], "parameter", self.plan)
        if heard.is_relevant then
          self:copy(self.quantities:of(param, "output", field.hosted), heard)
        end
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

---The parts of its struct that the spec writes through a pointer that is lent to it. The host leaves those alone.
---@param known Quantities
---@param pointer Quantity
---@return Quantity[]
function flow.written_through(known, pointer)
  local holders = flow.holders(pointer)
  return list.filter(quantities.leaves(known:pointee(pointer.type, pointer.plan)), function(leaf)
    return list.find(holders, function(holder)
      return leaf.writers[holder]
    end)
  end)
end

---Fills in the quantities.
---@param known Quantities
---@param all Plan[]
---@param approximated table<string, boolean> by the keys of quantities; what is computed from them follows
function flow.analyse(known, all, approximated)
  local self = setmetatable({ quantities = known }, Flow)
  repeat
    self.has_changed, self.stores = false, {}
    for _, quantity in ipairs(known.all) do
      quantity.cuts, quantity.copies = {}, {}
    end
    for _, plan in ipairs(all) do
      self.plan = plan
      self:offers()
      self:routes()
      local is_kept = {}
      for _, block in ipairs(blocks.of(plan)) do
        is_kept[block] = self:block(block)
      end
      for _, proc in ipairs(plan.subroutines) do
        self.has_changed = self.has_changed or is_kept[proc.body] and not known.matters[proc]
        known.matters[proc] = is_kept[proc.body]
      end
    end
  until not self.has_changed
  for _, quantity in ipairs(known.all) do
    quantity.is_approximated = approximated[quantity.key]
      and not (quantity.type.is_data or quantities.is_finite(quantity.type))
  end
  repeat
    self.has_changed = false
    for _, store in ipairs(self.stores) do
      local is_unknown = store.source and store.source.is_approximated
        or store.value and known:is_unknown(store.value, store.plan)
      if is_unknown and not store.quantity.is_approximated then
        store.quantity.is_approximated, self.has_changed = true, true
      end
    end
  until not self.has_changed
end

return flow
