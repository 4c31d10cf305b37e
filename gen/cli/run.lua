-- `detent run`

local diagnostic = require("base.diagnostic")
local files = require("cli.files")
local list = require("base.list")
local source = require("base.source")
local spec = require("cli.spec")
local system = require("cli.system")

---@type Subcommand
local run = {
  summary = "Run a script against a spec.",
  description = "Runs a script's commands on the spec's last machine and checks its expectations. "
    .. "Hooks and externs are stubbed: each answers 0, false or 'running' until the script says otherwise.",
}

function run.configure(command)
  spec.add_arguments(command)
  command:argument("script", "The script, a .run file.")
  command:flag("--compiled", "Run the generated C, built with CC and CFLAGS, instead of the interpreter.")
  spec.add_build_options(command)
end

---@param args table
---@param checked Compilation
---@param commands Command[]
---@return Observation[]?
local function observe_compiled(args, checked, commands)
  local compiled = require("cli.compiled")
  local options = list.with(spec.build_options(args), { stubs = true })
  -- Only what the script needs is added, so that it tests the C that would be shipped.
  options.trace = options.trace or require("script.runner").needs_trace(commands)
  options.requests = options.requests
    or list.find(commands, function(command)
      return command.tag == "request"
    end) ~= nil
  local compilation = require("pipeline").resume(checked, { options = options, stem = "machine" })
  spec.show(compilation.report, args)
  return compilation.ok and compiled.run(compiled.build(compilation), compilation, commands) or nil
end

function run.run(args)
  local runner, session = require("script.runner"), require("script.session")
  local compilation = spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
  if not compilation then
    return 1
  end
  local machine = compilation.program.main --[[@as Machine]]
  local report = diagnostic.report()
  local script = source.new(args.script, files.read_argument(args.script))
  local commands = session.with_start(require("pipeline.script")(script, machine, report))
  if report.errors == 0 then
    local observations = args.compiled and observe_compiled(args, compilation, commands)
      or not args.compiled and session.run(machine, commands)
    if not observations then
      return 1
    end
    local met = runner.judge_all(commands, observations, report)
    system.print(("%s: %d of %d expectations met\n"):format(args.script, met, #observations))
  end
  spec.show(report, args)
  return report.errors == 0 and 0 or 1
end

return run
