-- The prompt and the narration behind it, without a process.

local compile = require("support.compile")
local prompt = require("explain.prompt")
local read_script = require("pipeline.script")
local shell = require("support.shell")

--- Answers a function that types lines and answers what the last one printed; with none, what the opening did.
local function open(text, console)
  local machine, said = compile.must(text, { stop_after = "check" }).program.main, {}
  console = console or {}
  function console.say(line)
    said[#said + 1] = line
  end
  function console.complain(message, fix)
    console.say(("error: %s; %s"):format(message, fix))
  end
  function console.read(script, report)
    return read_script(script, machine, report)
  end
  local conversation = prompt.open(machine, console)
  return function(...)
    for _, line in ipairs({ ... }) do
      said = {}
      conversation:take(line)
    end
    return (table.concat(said, "\n"):gsub(" +", " "))
  end,
    conversation
end

local function says(output, ...)
  local from = 1
  for _, wanted in ipairs({ ... }) do
    local _, to = output:find(wanted, from, true)
    from = assert(to, ("no '%s', in order, in:\n%s"):format(wanted, output))
  end
end

local function lacks(output, unwanted)
  assert(not output:find(unwanted, 1, true), output)
end

local GUARD, PLAYER = shell.read("specs/guard/guard.hsm"), shell.read("specs/player/player.hsm")

describe("the narration", function()
  it("says why each row above the winner did not fire", function()
    says(
      open(GUARD)("tick", "set at_post = true", "authority client", "tick"),
      'skip "killed": health <= 0 is false (health = 100) [test.hsm:',
      'skip "alarm raised": declined, as the authority client may not read alarm_ready',
      'fire "noise heard" of patrolling: at_post is true',
      "call stop_moving()",
      "exit patrolling",
      "enter investigating",
      "set at_post = false (was true)",
      "enter (search) searching"
    )
  end)

  it("blames only the part that decided, and asks no hook twice", function()
    local type_in = open([[machine m { var a: bool = true; var n: i32 = 2; event go(x: i32); hook ask(): i32
      state s { on go if a and not (n < x) and ask() > 0 -> t; on go if ask() == 1 or n == 0 -> t }; state t }]])
    says(type_in("stub ask = 5, 1", "send go(3)"), ": n < x is true (n = 2, x = 3) [", "is false (ask() = 5), n == 0")
    says(type_in("now", "send go(3)"), "fire", "ask() == 1 is true (ask() = 1)")
  end)

  it("mentions a timer that is not due only above a row that fires", function()
    local type_in = open("machine m { var b: bool; state s { after 5s -> t; when b -> t }; state t }")
    lacks(type_in("tick 1s"), "skip 'after")
    says(type_in("set b = true", "tick 1s"), "skip 'after 5s -> t': due in 3s", "fire 'when b -> t'")
  end)

  it("names the status that blocks, and says when it ends", function()
    local type_in = open(PLAYER)
    says(type_in("apply blinded"), "blinded is on for 5s", "blocked by blinded: skate, grapple", "[5s left]")
    says(type_in("send grapple"), "blocked grapple, by the status blinded [test.hsm:")
    says(type_in("tick 5s"), "blinded is off: its time is up")
    says(type_in("send sprint", "tick"), "sprinting is off: sprint_held is false")
  end)

  it("follows inputs, and deferred and delayed events", function()
    local type_in = open([[machine m { event a, b, c; input key, other
      state s { defer b; map key to a; on a do { raise c after 2s } -> t }; state t { on b, c } }]])
    says(type_in(), "input key, which sends a", "defer b, which s keeps")
    says(type_in("input other"), "no active state maps it")
    says(type_in("send b"), "defer b: s keeps it", "waiting b, deferred")
    says(type_in("input key"), "mapped to a", "raise c after 2s", "b, deferred earlier", "raise c [due in 2s]")
    says(type_in("tick 2s"), "event c, now due", "fire")
    says(type_in("send a"), "ignored a: no active state has a row for it")
  end)

  it("tells of conflicts, scores and pushes", function()
    local type_in = open([[machine m { event e
      parallel state p { state l { "left": on e -> u }; state r { "right": on e -> x } }
      utilitarian state u { on e -> push x; state low { utility 1 }; state high { utility 2 } }
      state x { on e -> return } }]])
    says(type_in("send e"), '"right": it conflicts with "left" of l', "choose high in u, by score: low 1.0, high 2.0")
    says(type_in("send e"), "suspend high", "suspend u", "enter x", "u, suspended")
    says(type_in("send e"), "exit x", "wake u", "wake high")
  end)

  it("puts faults into words, and cuts a runaway short", function()
    local type_in = open([[machine m { var n: i32; event cut, spin
      state s { on cut if 6 / n > 1; on spin -> t }; state t { always -> t } }]])
    says(type_in("send cut"), "fault an integer was divided by zero, in 6 / n", "Faulted")
    says(type_in("tick"), "the machine is not running")
    says(type_in("start", "send spin"), "more lines", "'limit steps' is 200")
  end)
end)

describe("the prompt", function()
  it("lists the rows that an event can get to, with timers and conditions", function()
    local output = open([[machine m { var n: i32; event a, b(x: u8), unused; invariant n > 0
      state top { on a, b -> z; state s { on a -> z; after 3s -> z; when n > 4 -> z } }; state z }]])(
      "tick 1s",
      "now"
    )
    says(
      output,
      "Now in top > s",
      "send a -> z",
      "send b(x: u8) -> z",
      "after 3s -> z [due in 2s]",
      "(n = 0)",
      "broken"
    )
    lacks(output, "unused")
    lacks(output, "send a, b")
  end)

  it("survives mistakes, and suggests what was meant", function()
    local type_in = open(PLAYER)
    for line, fix in pairs({
      ["sned jump"] = "'send'",
      ["send jmup"] = "'jump'",
      ["jump"] = "'send jump'",
      ["stamina = 3"] = "'set stamina = 3'",
      ["udno"] = "'undo'",
      ["send fall(rail)"] = "'surface.rail'",
    }) do
      says(type_in(line), "did you mean " .. fix)
    end
    for _, line in ipairs({ "send jump; nonsense", '"', "}", "\255\0", "undo", "undo 2", "save", "send (" }) do
      says(type_in(line), "error: ")
    end
    says(type_in("history"), "no commands yet")
  end)

  it("undoes commands, stubs and failures included", function()
    local type_in, conversation = open(GUARD)
    type_in("stub walk_to_post = failure, success", "tick", "send hit(30)", "expect health == 1")
    assert.is_true(conversation:has_failed())
    says(type_in("undo", "undo", "undo", "vars"), "health = 100")
    assert.is_false(conversation:has_failed())
    says(type_in("tick"), "answers failure")
  end)

  it("puts early settings before the start, as a script does", function()
    local type_in = open("machine m { var b: bool; state s { always if b -> t }; state t }")
    says(type_in("set b = true"), "before the start", "enter t", "Now in t")
  end)

  it("takes a stub of several lines, and tells what its block sets", function()
    local type_in = open("machine m { var n: i32; event e; hook h(): bool; state s { on e if h() } }")
    type_in("tick", "stub h = false,", "true {", "set n = 4", "}", "send e")
    says(type_in("send e"), "set n = 4 (was 0)", "h(), which answers true", "fire")
    says(type_in("fault 7"), "reported a fault, with code 7")
  end)

  it("says where the generated C differs", function()
    local type_in, conversation = open("machine m { event e; state s { on e -> t }; state t }", {
      witness = function()
        return { leaves = {}, values = {}, calls = {}, result = 0 }
      end,
    })
    says(type_in("send e"), "differs from the interpreter in its active states: 'nothing', not 't'")
    assert.is_true(conversation:has_failed())
  end)

  it("meets the expectations of every case, looking around between the lines", function()
    local played = 0
    for path in shell.must("ls tests/cases/*.run"):gmatch("[^\n]+") do
      local type_in, conversation = open(shell.read((path:gsub("run$", "hsm"))))
      for line in io.lines(path) do
        lacks(type_in("vars", line), "error: ")
      end
      assert(not conversation:has_failed(), path)
      played = played + 1
    end
    assert.is_true(played > 0)
  end)
end)
