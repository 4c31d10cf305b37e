-- Does what the pages say, as far as that needs only a C compiler; tests/manual/tools.lua does the rest.

local compile = require("support.compile")
local manual = require("support.manual")
local project = require("support.project")
local shell = require("support.shell")

describe("every spec of the manual", function()
  for _, page in ipairs(manual.pages()) do
    for _, block in ipairs(manual.blocks(page)) do
      if block.language == "hsm" and block.remark == "" then
        it(("compiles without a warning, at %s:%d"):format(page, block.line), function()
          assert.equal("", compile.rendered(compile.run(block.text, { lints = true }).report))
        end)
      end
    end
  end
end)

describe("the manual", function()
  local here
  before_each(function()
    here = project.beside_examples()
  end)
  after_each(function()
    here:remove()
  end)

  --- Builds a program with the C in build/, and answers what it prints.
  local function run_c(source, flags)
    here:write("main.c", "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n" .. source)
    return here:must(("cc -Wall -Werror -Ibuild build/*.c main.c %s; ./a.out"):format(flags or ""))
  end

  it("opens with a door that rings, and with the commands that CI starts with", function()
    local shown = manual.page("README.md")
    here:write("door.hsm", shown("Detent", "hsm"))
    here:write("main.c", shown("Detent", "c"))
    here:must("ln -s " .. shell.quote(shell.ROOT .. "/gen") .. " gen")
    here:replay(shown("Detent", "console"))
    for definition in (shown("Detent", "c", 2) .. "\n"):gmatch("(.-\n)\n") do
      assert.matches(definition, here:must("cat door/door.c"), 1, true)
    end
    for command in shown("Detent", "sh"):gmatch("(.-) *#.-\n") do
      assert.matches("\nstage " .. command .. "\n", shell.read(".ci/run"), 1, true)
    end
  end)

  it("has a tutorial that does what it says", function()
    local shown = manual.page("docs/tutorial.md")
    here:write("door.hsm", shown("Write the machine", "hsm"))
    here:write("door.run", shown("Test it", "run"))
    here:write("main.c", shown("Run it from C", "c"))
    assert.equal("", here:must("detent check door.hsm"))
    here:replay(shown("Test it", "console"))
    here:replay(shown("Run it from C", "console"))
  end)

  it("builds and reports from the command line", function()
    local shown = manual.page("docs/command-line.md")
    here:must(shown("build", "sh") .. "./a.out")
    here:replay(shown("The report", "console"))
  end)

  it("tunes a hero", function()
    local shown = manual.page("docs/params.md")
    here:write("hero.hsm", shown("Params", "hsm"))
    here:must("detent build hero.hsm -o build")
    local falling = 'hero_start(&m); hero_tick(&m, 100); hero_tick(&m, 1000); printf("%g", (double)m.vars.speed);'
    assert.equal("45", run_c(('#include "hero.h"\nint main(void) {\n%s%s}\n'):format(shown("Params", "c"), falling)))
  end)

  it("runs a station of members", function()
    local shown = manual.page("docs/members.md")
    here:write("station.hsm", shown("Members", "hsm"))
    here:must("detent build station.hsm -o build")
    local said = run_c(('#include "station.h"\nint main(void) {\n%s}\n'):format(shown("From C", "c")))
    assert.equal("lane 0 is free\nlane 1 is free\n", said)
  end)

  it("builds and imports a statechart", function()
    local shown = manual.page("docs/importing.md")
    here:write("door.puml", shown("Importing", "plantuml"))
    here:must(shown("Importing", "sh"))
    assert.matches("DOOR_EV_PUSH", here:read("build/door.h"))
    assert.matches("/* lamps[2] = 1; */", here:read("hooks.c"), 1, true)
    assert.equal(shown("Importing", "hsm"), here:read("door.hsm"))
  end)

  it("sleeps only while the mailboxes of all priorities are empty", function()
    local shown = manual.page("docs/c-api.md")
    here:write("guard.hsm", shown("The C API", "hsm"))
    shown = manual.page("docs/firmware.md")
    here:must("detent build guard.hsm -o build")
    local board = [[#include "guard.h"
      #define mask_interrupts()
      #define unmask_interrupts()
      #define time_passed() 0
      #define wait_for_interrupt(time) printf("sleep %u\n", (unsigned)(time))
      void guard_hook_play(const guard_t *m, uint8_t sound) { printf("health %d\n", (int)m->vars.health); }
      detent_result guard_hook_walk_to_post(guard_t *m) { return DETENT_SUCCESS; }
      ]]
    local main = [[int main(void) {
      guard_t m; guard_init(&m); guard_start(&m); uart_isr(); impact_isr(); run_once(&m); run_once(&m); }]]
    local output = run_c(board .. shown("Interrupts", "c") .. main)
    assert.equal("health 50\nhealth 49\nsleep 5000\n", output)
  end)

  it("uses the C API, a snapshot and a recorder", function()
    local shown = manual.page("docs/c-api.md")
    here:write("guard.hsm", shown("The C API", "hsm"))
    here:write("brain.c", '#include "guard.h"\n#define arrived() true\n' .. shown("Hooks", "c"))
    here:must("detent build guard.hsm -o build --hooks table --invariants --trace")
    here:must("cc -shared -fPIC -Ibuild brain.c -o brain.so")
    local include, load_hooks = shown("Hook tables", "c"):match("^(.-\n)(.*)")
    local start, use = shown("The C API", "c"):match("^(.-)(guard_start.*)")
    local mailbox, sleep, check = shown("The mailbox", "c"), shown("Sleeping", "c"), shown("Invariants", "c")
    shown = manual.page("docs/snapshots.md")
    local snapshot = shown("Snapshots", "c")
    local listener, explain = shown("Why a snapshot was refused, and what it lost", "c"):match("^(.-\n}\n)(.*)")
    shown = manual.page("docs/tracing.md")
    local record = shown("Recording", "c")

    local output = run_c(
      table.concat({
        '#include "guard.h"\n',
        include,
        mailbox,
        listener,
        [[static void play_on_speaker(const guard_t *m, uint8_t sound) { printf("health %d\n", (int)m->vars.health); }
        #define sleep_at_most(time) (printf("sleep %u\n", (unsigned)(time)), (time)); if (slept == 0) break
        int main(void) {]],
        start,
        load_hooks,
        "assert(library);",
        use,
        "uart_isr();",
        sleep,
        snapshot,
        explain,
        "assert(would_load);",
        "assert(length > 0 && later.vars.health == 70 && guard_is(&later, GUARD_ST_PATROLLING));",
        "guard_send_hit(&m, 71);",
        check,
        record,
        'return fwrite(ring, sizeof ring, 1, fopen("guard.trace", "wb")) != 1; }\n',
      }),
      "-ldl"
    )
    assert.equal("health 75\nsleep 5000\nhealth 70\nsleep 0\nhealth -1\nbroken: health >= 0\n", output)
    assert.matches("recording begins\n +0ms  start\n", here:must("detent trace guard.hsm guard.trace"))
  end)

  it("ticks a crowd, also on threads", function()
    local shown = manual.page("docs/crowds.md")
    here:must(shown("Crowds", "sh"))
    run_c(
      table.concat({
        [[#include "swarm.h"
        void swarm_hook_deliver(const swarm_t *m, uint32_t amount) {}
        int main(void) {
        size_t n = 5000, i = 4500;]],
        shown("Crowds", "c"),
        "for (int frame = 0; frame < 14; frame++) {\n",
        shown("Threads", "c"),
        "}\nassert(swarm_crowd_is(&hive, i, SWARM_ST_GATHERING) && swarm_crowd_is(&hive, 0, SWARM_ST_SCOUTING)); }\n",
      }),
      "-fopenmp"
    )
  end)

  it("reads and replays a recording", function()
    local shown = manual.page("docs/tracing.md")
    here:replay(shown("Reading", "console"))
    here:replay(shown("Replaying", "console"))
    here:write("raid.c", shown("Sequence diagrams", "c"))
    here:replay(shown("Sequence diagrams", "console"))
  end)

  it("shows what the thermostat prints under QEMU", function()
    local shown = manual.page("docs/firmware.md")
    assert.equal(shell.read("specs/thermostat/serial.txt"), shown("Tickless sleep", "output"))
  end)

  it("quotes the examples when it shows how to migrate, and a case of a real switch", function()
    local shown = manual.page("docs/migrating.md")
    local function is_quoted(excerpt, path)
      local function words(text)
        return (text:gsub("//[^\n]*", ""):gsub("%s+", " "))
      end
      -- An excerpt may close its state early.
      assert.matches(words(excerpt:gsub("}\n$", "")), words(shell.read(path)), 1, true)
    end
    is_quoted(shown("From QP/C", "hsm"), "specs/philosophers/philosophers.hsm")
    is_quoted(shown("From a visual behaviour editor", "hsm"), "specs/guard/guard.hsm")
    is_quoted(shown("From a big switch", "hsm"), "specs/game/game.hsm")
    here:write(
      "old.c",
      "enum { SPLASH, MENU, KEY_ESC } state, key;\nint timer, dt = 2000;\nvoid draw_title(void) {}\n"
        .. ("int main(void) { switch (state) {\n%s} return state != MENU; }\n"):format(shown("From a big switch", "c"))
    )
    here:must("cc old.c; ./a.out")
  end)
end)
