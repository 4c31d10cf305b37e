-- Real builds with runtime/detent.mk and with the project's Makefile, each in a scratch folder.

local shell = require("support.shell")

local folder

local function write(name, text)
  shell.write(folder .. "/" .. name, text)
end

local function run(command)
  return shell.run("cd %s && unset MAKEFLAGS MAKELEVEL MFLAGS PROBED && %s", shell.quote(folder), command)
end

local function must(command)
  local status, output = run(command)
  assert(status == 0, output)
  return output
end

local function fails(command, complaint)
  local status, output = run(command)
  assert.are_not.equal(0, status)
  assert.matches(complaint, output, 1, true)
end

local function use_a_copy_of_detent()
  before_each(function()
    folder = shell.scratch()
    shell.must("cp -R gen runtime %s", shell.quote(folder))
  end)
  after_each(function()
    shell.remove(folder)
  end)
end

describe("the Make fragment", function()
  use_a_copy_of_detent()

  local DOOR = "machine door {\n var width: u8 = %s\n event push\n state shut { on push -> open }\n state open\n}\n"

  --- Answers the specs that were compiled, once a second run has been seen to have nothing to do.
  local function make(arguments)
    local command, compiled = "make -j4 " .. (arguments or ""), {}
    for name in must(command):gmatch("detent build %S-(%w+)%.hsm") do
      compiled[#compiled + 1] = name
    end
    must(command .. " --question")
    -- Later edits are then newer than this build, however coarse the file system's clock is.
    must("find . -type f -exec touch -t 200001010000 {} +")
    table.sort(compiled)
    return table.concat(compiled, " ")
  end

  before_each(function()
    must("mkdir more")
    write("sizes.hsm", "const wide: u8 = 7\n")
    write("door.hsm", 'import "sizes.hsm"\n' .. DOOR:format("wide"))
    write("more/bell.hsm", "machine bell {\n state quiet\n}\n")
    write(
      "main.c",
      [[
#include <stdio.h>
#include "bell.h"
#include "door.h"
int main(void) { door_t door; door_init(&door); printf("%d", door.vars.width); }
]]
    )
    write("Makefile", table.concat({
      "DETENT_SPECS := door.hsm more/bell.hsm",
      "DETENT_OUT := made",
      "include runtime/detent.mk",
      "app: main.o $(DETENT_SOURCES:.c=.o)",
      "\t$(CC) $^ -o $@",
      "main.o: CPPFLAGS += -I$(DETENT_OUT)",
      "main.o: $(DETENT_HEADERS)",
    }, "\n") .. "\n")
    assert.equal("bell door", make())
  end)

  it("follows a spec and its imports", function()
    assert.equal("7", must("./app"))
    write("sizes.hsm", "const wide: u8 = 8\n")
    assert.equal("door", make())
    assert.equal("8", must("./app"))
    write("door.hsm", DOOR:format("9"))
    must("rm sizes.hsm")
    assert.equal("door", make())
    assert.equal("9", must("./app"))
  end)

  it("follows the compiler and the runtime, and settles although the C is the same", function()
    must("touch gen/c/api/init.lua")
    assert.equal("bell door", make())
    must("echo '/* edited */' >>runtime/detent.h")
    assert.equal("bell door", make())
    must("cmp runtime/detent.h made/detent.h")
  end)

  it("follows the options of each spec", function()
    assert.equal("door", make("DETENT_FLAGS_door=--trace"))
    must("grep door_last_row made/door.h")
    assert.equal("door", make())
    must("! grep door_last_row made/door.h")
  end)

  it("restores deleted files, and follows a spec that has moved", function()
    must("rm made/door.c made/bell.h")
    assert.equal("bell door", make())
    must("mv more/bell.hsm .")
    assert.equal("bell", make("DETENT_SPECS='door.hsm bell.hsm'"))
  end)

  it("restores each header of the runtime", function()
    must("rm made/detent.h")
    assert.equal("bell door", make())
    must("rm made/detent_port.h")
    assert.equal("bell door", make())
    must("cmp runtime/detent_port.h made/detent_port.h")
  end)

  it("builds and rests without copies of the runtime", function()
    local SETTINGS = "DETENT_FLAGS=--no-runtime CFLAGS='-I$(DETENT_RUNTIME)'"
    must("rm -r made")
    assert.equal("bell door", make(SETTINGS))
    must("test ! -e made/detent.h")
    write("sizes.hsm", "const wide: u8 = 8\n")
    assert.equal("door", make(SETTINGS))
    assert.equal("8", must("./app"))
  end)

  it("follows imports however the output folder is spelt", function()
    for width, out in ipairs({ "made/", "./made//", "./", "'made '" }) do
      must("rm -rf made *.o")
      assert.equal("bell door", make("DETENT_OUT=" .. out))
      write("sizes.hsm", ("const wide: u8 = %d\n"):format(width))
      assert.equal("door", make("DETENT_OUT=" .. out))
      assert.equal(tostring(width), must("./app"))
    end
  end)

  it("fails until a wrong spec is mended", function()
    write("door.hsm", DOOR:format("nonsense"))
    fails("make", "door.hsm:2:")
    fails("make", "door.hsm:2:")
    write("door.hsm", DOOR:format("1"))
    assert.equal("door", make())
  end)

  it("needs no settings for specs beside the Makefile", function()
    write("plain.mk", "app: main.o door.o bell.o\n\t$(CC) $^ -o $@\nmain.o: door.h bell.h\ninclude runtime/detent.mk\n")
    must("mv more/bell.hsm . && rm -r app made")
    assert.equal("bell door", make("-f plain.mk"))
    assert.equal("7", must("./app"))
  end)

  it("refuses specs whose C files would collide", function()
    fails("make DETENT_SPECS='door.hsm more/door.hsm'", "same file name")
  end)

  it("refuses a path that Make or the shell would misread", function()
    for _, out in ipairs({ "a b", "a%b", "a=b", "a;b", "a#b" }) do
      fails(("make 'DETENT_OUT=%s'"):format(out), ("cannot name '%s'"):format(out))
    end
    fails("make DETENT_SPECS=a:b.hsm", "cannot name 'a:b.hsm'")
  end)
end)

describe("the Makefile #slow", function()
  use_a_copy_of_detent()

  before_each(function()
    must("mkdir -p tests/c specs/bell bin")
    shell.must("cp Makefile %s && cp -R tests/make %s/tests", shell.quote(folder), shell.quote(folder))
    write("specs/bell/bell.hsm", "machine bell {\n state quiet\n}\n")
  end)

  it("reports a stale out/ and leaves it to `make generate`", function()
    must("make generate && make test-fresh")
    must("echo '/* edited */' >>out/bell/bell.c")
    fails("make test-fresh", "out/bell is stale")
    must("grep edited out/bell/bell.c && make generate && touch out/bell/detent_old.h")
    fails("make test-fresh", "out/bell is stale")
    must("make generate && make test-fresh")
  end)

  it("installs what is missing before anything else, and only with `deps`", function()
    -- Stand-ins: this apt-get "installs" the program `rare`.
    write("bin/apt-get", '#!/bin/sh\necho "$@" >>apt.log\n[ "$4" = update ] || cp bin/sudo bin/rare\n')
    write("bin/sudo", '#!/bin/sh\nexec "$@"\n')
    must("chmod +x bin/*")
    local make = 'PATH="$PWD/bin:$PATH" make -j4 PACKAGES_generate="lua5.4 rare" '
    fails(make .. "generate", "missing Debian packages: rare.")
    must("test ! -e apt.log")
    must(make .. "deps generate && test -e out/bell/bell.c")
    must(make .. "deps generate")
    assert.equal("update\ninstall -y --no-install-recommends rare\n", must("cut -d' ' -f4- apt.log"))
  end)

  for _, case in ipairs({
    { "has no tests", "", "has no tests" },
    { "overflows", "Test(a, b) { volatile int n = 2147483647; n += 1; }", "signed integer overflow" },
    { "leaks", "Test(a, b) { for (int n = 0; n < 9; n++) { cr_assert(malloc(9)); } }", "LeakSanitizer" },
  }) do
    it("fails a C test that " .. case[1], function()
      write("tests/c/bad_test.c", "#include <criterion/criterion.h>\n#include <stdlib.h>\n" .. case[2] .. "\n")
      fails("make test-c", case[3])
    end)
  end
end)
