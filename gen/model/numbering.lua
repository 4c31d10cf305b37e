-- The numbers by which a recording names rows, structs and hosted machines, and the fingerprint that ties it to its
-- spec. The generated C writes them and `detent trace` reads them, so both take them from here.

local expr = require("base.expr")
local hash = require("base.hash")
local list = require("base.list")
local machine_model = require("model.machine")
local stmt = require("base.stmt")
local tuning = require("model.tuning")
local types = require("base.types")

local numbering = {}

---@generic K, T
---@param compute fun(key: K): T
---@return fun(key: K): T
function numbering.remembered(compute)
  local known = setmetatable({}, { __mode = "k" })
  return function(key)
    known[key] = known[key] or compute(key)
    return known[key]
  end
end

local remembered = numbering.remembered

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

---The machine-level variables and then the params of the whole, numbered from 0.
---@type fun(machine: Machine): any[]
numbering.values = remembered(function(machine)
  return list.join(machine.root.vars, tuning.within(machine))
end)

---The structs whose members the machine uses through pointers, numbered from 0.
---@type fun(machine: Machine): Type[]
numbering.pointees = remembered(function(machine)
  local found, is_found = {}, {}
  local function visit(node)
    local struct = node.tag == "member" and node.operands[1].type.target
    if struct and not is_found[struct] then
      found[#found + 1], is_found[struct] = struct, true
    end
  end
  machine_model.each_expr(machine, visit, true)
  for _, state in ipairs(machine_model.all_states(machine)) do
    for _, invariant in ipairs(state.invariants) do
      expr.each(invariant.condition, visit)
    end
  end
  for _, subroutine in ipairs(machine.subroutines) do
    stmt.each_expr(subroutine.body, visit)
  end
  return found
end)

---Describes what has a name and perhaps a type. Each struct is described once, since they may lead in circles.
---@return fun(subject: { name: string, type?: Type, params?: Parameter[] }): string
function numbering.new_signer()
  local is_described = {}
  local function signature(subject)
    local type = subject.type or {}
    local inner = types.innermost(type)
    inner = inner.target or inner
    local fields = not is_described[inner] and inner.fields or nil
    is_described[inner] = true
    local parts = list.join({ subject.name, type.name }, inner.members, inner.numbers)
    return "(" .. table.concat(list.join(parts, list.map(list.join(subject.params, fields), signature)), " ") .. ")"
  end
  return signature
end

---A hash of all that a recording refers to by number. Comments, layout and build options leave it alone.
---@type fun(machine: Machine): integer
numbering.fingerprint = remembered(function(machine)
  local parts, signature = { machine.name, machine.clock, machine.carries and "carry" or nil }, numbering.new_signer()
  for _, kind in ipairs({ "events", "inputs", "statuses", "authorities", "functions" }) do
    parts[#parts + 1] = table.concat(list.map(machine[kind], signature))
  end
  parts[#parts + 1] = table.concat(list.map(machine.root.vars, signature))
  for _, struct in ipairs(numbering.pointees(machine)) do
    parts[#parts + 1] = signature({ name = "ptr", type = struct })
  end
  for _, tunable in ipairs(tuning.within(machine)) do
    parts[#parts + 1] = "param " .. signature({ name = tuning.name(machine, tunable), type = tunable.type })
  end
  parts[#parts + 1] = machine.outputs[1] and "outputs " .. table.concat(list.map(machine.outputs, signature))
  for _, member in ipairs(machine.members) do
    local size = member.is_array and member.count or 0
    parts[#parts + 1] = ("member %s %d %x"):format(member.name, size, numbering.fingerprint(member.machine))
    for _, spawning in ipairs(member.spawnings) do
      parts[#parts + 1] = "spawn " .. table.concat(list.names(spawning.given), " ")
    end
  end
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
