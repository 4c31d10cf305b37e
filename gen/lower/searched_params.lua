-- For the verifier, which has no table: a param without a range is its default, and any other a variable. The outermost
-- machine takes that from the host as it starts, and each machine hands it on to those inside it.

local expr = require("base.expr")
local list = require("base.list")
local stmt = require("base.stmt")

local searched_params = {}

---@param lowering Lowering whose own variables are declared
function searched_params.declare(lowering)
  local plan = lowering.plan
  local function variable(tunable, name)
    local field = { name = lowering:unique(plan.root, name), key = name, type = tunable.type, role = "variable" }
    field.owner, field.initial, field.tunable = plan.root, tunable.initial, tunable
    field.label = plan.tunable_names[tunable]
    table.insert(plan.variables, field)
    return field
  end
  for _, tunable in ipairs(plan.tunables) do
    if tunable.domain then
      plan.held_params[tunable] = variable(tunable, "held " .. tunable.name)
      plan.given_params[tunable] = not plan.options.is_guest and variable(tunable, "given " .. tunable.name) or nil
    end
    local constant = expr.new.const(tunable.type, tunable.initial.value, tunable)
    lowering.read_of[tunable] = tunable.domain and expr.read(plan.held_params[tunable]) or constant
  end
end

---@param plan Plan
---@return Stmt[] what its start begins with
function searched_params.take(plan)
  return list.map(plan.tunables, function(tunable)
    local given = plan.given_params[tunable]
    return given and stmt.new.assign(plan.held_params[tunable], expr.read(given))
  end)
end

---@param plan Plan
---@param inner Plan
---@return PlanBinding[]
function searched_params.bindings(plan, inner)
  return list.map(inner.tunables, function(tunable)
    local theirs = inner.held_params[tunable]
    return theirs and { field = theirs, value = expr.read(plan.held_params[tunable]) }
  end)
end

return searched_params
