local compile = require("support.compile")
local shell = require("support.shell")

local BUILD_EXAMPLE = "gen/detent build specs/%s/%s.hsm -o %s --report"

local function states(prefix, count)
  local lines = {}
  for index = 1, count do
    local format = "state %s%d { on go do { n += %d } -> %s%d; on back -> %s1 }"
    lines[index] = format:format(prefix, index, index, prefix, index % count + 1, prefix)
  end
  return table.concat(lines, "\n")
end

local function machine(body)
  return "machine m {\nvar n: i32\nevent go, back, skip\n" .. body .. "\n}"
end

local function text_of(spec, options)
  local output = compile.must(spec, { options = options }).output
  return output.header .. output.source
end

describe("lowering", function()
  local function plan_of(spec, options)
    return compile.must(spec, { stop_after = "lower", options = options }).unit.main
  end

  it("gives regions a slot each, and lets alternatives share theirs", function()
    local body = "parallel state p { state a; state b; state c }\nparallel state q { state d; state e }"
    assert.equal(3, plan_of(machine(body)).root.width)
  end)
end)

describe("generated C", function()
  local folder
  setup(function()
    folder = shell.scratch()
  end)
  teardown(function()
    shell.remove(folder)
  end)

  local function changed_lines(before, after)
    local a, b = shell.write(folder .. "/before", before), shell.write(folder .. "/after", after)
    return tonumber((shell.must("diff %s %s | grep -c '^[<>]'", shell.quote(a), shell.quote(b))))
  end

  for _, opt in ipairs({ "speed", "size" }) do
    it("changes little for one more row or state among fifty, with --opt " .. opt, function()
      local spec, options = machine(states("s", 50)), { opt = opt }
      local before = text_of(spec, options)
      local row = changed_lines(before, text_of(spec:gsub("state s20 {", "%0 on skip -> s40;"), options))
      local state = changed_lines(before, text_of(spec:gsub("state s20 {", "state extra\n%0"), options))
      assert.is_true(row <= 12, row .. " lines for a row")
      assert.is_true(state <= 12, state .. " lines for a state")
    end)
  end

  for _, case in ipairs({
    { "modem", "state idle {", "on hang_up do { notify(news.busy) } -> failed" },
    { "appliance", "state warm {", "on key -> cold" },
    { "fighter", "state stunned {", "when is_guard_held() -> blocking" },
  }) do
    it("changes little for one more row in the " .. case[1] .. ", with either --opt", function()
      local spec = shell.read("tests/bench/real/" .. case[1] .. "/machine.hsm")
      local edited = spec:gsub(case[2], "%0 " .. case[3] .. ";")
      for _, options in ipairs({ {}, { opt = "size" } }) do
        local lines = changed_lines(text_of(spec, options), text_of(edited, options))
        assert.is_true(lines <= 20, lines .. " lines, of which a changed one counts twice")
      end
    end)
  end

  it("changes little for one more event with its first row", function()
    local spec = shell.read("tests/bench/real/appliance/machine.hsm")
    local edited = spec:gsub("event power,", "%0 nudge,"):gsub("state warm {", "%0 on nudge -> cold;")
    assert.is_true(changed_lines(text_of(spec), text_of(edited)) <= 16)
  end)

  it("leaves a row that only assigns alone, whatever else the machine has", function()
    local busy = [[hook h(); state a { on go do { n += 1 } -> b; on back -> p }; state b { on * do { h() } }
      parallel state p { state x { on back do { h() } }; state y { defer skip; on back do { raise go } } }]]
    local text = text_of(machine(busy))
    assert.matches("m%->vars.n = [^\n]*\n *m%->active%[0%] = M_ST_B;\n", text)
    assert.not_matches("m_scan", text)
  end)

  it("needs no table of rows for any example", function()
    for name in shell.must("ls out"):gmatch("%S+") do
      assert.matches("back end: *a jump table[^;]*\n$", shell.must(BUILD_EXAMPLE, name, name, shell.quote(folder)))
    end
  end)

  it("is at most 2.5 times as long for twenty regions of ten states as for 200 flat ones", function()
    local regions = {}
    for index = 1, 20 do
      regions[index] = ("state r%d {\n%s\n}"):format(index, states("r" .. index .. "s", 10))
    end
    local parallel = text_of("parallel " .. machine(table.concat(regions, "\n")))
    local flat = machine(states("abs", 200))
    assert.is_true(#parallel < 2.5 * #text_of(flat))
  end)

  it("has a feature's fields only where it is used", function()
    local function instance(body)
      return compile.must(machine(body)).output.header:gsub("/%*.-%*/", "")
    end
    local plain = instance("state s { on go -> s }")
    for field, body in pairs({
      ["queue;"] = "state s { on go do { raise back } }",
      ["deferred;"] = "state s { defer go }",
      ["delayed;"] = "state s { on go do { raise back after 1s } }",
      ["requests;"] = "state s { on go do { request s } }",
      ["stack;"] = "state s { on go -> push t }; state t",
      ["statuses;"] = "status wet; state s",
      ["random;"] = "random state r { state s; state t }",
      ["memory["] = "resumable state r { state s; state t }",
      ["pending;"] = "hook h(); state s { enter { h() } }",
    }) do
      assert.matches(field, instance(body), 1, true)
      assert.not_matches(field, plain, 1, true)
    end
  end)

  it("keeps an event's arguments only if something reads them", function()
    assert.matches("m->args = ", text_of(machine("event hit(by: i32); state s { on hit do { n += by } }")), 1, true)
    assert.not_matches("m->args", text_of(machine("event hit(by: i32); state s { on hit -> s }")), 1, true)
  end)

  it("speaks of `always` rows only where there are some", function()
    local raising = "state s { on go do { raise back }; %s }"
    assert.matches("always_rows", text_of(machine(raising:format("always if n > 0 do { n -= 1 }"))))
    assert.not_matches("always_rows", text_of(machine(raising:format("on back -> s"))))
  end)

  it("works out a deadline that two rows share once", function()
    local text = text_of(machine("hook h(): bool; state s { after 1s if h() -> t; after 1s -> t }; state t"))
    assert.equal(1, select(2, text:gsub("detent_time_sub", "")))
  end)

  it("refuses two headers that lay one machine out differently", function()
    local spec = machine("invariant n >= 0; state s { on go do { n += 1 } -> t; after 1s do { raise back } }; state t")
    local function mismatch(first, second)
      local headers = compile.must(spec, { options = first }).output.header
        .. compile.must(spec, { options = second }).output.header:gsub("DETENT_GENERATED_", "OTHER_")
      local path = shell.write(folder .. "/both.h", headers)
      local _, printed = shell.run("cc -Iruntime -fsyntax-only %s", shell.quote(path))
      return printed:match("built twice")
    end
    assert.is_nil(mismatch({}, {}))
    assert.truthy(mismatch({}, { invariants = true }))
    spec = machine("state s { update { n += 1 }; on go do { raise back } -> t }; state t")
    assert.truthy(mismatch({}, { opt = "size" }))
  end)

  it("compiles for a traced machine with completions but no events, and for plain rows beside a push", function()
    for spec, options in pairs({
      ["machine m { state a { final f; finish -> b }; state b }"] = { trace = true },
      [machine("on * do { n += 1 }; state a { after 1s -> push b }; state b")] = {},
    }) do
      local output = compile.must(spec, { options = options }).output
      shell.write(folder .. "/" .. output.stem .. ".h", output.header)
      shell.must("cc %s -Iruntime -fsyntax-only %s", shell.STRICT, shell.write(folder .. "/odd.c", output.source))
    end
  end)

  it("takes no word in a label or a string for a use", function()
    local output = compile.must([[
      machine door {
        event go
        extern say(what: str)
        state s { "detent_math.h door_raise door_is_running": on go do { say("a \" m \" door_halt") } }
      }
    ]]).output
    assert.matches("(void)m;\n  say(", output.source, 1, true)
    assert.not_matches("static [^\n]*door_halt", output.source)
    assert.not_matches("static [^\n]*door_raise", output.source)
  end)

  it("has a branch with a loop after its return on several lines", function()
    local spec = [[machine m { var x: u8; var a: u8[2]; var b: u8[2]; event e
      action g() { if x > 1 { x = 0; return; a = b } }
      state s { on e do { g(); g() } } }]]
    assert.matches("{\n +m%->vars.x = 0;\n +return;\n", compile.must(spec).output.source)
  end)

  it("has no switch in its runtime", function()
    assert.equal(1, (shell.run("grep -w switch runtime/*.h")))
  end)

  for _, opt in ipairs({ "speed", "size" }) do
    it("is strict, freestanding and without writable data, with --opt " .. opt, function()
      local out = shell.quote(folder .. "/" .. opt)
      local all, headers = {}, {}
      for name in ("hosting integers regions scores stack statuses trees completion_order delayed"):gmatch("%S+") do
        shell.must("%s build tests/cases/%s.hsm --opt %s -o %s", shell.DETENT, name, opt, out)
        all[#all + 1], headers[#headers + 1] = name .. ".c", "-include " .. name .. ".h"
      end
      assert.equal(1, (shell.run("grep -rw switch %s", out)))
      for _, compiler in ipairs({ "gcc", "clang" }) do
        local flags = shell.STRICT .. " -ffreestanding -fno-pic -fno-stack-protector"
        local symbols = shell.must("cd %s && %s %s -c %s && nm *.o", out, compiler, flags, table.concat(all, " "))
        assert.is_nil(symbols:match(" [bBdDC] %S+"))
        for needed in symbols:gmatch(" U (%S+)") do
          assert.truthy(needed:find("_hook_") or needed == "memcpy" or needed == "memset", needed)
        end
      end
      local as_cpp = "cd %s && g++ -Wall -Wextra -Wpedantic -Werror -fsyntax-only %s -x c++ /dev/null"
      shell.must(as_cpp, out, table.concat(headers, " "))
    end)
  end
end)
