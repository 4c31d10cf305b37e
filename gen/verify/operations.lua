-- Puts the search's own version of an operation in place of the one that ships: arithmetic on times, lots, the user's
-- C and the recall of deferred events. This follows the last pass of `opt`, so the passes see the ones that ship.

local expr = require("base.expr")
local forms = require("verify.forms")
local ir = require("ir")
local list = require("base.list")
local plans = require("ir.plan")
local types = require("base.types")
local value = require("base.value")
local walk = require("ir.walk")

---@class Replacing
---@field plan Plan
---@field quantities Quantities
---@field has_recall? boolean in the procedure at hand
---@field has_test_for_room? boolean

local NATIVES = { detent_time_is_later = "is_later", detent_lot = "any_lot", detent_best = "any_best" }
local SATURATING = { ["+"] = "time_sum", ["-"] = "count_down" }

---See `detent_recall` in points.h.
local CONTEXT = list.with(ir.variable("context", types.u32), { is_variable = true })

---@param self Replacing
---@param node Expr
---@return Expr?
local function own_version(self, node)
  local name = node.tag == "native" and NATIVES[node.name] or node.tag == "saturating" and SATURATING[node.op]
  if name then
    return forms.call(name, node.type, table.unpack(node.operands))
  elseif node.tag == "call" then
    local answer = self.quantities:of(node.callee, "answer", self.plan)
    local unused = node.type.is_data and expr.new.const(node.type, value.zero(node.type)) or ir.value(0)
    return answer.is_relevant and forms.call("input_" .. answer.id, node.type) or unused
  elseif node.name == "detent_draw" and (self.quantities.has_lots or plans.inner_fields(self.plan)[1]) then
    return forms.call("generator", node.type, table.unpack(node.operands))
  elseif node.operation and node.operation.name == "recall" then
    local place, budget, test = node.operation.place, node.operation.budget, list.with(node, { operation = false })
    local operands = { ir.INSTANCE, ir.address(assert(place)), ir.address(CONTEXT), budget and ir.address(budget) or 0 }
    self.has_recall = true
    return ir.all(forms.call("recalls_" .. self.plan.name, types.bool, table.unpack(operands)), test)
  elseif node.operation and node.operation.name == "no_room" then
    self.has_test_for_room = true
    local test = list.with(node, { operation = false })
    return ir.all(forms.call("defers_" .. self.plan.name, types.bool, ir.INSTANCE), test)
  end
  assert(node.name ~= "detent_draw", "the verifier does not know what a number is drawn for")
  return nil
end

---@param self Replacing
---@param original Expr
---@return Expr
local function replaced(self, original)
  local node = own_version(self, original) or original
  local operands = node.operands and list.map(node.operands, function(operand)
    return replaced(self, operand)
  end)
  return operands and list.with(node, { operands = operands }) or node
end

---@param known Quantities
---@param field? Field
---@return any
local function is_written_by_host(known, field)
  local quantity = known.by_subject[field or false]
  return quantity and quantity.kind == "variable" and quantity.is_input and quantity.is_relevant
end

---@param plan Plan that `opt` has finished with; it is changed
---@param known Quantities
return function(plan, known)
  local self = { plan = plan, quantities = known } ---@type Replacing
  local is_recalling, has_any_recall, defers = false, false, false
  local seed = plan.calls.seed
  if seed then
    seed.body = { ir.evaluate(forms.call("spawn", types.void, seed.params[1], ir.address(expr.read(plan.own.random)))) }
  end
  for _, proc in ipairs((walk.reachable(plan))) do
    self.has_recall, defers = false, defers or proc.name == "defer"
    local body = walk.rewrite(proc.body, function(node)
      is_recalling = is_recalling or node.var and node.var == plan.own.recalling and expr.is(node.value, true)
      local given, target = node.value and replaced(self, node.value), node.target and replaced(self, node.target)
      local branches = node.branches
        and list.map(node.branches, function(branch)
          return { condition = replaced(self, branch.condition), body = branch.body }
        end)
      local binds = target and target.guest and is_written_by_host(known, target.field)
      return ir.block(
        list.with(node, { value = given, target = target, branches = branches }),
        binds and forms.settle(target)
      )
    end)
    -- The host cannot write a member between its spawning and its start.
    for _, field in ipairs(proc == plan.calls.init and plan.options.is_member and plan.variables or {}) do
      body[#body + 1] = is_written_by_host(known, field) and forms.settle(expr.read(field)) or nil
    end
    proc.body = ir.block(self.has_recall and ir.declare(CONTEXT, 0), body)
    has_any_recall = self.has_recall or has_any_recall
  end
  assert(has_any_recall or not is_recalling, "the verifier cannot find where deferred events are recalled")
  assert(self.has_test_for_room or not defers, "the verifier cannot find where events are deferred")
end
