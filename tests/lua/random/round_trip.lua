-- Records random machines in C, turns each recording into a script, and plays that on the interpreter and the C.
-- From the command line: lua5.4 tests/lua/random/round_trip.lua FIRST COUNT

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local cc = require("cli.support.cc")
local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local files = require("cli.support.files")
local list = require("base.list")
local new_dice = require("random.dice")
local playback = require("pipeline.playback")
local protocol = require("driver.protocol")
local random_machine = require("random.machine")
local read_script = require("pipeline.script")
local recording = require("recording")
local replay = require("recording.replay")
local session = require("script.session")
local source = require("base.source")
local system = require("cli.support.system")
local value = require("base.value")
local write_lines = require("recording.lines").write

local function read(lines, machine)
  local report = diagnostic.report()
  local commands = read_script(source.new("test.run", lines), machine, report)
  assert(report.errors == 0, compile.rendered(report))
  return session.with_start(commands)
end

--- Has the machine's own hooks do what the script does elsewhere, and drops what a recording cannot replay.
local function with_deeds(script, machine, dice)
  local deeds = list.filter(script, function(line)
    local is_misuse = line:find("^tick") or line:find("^st")
    return line ~= "reload" and not line:find("^stub") and (not is_misuse or dice:chance(3))
  end)
  deeds[#deeds + 1] = "fault 7"
  local lines = { dice:chance(25) and "init" or nil }
  for _, line in ipairs(script) do
    local callee = dice:chance(15) and dice:pick(machine.functions)
    if callee and callee.is_hook and not callee.is_const then
      local answer = callee.type.kind ~= "void" and value.show(value.zero(callee.type), callee.type)
      local block = ("{ %s; %s }"):format(dice:pick(deeds), dice:pick(deeds))
      lines[#lines + 1] = ("stub %s = %s %s, %s"):format(callee.name, answer or "", block, answer or "{}")
    end
    lines[#lines + 1] = line ~= "reload" and line or nil
  end
  return table.concat(lines, "\n")
end

local function judge(commands, observations, who)
  local report = diagnostic.report()
  local met = expectations.judge_all(commands, observations, report)
  assert(report.errors == 0, who .. ": " .. compile.rendered(report):sub(1, 600))
  assert(met > 0 or commands[1].tag == "init", "the script expects nothing")
end

local function rows_of(happenings)
  return list.map(happenings, function(happening)
    return happening.what == "row" and ("%d %s"):format(happening.row.index, happening.cause) or nil
  end)
end

local function round_trip(seed)
  local outline, script = random_machine.generate(seed)
  local options = { trace = true, stubs = true, opt = seed % 2 == 0 and "size" or "speed", crowd = seed % 5 == 0 }
  options.hooks = seed % 3 == 0 and "table" or "link"
  options.requests = table.concat(script, "\n"):find("request") ~= nil
  local compilation = compile.must(random_machine.text(outline), { options = options })
  local machine = compilation.program.main
  local commands = read(with_deeds(script, machine, new_dice(seed)), machine)
  local program
  local driver = playback.driver(compilation, function(generated, main)
    program = cc.build(generated, main, seed % 7 == 0 and "-DDRIVER_BULK" or nil)
    return cc.runner(program)
  end)
  files.write_scratch(program .. ".in", protocol.encode(compilation.unit, commands))
  assert(select(2, system.capture(("%s %s.dump <%s.in"):format(program, program, program))))

  local steps = assert(recording.decode(files.read(program .. ".dump"), machine))
  local written = assert(replay.write(steps, machine))
  assert(not written.shortfall, written.shortfall)
  assert(not write_lines(steps, machine):find("!!"))
  local replayed = read(written.script, machine)
  judge(replayed, session.run(machine, replayed), "interpreter")
  judge(replayed, driver(replayed), "compiled")

  -- The same rows fire for the same causes in the first script, the recording and the replay.
  local recorded = {}
  for _, step in ipairs(steps) do
    list.extend(recorded, rows_of(step.happenings))
  end
  for _, played in ipairs({ commands, replayed }) do
    local happenings = {}
    local playing = session.new(machine, function(happening)
      happenings[#happenings + 1] = happening
    end)
    for _, command in ipairs(played) do
      local _ = command.tag ~= "expect" and playing:perform(command)
    end
    assert(table.concat(rows_of(happenings), "\n") == table.concat(recorded, "\n"), "other rows fired")
  end
end

local first, count, failed = tonumber(arg[1] or 1), tonumber(arg[2] or 1), 0
for seed = first, first + count - 1 do
  local ok, problem = pcall(round_trip, seed)
  system.clean_up()
  if not ok then
    failed = failed + 1
    print(("seed %d: %s"):format(seed, problem.message or problem))
  end
end
print(("%d passed, %d failed"):format(count - failed, failed))
os.exit(failed == 0)
