-- For the differential tests: what a hook's queries answer on the interpreter, in the words of driver/probes.lua.

local list = require("base.list")

---@param items any[]
---@param holds fun(item: any): any
---@return string
local function bits(items, holds)
  return table.concat(list.map(items, function(item)
    return holds(item) and "1" or "0"
  end))
end

---@param instance Interpreter
---@return string
return function(instance)
  local machine, leaf = instance.machine, instance:leaves()[1]
  local answers = ("state=%d is=%s can=%s has=%s deadline=%d result=%d"):format(
    leaf and leaf.index - 1 or #machine.states,
    bits(machine.states, function(state)
      return instance.active[state]
    end),
    bits(machine.events, function(event)
      return instance:can(event)
    end),
    bits(machine.statuses, function(status)
      return instance.statuses[status]
    end),
    instance:next_deadline(),
    instance.result
  )
  return answers
    .. table.concat(list.map(machine.root.vars, function(var)
      return var.type.kind == "int" and (" %x"):format(instance.values[var]) or nil
    end))
end
