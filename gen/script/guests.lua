-- The machines that take part when a script runs one.

local list = require("base.list")
local machine_model = require("model.machine")

---@param machine Machine
---@param found Machine[]
---@return Machine[] found
local function gather(machine, found)
  found[#found + 1] = machine
  for _, inner in ipairs(machine_model.inner_machines(machine)) do
    if not list.index(found, inner) then
      gather(inner, found)
    end
  end
  return found
end

---@param machine Machine
---@return Machine[] machines it and those that it hosts or owns at any depth, each once and after its first host
return function(machine)
  return gather(machine, {})
end
