local shell = require("support.shell")

local LAMP = "machine lamp {\n  event flip\n  state dark { on flip -> lit }\n  state lit { after 1s -> dark }\n}\n"

describe("detent", function()
  local folder
  local function write(path, text)
    shell.write(folder .. "/" .. path, text)
  end
  local function here(command)
    return shell.run('cd %s && detent() { %s "$@"; } && %s', shell.quote(folder), shell.DETENT, command)
  end
  local function expect(wanted, command, pattern)
    local status, output = here(command)
    assert.equal(wanted, status, output)
    assert.matches(pattern or "", output)
  end

  before_each(function()
    folder = shell.scratch()
    write("lamp.hsm", LAMP)
  end)
  after_each(function()
    shell.remove(folder)
  end)

  it("exits with 2 for a wrong call, and with 0 for help", function()
    expect(2, "detent frobnicate", "Usage")
    expect(2, "detent build lamp.hsm", "Usage")
    expect(2, "detent build lamp.hsm -o out --opt tiny", "Usage")
    expect(0, "detent build --help", "%-%-trace")
  end)

  it("wants a file's name wherever it writes a file, before it reads anything", function()
    local calls = { "draw a -o", "view a -o", "trace a b -o", "import a -o", "verify a -o", "test a --junit" }
    for _, call in ipairs(calls) do
      expect(2, "detent " .. call .. " ''", "needs a file")
      expect(2, "detent " .. call .. " out/", "needs a file")
    end
  end)

  it("never takes '-' for the name of a file or folder to write", function()
    expect(2, "detent build lamp.hsm -o -", "needs a folder")
    expect(2, "detent build lamp.hsm -o out --depfile -", "needs a file")
    expect(2, "detent test --junit -", "needs a file")
    expect(0, "detent draw lamp.hsm -o - && test ! -e ./-", "digraph")
  end)

  it("writes nothing for a wrong spec, and keeps the last good build", function()
    expect(0, "detent build lamp.hsm -o out && cp -r out before", "^$")
    write("lamp.hsm", (LAMP:gsub("> lit", "> lid")))
    expect(1, "detent build lamp.hsm -o out >/dev/null", "^lamp.hsm:3:27: error: ")
    expect(1, "detent build lamp.hsm -o fresh")
    expect(0, "diff -r before out && test ! -e fresh")
  end)

  it("colours only when asked or on a terminal", function()
    write("bad.hsm", "machine m {")
    expect(1, "detent check bad.hsm", "^[^\27]+$")
    expect(1, "detent check --color always bad.hsm", "\27%[")
  end)

  it("writes the same bytes from any folder, spacing and line ends", function()
    expect(0, "mkdir far")
    write("far/lamp.hsm", "// A lamp.\r\n\r\n" .. LAMP:gsub(" ", " \t "):gsub("\n", "\r\n"))
    expect(0, 'detent build lamp.hsm --trace -o a && cd far && detent build "$PWD/lamp.hsm" --trace -o ../b')
    expect(0, "diff -r a b")
  end)

  it("finds a stale folder, and leaves it so", function()
    expect(0, "detent build lamp.hsm -o out && detent build lamp.hsm -o out --check")
    write("lamp.hsm", (LAMP:gsub("1s", "2s")))
    expect(1, "cp -r out before; detent build lamp.hsm -o out --check", "lamp.c")
    expect(0, "diff -r before out")
  end)

  it("looks for imports beside the spec, then in -I, then in DETENT_PATH", function()
    expect(0, "mkdir given inherited")
    write("m.hsm", 'import "origin"\nmachine m { state s }')
    write("m.run", "expect origin == 0")
    expect(1, "detent check m.hsm", "cannot read 'origin'")
    for index, place in ipairs({ "inherited", "given", "." }) do
      write(place .. "/origin.hsm", "const origin: i32 = " .. index)
      write("m.run", "expect origin == " .. index)
      expect(0, "export DETENT_PATH=nowhere:inherited; detent run -I given m.hsm m.run")
    end
    expect(0, "detent build m.hsm -o out --depfile m.d && cat m.d", "origin.hsm")
  end)

  it("exits with 1 and says what it found when an expectation fails", function()
    write("lamp.run", "send flip\nexpect active dark\n")
    expect(1, "detent run lamp.hsm lamp.run", "lamp.run:2:1: error: expected active dark, but found lit")
    expect(1, "detent run --compiled lamp.hsm lamp.run", "but found lit")
  end)

  it("links two specs that host the same imported machine", function()
    for _, name in ipairs({ "hall", "porch" }) do
      write(
        name .. ".hsm",
        ('import "lamp"\nmachine %s { event flip; state s { update once machine lamp } }'):format(name)
      )
      expect(0, ("detent build %s.hsm -o out"):format(name))
    end
    write(
      "main.c",
      [[
#include "hall.h"
#include "porch.h"
int main(void) {
  hall_t hall;
  porch_t porch;
  hall_init(&hall);
  porch_init(&porch);
  hall_start(&hall);
  porch_start(&porch);
  return hall_send(&hall, HALL_EV_FLIP) != DETENT_HANDLED || porch_send(&porch, PORCH_EV_FLIP) != DETENT_HANDLED;
}
]]
    )
    expect(0, "cc " .. shell.STRICT .. " -Iout out/*.c main.c -o both && ./both")
  end)
end)
