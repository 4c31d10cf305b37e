-- Puts the steps of a recording into lines for people to read, in the listing and in the viewer.

local commands = require("recording.commands")
local instances = require("model.instances")
local list = require("base.list")
local text = require("syntax.text")
local types = require("base.types")
local value = require("base.value")
local wording = require("script.wording")

---One thing that happened in a step.
---@class ListedLine
---@field record? TraceRecord
---@field depth integer how many events, hooks and calls are open around it
---@field verb? string absent from an assignment and from a call of the machine
---@field text string
---@field answer? string what the event, the hook or the call came to

local lines = {}

local TIME_WIDTH = 10

---@param state State
---@return string
local function name_of(state)
  return text.name(state.name)
end

---@param record TraceRecord
---@return string verb
---@return string text
local function of_state(record)
  return record.what, name_of(record.state)
end

---@param verb? string
---@return fun(record: TraceRecord): string?, string
local function of_change(verb)
  return function(record)
    return verb, commands.changes(record)
  end
end

---Each answers a verb and a text. The kinds that are missing here have no line of their own.
---@type table<string, fun(record: TraceRecord): string?, string?>
local LINES = {
  enter = of_state,
  exit = of_state,
  discard = of_state,
  changed = of_change(),
  stored = of_change(),
  written = of_change("set"),
  read = of_change("found"),
  row = function(record)
    local row = record.row
    local owner = (row.owner.parent and name_of(row.owner) or record.of.machine.name) .. (row.is_any and ", any" or "")
    local label = row.label and value.quote(row.label) .. ": " or ""
    return "row", ("%s: %s%s%s"):format(owner, label, row.text, row.causes[2] and ", because " .. record.cause or "")
  end,
  event = function(record)
    return "event", wording.event(record.event, record.args)
  end,
  emit = function(record)
    return "emit", wording.event(record.output, record.args)
  end,
  message = function(record)
    return record.message.spawning and "spawn" or "send", wording.message(record.message, wording.value)
  end,
  dropped = function(record)
    local message = record.message
    local name = instances.group_name(message.member, record.indices)
    return "dropped", ("%s.%s: not running"):format(name, wording.event(message.event, message.args))
  end,
  spawned = function(record)
    return "spawned", instances.name(record.member, record.index)
  end,
  active = function(record)
    return "now", record.of.outer and wording.position(record.leaves, record.result)
  end,
  fault = function(record)
    return "fault", record.reason
  end,
  hook = function(record)
    return "call", record.callee.name
  end,
  call = function(record)
    return nil, commands.brief(record.command, record.of.machine)
  end,
  statuses = function(record)
    local on = list.filter(record.of.machine.statuses, function(status)
      return record.statuses[status]
    end)
    return "statuses", on[1] and table.concat(list.names(on), ", ") or "none"
  end,
}

local OPENS, CLOSES = list.words("event hook call"), list.words("outcome answer return")
local ANSWERING = list.words("send input request")

---What a record that closes another adds to that one's line.
---@param record TraceRecord
---@param opening TraceRecord
---@return string?
local function conclusion(record, opening)
  if record.callee then
    return record.callee.type ~= types.void and wording.value(record.value, record.callee.type) or nil
  end
  return (opening.event or ANSWERING[opening.command.tag]) and record.outcome or nil
end

---@param party Party
---@return string
local function label_of(party)
  local has_member = list.find(party.hosts, function(holder)
    return holder.spawnings
  end)
  return party.outer and ("[%s] "):format(has_member and party.name or party.machine.name) or ""
end

---A message for each instance may miss many in a row. One record then stands for them, with their `indices`.
---@param records TraceRecord[]
---@return TraceRecord[]
local function with_drops_joined(records)
  local kept = {}
  for _, record in ipairs(records) do
    local last, message = kept[#kept] or {}, record.what == "dropped" and record.message
    local is_next = message and last.indices and last.of == record.of and last.message.member == message.member
    if
      is_next
      and last.indices[#last.indices] < record.index
      and wording.event(last.message.event, last.message.args) == wording.event(message.event, message.args)
    then
      table.insert(last.indices, record.index)
    else
      kept[#kept + 1] = message and list.with(record, { indices = { record.index } }) or record
    end
  end
  return kept
end

---@param step RecordedStep
---@return ListedLine[]
local function details(step)
  local found, open = {}, {}
  for _, record in ipairs(with_drops_joined(step.records)) do
    if record.what == "checkpoint" then
      break
    elseif CLOSES[record.what] and open[1] then
      local opening = table.remove(open)
      opening.answer = conclusion(record, opening.record)
    elseif LINES[record.what] then
      local verb, said = LINES[record.what](record)
      found[#found + 1] = said and { record = record, depth = #open, verb = verb, text = said }
      open[#open + 1] = OPENS[record.what] and found[#found] or nil
    end
  end
  if step.is_unfinished then
    local hook = open[1] and open[#open].record.callee
    found[#found + 1] =
      { depth = 0, verb = "lost", text = "the recording ends inside " .. (hook and hook.name or "this call") }
  end
  return found
end

---@param step RecordedStep
---@param before? RecordedStep
---@return string? news where the machine is, if that has changed or become known
local function position(step, before)
  local function shown(each)
    local result = each.result ~= 0 and each.result and (" (%s)"):format(types.result.members[each.result + 1]) or ""
    return each.leaves
      and (each.leaves[1] and table.concat(list.map(each.leaves, name_of), " ") or "no state") .. result
  end
  local is_same = before and before.leaves == step.leaves and before.result == step.result
  local now = not is_same and shown(step)
  return now and now ~= (before and shown(before) or not before and "no state") and "in " .. now or nil
end

---@param step RecordedStep
---@param before? RecordedStep
---@return ListedLine[]
function lines.of_step(step, before)
  local found, news = details(step), position(step, before)
  found[#found + 1] = news and { depth = 0, verb = "now", text = news }
  return found
end

local OPENINGS = { fault = "fault: ", statuses = "statuses: ", lost = "!! " }

---@param line ListedLine
---@return string
local function spell(line)
  return ("  "):rep(math.min(line.depth, 20))
    .. (line.record and label_of(line.record.of) or "")
    .. (OPENINGS[line.verb] or line.verb and line.verb .. " " or "")
    .. line.text
    .. (line.answer and " -> " .. line.answer or "")
end

---Prints steps as they come.
---@class Listing
---@field add fun(step: RecordedStep)
---@field flush fun() tells of the equal ticks that have been counted so far

---@param machine Machine
---@param shows_all? boolean also each tick of a run of equal ones
---@param put fun(line: string)
---@return Listing
function lines.listing(machine, shows_all, put)
  local before, previous, repeats = nil, nil, 0
  local function add_line(step, line)
    local time = step and ("%s%d%s"):format(step.is_time_unsure and "~" or "", step.time, machine.clock) or ""
    put(("%" .. TIME_WIDTH .. "s  %s\n"):format(time, line))
  end
  local function flush()
    if repeats > 0 then
      add_line(before, ("the same, %s"):format(repeats == 1 and "once more" or repeats .. " more times"))
    end
    repeats = 0
  end
  local function add(step)
    local inner = list.map(lines.of_step(step, before), spell)
    local whole = step.command and step.command.tag == "tick" and step.text .. table.concat(inner, "\n")
    if whole and whole == previous and not shows_all then
      repeats = repeats + 1
    else
      flush()
      add_line(
        not step.lost and step,
        step.lost and "!! " .. step.text or step.text .. (step.outcome and " -> " .. step.outcome or "")
      )
      for _, line in ipairs(inner) do
        add_line(nil, "  " .. line)
      end
    end
    before, previous = step, whole
  end
  return { add = add, flush = flush }
end

---@param steps RecordedStep[]
---@param machine Machine
---@param shows_all? boolean
---@return string
function lines.write(steps, machine, shows_all)
  local found = {}
  local listing = lines.listing(machine, shows_all, function(line)
    found[#found + 1] = line
  end)
  for _, step in ipairs(steps) do
    listing.add(step)
  end
  listing.flush()
  return table.concat(found)
end

return lines
