-- Params in recordings, and replays that start at a checkpoint. tests/trace/rover_host.c plays the target.

local compile = require("support.compile")
local has = require("support.has")
local manual = require("support.manual")
local playback = require("pipeline.playback")
local recording = require("recording")
local shell = require("support.shell")
local source = require("base.source")
local tracing = require("pipeline.tracing")

local SPEC = "tests/trace/rover.hsm"

local function checked(...)
  local text, edits = shell.read(SPEC), { ... }
  for place = 1, #edits, 2 do
    local from, to = assert(text:find(edits[place], 1, true))
    text = text:sub(1, from - 1) .. edits[place + 1] .. text:sub(to + 1)
  end
  return compile.must(text, { stop_after = "check" })
end

describe("a recording of the rover", function()
  local folder, machine
  local function record(calls, size)
    return shell.must("%s/host %d %d", folder, calls, size)
  end
  local function replay(bytes, run)
    local written = assert(tracing.replay(assert(recording.decode(bytes, machine)), machine, run))
    assert.is_nil(written.difference)
    return written
  end

  setup(function()
    folder, machine = shell.scratch(), checked().program.main
    shell.must("%s build %s --minimal --trace -o %s", shell.DETENT, SPEC, folder)
    local flags = shell.STRICT .. " -fsanitize=address,undefined -fno-sanitize-recover=all"
    shell.must("cc %s -I%s %s/rover.c tests/trace/rover_host.c -o %s/host", flags, folder, folder, folder)
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("has the changes of params, wherever C makes them", function()
    local stream = record(900, 0)
    local listing, script = tracing.show(recording.decode(stream, machine), machine, "listing"), replay(stream).script
    has(listing, "0ms  set patience = 500\n       0ms  set drill.tip = bit.pointed\n       0ms  start\n")
    has(listing, "ms  set shift = gear.high\n")
    has(listing, "ms  set hauled = 1000\n")
    assert.matches("call rover_rock %-> 1\n +set drill.bite = %d\n", listing)
    assert.matches("stub spin = result.%a+ { host set loads.most = %d+ }", script)
    assert.matches("stub radio = { set patience = %d+ }", script)
  end)

  it("outlives the tuning of a default, but not a param's type", function()
    local stream, tuned = record(300, 2000), checked("u32 = 400ms", "u32 in 1..900 = 700ms").program.main
    assert.is_nil(tracing.replay(assert(recording.decode(stream, tuned)), tuned).difference)
    has(select(2, recording.decode(stream, checked("least: u8", "least: u16").program.main)), "another version")
  end)

  it("replays three quarters of a ring of 16 KB that has wrapped", function()
    local bytes = record(4000, 16384)
    local steps, written = recording.decode(bytes, machine), replay(bytes)
    assert.matches("the ring wrapped around", steps[1].lost)
    assert.is_nil(written.shortfall)
    local start, last = tonumber(written.script:match("The checkpoint at (%d+)ms")), steps[#steps].time
    assert.is_true(last - start > 0.75 * (last - steps[2].time))
    has(written.script, "send ping\nexpect outcome handled\n")
    local script = shell.write(folder .. "/field.run", written.script)
    assert.matches(
      ": (%d%d%d+) of %1 expectations met",
      shell.must("%s run %s %s --compiled", shell.DETENT, SPEC, script)
    )
  end)

  it("replays from wherever the machine was", function()
    local scripts = {}
    for calls = 300, 1500, 31 do
      scripts[#scripts + 1] = replay(record(calls, 1000)).script
    end
    for _, line in ipairs({
      "pushed sheltering over ",
      'deferred report("all well", ',
      "delayed ping after ",
      "history before remembers ",
      "status dusty for ",
      'period "after patience" ',
      'running "wait after spin"',
      "hosts {",
      "set turns = ",
      "member wheels[1] {",
      "}\nset cargo[1].mass = ",
    }) do
      has(table.concat(scripts), line)
    end
  end)

  it("goes on after a gap, as a run of its own", function()
    local stream = record(900, 0)
    local damaged = stream:sub(1, 3000) .. stream:sub(3100)
    assert.equal(2, replay(damaged).runs)
    has(replay(damaged).script, "restore {")
    has(replay(damaged, 1).shortfall, "records were lost")
  end)

  it("names the size of ring that it needs", function()
    local _, why_not = tracing.replay(recording.decode(record(900, 300), machine), machine)
    local needed = why_not:match("the ring is too small for whole checkpoints; give it at least (%d+) bytes")
    assert.is_true(tonumber(needed) > 300)
  end)

  it("is still read, but not replayed, once a state has another variable", function()
    local other = checked("var turns: u8", "var turns: u16").program.main
    local _, why_not = tracing.replay(assert(recording.decode(record(900, 2000), other)), other)
    has(why_not, "the variables or the work of its states are not those of this spec")
  end)
end)

describe("restore", function()
  local function play(script, compilation)
    local played = playback.new(compilation or checked()):play(source.new("test.run", script))
    return played.report.errors > 0 and compile.rendered(played.report) or played.summary
  end

  it("does as the manual shows", function()
    local shown = manual.page("docs/testing.md")
    local door = compile.must(shown("Testing", "hsm"), { stop_after = "check" })
    assert.equal("1 of 1 expectations met", play(shown("Starting in the middle", "run"), door))
  end)

  it("fills in what a later spec has gained", function()
    local later = checked(
      "    state digging {",
      "    state digging {\nvar tries: u8 = 3\nafter patience + 100 -> roaming\nstate shallow\nstate deep_down\n"
    )
    local script = [[
      restore {
        active digging
        set patience = 50
        state digging { elapsed 100ms }
      }
      expect active shallow
      expect tries == 3 and in(wheels[1].rolling)
      tick 49ms
      expect in(digging)
      tick 1ms
      expect in(roaming)
    ]]
    assert.equal("4 of 4 expectations met", play(script, later))
  end)

  it("refuses what the machine cannot hold, at its line", function()
    local compilation = checked()
    for block, complaint in pairs({
      ["active east west"] = "'west' cannot be active together with 'east'",
      ["active eats"] = "did you mean 'east'?",
      ["activ east"] = "this block cannot hold 'activ'",
      ["active east; state west { elapsed 1ms }"] = "'west' is neither active nor suspended",
      ["active east; state nowhere { elapsed 1ms }"] = "unknown state 'nowhere'",
      ['active west; state west { clock "every 1s" 1ms }'] = 'it has "every 110ms"',
      ["active west; state west { work success }"] = "'work' means nothing for this state",
      ["active west; state west { hosts {} }"] = "'west' hosts no machine",
      ["active east; state east { set nite = null }"] = "did you mean 'note'?",
      ["active east; pushed sheltering over west"] = "'sheltering' must be active",
      ["active east; pushed roaming over west"] = "no push of 'roaming' can suspend 'west'",
      ["active sheltering; pushed sheltering over west parked"] = "cannot be active together",
      ["active east; pushed sheltering over west; pushed east over sheltering"] = "suspended and also active",
      ["delayed ping after 2s; delayed ping after 1s"] = "put the soonest first",
      [("deferred dig; "):rep(100)] = "there is no room for this with 'limit queue",
      ["status dusty"] = "say how much is left",
      ["member wheels[2] {}"] = "'wheels' has no instance 2",
      ["deferred wheels[2].ended"] = "'wheels' has no instance 2",
      ["deferred wheels[1].endd"] = "did you mean 'ended'?",
      ["deferred wheels[1].ended(3)"] = "'ended' takes 0 arguments, not 1",
      ["member wheels[0] { deferred x }"] = "no state defers an event",
      ["set loads.most = 1"] = "only whole variables",
      ["history east remembers west"] = "'east' is not a history",
    }) do
      has(play(("restore { %s }\ntick"):format(block), compilation), complaint)
    end
  end)
end)
