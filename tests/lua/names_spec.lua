-- Any name gives C that compiles, or an error at the name.

local compile = require("support.compile")
local namesakes = require("support.namesakes")
local shell = require("support.shell")

local AWKWARD = {}
for name in
  ([[int class new NULL EOF errno linux stdin EINVAL O_RDONLY m m_1 dt message event state index copy vars root
  active count outcome t1 send ignore cells step handler sink main log isnan time _x __x _Bool size_t uint8_t
  base_on_go DETENT_RUNNING Q_SNAPSHOT_SIZE q_t q__halt]]):gmatch("%S+")
do
  AWKWARD[#AWKWARD + 1] = name
end

local CROWD = { crowd = true }
local TABLED = { opt = "size", trace = true, hooks = "table", requests = true }

describe("names", function()
  local folder

  setup(function()
    folder = shell.scratch()
  end)

  teardown(function()
    shell.remove(folder)
  end)

  for _, case in ipairs({
    { "state", CROWD },
    { "event", TABLED },
    { "variable", CROWD },
    { "own_variable", TABLED },
    { "parameter", CROWD },
    { "enum", TABLED },
    { "constant", CROWD },
    { "hook", TABLED },
    { "extern", { trace = true } },
  }) do
    it(("compile or are refused as: %s"):format(case[1]), function()
      local compilation, refused = namesakes.sift("q", case[1], AWKWARD, case[2])
      assert.same("", namesakes.complaints(compilation, folder))
      assert.is_nil(refused.step or refused.handler or refused.sink or refused.count)
    end)
  end

  it("of machines may be those of the C library", function()
    for _, machine in ipairs({ "timer", "size", "int8", "main", "o", "sem" }) do
      local compilation = namesakes.sift(machine, "constant", { "max", "rdonly", "abstime" }, {})
      assert.same("", namesakes.complaints(compilation, folder))
    end
  end)

  local function header_of(text)
    return compile.must(text).output.header
  end

  it("that clash are reported at the one that the spec declares, or declares later", function()
    for text, line in pairs({
      ["machine m {\n state a\n const snapshot_size: u8 = 1\n}"] = 3,
      ["machine m {\n state a\n enum EVENT {\n one,\n count\n }\n var v: EVENT\n}"] = 5,
      ["machine m {\n const st_a: u8 = 1\n state a\n}"] = 3,
      ["machine m {\n state a\n const st_a: u8 = 1\n}"] = 3,
    }) do
      local rendered = compile.rendered(compile.run(text).report)
      assert.matches(":" .. line .. ":%d+: error: [^\n]*E205", rendered)
    end
  end)

  it("outside ASCII stay apart", function()
    local header = header_of('machine door { state "开"; state "关" }')
    assert.matches("DOOR_ST_U5F00", header)
    assert.matches("DOOR_ST_U5173", header)
  end)

  it("are left alone if they only start like a macro", function()
    assert.matches("M_ST_IDLE[^_]", header_of("machine m { state idle }"))
    assert.matches("FLT_ST_IDLE[^_]", header_of("machine flt { state idle }"))
  end)

  it("of the library's functions may be declared with their own types", function()
    assert.is_true(compile.run("machine a { extern sqrtf(x: f32): f32; extern abs(x: i32): i32; state s }").ok)
    assert.is_true(compile.run('include "<math.h>"\nmachine a { extern sqrt(x: f32): f32; state s }').ok)
  end)

  for _, text in ipairs({
    "machine a { state idle\nstate Idle }",
    "\nmachine a_ { state s }",
    "machine a { state s\nextern sqrt(x: f32): f32 }",
    "machine a_b { state s }\nmachine a { enum b { x }; state s { update once machine a_b } }",
  }) do
    it("are refused by check and by build in: " .. text:gsub("\n", " "), function()
      for _, last_pass in ipairs({ "names", "emit" }) do
        local report = compile.run(text, { stop_after = last_pass }).report
        assert.matches("test.hsm:2:%d+: error: [^\n]*E205", compile.rendered(report))
      end
    end)
  end

  it("of files and machines never give two headers one guard", function()
    shell.write(folder .. "/a.hsm", "machine b { state s }")
    shell.write(folder .. "/a_b.hsm", "machine a_b { state s }")
    shell.write(folder .. "/2 é.x.hsm", "machine c { state s }")
    shell.write(
      folder .. "/both.c",
      '#include "one/a.h"\n#include "two/a_b.h"\n#include "two/2 é.x.h"\nb_t b; a_b_t a; c_t c;\n'
    )
    local builds = "$D build a.hsm -o one && $D build a_b.hsm -o two && $D build 2*.hsm -o two"
    shell.must(
      "cd %s && %s && cc -fsyntax-only both.c two/2*.c",
      shell.quote(folder),
      builds:gsub("%$D", function()
        return shell.DETENT
      end)
    )
  end)
end)
