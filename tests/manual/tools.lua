-- Does what the pages say where that needs Graphviz, SPIN or a cross compiler.

local manual = require("support.manual")
local project = require("support.project")
local shell = require("support.shell")

describe("the manual", function()
  local here
  before_each(function()
    here = project.beside_examples()
  end)
  after_each(function()
    here:remove()
  end)

  local function has_pictures(...)
    for _, name in ipairs({ ... }) do
      assert.matches("<svg", here:read(name))
    end
  end

  it("installs Detent for all and for one, and tours it", function()
    local shown = manual.page("docs/installing.md")
    local install = 'sudo() { DESTDIR=$HOME/staged "$@"; }; unset PREFIX DESTDIR; export HOME="$PWD"; cd %s\n%s'
    here:must(install:format(shell.quote(shell.ROOT), shown("From the sources", "sh")))
    here:must("staged/usr/local/bin/detent --version")

    shown = manual.page("README.md")
    here.environment = 'PATH="$PWD/.local/bin:$PATH"'
    local output = here:must(shown("What else it does", "sh"))
    assert.matches("Scripts: 1 passed.*lamp.hsm: proved", output)
    has_pictures("lamp/lamp.svg", "lamp/lamp.html")
  end)

  it("leads the tutorial on to the tools", function()
    local shown = manual.page("docs/tutorial.md")
    here:write("door.hsm", shown("Write the machine", "hsm"))
    here:write("door.run", shown("Test it", "run"))
    here:must(shown("Look at it", "sh"))
    has_pictures("door.svg", "door.html")
    here:replay(shown("Prove it", "console"))
    here:replace("door.hsm", "wrong_codes <= 3", "wrong_codes <= 2")
    here:fails("detent verify door.hsm", "is broken: wrong_codes = 3")
  end)

  it("finds, views and then proves the interlock", function()
    local shown = manual.page("docs/verification.md")
    here:write("steriliser.hsm", shown("An interlock", "hsm"))
    here:replay(shown("An interlock", "console"), 1)
    here:fails("detent run steriliser.hsm bug.run", "broke an invariant")
    here:fails("detent run steriliser.hsm bug.run --compiled", "broke an invariant")
    here:must(shown("An interlock", "sh"))
    has_pictures("bug.html")

    local old, new = shown("An interlock", "diff"):match("^%-(.-\n)(.*)")
    here:replace("steriliser.hsm", old, (new:gsub("%+ ", " ")))
    here:replay(shown("An interlock", "console", 2))
    assert.matches("proved.*900%.%.3000", here:must(shown("What is explored", "sh")))
  end)

  it("finds the deadlock in the workshop", function()
    local shown = manual.page("docs/verification.md")
    here:write("workshop.hsm", shown("Deadlocks", "hsm"))
    here:replay(shown("Deadlocks", "console"))
    here:must("detent run workshop.hsm stuck.run")
  end)

  it("draws the examples", function()
    local shown = manual.page("docs/diagrams.md")
    here:must(shown("Diagrams", "sh") .. shown("Members", "sh") .. shown("Large machines", "sh"))
    has_pictures("guard.svg", "philosophers.svg", "overview.svg", "opened.svg")
  end)

  it("views a machine, a script and a recording", function()
    local shown = manual.page("docs/viewer.md")
    here:must("cc -Iruntime -Iout/guard out/guard/guard.c specs/guard/main.c; ./a.out guard.trace")
    here:must(shown("The viewer", "sh") .. shown("Members and hosted machines", "sh"))
    has_pictures("guard.html", "evening.html")
  end)

  it("compiles for a Cortex-M0", function()
    local shown = manual.page("docs/firmware.md")
    assert.matches("T thermostat_send", here:must(shown("Firmware", "sh") .. "arm-none-eabi-nm thermostat.o"))
  end)
end)
