local compile = require("support.compile")
local types = require("base.types")
local value = require("base.value")

describe("arithmetic", function()
  it("meets in the first type that holds both sides", function()
    for a, b, common in
      ("u8 u8 i32, u16 u32 u32, i8 u32 i64, u32 u64 u64, i16 f32 f32, i32 f32 f64"):gmatch("(%w+) (%w+) (%w+)")
    do
      assert.equal(common, types.common(types[a], types[b]).name)
    end
    assert.is_nil(types.common(types.u64, types.i8))
    assert.is_nil(types.common(types.i64, types.f64))
  end)

  for _, case in ipairs({
    { "i32", "1 + 2 * 3 << 1 | 1", "15" },
    { "i32", "10 - 3 - 2", "5" },
    { "i32", "-7 / 2 * 10 + -7 % 2", "-31" },
    { "i32", "i32(2147483647) + 1", "-2147483648" },
    { "i32", "i32(1) << 33", "2" },
    { "i32", "i32(-8) >> 1", "-4" },
    { "i32", "false ? 1 : true ? 2 : 3", "2" },
    { "u32", "1.5s + 20ms", "1520" },
    { "u8", "u8(300)", "44" },
    { "u8", "u8(300.0)", "255" },
    { "i8", "i8(-1e9)", "-128" },
    { "i32", "i32(0.0 / 0.0)", "0" },
    { "u64", "0xFFFFFFFFFFFFFFFF / 10", "1844674407370955161" },
    { "u64", "u64(1e30)", "18446744073709551615" },
    { "bool", "0xFFFFFFFFFFFFFFFF > 1", "true" },
    { "bool", "u32(1) > i32(-1)", "true" },
    { "f32", "16777216.0f + 1", "16777216.0" },
    { "f64", "0.1 + 0.2", "0.30000000000000004" },
  }) do
    it(("makes %s of %s"):format(case[3], case[2]), function()
      local spec = ("machine m { const c: %s = %s; state s }"):format(case[1], case[2])
      local constant = compile.must(spec, { stop_after = "check" }).program.main.constants[1]
      assert.equal(case[3], value.show(constant.value, constant.type))
    end)
  end
end)
