-- The table of variables, and a link with its commands, on the generated C.

local commands = require("link.commands")
local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local notices = require("link.notices")
local numbering = require("model.numbering")
local read_script = require("pipeline.script")
local recording = require("recording")
local shell = require("support.shell")
local source = require("base.source")
local tracing = require("pipeline.tracing")
local wire = require("link.wire")

local rig = compile.must(shell.read("tests/link/rig.hsm"), { stop_after = "check" }).program.main

local function encode(line, channel)
  local report = diagnostic.report()
  local command = read_script(source.new("line", line), rig, report)[1]
  assert(report.errors == 0, compile.rendered(report))
  return commands.encode(command, rig, channel or 0, 7)
end

local function encode_all(lines)
  return table.concat(list.map(lines, function(line)
    return (assert(encode(line)))
  end))
end

--- A command that only a faulty watcher would send.
local function forged(letter, ...)
  local parts = list.map({ 7, 0, numbering.fingerprint(rig), ... }, function(part)
    return math.type(part) and wire.number(part) or part .. "\0"
  end)
  return commands.framed(letter .. table.concat(parts))
end

local function split(stream, piece)
  local splitter, found = notices.splitter(), { records = {}, answer = {}, named = {}, lost = {}, gone = {} }
  for from = 1, #stream, piece or #stream do
    for _, notice in ipairs(splitter:feed(stream:sub(from, from + (piece or #stream) - 1))) do
      if notice.what == "records" then
        found.records[notice.channel] = (found.records[notice.channel] or "") .. notice.bytes
      else
        table.insert(found[notice.what], notice.what == "answer" and (notice.problem or "done") or notice)
      end
    end
  end
  return found
end

describe("a link", function()
  local folder, untouched

  local function run(input, scene, size)
    shell.write(folder .. "/in", input)
    local shown = shell.must("cd %s && ./host %d %s stream <in", folder, size or 4096, scene or "plain")
    local stream = shell.read(folder .. "/stream")
    return shown, split(stream), stream
  end

  setup(function()
    folder = shell.scratch()
    shell.must("gen/detent build tests/link/rig.hsm -o %s --minimal --with variables --trace --allow warnings", folder)
    local flags = shell.STRICT .. " -fsanitize=address,undefined -fno-sanitize-recover=all -no-pie"
    shell.must("cc %s -I%s tests/link/rig_host.c %s/rig.c -o %s/host", flags, folder, folder, folder)
    untouched = run("")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("lists the variables, and those of a state and its hosted machine while it is active", function()
    assert.matches("^%.gravity: f32 = 30\n%.arm%.reach: u8 = 5\n%.count: i8 = 0\n", untouched)
    assert.matches("%.shift: gear = slow\n.*%.label: str = rig\n%.arms%[0%]%.turns: u8 = 0\n[^\n]*\n$", untouched)
    assert.equal(".left: u16 = 7 in busy\n.arm.turns: u8 = 0\n", run(encode("send go")):match("%.left.*"))
  end)

  it("sets params and variables, sends events, and the run replays", function()
    local lines = {
      ["set gravity = 45.5"] = ".gravity: f32 = 45.5",
      ["set arm.reach = 10"] = ".arm.reach: u8 = 10",
      ["set count = -128"] = ".count: i8 = -128",
      ["set big = 0xFFFF000000000000"] = ".big: u64 = 1.8446462598732841e+19",
      ["set is_on = true"] = ".is_on: bool = true",
      ["set spots[1] = spot(x = -3, marks = [4, 5])"] = ".spots[1].x: i16 = -3",
      ["set spots[1].marks[0] = 9"] = ".spots[1].marks[0]: u8 = 9\n.spots[1].marks[1]: u8 = 5",
      ["set arms[0].turns = 100"] = ".arms[0].turns: u8 = 111",
    }
    local ordered = list.sorted_keys(lines)
    table.sort(ordered, function(a, b)
      return #a > #b or #a == #b and a < b
    end)
    list.extend(ordered, { "send go", "send arms.turn(1)", "send arms[1].rest", "send place(spot(x = 8), gear.back)" })
    local shown, told = run(encode_all(ordered))
    for _, expected in pairs(lines) do
      assert.matches(expected .. "\n", shown, 1, true)
    end
    assert.matches("fine: f64 = 45.5\n.*shift: gear = back\n.spots%[0%].x: i16 = 8\n.*arms%[1%].turns: u8 = 0", shown)
    assert.equal(("done"):rep(#ordered), table.concat(told.answer))
    local replay = assert(tracing.replay(assert(recording.decode(told.records[0], rig)), rig))
    assert.is_nil(replay.difference or replay.shortfall)
    assert.matches("set gravity = 45.5\n.*send go\n", replay.script)
  end)

  it("changes nothing for a command with any bit wrong or any byte missing, and takes the next", function()
    local sound, damaged = encode("set spots[1] = spot(x = 77, marks = [1, 2])"), {}
    for place = 1, #sound do
      local before, after = sound:sub(1, place - 1), sound:sub(place + 1)
      for bit = 0, 7 do
        damaged[#damaged + 1] = before .. string.char(sound:byte(place) ~ 1 << bit) .. after
      end
      damaged[#damaged + 1] = before .. after
    end
    local shown, told = run(table.concat(damaged, "\x80") .. "\xFB" .. ("x"):rep(999) .. "\xFF" .. commands.hello(1))
    assert.equal(untouched, shown)
    assert.same({ "done" }, told.answer)
  end)

  it("refuses what the program has not allowed, and what does not fit", function()
    for _, case in ipairs({
      { encode("set count = 1", 1), "has not asked" },
      { encode("set count = 1", 2), "no such instance" },
      { commands.framed("S\7\0\1\1count\0\1\0"), "no such instance" },
      { encode("set gravity = 1.0"), "table of params", "fixed" },
      { encode("set count = 1"), "in the middle of a call", "hook" },
      { forged("S", 1, "count", 128, 0), "cannot take" },
      { forged("S", 1, "count", 1), "cannot take" },
      { forged("S", 1, "count", 1, 0, 0), "cannot take" },
      { forged("S", 1, "is_on", 2, 0), "cannot take" },
      { forged("S", 1, "shift", 2, 0), "cannot take" },
      { forged("S", 2, "spots", 0, 5, 0, 1, 0, 256, 0), "cannot take" },
      { forged("S", 3, "spots", 2, "x", 1, 0), "no such place" },
      { forged("S", 2, "count", "x", 1, 0), "no such place" },
      { forged("S", 1, "coun", 1, 0), "no such place" },
      { forged("S", 1, "arms"), "no such place" },
      { forged("S", 0), "no such place" },
      { forged("E", 0, 0, 3), "cannot take" },
      { forged("E", 1, 2, 1), "cannot take" },
      { forged("E", 0, 0, 1, 5, 0), "cannot take" },
      { forged("X"), "no such place" },
    }) do
      local shown, told = run(case[1], case[3])
      assert.matches(case[2], told.answer[1])
      assert.equal(untouched, shown)
    end
    assert.matches("no such place", select(2, run(encode("send go") .. forged("S", 1, "left", 1, 0))).answer[2])
  end)

  it("is not asked for what it cannot do", function()
    for line, why_not in pairs({
      ["set gravity = 101.0"] = "not in the range of 'gravity'",
      ['set label = "x"'] = "a text",
      ['send place(spot(note = "x"), gear.slow)'] = "a text",
      ["set spots[0].marks[0..1] = [1, 2]"] = "one element",
      ["tick 5ms"] = "only 'set' and 'send'",
    }) do
      assert.matches(why_not, select(2, encode(line)))
    end
  end)

  it("names its channels, and reads the same in pieces of any size", function()
    local _, told, stream = run(encode("send go") .. commands.hello(2))
    assert.is_true(notices.are_in(stream))
    assert.is_false(notices.are_in(told.records[0]))
    local first, second = table.unpack(told.named, #told.named - 1)
    assert.same({ "left", true, true }, { first.name, first.accepts, first.tunes })
    assert.same({ "räts?", false, 1 }, { second.name, second.accepts, told.gone[1].channel })
    for piece = 1, 7 do
      assert.same(told, split(stream, piece))
    end
  end)

  it("drops whole calls when it is full, and goes on with a checkpoint", function()
    local _, told = run("", "flood", 700)
    local steps = assert(recording.decode(told.records[0], rig))
    assert.is_false(told.lost[1].is_too_small)
    assert.equal("busy", steps[#steps].leaves[1].name)
    for _, step in ipairs(steps) do
      assert.is_nil(step.lost and step.lost:find("damaged"))
    end
    assert.is_true(select(2, run("", "plain", 80)).lost[1].is_too_small)
  end)
end)
