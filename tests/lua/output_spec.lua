-- What a build leaves on the disk when something is in its way.

local shell = require("support.shell")

describe("writing files", function()
  local folder

  local function expect(status, command, text)
    local actual, output = shell.run('cd %s; detent() { %s "$@"; }; %s', shell.quote(folder), shell.DETENT, command)
    assert(actual == status, ("%s gave %s:\n%s"):format(command, actual, output))
    assert(output:find(text or "", 1, true), output)
    return output
  end

  local function write(name, content)
    shell.write(folder .. "/" .. name, content)
  end

  local BUILD = "detent build a.hsm -o out"
  local SUMS = "cd out && ls -A && cksum *"
  -- After a signal, the staging folder goes a moment later than the process.
  local SETTLE = "for i in $(seq 100); do ls -A out | grep -q detent- || break; sleep 0.05; done; "

  before_each(function()
    folder = shell.scratch()
    write("a.hsm", "machine a { event go; state s { on go -> t }; state t { on go -> s } }")
    write("d.scxml", '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="s"/></scxml>')
  end)

  after_each(function()
    shell.remove(folder)
  end)

  it("changes nothing when there is no room", function()
    local before = expect(0, BUILD .. " && " .. SUMS)
    expect(1, "trap '' XFSZ; ulimit -f 2; " .. BUILD .. " --trace", "cannot write 'out/")
    assert.same(before, expect(0, SUMS))
  end)

  it("leaves no litter when it is killed while writing", function()
    local before = expect(0, BUILD .. " && " .. SUMS)
    expect(0, "ulimit -c 0; ulimit -f 2; " .. BUILD .. " --trace; test $? -gt 128")
    assert.same(before, expect(0, SETTLE .. SUMS))
  end)

  it("gives whole files when builds share a folder", function()
    write("b.hsm", "machine b { state s }")
    local parallel = "for s in a b a b; do detent build $s.hsm -o out || echo failed & done; wait"
    assert.same("", expect(0, parallel))
    expect(0, "detent build a.hsm -o calm && detent build b.hsm -o calm && diff -r calm out")
  end)

  it("keeps files that it did not write", function()
    local mine = "/* Detent hooks: mine */\n"
    write("a.c", mine)
    write("Makefile", "a.c a.h: a.hsm\n\tdetent build a.hsm -o .\n")
    local before = expect(0, "cksum *")
    expect(1, "detent build a.hsm -o .", "not written by Detent")
    expect(1, BUILD .. " --depfile Makefile", "not written by Detent")
    expect(1, BUILD .. " --depfile a.hsm", "not written by Detent")
    expect(2, BUILD .. " --depfile out/./a.c", "a name of its own")
    expect(1, "detent import d.scxml -o a.hsm", "not replaced")
    assert.same(before, expect(0, "cksum *"))
  end)

  it("replaces its own dependency file, and repeats an import", function()
    write("b.hsm", 'import "a"\nmachine b { state s }')
    expect(0, "detent build b.hsm -o out --depfile d && " .. BUILD .. " --depfile d && cat d", "out/a.c")
    expect(0, "detent import d.scxml -o d.hsm && detent import d.scxml -o d.hsm")
  end)

  it("keeps them too at the end of a path through a folder that is not there yet", function()
    expect(0, "mkdir door && for name in main.c a.c a.dot; do echo mine >door/$name; done")
    expect(1, "detent new missing/../door", "already exists")
    expect(1, "detent build a.hsm -o missing/more/../../door", "not written by Detent")
    expect(1, "detent draw a.hsm -o missing/../door/a.dot", "not drawn by Detent")
    expect(1, "detent import d.scxml -o missing/../door/main.c", "not replaced")
    assert.same("mine\nmine\nmine\n", expect(0, "test ! -e missing && cat door/*"))
    expect(0, BUILD .. " && detent build a.hsm -o missing/../out && test -f missing/../out/a.c")
  end)

  it("formats a file under all its names, and keeps it whole when there is no room", function()
    write("long.hsm", "machine m { state a { on e -> a } }\n" .. ("// ...\n"):rep(900))
    local before = expect(0, "ln long.hsm twin.hsm && cksum <twin.hsm")
    expect(1, "trap '' XFSZ; ulimit -f 2; detent fmt long.hsm", "cannot write")
    assert.same(before, expect(0, "cksum <twin.hsm"))
    expect(0, "detent fmt long.hsm && detent fmt --check twin.hsm && test long.hsm -ef twin.hsm")
  end)

  it("keeps a file's owner, where that is allowed", function()
    local OWNERS = "stat -c %u:%g a.hsm out/a.c"
    local before = expect(0, BUILD .. "; chown 1234:1234 a.hsm out/a.c 2>/dev/null; " .. OWNERS)
    assert.same(before, expect(0, "detent fmt a.hsm && " .. BUILD .. " --trace && " .. OWNERS))
  end)

  it("finds specs and scripts whose endings are in capitals", function()
    write("A.RUN", "expect active t")
    expect(1, "mv a.hsm A.HSM && rm d.scxml && detent test", "1 failed")
    expect(1, "detent fmt --check .", "A.HSM")
  end)

  it("says that memory has run out", function()
    write("big.hsm", "machine big {\n" .. ("var v: u8\n"):rep(300000) .. "}")
    local output = expect(1, "ulimit -v 40000; detent build big.hsm -o out", "error: there is not enough memory")
    assert.is_nil(output:find("internal"))
  end)

  it("keeps links, pipes and folders", function()
    expect(0, "mkdir out && mkfifo pipe && ln -s nowhere out/a.c")
    expect(1, BUILD, "symbolic link")
    expect(1, "detent import d.scxml -o pipe", "not an ordinary file")
    expect(1, "detent build a.hsm -o other --depfile pipe", "not an ordinary file")
    expect(0, "test -p pipe && test -h out/a.c && rm out/a.c && mkdir out/a.c")
    expect(1, BUILD, "cannot replace")
    assert.same("a.c\n", expect(0, "ls -A out"))
  end)

  it("follows the umask for a new file, and keeps the mode of an old one", function()
    expect(0, "umask 027; " .. BUILD .. "; ls -l out/a.c", "-rw-r-----")
    expect(0, "chmod 444 out/a.c; " .. BUILD .. " --trace && ls -l out/a.c", "-r--r--r--")
  end)

  it("fails if standard output takes nothing", function()
    write("a.run", "expect active s")
    for _, call in ipairs({
      "check a.hsm --dump plan",
      "run a.hsm a.run",
      "import d.scxml",
      "build a.hsm -o o --report",
    }) do
      expect(1, "detent " .. call .. " >/dev/full", "cannot write to standard output")
    end
  end)
end)
