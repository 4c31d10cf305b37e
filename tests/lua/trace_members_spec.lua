-- Recordings of a machine with members and outputs, their replay and their diagrams. yard_host.c plays the target.

local compile = require("support.compile")
local has = require("support.has")
local list = require("base.list")
local recording = require("recording")
local shell = require("support.shell")
local tracing = require("pipeline.tracing")

local SPEC = "tests/trace/yard.hsm"

describe("a recording with members", function()
  local folder, small, large
  local function target(name, text, flags)
    local out = folder .. "/" .. name
    shell.must("mkdir %s", out)
    local spec = shell.write(out .. "/yard.hsm", text)
    shell.must("%s build %s --trace -o %s", shell.DETENT, spec, out)
    shell.must("cc %s %s -I%s %s/*.c tests/trace/yard_host.c -o %s/host", shell.STRICT, flags, out, out, out)
    local self = { machine = compile.must(text, { stop_after = "check" }).program.main }
    self.source = shell.read(out .. "/yard.c")
    function self.record(scene)
      return shell.must("%s/host %s", out, scene)
    end
    function self.decode(scene)
      return assert(recording.decode(self.record(scene), self.machine))
    end
    function self.show(scene, format, shows_all)
      return tracing.show(self.decode(scene), self.machine, format, shows_all)
    end
    function self.replay(scene)
      local replay = assert(tracing.replay(self.decode(scene), self.machine))
      assert.is_nil(replay.difference)
      return replay
    end
    return self
  end
  local function squeezed(text)
    return (text:gsub("  +", " "))
  end
  local function line_count(text)
    return select(2, text:gsub("\n", ""))
  end

  setup(function()
    local text = shell.read(SPEC)
    folder = shell.scratch()
    small = target("small", text, "-fsanitize=address,undefined -fno-sanitize-recover=all")
    large = target("large", (text:gsub("crane%[3%]", "crane[100]")), "")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("names the instance of each thing, and tells messages, outputs, spawns and the calls of C", function()
    has(
      squeezed(small.show("plain", "listing")),
      "0ms set cranes[2].loads[1] = 9\n 0ms send order(7) -> handled\n",
      " send cranes.lift(7)\n [cranes[0]] event lift(7) -> handled\n",
      " [cranes[1]] call weigh -> 11\n [cranes[1]] send lamps[1].flash\n",
      " [cranes[2]/lamps[1]] enter lit\n [cranes[2]/lamps[1]] now in lit\n",
      " [cranes[1]/winch] emit wound\n",
      " event cranes[1].lifted(19) -> handled\n",
      "10ms take -> shipped(2)\n",
      " spawn extras(bonus = 2)\n spawned extras[0]\n [extras[0]] bonus = 2\n",
      " event extras.full -> ignored\n",
      "send extras[0].scrap -> handled\n",
      " [extras[0]] now ended in scrapped\n event extras[0].ended -> ignored\n",
      "send extras.lift(1) -> queued\n send extras.lift(1)\n dropped extras[0].lift(1): not running\n",
      "send with a number out of range\n"
    )
  end)

  it("replays what C set before it began, and expects what members and outputs did", function()
    local script = small.replay("plain").script
    has(script, "set cranes[1].bonus = 8\nstart\n", "expect emitted shipped(0) shipped(1) shipped(2)\n")
    has(script, "expect cranes[1].loads[1] == 19\n", "expect in(cranes[2].lamps[1].lit)\n")
    assert.not_matches("take", script)
  end)

  it("replays what a member's hook does to its owner and to other members", function()
    has(
      small.replay("meddle").script,
      "stub weigh = 10, 11 { host set tips = 2; host send hire(5); host send extras[0].lift(6); set bonus = 1; "
        .. "host set cranes[0].bonus = 3; host set cranes[2].bonus = 4 }, 12\n"
    )
  end)

  it("replays the overflow of outputs that C left waiting, also on the generated C", function()
    local script = small.replay("hoard").script
    has(script, "keep outputs\n", "expect result faulted\n")
    local path = shell.write(folder .. "/hoard.run", script .. "take\nexpect emitted shipped(0)\n")
    assert.matches(": (%d+) of %1 expectations met", shell.must("%s run %s %s --compiled", shell.DETENT, SPEC, path))
  end)

  it("has every instance in a checkpoint, as after a load", function()
    local loading = list.find(small.decode("load"), function(step)
      return step.command.tag == "load"
    end)
    local known = list.map(loading.records, function(record)
      local held = record.leaves and record.leaves[1] and record.leaves[1].name or record.var and record.value
      return held and ("%s %s %s\n"):format(record.of.name, record.var and record.var.name or "in", held) or nil
    end)
    has(table.concat(known), "cranes[1] bonus 8\n", "cranes[2]/lamps[1] in dark\n", "extras[0] in scrapped\n")
    assert.not_matches("!!", small.show("load", "listing"))
  end)

  it("needs no more code for 100 instances, and no more bytes for a quiet tick", function()
    assert.equal(line_count(small.source), line_count(large.source))
    assert.equal(100 * 7, #large.record("quiet") - #large.record("plain"))
    assert.is_nil(large.replay("meddle").shortfall)
  end)

  it("is refused if a member or an output has changed", function()
    for from, to in pairs({ ["lamp%[2%]"] = "lamp[3]", ["at: u16"] = "at: u32", ["after 5ms"] = "after 6ms" }) do
      local other = compile.must((shell.read(SPEC):gsub(from, to)), { stop_after = "check" }).program.main
      has(select(2, recording.decode(small.record("plain"), other)), "another version of 'yard'")
    end
  end)

  it("is read to its end whichever byte is wrong, though the checksum holds", function()
    local records, bytes = require("recording.records"), small.record("meddle")
    local frame = require("recording.frames").read(bytes).frames[4].bytes
    local parties, memory = { [0] = small.decode("plain")[1].outermost }, require("recording.memory").new()
    assert.is_true(select(2, records.read(frame, parties, memory)))
    for place = 1, #frame do
      for _, byte in ipairs({ "\0", "\63", "\xC2", "\xC4", "\xE6" }) do
        assert.is_table((records.read(frame:sub(1, place - 1) .. byte .. frame:sub(place + 1), parties, memory)))
      end
    end
  end)

  it("reaches a sink of the whole, across a load, and a plain sink hears only the owner", function()
    local heard = "own 0 0\ncrane 2: lift\ncrane 2 enters 1\nwinch 0 enters 0\nlamp 1 enters 1\n"
    assert.equal(heard, small.record("listen"))
  end)

  describe("as a sequence diagram", function()
    local function drawn(text)
      return (squeezed(text):gsub("%-%-+", "-"))
    end

    it("has an arrow for each message, output, spawn and end", function()
      has(
        drawn(small.show("hoard", "sequence")),
        " time (caller) yard cranes[*] cranes[*]/winch cranes[*]/lamps[1] extras[0]\n 0ms |- order(7) ->| | | | |\n",
        " | |- [0..2] lift(7) ->| | | |\n",
        " | |<- [1] lifted(19) -| | | |\n |<- shipped(1) -| | | | |\n",
        " | |- spawn ->|\n",
        " | |<- extras.full | | | |\n",
        " |- scrap ->|\n | |<- ended -|\n",
        " | |- lift(1) -x|\n",
        " == fault: outputs ==\n"
      )
    end)

    it("stays small for 100 instances and for a long run, unless all is asked for", function()
      local wide = large.show("plain", "sequence")
      has(drawn(wide), "|- [0..99] lift(7) ->|", "|<- [3..99] lifted(...) -|")
      assert.is_true(line_count(wide) < 50)
      has(small.show("long", "mermaid"), "rows are left out")
      assert.is_true(#small.show("long", "mermaid") < 20000)
      assert.is_true(line_count(small.show("long", "sequence", true)) > 1500)
    end)

    it("keeps a user's text as text in Mermaid and PlantUML", function()
      has(
        small.show("plain", "mermaid"),
        "sequenceDiagram\n  participant p1 as (caller)\n  participant p2 as yard\n",
        "  Note over p1: 0ms\n  p1->>p2: order(7)\n",
        "  p6-->>p2: ended\n",
        "  p2-xp6: lift(1)\n",
        "say(#34;a#59;b #35;1 #60;b#62;"
      )
      has(
        small.show("plain", "plantuml"),
        "p2 ->x p6 : lift(1)\n",
        "say(<U+0022>a;b <U+0023>1 <U+003C>b",
        "\n@enduml\n"
      )
    end)

    it("replaces a file of its own, and is not mixed with --script", function()
      local command = ("%s trace %s %s"):format(
        shell.DETENT,
        SPEC,
        shell.write(folder .. "/dump", small.record("plain"))
      )
      for _, format in ipairs({ "sequence", "mermaid", "plantuml", "listing" }) do
        shell.must("%s --format %s -o %s/diagram", command, format, folder)
      end
      local status, said = shell.run("%s --format mermaid --script", command)
      assert.equal(2, status)
      has(said, "give --script or --format, not both")
    end)
  end)
end)

describe("the replay of a recording with members", function()
  local SPEC_OF_SHOP = [[
machine clerk {
  output sold(price: u8)
  hook greet()
  enter { greet() }
  state busy { after 1s do { emit sold(7) } -> home }
  final home
}
machine shop {
  event hire, open
  var greeted: u8
  var takings: u32
  member clerks: clerk[2]
  member extra: clerk spawned
  on hire do { spawn extra }
  state shut {
    defer clerks.sold, clerks.ended
    on open -> trading
  }
  state trading {
    on clerks.sold do { takings += price * (index + 1) }
    on clerks.ended do { takings += 100 * (index + 1) }
  }
}]]
  local HOST = [[
#include <stdio.h>
#include <string.h>
#include "shop.h"
static shop_t shop;
static const char *scene;
static void write_out(void *file, const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, file); }
void clerk_hook_greet(clerk_t *m) {
  if (++shop.vars.greeted == 3 && strcmp(scene, "loading") == 0) { shop_load(&shop, "", 0); }
}
int main(int argc, char **argv) {
  detent_recorder recorder;
  scene = argv[1];
  const bool is_late = strcmp(scene, "late") == 0;
  detent_recorder_init_callback(&recorder, write_out, stdout);
  shop_init(&shop);
  shop_record_to(&shop, is_late ? NULL : &recorder);
  shop_start(&shop);
  shop_send(&shop, SHOP_EV_HIRE);
  shop_tick(&shop, 1000);
  if (is_late) { shop_record_to(&shop, &recorder); }
  shop_send(&shop, SHOP_EV_OPEN);
}]]
  local folder
  local function run(command)
    return shell.must("cd %s && " .. command, shell.quote(folder), shell.DETENT)
  end
  local function replayed(scene)
    run("./a.out " .. scene .. " >dump && rm -f replay.run && %s trace shop.hsm dump --script -o replay.run")
    assert.matches(": (%d+) of %1 expectations met", run("%s run shop.hsm replay.run --compiled"))
    return shell.read(folder .. "/replay.run")
  end

  setup(function()
    folder = shell.scratch()
    shell.write(folder .. "/shop.hsm", SPEC_OF_SHOP)
    shell.write(folder .. "/main.c", HOST)
    run("%s build shop.hsm -o . --trace 2>log && cc *.c")
  end)
  teardown(function()
    shell.remove(folder)
  end)

  it("has what a hook writes to the owner as its instance starts or is spawned", function()
    has(replayed("whole"), "{ host set greeted = 1 }, { host set greeted = 2 }", "{ host set greeted = 3 }")
  end)

  it("faults as the target did when a hook called load", function()
    has(replayed("loading"), "host start }", "expect result faulted")
  end)

  it("starts with the deferred outputs of instances", function()
    has(replayed("late"), "deferred clerks[1].sold(7)\n", "deferred clerks[1].ended\n", "expect takings == 321")
  end)
end)
