-- What the page knows of a machine and of those inside it: states, rows, variables, and the source text of all that.
-- Lists are read from 0 in the page, so a state's place is its `index`, with the root first.

local list = require("base.list")
local machine_model = require("model.machine")
local tuning = require("model.tuning")

---The cells that each instance of a machine has. The first are the states', by index.
---@class CellLayout
---@field offsets table<any, integer> by state, variable, param and status, and for "result", "authority" and "time"
---@field values table[] what the page is told of those that are no states
---@field count integer

local outline = {}

---A row that the checker copied for each of its events is one row to the reader.
---@param row Row
---@return integer
function outline.row_id(row)
  return (row.original or row).index
end

---@param outermost Machine
---@return Machine[] machines it, then those inside it at any depth, each once
function outline.machines(outermost)
  local found, is_listed = { outermost }, {}
  for _, machine in ipairs(found) do
    for _, inner in ipairs(machine_model.inner_machines(machine)) do
      found[#found + 1], is_listed[inner] = not is_listed[inner] and inner or nil, true
    end
  end
  return found
end

---@param machine Machine
---@param outermost Machine which has the params of all
---@return CellLayout
function outline.cells(machine, outermost)
  local states, offsets, values = machine_model.all_states(machine), {}, {}
  local function add(subject, fields)
    offsets[subject] = #states + #values
    values[#values + 1] = list.with(fields, { offset = offsets[subject] })
  end
  for _, state in ipairs(states) do
    offsets[state] = state.index
    for _, var in ipairs(state.vars) do
      add(var, { group = "variable", name = var.name, owner = state.index })
    end
  end
  for _, tunable in ipairs(machine == outermost and tuning.within(machine) or {}) do
    add(tunable, { group = "param", name = tuning.name(machine, tunable) })
  end
  for _, status in ipairs(machine.statuses) do
    add(status, { group = "status", name = status.name })
  end
  for _, name in ipairs({ "result", "authority", "time" }) do
    add(name, { group = "machine", name = name })
  end
  return { offsets = offsets, values = values, count = #states + #values }
end

---Names the scan, other than an event's, in which a row competes.
---@param row Row
---@return string?
local function own_scan(row)
  if row.results and not row.owner.work then
    return "finish " .. row.owner.index
  end
  return row.trigger == "always" and "always" or (row.trigger ~= "on" or row.results) and "tick" or nil
end

---The scan that a row has won, if the rows after it were therefore not tried.
---@param row Row
---@param event? Event that its machine was last offered
---@return string?
function outline.scan_ended_by(row, event)
  local is_taken = event and (row.wildcard or list.index(row.events, event))
  local scan = event and is_taken and "on " .. event.name or own_scan(row)
  return not (row.continues or scan == "tick" and not row.target) and scan or nil
end

---@param state State
---@return string
local function kind_of(state)
  return state.final and "final" or state.kind ~= "plain" and state.kind or state.parent and "state" or "machine"
end

---@param rows Row[]
---@param place fun(span: Span): table
---@return table[]
local function describe_rows(rows, place)
  local scans = {}
  return list.map(rows, function(row)
    local id = outline.row_id(row)
    scans[id] = scans[id] or { row.wildcard and "on *" or own_scan(row) }
    for _, event in ipairs(row.events) do
      table.insert(scans[id], "on " .. event.name)
    end
    return not row.original
        and { id = id, label = row.label, text = row.text, place = place(row.span), scans = scans[id] }
      or nil
  end)
end

---@param outermost Machine
---@return table
function outline.of(outermost)
  local files, file_places, machines = {}, {}, outline.machines(outermost)
  local machine_places = list.places(machines)

  ---@param span Span
  local function place(span)
    local file = span.source
    if not file_places[file] then
      file_places[file] = #files
      files[#files + 1] = { path = file.path, text = file.text }
    end
    return { file = file_places[file], first = (file:position(span.from)), last = (file:position(span.to)) }
  end

  local described = list.map(machines, function(machine)
    local states = list.map(machine_model.all_states(machine), function(state)
      return {
        name = state.parent and state.name or machine.name,
        parent = state.parent and state.parent.index,
        kind = kind_of(state),
        place = place(state.span),
        any = describe_rows(state.any_rows, place),
        rows = describe_rows(state.rows, place),
        defers = list.names(state.defers),
      }
    end)
    local members = list.map(machine.members, function(member)
      return { name = member.name, count = member.count, machine = machine_places[member.machine] - 1 }
    end)
    local values = outline.cells(machine, outermost).values
    return { name = machine.name, states = states, members = members, values = values }
  end)
  return { clock = outermost.clock, machines = described, files = files }
end

---Whether anything inside the machine sends or emits.
---@param outermost Machine
---@return boolean
function outline.has_messages(outermost)
  return list.find(outline.machines(outermost), function(machine)
    return machine.members[1] or machine.outputs[1]
  end) ~= nil
end

return outline
