-- The names in a table of params, which the last of the machines that share it declares.

local list = require("base.list")

local tuning = {}

---@param names Names
---@return Names of the machine that declares the table
function tuning.keeper(names)
  return names:once("keeper", names.plan, function()
    return names:of(assert(list.find(names.registry.plans, function(plan)
      return plan.name == names.plan.tuning.keeper
    end)))
  end)
end

---@param names Names
---@param field Field of the table
---@return string
function tuning.path(names, field)
  local keeper, outer = tuning.keeper(names), field.within
  local own = keeper:field(field, outer and outer.type or names.plan.tuning.type)
  return outer and tuning.path(names, outer) .. "." .. own or own
end

---@param names Names
---@return string
function tuning.defaults(names)
  return tuning.keeper(names):private("defaults")
end

return tuning
