-- What `detent view` puts into a page, and what it refuses. tests/view tries the page itself in a browser.

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local dkjson = require("dkjson")
local list = require("base.list")
local narration = require("explain.narration")
local page = require("view.page")
local read_script = require("pipeline.script")
local recording = require("recording")
local session = require("script.session")
local shell = require("support.shell")
local source = require("base.source")
local timeline_of_recording = require("pipeline.timelines.recorded")
local timeline_of_script = require("pipeline.timelines.played")

local function machine_of(text, files)
  return compile.must(text, { stop_after = "check", files = files }).program.main
end

local function html_of(machine, script, path)
  local report = diagnostic.report()
  local commands = session.with_start(read_script(source.new("test.run", script or ""), machine, report))
  assert(report.errors == 0, compile.rendered(report))
  return page.write({
    machine = machine,
    svgs = { "<svg></svg>" },
    timeline = script and timeline_of_script(machine, commands, path or "test.run"),
    dkjson = dkjson,
    asset = function(name)
      return shell.read("gen/view/assets/" .. name)
    end,
  })
end

local function data_of(html)
  return assert(dkjson.decode(html:match('type="application/json">(.-)</script>')))
end

local function story_of(run, step)
  local story = run.stories[run.steps.story[step] + 1]
  return list.map(story, function(place, at)
    return at % 2 == 0 and list.with(run.notes[place + 1], { of = story[at - 1] > 0 and story[at - 1] or nil }) or nil
  end)
end

describe("the params in the page of a script", function()
  it("change with it, and a duration is shown as one", function()
    local data = data_of(html_of(machine_of("machine m { param gap: u32 = 1500ms\nstate a }"), "start\nset gap = 2000"))
    assert.same({ "param", "gap" }, { data.spec.machines[1].values[1].group, data.spec.machines[1].values[1].name })
    assert.is_true(list.index(data.batch.texts, "1500ms") < list.index(data.batch.texts, "2s"))
  end)
end)

local COUNTER = [[
machine counter {
  var count: u64 = 0
  event bump(by: u64), jump(by: u64), rest
  state awake {
    "never": on bump, jump if by == 7 -> asleep
    on bump do { count += by }
    on rest -> asleep
  }
  state asleep { var naps: u8 = 3 }
}]]

local RING_HOST = [[
#include <stdio.h>
#include <stdlib.h>
#include "m.h"
int main(int argc, char **argv) {
  static uint8_t ring[200];
  detent_recorder recorder;
  m_t m;
  detent_recorder_init_ring(&recorder, ring, sizeof ring, DETENT_KEEP_NEWEST);
  m_init(&m);
  m_record_to(&m, &recorder);
  m_start(&m);
  m_apply(&m, M_STATUS_LOCKED);
  for (int sends = atoi(argv[argc - 1]); sends > 0; sends--) {
    m_tick(&m, 16);
    m_send(&m, M_EV_E);
  }
  return fwrite(ring, sizeof ring, 1, stdout) != 1;
}]]

describe("the viewer's data", function()
  it("is the same for the same input", function()
    local script = "send bump(1)\nsend rest\nexpect count == 2"
    assert.equal(html_of(machine_of(COUNTER), script), html_of(machine_of(COUNTER), script))
    assert.matches('{"spec":{"clock":"ms","files":[{"path":', html_of(machine_of(COUNTER)), 1, true)
  end)

  it("has one row for all the events of a row, and its notes point to that one", function()
    local data = data_of(html_of(machine_of(COUNTER), "send jump(7)"))
    local rows = data.spec.machines[1].states[2].rows
    assert.equal(3, #rows)
    assert.same(
      { what = "fire", machine = 0, scan = "on jump", row = rows[1].id, detail = "by == 7 is true (by = 7)" },
      story_of(data.batch, 2)[1]
    )
  end)

  it("keeps only what each step changed, with wide numbers whole", function()
    local run = data_of(html_of(machine_of(COUNTER), "tick 5ms\nsend bump(0xFFFFFFFFFFFFFFFF)\nsend rest")).batch
    assert.same({ 4, 0, 1, 3 }, run.steps.changeCount)
    assert.same({ 0, 5, 0, 0 }, run.steps.wait)
    assert.equal("18446744073709551615", run.texts[run.steps.changes[10] + 1])
  end)

  it("grows by a few bytes for a step that repeats another", function()
    local machine, step = machine_of(COUNTER), "send bump(0)\n"
    assert.is_true(#html_of(machine, step:rep(600)) - #html_of(machine, step:rep(100)) < 500 * 20)
  end)

  it("gives an expectation to the step before it", function()
    local run = data_of(html_of(machine_of(COUNTER), "expect count == 0\nexpect active asleep\ntick")).batch
    local failure = "Line 2: expected active asleep, but found awake"
    assert.equal(2, #run.steps.text)
    assert.same({
      { what = "enter", machine = 0, state = 1 },
      { what = "met", text = "expect count == 0" },
      { what = "failed", text = "expect active asleep", detail = failure },
    }, story_of(run, 1))
  end)

  it("gives a hosted machine its own states and rows", function()
    local machine = machine_of([[
      machine inner { event go; state a { on go -> b }; state b }
      machine outer { event go; state host { update once machine inner } }]])
    local notes = story_of(data_of(html_of(machine, "send go")).batch, 2)
    assert.equal(3, #notes)
    for _, note in ipairs(notes) do
      assert.same({ 1, 1, true }, { note.of, note.machine, (note.state or note.row) ~= nil })
    end
  end)

  it("shows what a script or a stub sets in a member that stands still", function()
    local machine = machine_of([[
      machine cell { var n: u8; state a }
      machine pack { event go; hook poke(); member cells: cell[2]; on go do { poke() } }]])
    local run = data_of(
      html_of(machine, "set cells[0].n = 5\nstub poke = { set cells[1].n = 7 }\nsend go\nset cells[1].n = 9")
    ).batch
    local changes = run.steps.changes
    assert.same({ 1, 1 }, { table.unpack(run.steps.changeCount, 4) })
    assert.same({ "7", "9" }, { run.texts[changes[#changes - 2] + 1], run.texts[changes[#changes] + 1] })
  end)

  it("blames a status only if the recording tells which", function()
    local SPEC = "machine m { event e; host status busy blocks e; host status locked blocks e; state a { on e } }"
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    shell.write(folder .. "/m.hsm", SPEC)
    shell.write(folder .. "/main.c", RING_HOST)
    shell.must("cd %s && %s build m.hsm -o . --trace && cc *.c", shell.quote(folder), shell.DETENT)
    local function blamed(sends)
      local machine = machine_of(SPEC)
      local steps = assert(recording.decode(shell.must("%s/a.out %d", shell.quote(folder), sends), machine))
      local found = {}
      for _, step in ipairs(steps) do
        local last = step.happenings[#step.happenings]
        found[#found + 1] = last and last.what == "blocked" and narration.sentence(last, machine).text or nil
      end
      return found[1]
    end
    assert.equal("e, by the status locked", blamed(1))
    assert.equal("e, by busy or locked; the recording does not tell which", blamed(60))
  end)

  it("has the source of imports", function()
    local part = "state leaf() {\n  after 1s\n}\n"
    local machine = machine_of('import "part"\nmachine m { state a = leaf() }', { ["part.hsm"] = part })
    local outline = data_of(html_of(machine)).spec
    local place = outline.machines[1].states[2].rows[1].place
    assert.same({ part, 2 }, { outline.files[place.file + 1].text, place.first })
  end)

  it("is valid UTF-8 that no label can break out of", function()
    local machine = machine_of([[machine m { event e; state "</script>" { "<!--<script>\377${svg}": on e } }]])
    local html = html_of(machine, "send e", "</SCRIPT>\xC3.run")
    local data = data_of(html)
    assert.is_number(utf8.len(html))
    assert.equal(2, select(2, html:lower():gsub("</script", "")))
    assert.equal(1, select(2, html:gsub("<!%-%-", "")))
    assert.equal("</script>", data.spec.machines[1].states[2].name)
    assert.equal("<!--<script>?${svg}", data.spec.machines[1].states[2].rows[1].label)
    assert.equal("</SCRIPT>?.run", data.origin.path)
  end)
end)

describe("the values in the page of a trace", function()
  local SPEC = [[
machine dial { var turns: u8; state turning { update { turns += 1 } } }
machine m {
  event again, divide(by: u8)
  var share: u8
  update repeat machine dial()
  on divide do { share = 1 / by }
  state waiting {
    var waited: u32
    var marks: u8[2] = [3, 4]
    update { waited += dt }
    on again -> waiting
  }
}]]
  local HOST = [[
#include <stdio.h>
#include "m.h"
static void write_out(void *file, const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, file); }
int main(void) {
  detent_recorder recorder;
  m_t m;
  detent_recorder_init_callback(&recorder, write_out, stdout);
  m_init(&m);
  m_record_to(&m, &recorder);
  m_start(&m);
  m_tick(&m, 30);
  m_record_checkpoint(&m);
  m_tick(&m, 5);
  m_send(&m, M_EV_AGAIN);
  m_send_divide(&m, 0);
  m_start(&m);
}]]
  local bytes

  setup(function()
    local folder = shell.scratch()
    shell.write(folder .. "/m.hsm", SPEC)
    shell.write(folder .. "/main.c", HOST)
    bytes =
      shell.must("cd %s && %s build m.hsm -o . --trace 2>log && cc *.c && ./a.out", shell.quote(folder), shell.DETENT)
    shell.remove(folder)
  end)

  --- What each step shows of a variable.
  local function shown(name, spec)
    local machine, found = machine_of(spec or SPEC), {}
    local timeline, add = timeline_of_recording(machine, "test.dump")
    for place, step in ipairs(assert(recording.decode(bytes, machine))) do
      add(step)
      found[place] = ""
      for _, instance in pairs(timeline.shown) do
        for subject, held in pairs(instance.held) do
          found[place] = subject.name == name and (held.heading or held) or found[place]
        end
      end
    end
    return found
  end

  it("have a state's variables after each call, and none after a fault", function()
    assert.same({ "0", "30", "30", "35", "0", "unknown", "0" }, { table.unpack(shown("waited"), 2) })
    assert.same({ "u8[2]", "u8[2], unknown where not shown", "u8[2]" }, { table.unpack(shown("marks"), 6) })
  end)

  it("take none from a build whose states had other variables", function()
    assert.equal("unknown", shown("waited", (SPEC:gsub("var waited", "var first: u32; %0")))[4])
  end)

  it("start the machine that the root hosts afresh after a fault", function()
    assert.same({ "2", "0" }, { table.unpack(shown("turns"), 7) })
  end)
end)

describe("detent view", function()
  local folder

  setup(function()
    folder = shell.scratch()
    shell.write(folder .. "/m.hsm", COUNTER)
    shell.write(folder .. "/bad.run", "send bmup(1)\n")
    shell.write(folder .. "/cut.dump", "\xFDDTR\1")
  end)

  teardown(function()
    shell.remove(folder)
  end)

  for _, case in ipairs({
    { "m.hsm", 2, "missing option '-o'" },
    { "m.hsm -o m.hsm", 1, "'m.hsm' is not a page of Detent's" },
    { "m.hsm absent.run -o m.html", 1, "cannot read 'absent.run'" },
    { "m.hsm bad.run -o m.html", 1, "bad.run:1:6: error" },
    { "m.hsm cut.dump -o m.html", 1, "cannot read 'cut.dump'" },
    { "m.hsm --focus awak -o m.html", 2, "did you mean 'awake'" },
    { "m.hsm --machine other -o m.html", 2, "there is no machine 'other'" },
    { "m.hsm --depth 0 -o m.html", 2, "--depth needs" },
  }) do
    it("refuses " .. case[1], function()
      local status, output = shell.run("cd %s && %s view %s", shell.quote(folder), shell.DETENT, case[1])
      assert.matches(case[3], output, 1, true)
      assert.equal(case[2], status)
      assert.equal(COUNTER, shell.read(folder .. "/m.hsm"))
      assert.is_nil(io.open(folder .. "/m.html"))
    end)
  end
end)
