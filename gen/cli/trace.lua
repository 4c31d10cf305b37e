-- `detent trace`

local destination = require("cli.support.destination")
local files = require("cli.support.files")
local machines = require("pipeline.machines")
local spec = require("cli.support.spec")
local system = require("cli.support.system")
local watching = require("cli.support.watching")

---@type Subcommand
local trace = {
  summary = "Read what a target recorded, or turn it into a script.",
  description = "Prints the recording of a machine that was built with --trace, and says where records were lost. "
    .. "With --script, writes a script that replays the run and expects what the target did. "
    .. "With --follow, prints each call of a running program as it arrives; that needs luv.",
}

function trace.configure(command)
  command:argument("spec", "The spec that the target was built from.")
  command:argument("dump", "The ring's bytes, memory that holds the ring, or all that a callback or a link gave.")
  spec.add_machine_option(command, "The machine that was recorded, if not the last one in the file.")
  command
    :option(
      "--format",
      "Instead of the listing, the messages as a sequence diagram: for the terminal, or for another tool."
    )
    :choices({ "listing", "sequence", "mermaid", "plantuml" })
  command:flag("--script", "Write a script for 'detent run' instead.")
  command
    :option("--run", "Replay this run, from 1, of a dump that spans resets or gaps; the default is the last.")
    :argname("<n>")
  command:flag("--all", "Print every call, instead of counting those that repeat, and all of a long diagram.")
  command:option("-o --output", "The file to write, instead of standard output."):argname("<file>")
  command:flag("--follow", "Keep reading. The dump is then " .. watching.SOURCES .. ".")
  watching.add_options(command)
  spec.add_reading_options(command)
end

function trace.run(args)
  local tracing, path = require("pipeline.tracing"), destination.of(args)
  local run = args.run and args.run:find("^[1-9]%d*$") and math.tointeger(tonumber(args.run)) or nil
  if args.run and not (run and args.script) then
    system.refuse("--run needs --script, and a whole number from 1")
  elseif args.script and args.format then
    system.refuse("give --script or --format, not both")
  elseif args.follow and (args.script or path or args.format and args.format ~= "listing") then
    system.refuse("--follow only prints a listing; --save keeps the run for a script or a diagram")
  end
  local wish = watching.wish(args, args.follow and args.dump, "--follow")
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local machine = spec.machine(args, compilation.program)
  if wish then
    return require("cli.live.follow")(wish, args.machine and { machine } or compilation.program.machines, args)
  end
  local steps, problem = tracing.decode(files.read_argument(args.dump), machine, args.instance)
  if not steps then
    ---@cast problem -nil
    local may_be_other = not args.machine
      and machines.outermost(compilation.program)[2]
      and not problem:find("instance")
    system.fail("cannot read '%s': %s%s", args.dump, problem, may_be_other and "; --machine picks another" or "")
  end
  ---@cast steps -nil
  -- Only a listing or a diagram is replaced. A script may have been edited since it was written, to become a test.
  local function write(text)
    destination.write(path, text, { is_ours = tracing.is_shown, objection = "holds something else" })
  end
  if not args.script then
    write(tracing.show(steps, machine, args.format or "listing", args.all))
    return 0
  end
  local replay, why_not = tracing.replay(steps, machine, run)
  if not replay then
    system.fail("cannot replay '%s': %s", args.dump, why_not)
  end
  ---@cast replay -nil
  write(machines.comment(compilation.program, machine) .. replay.script)
  if replay.runs > 1 and not run then
    system.tell("note", ("this is the last of %d runs; --run picks another"):format(replay.runs))
  end
  if replay.shortfall then
    system.tell("warning", "the script ends early: " .. replay.shortfall)
  end
  if replay.doubt then
    local warning = "the script breaks the invariant '%s'; if that reads through a pointer, it may lack values that "
      .. "only a build with --invariants records"
    system.tell("warning", warning:format(replay.doubt))
  end
  if replay.difference then
    system.fail("the script was written, but does not replay what the target did: %s", replay.difference)
  end
  return 0
end

return trace
