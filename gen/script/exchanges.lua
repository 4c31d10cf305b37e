-- Which messages passed between whom in one call, by the interpreter's happenings or by the records of a recording.

local instances = require("model.instances")
local list = require("base.list")
local text = require("syntax.text")
local wording = require("script.wording")

---One arrow of a sequence diagram. Where `from` or `to` is absent, it is the program that uses the machine.
---@class Exchange
---@field kind "event"|"message"|"spawn"|"output"|"notice"
---@field from? Party
---@field to? Party
---@field text string "fill(40)"
---@field is_dropped? boolean the instance was not running
---@field place integer of the happening that tells of it; 0 for the command itself

local exchanges = {}

---@param outermost Party
---@param happening Happening|TraceRecord
---@return Party
---@return Happening
local function doer_of(outermost, happening)
  local party = happening.of or outermost
  while happening.happening do
    party = instances.inside(party, happening.member or happening.state, happening.index)
    happening = happening.happening
  end
  return party, happening
end

---@type table<string, fun(party: Party, happening: Happening): table?>
local OF_HAPPENING = {}

function OF_HAPPENING.emit(party, happening)
  return { kind = "output", from = party, to = party.outer, text = wording.event(happening.output, happening.args) }
end

function OF_HAPPENING.spawned(party, happening)
  return {
    kind = "spawn",
    from = party,
    to = instances.inside(party, happening.member, happening.index),
    text = "spawn",
  }
end

function OF_HAPPENING.dropped(party, happening)
  local message = happening.message
  local to, shown = instances.inside(party, message.member, happening.index), wording.event(message.event, message.args)
  return { kind = "message", from = party, to = to, text = shown, is_dropped = true }
end

function OF_HAPPENING.event(party, happening)
  local route, args = happening.event.route, happening.args
  if party.member and not happening.origin then
    return { kind = "message", from = party.outer, to = party, text = wording.event(happening.event, args) }
  elseif happening.origin == "output" and route.notice == "full" then
    return { kind = "notice", from = party, to = party, text = route.member.name .. ".full" }
  elseif happening.origin == "output" and route.notice then
    local from = instances.inside(party, route.member, route.index and args[#args] or 0)
    return { kind = "notice", from = from, to = party, text = route.notice }
  end
end

---@param outermost Party
---@param command Command
---@return Exchange?
local function of_command(outermost, command)
  local member = command.member
  if command.tag ~= "send" then
    return command.tag == "input" and { kind = "event", to = outermost, text = text.name(command.subject.name) } or nil
  end
  local shown = command.values[1] and wording.event(command.event, command.values) or text.name(command.event.name)
  if member and (command.index or not member.is_array) then
    return { kind = "message", to = instances.inside(outermost, member, command.index or 0), text = shown }
  end
  return { kind = "event", to = outermost, text = (member and member.name .. "." or "") .. shown }
end

---@param outermost Party the same for all calls of a run
---@param command? Command
---@param happenings (Happening|TraceRecord)[]
---@return Exchange[] in the order in which they were emitted or delivered
function exchanges.of_call(outermost, command, happenings)
  local found = { command and of_command(outermost, command) }
  -- What the caller sends to one instance is delivered at once, and is one arrow.
  local direct = found[1] and found[1].kind == "message"
  found[1] = found[1] and list.with(found[1], { place = 0 })
  for place, wrapped in ipairs(happenings) do
    local party, happening = doer_of(outermost, wrapped)
    local exchange = OF_HAPPENING[happening.what] and OF_HAPPENING[happening.what](party, happening)
    if exchange and direct then
      found[1].is_dropped, direct = exchange.is_dropped, false
    elseif exchange then
      exchange.place, found[#found + 1] = place, exchange
    end
  end
  return found
end

return exchanges
