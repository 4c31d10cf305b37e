-- What the page knows of a machine: its states, their rows, and the source text that both came from.
-- Lists are read from 0 in the page, so a state's place is its `index`, with the root first.

local list = require("base.list")

local outline = {}

---A row that the checker copied for each of its events is one row to the reader.
---@param row Row
---@return integer
function outline.row_id(row)
  return (row.original or row).index
end

---@param state State
---@return string
local function kind_of(state)
  return state.final and "final" or state.kind ~= "plain" and state.kind or state.parent and "state" or "machine"
end

---@param machine Machine
---@return table
function outline.of(machine)
  local files, file_places = {}, {}

  ---@param span Span
  local function place(span)
    local file = span.source
    if not file_places[file] then
      file_places[file] = #files
      files[#files + 1] = { path = file.path, text = file.text }
    end
    return { file = file_places[file], first = (file:position(span.from)), last = (file:position(span.to)) }
  end

  ---@param rows Row[]
  local function describe(rows)
    return list.map(rows, function(row)
      return not row.original and { id = row.index, label = row.label, text = row.text, place = place(row.span) } or nil
    end)
  end

  local states = list.map(list.join({ machine.root }, machine.states), function(state)
    return {
      name = state.parent and state.name or machine.name,
      parent = state.parent and state.parent.index,
      kind = kind_of(state),
      place = place(state.span),
      any = describe(state.any_rows),
      rows = describe(state.rows),
      defers = list.names(state.defers),
    }
  end)
  return { name = machine.name, clock = machine.clock, states = states, files = files }
end

return outline
