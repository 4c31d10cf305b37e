-- `detent verify`

local destination = require("cli.support.destination")
local diagnostic = require("base.diagnostic")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local verify = {
  summary = "Prove a spec's invariants, or find the steps that break one.",
  description = "Has the model checker SPIN explore every order of events, inputs and ticks on the last machine, "
    .. "with every answer of a hook and every random choice. It looks for broken invariants and faults, and warns of "
    .. "states that no run enters or leaves. Exit status: 0 proved, 1 a failure was found, 3 not proved.",
}

local QUIET_SECONDS, SECONDS_BETWEEN_REPORTS = 2, 3

---@type FileKind
local COUNTEREXAMPLE = {
  objection = "is not a counterexample that Detent wrote",
  is_sealed = true,
  is_ours = function(content)
    local banner = require("pipeline.counterexample").BANNER:match("[^\n]*")
    return content:sub(1, #banner) == banner
  end,
}

function verify.configure(command)
  spec.add_arguments(command)
  command
    :option("-o --output", "Write the steps to a failure to this script, instead of printing them.")
    :argname("<file>")
  command
    :option("--host", "The host writes this variable, or applies and clears this status.")
    :argname("<name>")
    :count("*")
  command
    :option("--range", "The values of a variable that the host writes, of EVENT.PARAMETER or of a hook: speed=0..10.")
    :argname("<name=range>")
    :count("*")
  command:option("--internal", "The host never sends this event."):argname("<event>"):count("*")
  command:flag("--requests", "The host may request any state.")
  command:option("--opt", "Search the C that 'build' writes with this option.", "speed"):choices({ "speed", "size" })
  command:option("--timeout", "Give up after this many seconds.", "60"):argname("<seconds>")
  command:option("--memory", "Give up when a search takes this many megabytes.", "2048"):argname("<megabytes>")
  command:flag("--promela", "Print the Promela model, and search nothing.")
end

---@param args table
---@param name string
---@return integer
local function bound(args, name)
  local number = args[name]:find("^%d+$") and math.tointeger(tonumber(args[name]))
  if not number or number < 1 or number >= 1 << 31 then
    system.refuse("--%s takes a whole number from 1 up, not '%s'", name, args[name])
  end
  return number --[[@as integer]]
end

---@param args table
---@param machine Machine
---@param translate fun(precision: Precision): Translation
---@return Verdict
local function decide(args, machine, translate)
  local account, started = require("verify.account"), os.time()
  local next_report = started + QUIET_SECONDS
  local spin = require("cli.support.spin").new(args.memory, function(states, megabytes)
    if os.time() >= next_report then
      next_report = os.time() + SECONDS_BETWEEN_REPORTS
      local format = "detent: searching '%s': %d s, %s, %d MB\n"
      io.stderr:write(format:format(machine.name, os.time() - started, account.counted(states, "state"), megabytes))
    end
  end)
  local function seconds_left()
    return started + args.timeout - os.time()
  end
  return require("verify.strategy").decide({
    translate = translate,
    seconds_left = seconds_left,
    replay = require("pipeline.counterexample").replay,
    search = function(attempt)
      return spin:search(attempt, function()
        return math.max(math.min(attempt.seconds, seconds_left()), 1)
      end)
    end,
  })
end

---@param args table
---@param machine Machine
---@param found Counterexample
local function show_failure(args, machine, found)
  local report, steps = diagnostic.report(), require("verify.account").counted(found.steps, "step")
  require("pipeline.counterexample").explain(source.new(args.output or "script", found.script), machine, report)
  spec.show(report, args)
  local when = found.steps > 0 and "after " .. steps or "at the start"
  if args.output then
    destination.write(args.output, found.script, COUNTEREXAMPLE)
    system.print(("%s: fails %s; to see it: detent run %s %s\n"):format(args.spec, when, args.spec, args.output))
  else
    system.print(found.script)
    io.stderr:write(("%s: fails %s; '-o FILE.run' saves the script\n"):format(args.spec, when))
  end
end

function verify.run(args)
  args.timeout, args.memory = bound(args, "timeout"), bound(args, "memory")
  args.output = destination.of(args)
  local compilation = spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
  if not compilation then
    return 1
  end
  local machine = compilation.program.main --[[@as Machine]]
  local settings, complaint = require("pipeline.host")(machine, args)
  if not settings then
    system.refuse("%s", complaint)
  end
  local function translate(precision)
    local translation = require("verify").translate(machine, settings --[[@as HostSettings]], precision, args.opt)
    if not translation.output then
      spec.show(translation.report, args)
      system.fail("'%s' cannot be verified until it can be built", machine.name)
    end
    return translation
  end
  if args.promela then
    system.print(translate(require("verify.strategy").EXACT).promela)
    return 0
  elseif args.output then
    destination.claim(args.output, COUNTEREXAMPLE)
  end
  local verdict, account, report = decide(args, machine, translate), require("verify.account"), diagnostic.report()
  if verdict.counterexample then
    show_failure(args, machine, verdict.counterexample)
    return 1
  elseif verdict.outcome == "proved" then
    account.warn(verdict, report)
    compilation.policy:apply(report)
    spec.show(report, args)
  end
  local lines = account.lines(verdict, settings --[[@as HostSettings]])
  if report.errors > 0 then
    lines = { "no invariant breaks and nothing faults, but a warning was denied" }
  end
  system.print(("%s: %s\n"):format(args.spec, table.concat(lines, "\n")))
  return report.errors > 0 and 1 or verdict.outcome == "proved" and 0 or 3
end

return verify
