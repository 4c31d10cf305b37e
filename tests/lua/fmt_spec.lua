-- `detent fmt`: the layout, where comments go, and what happens to files.

local compile = require("support.compile")
local diagnostic = require("base.diagnostic")
local format = require("pipeline.format")
local shell = require("support.shell")
local source = require("base.source")

local function formatted(text)
  local report = diagnostic.report()
  return assert(format(source.new("test.hsm", text), report), compile.rendered(report))
end

local function becomes(text, wanted)
  assert.equal(wanted, formatted(text))
  assert.equal(wanted, formatted(wanted))
end

--- As `becomes`, for items of a machine.
local function items_become(text, wanted)
  becomes("machine m {\n" .. text .. "\n}", "machine m {\n" .. wanted:gsub("[^\n]+", "  %0") .. "}\n")
end

describe("the canonical layout", function()
  it("spaces tokens, and respells none", function()
    items_become(
      [[host var x:u8 in{ 1. .. 2 ,0x0F..'a' }=- -1.50f*(~ y)?f (a . b,"\x41"):!z&&not(in (s))]],
      [[host var x: u8 in {1. ..2, 0x0F..'a'} = - -1.50f * (~y) ? f(a.b, "\x41") : !z && not (in(s))]] .. "\n"
    )
  end)

  it("keeps old names with their declarations, and labels with their leaves", function()
    items_become(
      'enum k {a  was b\nc}; var x was  y ,z:u8\n"p"was"q" :after 1s->s\nupdate once tree sequence {"w" :wait 1s;f()}',
      [[
enum k { a was b, c }
var x was y, z: u8
"p" was "q": after 1s -> s
update once tree sequence {
  "w": wait 1s
  f()
}
]]
    )
  end)

  it("keeps single blank lines between items, and no others", function()
    becomes(
      "\239\187\191\r\n\r\nmachine m\r\n{\n\n\tevent a;;\n\n\n;state s {\n\n}\n\n}",
      "machine m {\n  event a\n\n  state s {}\n}\n"
    )
    becomes(" \n;\n", "")
  end)

  it("keeps a block on its line if it holds one plain statement", function()
    items_become(
      "enter {\nf()\n}; exit { f(); g() }\non a do { if x { f() } } -> s\nupdate { if x { f() }\nelse { g() } }",
      [[
enter { f() }
exit {
  f()
  g()
}
on a do {
  if x { f() }
} -> s
update {
  if x {
    f()
  } else {
    g()
  }
}
]]
    )
  end)

  it("makes a table of neighbouring small states, and of neighbouring rows", function()
    items_become(
      'state a {\non x -> b\n} state bcd { on y -> a }\n\nstate e { "l": on x -> a // 1\n"mno": on yz -> bcd // 2\n}',
      [[
state a   { on x -> b }
state bcd { on y -> a }

state e {
  "l":   on x  -> a   // 1
  "mno": on yz -> bcd // 2
}
]]
    )
  end)

  it("breaks a long line at its loosest joint", function()
    local a, b, c = ("a"):rep(40), ("b"):rep(40), ("c"):rep(40)
    items_become(("event %s,\n%s, %s"):format(a, b, c), ("event %s, %s,\n    %s\n"):format(a, b, c))
    items_become(("when %s or %s and %s -> s"):format(a, b, c), ("when %s or\n    %s and %s -> s\n"):format(a, b, c))
    items_become(("condition %s = %s or %s"):format(a, b, c), ("condition %s =\n    %s or %s\n"):format(a, b, c))
    items_become(("enum e { %s, %s\n%s }"):format(a, b, c), ("enum e {\n  %s,\n  %s,\n  %s,\n}\n"):format(a, b, c))
    items_become("enum e {\na\nb,\n}", "enum e { a, b }\n")
  end)

  it("spaces brackets, members, named fields and loops", function()
    items_become(
      "var a:ptr  vec [ 2 ] [n]=[ [ 1 ,-2, ] ,[(3)] ]\n"
        .. "action f( ){a [i] . in=vec( x=1 ) . y;for i in - 1 .. (n){return}}",
      [=[
var a: ptr vec[2][n] = [[1, -2], [(3)]]
action f() {
  a[i].in = vec(x = 1).y
  for i in -1..(n) { return }
}
]=]
    )
  end)

  it("lays a struct out as it does an enum, and tells the commas inside a field from those between", function()
    items_become(
      'struct s{x was a,b:u8[max(1,2)]\ny:f32,}; enum e{a=min(1,2),b}; extern struct f "f"{a:u8, // c\nb:ptr f}',
      [[
struct s { x was a, b: u8[max(1, 2)], y: f32 }
enum e { a = min(1, 2), b }
extern struct f "f" {
  a: u8, // c
  b: ptr f,
}
]]
    )
  end)

  it("opens a struct up for a blank line between fields, but not for one inside a field", function()
    items_become("struct s { a: u8[\n\n2], b: u8 }", "struct s { a: u8[2], b: u8 }\n")
    items_become("struct s { a: u8\n\nb: u8 }", "struct s {\n  a: u8,\n\n  b: u8,\n}\n")
  end)

  it("keeps the rows of an array, with their comments", function()
    items_become(
      "const a: u8[2][3] = [[1,2,3], // c\n\n/* d */ [4\n,5,6]]\nenter { f([1,\n2], [\n]) }",
      [[
const a: u8[2][3] = [
  [1, 2, 3], // c

  /* d */ [
    4,
    5, 6,
  ],
]
enter {
  f([
    1,
    2,
  ], [])
}
]]
    )
  end)

  it("fills rows with a long array's numbers, and gives each of its structs a row", function()
    local row, call = ("1000, "):rep(15) .. "1000,", ("vec(%s)"):format(("x"):rep(45))
    items_become(("var a: t = [%s %s 1]"):format(row, row), ("var a: t = [\n  %s\n  %s\n  1,\n]\n"):format(row, row))
    items_become(
      ("var a: t = [v(), %s, %s]"):format(call, call),
      ("var a: t = [\n  v(),\n  %s,\n  %s,\n]\n"):format(call, call)
    )
    local long = ("x"):rep(85)
    items_become(("when f(%s, [1, 2, 3])"):format(long), ("when f(%s,\n    [1, 2, 3])\n"):format(long))
  end)

  it("keeps a row on its line if it only calls actions", function()
    items_become(
      "action a() {}\non e do { a()\na() } -> s\non f do { a(); hook_() }",
      "action a() {}\non e do { a(); a() } -> s\non f do {\n  a()\n  hook_()\n}\n"
    )
  end)

  it("leaves each comment between the same two tokens", function()
    items_become(
      [[
    /* starred
     * too */
enum e { a, // first
b /* last */ }
enter { /* nothing */ }
exit { // to do
}
update { if x /* why */ { f( /* a */ 1 /* b */ , // c
2) } // d
      // e
else { g() /* f */ ; /* g */ h()

// h
} }]],
      [[
/* starred
 * too */
enum e {
  a, // first
  b, /* last */
}
enter { /* nothing */ }
exit { // to do
}
update {
  if x /* why */ {
    f(/* a */ 1 /* b */, // c
        2)
  } // d
  // e
  else {
    g() /* f */
    /* g */ h()

    // h
  }
}
]]
    )
    becomes("machine m // a\n{\n} // \255\0 \t\n\n\n/* b\n   c */", "machine m { // a\n} // \255\0\n\n/* b\n   c */\n")
  end)

  it("neither splits nor joins a line if an 'allow' comment would cover something else", function()
    local allow = "// detent: allow(unused)"
    items_become("event  a;event b " .. allow, "event a; event b " .. allow .. "\n")
    items_become(allow .. "\nevent a;event b\nevent c;event d", allow .. "\nevent a; event b\nevent c\nevent d\n")
    items_become("state s {on a->s} " .. allow, "state s { on a -> s } " .. allow .. "\n")
    items_become(";" .. allow .. "\nevent a", "; " .. allow .. "\nevent a\n")
    items_become("on a,\nb " .. allow, "on a,\n    b " .. allow .. "\n")
    items_become("var a: t = [1,\n2] " .. allow, "var a: t = [\n  1,\n  2] " .. allow .. "\n")
    items_become("var a: t = [1\n" .. allow .. "\n,\n]", "var a: t = [\n  1\n  " .. allow .. "\n  ,\n]\n")
    items_become(allow .. "\nstate s {on a->s}", allow .. "\nstate s {\n  on a -> s\n}\n")
  end)

  it("is stable on the sample of every keyword", function()
    local tidy = formatted(shell.read("tests/editors/words.hsm"))
    assert.equal(tidy, formatted(tidy))
  end)

  it("is refused if it would change the tree or a comment", function()
    local lay_out = package.loaded.format
    finally(function()
      package.loaded.format = lay_out
    end)
    for _, wrong in ipairs({ "const a: u8 = 2 // c\n", "const a: u8 = 1\n", "const a: u8 = // c\n" }) do
      package.loaded.format = function()
        return wrong
      end
      assert.error_matches(function()
        dofile("gen/pipeline/format.lua")(source.new("test.hsm", "const a: u8 = 1 // c"), diagnostic.report())
      end, "would change its meaning or its comments")
    end
  end)

  it("keeps the C and the comments of scrambled random machines", function()
    assert.equal("6 passed, 0 failed\n", shell.must("lua5.4 tests/lua/random/layout.lua 1 6"))
  end)
end)

describe("detent fmt", function()
  local MESSY, TIDY = "machine  m{state s}", "machine m {\n  state s\n}\n"
  local folder

  local function fmt(arguments)
    return shell.run("cd %s && %s fmt %s", folder, shell.DETENT, arguments)
  end

  before_each(function()
    folder = shell.scratch()
    shell.must("mkdir %s/sub %s/.hidden", folder, folder)
    shell.write(folder .. "/sub/messy one.hsm", MESSY)
    shell.write(folder .. "/.hidden/messy.hsm", MESSY)
    shell.write(folder .. "/tidy.hsm", TIDY)
  end)

  after_each(function()
    shell.remove(folder)
  end)

  it("names what would change, and then changes just that, keeping the mode", function()
    shell.must("cd %s && chmod 640 sub/* && touch -d @1000 tidy.hsm", folder)
    assert.same({ 1, "sub/messy one.hsm\n" }, { fmt("--check .") })
    assert.equal(MESSY, shell.read(folder .. "/sub/messy one.hsm"))
    assert.same({ 0, "" }, { fmt(".") })
    assert.equal(TIDY, shell.read(folder .. "/sub/messy one.hsm"))
    assert.equal(
      "640\n1000\nmessy one.hsm\n",
      shell.must("cd %s; stat -c %%a sub/*; stat -c %%Y tidy.hsm; ls -A sub", folder)
    )
    assert.same({ 0, "" }, { fmt("--check .") })
  end)

  it("writes through a symbolic link", function()
    shell.must("ln -s ../.hidden/messy.hsm %s/sub/link.hsm", folder)
    assert.same({ 0, "" }, { fmt("sub/link.hsm") })
    assert.equal(TIDY, shell.read(folder .. "/.hidden/messy.hsm"))
    shell.must("test -h %s/sub/link.hsm", folder)
  end)

  it("leaves a broken file alone, and goes on with the rest", function()
    shell.write(folder .. "/broken.hsm", "machine  m {")
    local status, output = fmt("broken.hsm missing.hsm sub")
    assert.equal(1, status)
    assert.matches("broken.hsm:1:12: error.*cannot read 'missing.hsm'", output)
    assert.equal("machine  m {", shell.read(folder .. "/broken.hsm"))
    assert.equal(TIDY, shell.read(folder .. "/sub/messy one.hsm"))
  end)

  it("filters standard input", function()
    assert.same({ 0, TIDY }, { fmt("- <.hidden/messy.hsm") })
    assert.same({ 1, "<stdin>\n" }, { fmt("--check - <.hidden/messy.hsm") })
    assert.matches("cannot read standard input", select(2, fmt("- <sub")))
    assert.equal(2, (fmt("- tidy.hsm")))
  end)
end)
