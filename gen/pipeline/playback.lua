-- Plays scripts on one checked spec: on the interpreter or, given a way to build it, on the generated C.

local configurations = require("script.configurations")
local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local explain = require("explain")
local failures = require("explain.failures")
local list = require("base.list")
local machines = require("pipeline.machines")
local pipeline = require("pipeline")
local read_script = require("pipeline.script")
local session = require("script.session")
local types = require("base.types")

---Makes a program of generated C and a file with `main`. Its answer runs the program, from input to output.
---@alias ProgramBuilder fun(generated: Output, main: string): fun(input: string): string

---Runs commands, with their start, on a compiled machine. It answers an observation for each expectation.
---@alias Driver fun(commands: Command[]): Observation[], Break?

---@class Toolchain
---@field options BuildOptions
---@field build ProgramBuilder

---@class Playback
---@field checked Compilation
---@field machine Machine
---@field toolchain? Toolchain
---@field builds table<string, { report: Report, driver: Driver? }> by the options that scripts add
local Playback = {}
Playback.__index = Playback

---@class Playing
---@field report Report
---@field commands? Command[] with their start; absent if the script could not be played
---@field summary? string

local playback = {}

---@param checked Compilation
---@param toolchain? Toolchain without one, the interpreter plays
---@param machine? Machine the last of the spec, if absent
---@return Playback
function playback.new(checked, toolchain, machine)
  machine = machine or checked.program.main
  return setmetatable({ checked = checked, machine = machine, toolchain = toolchain, builds = {} }, Playback)
end

---@param compilation Compilation built with the option `stubs`
---@param build ProgramBuilder
---@return Driver
function playback.driver(compilation, build)
  local protocol, unit = require("driver.protocol"), compilation.unit
  local run = build(compilation.output, require("driver")(unit, compilation.output))
  return function(commands)
    return protocol.decode(compilation.program.main, unit, run(protocol.encode(unit, commands)))
  end
end

---Whether the script, or a stub's block, has a command of this kind.
---@param commands Command[]
---@param tag string
---@return boolean
local function has_command(commands, tag)
  for _, command in ipairs(commands) do
    for _, index in ipairs(list.sorted_keys(command.blocks or {})) do
      if has_command(command.blocks[index], tag) then
        return true
      end
    end
    if command.tag == tag then
      return true
    end
  end
  return false
end

---@param commands Command[]
---@param matches fun(situation: Situation): boolean
---@return boolean
local function restores(commands, matches)
  return list.find(commands, function(command)
    return command.situation and configurations.has_any(command.situation, matches)
  end) ~= nil
end

---@param situation Situation
---@return boolean
local function has_requests(situation)
  return situation.requests[1] ~= nil
end

---@param situation Situation
---@return boolean
local function has_faulted(situation)
  return situation.result == types.results.faulted
end

---Whether the generated C has to be built with tracing to answer these commands.
---@param commands Command[]
---@return boolean
local function needs_trace(commands)
  return list.find(commands, function(command)
    return command.what == "trace" or command.what == "fired"
  end) ~= nil
end

---Builds the C once for all scripts that need the same of it.
---@param needs table<"trace"|"requests"|"faults"|"snapshots"|"restores"|"invariants", boolean>
---@return Driver? driver nil if the compilation failed
---@return Report report
function Playback:build(needs)
  local options =
    list.with(self.toolchain.options, { stubs = true, invariants = needs.invariants, faults = needs.faults })
  options.trace, options.requests = options.trace or needs.trace, options.requests or needs.requests
  local snapshots = not options.parts or options.parts.snapshots or needs.snapshots or needs.restores
  options.parts = options.parts and list.with(options.parts, { snapshots = snapshots })
  local key = ("%s %s %s %s %s"):format(options.trace, options.requests, options.faults, snapshots, options.invariants)
  options.restores, key = needs.restores, key .. (needs.restores and " restores" or "")
  if not self.builds[key] then
    local compilation =
      pipeline.resume(machines.centred_on(self.checked, self.machine), { options = options, stem = "machine" })
    local driver = compilation.ok and playback.driver(compilation, self.toolchain.build) or nil
    self.builds[key] = { report = compilation.report, driver = driver }
  end
  return self.builds[key].driver, self.builds[key].report
end

---@param script Source
---@return Playing
function Playback:play(script)
  local report = diagnostic.report()
  local commands = session.with_start(read_script(script, self.machine, report))
  if report.errors > 0 then
    return { report = report }
  end
  local observations, first_break
  if self.toolchain then
    -- Only what the script needs is added, so that it tests the C that would be shipped.
    local driver, errors = self:build({
      trace = needs_trace(commands),
      requests = has_command(commands, "request") or restores(commands, has_requests),
      faults = has_command(commands, "fault") or restores(commands, has_faulted),
      snapshots = has_command(commands, "reload"),
      restores = has_command(commands, "restore"),
      invariants = true,
    })
    if not driver then
      return { report = errors }
    end
    observations, first_break = driver(commands)
  else
    observations, first_break = session.run(self.machine, commands, false, false, expectations.unless_met)
  end
  commands = first_break and session.until_break(commands, first_break) or commands
  local met, unmet = expectations.judge_all(commands, observations, report)
  if next(unmet) then
    failures.add_steps(commands, unmet, self.machine)
  end
  local summary = observations[1] and ("%d of %d expectations met"):format(met, #observations)
    or "ran to its end, but has no expectations"
  if first_break then
    failures.report_break(commands, first_break, report, self.machine)
    local last = commands[#commands].span
    summary = "broke an invariant at " .. (last and "line " .. last.source:position(last.from) or "the start")
  end
  return { report = report, commands = commands, summary = summary }
end

---Tells what each of the commands does, as the interpreter sees it.
---@param commands Command[] with their start
---@param say fun(line: string)
function Playback:explain(commands, say)
  explain(commands, self.machine, say)
end

---Opens the prompt.
---@param console table a Console, without `read` and `witness`
---@return Prompt? prompt nil if the C could not be generated
---@return Report? why_not
function Playback:converse(console)
  console = list.with(console)
  function console.read(script, report)
    return read_script(script, self.machine, report)
  end
  if self.toolchain then
    -- The prompt goes on after a broken invariant, so its C must not stop at one.
    local needs =
      { trace = true, requests = true, faults = true, snapshots = true, restores = true, invariants = false }
    local driver, errors = self:build(needs)
    if not driver then
      return nil, errors
    end
    function console.witness(commands)
      local observations =
        driver(list.join(commands, { commands[#commands].tag ~= "expect" and { tag = "expect" } or nil }))
      return observations[#observations]
    end
  end
  return require("explain.prompt").open(self.machine, console)
end

return playback
