-- The user's functions in C: their signatures, and where each hook lies in a table of hooks.

local list = require("base.list")
local plans = require("ir.plan")

local callees = {}

---@param names Names
---@param callee Function
---@return string? declaration of its first parameter, if it is a hook
function callees.instance_parameter(names, callee)
  return callee.is_hook and (callee.is_const and "const " or "") .. names:public("t") .. " *m" or nil
end

---@param names Names
---@param callee Function
---@param name? string
---@return string
function callees.signature(names, callee, name)
  local params = names:parameters(callee.params, callees.instance_parameter(names, callee))
  return ("%s(%s)"):format(names:declaration(callee.type, name or names:callee(callee)), params)
end

---The machines that it hosts directly and that have tables of their own, each once.
---@param plan Plan
---@return Plan[]
function callees.guests_with_tables(plan)
  local seen = {}
  return list.map(plans.inner_fields(plan), function(field)
    local is_new = field.hosted.uses.hook_table and not seen[field.hosted]
    seen[field.hosted] = true
    return is_new and field.hosted or nil
  end)
end

---The hooks in a machine's table, with those of the machines that it hosts.
---@param names Names
---@return { symbol: string, member: string }[]
function callees.table_entries(names)
  local found = list.map(names.plan.functions, function(callee)
    return callee.is_hook and { symbol = names:callee(callee), member = names:member(callee, "hooks") } or nil
  end)
  for _, guest in ipairs(callees.guests_with_tables(names.plan)) do
    for _, entry in ipairs(callees.table_entries(names:of(guest))) do
      found[#found + 1] = { symbol = entry.symbol, member = names:member(guest, "hooks") .. "." .. entry.member }
    end
  end
  return found
end

return callees
