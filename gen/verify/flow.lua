-- Follows values through the plans: which cells can influence a row, a fault or an invariant, and in what way.

local cells = require("verify.cells")
local expr = require("base.expr")
local forms = require("verify.forms")
local list = require("base.list")

---@class Flow
---@field cells Cells
---@field plan Plan the one being walked
---@field has_changed boolean
---@field stores { cell: Cell, value: Expr, plan: Plan }[] the assignments that matter
local Flow = {}
Flow.__index = Flow

---@param cell Cell
function Flow:need(cell)
  self.has_changed = self.has_changed or not cell.is_relevant
  cell.is_relevant = true
end

---@param node Expr whose value does not matter
---@return boolean is_kept
function Flow:discard(node)
  local effects = forms.effects(self.cells, node, self.plan)
  for _, effect in ipairs(effects) do
    self:use(effect)
  end
  return effects[1] ~= nil
end

---@param node Expr that reads a cell, perhaps through casts
---@return Cell
function Flow:read(node)
  local inner = cells.uncast(node)
  local cell = self.cells:read_by(inner, self.plan) --[[@as Cell]]
  self:need(cell)
  for _, argument in ipairs(inner.operands or {}) do
    self:discard(argument)
  end
  return cell
end

local ASKS_FOR_EQUAL = list.words("== != > <=")

---@param test { op: string, subject: Expr, other: Expr }
function Flow:test_clock(test)
  local clock = self:read(test.subject)
  if test.other.tag == "const" then
    clock.top = math.max(clock.top, math.min(test.other.value, 0xFFFFFFFF) + (ASKS_FOR_EQUAL[test.op] and 1 or 0))
  elseif cells.is_period(test.other.var) then
    clock.periods[#clock.periods + 1] = not list.index(clock.periods, test.other.var) and test.other.var or nil
  else
    clock.is_open_ended = true
  end
  self:use(test.other)
end

---@param node Expr whose value matters
function Flow:use(node)
  local cut, clock_test = forms.cut(self.cells, node, self.plan), forms.clock_test(node)
  if cut then
    table.insert(self:read(cut.subject).cuts, { op = cut.op, constant = cut.other })
  elseif clock_test then
    self:test_clock(clock_test)
  elseif self.cells:read_by(node, self.plan) then
    self:read(node).is_computed = true
  elseif node.tag == "let" then
    self:store(self.cells:of(node.binding, "binding", self.plan), node.operands[1])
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

---@param cell Cell
---@param node Expr
---@return boolean is_kept
function Flow:store(cell, node)
  if not cell.is_relevant then
    return self:discard(node)
  elseif cell.kind ~= "time" and self.cells:copied_by(node, self.plan) then
    table.insert(self:read(node).copies, cell)
  else
    self:use(node)
  end
  self.stores[#self.stores + 1] = cell.kind ~= "time" and { cell = cell, value = node, plan = self.plan } or nil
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
    local cell = self.cells:of(node.var, "variable", self.plan)
    if node.value.tag == "saturating" then
      return cell.is_relevant or false
    end
    return self:store(cell, forms.period_in(node) or node.value)
  elseif node.tag == "evaluate" then
    return self:discard(node.value)
  elseif node.tag == "branch" then
    return self:branch(node)
  elseif node.tag == "host" and node.op == "bind" then
    return self:store(self.cells:of(node.inner, "variable", node.var.hosted), node.args[1])
  end
  for index, param in ipairs(node.tag == "raise" and node.event.params or {}) do
    self:store(self.cells:of(param, "parameter", self.plan), node.args[index])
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
        self:store(self.cells:of(event.params[index], "parameter", field.hosted), expr.new.param(param.type, param))
      end
    end
  end
end

local flow = {}

---The cell and all that may come to hold its value.
---@param cell Cell
---@return Cell[]
function flow.holders(cell)
  local found, is_found = { cell }, { [cell] = true }
  for _, holder in ipairs(found) do
    for _, copy in ipairs(holder.copies) do
      found[#found + 1] = not is_found[copy] and copy or nil
      is_found[copy] = true
    end
  end
  return found
end

---Fills in the cells.
---@param known Cells
---@param plans Plan[]
---@param blurred table<string, boolean> the keys of the cells to blur; what is computed from them follows
function flow.analyse(known, plans, blurred)
  local self = setmetatable({ cells = known }, Flow)
  repeat
    self.has_changed, self.stores = false, {}
    for _, cell in ipairs(known.all) do
      cell.cuts, cell.copies = {}, {}
    end
    for _, plan in ipairs(plans) do
      self.plan = plan
      self:offers()
      for _, proc in ipairs(plan.procs) do
        self:block(proc.body)
      end
    end
  until not self.has_changed
  for _, cell in ipairs(known.all) do
    cell.is_blurred = blurred[cell.key] and not cells.is_finite(cell.type)
  end
  repeat
    self.has_changed = false
    for _, store in ipairs(self.stores) do
      if not store.cell.is_blurred and known:is_unknown(store.value, store.plan) then
        store.cell.is_blurred, self.has_changed = true, true
      end
    end
  until not self.has_changed
end

return flow
