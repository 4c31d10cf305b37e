-- Records random machines in C, turns each recording and its later parts into scripts, and plays those on the
-- interpreter and the C.
-- From the command line: lua5.4 tests/lua/random/round_trip.lua FIRST COUNT [TEXT THAT THE SPEC MUST HAVE]

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local cc = require("cli.support.cc")
local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local exchanges = require("script.exchanges")
local files = require("cli.support.files")
local instances = require("model.instances")
local list = require("base.list")
local narration = require("explain.narration")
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
local timeline_of_recording = require("pipeline.timelines.recorded")
local timeline_of_script = require("pipeline.timelines.played")
local types = require("base.types")
local value = require("base.value")
local with_guests = require("script.guests")
local write_lines = require("recording.lines").write

local function read(lines, machine)
  local report = diagnostic.report()
  local commands = read_script(source.new("test.run", lines), machine, report)
  assert(report.errors == 0, compile.rendered(report))
  return session.with_start(commands)
end

local function stub(machine, callee, whose, deeds, dice)
  if callee.is_hook and not callee.is_const then
    local answer = callee.type.kind ~= "void" and value.show(value.zero(callee.type), callee.type)
    local block = ("{ %s%s; %s%s }"):format(whose, dice:pick(deeds), whose, dice:pick(deeds))
    local name = (whose ~= "" and machine.name .. "." or "") .. callee.name
    return ("stub %s = %s %s, %s"):format(name, answer or "", block, answer or "{}")
  end
end

--- Has the machine's hooks do what the script does elsewhere, and drops what a recording cannot replay.
local function with_deeds(script, machine, dice)
  local deeds = list.filter(script, function(line)
    local is_misuse = line:find("^tick") or line:find("^st")
    return line ~= "reload" and not line:find("^stub") and (not is_misuse or dice:chance(3))
  end)
  deeds[#deeds + 1] = "fault 7"
  local lines = { dice:chance(25) and "init" or nil }
  local keeps = machine.outputs[1] and dice:chance(50)
  lines[#lines + 1], deeds[#deeds + 1] = keeps and "keep outputs" or nil, keeps and "take" or nil
  local inner = with_guests(machine)[2] and { table.unpack(with_guests(machine), 2) }
  for _, member in ipairs(machine.members) do
    for _, var in ipairs(member.machine.root.vars) do
      local name = instances.name(member, member.count - 1) .. "." .. var.name
      deeds[#deeds + 1] = var.type.kind == "int" and not var.range and ("set %s = %d"):format(name, #deeds % 7) or nil
    end
  end
  for _, line in ipairs(script) do
    local other = inner and dice:chance(25) and dice:pick(inner)
    lines[#lines + 1] = other and other.functions[1] and stub(other, dice:pick(other.functions), "host ", deeds, dice)
      or nil
    lines[#lines + 1] = keeps and lines[3] and dice:chance(30) and "take" or nil
    local callee = dice:chance(15) and dice:pick(machine.functions)
    lines[#lines + 1] = callee and stub(machine, callee, "", deeds, dice) or nil
    lines[#lines + 1] = line ~= "reload" and line or nil
  end
  return table.concat(lines, "\n")
end

local function judge(commands, observations, who)
  local report = diagnostic.report()
  local met = expectations.judge_all(commands, observations, report)
  assert(report.errors == 0, who .. ": " .. compile.rendered(report):sub(1, 600))
  assert(met > 0 or commands[1].tag ~= "start", "the script expects nothing")
end

--- The rows that fired in any instance, and the messages between instances.
local function story_of(outermost, happenings)
  local rows = list.map(happenings, function(happening)
    local inner, names = narration.unwrapped(happening)
    local name = happening.of and happening.of.outer and happening.of.name or table.concat(names, "/")
    return inner.what == "row" and ("%s %d %s"):format(name, inner.row.index, inner.cause) or nil
  end)
  return rows,
    list.map(exchanges.of_call(outermost, nil, happenings), function(each)
      local name = each.text:match("[^(]*")
      return ("%s %s %s %s"):format(each.from.name, each.to and each.to.name, name, each.is_dropped)
    end)
end

--- The page of a recording has the same variables of states as the page of its replay, wherever that is cut off.
local function compare_state_variables(steps, machine)
  local recorded, add = timeline_of_recording(machine, "test.dump")
  local function text(cell)
    return cell and cell.heading and cell.heading .. value.show(cell.value, cell.type) or cell
  end
  for last, step in ipairs(steps) do
    add(step)
    if last % math.ceil(#steps / 12) == 0 and step.result ~= types.results.faulted then
      local script = assert(replay.write({ table.unpack(steps, 1, last) }, machine)).script
      local played = timeline_of_script(machine, read(script, machine), "test.run")
      for _, party in ipairs(recorded.parties) do
        local theirs, ours = played.shown[party.number].held, recorded.shown[party.number].held
        for _, state in ipairs(ours.result == "faulted" and {} or party.machine.states) do
          for _, var in ipairs(ours[state] and theirs[state] and state.vars or {}) do
            local found, wanted = text(ours[var]), var.type.target and "unknown" or text(theirs[var])
            assert(
              found == wanted,
              ("step %d: %s of %s is %s, not %s"):format(last, var.name, party.name, found, wanted)
            )
          end
        end
      end
    end
  end
end

local function round_trip(seed)
  local outline, script = random_machine.generate(seed)
  if not random_machine.text(outline):find(arg[3] or "", 1, true) then
    return
  end
  local options = { trace = true, stubs = true, opt = seed % 2 == 0 and "size" or "speed", crowd = seed % 5 == 0 }
  options.restores = true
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
  local function record(more)
    assert(select(2, system.capture(("%s %s.dump %s <%s.in"):format(program, program, more, program))))
    return assert(files.read(program .. ".dump"))
  end
  local steps, dense = assert(recording.decode(record(""), machine)), record("checkpoints")
  local written = assert(replay.write(steps, machine))
  if written.shortfall and written.shortfall:find("0 is no member of the enum") then
    return -- a hook without a stub has answered zeros, which no script can say
  end
  assert(not written.shortfall, written.shortfall)
  assert(not write_lines(steps, machine):find("!!"))
  local replayed = read(written.script, machine)
  judge(replayed, session.run(machine, replayed), "interpreter")
  judge(replayed, driver(replayed), "compiled")
  compare_state_variables(steps, machine)

  -- So does what is left when the oldest bytes are lost.
  for tenths = 1, 9 do
    local tail = recording.decode(dense:sub(#dense * tenths // 10), machine)
    local resumed = tail and assert(replay.write(tail, machine))
    if resumed then
      assert(not resumed.shortfall, resumed.shortfall)
      local again = read(resumed.script, machine)
      judge(again, session.run(machine, again), ("interpreter, from %d tenths"):format(tenths))
      judge(again, driver(again), ("compiled, from %d tenths"):format(tenths))
    end
  end

  -- The same rows fire for the same causes in the first script, the recording and the replay.
  local recorded = {}
  for _, step in ipairs(steps) do
    list.extend(recorded, step.records)
  end
  local rows, messages = story_of(steps[1].outermost, recorded)
  for _, played in ipairs({ commands, replayed }) do
    local happenings = {}
    local playing = session.new(machine, function(happening)
      happenings[#happenings + 1] = happening
    end)
    for _, command in ipairs(played) do
      local _ = command.tag ~= "expect" and playing:perform(command)
    end
    local their_rows, their_messages = story_of(instances.outermost(machine), happenings)
    assert(table.concat(their_rows, "\n") == table.concat(rows, "\n"), "other rows fired")
    assert(table.concat(their_messages, "\n") == table.concat(messages, "\n"), "other messages passed")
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
