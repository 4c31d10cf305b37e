local compile = require("support.compile")
local diagnostic = require("base.diagnostic")

local PRELUDE = [[
machine child { state c }
machine m { event e; var n: i32; var b: bool; var small: u8; hook job(): result
]]

-- The items of a machine, the one diagnostic that they earn, and a part of its message.
local MISTAKES = {
  { "state s { when -> s }", "bad-when", "condition" },
  { "state s { when success -> s }", "bad-when", "result filter" },
  { "state s { when b failure -> s }", "bad-when", "" },
  { "state s { finish -> s }", "finish-without-work", "never finishes" },
  { "state s { update repeat job(); finish -> s }", "finish-without-work", "never finishes" },
  { "state s { update once job(); iteration -> s }", "iteration-without-repeat", "'repeat'" },
  { "state s { update repeat machine child; iteration -> s }", "iteration-without-repeat", "hosted" },
  { "any { finish -> s }; state s", "bad-any-row", "'finish'" },
  { "any { iteration -> s }; state s", "bad-any-row", "'iteration'" },
  { "any { after 1s -> s }; state s", "bad-any-row", "'after'" },
  { "state s { update once job(); exposes success as won }; state t { on won }", "foreign-exposed-event", "'s'" },
  { "state s { when n > -> s }", "syntax", "" },
  { "state s { when n == b }", "bad-operands", "i32 and bool" },
  { "state s { when b < b }", "bad-operands", "bool and bool" },
  { "state s { when u64(n) > n }", "bad-operands", "u64 and i32" },
  { "event f(x: i32), g(x: u8); state s { on f, g do { n = x } }", "unknown-name", "i32 in 'f', but u8 in 'g'" },
  { "event f(x: i32); state s { on e, f if x > 0 }", "unknown-name", "'f' has it, but 'e' does not" },
  { "state s { when n }", "type-mismatch", "a condition" },
  { "state s { update once machine m }", "cycle", "host itself" },
  { "condition p = q; condition q = p; state s", "cycle", "itself", count = 2 },
  { "state s { on e -> resume t }; state t", "resume-leaf", "'t'" },
  { "parallel state p { state l { state s { on e -> push t }; state t }; state r }", "push-in-parallel", "'p'" },
  { "state s { on e -> s, t }; state t", "bad-targets", "regions" },
  { "state s { initial t; state u }; state t", "bad-initial", "not inside" },
  { "state s { state t }; state t", "duplicate", "'t'" },
  { "scoped state s { state t; state u { state t } }", "duplicate", "'s.t'" },
  { "scoped state s { state t }; on e -> t", "unknown-name", "'t'" },
  { "scoped final s; state t", "syntax", "'state' after 'scoped'" },
  { "state s { on e continue -> s }", "bad-continue", "target" },
  { "state s { always if b do { b = false } continue }", "bad-continue", "'always'" },
  { "state s { on e continue do {} }", "syntax", "the end of the row" },
  { "status z; state s { enter { apply z for b } }", "type-mismatch", "" },
  { "state s { update { dt = 1 } }", "not-assignable", "'dt'" },
  { "state s { enter { b = dt > 1 } }", "misplaced", "'dt'" },
  { "state s { on e if dt > 1 }", "misplaced", "'dt'" },
  { "state s { always if dt > 1 -> s }", "misplaced", "'dt'" },
  { "state s { every dt do {} }", "misplaced", "'dt'" },
  { "state s { final f; finish if dt > 1 }", "misplaced", "'dt'" },
  { "hook halt(t: u32); state s { update once job() cancel halt(dt) }", "misplaced", "'dt'" },
  { "condition slow = dt > 1; state s { when slow -> s; on e if slow }", "misplaced", "'dt'" },
  { "state s { enter { small = n } }", "needs-cast", "'n' is i32" },
  { "state s { enter { small = 256 } }", "constant-wraps", "256" },
  { "state s { enter { job(1) } }", "argument-count", "'job'" },
  { "const c: i32 = 1; state s { enter { c = 2 } }", "not-assignable", "constant" },
  { "state s { const hook h() }", "misplaced", "this const hook belongs directly inside the machine" },
  { "const extern f(); state s", "syntax", "only a hook can be 'const'" },
  { "const var v: u8 = 1; state s", "syntax", "only a hook can be 'const'" },
  { "hook const h(); state s", "syntax", "'const' is out of place" },
  { "hook h(): bool const; state s", "syntax", "'const' is out of place" },
  { "const h(x: u8); state s", "syntax", "expected ':'" },
  { "const c: i32 = n; state s", "not-constant", "build time" },
  { "const c: i32 = 1 / 0; state s", "division-by-zero", "zero" },
  { "state s { after 250us }", "out-of-range", "" },
  { "limit queue 0; state s", "out-of-range", "limit" },
  { "var x: int; state s", "other-notation", "'int'" },
  { "var elapsed: i32; state s", "reserved-word", "elapsed" },
  { "final f { state s }", "misplaced", "final" },
  { "clock us; state s { update once machine child }", "hosting-mismatch", "counts time" },
  { 'state a_b; state "a.b"', "c-name-clash", "M_ST_A_B" },
  { "", "no-states", "'m'" },
}

describe("a mistake", function()
  for _, case in ipairs(MISTAKES) do
    it(("is %s in: %s"):format(case[2], case[1]), function()
      local report = compile.run(PRELUDE .. case[1] .. "\n}").report
      assert.equal(case.count or 1, #report.items, compile.rendered(report))
      assert.equal(case[2], report.items[1].name)
      assert.matches(case[3], report.items[1].message, 1, true)
    end)
  end

  it("is a cycle among templates or imports", function()
    local templates = compile.run("state t() { state inner = t() }\nmachine m { state s = t() }")
    assert.equal("cycle", templates.report.items[1].name)
    local files = { ["a.hsm"] = 'import "b"', ["b.hsm"] = 'import "a"' }
    local imports = compile.run('import "a"\nmachine m { state s }', { files = files })
    assert.equal("cycle", imports.report.items[1].name)
  end)

  it("in a template is reported once, however often that is used", function()
    assert.equal(1, compile.run("state t() { when nope }\nmachine m { state a = t(); state b = t() }").report.errors)
  end)
end)

describe("the word 'blocked'", function()
  it("asks about an event even where a variable has that name", function()
    local spec = "machine m { var blocked: bool; event e; status x blocks e; state a { when blocked(e) and blocked } }"
    assert.same({}, compile.run(spec).report.items)
  end)
end)

describe("a report", function()
  local report = compile.run([[
machine door {
  event push
  state shut { on push -> opne }
  state open { "é": on psuh -> shut }
}]]).report

  it("shows every error in order, with its place, a caret and a suggestion", function()
    local expected = [[
test.hsm:3:27: error: unknown state 'opne' [E201]
    3 |   state shut { on push -> opne }
      |                           ^~~~
      = help: did you mean 'open'?
test.hsm:4:24: error: unknown event 'psuh' [E201]
    4 |   state open { "é": on psuh -> shut }
      |                        ^~~~
      = help: did you mean 'push'?
]]
    assert.equal(expected, compile.rendered(report))
  end)

  it("is the same text in colour", function()
    local plain, escapes = diagnostic.render(report.items[1], true):gsub("\27%[[%d;]*m", "")
    assert.is_true(escapes > 0)
    assert.equal(diagnostic.render(report.items[1]), plain)
  end)

  it("suggests nothing that is far off", function()
    assert.is_nil(compile.run("machine m { state idle { always -> zebra } }").report.items[1].fix)
  end)

  it("uses each code for one thing", function()
    local seen = {}
    for name, code in pairs(require("base.codes")) do
      assert.is_nil(seen[code], code)
      seen[code] = name
    end
  end)
end)
