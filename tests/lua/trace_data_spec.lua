-- Recordings of arrays, structs and pointers to C's structs. tests/trace/framer_host.c plays the target.

local build_target = require("support.target")
local compile = require("support.compile")
local has = require("support.has")
local recording = require("recording")
local shell = require("support.shell")
local timeline_of_recording = require("pipeline.timelines.recorded")
local tracing = require("pipeline.tracing")

local SPEC = "tests/trace/framer.hsm"

local function viewed(machine, steps)
  local timeline, add = timeline_of_recording(machine, "dump")
  for _, step in ipairs(steps) do
    add(step)
  end
  return timeline:take()
end

local function machine_of(text)
  return compile.must(text, { stop_after = "check" }).program.main
end

describe("a recording of data", function()
  local folder, machine, stream
  local function record(scene, opt)
    return shell.must("%s/%s/host %s", folder, opt or "speed", scene)
  end
  local function decode(bytes)
    return assert(recording.decode(bytes, machine))
  end
  local function lines(bytes)
    return (tracing.show(decode(bytes), machine, "listing"):gsub("0x%x+", "P"):gsub("  +", " "))
  end
  local function script_of(bytes)
    local written = assert(tracing.replay(decode(bytes), machine))
    assert.same({}, { written.shortfall, written.difference, written.doubt })
    return written.script
  end

  -- The sanitizer tells if the recorder looks at a freed frame, or a hosted machine at a freed recorder.
  setup(function()
    folder, machine = shell.scratch(), machine_of(shell.read(SPEC))
    build_target(folder, SPEC, "--minimal --trace", "tests/trace/framer_host.c")
    stream = record("plain")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("tells the parts that changed, and what is new behind a pointer", function()
    has(
      lines(stream),
      "set rx = frame[1]\n 0ms send byte(40) -> handled\n found frame[1].len = 0\n found config[1].limit = 3\n",
      "found config[1].key[1] = 2\n frame[1].data[1] = 43\n frame[1].len = 2\n",
      "call wire_rewind\n found frame[1].len = 0\n",
      'send note(sample(at = vec(x = 0.5, y = 2.0), tags = [3, 4], kind = kind.bad, name = "a\\"b", from = frame[2]))',
      "call locate -> vec(x = 1.5, y = -0.0)\n set history[1].tags[1] = 9\n",
      "log[0..3999] = [1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15, ... 3984 more]\n",
      "set own.kind = kind.bad\n 5ms set log[8..10] = [64, 64, 64]\n",
      "[watcher] found config[1].limit = 101\n"
    )
    assert.equal(lines(stream), lines(record("plain", "size")))
  end)

  it("becomes a script that passes on the interpreter and on the C", function()
    local script = script_of(stream)
    has(
      script,
      "set cfg = config[1]\nset log[7] = 70\nstart\n",
      "stub deliver = { set frame[1].len = 1 }\n",
      "stub wire_rewind = { set frame[1].len = 0 }\n",
      "stub allocate = frame[2] { set log[100] = 1 }\n",
      "set frame[2].next = frame[4]\nset frame[4].next = frame[2]\nsend follow\n",
      "expect rx == frame[4]\n",
      "expect frame[1].data[2] == 49\n"
    )
    local path = shell.write(folder .. "/field.run", script)
    for _, how in ipairs({ "", "--compiled --minimal" }) do
      assert.matches(": (9%d) of %1 expectations met", shell.must("%s run %s %s %s", shell.DETENT, SPEC, path, how))
    end
  end)

  it("has the faults index, null and cast", function()
    for _, fault in ipairs({ "index", "null", "cast" }) do
      has(lines(record(fault)), "fault: " .. fault .. "\n")
      has(script_of(record(fault)), "expect result faulted\n")
    end
  end)

  it("leaves a recorder alone that the host of a machine has let go", function()
    has(lines(record("guest")), "[watcher] found config[1].limit = 3\n")
  end)

  it("takes a few bytes for a write to a large buffer, and so does the viewer", function()
    local bytes = record("bytes", "size")
    assert.is_true(#bytes < 4096 * 16)
    local run = viewed(machine, decode(bytes))
    assert.is_true(#table.concat(run.texts) < 4096 * 48)
    assert.is_true(#run.steps.changes < 4096 * 3)
    has(table.concat(run.texts, "\n"), "\n1\t2\t3\t0\t0\t0\t0\t70\n")
  end)

  it("shows the viewer only what is known, after records were lost", function()
    local run = viewed(machine, decode(stream:sub(1, 150) .. stream:sub(170)))
    has(table.concat(run.texts, "\n"), "u8[4096], unknown where not shown", "\n61\t?\t?\t?\t?\t?\t?\t?\n")
  end)

  it("gives no traceback if it is cut short or damaged anywhere", function()
    for at = 60, 1000, 47 do
      local cut, damaged = stream:sub(1, at), stream:sub(1, at) .. "\1" .. stream:sub(at + 2, 1100)
      for _, bytes in ipairs({ cut, damaged }) do
        local steps = recording.decode(bytes, machine)
        assert.is_string(not steps and "" or tracing.show(steps, machine, "listing"))
        assert.is_table(not steps and {} or viewed(machine, steps))
        assert.is_true(not steps or pcall(tracing.replay, steps, machine) and true)
      end
    end
  end)

  it("is refused for a spec whose data differs", function()
    for _, edit in ipairs({
      { "data: u8%[8%]", "data: u8[7]" },
      { "x: f32, y: f32", "y: f32, x: f32" },
      { "data = 0x10", "data = 0x11" },
      { "limit: i32", "limit: i16" },
      { "tags: u8", "tags: u16" },
    }) do
      has(select(2, recording.decode(stream, machine_of((shell.read(SPEC):gsub(edit[1], edit[2]))))), "another version")
    end
  end)
end)

describe("a replay of reads through a pointer", function()
  local function trace(body, calls)
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    local spec =
      shell.write(folder .. "/m.hsm", "struct cell { n: u8 }\nmachine m { var p: ptr cell; event go\n" .. body .. "}")
    local host = [[
#include <stdio.h>
#include "m.h"
static void put(void *file, const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, file); }
int main(void) {
  static m_t m;
  detent_recorder recorder;
  detent_recorder_init_callback(&recorder, put, stdout);
  m_init(&m);
  %s;
  m_record_to(&m, &recorder);
  m_start(&m);
  m_send(&m, M_EV_GO);
}]]
    shell.write(folder .. "/host.c", host:format(calls))
    shell.must("%s build %s --minimal --trace --allow warnings -o %s", shell.DETENT, spec, folder)
    shell.must("cd %s && cc m.c host.c -o host && ./host >dump", folder)
    return select(2, shell.run("%s trace %s %s/dump --script", shell.DETENT, spec, folder))
  end

  it("ends where a struct changed with no call of C in between", function()
    local said =
      trace("var own: cell; state s { on go do { own.n = p.n + 1; own.n = p.n + 1 } }", "m.vars.p = &m.vars.own")
    has(said, "cell[1].n became 1 while no hook ran")
  end)

  it("warns if an invariant reads what the target did not", function()
    local said = trace("invariant p.n > 0; state s { on go do {} }", "m_cell_t cell = {1}; m.vars.p = &cell")
    has(said, "warning: the script breaks the invariant 'p.n > 0'")
  end)
end)
