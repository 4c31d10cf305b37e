-- Lays out the tables of params. Machines that hold each other read one table, so that one pointer serves them all.

local ir = require("ir")
local list = require("base.list")
local machine_model = require("model.machine")
local tuning = require("model.tuning")

---@param program Program
---@return Machine[][] groups of the machines that have params in them, each in the order of the program
local function groups_of(program)
  local leader_of, groups, group_of = {}, {}, {}
  local function leader(machine)
    return leader_of[machine] and leader(leader_of[machine]) or machine
  end
  local tuned = list.filter(program.machines, function(machine)
    return tuning.within(machine)[1]
  end)
  for _, outer in ipairs(tuned) do
    for _, inner in ipairs(machine_model.inner_machines(outer)) do
      if tuning.within(inner)[1] and leader(inner) ~= outer then
        leader_of[leader(inner)] = outer
      end
    end
  end
  for _, machine in ipairs(tuned) do
    local last = leader(machine)
    groups[#groups + 1] = not group_of[last] and {} or nil
    group_of[last] = list.extend(group_of[last] or groups[#groups], { machine })
  end
  return groups
end

---The params of the last machine and of the files lie in the table itself, and any other machine has a part of it.
---@param group Machine[]
---@return Tuning
local function lay_out(group)
  local keeper, fields = group[#group], {}
  local layout = { keeper = keeper.name, first = group[1].name, fields = {}, field_of = {} }
  local function add(tunable, to)
    local field = { name = tunable.name, span = tunable.span, type = tunable.type, tunable = tunable }
    layout.field_of[tunable], layout.fields[#layout.fields + 1], to[#to + 1] = field, field, field
  end
  for _, machine in ipairs(group) do
    for _, tunable in ipairs(machine.tunables) do
      if not layout.field_of[tunable] and (machine == keeper or not tunable.owner) then
        add(tunable, fields)
      end
    end
  end
  for _, machine in ipairs(group) do
    local own = {}
    for _, tunable in ipairs(machine.tunables) do
      if not layout.field_of[tunable] then
        add(tunable, own)
      end
    end
    fields[#fields + 1] = own[1] and { name = machine.name, span = machine.span, type = ir.record_type(own) }
    for _, field in ipairs(own) do
      field.within = fields[#fields]
    end
  end
  layout.type = ir.record_type(fields)
  return layout
end

---@param program Program
---@return table<Machine, Tuning>
return function(program)
  local tuning_of = {}
  for _, group in ipairs(groups_of(program)) do
    local layout = lay_out(group)
    for _, machine in ipairs(group) do
      tuning_of[machine] = layout
    end
  end
  return tuning_of
end
