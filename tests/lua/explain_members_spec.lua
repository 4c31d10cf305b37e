-- What explanations, failures, the prompt and coverage say of members and outputs, without a process.

local compile = require("support.compile")
local coverage = require("results.coverage")
local diagnostic = require("base.diagnostic")
local exchanges = require("script.exchanges")
local explain = require("explain")
local has = require("support.has")
local instances = require("model.instances")
local playback = require("pipeline.playback")
local prompt = require("explain.prompt")
local read_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")

local SPEC = [[
machine grunt {
  var health: i16 = 10
  event alert, hit(damage: i16), shout, ping, crash
  output ready(n: i16), pong
  limit outputs 2
  on hit do { health -= damage }
  on shout do { emit ready(1); emit ready(2); emit ready(3) }
  on ping do { emit pong }
  on crash do { health = 1 / (health - health) }
  invariant health < 100
  state alive {
    always if health <= 0 -> dead
    state patrolling { on alert do { emit ready(health) } -> fighting }
    state fighting { on alert -> patrolling }
  }
  final dead
}
machine squad {
  event recruit, alarm, shoot(who: u8), flood
  output wiped_out
  limit messages 4
  member grunts: grunt[3] spawned
  member chief: grunt
  on recruit do { spawn grunts(health = 30) }
  on alarm do { send grunts.alert }
  on shoot do { send grunts[who].hit(30) }
  on flood do { for i in 0..9 { send chief.alert } }
  on grunts.ready do {}
  on grunts.ended if count(grunts) == 0 do { emit wiped_out }
  on chief.pong do { send chief.ping }
}
]]

describe("with members,", function()
  local compilation = compile.must(SPEC, { stop_after = "check" })
  local machine = compilation.program.main
  local function commands_of(script)
    return session.with_start(read_script(source.new("test.run", script), machine, diagnostic.report()))
  end
  local function squeezed(text)
    return (text:gsub("  %[[^]]*:%d+%]", ""):gsub(" +", " "))
  end
  local function explained(script)
    local said = {}
    explain(commands_of(script), machine, function(lines)
      said[#said + 1] = lines
    end)
    return squeezed(table.concat(said, "\n"))
  end
  local function failures(script)
    return squeezed(compile.rendered(playback.new(compilation, nil, machine):play(source.new("t.run", script)).report))
  end

  it("--explain follows a message from its row to each instance, and the outputs back", function()
    has(
      explained("send recruit\nsend recruit\nsend alarm\nsend shoot(1)\nsend shoot(0)"),
      "spawn grunts(health = 30)\n spawned grunts[1]\n enter (grunts[1]) alive\n",
      "send grunts.alert\n deliver grunts.alert, to each instance\n fire (grunts[0]) 'on alert -> fighting'",
      "emit (grunts[1]) ready(30)\n",
      "event grunts[1].ready(30)\n fire 'on grunts.ready'\n dropped alert: grunts[2] is not running\n",
      "deliver grunts[1].hit(30)\n fire (grunts[1]) 'on hit'\n set (grunts[1]) health = 0 (was 30)\n",
      "event grunts[1].ended\n",
      "count(grunts) == 0 is false (count(grunts) = 1)",
      "emit wiped_out"
    )
  end)

  for script, cause in pairs({
    ["send chief.shout"] = "fault (chief) too many outputs are waiting to be taken; 'limit outputs' is 2",
    ["send chief.crash"] = "fault a member faulted and no row took that",
    ["send flood"] = "fault too many messages are waiting; 'limit messages' is 4",
    ["send chief.ping"] = "fault messages, rows or events kept causing each other; a call delivers at most",
    ["send shoot(3)"] = "fault the index 3 is out of range for ",
  }) do
    it("--explain gives the cause of the fault of " .. script, function()
      local said = explained(script)
      has(said, cause)
      assert.is_true(#said < 3000)
    end)
  end

  it("a failure says where the instances are, and how they came there", function()
    has(
      failures("send recruit\nsend alarm\nexpect in(grunts[0].dead) or in(grunts[2].alive) or chief.health == 1"),
      "but found grunts[0] is in fighting, grunts[2] is not running, chief.health = 10",
      "spawned grunts[0]",
      "emit (grunts[0]) ready(30)"
    )
    has(
      failures("send recruit\nsend grunts[0].hit(-90)"),
      "'health < 100' of the member 'grunts[0]' is broken: health = 120"
    )
  end)

  it("the prompt puts instances together that stand alike, and offers no output as an event", function()
    local said
    local console = {}
    function console.say(line)
      said = (said or "") .. line .. "\n"
    end
    console.complain = console.say
    function console.read(script, report)
      return read_script(script, machine, report)
    end
    local conversation = prompt.open(machine, console)
    local function take(line)
      said = ""
      conversation:take(line)
      return squeezed(said)
    end
    take("send recruit")
    has(
      take("send recruit"),
      "; grunts[0..1] in patrolling; grunts[2] not running; chief in patrolling\n",
      " send (grunts[0..1]) alert -> fighting\n",
      " hears chief.pong\n"
    )
    assert.not_matches("send [%w.]*pong", take("now"))
    has(take("vars"), "(grunts[0..1]) health = 30\n (grunts[2]) health = 10\n")
    assert.equal(" in patrolling\n health = 30\n", take("vars grunts[1]"))
    assert.equal(" health = 10\n", take("vars chief.health"))
    has(take("vars grunts[3]"), "there is no variable 'grunts[3]' now")
  end)

  it("outputs wait after 'keep outputs', until 'take' takes the oldest", function()
    local wipe = "send recruit\nsend shoot(0)\n"
    local script = "keep outputs\n" .. wipe .. "expect emitted\n" .. wipe .. "take\nexpect emitted wiped_out\n"
    assert.equal("", failures(script .. "take\nexpect emitted wiped_out\ntake\nexpect emitted"))
    has(failures("keep going"), "outputs")
  end)

  it("a run's messages are those that were delivered, and its outputs those that were emitted", function()
    local outermost, happenings = instances.outermost(machine), nil
    local playing = session.new(machine, function(happening)
      happenings[#happenings + 1] = happening
    end)
    local arrows = {}
    for _, command in ipairs(commands_of("send recruit\nsend alarm\nsend grunts[0].hit(30)")) do
      happenings = {}
      playing:perform(command)
      for _, each in ipairs(exchanges.of_call(outermost, command, happenings)) do
        local from, to = each.from and each.from.name or "C", each.to and each.to.name or "C"
        arrows[#arrows + 1] = ("%s %s %s %s"):format(from, each.is_dropped and "-x" or "->", to, each.text)
      end
    end
    assert.same({
      "C -> squad recruit",
      "squad -> grunts[0] spawn",
      "C -> squad alarm",
      "squad -> grunts[0] alert",
      "grunts[0] -> squad ready(30)",
      "squad -x grunts[1] alert",
      "squad -x grunts[2] alert",
      "C -> grunts[0] hit(30)",
      "grunts[0] -> squad ended",
      "squad -> C wiped_out",
    }, arrows)
  end)

  it("coverage counts a row that any instance took", function()
    local reached = coverage.new({ machine })
    reached:add(machine, commands_of("send recruit\nsend recruit\nsend grunts[1].alert\nsend chief.hit(1)"))
    local tally, gaps = coverage.no_tally(), ""
    for _, gap in ipairs(reached:count(tally)) do
      gaps = gaps .. gap.message .. "\n"
    end
    has(gaps, "state dead in the machine grunt was never entered", "'on alert -> patrolling' of fighting in the")
    assert.not_matches("on alert %-> fighting", gaps)
    assert.not_matches("on hit", gaps)
    assert.same({ states = 4, states_reached = 3, rows = 14, rows_reached = 4 }, tally)
  end)
end)
