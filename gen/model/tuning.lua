-- The params that a machine and those inside it read, and what scripts and tools call them.

local machine_model = require("model.machine")

local tuning = {}

---@param machine Machine
---@return Tunable[] tunables each once: its own, and then those of the machines inside it
function tuning.within(machine)
  if not machine.tunables_within then
    local found, is_listed = {}, {}
    local function add(tunables)
      for _, tunable in ipairs(tunables) do
        found[#found + 1], is_listed[tunable] = not is_listed[tunable] and tunable or nil, true
      end
    end
    add(machine.tunables)
    for _, inner in ipairs(machine_model.inner_machines(machine)) do
      add(tuning.within(inner))
    end
    machine.tunables_within = found
  end
  return machine.tunables_within
end

---@param machine Machine the outermost
---@param tunable Tunable
---@return string name after that of its machine, if that is another
function tuning.name(machine, tunable)
  return (tunable.owner and tunable.owner ~= machine and tunable.owner.name .. "." or "") .. tunable.name
end

---@param machine Machine
---@return table<Tunable, any>
function tuning.defaults(machine)
  local values = {}
  for _, tunable in ipairs(tuning.within(machine)) do
    values[tunable] = tunable.initial.value
  end
  return values
end

return tuning
