-- Invariants in scripts, at the prompt, in the viewer and in the generated C.

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local list = require("base.list")
local read_script = require("pipeline.script")
local session = require("script.session")
local shell = require("support.shell")
local source = require("base.source")
local timeline_of_script = require("pipeline.timelines.played")

local SPEC = [[
machine valve {
  var turns: u8
  event open, drop
  invariant turns < 2
  state working { on open, drop do { turns += 1 } }
}

machine m {
  limit posts 2
  var n: i32 = 1
  event take, dip, refill, quit, wait, pump, open, drop, other
  input key
  status dry
  hook poke()
  invariant 6 / n > 0
  invariant not (dry and in(idle))

  state idle {
    on take do { n -= 2 }
    on dip do { n = -1; poke(); raise refill }
    on refill do { n = 1 }
    on quit -> over
    on wait -> waiting
    on pump -> pumping
  }
  state waiting { invariant elapsed < 1s }
  state pumping {
    update once machine valve
    on open do {}
  }
  final over { invariant n == 1 }
}
]]

local function commands_of(script)
  local machine, report = compile.must(SPEC, { stop_after = "check" }).program.main, diagnostic.report()
  local commands = read_script(source.new("a.run", script), machine, report)
  assert(report.errors == 0, compile.rendered(report))
  return machine, session.with_start(commands)
end

-- A script, and the invariant that its last command breaks.
local CASES = {
  { "set n = -1", "6 / n > 0" },
  { "send take", "6 / n > 0" },
  { "send other; set n = 0; send other", "6 / n > 0" },
  { "tick; set n = 7; input key", "6 / n > 0" },
  { "tick; set n = 7; clear dry", "6 / n > 0" },
  { "tick; set n = 7; start", "6 / n > 0" },
  { "apply dry", "not (dry and in(idle))" },
  { "send wait; apply dry; tick 999ms; tick 1ms", "elapsed < 1s" },
  { "set n = 2; send quit", "n == 1" },
  { "send quit; set n = 2; tick", "n == 1" },
  { "send pump; send open; send drop", "turns < 2" },
  { "tick; set n = 0; set n = 1; tick; set n = 0" },
  { "stub poke = { send other; apply dry; clear dry }; send dip" },
  { "stop; set n = 0; send take; tick; apply dry" },
  { "fault 1; set n = 0; tick" },
}

describe("invariants", function()
  local folder
  setup(function()
    folder = shell.scratch()
    shell.write(folder .. "/m.hsm", SPEC)
  end)
  teardown(function()
    shell.remove(folder)
  end)
  local function detent(arguments)
    return shell.run("cd %s; export CFLAGS=%s; %s %s", folder, shell.quote(shell.STRICT), shell.DETENT, arguments)
  end

  for _, case in ipairs(CASES) do
    it(("%s after: %s"):format(case[2] and "break" or "hold", case[1]), function()
      local machine, commands = commands_of(case[1])
      local _, found = session.run(machine, commands)
      assert.equal(case[2], found and found.text)
      assert.equal(#commands, found and #session.until_break(commands, found) or #commands)
    end)
  end

  it("fail the same scripts in the same words on both back ends", function()
    for index, case in ipairs(CASES) do
      shell.write(("%s/%02d.run"):format(folder, index), case[1] .. (case[2] and "\nexpect false" or ""))
    end
    local status, output = detent("test")
    assert.equal(1, status)
    assert.matches("4 passed, 11 failed, 0 broken", output, 1, true)
    assert.matches("m.hsm:15:3: error: the invariant '6 / n > 0' is broken: it divides by zero, n = 0", output, 1, true)
    assert.matches("is broken: dry is on, idle is active [E503]", output, 1, true)
    assert.matches("'turns < 2' of the hosted machine 'valve' is broken: turns = 2", output, 1, true)
    assert.is_nil(output:find("E502"))
    assert.same({ status, output }, { detent("test --compiled") })
    assert.same({ status, output }, { detent("test --compiled --opt size --trace --crowd") })
  end)

  it("stop the C in feed, drain, tick_all and a crowd", function()
    shell.write(
      folder .. "/main.c",
      [[
#include "m.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

void m_hook_poke(m_t *m) { (void)m; }

static bool broke(m_t *m, const char *text) {
  const bool did = m_fault_code(m) == DETENT_FAULT_INVARIANT && strcmp(m_broken_invariant(m), text) == 0;
  m->vars.n = 1;
  m_start(m);
  return did && m_result(m) == DETENT_RUNNING && m_broken_invariant(m)[0] == '\0';
}

int main(void) {
  static const m_event events[] = {M_EV_TAKE, M_EV_REFILL};
  static m_mailbox_t box;
  m_crowd_t crowd;
  m_t m;
  m_init(&m);
  m_start(&m);
  m_feed(&m, events, 2);
  assert(broke(&m, "6 / n > 0"));
  assert(m_post(&box, M_EV_TAKE) && m_post(&box, M_EV_REFILL) && m_drain(&m, &box) == 2);
  assert(broke(&m, "6 / n > 0"));
  assert(m_send(&m, M_EV_WAIT) == DETENT_HANDLED);
  m_tick_all(&m, 1, 1000);
  assert(broke(&m, "elapsed < 1s"));
  void *storage = malloc(m_crowd_size(40));
  m_crowd_init(&crowd, storage, 40);
  m_crowd_start(&crowd);
  crowd.vars.n[7] = 9;
  m_crowd_tick(&crowd, 1);
  assert(m_crowd_get(&crowd, 7, &m) && broke(&m, "6 / n > 0"));
  assert(m_crowd_get(&crowd, 8, &m) && m_result(&m) == DETENT_RUNNING);
  free(storage);
  return 0;
}
]]
    )
    assert.equal(0, (detent("build m.hsm -o c --invariants --crowd")))
    shell.must("cd %s && cc -std=c99 -Ic c/m.c main.c -o main && ./main", folder)
  end)

  it("cost nothing without the option", function()
    local files = { ["lib.hsm"] = "const most: u8 = 9\nenum side { left, right }" }
    local function build(claim, options)
      local spec = 'import "lib"\nmachine m { var n: u8; event e; state a { on e -> b; %s }; state b }'
      local output = compile.must(spec:format(claim), { files = files, options = options }).output
      return output.header .. output.source
    end
    local claim = "invariant most / n > elapsed and (n > 1 ? side.left : side.right) == side.left"
    for _, options in ipairs({ {}, { opt = "size" }, { trace = true, crowd = true } }) do
      assert.equal(build("", options), build(claim, options))
      assert.equal(build("", options), build("", list.with(options, { invariants = true })))
    end
    assert.matches("M_SIDE_LEFT,", build(claim, { invariants = true }), 1, true)
  end)

  it("mark the step in the viewer, which plays on", function()
    local machine, commands = commands_of("send take\nsend other\nsend refill\nexpect n == 1")
    local timeline, failed, found = timeline_of_script(machine, commands, "a.run")
    assert.same({ 0, { step = 2, text = "6 / n > 0" } }, { failed, found })
    local marks = list.filter(timeline:take().notes, function(note)
      return note.what == "broken"
    end)
    assert.same({ { what = "broken", text = "invariant 6 / n > 0: n = -1" } }, marks)
  end)

  it("fail a session at the prompt, unless that is undone", function()
    local status, output = detent("run m.hsm <<END\nsend take\nsend refill\nEND\n")
    assert.equal(1, status)
    assert.matches("broken  invariant 6 / n > 0: n = -1  [m.hsm:15]", output, 1, true)
    assert.equal(0, (detent("run m.hsm <<END\nsend take\nundo\nEND\n")))
  end)
end)
