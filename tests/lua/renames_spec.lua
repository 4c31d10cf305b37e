-- `was` in the checker, and what `check --against` lists.

local compare_specs = require("pipeline.comparing")
local compile = require("support.compile")
local list = require("base.list")
local shell = require("support.shell")

local function spec(body)
  return body:find("machine m") and body or "machine m { " .. body .. " }"
end

--- Each diagnostic as "CODE at TEXT: MESSAGE; HELP".
local function brief(report)
  return list.map(report:sorted(), function(item)
    local place = item.span.source.text:sub(item.span.from, item.span.to)
    return ("%s at %s: %s%s"):format(item.code, place, item.message, item.fix and "; " .. item.fix or "")
  end)
end

local function against(old, new)
  local job = { stop_after = "names" }
  return brief(compare_specs(compile.must(spec(old), job), compile.must(spec(new), job)))
end

local TASKS = "hook pay(): result; hook ship(): result; state a { update once tree sequence { %s } }"

describe("'was'", function()
  for _, case in ipairs({
    { "state a was b; state b", "E202 at b: 'b' cannot be an old name, since a state still has it" },
    { "scoped state l { state a was a }; state a", "E202 at a: 'a' cannot be an old name" },
    { "state a was a", "E202 at a: 'a' cannot be an old name" },
    { "state a was c; state b { history h was c; state d }", "E202 at c: 'c' is already an old name of 'a'" },
    { "var x was y, y: u8; state a", "E202 at y: 'y' is already an old name of 'x'" },
    { "event e was f, f; state a", "E202 at f: 'f' cannot be an old name" },
    { "event e(p was q: u8, q: u8); state a", "E202 at q: 'q' cannot be an old name" },
    { "enum k { p was r, q was r }; state a", "E202 at r: 'r' is already an old name of 'p'" },
    { "authority p was q, q; state a", "E202 at q:" },
    { "status p was q; status q; state a", "E202 at q:" },
    { "machine n { state a }\nmachine m was n { state a }", "E202 at n:" },
    { 'state a { "p" was "q": after 1s do {}; "q": after 2s do {} }', 'E202 at "q":' },
    { 'state a { "p" was "after 2s": after 1s do {}; after 2s do {} }', 'E202 at "after 2s":' },
    { "state t() { state x }\nmachine m { state u was v = t(); state v.x }", "E202 at v: 'v.x' cannot be" },
    { TASKS:format('"p": pay(); "p": ship()'), "E202 at \"p\": there is already a leaf labelled 'p'" },
    { TASKS:format('"p": check true'), 'E204 at "p": only a task' },
    { "const c was d: u8 = 1; state a", "E204 at d: 'was' means nothing here" },
    { "hook h(p was q: u8); state a", "E204 at q: 'was' means nothing here" },
    { "state a was " .. ("x, "):rep(64):gsub("()x", "x%1") .. "last", "E107 at last: a state may have at most 64" },
  }) do
    it("is refused in " .. case[1]:sub(1, 70):gsub("\n", " "), function()
      local found = brief(compile.run(spec(case[1]), { stop_after = "names" }).report)
      assert.equal(1, #found, table.concat(found, "\n"))
      assert.equal(case[2], found[1]:sub(1, #case[2]))
    end)
  end

  it("is not reserved", function()
    local text = "enum k { was }; var was was is: k; event was, e was f; state was was were { on was -> was }"
    assert.is_true(compile.run(spec(text)).ok)
  end)
end)

describe("check --against", function()
  -- The older spec, the newer with a gap for `was`, what fills that gap, and what is listed without it.
  for _, case in ipairs({
    { "var coins: u8; state a", "var gold%s: u8; state a", " was coins", "E601 at gold: .*'gold was coins'" },
    { "state a { var n: u8 }", "state b%s { var n: u8 }", " was a", "E602 at b: .*'b was a'" },
    { "output o; state a", "output p%s; state a", " was o", "E602 at p: .*'p was o'" },
    { "output o(p: u8); state a", "output o(q%s: u8); state a", " was p", "E601 at q: .*'q was p'" },
    {
      "machine g { state a }\nmachine m { member x: g }",
      "machine g { state a }\nmachine m { member y%s: g }",
      " was x",
      "E601 at y: .*'y was x'",
    },
    { "event e; state a { defer e }", "event f%s; state a { defer f }", " was e", "E602 at f: .*'f was e'" },
    {
      "event e(p: u8); state a { defer e }",
      "event e(q%s: u8); state a { defer e }",
      " was p",
      "E601 at q: .*'q was p'",
    },
    { "status s for 1s; state a", "status t%s for 1s; state a", " was s", "E601 at t: .*'t was s'" },
    { "authority p, q; state a", "authority r%s, q; state a", " was p", "E602 at r: .*'r was p'" },
    {
      "enum k { p, q }; var v: k; state a",
      "enum k { p, r%s }; var v: k; state a",
      " was q",
      "E602 at r: .*'r was q'",
    },
    {
      "struct s { p: u8, q: u8 }; var v: s[2]; var w: s; state a",
      "struct s { r%s: u16, p: u8 }; var v: s[3]; var w: s; state a",
      " was q",
      "E601 at r: .*the field 'q' of 's'.*'r was q'",
    },
    {
      "enum k { p = 1, q }; struct s { f: k[2] }; event e(v: s); state a { defer e }",
      "enum k { r%s = 7, p }; struct s { f: k[2] }; event e(v: s); state a { defer e }",
      " was q",
      "E602 at r: .*'r was q'",
    },
    { "state a { history h; state b }", "state a { history g%s; state b }", " was h", "E601 at g: .*'g was h'" },
    { "machine m1 { state a }", "machine m2%s { state a }", " was m1", "E602 at m2: .*'m2 was m1'" },
    {
      "state t() { state x }\nmachine m { state u = t() }",
      "state t() { state y%s }\nmachine m { state u = t() }",
      " was x",
      "E602 at y: .*'y was x'",
    },
    {
      "machine g { var p: u8; state a }\nmachine m { state a { update once machine g } }",
      "machine g { var q%s: u8; state a }\nmachine m { state a { update once machine g } }",
      " was p",
      "E601 at q: .*'q was p'",
    },
    {
      "state a { after 1s do {} }",
      "state a { %safter 2s do {} }",
      '"name" was "after 1s": ',
      'E602 at after 2s do {}: .*\'"name" was "after 1s":\'',
    },
    {
      TASKS:format("pay(); wait 1s"),
      TASKS:format("pay(); ship(); %swait 1s"),
      '"name" was "wait after pay": ',
      'E602 at wait 1s: .*\'"name" was "wait after pay":\'',
    },
  }) do
    it("suggests the 'was' that mends " .. case[2]:format(""):gsub("\n", " "), function()
      local found = against(case[1], case[2]:format(""))
      assert.equal(1, #found, table.concat(found, "\n"))
      assert.matches(case[4], found[1])
      assert.same({}, against(case[1], case[2]:format(case[3])))
    end)
  end

  it("follows states into a scope", function()
    local old = "parallel state p { state l { state idle { var n: u8 } }; state r { state r_idle { after 1s do {} } } }"
    local new = "parallel state p { scoped state l { state idle%s { var n: u8 } }\n"
      .. "scoped state r { state idle%s { after 1s do {} } } }"
    assert.equal(2, #against(old, new:format("", "")))
    assert.same({}, against(old, new:format(" was idle", " was r_idle")))
    local scoped = new:gsub("idle%%s", "rest")
    assert.same({}, against(scoped, new:format(" was rest", " was rest")))
  end)

  it("lists a status whose time counts only after 'apply ... for'", function()
    local new = "status %s; state a { enter { apply s for 1s } }"
    assert.matches("E601 .*the time that", against("status s for 1s; state a", new:format("s"))[1])
    assert.same({}, against("status s; state a", new:format("s")))
    assert.same({}, against(new:gsub(" s for", " t for"):format("t"), new:format("s was t")))
  end)

  local GUEST = "machine g { state a }\nmachine m { %s }"
  local PUSH = "event e; state a { on e -> %s b }; state b { on e -> return }"
  for _, case in ipairs({
    { "var v: i32; state a", "var v: f32; state a", "E602 at v: .*exactly a value of f32" },
    { "var v: u8[2][3]; state a", "var v: u8[2][2]; state a", "E601 at v: .*'v%[%]' after the first 2, of 3" },
    { "var v: u8[2]; state a", "var v: u8; state a", "E602 at v: .*from u8%[2%] to u8" },
    { "var v: u8[2]; state a", "var v: ptr[2]; state a", "E601 .*the variable 'v'" },
    {
      "struct s { f: u16 }; var v: s; state a",
      "struct t { f: u8 }; var v: t; state a",
      "E602 at f: .*for 't.f' is exactly a value of u8",
    },
    { "var v: u8; state a", "var v: bool; state a", "E602 at v: .*from u8 to bool" },
    { "enum k { p }; var v: k; state a", "var v: result; state a", "E602 .*holds 'p'" },
    { "var p: u8; var q: u8; state a", "var r was p, q: u8; state a", "E601 at r: .*'p' or 'q'" },
    { "state a { after 1s do {} }", "state a { after 1s -> a }", "E601 .*the row 'after 1s'" },
    { "output o; state a", "state a", "E601 at m: .*the outputs that wait" },
    { GUEST:format("member x: g"), GUEST:format("member x: g; state a"), "E602 .*'running', which is gone" },
    { "state a; state b", "state a; final b", "E602 at b: .*has become final" },
    { "state a", "clock us; state a", "E602 at m: .*counts in ms" },
    { "parallel state p { state a; state b }", "state p { state a; state b }", "E602 .*regions" },
    { "resumable state p { state a; state b }", "resumable state p { state a }; state b", "E602 at b: .*has left it" },
    { "state p { var v: u8; state a; state b }", "state p { var v: u8; state a }; state b", "E601 at b:" },
    { "resumable state p { state a }", "state p { state a }", "E601 at p: .*last left in" },
    { PUSH:format("push"), PUSH:format(""), "E602 at b: .*pushed" },
    { PUSH:format("push"), "limit stack 2; " .. PUSH:format("push"), "E602 at m: .*keep 'limit stack 4'" },
    { "event e; state a { defer e }", "event e; state a", "E602 at m: .*deferred" },
    { GUEST:format("state a"), GUEST:format("state a { state b { update once machine g } }"), "E602 at b: .*start" },
    { GUEST:format("state a"), GUEST:format("state p { update once machine g; state a }"), "E602 at p: .*start" },
  }) do
    it("lists " .. case[2]:gsub("\n", " "), function()
      local found = against(case[1], case[2])
      assert.equal(1, #found, table.concat(found, "\n"))
      assert.matches(case[3], found[1])
    end)
  end

  for _, case in ipairs({
    { "var v: u16; var w: f32; state a", "var n: u8; var w: f64; var v: f32; state b; state p { state a }" },
    { "event e; state a { on e -> a }", "event f; state a { on f -> a }" },
    { "state p { state a }", "state q { state a }" },
    { "const c: u32 = 5; state a { after c do {} }", "const d: u32 = 5; state a { after d do {} }" },
    { "const c: u32 = 5; state a { every c do {} }", "const c: u32 = 9; state a { every c do {} }" },
    { "var v: u32; state a { after v do {} }", "var w was v: u32; state b was a { after w do {} }" },
    { "state a { var v: u8 }; state b { var v: u8 }", "state c was a, b { var v: u8 }" },
    {
      "state t() { state x }\nmachine m { state u = t() }",
      "state t() { state y was x }\nmachine m { state v was u = t() }",
    },
    { GUEST:format("state a"), GUEST:format("state a { state b; state c { update once machine g } }") },
    {
      "machine g { output o; enter { emit o }; state a }\nmachine m { state a { update once machine g; defer g.o } }",
      "machine h was g { output p was o; enter { emit p }; state a }\n"
        .. "machine m { state a { update once machine h; defer h.p } }",
    },
    {
      "machine g { var v: u32; state a }\nmachine m { member x: g; after x.v do {} }",
      "machine g { var w was v: u32; state a }\nmachine m { member y was x: g; after y.w do {} }",
    },
    {
      "event e; var p: str; state a { when p != null do {}; on e -> push b }; state b { on e -> return }",
      "event e; var q was p: str; state a { when q != null do {}; on e -> push b }; state b { on e -> return }",
    },
    { GUEST:format("state a"), GUEST:format("member x: g[9]; member y: g spawned; output o; state a") },
    { TASKS:format("pay(); wait 1s"), TASKS:format("wait 1s; ship(); pay(); wait 2s") },
  }) do
    it("passes " .. case[2]:gsub("\n", " "), function()
      assert.same({}, against(case[1], case[2]))
    end)
  end

  it("exits with 1 for a listed edit or a wrong older spec, and shows no warnings of that", function()
    local folder = shell.scratch()
    finally(function()
      shell.remove(folder)
    end)
    local function check(old, new)
      shell.write(folder .. "/old.hsm", spec(old))
      shell.write(folder .. "/new.hsm", spec(new))
      return shell.run("cd %s && %s check new.hsm --against old.hsm --werror", shell.quote(folder), shell.DETENT)
    end
    assert.same({ 0, "" }, { check("event unused; final a", "final a") })
    assert.equal(1, (check("final a", "final b")))
    local status, output = check("final", "final a")
    assert.equal(1, status)
    assert.matches("^old.hsm:1:", output)
  end)
end)
