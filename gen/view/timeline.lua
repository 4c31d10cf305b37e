-- A run, packed for the page: columns with one entry for each step, over tables in which nothing is repeated.
-- What can be seen of the machine is a row of cells that hold text, and a step keeps only the cells that it changed.
-- The first cells are the states', by index. An empty cell is a state, a variable or a status that is not there.
-- Each line of an array or a struct gets a cell once it has something to show.

local json = require("base.json")
local list = require("base.list")
local outline = require("view.outline")
local sheets = require("view.sheets")

---One line of a step's story. It has a row, a state or a text.
---@class Note
---@field what string a verb
---@field row? Row
---@field state? State
---@field text? string
---@field detail? string
---@field guest? string the hosted machine that it is about

---@class Timeline
---@field data table what the page is given
---@field places table<string, table<string, integer>> where each text, note and story is in `data`
---@field cells table<any, integer> by subject
---@field lines table<Variable, table<string, integer>> the cells of each variable's lines, by name
---@field held table<any, string|Sheet> by subject, after the last step
---@field story integer[] of the open step
---@field skips table<integer, boolean> the notes of rows that the open step has passed over since a row last fired
---@field time integer of the last step
local Timeline = {}
Timeline.__index = Timeline

local timeline = {}

---@param self Timeline
---@param machine Machine
local function assign_cells(self, machine)
  local states, values = list.join({ machine.root }, machine.states), self.data.values
  local function add(subject, fields)
    self.cells[subject] = #states + #values
    values[#values + 1] = list.with(fields, { cell = self.cells[subject] })
  end
  for _, state in ipairs(states) do
    self.cells[state] = state.index
    for _, var in ipairs(state.vars) do
      add(var, { group = "variable", name = var.name, owner = state.index })
    end
  end
  for _, status in ipairs(machine.statuses) do
    add(status, { group = "status", name = status.name })
  end
  for _, name in ipairs({ "result", "authority", "time" }) do
    add(name, { group = "machine", name = name })
  end
  self.data.cellCount = #states + #values
end

---@param machine Machine
---@param origin { kind: "script"|"trace", path: string }
---@return Timeline
function timeline.new(machine, origin)
  local steps = {}
  for _, column in ipairs({ "text", "wait", "outcome", "line", "story", "changeCount", "changes" }) do
    steps[column] = json.integers()
  end
  local data = list.with(origin, { texts = { "" }, notes = {}, stories = {}, values = {}, lines = {}, steps = steps })
  local self = { data = data, cells = {}, lines = {}, held = {}, story = json.integers(), skips = {}, time = 0 }
  self.places = { texts = { [""] = 0 }, notes = {}, stories = {} }
  assign_cells(setmetatable(self, Timeline), machine)
  return self
end

---@param self Timeline
---@param shelf "texts"|"notes"|"stories"
---@param key string
---@param item? any the key itself, if absent
---@return integer place from 0
local function intern(self, shelf, key, item)
  local places, items = self.places[shelf], self.data[shelf]
  if not places[key] then
    places[key] = #items
    items[#items + 1] = item or key
  end
  return places[key]
end

---Adds to the story of the open step. A row that several scans pass over alike is mentioned once.
---@param note Note
function Timeline:note(note)
  local what, text, detail, guest = note.what, note.text, note.detail, note.guest
  local state, row = note.state and note.state.index, note.row and outline.row_id(note.row)
  local key = ("ziizs4s4"):pack(what, state or -1, row or -1, guest or "", text or "", detail or "")
  local place = self.places.notes[key]
    or intern(
      self,
      "notes",
      key,
      { what = what, state = state, row = row, text = text, detail = detail, guest = guest }
    )
  if not self.skips[place] then
    table.insert(self.story, place)
  end
  if what == "skip" then
    self.skips[place] = true
  elseif what == "fire" then
    self.skips = {}
  end
end

---@param self Timeline
---@param var Variable
---@param sheet? Sheet as it is now
---@param earlier? Sheet
---@param changed table<integer, string> gains the lines that differ
local function change_lines(self, var, sheet, earlier, changed)
  local cells, data = self.lines[var] or {}, self.data
  self.lines[var] = cells
  local function change(name, order, text)
    if not cells[name] then
      cells[name], data.cellCount = data.cellCount, data.cellCount + 1
      table.insert(data.lines, { cell = cells[name], of = self.cells[var], name = name, order = order })
    end
    changed[cells[name]] = text
  end
  local continues = sheet and earlier and sheet.background == earlier.background
  if earlier and not continues then
    sheets.each_change(list.with(earlier, { value = false }), earlier.value, change)
  end
  if sheet then
    sheets.each_change(sheet, earlier and continues and earlier.value or nil, change)
  end
end

---@param held string|Sheet|nil
---@return string text of the subject's own cell
---@return Sheet? sheet
local function parted(held)
  if type(held) == "table" then
    return held.heading, held
  end
  return held --[[@as string?]] or ""
end

---Closes a step, which takes the notes since the last one.
---@param step { text: string, time: integer, outcome: string?, line: integer? }
---@param held table<any, string|Sheet> of each state, variable and status, and of "result", "authority" and "time"
function Timeline:close(step, held)
  local steps, changed = self.data.steps, {}
  local with_lines = {}
  local function compare(subject)
    local text, sheet = parted(held[subject])
    local before, earlier = parted(self.held[subject])
    changed[self.cells[subject]] = text ~= before and text or nil
    with_lines[self.cells[subject]] = (sheet or earlier) and { subject, sheet, earlier }
  end
  for subject, now in pairs(held) do
    if now ~= self.held[subject] then
      compare(subject)
    end
  end
  for subject in pairs(self.held) do
    if not held[subject] then
      compare(subject)
    end
  end
  -- New lines get their cells in the order of the variables, so that a page is the same each time.
  for _, cell in ipairs(next(with_lines) and list.sorted_keys(with_lines) or {}) do
    local each = with_lines[cell]
    change_lines(self, each[1], each[2], each[3], changed)
  end
  local cells = list.sorted_keys(changed)
  for _, cell in ipairs(cells) do
    table.insert(steps.changes, cell)
    table.insert(steps.changes, intern(self, "texts", changed[cell]))
  end
  table.insert(steps.changeCount, #cells)
  table.insert(steps.text, intern(self, "texts", step.text))
  table.insert(steps.outcome, intern(self, "texts", step.outcome or ""))
  table.insert(steps.wait, step.time - self.time)
  table.insert(steps.line, step.line or 0)
  table.insert(steps.story, intern(self, "stories", table.concat(self.story, " "), self.story))
  self.held, self.story, self.skips, self.time = held, json.integers(), {}, step.time
end

return timeline
