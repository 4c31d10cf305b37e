-- Replays what the verifier found on the interpreter, and explains a failure or a deadlock in the spec's words.

local failures = require("explain.failures")
local list = require("base.list")
local narration = require("explain.narration")
local read_script = require("pipeline.script")
local replayer = require("pipeline.replayer")
local story = require("explain.story")
local ways = require("pipeline.ways")

---A run to a failure, or to a goal.
---@class Counterexample
---@field script string without its first line
---@field is_stubbed? table<Function, boolean> the functions that it gives answers
---@field steps integer how many calls the host makes after the start

local counterexample = {}

---The first line of such a script.
counterexample.BANNER = "// A counterexample, written by detent verify.\n"

---That of a script which leads to each `reachable`.
counterexample.BANNER_OF_RUNS = "// Runs, written by detent verify.\n"

---@param translation Translation
---@param told string[] what the search told of a run
---@param goal? integer that the run leads to, if not to a failure
---@return Counterexample? counterexample nil if the machine does not go that way
function counterexample.replay(translation, told, goal)
  local replaying = replayer.new(translation, told)
  if replaying and goal then
    return ways.replay(replaying, translation, goal)
  elseif not (replaying and replaying:lead_to(replayer.has_failed)) then
    return nil
  end
  local script, playing = replaying:play()
  assert(replayer.has_failed(playing), "a shortened counterexample no longer fails")
  local ending = playing.first_break and ("// Now this is broken: invariant %s\n"):format(playing.first_break.text)
    or "// The machine has faulted.\nexpect result running\n"
  return { script = script .. ending, steps = playing.steps - 1 }
end

---An owner may have outlived earlier faults of its members.
---@param chapter Chapter that ends in a fault
---@param machine Machine
---@return string cause
---@return Span span of the row that was last at work
local function fault_in(chapter, machine)
  local span, cause, place = machine.span, nil, nil
  for _, happening in ipairs(chapter.happenings) do
    local inner = narration.unwrapped(happening)
    if inner.what == "fault" and not (cause and inner.reason == "hosted") then
      local sentence = narration.sentence(happening, machine) --[[@as Sentence]]
      cause, place = (sentence.guest and ("in '%s', "):format(sentence.guest) or "") .. sentence.text, span
    end
    span = inner.what == "row" and inner.row.span or inner.what == "enter" and inner.state.span or span
  end
  return assert(cause, "a counterexample does not end in its fault"), place --[[@as Span]]
end

---Plays the script as `detent run` would, and reports its failure or, if it has none, its deadlock.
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
  local details = list.join({ "= steps that led here:" }, story.steps(steps, machine))
  if not replayer.has_failed(told.session) then
    return ways.report_deadlock(told.session.instance, details, report)
  end
  local cause, span = fault_in(steps.latest[#steps.latest], machine)
  report:add("possible-fault", span, "the machine can fault: %s", cause).details = details
end

return counterexample
