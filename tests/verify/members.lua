-- An owner is searched with all its members.

local commands = dofile("tests/verify/commands.lua")

local verify, fails = commands.verify, commands.fails

describe("detent verify, with members,", function()
  before_each(commands.open)
  after_each(commands.close)

  it("follows a value through messages, outputs and members of members", function()
    local spec =
      [[machine cell { var held: u16; event put(n: u16); invariant held != 777; state a { on put do { held = n } } }
      machine relay { event put(n: u16); output passed(n: u16); state a { on put do { emit passed(n) } } }
      machine rack { event put(n: u16); member cells: cell[2]; on put do { send cells[1].put(n) } }
      machine m { event go(n: u16); member front: relay; member back: rack
        on go if n < %d do { send front.put(n) }; on front.passed do { send back.put(n) } }]]
    verify(spec:format(777), "", 0, "proved", "holds:        in cell, invariant held != 777", "sends members no events")
    assert.matches("\nsend go%(777%)\n", fails(spec:format(778), "", "cells[1]"))
  end)

  it("finds that messages overflow, and outputs only within one call", function()
    local spec = [[machine bell { event ring; output rang; state a { on ring do { emit rang } } }
      machine m { event go(n: u8 in 0..3); output heard; limit messages %d; limit outputs %d; member bells: bell[2]
        on go do { for i in 1..n { send bells.ring } }; on bells.rang do { emit heard } }]]
    verify(spec:format(3, 6), "", 0, "proved", "the host takes all outputs after each call")
    assert.matches("\nsend go%(3%)\n", fails(spec:format(2, 6), "", "messages"))
    assert.matches("\nsend go%(3%)\n", fails(spec:format(3, 5), "--opt size", "outputs"))
  end)

  it("blames the fault of a member that no row takes, and not one that was forgiven", function()
    local spec = [[machine part { var k: u8; var a: bool[2]; event divide, pick
        state s { on divide do { k = 1 / k }; on pick do { a[k + 2] = true } } }
      machine m { event go; member first: part; member second: part
        on go do { send first.divide; send second.pick }; on first.faulted%s do {} }]]
    fails(spec:format(""), "", "can fault: in 'second', the index 2 is out of range")
    verify(spec:format(", second.faulted"), "", 0, "proved")
  end)

  it("gives each instance its own timers, writes of the host, answers and lots", function()
    local script = fails(
      [[machine lamp { host var is_lit: bool; var die: u8; var wait: u8; hook level(): u8
          state a { after wait if is_lit and level() == 9 do { die = random(1, 6) } -> b }; state b }
        machine m { member lamps: lamp[3](wait = u8(30 - 10 * index))
          invariant not (in(lamps[1].b) and in(lamps[2].a) and lamps[1].die == 4 and lamps[2].is_lit) }]],
      ""
    )
    for _, line in ipairs({ "seed ", "set lamps[1].is_lit = true", "stub level = ", "tick 20ms" }) do
      assert.matches("\n" .. line, script, 1, true)
    end
  end)

  it("spawns with the values that are given, which the host cannot write before the start", function()
    local spec = [[machine ant { host var load: u8 in 0..2; var first: u8; event quit
        enter { first = load }; invariant first != 2; state a { on quit -> z }; final z }
      machine m { event hatch(n: u8 in 0..%d), cull; member ants: ant[2] spawned; invariant count(ants) <= 2
        on hatch do { spawn ants(load = n) }; on cull do { send ants[0].quit } }]]
    verify(spec:format(1), "", 0, "proved", "ant.load is in 0..2")
    assert.matches("\nsend hatch%(2%)\n", fails(spec:format(2), ""))
  end)

  it("hears a hosted machine, whose outputs the host cannot send", function()
    local spec = [[machine chime { output struck(hour: u8); state a { after 1s do { emit struck(%d) } -> a } }
      machine m { var last: u8; invariant last <= 12
        state a { update once machine chime; on chime.struck do { last = hour } } }]]
    verify(spec:format(12), "", 0, "proved")
    assert.matches("\ntick 1s\n", fails(spec:format(13), ""))
  end)
end)
