-- Fills the viewer's timeline from a script, which the interpreter plays, or from what a target recorded.

local commands_of = require("recording.commands")
local contents = require("recording.contents")
local list = require("base.list")
local narration = require("explain.narration")
local new_timeline = require("view.timeline").new
local phrase = require("explain.phrase")
local expectations = require("script.expectations")
local scalars = require("model.scalars")
local session = require("script.session")
local story = require("explain.story")
local types = require("base.types")
local value = require("base.value")

local timelines = {}

local ABOUT_A_STATE = list.words("enter exit discard suspend wake")

---@param happening Happening of a row that fired
---@return string
local function cause_of(happening)
  local reasons = happening.seen and phrase.reasons(phrase.conditions(happening.row), true, happening.seen) or ""
  return reasons ~= "" and reasons or happening.cause
end

---@param timeline Timeline
---@param happening Happening
---@param machine Machine
local function tell(timeline, happening, machine)
  local what, row = happening.what, happening.row
  if ABOUT_A_STATE[what] then
    return timeline:note({ what = what, state = happening.state })
  elseif what == "row" then
    return timeline:note({ what = "fire", row = row, detail = cause_of(happening) })
  elseif what == "passed" then
    local why = narration.obstacle(row, happening.why, happening.seen, happening.authority)
    return timeline:note({ what = "skip", row = row, detail = why })
  end
  local sentence = narration.sentence(happening, machine)
  if sentence and row then
    -- The page shows the row itself, so the sentence's mention of it is left out.
    local text, mention = sentence.text, phrase.row(row) .. ": "
    timeline:note({
      what = "skip",
      row = row,
      detail = text:sub(1, #mention) == mention and text:sub(#mention + 1) or text,
    })
  elseif sentence then
    timeline:note({ what = sentence.verb, text = sentence.text, guest = sentence.guest })
  end
end

---@param timeline Timeline
---@param chapter Chapter
---@param machine Machine
local function tell_chapter(timeline, chapter, machine)
  local has_work_ended = list.find(chapter.happenings, function(happening)
    return happening.what == "work"
  end)
  for _, happening in ipairs(narration.condensed(chapter.happenings)) do
    -- That work was still running at the opening of the tick in which it ended explains nothing.
    if not (has_work_ended and happening.what == "unarmed" and happening.result == types.results.running) then
      tell(timeline, happening, machine)
    end
  end
  for _, sentence in ipairs(story.sentences(list.with(chapter, { happenings = {} }), machine)) do
    timeline:note({ what = sentence.verb, text = sentence.text })
  end
end

---@param timeline Timeline
---@param command Command
---@param seen Observation
---@return boolean is_met
local function judge(timeline, command, seen)
  local complaint = expectations.complaint(command, seen)
  local detail = complaint and ("Line %d: %s"):format(command.span.source:position(command.span.from), complaint)
  timeline:note({ what = complaint and "failed" or "met", text = command.text, detail = detail })
  return not complaint
end

local MOST_SCALARS_IN_FULL = 64

---@param heading string
---@param type Type an array or a struct
---@param held any[]?
---@param is_whole boolean all of it is known
---@return Sheet
local function sheet_of(heading, type, held, is_whole)
  local background = is_whole and scalars.count(type) > MOST_SCALARS_IN_FULL and value.blank(type) or nil
  local rest = background and ", zero where not shown" or not is_whole and ", unknown where not shown" or ""
  return { heading = heading .. rest, type = type, value = held, background = background, show = phrase.value }
end

---@param held any
---@param type Type
---@param known? table<Pointee, any[]> what a recording has shown of the structs that pointers lead to
---@return string|Sheet
local function cell_of(held, type, known)
  if type.is_data then
    return sheet_of(type.name, type, held, true)
  elseif type.target and held and not math.type(held) and held.type == type.target then
    return sheet_of(phrase.value(held, type), held.type, known and known[held] or held.value, not known)
  end
  return phrase.value(held, type)
end

---@param instance Interpreter
---@return table<any, string|Sheet>
local function read_instance(instance)
  local machine, authority = instance.machine, instance.authority
  local cells = { result = session.result_name(instance.result), authority = authority and authority.name }
  local function add(state, condition)
    cells[state] = condition
    for _, var in ipairs(state.vars) do
      cells[var] = cell_of(instance.values[var], var.type)
    end
  end
  add(machine.root, nil)
  for _, entry in ipairs(instance.stack) do
    for state in pairs(entry.suspended) do
      add(state, "suspended")
    end
  end
  for state in pairs(instance.active) do
    add(state, "active")
  end
  for status in pairs(instance.statuses) do
    local left = instance:time_left(status)
    cells[status] = left and phrase.duration(left, machine) .. " left" or "on"
  end
  return cells
end

---Each command is a step, and an expectation belongs to the step before it.
---@param machine Machine
---@param commands Command[] with their start
---@param path string
---@return Timeline
---@return integer failed expectations
---@return Break? first_break
function timelines.of_script(machine, commands, path)
  local timeline, run = new_timeline(machine, { kind = "script", path = path }), story.new(machine)
  local time, failed, step = 0, 0, { text = "", time = 0 }
  for index, command in ipairs(commands) do
    if command.tag == "expect" then
      failed = failed + (judge(timeline, command, run.session:observe(command)) and 0 or 1)
    else
      local chapter = run:perform(command)
      tell_chapter(timeline, chapter, machine)
      time = time + (command.tag == "tick" and command.value or 0)
      local line = command.span and command.span.source:position(command.span.from)
      step = { text = command.text, time = time, outcome = chapter.outcome, line = line }
    end
    if (commands[index + 1] or {}).tag ~= "expect" then
      timeline:close(step, read_instance(run.session.instance))
    end
  end
  return timeline, failed, run.session.first_break
end

local VERBS = { changed = "set", written = "set", stored = "set", read = "found" }

---@param timeline Timeline
---@param record TraceRecord
local function tell_record(timeline, record)
  local machine, what = record.of and record.of.machine, record.what
  local guest = record.of and record.of.hosts[1] and machine.name
  if what == "event" then
    timeline:note({ what = "event", text = phrase.event(record.event, record.args), guest = guest })
  elseif what == "answer" then
    local callee = record.callee
    local answer = callee.type ~= types.void and ", which answers " .. phrase.value(record.value, callee.type) or ""
    timeline:note({ what = "call", text = callee.name .. answer, guest = guest })
  elseif VERBS[what] then
    local is_scalar = not record.values
    local text = is_scalar and ("%s = %s"):format(record.var.name, phrase.value(record.value, record.var.type))
    timeline:note({ what = VERBS[what], text = text or commands_of.changes(record), guest = guest })
  elseif ABOUT_A_STATE[what] or what == "row" or what == "fault" or what == "omitted" then
    tell(timeline, guest and { what = "hosted", machine = machine, happening = record } or record, machine)
  end
end

---@param step RecordedStep
---@param machine Machine
---@param known table<any, any[]> the arrays and structs so far
---@param is_whole table<Variable, boolean> those that a checkpoint has given since the last gap
---@return table<any, string|Sheet>
local function read_step(step, machine, known, is_whole)
  local cells = {
    result = step.result and session.result_name(step.result) or "unknown",
    time = step.is_time_unsure and "ticks may be missing" or nil,
  }
  for _, leaf in ipairs(step.leaves or {}) do
    local state = leaf ---@type State?
    while state and not cells[state] do
      cells[state], state = "active", state.parent
    end
  end
  for _, var in ipairs(machine.root.vars) do
    cells[var] = var.type.is_data and sheet_of(var.type.name, var.type, known[var], is_whole[var])
      or step.values[var] == nil and "unknown"
      or cell_of(step.values[var], var.type, known)
  end
  for _, status in ipairs(machine.statuses) do
    cells[status] = not step.statuses and "unknown" or step.statuses[status] and "on" or nil
  end
  return cells
end

---@param machine Machine
---@param steps RecordedStep[]
---@param path string
---@return Timeline
function timelines.of_recording(machine, steps, path)
  local timeline = new_timeline(machine, { kind = "trace", path = path })
  local known, is_whole = {}, {}
  for _, step in ipairs(steps) do
    if step.lost or step.command.tag == "begin" or step.command.tag == "load" then
      known, is_whole = {}, {}
    end
    for _, record in ipairs(list.join({ step.command }, step.records)) do
      contents.follow(known, record)
      if record.what == "value" then
        is_whole[record.var] = true
      end
    end
    local told = list.filter(step.records, function(record)
      return record.what ~= "hook"
    end)
    for _, record in ipairs(narration.condensed(told)) do
      tell_record(timeline, record --[[@as TraceRecord]])
    end
    for _, happening in ipairs(step.happenings) do
      if happening.what == "blocked" then
        tell(timeline, happening, machine)
      end
    end
    if step.lost or step.is_unfinished then
      timeline:note({ what = "lost", text = step.lost or "the recording ends inside this call" })
    end
    timeline:close(step, read_step(step, machine, known, is_whole))
  end
  return timeline
end

return timelines
