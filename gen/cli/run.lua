-- `detent run`

local cc = require("cli.support.cc")
local files = require("cli.support.files")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local run = {
  summary = "Run a script against a spec, or try the spec at a prompt.",
  description = "Runs a script's commands on one machine of the spec and checks its expectations. "
    .. "Without a script, reads commands from standard input and says what each did and why. "
    .. "Hooks and externs are stubbed: each answers 0, false or 'running' until a command says otherwise.",
}

function run.configure(command)
  spec.add_arguments(command)
  command:argument("script", "The script, a .run file."):args("?")
  spec.add_machine_option(command, "Run this machine instead of the one that the script names, or the last.")
  command:flag("--explain", "Say what each command of the script did, and why.")
  cc.add_option(command)
  spec.add_build_options(command)
end

function run.run(args)
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local script = args.script and { path = args.script, text = files.read_argument(args.script) }
  local machine = spec.machine(args, compilation.program, script)
  local playback = require("pipeline.playback").new(compilation, cc.toolchain(args), machine)
  if not script then
    return require("cli.support.console")(playback, args)
  end
  local playing = playback:play(source.new(script.path, script.text))
  if playing.commands then
    if args.explain then
      playback:explain(playing.commands, function(line)
        system.print(line .. "\n")
      end)
    end
    system.print(("%s: %s\n"):format(args.script, playing.summary))
  end
  spec.show(playing.report, args)
  return playing.report.errors == 0 and 0 or 1
end

return run
