-- The machines that take part when a script runs one.

local list = require("base.list")
local numbering = require("model.numbering")

---@param machine Machine
---@param found Machine[]
---@return Machine[] found
local function gather(machine, found)
  found[#found + 1] = machine
  for _, state in ipairs(numbering.hosting(machine).hosts) do
    if not list.index(found, state.work.machine) then
      gather(state.work.machine --[[@as Machine]], found)
    end
  end
  return found
end

---@param machine Machine
---@return Machine[] machines it and those that it hosts at any depth, each once and after its first host
return function(machine)
  return gather(machine, {})
end
