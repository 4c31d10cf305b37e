-- Spells a whole checkpoint as the `restore` command of a script.

local commands = require("recording.commands")
local contents = require("recording.contents")
local instances = require("model.instances")
local list = require("base.list")
local numbering = require("model.numbering")
local pieces = require("model.pieces")
local read_held = require("recording.held")
local text = require("syntax.text")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")

---What a checkpoint says of one instance.
---@class Checkpointed
---@field values table<Variable|Tunable, any>
---@field statuses table<Status, true>
---@field leaves State[]
---@field result integer
---@field rest_record? TraceRecord
---@field rest RecordedPiece[]

---@class CheckpointWriting
---@field known table<Party, Checkpointed>
---@field literal ShowValue

local checkpoints = {}

---@param step RecordedStep
---@return TraceRecord? mark if it ends with a whole checkpoint
function checkpoints.whole_in(step)
  return not step.is_unfinished and list.find(step.records, function(record)
    return record.what == "whole"
  end) or nil
end

---@param step RecordedStep
---@return table<Party, Checkpointed> known without the pieces of the rest
---@return Party[] parties in their order
function checkpoints.read(step)
  local known, parties, has_begun = {}, {}, false
  for _, record in ipairs(step.records) do
    has_begun = has_begun or record.what == "checkpoint"
    if has_begun then
      parties[#parties + 1] = not known[record.of] and record.of or nil
      local own = known[record.of] or { values = {}, statuses = {}, result = step.result, rest = {} }
      contents.follow(own.values, record, record.of)
      if record.var and not record.var.type.is_data then
        own.values[record.var] = record.value
      end
      own.statuses, own.leaves, own.result =
        record.statuses or own.statuses, record.leaves or own.leaves, record.result or own.result
      known[record.of], own.rest_record = own, record.what == "rest" and record or own.rest_record
    end
  end
  return known, parties
end

---@param states State[]
---@return string
local function names_of(states)
  return table.concat(list.map(list.names(states), text.name), " ")
end

---@param time integer
---@param machine Machine
---@return string
local function duration(time, machine)
  return ("%d%s"):format(time, time <= types.u32.max and machine.clock or "")
end

---@param heading string
---@param lines string[]
---@return string[]
local function block(heading, lines)
  if not lines[2] then
    return { ("%s { %s }"):format(heading, lines[1] or "") }
  end
  local indented = list.map(lines, function(line)
    return "  " .. line
  end)
  return list.join({ heading .. " {" }, indented, { "}" })
end

---The lines for the pieces that belong to no state.
---@type table<string, fun(given: RecordedPiece, machine: Machine, literal: ShowValue): string>
local OF_MACHINES = {
  seed = function(given)
    return "seed " .. given.value
  end,
  authority = function(given)
    return "authority " .. text.name(given.value.name)
  end,
  pushed = function(given)
    return ("pushed %s over %s"):format(text.name(given.state.name), names_of(given.states))
  end,
  deferred = function(given, _, literal)
    return "deferred " .. commands.event(given.value, given.args, literal)
  end,
  delayed = function(given, machine, literal)
    return ("delayed %s after %s"):format(
      commands.event(given.value, given.args, literal),
      duration(given.left, machine)
    )
  end,
  request = function(given)
    return ("request %s%s"):format(given.how and given.how .. " " or "", text.name(given.state.name))
  end,
  output = function(given, _, literal)
    return "output " .. commands.event(given.value, given.args, literal)
  end,
}

---@param given RecordedPiece
---@param machine Machine
---@param literal ShowValue
---@return string?
local function of_state(given, machine, literal)
  local kind, subject, held = given.piece.kind, given.piece.subject, given.value
  if kind == "set" then
    local is_unset = subject.outlives_state and value.is_same(held, value.blank(subject.type), subject.type)
    return not (is_unset and not given.is_live)
        and ("set %s = %s"):format(text.name(subject.name), literal(held, subject.type))
      or nil
  elseif kind == "work" then
    return "work " .. types.result.members[held + 1]
  elseif kind == "running" then
    return "running " .. value.quote(pieces.naming(subject).leaf.names[held])
  end
  local row = subject.trigger and " " .. value.quote(pieces.naming(subject.owner).row.names[subject]) or ""
  return kind .. row .. (held ~= true and " " .. duration(held, machine) or "")
end

---@param self CheckpointWriting
---@param party Party
---@param rest RecordedPiece[]
---@return string[]
local function settings(self, party, rest)
  local own, machine, lines, times = self.known[party], party.machine, {}, {}
  for _, var in ipairs(party.outer and machine.root.vars or numbering.values(machine)) do
    local is_variable = machine.root.vars[var.index] == var
    local name = is_variable and var.name or tuning.name(machine, var --[[@as Tunable]])
    -- The defaults of params, and of an instance that does not run, are left to the spec.
    if is_variable and own.leaves[1] or not value.is_same(own.values[var], var.initial.value, var.type) then
      lines[#lines + 1] = ("set %s = %s"):format(name, self.literal(own.values[var], var.type))
    end
  end
  for _, given in ipairs(rest) do
    times[given.piece] = given.value
  end
  for _, status in ipairs(machine.statuses) do
    local its = pieces.of(machine).of[status]
    local left = its and (status.duration or times[its.limited]) and " for " .. duration(times[its.left] or 0, machine)
    lines[#lines + 1] = own.statuses[status] and "status " .. text.name(status.name) .. (left or "") or nil
  end
  return lines
end

---@param rest RecordedPiece[]
---@return string[]
local function memories(rest)
  local keepers, children = {}, {}
  for _, given in ipairs(rest) do
    if given.piece.kind == "remember" then
      local heading = given.history and ("history %s remembers "):format(text.name(given.history.name)) or "remember "
      keepers[#keepers + 1] = not children[heading] and heading or nil
      children[heading] = list.extend(children[heading] or {}, { given.state })
    end
  end
  return list.map(keepers, function(heading)
    return heading .. names_of(children[heading])
  end)
end

---@param self CheckpointWriting
---@param party Party
---@return string[]
local function lines_of(self, party)
  local own, machine = self.known[party], party.machine
  local rest = own.rest
  local leaves = list.filter(own.leaves, function(leaf)
    return not leaf.is_implied
  end)
  local lines = list.join(
    { leaves[1] and "active " .. names_of(leaves) or own.leaves[1] and "active" or nil },
    { own.result ~= types.results.running and "result " .. types.result.members[own.result + 1] or nil },
    settings(self, party, rest),
    memories(rest)
  )
  local by_state, live = {}, {}
  for _, given in ipairs(rest) do
    local piece = given.piece
    lines[#lines + 1] = OF_MACHINES[piece.kind] and OF_MACHINES[piece.kind](given, machine, self.literal) or nil
    list.extend(live, given.states)
  end
  list.extend(live, own.leaves)
  for _, given in ipairs(rest) do
    local state = given.piece.state
    if state then
      given.is_live = given.piece.kind == "set"
        and list.find(live, function(leaf)
            return leaf.index >= state.index and leaf.index <= state.last
          end)
          ~= nil
      by_state[state.index] = list.extend(by_state[state.index] or {}, { of_state(given, machine, self.literal) })
    end
  end
  for _, state in ipairs(numbering.hosting(machine).hosts) do
    local guest = instances.inside(party, state)
    local hosted = self.known[guest] and block("hosts", lines_of(self, guest))
    by_state[state.index] = hosted and list.join(by_state[state.index], hosted) or by_state[state.index]
  end
  for _, index in ipairs(list.sorted_keys(by_state)) do
    local state, inside = machine.states[index], by_state[index]
    list.extend(lines, state and inside[1] and block("state " .. text.name(state.name), inside) or inside)
  end
  for _, member in ipairs(machine.members) do
    for index = 0, member.count - 1 do
      local inside = lines_of(self, instances.inside(party, member, index))
      list.extend(lines, inside[1] and block("member " .. instances.name(member, index), inside))
    end
  end
  return lines
end

---@param step RecordedStep that ends with a whole checkpoint
---@param literal ShowValue
---@return string[]? lines nil if it makes no sense
function checkpoints.restore(step, literal)
  local known, parties = checkpoints.read(step)
  for _, party in ipairs(parties) do
    local own = known[party]
    local rest = not own.rest_record and {} or read_held.rest(own.rest_record, step.memory)
    if not (rest and own.leaves) then
      return nil
    end
    own.rest = rest
  end
  return block("restore", lines_of({ known = known, literal = literal }, step.outermost))
end

return checkpoints
