-- Each kind of verdict, through the command line and SPIN.

local commands = dofile("tests/verify/commands.lua")
local shell = require("support.shell")

local detent, verify, fails = commands.detent, commands.verify, commands.fails
local folder

--- Runs one search of a spec, with some variables approximated, and answers how it ends.
local function search(spec, approximated, deferred)
  local machine = require("support.compile").must(spec, { stop_after = "check" }).program.main
  local precision = { approximated = {}, budget = require("verify.strategy").EXACT.budget }
  for _, name in ipairs(approximated) do
    precision.approximated["variable " .. name] = true
  end
  local internal = {}
  for _, event in ipairs(machine.events) do
    internal[event] = event.name:find("^own_") ~= nil
  end
  local translation = require("verify").translate(machine, { internal = internal }, precision)
  local attempt = { translation = translation, precision = precision, time = "exact", deferred = deferred }
  local result = require("cli.support.spin").new(256, function() end):search(attempt, function()
    return 600
  end)
  require("cli.support.system").clean_up()
  return result.outcome
end

describe("detent verify", function()
  before_each(function()
    folder = commands.open()
  end)
  after_each(commands.close)

  it("follows short timers side by side, whose clocks a minimal build would narrow", function()
    local spec = [[parallel machine m { invariant not (in(second) and in(waiting))
      state a { state first { after %dms -> second }; state second }
      state b { state waiting { after 20ms -> done }; state done } }]]
    verify(spec:format(30), "--allow warnings", 0, "proved")
    fails(spec:format(10), "")
  end)

  it("follows the time that is carried over", function()
    local spec = [[parallel machine m { clock ms %s
      state a { state first { after 10ms -> second }; state second { invariant not in(late) or elapsed >= 20 } }
      state b { state early { after 30ms -> late }; state late } }]]
    verify(spec:format("carry"), "--allow warnings", 0, "proved")
    fails(spec:format(""), "")
    local held = [[machine m { clock ms carry; host var go: bool; var is_first: bool = true
      state a { after 10ms if go -> b }
      state b { enter { is_first = elapsed != 7 }; invariant is_first } }]]
    assert.matches("\ntick 17ms\n", fails(held, ""))
  end)

  it("compares the length of a tick exactly", function()
    local spec =
      "machine m { state a { when dt > 40ms -> c; after 30ms if dt > %s -> b }; state b { invariant false }; state c }"
    verify(spec:format("40ms"), "--allow warnings", 0, "proved")
    assert.matches("\ntick 40ms\n", fails(spec:format("39ms"), ""))
  end)

  it("tells a status with a time from one without", function()
    local spec = "machine m { status s; state a { enter { apply s %s }; after 10ms -> b }; state b { invariant %s } }"
    verify(spec:format("for 10ms", "not s"), "--allow warnings", 0, "proved")
    verify(spec:format("for 10ms; apply s", "s"), "--allow warnings", 0, "proved")
    fails(spec:format("for 11ms", "not s"), "")
  end)

  it("finds the one tick in an hour that breaks an invariant", function()
    local script = fails(
      [[parallel machine m { clock us; event go
        state a { state idle { on go -> armed }; state armed { after 3600s -> done }; state done }
        state b { state early { after 7us -> late }
          state late { invariant not (in(done) and elapsed == 3599999993) } } }]],
      ""
    )
    assert.matches("\ntick 3599999993us\n", script)
  end)

  it("proves what holds only by timing, and warns of the states that no run uses", function()
    local spec = [[machine m { var n: u8; event go
      state a { invariant n <= 10; every 100ms do { n += 1 }; after 1s -> b; when n > 10 -> never }
      state b { on go if n > 10 -> c }
      state never { on go -> a }
      state c { on go -> a } // detent: allow(unreachable-state)
    }]]
    local output = verify(spec, "--deny dead-end", 1, "warning: no run enters 'never'", "error: no run leaves 'b'")
    assert.is_nil(output:find("'c'"))
  end)

  it("assumes nothing of hooks that cannot act", function()
    local spec = "machine m { event go; %s beep(); state a { on go do { beep() } } }"
    verify(spec:format("hook"), "", 0, "hooks only answer")
    assert.is_nil(verify(spec:format("const hook"), "", 0, "proved"):find("hooks"))
  end)

  it("replays stubs, arguments, the host's writes and the lots of a hosted machine", function()
    local script = fails(
      [[machine guest { var k: u8; event go; invariant k < 2
        random state r { state x { on go -> r }; state y { utility 0.01; on go do { k += 1 } -> r } } }
      machine m { var gate: i64; status s; event go, key(x: f32); hook t(): result; hook v(): u8
        state a { update once t(); finish failure if v() * 2 == 154 and s -> b }
        state b { on key if x > 0.5 and x < 0.6 and gate == 5000000000 -> c }
        state c { update once machine guest } }]],
      "--host gate,s",
      "of the hosted machine 'guest'"
    )
    for line in ("stub t = failure,stub v = 77,apply s,set gate = 5000000000,key(0.55,seed "):gmatch("[^,]+") do
      assert.matches(line, script, 1, true)
    end
  end)

  for cause, rows in pairs({
    ["too many events are waiting"] = "state a { on go do { raise go after 1s } }",
    ["divided by zero, in 9 / (x - 77)"] = "var q: i32; event d(x: i32); state a { on d do { q = 9 / (x - 77) } }",
    ["kept causing each other"] = "hook f(): bool; state a { always if f() -> b }; state b { always -> a }",
    ["a return found nothing"] = "state a { on go -> push b; after 1s -> b }; state b { on go -> return }",
  }) do
    it("finds the fault: " .. cause, function()
      assert.matches("expect result running\n$", fails("machine m { event go; " .. rows .. " }", "", cause, "[E504]"))
    end)
  end

  it("proves a wide input by loosening it, and says so", function()
    verify(
      [[machine m { var best: i32; var n: u32; var last: i32; event score(x: i32), count
        invariant n <= 1000000 and best >= last
        state a { on score do { last = x * 3; if last > best { best = last } }
          on count if n < 1000000 and last > 0 do { n += 1 } } }]],
      "",
      0,
      "approximated: whatever is computed from"
    )
  end)

  it("follows what the host cannot write itself, and what it applies before the start", function()
    local script = fails(
      [[machine m { host var x: f32; host var y: f32 in {0.0}; host status s; var zero: f32; var early: bool
        event go, far(f: f32)
        enter { early = s }
        state a { on far if early and f < -3.4028234e38 do { x = zero / zero; y = -y } -> b }
        state b { on go if not (x < 1.0 or x >= 1.0) and 1.0 / y < 0.0 -> c }
        state c { invariant false } }]],
      ""
    )
    assert.matches("\ninit\napply s\nstart\n", script)
  end)

  it("proves a machine with many deferred events, and one that clamps what it computes", function()
    verify(
      [[machine guest { host var k: u8; event unread(x: u8); state a { defer unread } }
      machine m { var hp: i32 = 100; var held: u32; event a, b, c, hit(d: i32)
        invariant hp >= 0 and hp <= 100 and held <= 500
        state idle { on a, b, c -> busy; on hit if d > 0 do { hp -= d; if hp < 0 { hp = 0 } } }
        state busy { defer a, b, c; update once machine guest; when elapsed <= 500 do { held = elapsed } -> idle } }]],
      "",
      0,
      "deferred events may come back in any order",
      "does not reach into a hosted machine, for guest.k"
    )
  end)

  for _, deferred in ipairs({ "unordered", "pooled" }) do
    it(("keeps every order of deferred events when they are %s"):format(deferred), function()
      local spec = [[machine m { var seen: u32; var n: u8; event own_a, own_b(x: u8), put(which: u8), go
        limit queue 7; invariant seen != 332131
        state waiting { defer own_a, own_b; on go -> taking
          on put if n < 6 and which >= 1 and which <= 3 do { n += 1
            if which == 1 { raise own_a } else { raise own_b(which) } } }
        state taking { on own_a do { seen = seen * 10 + 1 }; on own_b do { seen = seen * 10 + x } } }]]
      assert.equal("failure", search(spec, {}, deferred))
    end)
  end

  it("learns of a deferred event that can come only after others were recalled", function()
    local spec = [[machine m { var is_late: bool; event a, own_b, go
      state first { defer a; on go -> second }
      state second { on a do { is_late = true }; on go if is_late do { raise own_b } -> third }
      state third { defer own_b; on go -> last }
      state last { on own_b -> bad }
      state bad { invariant %s } }]]
    assert.equal("failure", search(spec:format("false"), {}, "pooled"))
    assert.equal("complete", search(spec:format("is_late"), {}, "pooled"))
  end)

  it("proves a vending machine that defers coins, and finds the raised event that has no room", function()
    local spec = [[machine m { var credit: u32; event coin(v: u8), choose, refund; invariant credit <= 500
      state idle { on coin if credit + v <= 500 do { credit += v }; on refund do { credit = 0 }
        on choose if credit >= 150 do { credit -= 150 } -> vending }
      state vending { defer coin, refund; after 3s -> idle; %s } }]]
    verify(spec:format(""), "--range 'coin.v={5, 10, 25, 100}'", 0, "any that is ever deferred")
    assert.equal("failure", search(spec:format("on choose do { raise refund }"), { "credit" }, "pooled"))
  end)

  it("bounds an approximated sum by the conditions above it", function()
    local spec = [[machine m { var n: u32; var k: i32; event put(v: u16), take(v: u16), swap(v: u8)
      invariant n <= 70000 and k >= 0
      state a { on put if v <= 70000 - n do { n += v }; on take do { if v > n { n = 0 } else { n -= v } }
        on swap if not (k < v) do { k -= v }; on swap if k + v < 900 and k < 900 do { k += v } } }]]
    assert.equal("complete", search(spec, { "n", "k" }))
  end)

  for case, rows in pairs({
    ["an exit"] = "state r { state a { exit { n = 9 }; on e if n + v <= 9 do { n += v } -> a } }",
    ["an earlier statement"] = "state a { on e if n + v <= 9 do { if v > 1 { n = 9 }; n += v } }",
    ["another region"] = "state a { on e do { n = 9 } }; state b { on e if n + v <= 9 do { n += v } }",
    ["a condition that wraps"] = "state a { on e if v <= 8 - n do { n += v }; on f do { n = 9 } }",
    ["an alternative"] = "state a { on e if n + v <= 9 or n == 9 do { n += v } }",
    ["one too many"] = "state a { on e if n + v < 11 do { n += v } }",
  }) do
    it("does not trust a condition in spite of " .. case, function()
      local spec = "%s machine m { var n: u32; event e(v: u8), f; invariant n <= 9; %s }"
      assert.equal("failure", search(spec:format(case == "another region" and "parallel" or "", rows), { "n" }))
    end)
  end

  it("lets a hook answer 'faulted' anywhere but in a task", function()
    local spec = "machine m { var bad: bool; event go; hook t(): result; invariant not bad; state a { %s } }"
    local script = fails(spec:format("update once t(); on go if t() == faulted do { bad = true }"), "")
    assert.matches("stub t = faulted", script, 1, true)
    verify(spec:format("update once t(); on go if t() == success -> a"), "", 0, "no task answers 'faulted'")
  end)

  it("says what it assumes of statuses, of the variables of states, and of the host's other calls", function()
    verify(
      "machine m { status s; event go; state a { var k: bool; invariant s == k; on go do { apply s; k = true } } }",
      "",
      0,
      "only the spec writes a.k",
      "only the spec applies and clears s",
      "does not stop it, fault it, load a snapshot or request a state"
    )
  end)

  it("works at the largest limits, and with more calls and invariants than the model names", function()
    local spec = [[machine m { limit queue 65535; limit stack 65535; event wind, ring
      state idle { on wind do { raise ring after 1s } -> push wound }; state wound { on ring -> return } }]]
    verify(spec, "--internal ring", 0, "proved")
    local items = {}
    for index = 1, 210 do
      items[index] = ("event e%d; invariant n != %d"):format(index, index)
    end
    local many = ("machine m { var n: u8; %s; state a { on e209 do { n = 208 } } }"):format(table.concat(items, "\n"))
    assert.matches("send e209", fails(many, "", "'n != 208' is broken"), 1, true)
  end)

  it("does not prove a queue that grows longer than it follows", function()
    local spec = "machine m { limit queue 300; event go, x; state a { defer x; on go do { raise x } } }"
    verify(spec, "--internal x", 3, "not proved", "more can wait in a queue than the search follows")
  end)

  it("covers each machine that no other hosts, and names the one that fails in its script", function()
    local spec =
      [[machine pump { var level: u8; event fill; invariant level == 0; state a { on fill do { level += 1 } } }
      machine bulb { event fill; state a { on fill -> b }; state b { invariant false } }
      machine lamp { var dim: bool; invariant not dim; state a { update once machine bulb } }]]
    local output = verify(spec, "", 1, "a.hsm: machine pump: fails after 1 step", "a.hsm: machine lamp: can deadlock")
    assert.is_nil(output:find("a.hsm: machine bulb"))
    assert.matches("'level == 0' is broken", select(2, detent("run a.hsm a.run")))
    verify(spec, "--internal fill --allow deadlock", 0, "machine pump: proved", "machine lamp: proved")
    verify(spec, "--machine bulb", 1, "machine bulb: fails")
    verify(spec, "--machine lump", 2, "there is no machine 'lump'")
    verify(spec, "--host dum", 2, "did you mean 'dim'?")
  end)

  it("gives a command that can be pasted", function()
    shell.must("mkdir %s", shell.quote(folder .. "/my lib"))
    shell.write(folder .. "/my lib/k.hsm", "const k: u8 = 1")
    shell.write(folder .. "/it's $a.hsm", 'import "k"\nmachine m { var n: u8; invariant n == k; state a }')
    local _, output = detent(("verify %s -I 'my lib' -o 'b;c.run'"):format(shell.quote("it's $a.hsm")))
    assert.matches("E503", (select(2, detent(output:match("to see it: detent ([^\n]*)")))))
  end)

  it("builds with a strict compiler, and keeps status 1 for broken machines", function()
    shell.write(folder .. "/a.hsm", "machine m { state a }")
    assert.equal(0, (detent("verify a.hsm", "CC='cc -std=c99 -Wall -pedantic-errors -Werror'")))
    for _, setting in ipairs({ "CC=false", "CC='cc -lno-such-library'", "CC=no-such-cc", "TMPDIR=/dev/null" }) do
      assert.equal(3, (detent("verify a.hsm", setting)), setting)
    end
  end)

  it("advises less memory when the system refuses some", function()
    shell.write(
      folder .. "/a.hsm",
      "machine m { var n: u32; event go; invariant n * 3 != 2; state a { on go do { n += 1 } } }"
    )
    local status, output = detent("verify a.hsm --memory 100000 --timeout 600", "ulimit -v 1000000;")
    assert.equal(3, status, output)
    assert.matches("lower --memory", output, 1, true)
  end)

  for _, build in ipairs({ "speed", "size" }) do
    it("orders delayed events by their times, with --opt " .. build, function()
      local spec = [[machine m { event go, slow, fast
        state a { on go do { raise slow after 9ms; raise fast after 2ms } -> b }
        state b { on fast -> c; on slow -> bad }
        state c { on slow -> a }
        state bad { invariant false } }]]
      local options = "--internal slow,fast --opt " .. build
      verify(spec, options, 0, "proved")
      fails(spec:gsub("2ms", "9ms"), options)
    end)

    it("lets any child win whose utility is approximated, with --opt " .. build, function()
      local spec = [[machine m { hook f(): f32; event go
        utilitarian state r { on go -> r; state x { utility 1.0 }
          state y { utility f() * 0.5 - 1e9; invariant %s } } }]]
      assert.is_nil(verify(spec:format("true"), "--opt " .. build, 0, "approximated"):find("no run enters"))
      verify(spec:format("false"), "--opt " .. build, 3, "not proved")
    end)

    it("is not misled by a label that looks like C, with --opt " .. build, function()
      local label = "detent_draw(&m->random); machine1_extern_detent_x(); m->delayed.left[place - 1U] > delay */ }"
      local spec = [[machine m { var n: u8; event go, later; invariant n <= %d
        state a { defer later; "%s": on go if n < 2 do { n += 1 } -> b }
        state b { "if (recalled < m->deferred.count) { $_t ${name} @end": on go -> a } }]]
      verify(spec:format(2, label), "--allow deadlock --opt " .. build, 0, "proved")
      fails(spec:format(1, label), "--opt " .. build)
    end)
  end

  it("does not prove what it has only sampled, but decides it with a range", function()
    local spec = "machine m { var y: i32; event e(x: i32); invariant y != 6996; state a { on e do { y = x * 7 + 3 } } }"
    verify(spec, "", 3, "not proved", "only some values of e.x (i32)", "--range 'e.x=")
    assert.matches("send e(999)", fails(spec, "--range e.x=0..1000"), 1, true)
  end)

  it("says in which state each proved invariant holds", function()
    local spec = [[machine m { var lit: bool; event go
      state a { invariant not lit; on go do { lit = true } -> b }
      state b { invariant lit; on go do { lit = false } -> a } }]]
    verify(spec, "", 0, "in a, invariant not lit", "in b, invariant lit")
  end)

  it("does not prove what outgrows its memory", function()
    local spec = "machine m { var n: u32; event go; invariant n * 3 != 2; state a { on go do { n += 1 } } }"
    verify(spec, "--memory 1", 3, "not proved", "bound on memory", "keep n within bounds")
  end)

  it("names a variable that nothing writes, in a spec from SCXML", function()
    shell.write(
      folder .. "/a.scxml",
      [[<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><datamodel><data id="n" expr="1"/></datamodel>
      <state id="a"><transition event="go" cond="n == 1" target="b"/></state><final id="b"/></scxml>]]
    )
    local status, output = detent("verify a.scxml")
    assert.equal(0, status, output)
    assert.matches("assumed: +n stays 1", output)
  end)

  it("refuses wrong options, and a file that is not its own", function()
    local spec = "machine m { var level: u8; state a }"
    verify(spec, "--host levle", 2, "did you mean 'level'?")
    verify(spec, "--range level=9..1", 2, "9..1 is empty")
    verify(spec, "--memory lots", 2, "--memory takes a whole number")
    verify(spec, "--promela", 0, "active proctype host()")
    shell.write(folder .. "/a.run", "tick\n")
    verify(spec, "", 1, "is not a counterexample")
  end)

  it("replaces its own counterexample, until that is edited", function()
    local BROKEN = "machine m { event e; state a { on e -> b }; state b { invariant %s } }"
    fails(BROKEN:format("false"), "")
    local edited = fails(BROKEN:format("in(a)"), "") .. "expect active b\n"
    shell.write(folder .. "/a.run", edited)
    verify(BROKEN:format("false"), "", 1, "may have been edited")
    verify(BROKEN:format("in(b)"), "", 0)
    assert.equal(edited, shell.read(folder .. "/a.run"))
  end)

  describe("with data", function()
    local FRAMER = [[extern struct frame "struct frame" { size: u8, data: u8[32] }
      extern const START: u8 = 0x7E
      function crc8(crc: u8, b: u8): u8 {
        var x: u8 = crc ^ b
        for i in 1..8 { x = u8((x & 0x80) != 0 ? x << 1 ^ 0x07 : x << 1) }
        return x }
      machine m { var rx: ptr frame; var crc: u8; event byte(b: u8); hook deliver(f: ptr frame)
        action take(b: u8) { crc = crc8(crc, b) }
        state hunting { on byte if b == START do { crc = 0 } -> sizing }
        state sizing { on byte if b <= len(rx.data) + %d do { rx.size = b; take(b) } -> filling }
        state filling { var at: u8; always if at == rx.size -> checking
          on byte do { rx.data[at] = b; at += 1; take(b) } }
        state checking { on byte if b == crc do { deliver(rx) } -> hunting; on byte -> hunting } }]]

    it("proves a framer, whatever its payload and its checksum, and finds its bound off by one", function()
      verify(FRAMER:format(0), "", 0, "the host points rx to its own frame", "the host does not write rx.size between")
      assert.matches(
        "^[^\n]*\nset rx = frame%(%)\n.*\nsend byte%(33%)\n",
        fails(FRAMER:format(1), "", "is out of range")
      )
    end)

    it("follows arrays exactly through actions and locals", function()
      local spec = [[machine m { var taken: bool[5]; var eats: bool[5]; event hungry(n: u8 in 0..4), done(n: u8 in 0..4)
        function is_fair(): bool { for i in 0..4 { if eats[i] and eats[(i + 1) %% 5] { return false } }; return true }
        invariant is_fair()
        action set(n: u8, to: bool) { var right: u8 = (n + 1) %% 5; taken[n] = to; taken[right] = to; eats[n] = to }
        state s { on hungry if not taken[n] and not taken[(n + 1) %% 5] do { set(n, true) }
          on done %s do { set(n, false) } } }]]
      assert.is_nil(verify(spec:format("if eats[n]"), "", 0, "proved"):find("approximated"))
      fails(spec:format(""), "", "'is_fair()' is broken")
    end)

    it("finds a number that is no member, and tries each member that has a number of its own", function()
      local spec = [[enum e { a = -5, b = 70000, c }
        machine m { var v: e; event set(n: i32), put(w: e); invariant v != e.c
          state s { on set if %s do { v = e(n) }; on put if %s do { v = w } } }]]
      assert.matches("send set%(70002%)", fails(spec:format("n == -5 or n == 70002", "false"), "", "is no member"))
      assert.matches("send put%(e.c%)", fails(spec:format("n == -5 or n == 70000", "true"), ""))
    end)

    it("replays the parts of arguments, answers and the host's variables", function()
      local script = fails(
        [[struct vec { x: f32, y: i32, tags: u8[40] }
        machine m { host var seen: vec[3]; var kept: vec; event hit(v: vec), go; hook ask(): vec
          state a { on hit if v.x > 2.5 and v.tags[2] == 9 do { kept = v } -> b }
          state b { on go if seen[2].tags[39] == 200 and ask().y == -7 and kept.y == 123456 -> c }
          state c { invariant false } }]],
        ""
      )
      assert.matches("send hit(vec(x = 3.5, y = 123456, tags = [0, 0, 9]))\n", script, 1, true)
      assert.matches("stub ask = vec(y = -7)\nset seen[2].tags[39] = 200\n", script, 1, true)
    end)

    it("lets a pointer from outside be null, and its members change between calls", function()
      local spec = [[struct s { n: u8, items: u8[4] }
        machine m { var last: ptr s; event got(p: ptr s), go
          state a { on got if %s p.n < 4 do { last = p } -> b }; state b { on go do { last.items[last.n] = 1 } } }]]
      assert.matches("send got(null)", fails(spec:format(""), "", "p is null"), 1, true)
      assert.matches("\nset last.n = %d+\nsend go", fails(spec:format("p != null and"), "", "is out of range"))
    end)

    it("proves nothing that two pointers to one struct, or C that is given one, could break", function()
      local spec = [[struct s { n: u8 }
        machine m { var own: ptr s; var ok: bool = true; event go(p: ptr s); extern fill(p: ptr s); invariant ok
          state a { on go if p != null do { own.n = 1; %s; ok = own.n == 1 } } }]]
      verify(spec:format("p.n = 2"), "", 3, "no script can give two pointers to one struct")
      verify(spec:format("fill(own)"), "", 3, "have an extern change one")
    end)

    it("finds a seed for any number that is drawn", function()
      local spec = [[machine m { var n: u32; var die: u8; var noise: u8; var part: u8; event go
        invariant %s
        state a { on go do { noise = random(0, 9); die = random(1, 6); part = u8(random(0, die)) } -> b }
        state b { on go do { n = random(0, 4000000000) } } }]]
      verify(spec:format("die <= 6 and part <= die"), "--allow warnings", 0, "proved")
      assert.matches("\nseed %d+\nsend go\nseed %d+\nsend go\n", fails(spec:format("part != 6 or n != 123456789"), ""))
    end)

    it("keeps of a long buffer only what is picked by a constant, once that is too much", function()
      local spec = [[machine m { var bytes: u8[32]; var n: u8; event byte(b: u8)
        function sum(): u16 { var s: u16
          for i in 0..i32(n) - 1 { s ^= bytes[i]
            for j in 1..8 { if (s & 1) != 0 { s = u16(s >> 1 ^ 0xA001) } else { s >>= 1 } } }
          return s }
        state a { on byte if n < 32 do { bytes[n] = b; n += 1 }; on byte if sum() == 0 and bytes[0] == 5 -> good }
        state good { invariant bytes[0] == 5; on byte do { n = 0 } -> a } }]]
      verify(spec, "", 0, "proved", "an element that a varying index picks may have any value")
    end)

    it("compares time exactly inside a function", function()
      local spec = [[machine m { function is_late(limit: u32): bool { return elapsed >= limit }
        state a { after 10s -> c; when is_late(%s) -> b }; state b { invariant false }; state c }]]
      assert.is_nil(verify(spec:format("10s"), "--allow warnings", 0, "proved"):find("approximated"))
      assert.matches("\ntick 9999ms\n", fails(spec:format("9999ms"), ""))
    end)

    it("forgets in a loose search what a condition said, once an action has changed it", function()
      local spec = [[machine m { var n: u32; event add(v: u8); invariant n <= 500
        action grow() { if n < 400 { n = 400 } }
        state a { on add if n + v <= 500 do { grow(); n += v } } }]]
      assert.equal("failure", search(spec, { "n" }))
      local guarded = [[machine m { var n: u32; event add(v: u8); invariant n <= 500
        action grow(by: u8) { if n + by <= 500 { n += by } }
        state a { on add do { grow(v) } } }]]
      assert.equal("complete", search(guarded, { "n" }))
    end)
  end)

  it("says which tool is missing", function()
    shell.write(folder .. "/a.hsm", "machine m { state a }")
    local function without(setting)
      return (
        select(
          2,
          shell.run('cd %s && %s "$(command -v lua5.4)" %s verify a.hsm', shell.quote(folder), setting, shell.DETENT)
        )
      )
    end
    assert.matches("needs the model checker SPIN", without("env PATH=/nowhere"))
    assert.matches("needs a C compiler", without("env CC=no-such-cc"))
  end)
end)
