-- Members and outputs: their errors, and the C that they become.

local compile = require("support.compile")

local SEAT = "machine seat { var id: u8; event eat(n: u8); output hungry(n: u8); state idle { var bites: u8 } }\n"

local function owner(items)
  return SEAT
    .. "machine m { event e(i: u8); var n: i32; output o\nmember one: seat; member all: seat[4]\n"
    .. items
    .. "\n}"
end

local function doing(statements)
  return owner("on e do { " .. statements .. " }")
end

-- A spec, the one error that it earns, and a part of its message and fix.
local MISTAKES = {
  { doing("send nobody.eat(1)"), "unknown-name", "member.*nobody" },
  { doing("send one.eet(1)"), "unknown-name", "event of 'seat'.*'eat'" },
  { doing("send one.hungry(1)"), "unknown-name", "is an output.*on one.hungry" },
  { doing("send e"), "syntax", "raise e" },
  { doing("send one.eat(1, 2)"), "argument-count", "eat" },
  { doing("send one.eat"), "argument-count", "takes 1 argument, not 0" },
  { owner("output p(n: u8); on e do { emit p }"), "argument-count", "takes 1 argument, not 0" },
  { doing("send seat.eat(1)"), "unknown-name", "a machine, not a member.*did you mean 'one'" },
  { "machine a { event e; state s { enter { send b.e } } }\nmachine b { member x: a }", "unknown-name", "can 'emit'" },
  { doing("send eat to one"), "syntax", "MEMBER.EVENT'$" },
  { doing("send one.eat(1) after 1s"), "other-notation", "cannot be delayed.*'raise'" },
  { doing("all[0].eat(1)"), "syntax", "send all%[0%].eat" },
  { doing("spawn all[1]"), "other-notation", "lowest free" },
  { doing("send all[index].eat(1)"), "unknown-name", "index.*in a row on an output" },
  { owner("on all[2].hungry"), "other-notation", "on all.hungry if index == 2" },
  { owner("on all.hungri do { send all[index].eat(id) }"), "unknown-name", "hungri" },
  { owner("member more: seat[0]; on more.hungry if more[index].id == 0"), "out-of-range", "from 1 to 10000" },
  { owner("member more: seat[n]"), "not-constant", "the variable 'n'.*'const'" },
  { owner("member more: seat[2] spawned (id = 1)"), "syntax", "value%) spawned" },
  { owner("var more: seat"), "unknown-name", "member NAME: seat" },
  {
    owner("member more: seat[2] spawned; on all.hungry do { spawn more(id = index) }"),
    "ambiguous-index",
    "new instance of 'more'.*'all.hungry'",
  },
  { doing("send one.eat(true)"), "type-mismatch", "bool" },
  { doing("send one[0].eat(1)"), "type-mismatch", "one" },
  { doing("send all[4].eat(1)"), "out-of-range", "from 0 to 3" },
  { doing("emit p"), "unknown-name", "output" },
  { doing("emit o(1)"), "argument-count", "o" },
  { doing("raise one.hungry(1)"), "misplaced", "output" },
  { doing("spawn all"), "misplaced", "'spawned'" },
  { doing("one.id = 1"), "not-assignable", "but not write it" },
  { doing("n = one"), "type-mismatch", "one.NAME" },
  { doing("n = all.id"), "type-mismatch", "all%[" },
  { doing("n = one.bites"), "unknown-name", "bites" },
  { owner("on one.hungri"), "unknown-name", "output of .seat.*hungry" },
  { owner("on nobody.hungry"), "unknown-name", "nobody" },
  { owner("on all.full"), "unknown-name", "never 'full'.*'spawned'" },
  { owner("on one.hungry if index == 0"), "unknown-name", "index" },
  { owner("when in(one.busy)"), "unknown-name", "busy" },
  { owner("function f(): u8 { send one.eat(1); return 0 }"), "function-acts", "'send'" },
  { owner("member more: seat[0]"), "out-of-range", "from 1" },
  { owner("member more: seat[9996]"), "too-large", "10000" },
  { owner("member more: seat(ident = 1)"), "unknown-name", "ident" },
  { owner("member more: chair"), "unknown-name", "chair" },
  { owner("member one: seat"), "duplicate", "one" },
  { owner("clock us; state s"):gsub("; member all: seat%[4%]", ""), "hosting-mismatch", "its owner counts in us" },
  { owner("state s { member more: seat }"), "misplaced", "machine" },
  { owner("member me: m"), "cycle", "own" },
  { "machine a { member x: b }\nmachine b { member y: a }", "cycle", "own" },
}

describe("a mistake with members", function()
  for _, case in ipairs(MISTAKES) do
    it(("is %s in: %s"):format(case[2], case[1]:match("([^\n]*)\n?}?$")), function()
      local report = compile.run(case[1], { stop_after = "check" }).report
      assert.equal(1, #report.items, compile.rendered(report))
      assert.equal(case[2], report.items[1].name)
      assert.matches(case[3], report.items[1].message .. " " .. (report.items[1].fix or ""))
    end)
  end
end)

describe("the index in a spawn", function()
  it("earns no warning where it has one reading", function()
    local rows =
      "on more.ended do { spawn more(id = index) }; on all.hungry do { var from: u8 = index; spawn more(id = from) }"
    local report = compile.run(owner("member more: seat[2] spawned\n" .. rows), { stop_after = "check" }).report
    assert.same({}, report.items)
  end)
end)

describe("the words of members", function()
  it("are still names", function()
    compile.must(
      [[
      extern send(a: u8)
      hook emit(): u8
      hook count(a: u8): u8
      machine m {
        var spawn: u8; var index: u8; var member: u8; var output: u8
        event spawned, reachable
        state member { on spawned do { send(emit()); spawn = count(index); member += output } }
      }]],
      { stop_after = "check" }
    )
  end)
end)

describe("the C of an owner", function()
  local function source_with(count)
    local rows = "on e do { send all[i].eat(1); send all.eat(2); spawn more }; on all.hungry, more.hungry do { emit o }"
    local text = owner(("member more: seat[%d] spawned\n%s"):format(count, rows)):gsub("%[4%]", ("[%d]"):format(count))
    return (compile.must(text).output.source:gsub("%x*%d%x*", "0"))
  end

  it("does not grow with the number of instances", function()
    assert.equal(source_with(300), source_with(4000))
  end)

  it("has no queue of messages if nothing can be sent", function()
    assert.no.matches("messages", compile.must("machine a { state s }\nmachine m { member all: a[9] }").output.header)
  end)
end)
