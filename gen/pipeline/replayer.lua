-- Plays a run that the verifier found on the interpreter, and drops the commands that it does not need.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
local phrase = require("explain.phrase")
local read_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")
local trail = require("verify.trail")
local types = require("base.types")
local value = require("base.value")

---@class Replayer
---@field machine Machine
---@field trail Trail
---@field read fun(line: string): Command
---@field opening Command[]
---@field groups Command[][] for each call, its settings and its command
---@field has_arrived fun(playing: Session): any
---@field budget integer how many more commands shortening may run
local Replayer = {}
Replayer.__index = Replayer

local replayer = {}

local SHORTENING_BUDGET = 30000

---@param playing Session
---@return boolean
function replayer.has_failed(playing)
  return playing.first_break ~= nil or playing.instance.result == types.results.faulted
end

---@param groups Command[][]
---@return Command[][]? arriving those up to the first after which it has arrived
function Replayer:arriving_part(groups)
  local playing = session.new(self.machine)
  for index, group in ipairs(list.join({ self.opening }, groups)) do
    for _, command in ipairs(group) do
      playing:perform(command)
    end
    self.budget = self.budget - #group
    if group[1] and not session.SETTINGS[group[#group].tag] and self.has_arrived(playing) then
      return table.move(groups, 1, index - 1, 1, {})
    elseif replayer.has_failed(playing) then
      break
    end
  end
  return nil
end

---@param a Command[]
---@param b? Command[]
---@return boolean
local function is_same(a, b)
  return b ~= nil
    and #a == #b
    and not list.find(a, function(command)
      return list.index(a, command) ~= list.index(b, command)
    end)
end

---Whether leaving out `size` groups at `first` leaves the same as doing so `stride` places earlier.
---@param groups Command[][]
---@param first integer
---@param size integer
---@param stride integer
---@return boolean
local function repeats(groups, first, size, stride)
  for index = first - stride, first - 1 do
    if index < 1 or not is_same(groups[index], groups[index + size]) then
      return false
    end
  end
  return true
end

---Drops ever shorter stretches of groups, as long as the run still arrives.
---@param groups Command[][]
---@return Command[][]
function Replayer:shortened(groups)
  local size = math.max(#groups // 2, 1)
  while size > 0 and self.budget > 0 do
    local first, before, stride, arriving = 1, #groups, size > 4 and size or 1, nil
    while first <= #groups and self.budget > 0 do
      local is_new = arriving or not repeats(groups, first, size, stride)
      local rest = is_new and {} or groups
      for index, group in ipairs(is_new and groups or {}) do
        rest[#rest + 1] = (index < first or index >= first + size or group[#group].tag == "start") and group or nil
      end
      arriving = #rest < #groups and self:arriving_part(rest) or nil
      -- Large gains are free: there can be only a few.
      self.budget = self.budget + (arriving and #arriving < #groups * 0.9 and #arriving or 0)
      groups, first = arriving or groups, arriving and first or first + stride
    end
    size = (size == 1 and #groups < before) and 1 or size > 4 and size // 2 or size - 1
  end
  return groups
end

---@param playing Session
---@param command Command
---@return boolean
local function changes_nothing(playing, command)
  if command.tag == "set" then
    local is_plain = not command.path[1] and math.type(command.value) ~= "float"
    return is_plain and playing.instance.values[command.var] == command.value
  elseif command.tag ~= "stub" or command.values[2] ~= nil then
    return false
  end
  local stub = playing.stubs[session.stub_key(command.callers[1], command.callee)]
  local standing = stub and stub.values or { value.blank(command.callee.type) }
  return standing[#standing] == command.values[1] and (not stub or stub.next >= #standing - 1)
end

---@param groups Command[][]
---@return Command[][] groups of one command each, without the settings that hold already
function Replayer:tidied(groups)
  local playing, kept = session.new(self.machine), {}
  for index, group in ipairs(list.join({ self.opening }, groups)) do
    for _, command in ipairs(group) do
      if not changes_nothing(playing, command) then
        playing:perform(command)
        kept[#kept + 1] = index > 1 and { command } or nil
      end
    end
  end
  return kept
end

---@param machine Machine
---@return fun(line: string): Command
local function line_reader(machine)
  local known = {}
  return function(line)
    if not known[line] then
      local report = diagnostic.report()
      known[line] = read_script(source.new("counterexample", line), machine, report)[1]
      assert(report.errors == 0, "a counterexample has a line that cannot be read: " .. line)
    end
    return known[line]
  end
end

---Cuts the run off where it first arrives, and shortens it.
---@param has_arrived fun(playing: Session): any is asked after each call
---@return boolean arrives
function Replayer:lead_to(has_arrived)
  self.has_arrived = has_arrived
  local groups = self:arriving_part(self.groups)
  self.groups = groups and self:shortened(self:tidied(self:shortened(groups))) or self.groups
  return groups ~= nil
end

---@param listener? fun(happening: Happening)
---@return string script
---@return Session playing at its end
function Replayer:play(listener)
  local playing, lines = session.new(self.machine, listener), {}
  local first_call = list.find(self.groups, function(group)
    return not session.SETTINGS[group[1].tag]
  end)
  -- Without this, a script would start the machine before a status that the host applies earlier.
  lines[1] = first_call and first_call[1].tag ~= "start" and "init\n" or nil
  for _, group in ipairs(list.join({ self.opening }, self.groups)) do
    for _, command in ipairs(group) do
      playing:perform(command)
      lines[#lines + 1] = command.text .. "\n"
    end
  end
  return table.concat(lines), playing
end

---@param translation Translation
---@param told string[] what the search told of a run
---@return Replayer? replayer nil if no script can say it
function replayer.new(translation, told)
  local machine = translation.machine
  local read, followed =
    line_reader(machine), trail.follow(translation, told, function(time)
      return phrase.duration(time, machine)
    end)
  if not followed then
    return nil
  end
  local self =
    { machine = machine, trail = followed, read = read, opening = list.map(trail.opening(translation), read) }
  self.budget, self.groups =
    SHORTENING_BUDGET + #followed.steps, list.map(followed.steps, function(lines)
      return list.map(lines, read)
    end)
  return setmetatable(self, Replayer)
end

return replayer
