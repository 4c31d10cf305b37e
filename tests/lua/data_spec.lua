-- Arrays, structs, C's own types, actions and functions: their errors, and the C that they become.

local compile = require("support.compile")
local shell = require("support.shell")

local function machine(items)
  return "struct vec { x: f32, y: f32 }\nenum kind { ping = 1, data }\n"
    .. "machine m { event e(i: u8); var n: i32; var a: u8[4]; var v: vec; var p: ptr vec; hook h(): u8\n"
    .. items
    .. "\nstate s\n}"
end

local function doing(statements)
  return "on e do { " .. statements .. " }"
end

-- The items of a machine, the one error that they earn, and a part of its message and fix.
local MISTAKES = {
  { "action f() { f() }", "cycle", "call itself.*'for' loop" },
  { "function f(): i32 { return g() }; function g(): i32 { return f() }", "cycle", "call itself" },
  { doing("a[4] = 1"), "out-of-range", "no element 4.*from 0 to 3" },
  { doing("n = a[-1]"), "out-of-range", "no element %-1" },
  { "function f(): i32 { n = 1; return n }", "function-acts", "assign 'n'.*'action'" },
  { "function f(): i32 { a[0] = 1; return n }", "function-acts", "assign 'a%[0%]'" },
  { "function f(q: ptr vec): i32 { q.x = 1; return n }", "function-acts", "assign 'q.x'" },
  { "function f(): i32 { raise e; return n }", "function-acts", "'raise'" },
  { "action g() {}; function f(): i32 { g(); return n }", "function-acts", "call the action 'g'" },
  { "function f(): i32 { return random(1, 6) }", "function-acts", "random.*pass it in" },
  { "function f(): i32 { for i in 0..3 { return i } }", "missing-return", "without an answer" },
  { "function f(): i32 { return }", "missing-return", "answers i32" },
  { "function f() {}", "syntax", "'action'" },
  { "action f(): i32 {}", "syntax", "'function'" },
  { "action f() { return 1 }", "type-mismatch", "answers nothing" },
  { "action f() {}; on e if f()", "type-mismatch", "found nothing" },
  { "action f() { n = i32(dt) }; " .. doing("f()"), "misplaced", "'f' reads 'dt'" },
  { "function f(): u8 { return h() }; invariant f() > 0", "misplaced", "cannot call 'h'" },
  { "invariant random(1, 2) > 0", "misplaced", "cannot call 'random'" },
  { doing("return"), "misplaced", "only an action or a function" },
  { "struct t { inner: t }", "cycle", "hold itself.*ptr t" },
  { "struct t { us: u[2] }; struct u { one: t }", "cycle", "hold itself" },
  { "struct t { x: u8, x: u8 }", "duplicate", "a field named 'x'" },
  { "struct t { x: u8 = 1 }", "syntax", "starts at zero" },
  { "enum t { x = 1, y = 0, z }", "duplicate", "'x' and 'z' are both 1.*number of its own" },
  { "enum t { x = -1, y = 0x80000000 }", "out-of-range", "all fit" },
  { "enum t { x = n }", "not-constant", "a member's number" },
  { "var k: kind = ping", "unknown-name", "did you mean 'kind.ping'" },
  { doing("n = i32(kind(3))"), "out-of-range", "no member of 'kind' is 3" },
  { "var b: u8[0]", "out-of-range", "at least one" },
  { "var b: u8[n]", "not-constant", "length" },
  { "var b[2]: u8", "syntax", "name: u8%[16%]" },
  { doing("a = {1, 2}"), "syntax", "%[1, 2%]" },
  { doing("while n < 3 { n += 1 }"), "syntax", "only loop is 'for" },
  { doing("for i in 0..3 { break }"), "syntax", "all its turns.*'return'" },
  { "param q: u8 = 1 in 0..5", "syntax", "range comes first" },
  { "var b: u8[]", "syntax", "fixed length" },
  { "var b: u8[2] = [1, 2, 3]", "argument-count", "no room for 3" },
  { "var b: u8[2] = [256]", "out-of-range", "256" },
  { "var b: ptr frame", "unknown-name", "unknown struct 'frame'.*extern struct" },
  { "event f(b: u8[2])", "type-mismatch", "cannot be an array.*in a struct" },
  { "hook g(): u8[2]", "type-mismatch", "cannot be an array" },
  { "var b: u8[5]; " .. doing("a = b"), "type-mismatch", "expected u8%[4%], found u8%[5%]" },
  { doing("n = [1]"), "type-mismatch", "found an array" },
  { doing("n = n[0]"), "type-mismatch", "not an array" },
  { doing("n = a[v.x]"), "type-mismatch", "an index is an integer" },
  { doing("n = a.len"), "type-mismatch", "len%(a%)" },
  { doing("v.z = 1"), "unknown-name", "field of 'vec'" },
  { doing("v = vec(1)"), "argument-count", "2 fields.*name them" },
  { doing("v = vec(1, y = 2)"), "syntax", "all of these fields, or none" },
  { doing("v = vec(x = 1, x = 2)"), "duplicate", "'x'" },
  { doing("v += v"), "bad-operands", "vec and vec" },
  { doing("n = abs(n = 1)"), "other-notation", "only where a struct" },
  { doing("for k in 0..3 { k = 1 }"), "not-assignable", "loop's variable" },
  { doing("for k in 0.0..3 {}"), "type-mismatch", "integers" },
  { doing("for (int k = 0; k < 3; k += 1) {}"), "other-notation", "for i in" },
  { doing("var k: u8; if true { var k: u8 }"), "duplicate", "'k'" },
  { doing("if true { var k: u8 }; n = k"), "unknown-name", "'k'" },
  { "action f(b: u8[4]) { b[0] = 1 }", "not-assignable", "parameter" },
  { "const c: u8[2] = [1]; " .. doing("c[i] = 1"), "not-assignable", "constant" },
  { 'extern struct t "const struct t" { x: u8 }; var q: ptr t; ' .. doing("q.x = 1"), "not-assignable", "const" },
  { "extern struct t { x: u8 }", "syntax", "C type in quotes" },
  { "extern const K: u8", "syntax", "give the value" },
  { 'extern const K: str = "a"', "type-mismatch", "a number, a bool" },
  { doing("n = clamp(n, 3, 1)"), "bad-range", "nothing from 3 to 1" },
  { doing("n = min(n, true)"), "bad-operands", "bool" },
  { doing("n = i32(random(0, u64(n)))"), "bad-operands", "2%^32" },
  { doing("a[0] = min(n, 3)"), "needs-cast", "'n' is i32" },
  { "on e [n > 0] -> s", "other-notation", "'if CONDITION'" },
}

describe("a mistake with data", function()
  for _, case in ipairs(MISTAKES) do
    it(("is %s in: %s"):format(case[2], case[1]), function()
      local report = compile.run(machine(case[1]), { stop_after = "check" }).report
      assert.equal(1, #report.items, compile.rendered(report))
      assert.equal(case[2], report.items[1].name)
      assert.matches(case[3], report.items[1].message .. " " .. (report.items[1].fix or ""))
    end)
  end
end)

describe("the new words", function()
  it("are still names", function()
    compile.must(
      [[
      extern min(a: i32): i32
      extern const(x: u8)
      hook random(): u8
      enum struct { function, action }
      machine m {
        var len: u8[2]; var var: u8; var for: u8; var seconds: u8; var q: ptr readable owner
        authority owner
        event function, action
        state action { on function do { var = len(len); for = random(); seconds = u8(min(for)) } }
      }]],
      { stop_after = "check" }
    )
  end)
end)

-- A row, and how many tests of an index, a pointer or a cast are left in it.
local TESTS = {
  { doing("a[i] = 1"), 1 },
  { doing("a[i] += a[i]"), 1 },
  { doing("a[i % 4] = a[i & 3] + a[i >> 6] + a[min(i, 3)] + a[clamp(n, 0, 3)] + a[random(0, 3)]"), 0 },
  { doing("a[n % 4] = 1"), 1 },
  { doing("for k in 0..len(a) - 1 { a[k] = 0 }"), 0 },
  { doing("for k in 0..len(a) { a[k] = 0 }"), 1 },
  { doing("if i <= len(a) { for k in 0..i - 1 { a[k] = 0 } }"), 0 },
  { doing("var k: u8 = (i + 1) % 4; a[k] = 1"), 0 },
  { doing("var k: u8 = 0; for turn in 0..9 { a[k] = 1; k += 1 }"), 1 },
  { "on e if i < 4 and a[i] > 0 do { a[i] = 0 } -> s", 0 },
  { "on e if i < 4 or a[i] > 0", 1 },
  { "on e if i >= 4 -> s; " .. doing("a[i] = 0"), 0 },
  { "on e if n >= 0 and n < 4 do { a[n] = 0 }", 0 },
  { "on e if n >= 0 and n < 4 do { h(); a[n] = 0 }", 1 },
  { "on e if n >= 0 and n < 4 do { n += 1; a[n] = 0 }", 1 },
  { "state t { exit { n = 9 }; on e if n >= 0 and n < 4 do { a[n] = 0 } -> s }", 1 },
  { "on e if i == 1 or i == 2 do { n = i32(kind(i)) }", 0 },
  { "on e if i < 3 do { n = i32(kind(i)) }", 1 },
  { doing("p.x = p.y"), 1 },
  { "on e if p != null do { p.x = p.y }", 0 },
  { "action f(k: u8) { a[k] = 1 }; " .. doing("f(3); f(i & 1)"), 0 },
  { "action f(k: u8) { a[k] = 1 }; " .. doing("f(3); f(i)"), 1 },
  { "action f(k: u8) { if k > 3 { return }; a[k] = 1 }; " .. doing("f(i)"), 0 },
}

describe("the C", function()
  local function source_of(items)
    return compile.must(machine(items), { options = { parts = {} } }).output.source
  end

  for _, case in ipairs(TESTS) do
    it(("has %d tests in: %s"):format(case[2], case[1]), function()
      local source, count = source_of(case[1]), 0
      for _, fault in ipairs({ "INDEX", "NULL", "CAST" }) do
        count = count + select(2, source:gsub("DETENT_FAULT_" .. fault, ""))
      end
      assert.equal(case[2], count, source)
    end)
  end

  it("is what one would write", function()
    local source =
      source_of("action fill(b: u8) { for k in 0..3 { a[k] = b } }; " .. doing("fill(i); fill(0); p.x = 1"))
    assert.matches("static void m_fill(m_t *m, uint8_t b) {\n  for (uint8_t k = 0; k <= 3; k++) {\n", source, 1, true)
    assert.matches("m->vars.a[k] = b;", source, 1, true)
    assert.matches("m->vars.p->x = 1.0F;", source, 1, true)
  end)
end)

describe("C's own types", function()
  local HEADER = [[
    #include <stdint.h>
    #define START 0x7E
    #define GAIN 0.1f
    typedef enum { PING = 1, DATA } message_kind;
    typedef struct { float x, y, hidden; } Vector;
    struct frame { message_kind kind; int count; volatile uint8_t len; uint8_t data[4]; uint8_t *rest; Vector at; };
    static inline float length(Vector v) { return v.x + v.y; }
  ]]
  local SPEC = [[
    include "wire.h"
    extern const START: u8 = 0x7E
    extern const GAIN: f32 = 0.1
    enum kind { ping = 1, data }
    extern struct vec "Vector" { x: f32, y: f32 }
    extern struct frame "struct frame" { kind: kind, count: i32, len: u8, data: u8[4], rest: ptr, at: vec }
    extern length(v: vec): f32
    machine m {
      var rx: ptr frame
      var last: frame = frame(kind = kind.data)
      var far: f32
      event byte(b: u8)
      state idle { on byte if b == START do { rx.kind = kind.data; rx.at = vec(1.0, GAIN) } -> reading }
      state reading {
        on byte do { rx.data[rx.len] = b; rx.len += 1; last.data = rx.data; far = length(rx.at) }
        when rx.len == 2 and rx.kind == last.kind -> idle
      }
    }
  ]]
  local folder
  setup(function()
    folder = shell.scratch()
  end)
  teardown(function()
    shell.remove(folder)
  end)

  local function build(header, compiler, rest)
    shell.write(folder .. "/wire.h", header .. "\n")
    shell.must("cd %s && %s build %s -o out", folder, shell.DETENT, shell.write(folder .. "/m.hsm", SPEC))
    return shell.run("cd %s && %s %s -I. -Iout out/m.c %s", folder, compiler, shell.STRICT, rest)
  end

  for _, compiler in ipairs({ "gcc", "clang", "gcc -DDETENT_PLAIN_C" }) do
    it("are read and written in place, and let the machine sleep, with " .. compiler, function()
      shell.write(
        folder .. "/main.c",
        [[
        #include <stdio.h>
        #include "m.h"
        int main(void) {
          struct frame f = {.count = 7};
          m_t m;
          m_init(&m), m.vars.rx = &f, m_start(&m);
          m_send_byte(&m, START), m_send_byte(&m, 5);
          printf("%d %d %d %d %.1f", f.kind == DATA, f.count, f.data[0], m.vars.last.data[0], (double)m.vars.far);
          printf(" %d", m_next_deadline(&m) == DETENT_NEVER);
          f.len = 2;
          printf(" %u", (unsigned)m_next_deadline(&m));
          m.vars.rx = NULL;
          printf(" %u", (unsigned)m_next_deadline(&m));
          m_tick(&m, 0);
          printf(" %d\n", m_fault_code(&m) == DETENT_FAULT_NULL);
        }
]]
      )
      assert.same({ 0, "1 7 5 5 1.1 1 0 0 1\n" }, { build(HEADER, compiler, "main.c && ./a.out") })
    end)
  end

  for _, change in ipairs({
    { "0x7E", "0x7F", "START is 126" },
    { "0x7E", "0x17E", "START is 126" },
    { "0%.1f", "0.2f", "GAIN is 0.1" },
    { "int count", "unsigned count", "frame.count is i32" },
    { "int count", "float count", "frame.count is i32" },
    { "uint8_t len", "uint16_t len", "frame.len is u8" },
    { "data%[4%]", "data[3]", "frame.data is u8[4]" },
    { "uint8_t %*rest", "uint64_t rest", "frame.rest is ptr" },
  }) do
    it("do not compile if the header says " .. change[2], function()
      local status, output = build(HEADER:gsub(change[1], change[2]), "cc", "-fsyntax-only")
      assert.not_equal(0, status)
      assert.matches("the spec says that " .. change[3], output, 1, true)
    end)
  end
end)

describe("a struct", function()
  it("is one C type for a host and its guests, and for two specs that import it", function()
    local folder = shell.scratch()
    shell.write(folder .. "/geometry.hsm", "struct vec { x: i32, y: i32 }")
    shell.write(folder .. "/a.hsm", 'import "geometry"\nmachine a { var at: vec = vec(1, 2); state s }')
    shell.write(
      folder .. "/b.hsm",
      [[
      import "geometry"
      struct box { corners: vec[2] }
      machine guest { var all: box; event put(b: box); state s { on put if b != all -> done }; final done }
      machine b {
        var all: box
        event at(v: vec), put(b: box)
        state s { update once machine guest(all = all); on at do { raise put(box([v, v])) }; finish -> done }
        final done
      }]]
    )
    shell.write(
      folder .. "/main.c",
      [[
      #include "a.h"
      #include "b.h"
      int main(void) {
        a_t a;
        b_t b;
        a_init(&a), b_init(&b), b_start(&b), b_send_at(&b, a.vars.at), b_tick(&b, 1);
        return b_result(&b) == DETENT_SUCCESS ? 0 : 1;
      }
    ]]
    )
    shell.must("cd %s && for spec in a b; do %s build $spec.hsm -o out --allow warnings; done", folder, shell.DETENT)
    assert.same({ 0, "" }, { shell.run("cd %s && cc %s -Iout out/*.c main.c && ./a.out", folder, shell.STRICT) })
    shell.remove(folder)
  end)
end)
