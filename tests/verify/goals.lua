-- Deadlocks, and `reachable`.

local commands = dofile("tests/verify/commands.lua")

local verify, replays = commands.verify, commands.replays

local FREE = "holds:        no run ends in a deadlock\n"

local function deadlocks(spec, options, ...)
  local output = verify(spec, options, 0, "[W021 deadlock]", "a.hsm: can deadlock", ...)
  assert.is_nil(output:find("proved"))
  return replays()
end

describe("detent verify", function()
  before_each(commands.open)
  after_each(commands.close)

  it("warns of a deadlock, which only its name denies", function()
    local spec = [[parallel machine m { var taken: u8; event left, right, grab
      state p { state thinks { on left if (taken & 1) == 0 do { taken |= 1 } -> holds }
        state holds { on right if (taken & 2) == 0 do { taken = 0 } -> thinks } }
      state q { state muses { on grab if (taken & 2) == 0 do { taken |= 2 } -> grips }
        state grips { on left if (taken & 1) == 0 do { taken = 0 } -> muses } } }]]
    assert.matches("\nexpect in%(holds%)\nexpect in%(grips%)\n$", deadlocks(spec, "--werror", "after 2 steps"))
    verify(spec, "--deny deadlock", 1, "error: the machine can deadlock")
    assert.is_nil(verify(spec, "--allow deadlock", 0, "a.hsm: proved"):find("deadlock"))
  end)

  it("finds the deadlock that only waiting leads to, and none where waiting helps", function()
    local spec = "machine m { event pay; state a { on pay if elapsed %s 30s -> z }; final z }"
    assert.matches("^start\ntick 30s\n//", deadlocks(spec:format("<"), ""))
    verify(spec:format(">"), "", 0, "proved", FREE)
  end)

  it("follows what happens without a row, and what the host writes", function()
    local spec = [[machine m { var n: u16; host var open: bool
      state a { update { if n < 500 { n += 1 } }; when open and n == %d -> z }; final z }]]
    verify(spec:format(500), "", 0, "proved", FREE)
    assert.matches("^start\ntick\ntick\ntick\n//", deadlocks(spec:format(2), ""))
  end)

  it("finds a deadlock in which any number of events are deferred", function()
    local spec = [[machine m { event go, done, a, b, c, d, e, f; limit queue 16
      state idle { on go -> busy; on a, b, c, d, e, f -> idle }
      state busy { defer a, b, c, d, e, f; on done -> idle } }]]
    assert.matches("^start\nsend go\n//", deadlocks(spec, "--internal done"))
  end)

  it("takes neither an end nor a state without a way out for a deadlock", function()
    local spec = "machine m { event go, end; on go if false -> a; state a { on end -> z }; final z }"
    verify(spec, "--allow warnings --deny deadlock", 0, "proved", FREE)
    verify("machine m { event go; state a { on go -> b }; state b }", "", 0, "proved", FREE)
  end)

  it("names a row that can always fire, and finds the deadlock of members without it", function()
    local spec = [[machine peer { event ping; output pong; state a { on ping do { emit pong } -> a } }
      machine m { event poll; member peers: peer[2]; on poll do {}; on peers.pong do { send peers[1 - index].ping } }]]
    verify(spec, "", 0, "proved", "no run ends in a deadlock, if only since 'on poll' can always fire")
    assert.matches("expect in%(peers%[1%].a%)", deadlocks(spec, "--internal poll", "with peers[0..1] in 'a'"))
  end)

  it("decides nothing of deadlock from samples", function()
    local spec = "machine m { event key(n: u32); state a { on key if n * 7 == 123456789 -> z }; final z }"
    local output = verify(spec, "", 0, "not decided:  deadlock: the search was approximate")
    assert.is_nil(output:find("W021") or output:find("no run ends"))
  end)

  it("writes one script with a run to each reachable", function()
    local spec = [[machine cell { event poke; hook is_hot(): bool
        state a { on poke if is_hot() -> b }; state b { reachable true } }
      machine m { var n: u8; event go; member cells: cell[2]; on go do { send cells.poke; if n < 3 { n += 1 } }
        reachable in(cells[1].b) and in(cells[0].a); reachable n == 3 and in(cells[1].a) }]]
    verify(
      spec,
      "",
      0,
      "proved",
      "n == 3 and in(cells[1].a), after 3 steps",
      "in cell > b, reachable true, after 1 step"
    )
    assert.matches(
      "stub is_hot = false, true\n.*\ninit\n.*expect n == 3.*\ninit\n.*// Now this is true: true",
      replays()
    )
  end)

  it("proves that a reachable cannot happen, also by an approximation, or leaves it open", function()
    local spec = "machine m { var n: u32; var seen: bool; event key(k: u32); reachable %s\n"
      .. "state a { on key do { n = k * 7; if n == 123456789 { seen = true } } } }"
    verify(spec:format("n > 5 and n < 3"), "", 1, "[E505]", "a.hsm: fails", "never:        reachable n > 5 and n < 3")
    verify(spec:format("seen"), "", 3, "a.hsm: not proved", "not decided:  reachable seen")
  end)
end)
