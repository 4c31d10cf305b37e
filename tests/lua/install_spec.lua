-- `detent install`, and what it does to files that are already there. tests/package has the slower trials.

local newcomer = require("support.newcomer")
local prefix = require("cli.support.prefix")
local system = require("cli.support.system")
local version = require("base.version")

local user

local function with_user()
  before_each(function()
    user = newcomer.new()
  end)
  after_each(function()
    system.clean_up()
    user:leave()
  end)
end

describe("the program", function()
  with_user()

  it("tells its version, also through a link", function()
    assert.matches("^%d+%.%d+%.%d+$", version)
    assert.equal("detent " .. version .. "\n", user:must([[ln -s "$top/gen/detent" link; ./link --version]]))
  end)

  it("finds the runtime when its folder is a link named gen", function()
    user:must([[mkdir linked; cd linked; ln -s "$top/gen" gen
      gen/detent build ../door.hsm -o door; gen/detent install kit; test -f kit/share/detent/runtime/detent.h]])
  end)

  it("says so when it was copied away from its modules", function()
    user:fails(1, [[mkdir bin; cp "$top/gen/detent" bin; bin/detent --version]], "link to it, do not copy it")
  end)

  it("refuses a prefix or a Lua that cannot work", function()
    user:fails(2, [["$top/gen/detent" install '']], "the prefix must name a folder")
    user:fails(2, [["$top/gen/detent" install p --lua absent-lua]], "--lua needs a program")
    user:fails(1, [["$top/gen/detent" install door.hsm/p]], "cannot install in")
  end)

  it("is staged under DESTDIR for everyone to read, works there, and goes without a trace", function()
    local make = [[make -sC "$top" DESTDIR="$PWD/it's staged" PREFIX='/opt/a b;?' ]]
    user:must([[mkdir "it's staged"; chmod 755 it*; umask 077; ]] .. make .. "install")
    assert.equal("", user:must([[find it* ! -perm -044 -o -perm -020 -o -type d ! -perm -011]]))
    assert.matches("^prefix=/opt/a\\ b;%?\n", user:read("it's staged/opt/a b;?/share/pkgconfig/detent.pc"))
    user:must([[it*/opt/*/bin/detent build door.hsm -o ours; "$top/gen/detent" build door.hsm -o o; diff -r o ours]])
    user:fails(1, "rm it*/opt/*/share/detent/runtime/detent.h; it*/opt/*/bin/detent build door.hsm -o o", "is missing")
    user:must(make .. "uninstall")
    assert.equal("", user:must("ls -A it*/opt"))
  end)
end)

describe("a prefix", function()
  with_user()

  local function install(contents)
    local wanted = {}
    for path, content in pairs(contents) do
      wanted[#wanted + 1] = { path = path, content = content }
    end
    local _, why_not = system.attempt(prefix.install, user.folder .. "/p", wanted)
    system.clean_up()
    return why_not
  end

  local function left_after_removal()
    assert.is_true(prefix.uninstall(user.folder .. "/p"))
    return user:must("find p | LC_ALL=C sort | xargs")
  end

  it("keeps what others put there, before or after", function()
    user:must("mkdir -p p/bin p/share/empty; chmod 700 p/bin; printf same >p/same")
    assert.is_nil(install({ ["bin/detent"] = "1", ["share/man/page"] = "2", ["share/empty/a"] = "3", same = "same" }))
    user:write("p/share/man/theirs", "")
    assert.equal("p p/bin p/same p/share p/share/empty p/share/man p/share/man/theirs\n", left_after_removal())
    assert.matches("^drwx%-%-%-", user:must("ls -ld p/bin"))
    assert.is_false(prefix.uninstall(user.folder .. "/p"))
  end)

  it("loses the files that a later release no longer has", function()
    user:must("mkdir p")
    assert.is_nil(install({ ["old/deep/gone"] = "1", kept = "1" }))
    assert.is_nil(install({ ["new/added"] = "2", kept = "2" }))
    assert.equal("2kept\nnew\nshare\n", user:must("cat p/kept; ls p"))
    assert.equal("p\n", left_after_removal())
  end)

  it("is left alone if a file of someone else's is in the way", function()
    user:must("mkdir p; echo mine >p/taken")
    assert.matches("p/taken' was not installed by Detent", install({ free = "1", taken = "2" }))
    assert.equal("taken\nmine\n", user:must("ls -A p; cat p/taken"))
  end)

  it("is left alone if its manifest is damaged", function()
    assert.is_nil(install({ file = "1" }))
    user:must("echo ../door.hsm >>p/share/detent/installed.txt")
    user:fails(1, [["$top/gen/detent" install p --remove]], "is damaged")
    user:must("test -f door.hsm; test -f p/file")
  end)
end)
