local unused = dofile("tests/warnings/unused.lua")

local HEADER = "struct a_instance { struct { int mine; } vars; int read, written[2], measured; };\n"
local SOURCE = [[
enum { a_named, a_unnamed };
typedef struct { int wanted, unwanted; } a_row;
static const a_row a_rows[] = {{.wanted = 1, .unwanted = 2}};
static inline int a_idle(void) { return 0; }
int a_run(struct a_instance *m) {
  m->written[m->read] = (int)sizeof m->measured;
  return a_rows[a_named].wanted;
}
]]

describe("the check for unused C", function()
  it("finds each kind, and nothing that is used", function()
    local command = "clang -xc -w -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump - <<'END'\n%s%sEND\n"
    local pipe <close> = assert(io.popen(command:format(HEADER, SOURCE)))
    assert.same({
      "member a_instance.written",
      "member a_instance.measured",
      "constant a_unnamed",
      "member a_row.unwanted",
      "static a_idle",
    }, unused(pipe:read("a"), SOURCE, HEADER))
  end)
end)
