-- The errors of params, and what they leave alone.

local compile = require("support.compile")

local function machine(items)
  return "machine m {\nvar n: i32; event e; param p: i32 in 0..9 = 1\n" .. items .. "\nstate a { on e do { n = p } }\n}"
end

-- A spec, the one error that it earns, and a part of its message and fix.
local MISTAKES = {
  { machine("enter { p = 2 }"), "not-assignable", "is a param.*copy it" },
  { machine("param w: u8[2] = [1, 2]; enter { w[0] = 2 }"), "not-assignable", "is a param" },
  { machine("var v: i32 = p"), "not-constant", "'enter' block" },
  { machine("var v: u8[p]"), "not-constant", "build time" },
  { machine("const c: i32 = p + 1"), "not-constant", "the param 'p'" },
  { machine("param q: i32 = p"), "not-constant", "default of a param" },
  { machine("param q: i32 = q"), "cycle", "itself" },
  { machine("param q: i32"), "syntax", "'='" },
  { machine("param q: i32 in 0..9 = 10"), "bad-range", "not in 0..9" },
  { machine("param q: f32 in 2..1 = 1"), "bad-range", "empty" },
  { machine("param q: str = 1"), "type-mismatch", "make it a 'var'" },
  { machine("struct s { to: ptr }; param q: s[2] = []"), "type-mismatch", "ptr is none" },
  { machine("param p: i32 = 1"), "duplicate", "'p'" },
  { machine("state b { param q: i32 = 1 }"), "misplaced", "this param belongs" },
  { machine("host var h: f32 in 0..1"), "bad-range", "for integers" },
}

describe("params", function()
  for _, case in ipairs(MISTAKES) do
    it("earn " .. case[2] .. " for " .. case[1]:match("\n.-\n(.-)\n"), function()
      local report = compile.run(case[1]).report
      assert.equal(1, report.errors, compile.rendered(report))
      assert.equal(case[2], report.items[1].name)
      assert.matches(case[3], compile.rendered(report))
    end)
  end

  it("leave the word free", function()
    compile.must("machine param { var param: u8; event param; state a { on param do { param = 1 } } }")
  end)

  it("cost nothing in a machine that reads none of its file's", function()
    local plain = "machine m { event e; state a { on e -> a } }"
    assert.same(compile.must(plain).output.source, compile.must("param p: u8 = 1\n" .. plain).output.source)
  end)

  it("lie in the table itself in each of two machines that have nothing to do with each other", function()
    local header = compile.must(machine(""):gsub("machine m", "machine k") .. "\n" .. machine("")).output.header
    assert.matches("typedef struct k_params {\n  int32_t p;\n} k_params_t;", header)
    assert.matches("typedef struct m_params {\n  int32_t p;\n} m_params_t;", header)
  end)
end)
