-- A run, packed for the page: columns with one entry for each step, over shelves on which nothing is repeated.
-- What can be seen of an instance is a row of cells that hold text, and a step keeps only the cells that it changed.
-- An empty cell is a state, a variable or a status that is not there.
-- Each line of an array or a struct gets a cell once it has something to show.
-- The page takes the run in batches, each of which has only what is new since the last.

local instances = require("model.instances")
local json = require("base.json")
local list = require("base.list")
local numbering = require("model.numbering")
local outline = require("view.outline")
local sheets = require("view.sheets")

---One line of a step's story. It has a row, a state or a text.
---@class Note
---@field what string a verb
---@field row? Row
---@field state? State
---@field text? string
---@field detail? string
---@field answer? string what the event or the call came to
---@field depth? integer how many events and calls are open around it

---By state, variable and status, and for "result", "authority" and "time".
---@alias InstanceCells table<any, string|Sheet|nil>

---@class ShownInstance
---@field machine integer
---@field base integer its first cell
---@field offsets table<any, integer>
---@field held InstanceCells as last shown
---@field lines table<Variable, table<string, integer>> the cells of each variable's lines, by name
---@field event? Event that it was last offered in the open step

---@alias Shelf "texts"|"notes"|"stories"|"talks"

---@class Timeline
---@field outermost Party
---@field parties Party[] all, each after the one around it
---@field origin { kind: "script"|"trace", path: string }
---@field has_messages boolean
---@field batch table what the page has yet to be given
---@field places table<Shelf, table<string, integer>> where each item is on its shelf
---@field counts table<Shelf|"cells"|"steps", integer>
---@field weight integer about the bytes that the page has for those
---@field cells table<integer, string> as they stand after the last step
---@field shown table<integer, ShownInstance> by the number of a party
---@field story integer[] of the open step: an instance and a note for each line
---@field talk integer[] of the open step: a sender, a receiver and a note for each message
---@field changed table<integer, string> the cells that the open step has changed
---@field offered ShownInstance[] those that have an event
---@field skips table<integer, table<integer, boolean>> by instance, the rows passed over since one last fired
---@field time integer of the last step
local Timeline = {}
Timeline.__index = Timeline

local timeline = {}

local OUTSIDE = -1
local ITEM_WEIGHT, CHANGE_WEIGHT = 64, 16

---@return table
local function empty_batch()
  local steps = {}
  for _, column in ipairs({ "text", "wait", "outcome", "line", "story", "talk", "changeCount", "changes" }) do
    steps[column] = json.integers()
  end
  return { texts = {}, notes = {}, stories = {}, talks = {}, instances = {}, lines = {}, steps = steps }
end

---@param self Timeline
---@param shelf Shelf
---@param key string
---@param item? any the key itself, if absent
---@return integer place from 0
local function intern(self, shelf, key, item)
  local places = self.places[shelf]
  if not places[key] then
    places[key], self.counts[shelf] = self.counts[shelf], self.counts[shelf] + 1
    self.weight = self.weight + ITEM_WEIGHT + #key
    table.insert(self.batch[shelf], item or key)
  end
  return places[key]
end

---@param outermost Party
---@return Party[] parties it and all inside it, each after the one around it
local function parties_in(outermost)
  local all = { outermost }
  for _, outer in ipairs(all) do
    for _, state in ipairs(numbering.hosting(outer.machine).hosts) do
      all[#all + 1] = instances.inside(outer, state)
    end
    for _, member in ipairs(outer.machine.members) do
      for index = 0, member.count - 1 do
        all[#all + 1] = instances.inside(outer, member, index)
      end
    end
  end
  return all
end

---Gives each instance its cells. The page knows it by its party's number.
---@param self Timeline
local function introduce(self)
  local machines, counts = {}, self.counts
  for place, machine in ipairs(outline.machines(self.outermost.machine)) do
    machines[machine] = list.with(outline.cells(machine, self.outermost.machine), { place = place - 1 })
  end
  for _, party in ipairs(self.parties) do
    local machine, holder = machines[party.machine], party.hosts[#party.hosts]
    self.shown[party.number] =
      { machine = machine.place, base = counts.cells, offsets = machine.offsets, held = {}, lines = {} }
    self.batch.instances[party.number + 1] = {
      name = party.name,
      machine = machine.place,
      base = counts.cells,
      outer = party.outer and party.outer.number,
      [party.member and "member" or "host"] = holder and holder.index - (party.member and 1 or 0),
    }
    counts.cells = counts.cells + machine.count
  end
end

---Empties the shelves, between two batches. The next step then has every cell, and needs none of the earlier steps.
function Timeline:renew()
  self.places = { texts = {}, notes = {}, stories = {}, talks = {} }
  self.counts = { texts = 0, notes = 0, stories = 0, talks = 0, steps = 0, cells = self.counts.cells }
  self.weight, self.changed = 0, list.with(self.cells)
  intern(self, "texts", "")
end

---@param machine Machine
---@param origin { kind: "script"|"trace", path: string }
---@return Timeline
function timeline.new(machine, origin)
  local self = setmetatable({ origin = origin, batch = empty_batch(), shown = {}, time = 0 }, Timeline)
  self.outermost, self.has_messages = instances.outermost(machine), outline.has_messages(machine)
  self.counts, self.cells = { cells = 0 }, {}
  self.story, self.talk, self.changed, self.offered, self.skips = json.integers(), json.integers(), {}, {}, {}
  self.parties = parties_in(self.outermost)
  self:renew()
  introduce(self)
  return self
end

---@param self Timeline
---@param note Note
---@param shown? ShownInstance whose row or state it has
---@return integer place
local function intern_note(self, note, shown)
  local state, row = note.state and note.state.index, note.row and outline.row_id(note.row)
  local machine = (state or row) and shown and shown.machine or nil
  local scan = shown and note.what == "fire" and outline.scan_ended_by(note.row, shown.event) or nil
  local key = ("ziiiis4s4s4s4"):pack(
    note.what,
    machine or -1,
    state or -1,
    row or -1,
    note.depth or 0,
    scan or "",
    note.answer or "",
    note.text or "",
    note.detail or ""
  )
  return self.places.notes[key]
    or intern(self, "notes", key, list.with(note, { machine = machine, state = state, row = row, scan = scan }))
end

---Adds to the story of the open step. A row that several scans pass over alike is mentioned once.
---@param party Party
---@param note Note
function Timeline:note(party, note)
  local shown = self.shown[party.number]
  local place, skips = intern_note(self, note, shown), self.skips[party.number]
  if not (skips and skips[place]) then
    table.insert(self.story, party.number)
    table.insert(self.story, place)
  end
  if note.what == "skip" then
    self.skips[party.number] = skips or {}
    self.skips[party.number][place] = true
  elseif note.what == "fire" then
    self.skips[party.number] = nil
  end
end

---Says which event the rows that fire next are competing for.
---@param party Party
---@param event Event
function Timeline:offer(party, event)
  local shown = self.shown[party.number]
  shown.event, self.offered[#self.offered + 1] = event, shown
end

---Adds to the messages of the open step.
---@param exchange { kind: string, from: Party?, to: Party?, text: string, is_dropped: boolean? }
function Timeline:exchange(exchange)
  local note = { what = exchange.kind, text = exchange.text, answer = exchange.is_dropped and "dropped" or nil }
  table.insert(self.talk, exchange.from and exchange.from.number or OUTSIDE)
  table.insert(self.talk, exchange.to and exchange.to.number or OUTSIDE)
  table.insert(self.talk, intern_note(self, note))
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

---@param self Timeline
---@param shown ShownInstance
---@param var Variable
---@param sheet? Sheet as it is now
---@param earlier? Sheet
local function change_lines(self, shown, var, sheet, earlier)
  local cells, counts = shown.lines[var] or {}, self.counts
  shown.lines[var] = cells
  local function change(name, order, text)
    if not cells[name] then
      cells[name], counts.cells = counts.cells, counts.cells + 1
      local line = { cell = cells[name], of = shown.base + shown.offsets[var], name = name, order = order }
      table.insert(self.batch.lines, line)
    end
    self.changed[cells[name]] = text
  end
  local continues = sheet and earlier and sheet.background == earlier.background
  if earlier and not continues then
    sheets.each_change(list.with(earlier, { value = false }), earlier.value, change)
  end
  if sheet then
    sheets.each_change(sheet, earlier and continues and earlier.value or nil, change)
  end
end

---Says how an instance stands after the open step. One that is not mentioned stays as it was.
---@param party Party
---@param held InstanceCells
function Timeline:show(party, held)
  local shown, with_lines = self.shown[party.number], {}
  local function compare(subject)
    local text, sheet = parted(held[subject])
    local before, earlier = parted(shown.held[subject])
    local cell = shown.base + shown.offsets[subject]
    self.changed[cell] = text ~= before and text or self.changed[cell]
    with_lines[cell] = (sheet or earlier) and { subject, sheet, earlier }
  end
  for subject, now in pairs(held) do
    if now ~= shown.held[subject] then
      compare(subject)
    end
  end
  for subject in pairs(shown.held) do
    if not held[subject] then
      compare(subject)
    end
  end
  -- New lines get their cells in the order of the variables, so that a page is the same each time.
  for _, cell in ipairs(next(with_lines) and list.sorted_keys(with_lines) or {}) do
    change_lines(self, shown, table.unpack(with_lines[cell], 1, 3))
  end
  shown.held = held
end

---Closes a step, which takes all that was told since the last one.
---@param step { text: string, time: integer, outcome: string?, line: integer? }
function Timeline:close(step)
  local steps, cells = self.batch.steps, list.sorted_keys(self.changed)
  for _, cell in ipairs(cells) do
    self.cells[cell] = self.changed[cell] ~= "" and self.changed[cell] or nil
    table.insert(steps.changes, cell)
    table.insert(steps.changes, intern(self, "texts", self.changed[cell]))
  end
  table.insert(steps.changeCount, #cells)
  table.insert(steps.text, intern(self, "texts", step.text))
  table.insert(steps.outcome, intern(self, "texts", step.outcome or ""))
  table.insert(steps.wait, step.time - self.time)
  table.insert(steps.line, step.line or 0)
  table.insert(steps.story, intern(self, "stories", table.concat(self.story, " "), self.story))
  table.insert(steps.talk, intern(self, "talks", table.concat(self.talk, " "), self.talk))
  for _, shown in ipairs(self.offered) do
    shown.event = nil
  end
  self.story, self.talk, self.changed, self.offered, self.skips = json.integers(), json.integers(), {}, {}, {}
  self.time, self.counts.steps, self.weight = step.time, self.counts.steps + 1, self.weight + CHANGE_WEIGHT * #cells
end

---Hands over the steps that were closed since the last batch. No step may be open.
---@return table batch for the page's `Run.append`
function Timeline:take()
  local batch = self.batch
  batch.cellCount, self.batch = self.counts.cells, empty_batch()
  return batch
end

return timeline
