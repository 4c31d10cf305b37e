-- --minimal and --with, and which of the runtime's headers a build writes.

local list = require("base.list")
local project = require("support.project")
local runtime_header = require("c.runtime")
local shell = require("support.shell")

local CC = "cc " .. shell.STRICT
local DOOR = shell.read("README.md"):match("```hsm\n(.-)```"):gsub("const hook", "hook")
local CORE = "init is next_deadline result send start state stop tick"

local here

before_each(function()
  here = project.new(project.CHECKOUT_ON_PATH)
  here:write("door.hsm", DOOR)
end)
after_each(function()
  here:remove()
end)

local function sorted(words)
  return table.concat(list.sorted_keys(list.words(words)), " ")
end

local function files_in(folder)
  return sorted(here:must("ls " .. folder))
end

describe("a minimal build", function()
  --- The calls that the source defines; the header has to declare the same.
  local function calls(options)
    here:must(("detent build door.hsm -o out %s; %s -Wmissing-prototypes -c out/door.c"):format(options, CC))
    local defined = sorted(here:must("nm door.o | sed -n 's/.* T door_//p'"))
    local declared = here:must([[sed -n -E '/_hook_/d; s/^[a-z][^(]*[ *]door_([a-z_]+)\(.*/\1/p' out/door.h]])
    assert.equal(defined, sorted(declared))
    return defined
  end

  it("of the README's door is three files and at most 300 lines, and runs", function()
    here:replace("door.hsm", "hook", "const hook")
    here:must("detent build door.hsm -o out --minimal")
    assert.equal("detent.h door.c door.h", files_in("out"))
    local lines = tonumber(here:must("cat out/* | wc -l"))
    assert(lines <= 300, lines .. " lines")
    here:write(
      "main.c",
      [[
#include <stdio.h>
#include "door.h"
void door_hook_chime(const door_t *m) { printf("%d ", door_is(m, DOOR_ST_OPEN)); }
int main(void) {
  door_t door;
  door_init(&door);
  door_start(&door);
  door_send(&door, DOOR_EV_PUSH);
  door_tick(&door, 4999);
  printf("%d ", (int)door_next_deadline(&door));
  door_tick(&door, 1);
  printf("%d", door_state(&door) == DOOR_ST_SHUT);
}
]]
    )
    assert.equal("1 1 1", here:must(CC .. " -Iout out/door.c main.c; ./a.out"))
    assert.equal("1 1 1", here:must(CC .. " -Iout -include door.h -include door.c main.c; ./a.out"))
  end)

  it("has the core calls, and those of each part that is added back", function()
    assert.equal(sorted(CORE .. " fault fault_code"), calls("--minimal"))
    here:replace("door.hsm", "hook", "const hook")
    assert.equal(CORE, calls("--minimal"))
    for part, added in pairs({
      snapshots = "save load explain_load",
      names = "state_name event_name",
      can = "",
      feed = "",
    }) do
      assert.equal(sorted(CORE .. " " .. (added == "" and part or added)), calls("--minimal --with " .. part))
    end
    assert.equal(sorted(CORE .. " tick_all can feed"), calls("--minimal --with tick_all,can --with feed"))
  end)

  it("with every part is the default build, which --with does not change", function()
    here:must("detent build door.hsm -o out")
    here:must("detent build door.hsm -o out --check --minimal --with " .. table.concat(require("base.parts"), ","))
    here:must("detent build door.hsm -o out --check --with names")
    here:fails("detent build door.hsm -o out --check --minimal", "out/door.c:1:1: error: this file is stale")
  end)

  it("keeps the calls that other options ask for", function()
    for options, call in pairs({ ["--trace"] = "record_to", ["--crowd"] = "crowd_tick", ["--requests"] = "request" }) do
      local found = list.words(calls("--minimal " .. options))
      assert.truthy(found[call], call)
      assert.falsy(found.save or found.can or found.tick_all or found.state_name)
    end
    assert.matches("void door_hook_chime(", here:must("detent build door.hsm --minimal --stubs"), 1, true)
  end)

  it("names the parts when one is wrong", function()
    local PARTS = "the parts are snapshots, names, can, feed, tick_all, variables"
    for _, command in ipairs({ "build -o out", "check", "run", "test" }) do
      local status, output = here:run(("detent %s door.hsm --minimal --with can,name"):format(command))
      assert.equal(2, status)
      assert.matches("no part 'name'; " .. PARTS .. "; did you mean 'names'?", output, 1, true)
    end
    here:fails("detent check door.hsm --minimal --with ''", "no part ''; " .. PARTS)
    here:must("test ! -e out")
  end)

  it("gets snapshots for a script that reloads", function()
    here:write("door.run", "send push\nreload\ntick 5s\nexpect active shut\n")
    assert.matches("1 of 1 expectations met", here:must("detent run door.hsm door.run --compiled --minimal"))
  end)

  it("links with hosts of other parts, and shares a C file with those that lay its guest out alike", function()
    here:write("step.hsm", "machine step { event go; state one { on go -> done; after 9ms -> done }; final done }")
    for name, options in pairs({ a = "--minimal", b = "--minimal --with can,names", c = "" }) do
      local HOST = 'import "step"\nmachine %s { event go; state x { update once machine step then complete } }'
      here:write(name .. ".hsm", HOST:format(name))
      here:must(("detent build %s.hsm -o out --allow warnings %s"):format(name, options))
      local USE = [[#include "$.h"
        int $(void) { $_t m; $_init(&m); $_start(&m); $_tick(&m, 9); $_tick(&m, 9); return $_result(&m); }
      ]]
      here:write(name .. "_use.c", (USE:gsub("%$", name)))
    end
    here:write(
      "main.c",
      "int a(void), b(void), c(void);\nint main(void) { return a() != 1 || b() != 1 || c() != 1; }\n"
    )
    here:must(CC .. " -Iout out/*.c *.c; ./a.out")
    here:must("cc -fsyntax-only -Iout -include a.h b_use.c")
    here:fails("cc -fsyntax-only -Iout -include a.h c_use.c", "the machine step was built twice")
  end)
end)

describe("the runtime", function()
  it("is copied as far as it is used, and stays for the other machines of a folder", function()
    here:write("sum.hsm", "machine sum { var n: i32 = 1; event go; state s { on go do { n *= n } } }")
    here:must("detent build sum.hsm -o out --minimal --allow warnings")
    assert.equal("detent.h detent_math.h sum.c sum.h", files_in("out"))
    here:must("detent build door.hsm -o out --minimal")
    assert.equal("detent.h detent_math.h detent_port.h door.c door.h sum.c sum.h", files_in("out"))
    here:must(CC .. " -c out/*.c; detent build door.hsm -o out --minimal --check")
  end)

  it("has the loader for a host that fills a table of hooks", function()
    here:must("detent build door.hsm -o out --minimal --hooks table")
    here:must("cc -fsyntax-only -include out/detent_loader.h out/door.c")
  end)

  it("is not copied with --no-runtime, but a copy that would hide it stays fresh", function()
    local BUILD = "detent build door.hsm -o out --trace --no-runtime"
    here:must(("%s; %s --check; %s -I%s/runtime -c out/door.c"):format(BUILD, BUILD, CC, shell.quote(shell.ROOT)))
    assert.equal("door.c door.h", files_in("out"))
    here:write("out/detent.h", "/* Detent runtime: of an older release */\n")
    here:write("out/detent_trace.h", "mine\n")
    here:fails(BUILD .. " --check", "out/detent.h:1:1: error: this file is stale")
    here:must(BUILD)
    assert.equal(shell.read("runtime/detent.h"), here:read("out/detent.h"))
    assert.equal("mine\n", here:read("out/detent_trace.h"))
  end)

  it("is named in a dependency file only on request", function()
    local BUILD = "detent build door.hsm -o out --minimal"
    here:replace("door.hsm", "hook", "const hook")
    assert.equal("out/door.c out/door.h: door.hsm\n", here:must(BUILD .. " --depfile d; cat d"))
    assert.equal(
      "out/door.c out/door.h: door.hsm out/detent.h\n\nout/detent.h:\n",
      here:must(BUILD .. " --depfile d --depend-on-runtime; cat d")
    )
    here:fails(BUILD .. " --depend-on-runtime", "needs --depfile")
  end)

  it("turns no warning off in a file that includes a generated header", function()
    here:must("detent build door.hsm -o out")
    here:write("main.c", '#include "door.h"\nint is_small(unsigned n) { return n >= 0; }\n')
    here:fails(CC .. " -Iout -c main.c", "type-limits")
  end)

  it("defines each name in the header where the compiler expects it", function()
    for _, header in ipairs({ "detent.h", "detent_port.h", "detent_math.h" }) do
      local text = "\n" .. shell.read("runtime/" .. header)
      for _, pattern in ipairs({ "\n#define (DETENT_[%u_]+)", "\nstatic inline [^(]-(detent_[%w_]+)%(" }) do
        for name in text:gmatch(pattern) do
          local is_private = name:find("_H$") or name:find("^DETENT_DEFINE_") or name == "DETENT_SOURCE"
          assert.equal(header, is_private and header or runtime_header(name) or "detent.h", name)
        end
      end
    end
  end)
end)
