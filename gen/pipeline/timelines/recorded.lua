-- Fills the viewer's timeline from what a target recorded. Its stories are the lines that `detent trace` prints.

local exchanges = require("script.exchanges")
local lines = require("recording.lines")
local list = require("base.list")
local narration = require("explain.narration")
local new_standings = require("pipeline.timelines.standings")
local new_timeline = require("view.timeline").new

-- For the lines that the listing prints without one.
local VERBS = { changed = "assign", stored = "assign", call = "command" }

---@param line ListedLine
---@return Note
local function note_of(line)
  local record = line.record or {}
  local note =
    { what = line.verb or VERBS[record.what], answer = line.answer, depth = line.depth > 0 and line.depth or nil }
  if record.what == "row" then
    note.what, note.row, note.detail = "fire", record.row, record.cause
  elseif record.state then
    note.state = record.state
  else
    note.text, note.detail = line.text, record.reason and narration.fault(record.reason, record.of.machine)
  end
  return note
end

---@param timeline Timeline
---@param step RecordedStep
---@param before? RecordedStep
local function tell_step(timeline, step, before)
  local outermost, command = step.outermost, step.command
  local blames = list.map(step.happenings, function(happening)
    return happening.what == "blocked" and narration.sentence(happening, outermost.machine) or nil
  end)
  if command and command.event and not command.member then
    timeline:offer(outermost, command.event)
  end
  for _, line in ipairs(lines.of_step(step, before)) do
    local party, note = line.record and line.record.of or outermost, note_of(line)
    if line.record and line.record.event then
      timeline:offer(party, line.record.event)
      note.detail = line.answer == "blocked" and party == outermost and blames[1] and table.remove(blames, 1).text
        or nil
    end
    timeline:note(party, note)
  end
  if step.is_joining then
    timeline:note(outermost, { what = "joined", text = "what came before is not known" })
  elseif step.lost or blames[1] then
    timeline:note(outermost, { what = step.lost and "lost" or "blocked", text = step.lost or blames[1].text })
  end
  for _, exchange in ipairs(timeline.has_messages and exchanges.of_call(outermost, command, step.records) or {}) do
    timeline:exchange(exchange)
  end
end

---@param machine Machine
---@param path string
---@return Timeline timeline without steps
---@return fun(step: RecordedStep) add the next step
---@return Standings
return function(machine, path)
  local timeline = new_timeline(machine, { kind = "trace", path = path })
  local standings, before = new_standings(timeline.parties), nil
  return timeline,
    function(step)
      tell_step(timeline, step, before)
      standings:add(step, timeline)
      timeline:close(step)
      before = step
    end,
    standings
end
