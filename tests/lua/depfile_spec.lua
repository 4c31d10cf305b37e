-- Dependency files with awkward paths in them, as GNU Make reads them.

local project = require("support.project")
local shell = require("support.shell")

describe("a dependency file", function()
  local here

  before_each(function()
    here = project.new(project.CHECKOUT_ON_PATH)
    here:write("Makefile", "out/m.c:\n\t@echo again\ninclude m.d\n")
  end)
  after_each(function()
    here:remove()
  end)

  local function library(folder)
    here:must("mkdir -p -- " .. shell.quote(folder))
    here:write(folder .. "/lib.hsm", "const k: u8 = 1")
    return shell.quote(folder .. "/lib.hsm")
  end

  local function build_from(folder)
    here:write("m.hsm", 'import "lib"\nmachine m { state a }')
    return "detent build m.hsm -o out --depfile m.d -I " .. shell.quote(folder)
  end

  local function follows(path)
    assert.equal("", here:must("find . -type f -exec touch -t 200001010000 {} +; make -s out/m.c"))
    assert.equal("again\n", here:must("touch " .. path .. "; make -s out/m.c"))
  end

  for _, folder in ipairs({ "os=linux", "a%20b%20c", "a=%b", "a #b:$c", "it's (1) [x]&*?" }) do
    it("follows an import in " .. folder .. ", also once it is gone", function()
      local path = library(folder)
      here:must(build_from(folder) .. "\n" .. build_from(folder) .. " --depend-on-runtime")
      follows(path)
      assert.equal("again\n", here:must("rm " .. path .. "; make -s out/m.c"))
    end)
  end

  it("follows a spec with '=' in its path", function()
    library("a=b")
    here:write("a=b/m.hsm", 'import "lib"\nmachine m { state a }')
    here:must("detent build a=b/m.hsm -o out --depfile m.d")
    here:must("find . -type f -exec touch -t 203001010000 {} +; touch -t 203101010000 a=b/lib.hsm")
    assert.matches("again", here:must("make -s out/m.c"))
  end)

  it("follows both of two imports that have the same name and text", function()
    library("one")
    local second = library("two")
    here:write("m.hsm", 'import "one/lib"\nimport "two/lib"\nmachine m { state a }')
    here:must("detent build m.hsm -o out --depfile m.d")
    follows(second)
  end)

  it("is refused, with all the build, for a path that it cannot hold", function()
    library("a1")
    for _, folder in ipairs({ "a;b", "a|b", "a\\b", "a\tb", "~", "a[1]" }) do
      library(folder)
      here:fails(build_from(folder), ("cannot name '%s/lib.hsm'"):format(folder:gsub("\t", "?")))
    end
    here:fails(build_from("a1") .. " -o 100%", "cannot name '100%/m.c'")
    here:must("test ! -e out && test ! -e m.d && test ! -e 100%")
  end)
end)
