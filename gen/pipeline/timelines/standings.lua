-- How each instance stands, as far as the records so far tell. Steps come in one at a time.

local cells = require("pipeline.timelines.cells")
local contents = require("recording.contents")
local instances = require("model.instances")
local list = require("base.list")
local new_memory = require("recording.memory").new
local numbering = require("model.numbering")
local pieces = require("model.pieces")
local read_held = require("recording.held")
local session = require("script.session")
local tree = require("base.tree")
local tuning = require("model.tuning")
local types = require("base.types")
local value = require("base.value")

---@class KnownValues
---@field values table<Variable, any>
---@field is_whole table<Variable, boolean> the arrays and structs that are known in full

---What is known of one instance. A part that is absent is unknown.
---@class Standing: KnownValues
---@field party Party
---@field inner Standing[]
---@field active? table<State, boolean>
---@field pushed table<State, boolean>[] what each push has suspended
---@field of_states KnownValues the variables of states, which outlast a restart as the target's copies may
---@field statuses? table<Status, true>
---@field result? integer
---@field is_gone? boolean its host is not active
---@field is_moving? boolean a row has fired, and nothing has been entered since

---@class Standings
---@field by_number table<integer, Standing>
---@field pointing Standing[] those that have a variable which can point to a struct
---@field structs table<Pointee, any[]>
---@field has_new_structs boolean the step has told of one
---@field can_read_pieces? boolean the last whole checkpoint numbers its pieces as the spec does
---@field stale table<integer, Standing> by number, those that the step may have changed
local Standings = {}
Standings.__index = Standings

local RUNNING = types.results.running
-- A run without end may point to ever more structs.
local FORGETFUL = { __mode = "k" }

---@param self Standings
---@param standing Standing
---@param how "unknown"|"zero"|"gone" zero is how the target takes an instance that starts afresh
local function reset(self, standing, how)
  local is_zero = how == "zero"
  standing.pushed, standing.values, standing.is_whole, standing.is_gone = {}, {}, {}, how == "gone"
  standing.of_states = how ~= "unknown" and standing.of_states or { values = {}, is_whole = {} }
  standing.active, standing.statuses, standing.result =
    is_zero and {} or nil, is_zero and {} or nil, is_zero and RUNNING or nil
  for _, var in ipairs(is_zero and standing.party.machine.root.vars or {}) do
    standing.values[var], standing.is_whole[var] = value.blank(var.type), true
  end
  self.stale[standing.party.number] = standing
  for _, inner in ipairs(standing.inner) do
    reset(self, inner, is_zero and not inner.party.member and "gone" or how)
  end
end

---@param leaves State[]
---@return table<State, boolean>
local function with_ancestors(leaves)
  local active = {}
  for _, leaf in ipairs(leaves) do
    list.fill(active, list.places(tree.upwards(leaf)))
  end
  return active
end

---@param self Standings
---@param standing Standing
---@param state State
local function drop_guest(self, standing, state)
  if state.work and state.work.machine then
    reset(self, self.by_number[instances.inside(standing.party, state).number], "gone")
  end
end

---Hosted machines have no records of their active states, so those follow from entries, exits and rows.
---@type table<string, fun(self: Standings, standing: Standing, record: TraceRecord)>
local FOLLOW = {}

function FOLLOW.enter(self, standing, record)
  local state, active = record.state, standing.active or {}
  local rival = state.parent.kind ~= "parallel"
    and list.find(state.parent.children, function(child)
      return active[child] and child ~= state
    end)
  for other in pairs(rival and active or {}) do
    if tree.contains(rival, other) then
      active[other], (standing.pushed[#standing.pushed] or {})[other] = nil, true
    end
  end
  standing.active, standing.is_moving = list.fill(active, with_ancestors({ state })), false
  standing.result = not state.parent.parent and state.final or RUNNING
  drop_guest(self, standing, state)
end

function FOLLOW.exit(self, standing, record)
  local state, party = record.state, standing.party;
  (standing.active or {})[state] = nil
  drop_guest(self, standing, state)
  local is_hosted = party.outer and not party.member
  local is_stopped = state.final or not (standing.is_moving or party.machine.takes_requests)
  if is_hosted and is_stopped and state.parent == party.machine.root then
    reset(self, standing, "zero") -- its host may start it again
  end
end

function FOLLOW.discard(self, standing, record)
  for _, suspended in ipairs(standing.pushed) do
    suspended[record.state] = nil
  end
  drop_guest(self, standing, record.state)
end

function FOLLOW.row(_, standing, record)
  local kind = record.row.target and record.row.target.kind
  standing.active = standing.active or with_ancestors({ record.row.owner })
  standing.result, standing.is_moving = standing.result or RUNNING, kind ~= nil and kind ~= "keep"
  if kind == "push" then
    table.insert(standing.pushed, {})
  elseif kind == "return" then
    list.fill(standing.active, table.remove(standing.pushed) or {})
  end
end

function FOLLOW.active(self, standing, record)
  standing.active, standing.result = with_ancestors(record.leaves), record.result or standing.result
  for _, host in ipairs(numbering.hosting(standing.party.machine).hosts) do
    local is_suspended = list.find(standing.pushed, function(suspended)
      return suspended[host]
    end)
    if not (standing.active[host] or is_suspended) then
      drop_guest(self, standing, host)
    end
  end
end

function FOLLOW.statuses(_, standing, record)
  standing.statuses = record.statuses
end

---@param known KnownValues
---@param record TraceRecord|RecordedCall about a variable
local function learn(known, record)
  local var = record.var --[[@as Variable]]
  if var.type.is_data then
    contents.follow(known.values, record, record.of)
    known.is_whole[var] = known.is_whole[var] or record.what == "value"
  else
    known.values[var] = record.value
  end
end

---@param self Standings
function FOLLOW.whole(self, standing, record)
  self.can_read_pieces = record.fingerprint == pieces.fingerprint(standing.party.machine)
end

-- These two read into a memory of their own, or their pointers would change the numbers of structs in the listing.

---@param self Standings
function FOLLOW.rest(self, standing, record)
  local known = standing.of_states
  for _, given in ipairs(self.can_read_pieces and read_held.rest(record, new_memory()) or {}) do
    local var = given.piece.subject
    if given.piece.kind == "set" and not var.type.target then
      known.values[var], known.is_whole[var] = given.value, true
    end
  end
end

---@param self Standings
function FOLLOW.state_variable(self, standing, record)
  local found = self.can_read_pieces and read_held.state_variable(record, new_memory())
  if found then
    learn(standing.of_states, found)
  end
end

---@param self Standings
---@param standing Standing
---@param with_members? boolean
local function forget_state_variables(self, standing, with_members)
  standing.of_states, self.stale[standing.party.number] = { values = {}, is_whole = {} }, standing
  for _, inner in ipairs(standing.inner) do
    if with_members or not inner.party.member then
      forget_state_variables(self, inner, true)
    end
  end
end

---The target reads nothing more of its states, and so nothing of the machines that those host.
function FOLLOW.fault(self, standing)
  standing.result = types.results.faulted
  forget_state_variables(self, standing)
end

function FOLLOW.spawned(self, standing, record)
  reset(self, self.by_number[instances.inside(standing.party, record.member, record.index).number], "zero")
end

---A hosted machine has started once it, or a member of it, leaves a record.
---@param self Standings
---@param standing Standing
local function revive(self, standing)
  if standing.is_gone then
    revive(self, self.by_number[standing.party.outer.number])
  end
  if standing.is_gone then
    reset(self, standing, "zero")
  end
end

---@param self Standings
---@param record TraceRecord|RecordedCall
local function follow(self, record)
  local standing = self.by_number[record.of and record.of.number or 0]
  self.stale[standing.party.number] = standing
  revive(self, standing)
  if record.struct then
    contents.follow(self.structs, record)
    self.has_new_structs = true
  elseif record.var then
    learn(standing, record)
  elseif FOLLOW[record.what] then
    FOLLOW[record.what](self, standing, record --[[@as TraceRecord]])
  end
end

---@param self Standings
---@param known KnownValues
---@param var Variable
---@return string|Sheet
local function cell_of(self, known, var)
  local held = known.values[var]
  return var.type.is_data and cells.sheet(var.type.name, var.type, held, known.is_whole[var])
    or held == nil and "unknown"
    or cells.of(held, var.type, self.structs)
end

---@param self Standings
---@param standing Standing
---@return InstanceCells
local function read(self, standing)
  local party, result, active = standing.party, standing.result, standing.active
  if standing.is_gone then
    return {}
  end
  local held = { result = result and session.result_name(result) or "unknown" }
  for state in pairs(active or {}) do
    held[state] = state.parent and "active" or nil
    held.result = result and held.result or session.result_name(RUNNING)
    for _, var in ipairs(state.parent and state.vars or {}) do
      held[var] = cell_of(self, standing.of_states, var)
    end
  end
  if
    result == RUNNING
    and active
    and not list.find(party.machine.root.children, function(child)
      return active[child]
    end)
  then
    held.result = "not running"
  end
  for _, var in ipairs(party.machine.root.vars) do
    held[var] = cell_of(self, standing, var)
  end
  for _, tunable in ipairs(not party.outer and tuning.within(party.machine) or {}) do
    local known = self:param(tunable)
    held[tunable] = known == nil and "unknown" or cells.of_param(known, tunable, party.machine)
  end
  for _, status in ipairs(party.machine.statuses) do
    held[status] = not standing.statuses and "unknown" or standing.statuses[status] and "on" or nil
  end
  return held
end

---@param tunable Tunable
---@return any held nil unless all of it is known
function Standings:param(tunable)
  local outermost = self.by_number[0]
  if tunable.type.is_data and not outermost.is_whole[tunable] then
    return nil
  end
  return outermost.values[tunable]
end

---Takes in a step, and shows the timeline each instance that it may have changed.
---@param step RecordedStep
---@param timeline Timeline
function Standings:add(step, timeline)
  local outermost, command = self.by_number[0], step.command
  if not command or command.tag == "begin" or command.tag == "load" then
    self.structs, self.can_read_pieces = setmetatable({}, FORGETFUL), nil
    reset(self, outermost, command and command.is_fresh and "zero" or "unknown")
  elseif command.tag == "start" and outermost.result ~= RUNNING or command.tag == "stop" then
    outermost.pushed = {}
    if command.tag == "start" and outermost.result then
      drop_guest(self, outermost, outermost.party.machine.root) -- no record tells that the root is entered afresh
    end
  end
  for _, record in ipairs(list.join({ command }, step.records)) do
    follow(self, record)
  end
  outermost.active = step.leaves and with_ancestors(step.leaves)
  outermost.result, self.stale[0] = step.result, outermost
  for _, standing in ipairs(self.has_new_structs and self.pointing or {}) do
    self.stale[standing.party.number] = standing
  end
  for _, number in ipairs(list.sorted_keys(self.stale)) do
    local held = read(self, self.stale[number])
    held.time = number == 0 and step.is_time_unsure and "ticks may be missing" or nil
    timeline:show(self.stale[number].party, held)
  end
  self.stale, self.has_new_structs = {}, false
end

---@param parties Party[] each after the one around it
---@return Standings
return function(parties)
  local self = setmetatable({ by_number = {}, pointing = {}, stale = {} }, Standings)
  self.structs = setmetatable({}, FORGETFUL)
  for _, party in ipairs(parties) do
    local standing = { party = party, inner = {} }
    self.by_number[party.number] = standing
    table.insert(party.outer and self.by_number[party.outer.number].inner or {}, standing)
    self.pointing[#self.pointing + 1] = list.find(party.machine.root.vars, function(var)
      return var.type.target
    end) and standing
  end
  reset(self, self.by_number[0], "unknown")
  return self
end
