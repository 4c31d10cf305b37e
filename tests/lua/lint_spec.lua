local compile = require("support.compile")
local shell = require("support.shell")

local function warnings(text, options)
  local report, names = compile.must(text, { lints = true, stop_after = "check", options = options }).report, {}
  for index, item in ipairs(report:sorted()) do
    names[index] = item.name
  end
  return names
end

local function count(name, items, before)
  local declarations = "event e, f; var n: i32; var u: u8; var x: f32; var b: bool; hook h(): bool\n"
  local found = 0
  for _, each in ipairs(warnings((before or "") .. "\nmachine m {\n" .. declarations .. items .. "\n}")) do
    found = found + (each == name and 1 or 0)
  end
  return found
end

local BELL = "machine bell { var pitch: u8; output rang, broke; state a { every 1s do { emit rang; emit broke } } }"

-- For each warning: how often it is earned, by which items of a machine, after which other declarations.
local CASES = {
  ["unreachable-state"] = {
    { 1, "state a; state z { state y; state w }" },
    { 2, "state a; state y { on e -> z }; state z { on e -> y }" },
    { 1, "state a { on e -> deep }; state p { state first; state deep }" },
    { 1, "state a; state z { on e -> a }; initial z; state y" },
    { 0, "state a { on e -> push z }; state z" },
    { 0, "state a { enter { request z } }; state z" },
    { 0, "utilitarian state p { state y; state z }" },
    { 0, "state a { on e -> randomize p }; state p { state q { state y; state z }; state w }" },
    { 0, "state a { on e -> y }; parallel state p { state l { state y }; state r { state z } }" },
    { 0, "state a { on e -> past }; state p { history past -> z; state y; state z { on e -> y } }" },
    { 0, "state p { history past; state a { on e -> z }; state q { state y; state z } }; on f -> past" },
    { 1, "state a { update once machine guest }", "machine guest { state y; state z }" },
    { 1, "parallel state p { state a = t(); state c = t() }", "state t() { state y; state z }" },
    { 0, 'parallel state p { state a = t(); state c = t() }; on e -> "c.z"', "state t() { state y; state z }" },
  },
  ["dead-end"] = {
    { 1, "member y: stuck", "machine stuck { state a { after 1s -> z }; state z }" },
    { 1, "state a { on e -> z }; state z { on e do { n = 1 } }" },
    { 1, "state p { state a { on e -> z; on f -> done }; state z; final done; finish -> p }" },
    { 0, "state a { on e -> z }; state z; on f -> a" },
    { 0, "state a { on e -> z }; state z { update once job() then complete }", "hook job(): result" },
    { 0, "parallel state p { state l { state a { on e -> y }; state y }; state r { on f -> z } }; final z" },
    { 1, "parallel state p { state l { state a { on e -> y }; state y }; state r { on f do { n = 1 } } }" },
  },
  ["shadowed-row"] = {
    { 0, "state a { on e do { n = 1 } continue; on e -> a }; any { on * continue }" },
    { 1, "state a { on e -> a; on e do { n = 1 } continue }" },
    { 1, "state a { on *; on e }" },
    { 1, "any { on e }; state p { state a { on e if b } }" },
    { 1, "state a { when b -> z; when b -> a }; state z" },
    { 1, "state a { after 1s -> z; after 2s -> a }; state z" },
    { 1, "state a { always -> z; always if b -> z }; state z" },
    { 0, "state a { on e; on e, f; on * }" },
    { 0, "on e; state a { on e }" },
    { 0, "state a { any { on e } }; state z { on e }" },
    { 0, "state a { on e if h(); on e if h() }" },
    { 0, "state a { when b do { n = 1 }; when b -> z }; state z" },
    { 0, "any { when b -> a }; state a { when b -> z }; state z" },
  },
  ["constant-condition"] = {
    { 4, "state a { when 1 > 2; when n != n; when b and not b; on e if true }" },
    { 4, "state a { when u >= 0; when u == 256; when n > 5 and n < 3; when n != 1 or n != 2 }" },
    { 2, "state a { when in(a); when in(z) }; state z" },
    { 1, "state a { enter { if b { n = 1 } else if u < 0 { n = 2 } } }" },
    { 0, "state a { when x != x; when h() and not h(); when u > 0; when n > 3 and n < 5; on e; always -> a }" },
    { 0, "const debug: bool = false; state a { when debug; when not debug; when b and debug }" },
    { 0, "state a = t(true)", "state t(loud: bool) { when loud }" },
    { 3, "action g(k: u8) { if k < 0 {}; for i in 0..3 { if i < 4 {} } }; state a { when min(u, 3) > 3 }" },
    { 1, "state a { when g() }", "function g(): bool { if 1 > 2 { return true }; return false }" },
    { 0, "var v: f32[2]; state a { when v != v; when random(0, 1) == random(0, 1) }" },
  },
  ["always-cycle"] = {
    { 1, "state a { always do { n += 1 } }" },
    { 1, "state p { state a; always -> p }" },
    { 1, "state a { always if b -> z }; state z { always if b -> a }" },
    { 0, "state a { always if b -> z }; state z { always if not b -> a }" },
    { 1, "function g(): bool { return b }; state a { always if g() -> z }; state z { always if g() -> a }" },
    { 0, "function g(): bool { return in(a) }; state a { always if g() -> z }; state z { always if g() -> a }" },
    { 0, "state a { always if n < 3 do { n += 1 } -> a }" },
    { 0, "state a { always if n > 3 -> z; always do { n += 1 } -> a }; state z" },
  },
  ["loop-overrun"] = {
    { 1, "var a: u8[4]; state s { enter { for i in 0..len(a) { a[i] = 1 } } }" },
    { 1, "var a: u8[4]; function g(): u8 { for i in u..9 { if a[i] == 0 { return i } }; return 0 }; state s" },
    { 1, "member y: bell[2]; enter { for i in 0..2 { u = y[i].pitch } }", BELL },
    { 0, "var a: u8[4]; state s { enter { for i in 0..len(a) - 1 { a[i] = 1 } } }" },
    { 0, "var a: u8[4]; state s { enter { for i in 1..4 { a[i - 1] = 1 } } }" },
    { 0, "var a: u8[4]; state s { enter { for i in 0..u { a[i] = 1 }; for i in 5..4 { a[i] = 1 } } }" },
    { 0, "var a: u8[4]; state s { enter { for i in 0..7 { if i < 4 { a[i] = 1 } } } }" },
    { 0, "var a: u8[4]; state s { enter { for i in 0..7 { u = i < 4 ? a[i] : 0 } } }" },
    { 0, "var a: u8[4]; state s { enter { for i in 0..7 { b = i < 4 and a[i] == 0 } } }" },
  },
  ["unused-output"] = {
    { 1, "output o; state a" },
    { 0, "output o; action g() { emit o }; state a" },
    { 2, "member y: bell; member z: bell[2]; on y.rang", BELL },
    { 0, "member y: bell; on y.rang; defer y.broke", BELL },
    { 0, "member y: bell; on *", BELL },
    { 1, "state a { update once machine bell }; state z { update once machine bell; on bell.rang }", BELL },
  },
  ["unused-event"] = {
    { 0, "member y: bell[2] spawned; on e, f", BELL },
    { 1, "state a { on e do { raise f } }" },
    { 0, "action g() { raise f }; state a { on e do { g() }; on f }" },
    { 0, "state a { on * }" },
    { 0, "state a { defer e; update once machine guest }", "machine guest { event f; state z { on f } }" },
  },
  ["unused-variable"] = {
    { 0, "member y: bell(pitch = 3); when b and u > n and x > 0", BELL },
    { 0, "member y: bell spawned; when b and u > n and x > 0 do { spawn y(pitch = u) }", BELL },
    { 1, "member y: bell; when b and u > n and x > 0", BELL },
    { 1, "state a { var spare: i32; when b and u > 1 do { n = 1; x = 2 } }" },
    { 0, "state a { when false and b and u > n and x > 0 }" },
    { 0, "var p: ptr; state a { var k: u8; when c() and b and u > n and x > 0 do { k = 1 } }", "const hook c(): bool" },
    {
      1,
      "state a { when b and u > n and x > 0; update once machine g }",
      "machine g { const hook c(): bool; state s { var p: ptr; when c() } }",
    },
    { 0, "state a { var p: ptr; when h() and b and u > n and x > 0 }" },
    { 0, "var v: u8[2]; action g() { v[u] = 1; n = 1; x = 1; b = true }; state a" },
    { 1, "state a { when b and u > n and x > 0 }", "machine g { state s { var v: u8[2]; enter { v[0] += 1 } } }" },
    { 3, "state a { when b and u > n and x > 0 do { var i: u8; var j: u8; j += 1; var v: u8[2]; v[0] = 1 } }" },
    { 0, "action g(k: u8) { var v: u8[2]; v[v[0]] = 1; for i in 0..1 { b = u > n and x > 0 } }; state a" },
    { 0, "action g() { var v: u8[2]; var k: bool; b = false and k; n = len(v) + u; x = 1 }; state a" },
    {
      0,
      "action g(q: ptr s) { var p: ptr s = q; p.v[random(0, 1)] += u; b = n > x }; state a",
      "struct s { v: u8[2] }",
    },
  },
  ["unused-status"] = {
    { 1, "status s; status t blocks e; status v; state a { when v }" },
    { 0, "status s; action g() { apply s }; state a" },
  },
  ["unused-hook"] = {
    { 1, "state a { when h() }", "hook spare()" },
    { 0, "state a { when h() do { used() } }", "hook used()" },
    { 3, "action g() {}; function k(): u8 { return 1 }; state a { when h() }", "function j(): u8 { return 1 }" },
    { 0, "action g() { b = h() and j() }; state a { enter { g() } }", "function j(): bool { return true }" },
    { 2, "action g() { if h() { return; n = 1; n = 2 } else { return }; n = 3 }; state a { enter { g() } }" },
    { 0, "action g() { if h() { return }; for i in 1..u { return }; n = 3 }; state a { enter { g() } }" },
  },
  ["reenters-every-tick"] = {
    { 1, "state a { when b -> a }" },
    { 0, "state a { when b do { b = false } -> a; when elapsed > 1s -> a; when h() -> a }" },
    { 0, "when b -> z; state a; state z { enter { b = false } }" },
    { 0, "when b and not in(z) -> z; when n > 0 -> done; state a; state z; final done" },
    { 2, "var v: u8[2]; function g(): bool { return b }; state a { when g() -> a; when v[0] > 0 do { n = 1 } -> a }" },
    { 0, "var v: u8[2]; state a { when v[0] > 0 do { v[u] = 0 } -> a; when random(0, 9) == 0 -> a }" },
    {
      0,
      "action g() { b = false }; action k() { g() }; function j(): bool { return b }\n"
        .. "state a { when j() do { k() } -> a }",
    },
    {
      0,
      "action g() { raise e }; function k(): bool { return h() }; state a { when b do { g() } -> a; when k() -> a }",
    },
    { 0, "function late(): bool { return elapsed > 1s }; state a { when late() -> a }" },
    {
      0,
      "var p: ptr s; var q: ptr s; state a { when p.ready do { q.ready = false } -> a }",
      "struct s { ready: bool }",
    },
    { 0, "state a { var k: i32; update { k += 1 }; when k > 3 -> a }" },
  },
  ["return-without-push"] = {
    { 1, "state a { on e -> push z; on f -> return }; state z" },
    { 0, "state a { on e -> push y }; state p { state y { on e -> z }; state z { on e -> return } }; on f -> return" },
  },
  ["missing-discard"] = {
    { 1, "state p { exit { n = 1 }; state a { on e -> push z } }; state z { on e -> z }" },
    { 1, "any { on e -> push z; on f -> a }; state a { exit { n = 1 } }; state z" },
    { 0, "state a { exit { n = 1 }; discard {}; on e -> push z }; state z { on e -> a }" },
    { 0, "state a { exit { n = 1 }; on e -> push p }; state p { state y { on e -> z }; state z { on e -> return } }" },
    { 0, "state p { exit { n = 1 }; state a { on e -> push z }; state z { on e -> a } }" },
  },
  ["fraction-cut-off"] = { { 1, "state a { enter { n *= 1.5; n = i32(n * 1.5); x = n * 1.5 } }" } },
  ["computed-in-f64"] = {
    { 5, "state a { enter { x *= n; x = n * 1.5; x = f32(x + n); x = b ? n : x; x *= b ? 0.1 : 0.2 } }" },
    { 3, "state a { var y: f32 = x * n; utility x / n; when g(x * n) }", "extern g(y: f32): bool" },
    { 3, "function g(k: i32): f32 { return x * k }; state a { enter { x = max(x, n); x = seconds(1s + u) * n } }" },
    { 0, "state a { enter { x = clamp(x, 0, 1.5); x = abs(x) * u; x = seconds(elapsed) } }" },
    { 0, "state a { enter { x = n; x *= u; x *= f32(n); x = x * 0.1 + 2; x = b ? 0.1 : 0.2; b = x > n } }" },
    { 0, "var d: f64; state a { enter { d = x * n; x = f32(d * n); x = f32(x * f64(n)); n = i32(x * n) } }" },
    { 0, "state a { enter { x = f32(x * TAU) } }", "const TAU: f64 = 6.283185307179586" },
  },
}

for name, cases in pairs(CASES) do
  describe(name, function()
    for _, case in ipairs(cases) do
      it(("is reported %d times in: %s"):format(case[1], case[2]), function()
        assert.equal(case[1], count(name, case[2], case[3]))
      end)
    end
  end)
end

describe("a comment", function()
  it("allows a warning on its line, on the next item, or in a whole state or machine, and no further", function()
    local name = "constant-condition"
    local allow = "// detent: allow(dead-end, constant-condition)\n"
    assert.equal(1, count(name, "state a {\nwhen u < 0 " .. allow .. "when u < 0\n}"))
    assert.equal(1, count(name, "state a {\n" .. allow .. "// why\nwhen u < 0\nwhen u < 0\n}"))
    assert.equal(1, count(name, allow .. "state a {\nwhen u < 0\nwhen u < 0\n}\nstate z { when u < 0 }"))
    assert.equal(0, count(name, "state a {\nwhen u < 0\n}", allow))
    assert.equal(0, count(name, allow .. "state a = t()", "state t() { when u < 0 }"))
    assert.equal(0, count("constant-wraps", "state a { enter { u = 256 } } /* detent: allow(W001) */"))
  end)

  it("is reported if it names no warning", function()
    assert.equal(2, count("unknown-warning", "// detent: allow(syntax)\n// detent: allow\nstate a"))
  end)
end)

describe("the command line", function()
  local folder
  setup(function()
    folder = shell.scratch()
    shell.write(folder .. "/a.hsm", "machine m { var u: u8; state a { on * do { u = 256 } -> z }; final z; final y }")
    shell.write(folder .. "/f.hsm", "machine m { var x: f32; var n: i32; state a { update { x *= n } } }")
    shell.write(folder .. "/p.hsm", "machine m { extern f(): bool; state a { when f() -> z }; final z }")
    shell.write(folder .. "/u.hsm", "machine m { extern f(): bool; when f() do {}; state a { update { f() } } }")
    shell.write(folder .. "/a.run", "expect active a\n")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  for call, expected in pairs({
    ["check a.hsm"] = "0 warning:W001 warning:W004",
    ["check a.hsm --requests"] = "0 warning:W001",
    ["check a.hsm --allow constant-wraps --deny W004"] = "1 error:W004",
    ["check a.hsm --deny warnings --allow unreachable-state"] = "1 error:W001",
    ["check a.hsm --allow warnings"] = "0",
    ["check a.hsm --werror"] = "1 error:W001 error:W004",
    ["build a.hsm -o out -Werror; test -e out"] = "1 error:W001 error:W004",
    ["check a.hsm --deny dead-ends"] = "2",
    ["check f.hsm --werror"] = "0 warning:W018",
    ["check f.hsm --deny computed-in-f64"] = "1 error:W018",
    ["check f.hsm --allow warnings"] = "0",
    ["check p.hsm --werror"] = "0",
    ["build p.hsm -o p --report --werror"] = "0 warning:W019",
    ["build p.hsm -o p --report 2>&- | grep -q '^never sleeps: .* polls f$'"] = "0",
    ["check p.hsm --deny never-sleeps"] = "1 error:W019",
    ["check u.hsm --deny never-sleeps"] = "0",
    ["run a.hsm a.run"] = "0 warning:W001",
  }) do
    it(("gives %s for: %s"):format(expected, call), function()
      local status, output = shell.run("cd %s; %s %s", shell.quote(folder), shell.DETENT, call)
      local seen = { status }
      for severity, code in output:gmatch("%d: (%a+): [^\n]*%[(W%d+)") do
        seen[#seen + 1] = severity .. ":" .. code
      end
      assert.equal(expected, table.concat(seen, " "))
    end)
  end
end)

describe("the examples", function()
  for path in shell.must("ls specs/*/*.hsm"):gmatch("[^\n]+") do
    it("are free of warnings: " .. path, function()
      assert.equal("", shell.must("%s check %s", shell.DETENT, path))
    end)
  end
end)
