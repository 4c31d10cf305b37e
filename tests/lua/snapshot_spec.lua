local compile = require("support.compile")
local shell = require("support.shell")

describe("snapshots", function()
  local folder

  setup(function()
    folder = shell.scratch()
  end)

  teardown(function()
    shell.remove(folder)
  end)

  local function build(spec, options, main, flags)
    local out = shell.quote(folder .. "/out")
    shell.must("rm -rf %s && %s build %s -o %s %s", out, shell.DETENT, shell.quote(spec), out, options)
    shell.must("cc %s %s -I%s -Itests/c %s/*.c %s -o %s/program", shell.STRICT, flags, out, out, main, out)
    return out .. "/program"
  end

  for _, options in ipairs({ "", "--opt size --trace --hooks table" }) do
    it(
      "are the stored bytes of version 2, and those and version 1 load, with the options '" .. options .. "'",
      function()
        local flags = options:find("table") and "-DWITH_TABLE" or ""
        local program = build("tests/c/snapshot.hsm", options, "tests/snapshots/runs.c", flags)
        assert.equal("40 went on\n", shell.must("%s load <tests/snapshots/version1.txt", program))
        assert.equal("40 went on\n", shell.must("%s load <tests/snapshots/version2.txt", program))
        assert.equal(shell.read("tests/snapshots/version2.txt"), shell.must("%s", program))
      end
    )
  end

  local function transfer(spec, options, definition)
    local path = shell.write(folder .. "/game.hsm", spec)
    return build(path, options, "tests/snapshots/transfer.c", shell.quote("-D" .. definition))
  end

  local function save(spec, options, statements)
    return shell.must("%s", transfer(spec, options, "BEFORE=" .. statements))
  end

  local function load(bytes, spec, options, condition)
    local path = shell.quote(shell.write(folder .. "/saved", bytes))
    return shell.must("%s <%s", transfer(spec, options, "AFTER=" .. condition), path)
  end

  it("do not depend on --opt, and cross --requests unless one waits", function()
    local spec = "machine game { var n: u8; state a { update { n += 1 }; after 9ms -> b }; state b {} }"
    local bytes = save(spec, "", "game_tick(&m, 4)")
    assert.equal(bytes, save(spec, "--opt size", "game_tick(&m, 4)"))
    local goes_on = "(game_tick(&m, 5), m.vars.n == 1 && game_is(&m, GAME_ST_B))"
    assert.equal("as expected\n", load(bytes, spec, "--requests", goes_on))
    assert.equal("as expected\n", load(save(spec, "--requests", "game_tick(&m, 4)"), spec, "", goes_on))
    assert.equal("refused\n", load(save(spec, "--requests", "game_request(&m, 0, GAME_ST_B)"), spec, "", "1"))
  end)

  describe("of an older spec", function()
    local OLD = shell.read("tests/snapshots/game.hsm")
    local bytes

    setup(function()
      bytes = save(OLD, "", "game_send(&m, GAME_EV_GO); game_send_bonus(&m, 7, 1); game_send_bonus(&m, 1, 0)")
    end)

    it("load after it is reordered, and gains and loses things", function()
      local new = [[
        enum suit { spades, hearts, clubs }
        machine game {
          var trump: suit = suit.clubs
          var coins: u32 = 12
          var score: i64 = 0
          event quit, bonus(extra: i32, points: u16), go
          state won { on bonus do { score += points + extra } }
          state world {
            var shield: u32 = coins + 1
            state level {
              var lives: u8 = 9
              defer bonus
              after coins do { coins = shield + lives } -> won
            }
          }
          state lobby {}
        }]]
      local condition = "m.vars.score == -300 && m.vars.trump == GAME_SUIT_HEARTS && game_next_deadline(&m) == 12"
        .. " && (game_tick(&m, 12), m.vars.coins == 16 && m.vars.score == -292)"
      assert.equal("as expected\n", load(bytes, new, "", condition))
    end)

    for _, change in ipairs({
      { "its active state is gone", "level", "stage" },
      { "an event that waits is gone", "bonus", "prize" },
      { "an enum's value is gone", "hearts", "spades" },
      { "a value no longer fits", "i16 = %-300", "u16" },
      { "it no longer has the queue in which events wait", "defer bonus", "" },
      { "a queue has become too short", "event go", "limit queue 1; event go" },
    }) do
      it("are refused if " .. change[1], function()
        assert.equal("refused\n", load(bytes, (OLD:gsub(change[2], change[3])), "", "1"))
      end)
    end
  end)

  describe("of a spec that has since gained states", function()
    local OLD = [[machine game {
      var n: u32 = 7
      event go, pause, back
      resumable state level { on pause -> push menu; state a { on go -> b }; state b { on go -> away } }
      state menu { on back -> return }
      state away { on back -> level }
    }]]
    local in_b, in_menu

    setup(function()
      in_b = save(OLD, "", "game_send(&m, GAME_EV_GO)")
      in_menu = save(OLD, "", "game_send(&m, GAME_EV_GO); game_send(&m, GAME_EV_PAUSE)")
    end)

    local function all_active(states)
      return (states:upper():gsub("%S+", "game_is(&m, GAME_ST_%0) &&")) .. " m.vars.n == 7"
    end

    it("go on in the initial states, as if just entered but without their actions", function()
      local new = [[machine game {
        var n: u32
        event go, pause, back
        parallel state world {
          state sky { initial night do { n = 0 }; state day; state night { enter { n = 0 } } }
          state level {
            state a
            state b {
              initial h
              history h -> x2, y2
              state other
              parallel state both {
                state x { state x1; state x2 { var k: u32 = n + 1; after k do { n = k } -> x1 } }
                state y { state y1; state y2 { state y3; state y4 } }
                state z { initial z2; state z1; state z2 }
              }
            }
          }
          state sea { state calm; state rough }
        }
      }]]
      local condition = all_active("world night x2 y3 z2 calm")
        .. " && game_next_deadline(&m) == 8 && (game_tick(&m, 8), m.vars.n == 8 && game_is(&m, GAME_ST_X1))"
      assert.equal("as expected\n", load(in_b, new, "", condition))
    end)

    it("go on where suspended, pushed and remembered states have new children and parents", function()
      local new = [[machine game {
        var n: u32
        event go, pause, back
        resumable state level {
          on pause -> push menu
          resumable state early { state intro; state a }
          state late { state c; state b { state b1 { var k: u32 = 5; on go do { n = k } -> away } } }
        }
        state screens { state title; state menu { on back -> return; state top } }
        state away { on back -> early }
      }]]
      local condition = ("%s && (game_send(&m, GAME_EV_BACK), %s)"):format(all_active("top"), all_active("late b1"))
        .. " && (game_send(&m, GAME_EV_GO), game_send(&m, GAME_EV_BACK), m.vars.n == 5 && game_is(&m, GAME_ST_A))"
      assert.equal("as expected\n", load(in_menu, new, "", condition))
    end)

    it("are refused if a hosted machine would have to start", function()
      local new = "machine guest { state g }\n" .. OLD:gsub("state b {", "%0 state c { update once machine guest };")
      assert.equal("refused\n", load(in_b, new, "", "1"))
    end)
  end)

  local function explained(bytes, spec, condition)
    local flags = "-DEXPLAIN " .. shell.quote("-DAFTER=" .. condition)
    local program = build(shell.write(folder .. "/game.hsm", spec), "", "tests/snapshots/transfer.c", flags)
    return shell.must("%s <%s", program, shell.quote(shell.write(folder .. "/saved", bytes)))
  end

  it("of version 1 load whole, where it knew timers and leaves by their places", function()
    local hex = [[
      44544e540107d749425e0000000300000064050000002c290ce450b9ac054404010000008e9bc362444cb77e1402d3500344
      5187793186bc279304090000000181419004060000004f1d5c1a31018a9290213100d1ed954a3100344aa0bb]]
    local bytes = hex:gsub("%s*(%x%x)", function(byte)
      return string.char(tonumber(byte, 16))
    end)
    local spec = [[machine game {
      var gold was n: u32
      state b was a {
        "one": after 5ms do { gold += 1 }
        "two": after 5ms if gold > 50 do { gold += 10 }
        when gold > 99 do { gold = 0 }
        update once tree sequence { wait 2ms; wait 9ms; check gold > 0 } then complete
      }
    }]]
    local goes_on = "(m.vars.gold += 50, game_tick(&m, 9), m.vars.gold == 61 && game_result(&m) == DETENT_SUCCESS)"
    assert.equal("as expected\n", explained(bytes, spec, goes_on))
  end)

  describe("of an edited spec", function()
    local OLD = [[machine guest { var steps: u8 = 4; state g }
      machine game {
        const p: u32 = 60ms
        var coins: i32 = 7
        var waves: u32
        event bonus(points: u8)
        state armed {
          after 5ms do { coins += 100 }
          every p do { waves += 1 }
          state a { defer bonus; update once machine guest }
        }
        state b
      }]]
    local GONE = "game '': saved data is dropped\n"
    local bytes

    setup(function()
      bytes = save(OLD, "", "game_tick(&m, 56); game_send_bonus(&m, 1)")
    end)

    local function fresh(machine, name)
      return ("%s '%s': the snapshot lacks it, so it starts afresh\n"):format(machine, name)
    end

    for _, case in ipairs({
      {
        "load with a shorter period, a respelt duration and another type",
        { ["60ms"] = "2ms", ["5ms"] = "5", i32 = "f64" },
        "as expected\n",
        "(game_tick(&m, 0), game_tick(&m, 0), m.vars.waves == 1 && m.vars.coins == 107.0)",
      },
      {
        "load a clock into the wider one of a long period",
        { ["60ms"] = "100s" },
        "as expected\n",
        "(game_tick(&m, 99943), m.vars.waves == 0) && (game_tick(&m, 1), m.vars.waves == 1)",
      },
      {
        "tell what is dropped and defaulted, in events and hosted machines too",
        { coins = "gold", points = "pts", steps = "paces" },
        GONE .. fresh("game", "gold") .. GONE .. fresh("game", "pts") .. GONE:gsub("game", "guest") .. fresh(
          "guest",
          "paces"
        ) .. "as expected\n",
        "m.vars.gold == 7",
      },
      {
        "refuse a row that may fire twice",
        { ["5ms"] = "6ms" },
        "game 'armed:#after 6ms/fired': it may be a row that",
      },
      { "refuse a renamed parent", { armed = "live" }, "game '': a state that was in use is gone" },
      {
        "refuse another clock",
        { steps = "s: u8; clock us; var steps", const = "clock us; const" },
        "game '': the clock has another unit",
      },
      { "refuse a value that does not fit", { points = "points: bool, q" }, "game 'points': its type" },
      {
        "say why a hosted machine is refused",
        { g = "h" },
        "game 'a:#hosted': its hosted machine cannot be loaded\nguest '': a state that was in use is gone\nrefused\n",
      },
    }) do
      it(case[1], function()
        local new = OLD:gsub("%w+", case[2])
        assert.equal(case[3], explained(bytes, new, case[4] or "1"):sub(1, #case[3]))
      end)
    end
  end)

  describe("of arrays and structs", function()
    local OLD = [==[enum kind { ping = 1, data = 0x10, lost = -1 }
      struct vec { x: f32, y: f32 }
      struct body { at: vec, marks: u8[2], what: kind, tag: str }
      machine guest { var trail: i16[2] = [5, -6]; state g }
      machine game {
        var team: body[2] = [body(vec(1.0, 2.0), [3, 4], kind.data, "a"),
          body(vec(5.0, 6.5), [7, 8], kind.lost, "b")]
        var grid: u8[2][3] = [[1, 2, 3], [4, 5, 200]]
        var last: kind = kind.lost
        var seen: body
        event hit(by: body), go
        state a { var ring: u8[2] = [11, 12]; defer hit; update once machine guest
          on go do { seen.marks = ring } -> b }
        state b { on hit do { seen.at = by.at } }
      }]==]
    local bytes

    setup(function()
      bytes = save(OLD, "", "game_send_hit(&m, (game_body_t){.at = {9, 10}, .what = GAME_KIND_PING})")
    end)

    local function changed(edits)
      local new = OLD
      for index = 1, #edits, 2 do
        new = new:gsub(edits[index]:gsub("%p", "%%%0"), edits[index + 1])
      end
      return new
    end

    local function findings(text)
      local lines = text:gsub("(%a+) (%S+) (%a+);? ?", function(machine, name, what)
        local said = what == "dropped" and "saved data is dropped" or "the snapshot lacks it, so it starts afresh"
        return ("%s '%s': %s\n"):format(machine, name, said)
      end)
      return lines .. "as expected\n"
    end

    for _, case in ipairs({
      {
        "load whole after fields are reordered, renamed and retyped, and members renumbered",
        {
          "x: f32, y: f32",
          "up was y: f64, x: i8",
          "vec(1.0, 2.0)",
          "vec()",
          "vec(5.0, 6.5)",
          "vec()",
          "ping = 1, data = 0x10, lost = -1",
          "lost = 70000, ping, data",
          "u8[2][3]",
          "f32[2][3]",
          "200",
          "0",
        },
        "m.vars.team[1].at.up == 6.5 && m.vars.team[1].at.x == 5 && m.vars.team[0].what == 70002"
          .. " && m.vars.last == 70000 && m.vars.grid[1][2] == 200.0F && (game_send(&m, 1), m.vars.seen.at.up == 10)",
        "",
      },
      {
        "give new elements and fields their initial values, and tell of each once",
        {
          "y: f32",
          "y: f32, z: f32",
          "1.0, 2.0",
          "0.0, 0.0, 3.0",
          "5.0, 6.5",
          "z = 4.0",
          "u8[2]",
          "u8[3]",
          "[11, 12]",
          "[0, 0, last == kind.lost ? 13 : 0]",
          "[3, 4]",
          "[0, 0, 0]",
          "i16[2] = [5, -6]",
          "i16[3] = [0, 0, 1]",
        },
        "m.vars.team[0].at.x == 1 && m.vars.team[0].at.z == 3 && m.vars.team[1].at.z == 4 && m.vars.grid[1][2] == 200"
          .. " && (game_send(&m, 1), m.vars.seen.marks[1] == 12 && m.vars.seen.marks[2] == 13)"
          .. " && m.vars.seen.at.y == 10",
        "game grid afresh; game a:ring afresh; game body.marks afresh; game vec.z afresh; guest trail afresh",
      },
      {
        "drop elements and fields, and name what held them",
        {
          "u8[2][3] = [[1, 2, 3], [4, 5, 200]]",
          "u8[2][1]",
          ", y: f32",
          "",
          ", 2.0",
          "",
          ", 6.5",
          "",
        },
        "m.vars.grid[1][0] == 4 && m.vars.team[1].at.x == 5 && m.vars.team[1].marks[1] == 8",
        "game grid dropped; game body.at dropped",
      },
    }) do
      it(case[1], function()
        assert.equal(findings(case[4]), explained(bytes, changed(case[2]), case[3]))
      end)
    end

    for _, case in ipairs({
      { "an element does not fit", { "u8[2][3]", "i8[2][3]", "200", "0" }, "game 'grid': its type cannot" },
      { "a member is gone", { "data", "other" }, "game 'team': the member" },
      { "an array has become a struct", { "u8[2][3] = [[1, 2, 3], [4, 5, 200]]", "vec[2]" }, "game 'grid': its type" },
      { "a struct has become a number", { "by: body", "by: u8", "seen.at = by.at", "" }, "game 'by': its type" },
    }) do
      it("are refused if " .. case[1], function()
        assert.equal(case[3], explained(bytes, changed(case[2]), "1"):sub(1, #case[3]))
      end)
    end

    it("keep pointers and the members that the spec leaves out, in C's own layout", function()
      shell.write(
        folder .. "/wire.h",
        "enum way { BACK = -1 };\nstruct __attribute__((packed)) frame {\n"
          .. "  char own; enum way way; volatile int sum; const char *note; unsigned char data[1000]; short tail; };\n"
      )
      local spec = [[include "../wire.h"
        enum way { back = -1, on = 1 }
        extern struct frame "struct frame" { data: u8[1000], note: str, sum: i32, way: way }
        machine game { var rx: frame[3]; var spare: ptr[2]; state a }]]
      local saved = save(spec, "", "m.vars.rx[2] = (struct frame){1, BACK, -7, NULL, {[999] = 9}, 2}")
      assert.is_true(#saved < 3200)
      local condition = [[(m.vars.rx[2] = (struct frame){3, 1, 0, "kept", {0}, 4}, m.vars.spare[1] = bytes,]]
        .. " game_load(&m, bytes, size)) && m.vars.rx[2].own == 3 && m.vars.rx[2].tail == 4"
        .. " && m.vars.rx[2].note[0] == 'k'"
        .. " && m.vars.spare[1] == bytes && m.vars.rx[2].way == BACK"
        .. " && m.vars.rx[2].sum == -7 && m.vars.rx[2].data[999] == 9"
      assert.equal("as expected\n", load(saved, spec, "", condition))
    end)
  end)

  it("keep names with the same hash apart, with a warning", function()
    local spec = "machine game { event go; state costarring { on go -> liquid }; state liquid {} }"
    assert.matches("'costarring' and 'liquid' have the same hash", compile.rendered(compile.must(spec).report))
    assert.equal("as expected\n", load(save(spec, "", "game_send(&m, 0)"), spec, "", "game_is(&m, GAME_ST_LIQUID)"))
  end)
end)
