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
    .. "no other hosts or owns, with every answer of a hook and every random choice. It looks for broken invariants, "
    .. "faults and each 'reachable', and warns of deadlocks and of states that no run enters or leaves. "
    .. "Exit status: 0 proved, 1 a failure was found, 3 not proved.",
}

local QUIET_SECONDS, SECONDS_BETWEEN_REPORTS, UNDECIDED = 2, 3, 3
local SHARE_OF_DEADLOCKS = 0.25 -- of an owner's time, if an approximate search has proved all else

---@type FileKind
local COUNTEREXAMPLE = {
  objection = "is not a counterexample that Detent wrote",
  is_sealed = true,
  is_ours = function(content)
    local counterexample = require("pipeline.counterexample")
    return list.find({ counterexample.BANNER, counterexample.BANNER_OF_RUNS }, function(banner)
      return content:sub(1, #banner - 1) == banner:sub(1, -2)
    end) ~= nil
  end,
}

function verify.configure(command)
  spec.add_arguments(command)
  spec.add_machine_option(command, "Verify only this machine.")
  command
    :option("-o --output", "Write the steps to a failure, to a deadlock or to each 'reachable' to this script.")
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
---@param finding Finding without its verdict
---@param seconds number
---@return Verdict
local function decide(args, finding, seconds)
  local machine, words, started = finding.machine, require("verify.words"), os.time()
  local next_report = started + QUIET_SECONDS
  local spin = with_tools(require("cli.support.spin").new, args.memory, function(states, megabytes)
    if os.time() >= next_report then
      next_report = os.time() + SECONDS_BETWEEN_REPORTS
      local format = "detent: searching '%s': %d s, %s, %d MB\n"
      io.stderr:write(format:format(machine.name, os.time() - started, words.counted(states, "state"), megabytes))
    end
  end)
  local function seconds_left()
    return started + seconds - os.time()
  end
  return require("verify.strategy").decide({
    translate = translator(args, machine, finding.settings),
    minds_deadlocks = finding.deadlocks ~= "allow",
    persistence = finding.deadlocks == "deny" and seconds
      or not finding.deadlocks and machine.members[1] and seconds * SHARE_OF_DEADLOCKS
      or nil,
    seconds_left = seconds_left,
    replay = require("pipeline.counterexample").replay,
    search = function(attempt)
      return with_tools(spin.search, spin, attempt, function()
        return math.max(math.min(attempt.seconds, attempt.goal and math.huge or seconds_left()), 1)
      end)
    end,
  })
end

---@class Finding
---@field machine Machine
---@field title string
---@field settings HostSettings
---@field deadlocks? "allow"|"deny" what the command line says of them
---@field verdict Verdict
---@field report Report
---@field subject? "failure"|"deadlock"|"reachables" what its script leads to
---@field script string

---@param args table
---@return string command that plays the counterexample
local function run_command(args)
  local words = { "detent run" }
  for _, folder in ipairs(args.import_path) do
    list.extend(words, { "-I", shell.path(folder) })
  end
  return table.concat(list.extend(words, { shell.path(args.spec), shell.path(args.output) }), " ")
end

-- Of which run the script is kept, if there are several.
local URGENCY = { reachables = 1, deadlock = 2, failure = 3 }

---Gives a finding its diagnostics, and the script that it has to offer.
---@param finding Finding is changed
---@param compilation Compilation
---@param path string that the diagnostics give the script
local function examine(finding, compilation, path)
  local counterexample, verdict, report = require("pipeline.counterexample"), finding.verdict, diagnostic.report()
  local naming = machines.comment(compilation.program, finding.machine)
  local found = verdict.counterexample or verdict.ways[require("verify.goals").DEADLOCK]
  finding.report = report
  if found then
    finding.script = counterexample.BANNER .. naming .. found.script
    counterexample.explain(source.new(path, finding.script), finding.machine, report)
    compilation.policy:apply(report)
    finding.subject = verdict.counterexample and "failure" or report.items[1] and "deadlock" or nil
  end
  local reaching = not finding.subject and require("pipeline.ways").to_reachables(verdict)
  if reaching then
    finding.subject, finding.script = "reachables", counterexample.BANNER_OF_RUNS .. naming .. reaching
  end
  if verdict.outcome == "proved" then
    local more = diagnostic.report()
    require("verify.account").warn(verdict, more)
    compilation.policy:apply(more)
    report.items, report.errors = list.join(report.items, more.items), report.errors + more.errors
  end
end

---Writes or prints the script, if it is the one that is kept.
---@param args table
---@param finding Finding that has a script
---@param is_kept boolean
---@return string advice
local function hand_over(args, finding, is_kept)
  if not is_kept then
    return ("--machine %s gives its script"):format(shell.word(finding.machine.name))
  elseif args.output then
    destination.write(args.output, finding.script, COUNTEREXAMPLE)
    return "to see it: " .. run_command(args)
  elseif finding.subject ~= "reachables" then
    system.print(finding.script)
  end
  return "'-o FILE.run' saves the script"
end

---@param finding Finding
---@param advice? string about its script
---@return string[] lines
---@return integer status
local function verdict_of(finding, advice)
  local verdict, account, has_errors = finding.verdict, require("verify.account"), finding.report.errors > 0
  if verdict.counterexample then
    return { ("fails %s; %s"):format(account.when(verdict.counterexample), advice) }, 1
  end
  local has_deadlock = finding.subject == "deadlock"
  if has_errors and not (has_deadlock or account.refuted(verdict)[1]) then
    return { "no invariant breaks and nothing faults, but a warning was denied" }, 1
  end
  local lines = account.lines(
    verdict,
    finding.settings,
    has_deadlock and "shown" or finding.deadlocks ~= "allow" and "sought" or "allowed"
  )
  if advice then
    table.insert(lines, 2, account.line("script", advice))
  end
  local is_decided = verdict.outcome == "proved" and not require("verify.strategy").undecided(verdict)[1]
  return lines, has_errors and 1 or is_decided and 0 or UNDECIDED
end

---@param args table
---@param findings Finding[]
---@param compilation Compilation
---@return integer status
local function show(args, findings, compilation)
  local kept, status = nil, 0
  local last_failing = list.find(list.reversed(findings), function(finding)
    return finding.verdict.counterexample
  end)
  for _, finding in ipairs(findings) do
    examine(finding, compilation, finding == last_failing and args.output or "script")
    kept = finding.subject and URGENCY[finding.subject] >= URGENCY[(kept or finding).subject] and finding or kept
  end
  -- A script has standard output to itself.
  local say = kept
      and kept.subject ~= "reachables"
      and not args.output
      and function(line)
        io.stderr:write(line)
      end
    or system.print
  for _, finding in ipairs(findings) do
    spec.show(finding.report, args)
    local lines, own = verdict_of(finding, finding.subject and hand_over(args, finding, finding == kept))
    say(("%s: %s\n"):format(finding.title, table.concat(lines, "\n")))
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
    finding.deadlocks = compilation.policy:level("deadlock")
    finding.verdict = decide(args, finding, (deadline - os.time()) / (#chosen - index + 1))
    return finding
  end)
  return show(args, findings, compilation)
end

return verify
