-- What `const hook` keeps a hook from doing, what that saves, and what stays as it was.

local compile = require("support.compile")
local project = require("support.project")
local shell = require("support.shell")

local SPEC = [[
machine m {
  var n: u8
  event go, more
  CONST hook note(k: u8)
  CONST hook is_ready(): bool
  on more do { note(0) }
  state a { on go if is_ready() do { n += 1; note(n) } -> b }
  state b { on go do { note(9) } -> done }
  final done
}
]]
local PLAIN, CONST = SPEC:gsub("CONST ", ""), SPEC:gsub("CONST", "const")
local IS_READY = "bool m_hook_is_ready(%s m_t *m) { (void)m; return true; }\n"

describe("a const hook", function()
  local here
  before_each(function()
    here = project.new(project.CHECKOUT_ON_PATH)
    here:write("m.hsm", CONST)
  end)
  after_each(function()
    here:remove()
  end)

  --- The commands that build and run a program on m.hsm, whose hook `note` has this body.
  local function program(qualifier, note, main)
    local text =
      '#include <stdio.h>\n#include "m.h"\n%svoid m_hook_note(%s m_t *m, uint8_t k) { (void)m, (void)k; %s }\n'
    here:write(
      "main.c",
      text:format(IS_READY:format(qualifier), qualifier, note)
        .. ("int main(void) { m_t m; m_init(&m); %s return 0; }\n"):format(main or "")
    )
    return "detent build m.hsm -o out; cc -Werror -Iout out/m.c main.c; ./a.out"
  end

  it("costs an instance no more than an extern does", function()
    local function instance(spec)
      return compile.must(spec).output.header:match("struct m_instance (%b{})")
    end
    assert.equal(instance((SPEC:gsub("CONST hook", "extern"))), (assert(instance(CONST))))
    assert.is_nil(compile.must(CONST).output.source:find("FAULTED"))
  end)

  for _, deed in ipairs({ "m_send(m, M_EV_GO);", "m->vars.n = 1;", "char b[99]; m_save(m, b, sizeof b);" }) do
    it("does not compile with: " .. deed, function()
      here:fails(program("const", deed), "main.c:4:")
    end)
  end

  it("cannot save a machine that is hosted, either", function()
    local header = compile.must(CONST .. "machine host { state s { update once machine m } }").output.header
    assert.matches("size_t m_save(m_t *m,", header, 1, true)
    assert.matches("size_t host_save(host_t *m,", header, 1, true)
  end)

  it("may ask what the machine can do while that settles", function()
    here:write("m.hsm", (CONST:gsub("n %+= 1", "raise more")))
    local commands = program("const", 'printf("%d", m_can(m, M_EV_MORE));', "m_start(&m); m_send(&m, M_EV_GO);")
    assert.equal("11", here:must(commands))
  end)

  it("sees the machine's own rows in the middle of a move, also after a load", function()
    local spec = CONST:gsub("final done", "state done { on go -> a }; after 5ms do { n = 0 }")
    here:write("m.hsm", spec)
    local main = [[char b[M_SNAPSHOT_SIZE]; m_start(&m); m_send(&m, M_EV_GO);
      m_save(&m, b, sizeof b); m_init(&m); m_load(&m, b, sizeof b); m_send(&m, M_EV_GO);]]
    local note = 'printf("%d %u;", m_can(m, M_EV_MORE), (unsigned)m_next_deadline(m));'
    assert.equal("1 5;1 5;", here:must(program("const", note, main)))
  end)

  it("lets old snapshots load, even one with what the hook sent as the machine ended", function()
    here:write("m.hsm", PLAIN)
    local save = [[FILE *file = fopen("saved", "wb"); m_start(&m);
      for (int i = 0; i < 3; i++) {
        char b[1000] = {0}; m_save(&m, b, sizeof b); fwrite(b, sizeof b, 1, file); m_send(&m, M_EV_GO); }]]
    here:must(program("", "if (k == 9) { m_send(m, M_EV_MORE); }", save))
    here:write("m.hsm", CONST)
    local load = [[FILE *file = fopen("saved", "rb");
      for (char b[1000]; fread(b, sizeof b, 1, file) == 1 && m_load(&m, b, sizeof b);) {
        printf("%s %d %d;", m_state_name(m_state(&m)), m.vars.n, (int)m_result(&m)); }]]
    assert.equal("a 0 0;b 1 0;done 1 1;", here:must(program("const", "", load)))
  end)

  it("takes no block in a script", function()
    here:write("m.run", "stub is_ready = true { send go }\nstub note = {}\nstub note = 1\n")
    local status, output = here:run("detent run m.hsm m.run")
    assert.equal(1, status)
    assert.matches("m.run:1:6: error: 'is_ready' is a const hook.-remove 'const'", output)
    assert.matches("m.run:2:6: error: 'note' is a const hook", output)
    assert.is_nil(output:find("a block says"))
  end)

  it("leaves a script its `fault` command, also on the C", function()
    here:write("m.run", "fault 3\nexpect result faulted\n")
    assert.matches("1 of 1 expectations met", here:must("detent run m.hsm m.run --compiled"))
  end)

  it("has a stub that compiles, also in a table", function()
    here:must(("detent build m.hsm -o out --hooks table --stubs >hooks.c; cc %s -Iout -c hooks.c"):format(shell.STRICT))
    assert.matches("void m_hook_note(const m_t *m, uint8_t k) {", here:read("hooks.c"), 1, true)
  end)

  it("is recorded without a look at the variables", function()
    local function looks(spec)
      return select(2, compile.must(spec, { options = { trace = true } }).output.source:gsub("record_data%(m", ""))
    end
    local without_hooks = "machine m { var n: u8; event go; state a { on go do { n += 1 } } }"
    assert.equal(looks(without_hooks), looks(CONST))
    assert.is_true(looks(PLAIN) > looks(CONST))
  end)

  it("shows in the model's dump", function()
    assert.matches("\nconst hook note\n", here:must("detent check m.hsm --dump model"))
  end)

  describe("in the report", function()
    local function report(spec)
      here:write("m.hsm", spec)
      return here:must("detent build m.hsm -o out --report"), here:read("out/m.c")
    end
    local function count(text, pattern)
      return (select(2, text:gsub(pattern, "")))
    end

    it("saves what it says of one that is not const", function()
      local lean, lean_source = report(CONST)
      local said, source = report((SPEC:gsub("CONST ", "", 1):gsub("CONST", "const")))
      assert.is_nil(lean:find("hooks"))
      assert.matches("\ncost of hooks: +not const: note\n", said)
      local with, without =
        said:match("bytes:([^\n]*)"):gmatch("(%d+) %("), lean:match("bytes:([^\n]*)"):gmatch("(%d+) %(")
      local cost = "%d (64-bit), %d (32-bit Arm), %d (AVR) bytes more, for a queue, a busy flag, a fault code\n"
      assert.matches(cost:format(with() - without(), with() - without(), with() - without()), said, 1, true)
      local writes = count(source, "m%->gate = ") - count(lean_source, "m%->gate = ")
      local code = "%d tests for a fault, %d writes of the busy flag\n"
      assert.matches(code:format(count(source, "_FAULTED%(m"), writes), said, 1, true)
    end)

    it("names the hooks of hosted machines", function()
      local guest = PLAIN:gsub("machine m", "machine guest")
      assert.matches(
        "not const: guest.note, guest.is_ready\n",
        (report(guest .. "machine m { state s { update once machine guest } }"))
      )
    end)
  end)
end)
