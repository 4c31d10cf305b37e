local shell = require("support.shell")

local MANY = 100000

local function series(count, format, separator)
  local parts = {}
  for index = 1, count do
    parts[index] = format:gsub("#", index):gsub("@", index - 1)
  end
  return table.concat(parts, separator or "\n")
end

local function machine(body)
  return "machine m { var x: i32 = 0; event e; state s\n" .. body .. "\n}\n"
end

local function action(body)
  return machine("on e do { " .. body .. " }")
end

local function hosts(levels, each)
  local parts = { "machine m0 { event e; state s { on e -> t }; final t }" }
  for level = 1, levels do
    local regions = series(each, "state r# { update once machine m" .. level - 1 .. " }")
    parts[#parts + 1] = ("machine m%d { event e\n%s }"):format(level, regions)
  end
  return table.concat(parts, "\n")
end

local RUNAWAYS = {
  { "states", machine(("state a {"):rep(MANY)), "states may nest" },
  { "blocks", action(("if true {"):rep(MANY)), "blocks may nest" },
  { "parentheses", action("x = " .. ("("):rep(MANY)), "parentheses may nest" },
  { "calls", action(("f("):rep(MANY)), "parentheses may nest" },
  { "trees", machine("update once tree " .. ("sequence {"):rep(MANY)), "trees may nest" },
  { "prefixes", action("x = " .. ("~"):rep(MANY) .. "x"), "operators may nest" },
  { "sums", action("x = x" .. (" + x"):rep(MANY)), "operators may nest" },
  { "choices", action("x = " .. ("x > 0 ? 1 : "):rep(MANY) .. "0"), "choices may nest" },
  { "branches", action(series(MANY // 10, "if x == # { x = @ }", " else ")), "at most 1000 branches" },
  { "dotted names", machine("state a" .. (".a"):rep(MANY)), "a name may be" },
  { "names", machine("var " .. ("a"):rep(MANY) .. ": i32"), "a name may be" },
  { "tokens", (";"):rep(8000000), "words, signs and comments" },
  {
    "templates that double",
    "state t0() {}\n" .. series(40, "state t#() { state a = t@(); state b = t@() }") .. machine("state top = t40()"),
    "at most 200000 states",
  },
  {
    "templates in a chain",
    "state t0() {}\n" .. series(3000, "state t#() { state a = t@() }") .. machine("state top = t3000()"),
    "bytes long",
  },
  {
    "arguments that double",
    "state t0(n: i32) { on e if n > 0 -> s }\n" .. series(40, "state t#(n: i32) { state a = t@(n + n) }") .. machine(
      "state top = t40(x)"
    ),
    "expand to more than",
  },
  {
    "conditions that double",
    machine("condition c0 = x > 0\n" .. series(40, "condition c# = c@ and c@") .. "\non e if c40 -> s"),
    "expand to more than",
  },
  {
    "constants in a chain",
    machine(series(MANY // 10, "const c@: i32 = c#") .. ("\nconst c%d: i32 = 1"):format(MANY // 10)),
    "nests too deeply",
  },
  { "indices", action("x = " .. ("a["):rep(MANY)), "parentheses may nest" },
  { "members", action("x = a" .. (".a"):rep(MANY)), "operators may nest" },
  { "lengths", machine("var a: u8" .. ("[1]"):rep(MANY)), "nest at most 16 deep" },
  { "arrays", machine("var a: u64[0xFFFFFFFFFFFFFFFF]"), "at most 1 MiB" },
  {
    "structs in a chain",
    series(MANY // 10, "struct t@ { a: t# }") .. "\nstruct t10000 { a: u8 }\n" .. machine(""),
    "16 deep",
  },
  {
    "structs that double",
    "struct t0 { a: u8[1000] }\n" .. series(14, "struct t# { a: t@, b: t@ }") .. "\n" .. machine(""),
    "1 MiB",
  },
  { "instances", machine(series(MANY // 100, "var a#: u8[1000000]")), "at most 16 MiB" },
  {
    "calls downwards",
    machine(series(MANY // 10, "action a@() { a#() }") .. "\naction a10000() {}"),
    "at most 60 deep",
  },
  {
    "calls upwards",
    machine("action a0() {}\n" .. series(MANY // 10, "action a#() { a@(); a@() }")),
    "at most 60 deep",
  },
  { "hosts in a chain", hosts(40, 1), "host each other at most" },
  { "hosts that multiply", hosts(14, 10), "hosted machines" },
}

describe("limits:", function()
  local folder
  setup(function()
    folder = shell.scratch()
  end)
  teardown(function()
    shell.remove(folder)
  end)

  -- The bound on processor time is far above what is needed; it only turns a hang into a failure.
  local function build(path)
    return shell.run("ulimit -v 1000000; ulimit -t 60; %s build %s -o %s/out", shell.DETENT, path, folder)
  end

  local function refuses(path, wanted)
    local status, output = build(path)
    assert.matches("^[^\n]*:%d+:%d+: error: [^\n]*" .. wanted .. "[^\n]*%[E107%]", output:sub(1, 600))
    assert.equal(1, status)
  end

  for _, runaway in ipairs(RUNAWAYS) do
    it("runaway " .. runaway[1] .. " get a located error in under 1 GB #slow", function()
      refuses(shell.write(folder .. "/m.hsm", runaway[2]), runaway[3])
    end)
  end

  it("bare braces get one error", function()
    local _, output = build(shell.write(folder .. "/m.hsm", ("{"):rep(MANY)))
    assert.matches("m.hsm:1:1: error: expected", output)
    assert.is_true(#output < 500)
  end)

  it("an endless file is refused, as a spec and as an import", function()
    refuses("/dev/zero", "at most 16 MiB")
    refuses(shell.write(folder .. "/m.hsm", 'import "/dev/zero"\n' .. machine("")), "at most 16 MiB")
  end)

  it("a folder is refused, as a spec and as an import", function()
    assert.matches("cannot read '.*': Is a directory", (select(2, build(folder))))
    local _, output = build(shell.write(folder .. "/m.hsm", 'import "."\n' .. machine("")))
    assert.matches("m.hsm:1:1: error: cannot read '.'", output)
  end)

  it("a file that is imported along many paths is read once, and imports nest only so deep", function()
    shell.write(folder .. "/f0.hsm", "const c: i32 = 1")
    for level = 1, 120 do
      shell.write(("%s/f%d.hsm"):format(folder, level), ('import "f@"; import "./f@.hsm"'):gsub("@", level - 1))
    end
    assert.equal(0, (build(shell.write(folder .. "/m.hsm", 'import "f60"\n' .. action("x = c")))))
    refuses(shell.write(folder .. "/m.hsm", 'import "f120"\n' .. machine("")), "imports may nest")
  end)
end)
