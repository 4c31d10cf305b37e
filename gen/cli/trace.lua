-- `detent trace`

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local limits = require("base.limits")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local trace = {
  summary = "Read what a target recorded, or turn it into a script.",
  description = "Prints the recording of a machine that was built with --trace, and says where records were lost. "
    .. "With --script, writes a script that replays the run and expects what the target did.",
}

function trace.configure(command)
  command:argument("spec", "The spec that the target was built from.")
  command:argument("dump", "The ring's bytes, memory that holds the ring, or all that a callback was given.")
  command:flag("--script", "Write a script for 'detent run' instead.")
  command
    :option("--run", "Replay this run, from 1, of a dump that spans resets; the default is the last.")
    :argname("<n>")
  command:flag("--all", "Print every tick, instead of counting those that repeat.")
  command:option("-o --output", "The file to write, instead of standard output."):argname("<file>")
  spec.add_reading_options(command)
end

---Plays the script, since not all that C can do to an instance leaves a record.
---@param script Source
---@param machine Machine
---@param halts boolean the target stops at a broken invariant
---@return string? problem the first
local function first_difference(script, machine, halts)
  local report, session = diagnostic.report(), require("script.session")
  local commands = session.with_start(require("pipeline.script")(script, machine, report))
  local first = report.errors > 0 and report:sorted()[1]
  if first then
    return ("line %d cannot be read: %s"):format(script:position(first.span.from), first.message)
  end
  local playing = session.new(machine)
  playing.halts = halts
  for _, command in ipairs(commands) do
    if command.tag ~= "expect" then
      playing:perform(command)
    else
      local complaint = require("script.runner").complaint(command, playing:observe())
      if complaint then
        return ("at line %d it %s"):format(script:position(command.span.from), complaint)
      end
    end
  end
  return nil
end

---Replaces only a listing. A script may have been edited since it was written, to become a test.
---@param path? string
---@param content string
local function write(path, content)
  if not path then
    return system.print(content)
  end
  files.refuse_special({ path })
  files.refuse_foreign(path, function(present)
    local is_listing = present:find("^ +%d+[mu]s  recording begins") or present:find("^ +!! records lost: ")
    return present == content or is_listing ~= nil
  end, "holds something else, so it is not replaced; remove it, or name another file")
  files.write(path, content)
end

---@param path string
---@param machine Machine
---@return RecordedStep[]
local function read_steps(path, machine)
  local bytes = files.read_argument(path)
  if #bytes > 2 * limits.file_bytes then
    system.fail("cannot read '%s': it has more than %d MB; split it", path, 2 * limits.file_bytes >> 20)
  end
  local steps, problem = require("script.recording").decode(bytes, machine)
  return steps or system.fail("cannot read '%s': %s", path, problem) --[[@as any]]
end

function trace.run(args)
  local path = args.output ~= "-" and args.output or nil
  local run = args.run and args.run:find("^[1-9]%d*$") and math.tointeger(tonumber(args.run)) or nil
  if args.run and not (run and args.script) then
    system.refuse("--run needs --script, and a whole number from 1")
  end
  if path and not path:find("[^/]$") then
    system.refuse("-o needs a file")
  end
  local compilation = spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
  if not compilation then
    return 1
  end
  local machine = compilation.program.main --[[@as Machine]]
  local steps = read_steps(args.dump, machine)
  if not args.script then
    write(path, require("script.recording.lines").write(steps, machine, args.all))
    return 0
  end
  local replay, why_not = require("script.recording.replay").write(steps, machine, run)
  if not replay then
    system.fail("cannot replay '%s': %s", args.dump, why_not)
  end
  ---@cast replay Replay
  write(path, replay.script)
  if replay.runs > 1 and not run then
    io.stderr:write(("detent: note: this is the last of %d runs; --run picks another\n"):format(replay.runs))
  end
  if replay.shortfall then
    io.stderr:write(("detent: warning: the script ends early: %s\n"):format(replay.shortfall))
  end
  local difference = first_difference(source.new(path or "script", replay.script), machine, replay.halts)
  if difference then
    system.fail("the script was written, but does not replay what the target did: %s", difference)
  end
  return 0
end

return trace
