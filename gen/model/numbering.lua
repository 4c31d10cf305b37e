-- The numbers by which a recording names rows and hosted machines, and the fingerprint that ties it to its spec.
-- The generated C writes them and `detent trace` reads them, so both take them from here.

local hash = require("base.hash")
local list = require("base.list")
local machine_model = require("model.machine")

local numbering = {}

---@generic T
---@param compute fun(machine: Machine): T
---@return fun(machine: Machine): T
local function remembered(compute)
  local known = setmetatable({}, { __mode = "k" })
  return function(machine)
    known[machine] = known[machine] or compute(machine)
    return known[machine]
  end
end

---The rows, numbered from 1.
---@type fun(machine: Machine): Row[]
numbering.rows = remembered(function(machine)
  local rows = {}
  for _, state in ipairs(machine_model.all_states(machine)) do
    list.extend(rows, machine_model.rows_of(state))
  end
  return rows
end)

---Instances are numbered from the outermost, 0, with each before those that it hosts, and those before its members.
---@class Hosting
---@field hosts State[] the states that host a machine
---@field offsets table<State|Member, integer> from the host's number to its guest's, or to a member's first instance's
---@field count integer of the instances, at every depth and with the machine's own

---@type fun(machine: Machine): Hosting
numbering.hosting = remembered(function(machine)
  local hosting = { hosts = {}, offsets = {}, count = 1 }
  for _, state in ipairs(machine_model.all_states(machine)) do
    if state.work and state.work.machine then
      table.insert(hosting.hosts, state)
      hosting.offsets[state] = hosting.count
      hosting.count = hosting.count + numbering.hosting(state.work.machine).count
    end
  end
  for _, member in ipairs(machine.members) do
    hosting.offsets[member] = hosting.count
    hosting.count = hosting.count + member.count * numbering.hosting(member.machine).count
  end
  return hosting
end)

---@param subject { name: string, type?: Type, params?: Parameter[] }
---@return string
local function signature(subject)
  local type = subject.type or {}
  local parts = list.join({ subject.name, type.name }, type.members, list.map(subject.params or {}, signature))
  return "(" .. table.concat(parts, " ") .. ")"
end

---A hash of all that a recording refers to by number. Comments, layout and build options leave it alone.
---@type fun(machine: Machine): integer
numbering.fingerprint = remembered(function(machine)
  local parts = { machine.name, machine.clock, machine.carries and "carry" or nil }
  for _, kind in ipairs({ "events", "inputs", "statuses", "authorities", "functions" }) do
    parts[#parts + 1] = table.concat(list.map(machine[kind], signature))
  end
  parts[#parts + 1] = table.concat(list.map(machine.root.vars, signature))
  for _, state in ipairs(machine_model.all_states(machine)) do
    local hosted = state.work and state.work.machine
    parts[#parts + 1] = ("%s %d %x"):format(state.name, state.depth, hosted and numbering.fingerprint(hosted) or 0)
    for _, row in ipairs(machine_model.rows_of(state)) do
      parts[#parts + 1] = ("%s %d %s"):format(row.label or "", #row.causes, row.text)
    end
  end
  return hash(table.concat(parts, "\n"))
end)

return numbering
