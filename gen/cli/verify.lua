-- `detent verify`

local destination = require("cli.support.destination")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local machines = require("pipeline.machines")
local shell = require("base.shell")
local source = require("base.source")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local verify = {
  summary = "Prove a spec's invariants, or find the steps that break one.",
  description = "Has the model checker SPIN explore every order of events, inputs and ticks, on each machine that "
    .. "no other hosts, with every answer of a hook and every random choice. It looks for broken invariants and "
    .. "faults, and warns of states that no run enters or leaves. "
    .. "Exit status: 0 proved, 1 a failure was found, 3 not proved.",
}

local QUIET_SECONDS, SECONDS_BETWEEN_REPORTS, UNDECIDED = 2, 3, 3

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
  spec.add_machine_option(command, "Verify only this machine.")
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

---Status 1 says that a machine is broken, so trouble with SPIN, the C compiler or their files must not end in it.
---@param step function
---@param ... any
---@return any
local function with_tools(step, ...)
  local answer, why_not = system.attempt(step, ...)
  return answer or error({ status = UNDECIDED, message = why_not }, 0)
end

---@param args table
---@param machine Machine
---@param settings HostSettings
---@return fun(precision: Precision): Translation
local function translator(args, machine, settings)
  return function(precision)
    local translation = require("verify").translate(machine, settings, precision, args.opt)
    if not translation.output then
      spec.show(translation.report, args)
      system.fail("'%s' cannot be verified until it can be built", machine.name)
    end
    return translation
  end
end

---@param args table
---@param machine Machine
---@param settings HostSettings
---@param seconds number
---@return Verdict
local function decide(args, machine, settings, seconds)
  local account, started = require("verify.account"), os.time()
  local next_report = started + QUIET_SECONDS
  local spin = with_tools(require("cli.support.spin").new, args.memory, function(states, megabytes)
    if os.time() >= next_report then
      next_report = os.time() + SECONDS_BETWEEN_REPORTS
      local format = "detent: searching '%s': %d s, %s, %d MB\n"
      io.stderr:write(format:format(machine.name, os.time() - started, account.counted(states, "state"), megabytes))
    end
  end)
  local function seconds_left()
    return started + seconds - os.time()
  end
  return require("verify.strategy").decide({
    translate = translator(args, machine, settings),
    seconds_left = seconds_left,
    replay = require("pipeline.counterexample").replay,
    search = function(attempt)
      return with_tools(spin.search, spin, attempt, function()
        return math.max(math.min(attempt.seconds, seconds_left()), 1)
      end)
    end,
  })
end

---@class Finding
---@field machine Machine
---@field title string
---@field settings HostSettings
---@field verdict Verdict

---@param args table
---@return string command that plays the counterexample
local function run_command(args)
  local words = { "detent run" }
  for _, folder in ipairs(args.import_path) do
    list.extend(words, { "-I", shell.path(folder) })
  end
  return table.concat(list.extend(words, { shell.path(args.spec), shell.path(args.output) }), " ")
end

---@param args table
---@param finding Finding
---@param program Program
---@param is_kept boolean only one script can be
---@param say fun(line: string)
local function show_failure(args, finding, program, is_kept, say)
  local counterexample, machine = require("pipeline.counterexample"), finding.machine
  local found, report = assert(finding.verdict.counterexample), diagnostic.report()
  local banner = counterexample.BANNER
  local script = banner .. machines.comment(program, machine) .. found.script:sub(#banner + 1)
  counterexample.explain(source.new(is_kept and args.output or "script", script), machine, report)
  spec.show(report, args)
  local when = found.steps > 0 and "after " .. require("verify.account").counted(found.steps, "step") or "at the start"
  local advice = "'-o FILE.run' saves the script"
  if not is_kept then
    advice = ("--machine %s gives its script"):format(shell.word(machine.name))
  elseif args.output then
    destination.write(args.output, script, COUNTEREXAMPLE)
    advice = "to see it: " .. run_command(args)
  else
    system.print(script)
  end
  say(("%s: fails %s; %s\n"):format(finding.title, when, advice))
end

---@param args table
---@param finding Finding that is no failure
---@param policy WarningPolicy
---@param say fun(line: string)
---@return integer status
local function show_verdict(args, finding, policy, say)
  local verdict, account, report = finding.verdict, require("verify.account"), diagnostic.report()
  if verdict.outcome == "proved" then
    account.warn(verdict, report)
    policy:apply(report)
    spec.show(report, args)
  end
  local lines = report.errors > 0 and { "no invariant breaks and nothing faults, but a warning was denied" }
    or account.lines(verdict, finding.settings)
  say(("%s: %s\n"):format(finding.title, table.concat(lines, "\n")))
  return report.errors > 0 and 1 or verdict.outcome == "proved" and 0 or UNDECIDED
end

---@param args table
---@param findings Finding[]
---@param compilation Compilation
---@return integer status
local function show(args, findings, compilation)
  local function has_failed(finding)
    return finding.verdict.counterexample
  end
  local kept, status = list.find(list.reversed(findings), has_failed), 0
  -- A script has standard output to itself.
  local say = kept and not args.output and function(line)
    io.stderr:write(line)
  end or system.print
  for _, finding in ipairs(findings) do
    local own = 1
    if has_failed(finding) then
      show_failure(args, finding, compilation.program, finding == kept, say)
    else
      own = show_verdict(args, finding, compilation.policy, say)
    end
    status = (status == 1 or own == 1) and 1 or math.max(status, own)
  end
  return status
end

---@param args table
---@param program Program
---@return Machine[]
---@return table<Machine, HostSettings>
local function choose(args, program)
  local apply_options = require("pipeline.host")
  local chosen = (args.machine or args.promela) and { spec.machine(args, program) } or machines.outermost(program)
  local settings, complaint = apply_options(chosen, args)
  -- The options may be about the last machine, though an earlier one hosts it.
  if not (settings or args.machine or list.index(chosen, program.main)) then
    chosen = list.join(chosen, { program.main })
    settings = apply_options(chosen, args)
  end
  return chosen, settings or system.refuse("%s", complaint) --[[@as table]]
end

function verify.run(args)
  args.timeout, args.memory = bound(args, "timeout"), bound(args, "memory")
  args.output = destination.of(args)
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local chosen, settings = choose(args, compilation.program)
  if args.promela then
    system.print(translator(args, chosen[1], settings[chosen[1]])(require("verify.strategy").EXACT).promela)
    return 0
  elseif args.output then
    destination.claim(args.output, COUNTEREXAMPLE)
  end
  local deadline, is_named = os.time() + args.timeout, chosen[2] or chosen[1] ~= compilation.program.main
  local findings = list.map(chosen, function(machine, index)
    local finding = { machine = machine, settings = settings[machine] }
    finding.title = is_named and ("%s: machine %s"):format(args.spec, machine.name) or args.spec
    finding.verdict = decide(args, machine, finding.settings, (deadline - os.time()) / (#chosen - index + 1))
    return finding
  end)
  return show(args, findings, compilation)
end

return verify
