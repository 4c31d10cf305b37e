-- Says in plain words what the interpreter reported. It reads only the happenings, so it can be asked at any time.

local expr = require("base.expr")
local instances = require("model.instances")
local list = require("base.list")
local numbering = require("model.numbering")
local phrase = require("explain.phrase")
local scalars = require("model.scalars")
local stmt = require("base.stmt")
local types = require("base.types")
local wording = require("script.wording")

---One happening, in words.
---@class Sentence
---@field verb string a word or so, for a column of its own
---@field text string
---@field span? Span the place in the spec
---@field guest? string the hosted machine or the instance that it is about, after those that host or own it

local narration = {}

local FAULTS = {
  division = "an integer was divided by zero",
  hook = "a task answered 'faulted'",
  queue = "too many events are waiting; 'limit queue' is %d",
  requests = "too many requests are waiting; 'limit requests' is %d",
  steps = "rows or events kept causing each other; 'limit steps' is %d",
  stack = "too many pushes without a return; 'limit stack' is %d",
  push = "a push would enter a state that is suspended",
  ["return"] = "a return found nothing suspended",
  reentry = "a hook called tick, start, stop or load",
  hosted = "a hosted machine faulted",
  invariant = "an invariant was broken",
  outputs = "too many outputs are waiting to be taken; 'limit outputs' is %d",
  messages = "too many messages are waiting; 'limit messages' is %d",
}

---@param reason string
---@param machine Machine that has members
---@return string?
local function fault_of_owner(reason, machine)
  if reason == "steps" then
    local form = "messages, rows or events kept causing each other; a call delivers at most %d messages, and "
      .. "'limit steps' is %d"
    return form:format(machine.limits.exchanges, machine.limits.steps)
  end
  local hosts = numbering.hosting(machine).hosts[1]
  return reason == "hosted" and (hosts and FAULTS.hosted .. ", or " or "") .. "a member faulted and no row took that"
    or nil
end

---Takes off what says whose a happening is.
---@param happening Happening
---@return Happening inner
---@return string[] names of the hosted machines and the instances on the way, outermost first
---@return Machine? machine that did it, unless that is the outermost
function narration.unwrapped(happening)
  local names, machine = {}, nil
  while happening.happening do
    local member = happening.member
    machine = member and member.machine or happening.machine
    names[#names + 1] = member and instances.name(member, happening.index) or machine.name
    happening = happening.happening
  end
  return happening, names, machine
end

---@param reason string
---@param machine Machine
---@return string
function narration.fault(reason, machine)
  local own = reason:find("^code ") and "the program reported a fault, with " .. reason
  return machine.members[1] and fault_of_owner(reason, machine)
    or FAULTS[reason] and FAULTS[reason]:format(machine.limits[reason])
    or own
    or wording.fault(reason)
    or reason
end

---@param row Row
---@param authority Named
---@return Variable? variable the first that the row reads and the authority may not
local function forbidden_variable(row, authority)
  local found = nil
  local function visit(node)
    local readers = node.tag == "var" and node.var.readers
    found = found or readers and not readers[authority] and node.var
  end
  for _, root in ipairs(list.join(phrase.conditions(row), { row.duration })) do
    expr.each(root, visit)
  end
  stmt.each_expr(row.action, visit)
  return found
end

---Why a row whose trigger has come does not fire.
---@param row Row
---@param why "false"|"declined"|"active"
---@param seen Seen
---@param authority? Named
---@return string
function narration.obstacle(row, why, seen, authority)
  if why == "declined" and authority then
    local var = forbidden_variable(row, authority)
    return ("declined, as the authority %s may not read %s"):format(authority.name, var and var.name or "what it reads")
  elseif why == "active" then
    return "its target is active already"
  end
  local reasons = phrase.reasons(phrase.conditions(row), false, seen)
  return reasons == "" and "its condition is never true" or reasons
end

---@param happening Happening
---@return string
local function request_text(happening)
  return (happening.how and happening.how .. " " or "") .. phrase.name(happening.state)
end

local ORIGINS = { raised = ", raised earlier", delayed = ", now due", deferred = ", deferred earlier", output = "" }

---Each answers a verb, a text and perhaps a place; or nothing, if there is nothing to say.
---@type table<string, fun(happening: Happening, machine: Machine): string?, string?, Span?>
local SAY = {}

for _, verb in ipairs({ "enter", "exit", "discard", "suspend", "wake" }) do
  SAY[verb] = function(happening, machine)
    local carried = happening.time and ", which starts at " .. phrase.duration(happening.time, machine) or ""
    return verb, phrase.name(happening.state) .. carried
  end
end

function SAY.row(happening)
  local row = happening.row
  local reasons = phrase.reasons(phrase.conditions(row), true, happening.seen or {})
  local causes = list.join({ row.trigger ~= "when" and row.trigger_text or nil }, { reasons ~= "" and reasons or nil })
  local cause = row.label and table.concat(causes, ", and ") or reasons
  if row.label and cause == "" then
    cause = happening.cause
  end
  return "fire", phrase.row_and_owner(row) .. (cause ~= "" and ": " .. cause or ""), row.span
end

function SAY.passed(happening)
  local row = happening.row
  local why = narration.obstacle(row, happening.why, happening.seen, happening.authority)
  return "skip", ("%s: %s"):format(phrase.row(row), why), row.span
end

function SAY.unarmed(happening, machine)
  local why = happening.left and "due in " .. phrase.duration(happening.left, machine)
    or happening.result == types.results.running and "the work is still running"
    or "the work ended in " .. phrase.value(happening.result, types.result)
  return "skip", ("%s: %s"):format(phrase.row(happening.row), why), happening.row.span
end

function SAY.overruled(happening)
  local row, winner = phrase.row(happening.row), phrase.row_and_owner(happening.winner)
  return "skip", ("%s: it conflicts with %s, which wins"):format(row, winner), happening.row.span
end

function SAY.input(happening)
  if not happening.event then
    return "ignored", ("%s: no active state maps it"):format(happening.input.name)
  end
  return "input", ("%s is mapped to %s"):format(happening.input.name, phrase.name(happening.event))
end

function SAY.event(happening)
  if happening.origin then
    return "event", phrase.event(happening.event, happening.args) .. ORIGINS[happening.origin]
  end
end

function SAY.finished(happening)
  return "event", phrase.name(happening.state) .. " has finished"
end

function SAY.blocked(happening)
  local status = happening.status
  if not status then
    local suspects = table.concat(list.map(happening.event.blockers, phrase.name), " or ")
    return "blocked", ("%s, by %s; the recording does not tell which"):format(phrase.name(happening.event), suspects)
  end
  return "blocked", ("%s, by the status %s"):format(phrase.name(happening.event), status.name), status.span
end

function SAY.deferred(happening)
  local event, state = phrase.name(happening.event), phrase.name(happening.state)
  return "defer", ("%s: %s keeps it until the state changes"):format(event, state), happening.state.span
end

function SAY.ignored(happening)
  local why = happening.has_rows and "none of its rows could fire" or "no active state has a row for it"
  return "ignored", ("%s: %s"):format(phrase.name(happening.event), why)
end

function SAY.raise(happening, machine)
  local delay = happening.delay and " after " .. phrase.duration(happening.delay, machine) or ""
  return "raise", phrase.event(happening.event, happening.args) .. delay
end

function SAY.emit(happening)
  return "emit", phrase.event(happening.output, happening.args)
end

function SAY.message(happening)
  return happening.message.spawning and "spawn" or "send", phrase.message(happening.message)
end

function SAY.delivering(happening)
  local message = happening.message
  if message.event then
    local each = message.member.is_array and not message.index and ", to each instance" or ""
    return "deliver", phrase.message(message) .. each
  end
end

function SAY.dropped(happening)
  local message = happening.message
  local name = instances.name(message.member, happening.index)
  return "dropped", ("%s: %s is not running"):format(phrase.name(message.event), name)
end

function SAY.spawned(happening)
  return "spawned", instances.name(happening.member, happening.index)
end

function SAY.cancel(happening)
  return "cancel", phrase.name(happening.event)
end

function SAY.request(happening)
  return "request", request_text(happening) .. ", which waits for the end of a tick"
end

function SAY.requested(happening)
  return "move", ("to %s, as requested"):format(request_text(happening))
end

local MOST_SHOWN_WHOLE = 4 -- scalars of a value that is assigned

---@param name string
---@param from string
---@param to string
---@return string
local function change(name, from, to)
  return ("%s = %s (was %s)"):format(name, to, from)
end

function SAY.assign(happening)
  local name, type, from, to = happening.var.name, happening.var.type, happening.from, happening.to
  if scalars.count(type) > MOST_SHOWN_WHOLE then
    local changes = wording.changes(name, from, to, type, change)
    return changes ~= "" and "set" or nil, changes
  end
  local old, new = phrase.value(from, type), phrase.value(to, type)
  if old ~= new or type.kind == "ptr" and from ~= to then
    return "set", change(name, old, new)
  end
end

function SAY.omitted(happening)
  return "...", ("%d more of the kind"):format(happening.count)
end

function SAY.call(happening)
  local callee = happening.callee
  local answer = callee.type ~= types.void and ", which answers " .. phrase.value(happening.answer, callee.type) or ""
  return "call", callee.name .. phrase.arguments(callee, happening.args) .. answer
end

function SAY.chose(happening)
  local scores = list.map(happening.candidates, function(child, index)
    return ("%s %s"):format(phrase.name(child), phrase.value(happening.weights[index], types.f32))
  end)
  return "choose",
    ("%s in %s, %s: %s"):format(
      phrase.name(happening.child),
      phrase.name(happening.state),
      happening.how == "randomize" and "at random, by weight" or "by score",
      table.concat(scores, ", ")
    )
end

function SAY.apply(happening, machine)
  local duration = happening.duration and " for " .. phrase.duration(happening.duration, machine) or ""
  return "status", happening.status.name .. " is on" .. duration
end

function SAY.clear(happening)
  local status = happening.status
  local why = happening.why == "time" and "its time is up"
    or happening.why == "condition" and phrase.reasons({ status.condition }, false, happening.seen)
    or ""
  return "status", status.name .. " is off" .. (why ~= "" and ": " .. why or "")
end

function SAY.check(happening)
  local condition = happening.node.value
  local holds = happening.seen[condition]
  local reasons = phrase.reasons({ condition }, holds, happening.seen)
  return "check", (holds and "succeeds" or "fails") .. (reasons ~= "" and ": " .. reasons or ""), happening.node.span
end

function SAY.wait(happening, machine)
  return "wait",
    happening.left > 0 and phrase.duration(happening.left, machine) .. " more" or "is over",
    happening.node.span
end

function SAY.work(happening)
  return "work", ("of %s ends in %s"):format(phrase.name(happening.state), phrase.value(happening.result, types.result))
end

function SAY.broken(happening)
  local breach = happening.breach
  local guest = breach.guest and "(" .. breach.guest .. ") " or ""
  return "broken",
    ("%sinvariant %s: %s"):format(guest, breach.invariant.text, phrase.breach(breach)),
    breach.invariant.span
end

function SAY.fault(happening, machine)
  local culprit = happening.culprit
  local within = culprit and wording.within(culprit, machine) or ""
  if culprit and culprit.site then
    return "fault", wording.fault(happening.reason, culprit, happening.held) .. within, culprit.site.span
  end
  return "fault",
    narration.fault(happening.reason, machine) .. (culprit and ", in " .. phrase.expression(culprit) or "") .. within
end

---@param happening Happening
---@param machine Machine
---@return Sentence? sentence nil if it is not worth a word
function narration.sentence(happening, machine)
  local inner, guests, doer = narration.unwrapped(happening)
  if not SAY[inner.what] then
    return nil
  end
  local verb, text, span = SAY[inner.what](inner, doer or machine)
  return verb and { verb = verb, text = text, span = span, guest = guests[1] and table.concat(guests, "/") }
end

---@param sentence Sentence
---@return string
function narration.line(sentence)
  return ("%-8s%s%s%s"):format(
    sentence.verb,
    sentence.guest and "(" .. sentence.guest .. ") " or "",
    sentence.text,
    sentence.span and "  [" .. phrase.place(sentence.span) .. "]" or ""
  )
end

local OF_A_SCAN = list.words("unarmed passed overruled")

---A row that is merely not due matters only above one that fires.
---@param happenings Happening[]
---@return Happening[]
local function without_idle_rows(happenings)
  local kept, winners_host = {}, nil
  for _, happening in ipairs(list.reversed(happenings)) do
    local inner, host = happening, ""
    while inner.happening do
      inner, host = inner.happening, ("%s %p %d"):format(host, inner.state or inner.member, inner.index or 0)
    end
    local is_of_scan = OF_A_SCAN[inner.what] or inner.what == "call" and inner.callee.type ~= types.result
    winners_host = (inner.what == "row" or is_of_scan and host == winners_host) and host
    kept[#kept + 1] = (inner.what ~= "unarmed" or winners_host) and happening or nil
  end
  return list.reversed(kept)
end

-- A recording has the last five.
local OF_A_LOOP =
  list.words("assign call request cancel apply clear message dropped changed written read stored answer")
local LONGEST_RUN, KEPT_AT_EACH_END = 32, 4

---Leaves out the middle of each long run of small effects, such as a loop has.
---@param happenings Happening[]
---@return Happening[]
function narration.condensed(happenings)
  local kept, run = {}, {}
  local function end_run()
    if #run > LONGEST_RUN then
      table.move(run, 1, KEPT_AT_EACH_END, #kept + 1, kept)
      kept[#kept + 1] = { what = "omitted", count = #run - 2 * KEPT_AT_EACH_END }
    end
    table.move(run, #run > LONGEST_RUN and #run - KEPT_AT_EACH_END + 1 or 1, #run, #kept + 1, kept)
    run = run[1] and {} or run
  end
  for _, happening in ipairs(happenings) do
    local inner = narration.unwrapped(happening)
    if not OF_A_LOOP[inner.what] then
      end_run()
      kept[#kept + 1] = happening
    elseif inner.what ~= "assign" or not scalars.are_same(inner.from, inner.to, inner.var.type) then
      run[#run + 1] = happening
    end
  end
  end_run()
  return kept
end

---Tells what one command caused. A row that several scans pass over alike is mentioned once.
---@param happenings Happening[]
---@param machine Machine
---@return Sentence[]
function narration.sentences(happenings, machine)
  local skipped = {}
  return list.map(narration.condensed(without_idle_rows(happenings)), function(happening)
    local sentence = narration.sentence(happening, machine)
    if sentence and sentence.verb == "skip" then
      local line = narration.line(sentence)
      if skipped[line] then
        return nil
      end
      skipped[line] = true
    elseif sentence and (sentence.verb == "enter" or sentence.verb == "event") then
      skipped = {}
    end
    return sentence
  end)
end

return narration
