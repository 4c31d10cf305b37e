-- Generated code and the runtime's headers refuse to compile beside those of another release.

local header = require("c.header")
local manual = require("support.manual")
local newcomer = require("support.newcomer")
local shell = require("support.shell")

local MISMATCH = "this file and detent.h are from different releases of Detent; build every spec again"

describe("the runtime's number", function()
  local user

  --- Makes files look as if another release had written them.
  local function age(paths)
    user:must([[sed -i -E 's/(DETENT_ABI( !=)?) [0-9]+/\1 9999/' ]] .. paths)
  end

  local function is_refused(command, culprit)
    local status, output = user:run(command)
    assert.are_not.equal(0, status)
    assert.matches(culprit .. ":%d+:%d+: error: [^\n]*" .. MISMATCH, output)
    return output
  end

  setup(function()
    user = newcomer.new()
    user:write("bell.hsm", "machine bell {\n  event ring\n  state idle { on ring -> idle }\n}\n")
    user:must([[for name in door bell; do "$top/gen/detent" build $name.hsm -o fresh-$name --opt size; done]])
  end)
  before_each(function()
    user:must("rm -rf door bell; cp -R fresh-door door; cp -R fresh-bell bell")
  end)
  teardown(function()
    user:leave()
  end)

  it("is the compiler's, and every header checks it", function()
    assert.equal(tostring(header.ABI), shell.read("runtime/detent.h"):match("#define DETENT_ABI (%d+)"))
    for path in shell.must("ls runtime/detent_*.h"):gmatch("%S+") do
      assert.equal(tostring(header.ABI), shell.read(path):match('DETENT_ABI != (%d+)%)?\n#error "' .. MISMATCH), path)
    end
  end)

  it("stops generated code whose runtime another release has replaced", function()
    age("door/detent*.h")
    local output = is_refused("gcc -E door/door.c >/dev/null", "door/door.h")
    local shown = manual.page("docs/installing.md")
    assert.matches(shown("Mixing releases", "output"), output, 1, true)
  end)

  it("stops one stale header among fresh ones, until the spec is built again", function()
    age("door/detent_port.h")
    is_refused("cc -E door/door.c >/dev/null", "door/detent_port.h")
    user:must([["$top/gen/detent" build door.hsm -o door --opt size; cc -fsyntax-only door/door.c]])
  end)

  it("keeps two releases out of one source file, but lets them link", function()
    age("bell/*.h")
    is_refused("cc -E -include door/door.h bell/bell.c >/dev/null", "bell/bell.h")
    is_refused("cc -E -include bell/bell.h door/door.c >/dev/null", "door/door.h")
    assert.equal("open\n", user:must("cc -Idoor main.c door/door.c bell/bell.c -o app; ./app"))
  end)
end)
