-- Plays scripts on one checked spec, on the interpreter or, with --compiled, on its generated C.

local diagnostic = require("base.diagnostic")
local list = require("base.list")
local pipeline = require("pipeline")
local read_script = require("pipeline.script")
local runner = require("script.runner")
local session = require("script.session")
local spec = require("cli.support.spec")

---@class Player
---@field checked Compilation
---@field machine Machine
---@field args table
---@field builds table<string, { compilation: Compilation, program: string? }> by the options that scripts add
local Player = {}
Player.__index = Player

---@class Playing
---@field report Report
---@field commands? Command[] with their start; absent if the script could not be played
---@field summary? string

local player = {}

---@param checked Compilation
---@param args table
---@return Player
function player.new(checked, args)
  return setmetatable({ checked = checked, machine = checked.program.main, args = args, builds = {} }, Player)
end

---Builds the C once for all scripts that need the same of it.
---@param trace boolean
---@param requests boolean
---@param invariants boolean
---@return Compilation compilation
---@return string? program nil if the compilation failed
function Player:build(trace, requests, invariants)
  local options = list.with(spec.build_options(self.args), { stubs = true })
  options.trace, options.requests = options.trace or trace, options.requests or requests
  options.invariants = invariants
  local key = ("%s %s %s"):format(options.trace, options.requests, invariants)
  if not self.builds[key] then
    local compilation = pipeline.resume(self.checked, { options = options, stem = "machine" })
    local program = compilation.ok and require("cli.support.compiled").build(compilation) or nil
    self.builds[key] = { compilation = compilation, program = program }
  end
  return self.builds[key].compilation, self.builds[key].program
end

---@param script Source
---@return Playing
function Player:play(script)
  local report = diagnostic.report()
  local commands = session.with_start(read_script(script, self.machine, report))
  if report.errors > 0 then
    return { report = report }
  end
  local observations, first_break
  if self.args.compiled then
    -- Only what the script needs is added, so that it tests the C that would be shipped.
    local compilation, program = self:build(runner.needs_trace(commands), runner.needs_requests(commands), true)
    if not program then
      return { report = compilation.report }
    end
    observations, first_break = require("cli.support.compiled").run(program, compilation, commands)
  else
    observations, first_break = session.run(self.machine, commands)
  end
  commands = first_break and session.until_break(commands, first_break) or commands
  local met = runner.judge_all(commands, observations, report, self.machine)
  local summary = observations[1] and ("%d of %d expectations met"):format(met, #observations)
    or "ran to its end, but has no expectations"
  if first_break then
    runner.report_break(commands, first_break, report, self.machine)
    local last = commands[#commands].span
    summary = "broke an invariant at " .. (last and "line " .. last.source:position(last.from) or "the start")
  end
  return { report = report, commands = commands, summary = summary }
end

return player
