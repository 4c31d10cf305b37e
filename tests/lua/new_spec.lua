local manual = require("support.manual")
local project = require("support.project")
local shell = require("support.shell")

local shown = manual.page("docs/building.md")

local here

local function in_an_empty_folder()
  before_each(function()
    here = project.new(project.CHECKOUT_ON_PATH)
  end)
  after_each(function()
    here:remove()
  end)
end

describe("detent new", function()
  in_an_empty_folder()

  it("makes a project that builds, runs and passes its test", function()
    here:try_starter()
    assert.matches("^DETENT %?= detent\n", here:read("Makefile"))
    here:must("detent fmt --check door.hsm && detent test --min-coverage 100")
    here:replace("door.hsm", "5s", "6s")
    here:fails("make test", "door.run:")
    assert.equal(
      ".gitignore Makefile detent.mk door.hsm door.run main.c\n",
      here:must("make -s clean; LC_ALL=C ls -A | xargs")
    )
  end)

  it("names the program in the Makefile if it is not on the PATH", function()
    here.environment = ""
    here:must(("ln -s %s 'a #1 $tool'"):format(shell.quote(shell.ROOT .. "/gen")))
    here:must("'a #1 $tool'/detent new games/door/ && cd games/door && make CFLAGS= run test && make --question")
  end)

  it("uses the names that C is given", function()
    here:must(("detent new timer && cd timer && grep timer_t_ main.c && make CFLAGS='%s'"):format(shell.STRICT))
  end)

  it("refuses a name that no machine can have, and makes nothing", function()
    for name, complaint in pairs({
      ["my-door"] = "try 'my_door'",
      ["door.hsm"] = "try 'door'",
      ["9"] = "use a letter",
      [""] = "use a letter",
      ["true"] = "it is a keyword",
      ["deep/detent"] = "cannot start with 'detent'",
      stdio = "would hide C's <stdio.h>",
      [("a"):rep(252)] = "too long",
    }) do
      assert.equal(1, here:fails("detent new " .. shell.quote(name), complaint))
    end
    assert.equal("", here:must("ls -A"))
  end)

  it("replaces nothing", function()
    here:must("mkdir folder && echo mine >folder/main.c && echo mine >file && ln -s nowhere link")
    for _, name in ipairs({ "folder", "file", "link" }) do
      here:fails("detent new " .. name, "already exists")
    end
    here:fails("detent new file/door", "cannot make the folder")
    assert.equal("mine\nmine\n", here:must("cat folder/* file"))
  end)
end)

describe("committed output", function()
  in_an_empty_folder()

  it("builds without Lua, and fails the CI step when it is stale", function()
    local check = shown("Committed output", "sh")
    here:must("detent new door")
    here:enter("door")
    here:write("Makefile", shown("Committed output", "make"))
    here:must("make generate\n" .. check)
    here:replace("door.hsm", "5s", "6s")
    here:fails(check, "generated/door.c:1:1: error: this file is stale")
    here:must('mkdir ../bin; for tool in make cc as ld; do ln -s "$(command -v $tool)" ../bin; done')
    assert.matches("state: dark\n$", here:must('PATH=$PWD/../bin; test -z "$(command -v lua5.4)"; make; ./door'))
    here:must("make generate\n" .. check)
    assert.matches("state: shining\n$", here:must("make; ./door"))
  end)
end)
