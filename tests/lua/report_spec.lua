-- `detent build --report`: its bytes against a C compiler's, and its chains against counts made by hand.

local compile = require("support.compile")
local longest_chain = require("model.chain")
local shell = require("support.shell")

describe("the report's bytes", function()
  local TARGETS = { { "x86_64-linux-gnu", "aarch64-linux-gnu" }, { "thumbv6m-none-eabi" }, { "avr -mmcu=atmega328p" } }
  local HOST = [[
    machine inner { var a: u8; var b: i64; var p: ptr; event go(x: u16, s: str)
      state s { on go do { raise go(x, s) } } }
    machine host { var c: bool; event go(x: u16, s: str); state one { update once machine inner; on go -> push two }
      state two { var d: u16; after 1s -> return } }]]
  local OF_C = 'include "c.h"\nextern struct s "struct s" { n: u8 }\nmachine c { var v: s[2]; state a }'
  local folder
  setup(function()
    folder = shell.scratch()
    shell.write(folder .. "/host.hsm", HOST)
  end)
  teardown(function()
    shell.remove(folder)
  end)

  for _, call in ipairs({
    "tests/bench/flat.hsm",
    "tests/bench/deep.hsm --opt size",
    "tests/bench/hooked.hsm --crowd --hooks table",
    "specs/link/link.hsm --trace",
    "specs/npc/npc.hsm",
    "specs/player/player.hsm --line",
    "tests/c/flock.hsm --crowd",
    "tests/fuzz/owner.hsm --hooks table",
    "SCRATCH/host.hsm",
    "SCRATCH/host.hsm --opt size --requests",
  }) do
    it("are those of sizeof for " .. call, function()
      local stem = call:match("(%w+)%.hsm")
      local said = shell.must("%s build %s -o %s --report", shell.DETENT, call:gsub("SCRATCH", folder), folder)
      local base, name = folder .. "/" .. stem, said:match("machine: +(%S+)")
      local total = "0"
      local instance_bytes = said:match("instance bytes:([^\n]*)"):gmatch("(%d+) %(")
      local table_bytes = said:match("table bytes:([^\n]*)"):gmatch("(%d+) %(")
      local source = shell.read(base .. ".c"):gsub("DETENT_ROM struct %b{}", "DETENT_ROM")
      for declaration in source:gmatch("\nstatic [^\n=]*DETENT_ROM[^\n=]*") do
        local table_name = declaration:match("([%w_]+)%[")
        local is_optional = not table_name or declaration:find("char %*const") or table_name:find("_saved_")
        total = total .. ((is_optional or table_name:find("_row_infos")) and "" or " + sizeof " .. table_name)
      end
      for _, targets in ipairs(TARGETS) do
        local checks = '#include "%s.c"\n_Static_assert(sizeof(%s_t) == %s, "");\n_Static_assert(%s == %s, "");\n'
        shell.write(folder .. "/check.c", checks:format(stem, name, instance_bytes(), total, table_bytes()))
        for _, target in ipairs(targets) do
          shell.must("clang --target=%s -w -ffreestanding -fsyntax-only %s/check.c", target, folder)
        end
      end
    end)
  end

  it("come with the back end and its reason", function()
    local function report(call)
      return shell.must("%s build tests/bench/%s -o %s --report", shell.DETENT, call, folder)
    end
    assert.matches("back end: +a jump table whose cells are data\n", report("flat.hsm"))
    assert.matches("a table of rows, as %-%-opt size asks", report("flat.hsm --opt size"))
    assert.matches("back end: +a jump table of handlers\n", report("regions.hsm"))
    assert.matches(
      "more if C's structs",
      shell.must("%s build %s -o %s --report", shell.DETENT, shell.write(folder .. "/c.hsm", OF_C), folder)
    )
    assert.matches("has no events", report("crowd.hsm"))
  end)
end)

describe("the longest chain", function()
  local function counts(expected, what, body, before)
    it("counts " .. what, function()
      local text = (before or "") .. "machine m { var n: i32; event go, more\n" .. body .. " }"
      local program = compile.must(text:gsub("ACT", "{ n += 1 }"), { stop_after = "check" }).program
      assert.equal(expected, (select(2, longest_chain(program))))
    end)
  end
  local GUEST = "machine g { var n: i32; state x { enter ACT; state y { enter ACT } } }\n"

  counts(
    3,
    "rows that continue beside the winner",
    "any { on * do ACT continue }; state a { on go do ACT continue; on go do ACT }"
  )
  counts(0, "nothing for a bare move", "state a { on go -> b }; state b")
  counts(
    4,
    "exits, the action and default entries",
    [[
    state a { exit ACT; on go do ACT -> b }
    state b { enter ACT; state c { enter ACT }; state d { enter ACT; state e { enter ACT } } }]]
  )
  counts(
    2,
    "nothing above the move",
    [[
    state top { enter ACT; exit ACT; state a { exit ACT; on go -> b }; state b { enter ACT } }]]
  )
  counts(3, "always rows", "state a { on go do ACT -> b }; state b { always do ACT -> c }; state c { enter ACT }")
  counts(3, "each raised event", "state a { on go do { raise more; raise more }; on more do ACT }")
  counts(1, "no delayed event", "state a { on go do { raise go after 1s } }")
  counts(2, "completions", "state a { finish do ACT -> z; state b { on go do ACT -> f }; final f }; state z")
  counts(2, "every region", "parallel state p { state a { on go do ACT }; state b { on go do ACT } }")
  counts(4, "deferred events", "limit queue 3; state a { defer more; on go do ACT -> b }; state b { on more do ACT }")
  counts(2, "a hosted machine's start", "state a { on go -> b }; state b { update once machine g }", GUEST)
  counts(math.huge, "no end to always rows", "state a { on go -> b }; state b { always if n < 9 do ACT -> b }")
  counts(math.huge, "no end to raising", "state a { on go do { raise more }; on more do { raise go } }")
  counts(6, "each round of a loop", "state a { on go do { for i in 1..5 { raise more } }; on more do ACT }")
  counts(2, "what an action raises", "action f() { raise more }; state a { on go do { f() }; on more do ACT }")

  local KID = [[machine k { var n: i32; event poke, quit; output said
    state x { enter ACT; on poke do { emit said }; on quit -> z }; final z }
  ]]
  counts(3, "a message and its answer", "member ks: k[4]; on go do { send ks[0].poke }; on ks.said do ACT", KID)
  counts(9, "a message to each instance", "member ks: k[4]; on go do { send ks.poke }; on ks.said do ACT", KID)
  counts(2, "a member's end", "member one: k; on go do { send one.quit }; on one.ended do ACT", KID)
  counts(2, "a spawn", "member ks: k[4] spawned; on go do { spawn ks }", KID)
  counts(1, "what C sends to a member", "member ks: k[4]", KID)
  counts(4, "each member apart", "member a: k; member b: k; on a.said do { send b.poke }; on b.said do ACT", KID)
  counts(2, "a hosted machine's outputs", "event poke; state a { update once machine k; on k.said do ACT }", KID)
  counts(math.huge, "no end to an exchange", "member one: k; on one.said do { send one.poke }", KID)

  for depth = 1, 12 do
    local nest = ""
    for level = depth, 1, -1 do
      nest = ("state s%d { enter ACT; exit ACT; %s }"):format(level, level == depth and "on go -> s1" or nest)
    end
    counts(2 * depth, depth .. " levels", "state top { enter ACT; exit ACT; " .. nest .. " }")
  end
end)
