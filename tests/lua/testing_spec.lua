-- `detent run` and `detent test`, through the command line.

local lxp = require("lxp")
local manual = require("support.manual")
local shell = require("support.shell")

local LAMP = 'machine lamp { event flip\nstate dark { on flip -> lit }\nstate lit { "back": on flip -> dark } }'
local GOOD, BAD = "send flip\nexpect active lit\n", "send flip\nexpect active dark\n"

local folder

local function write(files)
  for path, content in pairs(files) do
    if path:find("/") then
      shell.must("mkdir -p %s", shell.quote(folder .. "/" .. path:match("(.*)/")))
    end
    shell.write(folder .. "/" .. path, content)
  end
end

local function expect(wanted_status, command, ...)
  local status, output = shell.run('cd %s; detent() { %s "$@"; }; %s', shell.quote(folder), shell.DETENT, command)
  assert.equal(wanted_status, status, output)
  for _, wanted in ipairs({ ... }) do
    assert.matches(wanted, output, 1, true)
  end
  return output
end

--- The attributes of each element of a document that has to be well-formed, by the element's name.
local function elements(path)
  local found = {}
  local parser = lxp.new({
    StartElement = function(_, name, attributes)
      found[name] = found[name] or {}
      table.insert(found[name], attributes)
    end,
  })
  assert(parser:parse(shell.read(folder .. "/" .. path)))
  assert(parser:parse())
  return found
end

describe("testing", function()
  before_each(function()
    folder = shell.scratch()
  end)

  after_each(function()
    shell.remove(folder)
  end)

  it("goes as the manual shows", function()
    local shown = manual.page("docs/testing.md")
    local function replay(block, wanted_status)
      manual.replay(block, function(command)
        return wanted_status, expect(wanted_status, command .. " <typed")
      end)
    end
    local script, session = shown("Scripts", "run"), shown("The prompt", "console")
    local typed = session:gsub("[^\n]*\n", function(line)
      return line:match("^> (.*)") or ""
    end)
    write({ ["door.hsm"] = shown("Testing", "hsm"), ["door.run"] = script, typed = typed })
    replay(session, 0)
    replay(shown("Scripts", "console"), 1)
    write({ ["door.run"] = script:gsub("= 1", "= 2") .. "" })
    replay(shown("All scripts at once", "console"), 0)
  end)

  it("explains a script, and says if it expects nothing", function()
    write({ ["lamp.hsm"] = LAMP, ["lamp.run"] = "send flip" })
    expect(0, "detent run lamp.hsm lamp.run --explain", "'on flip -> lit' of dark  [lamp.hsm:2]", "no expectations")
  end)

  it("shows the latest steps before a failure, the same on the generated C", function()
    write({ ["lamp.hsm"] = LAMP, ["lamp.run"] = ("send flip\n"):rep(20) .. BAD })
    local output = expect(1, "detent run lamp.hsm lamp.run", "12 earlier steps", "21  send flip", "exit    dark")
    assert.equal(output, expect(1, "detent run lamp.hsm lamp.run --compiled --opt size"))
  end)

  it("saves a session that is then a test, and loses no file", function()
    write({ ["lamp.hsm"] = LAMP, typed = "send flip\nsave t/a.run\nexpect active lit\nsave t/a.run\nsave lamp.hsm" })
    expect(0, "detent run lamp.hsm --compiled <typed", "'lamp.hsm' exists already")
    assert.equal(LAMP, shell.read(folder .. "/lamp.hsm"))
    expect(0, "detent test t", "t/a.run: 1 of 1")
    expect(1, "echo 'expect active lit' | detent run lamp.hsm", "but found dark")
  end)

  it("finds each script's spec", function()
    local other = "machine other { state s }"
    write({
      ["stem/a.hsm"] = LAMP,
      ["stem/stem.hsm"] = other,
      ["stem/a.run"] = GOOD,
      ["stem/by folder.run"] = "expect active s",
      ["stem/deep/named.run"] = "// spec: ../a.hsm\r\n" .. GOOD,
      ["parts/main.hsm"] = 'import "part"\n' .. LAMP,
      ["parts/part.hsm"] = other,
      ["parts/x.run"] = GOOD,
      ["xml/chart.scxml"] = '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="s"/></scxml>',
      ["xml/x.run"] = "expect active s",
      [".hidden/x.run"] = BAD,
    })
    assert.not_matches("no script runs", expect(0, "detent test . stem/", "5 passed, 0 failed, 0 broken"))
    expect(0, "detent test xml/x.run --spec stem/stem.hsm", "1 passed")
  end)

  it("goes on after failures and broken files, and reports them in well-formed XML", function()
    write({
      ["a/broken.hsm"] = "machine {",
      ["a/broken.run"] = GOOD,
      ["b/lamp.hsm"] = LAMP:gsub("back", ']]><&\\"\\001\\377\239\191\191') .. "",
      ['b/1 <&">\255.run'] = "send flip\n" .. GOOD,
      ["b/2.run"] = "send flop",
      ["b/3.run"] = GOOD,
      ["c/lost.run"] = GOOD,
      ["c/missing.run"] = "// spec: gone.hsm",
    })
    expect(1, "detent test a b c nowhere --junit out/r.xml", "1 passed, 1 failed, 5 broken", "has no spec", "gone.hsm")
    local report = elements("out/r.xml")
    assert.same({ "7", 7, 1, 5 }, { report.testsuites[1].tests, #report.testcase, #report.failure, #report.error })
    expect(1, "detent test b --junit b/3.run", "is not a JUnit report")
  end)

  it("adds up coverage over scripts, and can insist on it", function()
    write({ ["lamp.hsm"] = LAMP, ["a.run"] = GOOD })
    expect(0, "detent test --min-coverage 50", 'lamp.hsm:3:13: row "back" of lit never fired', "1 of 2 rows")
    expect(1, "detent test --min-coverage 51 --junit r.xml", "less than the 51%")
    assert.equal(1, #elements("r.xml").failure)
    write({ ["b.run"] = "request lit\ntick\nsend flip" })
    expect(0, "detent test --min-coverage 100 --compiled", "2 of 2 rows")
    write({ ["more/idle.hsm"] = "machine idle { state s }" })
    expect(1, "detent test --min-coverage 100", "more/idle.hsm: no script runs this spec", "2 of 3 states")
    expect(2, "detent test --min-coverage most", "from 0 to 100")
  end)

  it("counts hosted machines, and a row for several events once", function()
    write({
      ["m.hsm"] = LAMP .. [[

        machine m { var n: i32; event flip, a(x: i32), b(x: i32)
        state s { update once machine lamp; on a, b do { n = x } } }]],
      ["m.run"] = "send b(1)\nsend flip",
    })
    expect(0, "detent test", "3 of 3 states", "2 of 3 rows", "in the machine lamp never fired")
  end)

  it("covers each machine that no other hosts, and runs a script on the one that it names", function()
    local pump = "machine pump { event fill\nstate empty { on fill -> full }\nfinal full }\n"
    write({ ["two.hsm"] = pump .. LAMP, ["a.run"] = GOOD .. "send flip", ["fill"] = "send fill\nexpect active full\n" })
    expect(1, "detent test --min-coverage 100", "two.hsm:1:9: no script runs the machine pump", "2 of 4 states")
    expect(0, "detent test --min-coverage 100 --machine lamp", "2 of 2 states")
    expect(2, "detent test --machine lump", "there is no machine 'lump'")
    expect(0, "detent run two.hsm fill --machine pump", "1 of 1")
    expect(0, "printf 'send fill\\nsave b.run\\n' | detent run two.hsm --machine pump")
    assert.matches("\n// machine: pump\n", shell.read(folder .. "/b.run"), 1, true)
    expect(0, "detent test --min-coverage 100 --compiled", "4 of 4 states")
    expect(0, "detent test --machine lamp", "1 passed")
    expect(0, "detent run two.hsm b.run")
    write({ ["c.run"] = "// machine: washer\n" .. GOOD })
    expect(0, "detent run two.hsm c.run", "warning: c.run: there is no machine 'washer'")
  end)

  it("runs a hosted machine of another file by itself", function()
    write({ ["lamp.hsm"] = LAMP, ["m.hsm"] = 'import "lamp"\nmachine m { state s { update once machine lamp } }' })
    write({ ["a.run"] = GOOD })
    expect(0, "detent run m.hsm a.run --machine lamp --compiled", "1 of 1")
  end)

  it("denies and allows warnings", function()
    write({ ["lamp.hsm"] = LAMP:gsub("}$", "state lost { on flip -> dark } }"), ["a.run"] = GOOD })
    assert.is_nil(expect(0, "detent test"):find("warning"))
    expect(1, "detent test --deny unreachable-state", "BROKEN", "nothing leads to 'lost'")
    expect(0, "detent test --deny warnings --allow unreachable-state")
    expect(2, "detent test --deny nothing", "there is no warning 'nothing'")
  end)

  it("fails when it finds no script", function()
    expect(1, "detent test", "there is no script")
  end)
end)
