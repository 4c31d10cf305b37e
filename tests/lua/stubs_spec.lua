local manual = require("support.manual")
local project = require("support.project")
local shell = require("support.shell")

local shown = manual.page("docs/building.md")

local GUEST = [[
enum mood { calm, cross }
extern shared(x: f32): f64
machine pet {
  var feeling: mood
  var sum: f64
  hook feel(was: mood): mood in {mood.cross}
  state awake { enter { feeling = feel(feeling); sum = shared(1) } }
}
]]

local HOST = [[
import "pet.hsm"
enum side { left = 2, right }
struct spot { sides: side[2], name: str }
machine owner {
  var home: spot
  hook look(from: spot, rows: u8[2][2], near: ptr spot): spot
  var n: i64
  var root: f64
  var text: str
  var thing: ptr
  hook count(m: u8, int: str, p: ptr): i64 in 3..9
  hook title(): str
  hook find(): ptr
  hook walk(): result
  extern is_ready(): bool
  extern sqrt(x: f64): f64
  state start {
    enter { n = count(1, "", null); text = title(); thing = find(); root = sqrt(f64(f32(n)) + 1 + shared(2)) }
    exit { home = look(home, [ [1] ], null) }
    when is_ready() -> walking
    update once machine pet
  }
  state walking { update once walk() }
}
]]

local MAIN = [[
#include "owner.h"
#ifdef TABLE
extern const owner_hooks_t owner_hooks;
#endif
int main(void) {
  owner_t m;
  owner_init(&m);
#ifdef TABLE
  owner_set_hooks(&m, &owner_hooks);
#endif
  owner_start(&m);
  owner_tick(&m, 1);
  return !(m.vars.n == 3 && m.vars.root > 1.9 && m.vars.text[0] == 0 && owner_result(&m) == DETENT_RUNNING);
}
]]

describe("detent build --stubs", function()
  local here
  before_each(function()
    here = project.new(project.CHECKOUT_ON_PATH)
  end)
  after_each(function()
    here:remove()
  end)

  local function link_and_run(flags)
    here:must(("cc %s -Wmissing-prototypes %s -I. -Iout *.c out/*.c -lm && ./a.out"):format(shell.STRICT, flags))
  end

  it("prints what the manual shows, and writes nothing", function()
    here:must("detent new door")
    here:enter("door")
    local before = here:must("touch hooks.c; ls -AR")
    here:must(shown("Stubs for the hooks", "sh"))
    assert.equal(shown("Stubs for the hooks", "c"), here:read("hooks.c"))
    assert.equal(before, here:must("ls -AR"))
  end)

  for _, case in ipairs({ { "", "" }, { "--hooks table", "-DTABLE" }, { "--crowd --opt size", "" } }) do
    it(("defines all that a machine and its guest call, with '%s'"):format(case[1]), function()
      here:write("pet.hsm", GUEST)
      here:write("owner.hsm", HOST)
      here:write("main.c", MAIN)
      here:must(("detent build owner.hsm -o out --stubs %s >hooks.c"):format(case[1]))
      assert.matches("return PET_MOOD_CROSS;", here:read("hooks.c"))
      link_and_run(case[2])
    end)
  end

  it("leaves externs to the spec's includes", function()
    here:write("board.h", "#define pin(n) ((n) > 0)\n")
    here:write(
      "a b.hsm",
      'include "board.h"\nmachine a { extern pin(n: u8): bool\n hook h(on: bool)\n state s { enter { h(pin(1)) } } }'
    )
    here:write("main.c", "int main(void) { return 0; }\n")
    here:must("detent build 'a b.hsm' -o out --stubs >hooks.c")
    link_and_run("")
  end)

  it("prints nothing for a wrong spec or call", function()
    here:write("a.hsm", "machine a { state s { enter { h() } } }")
    assert.equal(1, here:fails("detent build a.hsm --stubs >hooks.c", "a.hsm:1:"))
    assert.equal("", here:read("hooks.c"))
    for _, options in ipairs({ "", "--stubs --check", "--stubs --depfile d" }) do
      assert.equal(2, here:fails("detent build a.hsm " .. options, "missing option '-o'"))
    end
    assert.equal(2, here:fails("detent build a.hsm --stubs --report", "one at a time"))
  end)
end)
