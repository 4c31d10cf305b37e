-- Replays what the verifier found on the interpreter, shortens it, and explains the failure in the spec's words.

local diagnostic = require("base.diagnostic")
local failures = require("explain.failures")
local list = require("base.list")
local narration = require("explain.narration")
local phrase = require("explain.phrase")
local read_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")
local story = require("explain.story")
local trail = require("verify.trail")
local types = require("base.types")
local value = require("base.value")

---@class Counterexample
---@field script string
---@field steps integer how many calls the host makes after the start

---@class Replayer
---@field machine Machine
---@field opening Command[]
---@field budget integer how many more commands shortening may run
local Replayer = {}
Replayer.__index = Replayer

local counterexample = {}

---The first line of such a script.
counterexample.BANNER = "// A counterexample, written by detent verify.\n"

local SHORTENING_BUDGET = 30000

---@param playing Session
---@return boolean
local function has_failed(playing)
  return playing.first_break ~= nil or playing.instance.result == types.results.faulted
end

---@param groups Command[][]
---@return Command[][]? failing those up to the first that fails
function Replayer:failing_part(groups)
  local playing = session.new(self.machine)
  for index, group in ipairs(list.join({ self.opening }, groups)) do
    for _, command in ipairs(group) do
      playing:perform(command)
    end
    self.budget = self.budget - #group
    if has_failed(playing) then
      return table.move(groups, 1, index - 1, 1, {})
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

---Drops ever shorter stretches of groups, as long as the run still fails.
---@param groups Command[][]
---@return Command[][]
function Replayer:shortened(groups)
  local size = math.max(#groups // 2, 1)
  while size > 0 and self.budget > 0 do
    local first, before, stride, failing = 1, #groups, size > 4 and size or 1, nil
    while first <= #groups and self.budget > 0 do
      local is_new = failing or not repeats(groups, first, size, stride)
      local rest = is_new and {} or groups
      for index, group in ipairs(is_new and groups or {}) do
        rest[#rest + 1] = (index < first or index >= first + size or group[#group].tag == "start") and group or nil
      end
      failing = #rest < #groups and self:failing_part(rest) or nil
      -- Large gains are free: there can be only a few.
      self.budget = self.budget + (failing and #failing < #groups * 0.9 and #failing or 0)
      groups, first = failing or groups, failing and first or first + stride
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

---@param translation Translation
---@param told string[] what the search told of a failing run
---@return Counterexample? counterexample nil if the machine does not fail that way
function counterexample.replay(translation, told)
  local machine = translation.machine
  local read = line_reader(machine)
  local steps = trail.steps(translation, told, function(time)
    return phrase.duration(time, machine)
  end)
  if not steps then
    return nil
  end
  local self = { machine = machine, opening = list.map(trail.opening(translation), read) }
  self.budget = SHORTENING_BUDGET + #steps
  local groups = setmetatable(self, Replayer):failing_part(list.map(steps, function(lines)
    return list.map(lines, read)
  end))
  if not groups then
    return nil
  end
  groups = self:shortened(self:tidied(self:shortened(groups)))
  local playing, lines = session.new(machine), {}
  local first_call = list.find(groups, function(group)
    return not session.SETTINGS[group[1].tag]
  end)
  -- Without this, a script would start the machine before a status that the host applies earlier.
  lines[1] = first_call and first_call[1].tag ~= "start" and "init\n" or nil
  for _, group in ipairs(list.join({ self.opening }, groups)) do
    for _, command in ipairs(group) do
      playing:perform(command)
      lines[#lines + 1] = command.text .. "\n"
    end
  end
  assert(has_failed(playing), "a shortened counterexample no longer fails")
  local ending = playing.first_break and ("// Now this is broken: invariant %s\n"):format(playing.first_break.text)
    or "// The machine has faulted.\nexpect result running\n"
  return { script = counterexample.BANNER .. table.concat(lines) .. ending, steps = playing.steps - 1 }
end

---@param chapter Chapter that ends in a fault
---@param machine Machine
---@return string cause
---@return Span span of the row that was last at work
local function fault_in(chapter, machine)
  local span = machine.span
  for _, happening in ipairs(chapter.happenings) do
    local inner = happening
    while inner.what == "hosted" do
      inner = inner.happening
    end
    if inner.what == "fault" then
      local sentence = narration.sentence(happening, machine) --[[@as Sentence]]
      return (sentence.guest and ("in '%s', "):format(sentence.guest) or "") .. sentence.text, span
    end
    span = inner.what == "row" and inner.row.span or inner.what == "enter" and inner.state.span or span
  end
  error("a counterexample does not end in its fault")
end

---Plays the script as `detent run` would, and reports its failure.
---@param script Source
---@param machine Machine
---@param report Report
function counterexample.explain(script, machine, report)
  local commands = list.filter(read_script(script, machine, report), function(command)
    return command.tag ~= "expect"
  end)
  local told, steps = story.new(machine), story.no_steps()
  for _, command in ipairs(commands) do
    story.add_step(steps, told:perform(command))
  end
  if told.session.first_break then
    return failures.report_break(commands, told.session.first_break, report, machine)
  end
  local cause, span = fault_in(steps.latest[#steps.latest], machine)
  report:add("possible-fault", span, "the machine can fault: %s", cause).details =
    list.join({ "= steps that led here:" }, story.steps(steps, machine))
end

return counterexample
