-- What a spec declares about its host: `host var`, `host status` and ranges.

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local domain = require("base.domain")
local dump = require("model.dump")
local parse = require("syntax.parser")
local printer = require("format.printer")
local range = require("check").range
local source = require("base.source")
local types = require("base.types")

local SPEC = [[
const top: i32 = 5
enum gear { low, middle, high }
extern sense(): i8 in -1..1

machine m {
  host var speed: u8 in 0..10 = 3
  host var host: bool
  host var pause: u32 in {1s..2s, 0, 5ms..999ms}
  host var chosen: gear in {gear.middle, gear.low}
  event hit(damage: i32 in -top..top * 2, force: f32 in {1, 0.5}, spare: u8)
  hook read(channel: u8): u8 in {100, 0x0..0x3, 2}
  host status blinded blocks hit

  state a {
    on hit if read(1) > speed + sense() do { host = pause > 0 or chosen == gear.low }
  }
}
]]

local function in_machine(text)
  return ("machine m {\n%s\nstate a\n}"):format(text)
end

describe("what the host may do", function()
  it("reaches the model sorted and merged", function()
    local program = compile.must(SPEC, { stop_after = "check" }).program
    assert.same({ { low = 0, high = 0 }, { low = 5, high = 2000 } }, program.main.root.vars[3].domain)
    local text = dump(program)
    for _, line in ipairs({
      "host var speed: u8 in 0..10 = 3",
      "host var host: bool = false",
      "host var chosen: gear in {gear.low, gear.middle} = gear.low",
      "host status blinded",
      "parameter hit.damage: i32 in -5..10",
      "parameter hit.force: f32 in {0.5, 1.0}",
      "answer sense: i8 in -1..1",
      "answer read: u8 in {0..3, 100}",
    }) do
      assert.matches(line .. "\n", text, 1, true)
    end
  end)

  it("is printed as written", function()
    assert.equal(SPEC, printer.file(parse(source.new("a.hsm", SPEC), diagnostic.report())))
  end)

  it("changes no generated C", function()
    local plain = SPEC:gsub("host (%a+ %a)", "%1"):gsub(" in %b{}", ""):gsub(" in %S+%.%.%w+[* 2]-%f[,=\n]", "")
    assert.is_nil(plain:find(" in "))
    local without, with = compile.must(plain).output, compile.must(SPEC).output
    assert.equal(without.header .. without.source, with.header .. with.source)
  end)

  for _, case in ipairs({
    { "host var x: u8 in 5..1", "E309", "5..1 is empty" },
    { "host var x: u8 in {}", "E309", "this range is empty" },
    { "host var x: u8 in 1..5 = 6", "E309", "'x' starts at 6, which is not in 1..5" },
    { "host var x: u8 in 0..256", "E307", "256 does not fit in u8" },
    { "host var x: u8 in 0..1.5", "E302", "fraction" },
    { "host var x: u8 in {true}", "E301", "expected u8" },
    { "host var x: f32 in 0.0..1.0", "E309", "'..' is for integers" },
    { "host var x: f32 in {0.0 / 0.0}", "E309", "NaN" },
    { "host var x: str in {null}", "E309", "str has no range" },
    { "host var x: u8 in 0..y; var y: u8", "E305", "a range must be known at build time" },
    { "host var x: u8 in 5", "E105", "expected '..'" },
    { "var x: u8 in 0..5", "E309", "means nothing here" },
    { "const x: u8 in 0..5 = 1", "E309", "means nothing here" },
    { "hook f(x: u8 in 0..5)", "E309", "means nothing here" },
    { "hook f() in 0..5", "E309", "means nothing here" },
    { "condition c(x: u8 in 0..5) = x > 1", "E309", "means nothing here" },
    { "state b { host var x: u8 }", "E204", "this host var belongs directly inside the machine" },
    { "host event e", "E105", "'var' or 'status' after 'host'" },
    { "event e(x: u8 in 0..1), e(x: u8, y: u8 in 0..1)", "E202", "already an event" },
    { "hook f(): u8; host var f: u8 in 1..2", "E202", "already a value" },
  }) do
    it("refuses " .. case[1], function()
      local report = compile.run(in_machine(case[1]), { stop_after = "check" }).report
      assert.equal(1, report.errors, compile.rendered(report))
      assert.equal(case[2], report.items[1].code)
      assert.matches(case[3], report.items[1].message, 1, true)
    end)
  end

  it("is read from an option's text too", function()
    local machine = compile.must(SPEC, { stop_after = "check" }).program.main
    local function read(text, type)
      local report = diagnostic.report()
      local found = range(machine, source.new("--range", text), type, report)
      return found and domain.show(found, type) or report.items[1].code
    end
    assert.equal("-5..5", read("-top..top", types.i8))
    assert.equal("{0, 18446744073709551615}", read("{0xFFFFFFFFFFFFFFFF, 0}", types.u64))
    assert.equal("{false, true}", read("{true, false, true}", types.bool))
    assert.equal("E307", read("-1..1", types.u8))
    assert.equal("E105", read("", types.u8))
    assert.equal("E105", read("0..1; 2", types.u8))
  end)
end)
