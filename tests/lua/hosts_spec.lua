-- What only a C host can show: calls from hooks, and several generated files in one program.

local shell = require("support.shell")

describe("a host", function()
  local folder

  before_each(function()
    folder = shell.scratch()
  end)

  after_each(function()
    shell.remove(folder)
  end)

  local function write(files)
    for name, text in pairs(files) do
      shell.must("mkdir -p %s", shell.quote((folder .. "/" .. name):match("(.*)/")))
      shell.write(folder .. "/" .. name, text .. "\n")
    end
  end

  local function build(arguments)
    shell.must("cd %s && %s build %s -o out --allow warnings", shell.quote(folder), shell.DETENT, arguments)
  end

  local function compile(arguments)
    return shell.run("cd %s && cc %s -I. -Iout %s", shell.quote(folder), shell.STRICT, arguments)
  end

  local function output()
    return select(2, compile("out/*.c *.c && ./a.out"))
  end

  for _, opt in ipairs({ "speed", "size" }) do
    it("may ask and send to the running member of a crowd from its hook, with --opt " .. opt, function()
      write({
        ["s.hsm"] = [[machine s {
          var ammo: i32 = 3
          event shoot, hit
          hook fire()
          state walk { on shoot do { ammo -= 1 } -> aim }
          state aim { enter { fire() }; on hit -> rest; state low; state high }
          state rest
        }]],
        ["main.c"] = [[#include <stdio.h>
          #include <stdlib.h>
          #include "s.h"
          static s_crowd_t crowd;
          void s_hook_fire(s_t *m) {
            s_t copy;
            s_crowd_get(&crowd, 0, &copy);
            printf("%d %d %d ", s_can(m, S_EV_HIT), s_crowd_is(&crowd, 0, S_ST_AIM), copy.vars.ammo);
            printf("%d ", s_crowd_send(&crowd, 0, S_EV_HIT) == DETENT_QUEUED);
          }
          int main(void) {
            s_crowd_init(&crowd, malloc(s_crowd_size(2)), 2);
            s_crowd_start(&crowd);
            s_crowd_send(&crowd, 0, S_EV_SHOOT);
            printf("%s %d", s_state_name(s_crowd_state(&crowd, 0)), crowd.vars.ammo[0]);
          }]],
      })
      build("s.hsm --crowd --opt " .. opt)
      assert.equal("1 1 2 1 rest 2", output())
    end)
  end

  describe("of two machines that import a guest of one name", function()
    local SUCCEEDS = "machine step { state one { after 10ms -> done }; final done success }"
    local FAILS = "machine step { var n: i64 = 7; state one { when n == 7 -> done }; final done failure }"

    local function prepare(first, second, options)
      write({ ["main.c"] = '#include <stdio.h>\nint a(void), b(void);\nint main(void) { printf("%d %d", a(), b()); }' })
      for name, guest in pairs({ a = first, b = second }) do
        write({
          [name .. "/lib.hsm"] = guest,
          [("%s/%s.hsm"):format(name, name)] = ('import "lib"\nmachine %s { state x { %s } }'):format(
            name,
            "update once machine step then complete"
          ),
          [("use_%s.c"):format(name)] = ([[#include "$.h"
            int $(void) { $_t m; $_init(&m); $_start(&m); $_tick(&m, 10); $_tick(&m, 10); return $_result(&m); }
          ]]):gsub("%$", name),
        })
      end
      build("a/a.hsm " .. options)
      build("b/b.hsm")
    end

    local function copies()
      return select(2, shell.must("nm %s/a.out", shell.quote(folder)):gsub(" step_init_", ""))
    end

    local BOTH_HEADERS = "-fsyntax-only -include a.h -include b.h main.c"

    it("links one copy if they are equal", function()
      prepare(SUCCEEDS, SUCCEEDS, "")
      assert.equal("1 1", output())
      assert.equal(1, copies())
      assert.equal(0, (compile(BOTH_HEADERS)))
    end)

    it("keeps them apart if their options differ", function()
      prepare(SUCCEEDS, SUCCEEDS, "--trace")
      assert.equal("1 1", output())
      assert.equal(2, copies())
    end)

    it("keeps different guests apart, and refuses both in one file", function()
      prepare(SUCCEEDS, FAILS, "")
      assert.equal("1 2", output())
      assert.matches("two different machines", select(2, compile(BOTH_HEADERS)))
    end)
  end)

  it("may declare a pointer's typedef in a header without a guard", function()
    write({
      ["g.hsm"] = 'include "body.h"\nmachine g { var body: ptr "body_t"; state s }',
      ["body.h"] = "typedef struct { int x; } body_t;",
    })
    build("g.hsm")
    assert.same({ 0, "" }, { compile("-fsyntax-only out/g.c") })
  end)
end)
