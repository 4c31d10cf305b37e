-- Fills the viewer's timeline from a script, which the interpreter plays.

local cell_of_param = require("pipeline.timelines.cells").of_param
local cells_of = require("pipeline.timelines.cells").of
local exchanges = require("script.exchanges")
local expectations = require("script.expectations")
local instances = require("model.instances")
local list = require("base.list")
local narration = require("explain.narration")
local new_timeline = require("view.timeline").new
local phrase = require("explain.phrase")
local session = require("script.session")
local story = require("explain.story")
local types = require("base.types")

---An instance as it was last shown.
---@class Watched
---@field party Party
---@field outer Watched
---@field host? State
---@field instance? Interpreter absent while it is not there
---@field active? table its set of active states, which the interpreter replaces to forget them all
---@field values table<any, Value>
---@field cells InstanceCells
---@field is_volatile? boolean

local ABOUT_A_STATE = list.words("enter exit discard suspend wake")

---@param party Party
---@param happening Happening
---@return Party doer
---@return Happening inner
local function unwrapped(party, happening)
  while happening.happening do
    party, happening =
      instances.inside(party, happening.member or happening.state, happening.index), happening.happening
  end
  return party, happening
end

---@param happening Happening of a row that fired
---@return string
local function cause_of(happening)
  local reasons = phrase.reasons(phrase.conditions(happening.row), true, happening.seen)
  return reasons ~= "" and reasons or happening.cause
end

---@param happening Happening
---@param machine Machine
---@return Note?
local function note_of(happening, machine)
  local what, row = happening.what, happening.row
  if ABOUT_A_STATE[what] then
    return { what = what, state = happening.state }
  elseif what == "row" then
    return { what = "fire", row = row, detail = cause_of(happening) }
  elseif what == "passed" then
    local why = narration.obstacle(row, happening.why, happening.seen, happening.authority)
    return { what = "skip", row = row, detail = why }
  end
  local sentence = narration.sentence(happening, machine)
  if sentence and row then
    -- The page shows the row itself, so the sentence's mention of it is left out.
    local text, mention = sentence.text, phrase.row(row) .. ": "
    return { what = "skip", row = row, detail = text:sub(1, #mention) == mention and text:sub(#mention + 1) or text }
  end
  return sentence and { what = sentence.verb, text = sentence.text }
end

---That work was still running at the opening of the tick in which it ended explains nothing. Nor does each timer that
---is not yet due in each member that stands still.
---@param outermost Party
---@param happenings Happening[]
---@return Happening[]
local function worth_telling(outermost, happenings)
  local has_work_ended, has_fired = {}, {}
  for _, wrapped in ipairs(happenings) do
    local party, happening = unwrapped(outermost, wrapped)
    has_work_ended[party] = has_work_ended[party] or happening.what == "work"
    has_fired[party] = has_fired[party] or happening.what == "row"
  end
  return narration.condensed(list.filter(happenings, function(wrapped)
    local party, happening = unwrapped(outermost, wrapped)
    local is_outdated = has_work_ended[party] and happening.result == types.results.running
    return happening.what ~= "unarmed" or not (is_outdated or wrapped.what == "owned" and not has_fired[party])
  end))
end

---@param breach Breach
---@param all Watched[]
---@return Party? party unless it is the outermost
local function breaker_of(breach, all)
  local found = breach.guest
    and list.find(all, function(watched)
      return watched.party.outer and watched.instance and watched.party.name == breach.guest
    end)
  return found and found.party
end

---@param timeline Timeline
---@param chapter Chapter
---@param all Watched[] as they stand after it
local function tell_chapter(timeline, chapter, all)
  local outermost = timeline.outermost
  for _, wrapped in ipairs(worth_telling(outermost, chapter.happenings)) do
    local party, happening = unwrapped(outermost, wrapped)
    local breaker = happening.breach and breaker_of(happening.breach, all)
    local told = breaker and { what = "broken", breach = list.with(happening.breach, { guest = false }) } or happening
    local note = note_of(told, party.machine)
    if happening.what == "event" then
      timeline:offer(party, happening.event)
    end
    if note then
      timeline:note(breaker or party, note)
    end
  end
  for _, sentence in ipairs(story.sentences(list.with(chapter, { happenings = {} }), outermost.machine)) do
    timeline:note(outermost, { what = sentence.verb, text = sentence.text })
  end
  for _, exchange in
    ipairs(timeline.has_messages and exchanges.of_call(outermost, chapter.command, chapter.happenings) or {})
  do
    timeline:exchange(exchange)
  end
end

---@param timeline Timeline
---@param command Command
---@param seen Observation
---@return boolean is_met
local function judge(timeline, command, seen)
  local complaint = expectations.complaint(command, seen)
  local detail = complaint and ("Line %d: %s"):format(command.span.source:position(command.span.from), complaint)
  timeline:note(timeline.outermost, { what = complaint and "failed" or "met", text = command.text, detail = detail })
  return not complaint
end

---@param instance Interpreter
---@return InstanceCells
---@return boolean is_volatile it can change with no happening of its own, by time or behind a pointer
local function read_instance(instance)
  local machine, authority, is_volatile = instance.machine, instance.authority, false
  local cells = { result = session.result_name(instance.result), authority = authority and authority.name }
  local function add(state, condition)
    cells[state] = condition
    for _, var in ipairs(state.vars) do
      cells[var], is_volatile = cells_of(instance.values[var], var.type), is_volatile or var.type.target ~= nil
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
    cells[status], is_volatile = left and phrase.duration(left, machine) .. " left" or "on", is_volatile or left ~= nil
  end
  if cells.result == "running" and not instance:is_running() then
    cells.result = "not running"
  end
  return cells, is_volatile
end

---@param parties Party[] each after the one around it
---@return Watched[]
local function watch(parties)
  local of_party = {}
  return list.map(parties, function(party)
    of_party[party] = {
      party = party,
      values = {},
      outer = of_party[party.outer],
      host = not party.member and party.hosts[#party.hosts],
    }
    return of_party[party]
  end)
end

---@param outermost Party
---@param chapter Chapter
---@return table<Party, boolean> acted the instances that did anything, and those around them
---@return boolean may_have_set the command or a stub may have set a variable of any other
local function actors_in(outermost, chapter)
  local acted, may_have_set = { [outermost] = true }, chapter.command.tag == "set"
  for _, happening in ipairs(chapter.happenings) do
    local party, inner = unwrapped(outermost, happening) ---@type Party?, Happening
    may_have_set = may_have_set or inner.what == "call"
    while party and not acted[party] and inner.what ~= "unarmed" do
      acted[party], party = true, party.outer
    end
  end
  return acted, may_have_set
end

---@param watched Watched
---@return boolean
local function has_other_values(watched)
  for var, held in pairs(watched.values) do
    if watched.instance.values[var] ~= held then
      return true
    end
  end
  return false
end

---@param watched Watched that is inside another
---@return Interpreter? instance if it is there now
local function find_instance(watched)
  local party, outer, host = watched.party, watched.outer, watched.host
  local around = outer.instance
  if around and host then
    return (around.active[host] or outer.cells[host]) and around.activations[host].child or nil
  end
  return around and around.members[party.member][party.index + 1]
end

---Shows the instances that may have changed, since reading one costs far more than asking that.
---@param timeline Timeline
---@param all Watched[]
---@param outermost Interpreter
---@param chapter Chapter
local function show_changes(timeline, all, outermost, chapter)
  local acted, may_have_set = actors_in(timeline.outermost, chapter)
  for _, watched in ipairs(all) do
    local instance = not watched.outer and outermost or find_instance(watched)
    local active = instance and instance.active
    local is_replaced = instance ~= watched.instance or active ~= watched.active
    if is_replaced or watched.is_volatile or acted[watched.party] or may_have_set and has_other_values(watched) then
      watched.instance, watched.active, watched.cells, watched.is_volatile = instance, active, {}, false
      watched.values = instance and watched.outer and list.with(instance.values) or {}
      if instance then
        watched.cells, watched.is_volatile = read_instance(instance)
      end
      for tunable, held in pairs(not watched.outer and outermost.params or {}) do
        watched.cells[tunable] = cell_of_param(held, tunable, outermost.machine)
      end
      timeline:show(watched.party, watched.cells)
    end
  end
end

---Each command is a step, and an expectation belongs to the step before it.
---@param machine Machine
---@param commands Command[] with their start
---@param path string
---@return Timeline
---@return integer failed expectations
---@return Break? first_break
return function(machine, commands, path)
  local timeline, run = new_timeline(machine, { kind = "script", path = path }), story.new(machine)
  local watched, failed, step = watch(timeline.parties), 0, { text = "", time = 0 }
  for index, command in ipairs(commands) do
    if command.tag == "expect" then
      failed = failed + (judge(timeline, command, run.session:observe(command)) and 0 or 1)
    else
      local chapter = run:perform(command)
      show_changes(timeline, watched, run.session.instance, chapter)
      tell_chapter(timeline, chapter, watched)
      local time = step.time + (command.tag == "tick" and command.value or 0)
      local line = command.span and command.span.source:position(command.span.from)
      step = { text = command.text, time = time, outcome = chapter.outcome, line = line }
    end
    if (commands[index + 1] or {}).tag ~= "expect" then
      timeline:close(step)
    end
  end
  return timeline, failed, run.session.first_break
end
