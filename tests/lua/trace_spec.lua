-- Recording on the target, `detent trace`, and replay. tests/trace/host.c plays the target.

local build_target = require("support.target")
local compile = require("support.compile")
local has = require("support.has")
local list = require("base.list")
local recording = require("recording")
local replay = require("recording.replay")
local shell = require("support.shell")
local write_lines = require("recording.lines").write

local SPEC = "tests/trace/pump.hsm"

describe("a recording", function()
  local folder, machine, stream
  local function record(scene, keep, size, opt)
    return shell.must("%s/%s/host %s %s %d", folder, opt or "speed", scene, keep or "callback", size or 0)
  end
  local function decode(bytes)
    return assert(recording.decode(bytes, machine))
  end
  -- Addresses differ from run to run.
  local function lines(bytes)
    return (write_lines(decode(bytes), machine):gsub("0x%x+", "P"):gsub("  +", " "))
  end
  local function trace(bytes, options)
    return shell.run("%s trace %s %s %s", shell.DETENT, SPEC, shell.write(folder .. "/dump", bytes), options or "")
  end

  setup(function()
    folder, machine = shell.scratch(), compile.must(shell.read(SPEC), { stop_after = "check" }).program.main
    build_target(folder, SPEC, "--trace", "tests/trace/host.c")
    stream = record("plain")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("tells calls, rows, causes, hooks, hosted machines, faults and the time", function()
    local text = lines(stream)
    for _, part in ipairs({
      " 0ms seed 7\n 0ms authority remote\n 0ms apply jammed\n statuses: jammed\n 0ms start\n enter idle\n",
      "input button -> handled\n event go -> handled\n row idle: on go if owner != null -> warming\n exit idle\n",
      "send cycle -> blocked\n",
      "10ms tick 10ms\n [primer] call stroke -> result.running\n [primer] set quality = grade.good\n",
      "10ms send go -> ignored\n",
      "4294967305ms tick 4294967295ms\n",
      "set least = -9223372036854775808\n",
      'send dose(0.1, "caf\195\169 \\"1\\"\\n", ptr(P), 300) -> handled\n',
      "send dose(-0.0, null, null, -300) -> ignored\n",
      "call alert\n set rate = -inf\n request restart idle -> queued\n fault 42\n fault: code 42\n",
      "now in running (faulted)\n",
    }) do
      has(text, part)
    end
    assert.is_nil(text:find("!!"))
  end)

  it("is the same from both back ends, in a ring and through a callback", function()
    assert.equal(lines(stream), lines(record("plain", "newest", 8000, "size")))
    assert.equal(lines(stream), lines("other memory" .. record("plain", "oldest", 8000) .. "and more"))
    assert.equal(lines(stream), lines("booting\r\n" .. stream))
  end)

  it("gives each step the happenings and the state that a viewer needs", function()
    local steps = decode(stream)
    local blocked = list.find(steps, function(step)
      return step.outcome == "blocked"
    end)
    assert.same({ "event", "blocked" }, { blocked.happenings[1].what, blocked.happenings[2].what })
    assert.equal(machine.statuses[1], blocked.happenings[2].status)
    assert.is_true(blocked.statuses[machine.statuses[1]])
    assert.same({ "warming" }, list.names(blocked.leaves))
    assert.equal(-100, blocked.values[machine.root.vars[2]])
    assert.is_true(recording.is_dump(stream))
    assert.is_false(recording.is_dump("send caf\195\169\n"))
  end)

  it("becomes a script that passes on the interpreter and on the C", function()
    local script = folder .. "/field.run"
    assert.same({ 0, "" }, { trace(stream, "--script -o " .. script) })
    has(shell.read(script), "stub alert = { set rate = f32(-1.0 / 0.0); request restart idle; fault 42 }\n")
    has(shell.read(script), "stub primer.note = 2\n")
    assert.equal(0, (trace(stream, "--script -o " .. script)))
    local edited = shell.write(folder .. "/edited.run", shell.read(script) .. "expect small == 1\n")
    has(select(2, trace(stream, "--script -o " .. edited)), "so it is not replaced")
    has(shell.read(script), "expect result faulted\n")
    for _, how in ipairs({ "", "--compiled" }) do
      assert.matches(": (2%d%d) of %1 expectations met", shell.must("%s run %s %s %s", shell.DETENT, SPEC, script, how))
    end
  end)

  it("keeps the true times and the end when the ring wraps, and replays that", function()
    local whole = decode(stream)
    for size = 900, 904 do
      local steps = decode(record("plain", "newest", size, "size"))
      assert.matches("the ring wrapped around", steps[1].lost)
      assert.is_true(#steps > 10)
      for index = 2, #steps do
        local same = whole[#whole - #steps + index]
        assert.same({ same.text, same.time }, { steps[index].text, steps[index].time })
      end
    end
    assert.equal(0, (trace(record("plain", "newest", 900), "--script")))
    local status, said = trace(record("plain", "newest", 300), "--script")
    assert.equal(1, status)
    has(said, "the start of the run is lost (the ring wrapped around")
  end)

  it("is replayed as far as it goes if the ring kept its oldest records", function()
    local status, said = trace(record("plain", "oldest", 600), "--script")
    assert.equal(0, status)
    has(said, "expect active running")
    assert.matches("warning: the script ends early: at %d+ms, records were lost: the ring was full", said)
  end)

  it("names the hook in which the target died, and replays each run between resets", function()
    local crashed = record("crash")
    has(lines(record("crash", "newest", 8000)), "call alert\n !! the recording ends inside alert\n")
    has(lines(crashed .. stream), "!! the recording ends inside alert\n 0ms recording begins\n")
    has(select(2, trace(crashed .. stream, "--script")), "the last of 2 runs")
    local status, said = trace(crashed .. stream, "--script --run 1")
    assert.equal(0, status)
    assert.matches("// The recording ends inside this call.\nstub measure = [^\n]*\ntick 5ms\n$", said)
    has(select(2, replay.write(decode(stream), machine, 2)), "there is no run 2; it has 1")
  end)

  it("goes on after a load, and starts on a machine that has already run", function()
    for scene, part in pairs({ load = "// A snapshot was loaded.\nrestore {", late = "at 0ms.\nrestore {" }) do
      local status, said = trace(record(scene), "--script")
      assert.equal(0, status)
      has(said, part)
      has(said, "expect result faulted\n")
    end
  end)

  it("says what a script cannot replay", function()
    has(replay.write(decode(record("meddle")), machine).shortfall, "during the extern 'pump_clock'")
    local status, said = trace(record("unseen"), "--script")
    assert.equal(1, status)
    assert.matches("does not replay what the target did: at line %d+ it expected outcome ignored", said)
  end)

  it("is refused for another spec, but not for another layout of its own", function()
    local function decode_with(from, to)
      local other = compile.must((shell.read(SPEC):gsub(from, to)), { stop_after = "check" }).program.main
      return recording.decode(stream, other)
    end
    assert.is_table((decode_with("\n  state", "\n\n  // A comment.\n  state")))
    has(select(2, decode_with("9%.5", "9.25")), "another version of 'pump'")
    has(select(2, decode_with("strokes: u8", "strokes: u16")), "another version of 'pump'")
  end)

  it("is refused in a few words if it is none", function()
    local ring = record("plain", "newest", 8000)
    for bytes, reason in pairs({
      [""] = "it is empty",
      ["tick\n"] = "it is not a recording",
      [ring:sub(1, 10)] = "ends inside the ring's header",
      [ring:sub(1, 4) .. "\3" .. ring:sub(6)] = "it has format 3",
    }) do
      has(select(2, recording.decode(bytes, machine)), reason)
    end
    assert.same({ 1, ("detent: error: cannot read '%s/dump': it is empty\n"):format(folder) }, { trace("") })
    assert.equal(2, (trace(stream, "--run 1")))
    assert.equal(1, (trace(stream, "-o " .. shell.write(folder .. "/mine.run", "tick\n"))))
    assert.equal("tick\n", shell.read(folder .. "/mine.run"))
  end)

  it("shows every changed, dropped or missing byte as a loss", function()
    local function told(bytes)
      local steps, problem = recording.decode(bytes, machine)
      if steps then
        replay.write(steps, machine)
      end
      return steps and write_lines(steps, machine) or "!! " .. problem
    end
    local short = stream:sub(1, (select(2, stream:find("\x8F....", 450))))
    assert.is_nil(told(short):find("!!"))
    for position = 1, #short, 2 do
      local changed = string.char(short:byte(position) ~ 1 << position // 2 % 8)
      has(told(short:sub(1, position - 1) .. changed .. short:sub(position + 1)), "!!")
      has(told(short:sub(1, position - 1) .. short:sub(position + 1)), "!!")
      told(short:sub(1, position))
    end
    local _, before = stream:find("\x8F....", 600)
    local _, after = stream:find("\x8F....", before)
    has(told(stream:sub(1, before) .. stream:sub(after + 1)), "records lost: at least 1 call")
    has(told(record("plain", "newest", 8000):sub(1, 700)), "the dump is truncated")
    has(told(record("plain", "newest", 1000):sub(1, 700)), "the dump is truncated")
  end)

  it("of a random machine replays on the interpreter and on the C #slow", function()
    local said = shell.must("CFLAGS=%s lua5.4 tests/lua/random/round_trip.lua 1 8", shell.quote(shell.STRICT))
    assert.equal("8 passed, 0 failed\n", said)
  end)
end)

describe("a script", function()
  local function complaint(script)
    local machine = compile.must(shell.read(SPEC), { stop_after = "check" }).program.main
    local report = require("base.diagnostic").report()
    require("pipeline.script")(require("base.source").new("test.run", script), machine, report)
    return compile.rendered(report)
  end

  it("is told what a stub cannot do", function()
    assert.matches("'pump_clock' is an extern", complaint("stub pump_clock = 1 { set small = 1 }"))
    assert.matches("'host' belongs in the stub's block of a hosted", complaint("stub alert = { host stop }"))
    assert.matches("block cannot hold 'expect'", complaint("stub alert = { expect small == 1 }"))
    assert.matches("'alert' answers nothing", complaint("stub alert = 1"))
    assert.matches("did you mean 'primer'", complaint("stub primr.note = 1"))
    assert.matches("unknown machine%-level variable 'small'", complaint("stub stroke = running { set small = 1 }"))
  end)
end)

describe("a traced machine with more rows than a byte can number", function()
  it("names each row that it takes, with --opt size", function()
    local folder, states = shell.scratch(), {}
    finally(function()
      shell.remove(folder)
    end)
    for index = 1, 300 do
      states[index] = ('state s%d { "row %d": on go -> s%d }'):format(index, index, index % 300 + 1)
    end
    local spec = shell.write(folder .. "/ring.hsm", "machine ring {\nevent go\n" .. table.concat(states, "\n") .. "\n}")
    shell.write(
      folder .. "/main.c",
      [[
      #include <stdio.h>
      #include "ring.h"
      int main(void) {
        ring_t m;
        ring_init(&m);
        ring_start(&m);
        for (int i = 0; i < 300; i++) {
          ring_send(&m, RING_EV_GO);
          puts(ring_last_row(&m));
        }
      }]]
    )
    shell.must("%s build %s --trace --opt size -o %s", shell.DETENT, spec, folder)
    local expected = list.map(states, function(_, index)
      return ("row %d\n"):format(index)
    end)
    assert.equal(table.concat(expected), shell.must("cd %s && cc %s *.c -o ring && ./ring", folder, shell.STRICT))
  end)
end)
