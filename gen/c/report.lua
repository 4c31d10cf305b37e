-- The text of `detent build --report`.

local list = require("base.list")
local sizes = require("c.sizes")

---@param plan Plan
---@return string
local function back_end(plan)
  if plan.fusion then
    local cells = plan.fusion.express and "cells that are data" or "handlers"
    return ("fused, with a table of %s: it has no parallel state and fits the size budget"):format(cells)
  end
  return "compact tables: "
    .. (
      plan.options.opt == "size" and "--opt size asks for them"
      or plan.regions and "it has a parallel state; events that each region takes by itself are fused"
      or plan.uses.parallel and "it has a parallel state"
      or "fusing it would exceed the size budget"
    )
end

---@param event? Event
---@param actions number
---@param steps integer
---@return string
local function chain(event, actions, steps)
  if not event then
    return "none: the machine has no events"
  elseif actions >= 2 ^ 53 then
    return ("bounded only by 'limit steps %d': after '%s', rows may keep causing each other"):format(steps, event.name)
  end
  return ("at most %d action%s, after '%s'"):format(actions, actions == 1 and "" or "s", event.name)
end

---@param unit Unit
---@param output Output
---@param runtime string[] the headers that declare the runtime's types
---@param event? Event the one with the longest chain
---@param actions number
---@return string
return function(unit, output, runtime, event, actions)
  local main, found = unit.main, sizes.read(list.join(runtime, { output.header, output.source }))
  local instance, tables = {}, {}
  for index, abi in ipairs(sizes.ABIS) do
    local measure, total = sizes.measurer(found, abi), 0
    for _, each in ipairs(found.tables) do
      total = total + measure(each)
    end
    local bytes = measure({ type = output.registry.by_plan[main]:public("t"), count = 1 })
    instance[index], tables[index] = ("%d (%s)"):format(bytes, abi.name), ("%d (%s)"):format(total, abi.name)
  end
  local lines = {
    "machine:        " .. main.name,
    "instance bytes: " .. table.concat(instance, ", "),
    "table bytes:    " .. table.concat(tables, ", "),
    "longest chain:  " .. chain(event, actions, main.limits.steps),
    "back end:       " .. back_end(main),
  }
  for _, plan in ipairs(unit.plans) do
    lines[#lines + 1] = plan ~= main and ("  of %s: %s"):format(plan.name, back_end(plan)) or nil
  end
  return table.concat(lines, "\n") .. "\n"
end
