-- What the language server answers about a spec. "§" marks the cursor.

local editor = require("support.editor")
local list = require("base.list")

local LIBRARY = [[
enum surface { rail, grass }
// How fast.
// In metres.
const top: u8 = 2 * 3
state chase(gap: i32, caught: state, cue: event) {
  var laps: u8
  state running { on cue if gap > laps -> resting }
  state resting { on hit -> caught }
}
state spare(n: u8) { state one { when n > top -> two }; state two }
machine pet {
  event hit(damage: i32)
  authority owner
  var mood: u8
  state calm { on hit do { mood += 1 } }
}
]]

local SPEC = [[
import "lib"
machine m {
  event jump, hit(damage: i32), burn(damage: i32, heat: u8), "door open"
  input jump
  authority owner
  status dazed blocks jump
  var jump: i32 // How high.
  var ground: surface = surface.rail
  hook walk(): result
  condition above(level: i32) = jump > level
  state jump {
    map jump to jump
    on jump if jump > top -> hunt.resting
    on hit, burn do { jump -= damage }
    on "door open" -> "far away"
  }
  state hunt = chase(jump, jump, burn)
  state "far away" {
    var steps: u8
    update once walk()
    exposes success as arrived
    on arrived -> home
  }
  state home { update once machine pet(mood = 1) }
}
]]

local function client_for(text)
  return editor.start({ ["lib.hsm"] = LIBRARY, ["m.hsm"] = SPEC }):open("m.hsm", text)
end

local function replaced(text, old, new)
  local from, to = assert(text:find(old, 1, true))
  return text:sub(1, from - 1) .. new .. text:sub(to + 1)
end

--- Opens the file that holds the marked excerpt, with the cursor there.
local function at(excerpt)
  local plain = excerpt:gsub("§", "")
  local name = SPEC:find(plain, 1, true) and "m.hsm" or "lib.hsm"
  local client = editor.start({ ["lib.hsm"] = LIBRARY, ["m.hsm"] = SPEC })
  return client:open(name, replaced(client.files[name], plain, excerpt))
end

local function places(locations)
  return table.concat(
    list.map(locations or {}, function(location)
      local start = location.range.start
      return ("%s:%d:%d"):format(location.uri:match("(%w+)%.hsm"), start.line + 1, start.character + 1)
    end),
    " "
  )
end

describe("diagnostics in an editor", function()
  it("have a code, a severity, the help and related places", function()
    local found = client_for("machine m {\n  state a\n  state a { on x -> a }\n  event y\n}").diagnostics["m.hsm"]
    assert.same({ "E202", 1, "detent" }, { found[1].code, found[1].severity, found[1].source })
    assert.equal("m:2:9", places({ found[1].relatedInformation[1].location }))
    local warning = client_for("machine m { event unheard; state a }").diagnostics["m.hsm"][1]
    assert.same({ "W009", 2, { 1 } }, { warning.code, warning.severity, warning.tags })
    assert.matches("\n", warning.message)
  end)

  it("include the clashes of C names", function()
    local found = client_for("machine m { state a { after 1s -> A }; state A { after 1s -> a } }").diagnostics["m.hsm"]
    assert.equal("E205", found[1].code)
  end)

  it("leave those to the next save, in a large spec", function()
    local client = client_for("")
    local text = "machine m { state a { after 1s -> A }; state A { after 1s -> a } }" .. (" "):rep(20000)
    client:tell("didChange", "m.hsm", { contentChanges = { { text = text } } })
    assert.same({}, client.diagnostics["m.hsm"])
    client:tell("didSave", "m.hsm")
    assert.equal("E205", client.diagnostics["m.hsm"][1].code)
  end)

  it("show an import's error on the import, follow its edits, and go when a file is closed", function()
    local client = editor.start({ ["a.hsm"] = 'import "b"', ["b.hsm"] = "const k: u8 = 1" })
    client:open("m.hsm", '\nimport "a"\nconst j: u8 = k'):open("b.hsm", "\n\nconst k: u8 =")
    local found = client.diagnostics["m.hsm"][1]
    assert.equal(1, found.range.start.line)
    assert.matches("^b.hsm:3: expected a value", found.message)
    assert.equal("b:3:14", places({ found.relatedInformation[1].location }))
    client:tell("didClose", "b.hsm")
    assert.same({ ["m.hsm"] = {}, ["b.hsm"] = {} }, client.diagnostics)
    client.files["b.hsm"] = nil
    client:send({ method = "workspace/didChangeWatchedFiles" })
    assert.equal("E108", client.diagnostics["m.hsm"][1].code)
  end)

  it("come with quick fixes", function()
    for wrong, right in pairs({
      ["-> h§ome2"] = "-> home",
      ["-> §far_away"] = '-> "far away"',
      ["if §jumb > 1"] = "if jump > 1",
      ["do { §rase jump }"] = "do { raise jump }",
      ["§=> home"] = "-> home",
      ["; var v: §int"] = "; var v: i32",
      ["; var v: §boool"] = "; var v: bool",
      ["// detent: allow(§dead-ent)"] = "// detent: allow(dead-end)",
    }) do
      local client = client_for(replaced(SPEC, "-> home", wrong))
      local actions = client:at_cursor("codeAction", { range = { start = client.position, ["end"] = client.position } })
      assert(actions[1], wrong)
      assert.equal(
        replaced(SPEC, "-> home", right),
        editor.edited(client.text, actions[1].edit.changes["file:///w/m.hsm"])
      )
    end
  end)
end)

describe("navigation", function()
  it("finds each kind of declaration, in its own name space", function()
    for excerpt, expected in pairs({
      ['import "l§ib"'] = "lib:1:1",
      ["map §jump to"] = "m:4:9",
      ["map jump to jump§"] = "m:3:9",
      ["if §jump > top"] = "m:7:7",
      ["chase(§jump, jump"] = "m:7:7",
      ["chase(jump, §jump"] = "m:11:9",
      ["jump, §burn)"] = "m:3:33",
      ["= §chase"] = "lib:5:7",
      ["-> §hunt.resting"] = "m:17:9",
      ["-> hunt.§resting"] = "lib:8:9",
      ['-> "far §away"'] = "m:18:9",
      ["-= §damage"] = "m:3:19 m:3:38",
      ["ground: §surface"] = "lib:1:6",
      ["surface.§rail"] = "lib:1:16",
      ["> §level"] = "m:10:19",
      ["once §walk"] = "m:9:8",
      ["on §arrived"] = "m:21:24",
      ["machine §pet("] = "lib:11:9",
      ["pet(§mood"] = "lib:14:7",
      ["on §cue"] = "lib:5:38",
      ["if §gap"] = "lib:5:13",
      ["on §hit -> caught"] = "m:3:15",
      ["n > §top"] = "lib:4:7",
      ["-> §two"] = "lib:10:63",
      ["§update once walk"] = "",
    }) do
      assert.equal(expected, places(at(excerpt):at_cursor("definition")), excerpt)
    end
  end)

  it("finds references in importers that are not open", function()
    assert.equal("lib:10:43 m:13:23", places(at("const §top"):at_cursor("references")))
    local everything = { context = { includeDeclaration = true } }
    assert.equal("lib:7:43 lib:8:9 m:13:35", places(at("state §resting"):at_cursor("references", everything)))
  end)

  it("shows a declaration with its value and its comment", function()
    for excerpt, expected in pairs({
      ["jump > §top"] = "```detent\nconst top: u8 = 2 * 3 // 6\n```\n\nHow fast.\nIn metres.",
      ["if §jump"] = "```detent\nvar jump: i32\n```\n\nHow high.",
      ["on hit, §burn"] = "```detent\nevent burn(damage: i32, heat: u8)\n```",
      ["= §chase"] = "```detent\nstate chase(gap: i32, caught: state, cue: event)\n```",
      ["if §gap"] = "```detent\ngap: i32 // parameter of template chase\n```",
      ["surface.§rail"] = "```detent\nsurface.rail // 0\n```",
    }) do
      assert.equal(expected, at(excerpt):at_cursor("hover").contents.value)
    end
  end)

  it("outlines a spec as a tree or as a list", function()
    local text = "machine m {\n  event e\n  state a { state b }\n}"
    local wants_tree = { textDocument = { documentSymbol = { hierarchicalDocumentSymbolSupport = true } } }
    local tree = editor.start({}, wants_tree):open("m.hsm", text):at_cursor("documentSymbol")
    assert.same({ "e", "a" }, list.names(tree[1].children))
    assert.same({ line = 2, character = 18 }, tree[1].children[2].children[1].selectionRange.start)
    assert.same({ "m", "e", "a", "b" }, list.names(client_for(text):at_cursor("documentSymbol")))
  end)

  it("works in a half-written file", function()
    local client = client_for("machine m {\n  event go\n  state a\n  on §go ->\n  state b {\n    on go if (\n")
    assert.equal("E105", client.diagnostics["m.hsm"][1].code)
    assert.same({ "m", "go", "a", "b" }, list.names(client:at_cursor("documentSymbol")))
    assert.equal("m:2:9", places(client:at_cursor("definition")))
    client = client_for(replaced(SPEC, "on arrived -> home", "on hit if §damage >"))
    assert.equal("m:3:19", places(client:at_cursor("definition")))
  end)

  it("works past the hundredth error", function()
    local client = client_for("machine m {\nstate a {\n" .. ("on x\n"):rep(150) .. "always -> §a } }")
    assert.equal(100, #client.diagnostics["m.hsm"])
    assert.equal("m:2:7", places(client:at_cursor("definition")))
  end)

  it("answers wherever a spec breaks off", function()
    local client, answers = client_for(), 0
    for length in SPEC:gmatch("()[>(.:,\n]") do
      client:open("m.hsm", SPEC:sub(1, length) .. "§")
      for _, method in ipairs({ "completion", "hover", "documentSymbol" }) do
        local result, problem = client:at_cursor(method)
        assert.is_nil(problem)
        answers = answers + (result and 1 or 0)
      end
    end
    assert.is_true(answers > 100)
  end)
end)

describe("while a line has a syntax error, the server", function()
  --- Opens SPEC, and then changes it as the pairs of old and new text say.
  local function after(...)
    local client, text, changes = client_for(), SPEC, { ... }
    for place = 1, #changes, 2 do
      text = replaced(text, changes[place], changes[place + 1])
    end
    local before = text:match("^(.-)§")
    client.position = { line = select(2, before:gsub("\n", "")), character = #before:match("[^\n]*$") }
    client:tell("didChange", "m.hsm", { contentChanges = { { text = (text:gsub("§", "")) } } })
    assert.equal(1, client.diagnostics["m.hsm"][1].severity)
    return client
  end

  it("knows what that line declared", function()
    local client = after("var jump: i32", "var jump:", "if jump", "if §jump")
    assert.equal("m:7:7", places(client:at_cursor("definition")))
    assert.matches("var jump: i32", client:at_cursor("hover").contents.value)
  end)

  it("answers inside a machine whose first line is broken, at the lines' new places", function()
    local client = after("machine m {", "\n\nmachine {", "-> home", "-> §home")
    assert.equal("m:26:9", places(client:at_cursor("definition")))
    assert.equal("m:24:19", places(client:at_cursor("references")))
    assert.equal("m", client:at_cursor("documentSymbol")[1].name)
  end)

  it("answers after lines are deleted", function()
    local client = after("  state jump {\n    map jump to jump\n", "", "-> home", "-> §home")
    assert.equal("m:22:9", places(client:at_cursor("definition")))
  end)

  it("answers on the broken line, before the change", function()
    local client = after('state "far away" {', 'state "§far away" = {')
    assert.equal("m:15:23", places(client:at_cursor("references")))
  end)

  it("sees what has been written since, and completes from both", function()
    local client = after("state home {", "state fresh\n  state {", "-> home", "-> §")
    local labels = list.places(list.map(client:at_cursor("completion"), function(item)
      return item.label
    end))
    assert.is_truthy(labels.home and labels.hunt)
    client = after("var jump: i32", "var jump:", "  state home", "  state fresh\n  state home", "-> home", "-> §fresh")
    assert.equal("m:24:9", places(client:at_cursor("definition")))
  end)

  it("renames by the text as it is, or refuses", function()
    local client = after("on arrived -> home", "on arrived -> home (", "state home", "state §home")
    local edit = client:at_cursor("rename", { newName = "base" })
    assert.equal(
      "m:22:19 m:24:9",
      places(list.map(edit.changes["file:///w/m.hsm"], function(change)
        return { uri = "m.hsm", range = change.range }
      end))
    )
    assert.is_nil((after("machine m {", "machine {", "state home", "state §home"):rename("base")))
  end)
end)

describe("an editor that announces nothing", function()
  local function plain(text)
    return editor.start({ ["lib.hsm"] = LIBRARY }, {}):open("m.hsm", text)
  end

  it("gets no code actions", function()
    local client = plain(replaced(SPEC, "-> home", "-> §hom"))
    assert.is_false(client.capabilities.codeActionProvider)
    assert.same({}, client:at_cursor("codeAction", { range = { start = client.position, ["end"] = client.position } }))
  end)

  it("gets diagnostics without tags, and their notes as text", function()
    assert.is_nil(plain("machine m { event unheard; state a }").diagnostics["m.hsm"][1].tags)
    local found = plain("machine m {\n  state a\n  state a\n}").diagnostics["m.hsm"][1]
    assert.is_nil(found.relatedInformation)
    assert.matches("\nm.hsm:2: ", found.message)
  end)

  it("gets plain text, and only the kinds of the protocol's first version", function()
    local client = plain(replaced(SPEC, "on arrived", "on §jump"))
    assert.same({ kind = "plaintext", value = "event jump" }, client:at_cursor("hover").contents)
    for _, method in ipairs({ "completion", "documentSymbol" }) do
      local items = client:at_cursor(method)
      assert.is_true(#items > 3)
      for _, item in ipairs(items) do
        assert.is_true((item.kind or 1) <= 18)
      end
    end
  end)
end)

describe("a const hook", function()
  local function client_with(line)
    return client_for(replaced(SPEC, "hook walk(): result", line))
  end

  it("shows its whole declaration in a hover", function()
    local hover = client_with("const hook wa§lk(): result"):at_cursor("hover")
    assert.matches("\nconst hook walk(): result\n", hover.contents.value, 1, true)
  end)

  it("is completed as a hook is", function()
    for line, first in pairs({
      ["const §"] = "hook",
      ["const hook §"] = false,
      ["const hook walk(far: §"] = "bool",
      ["const hook walk(): §"] = "bool",
      ["const hook: §"] = "bool",
    }) do
      local item = client_with(line):at_cursor("completion")[1]
      assert.equal(first, item and item.label or false, line)
    end
  end)
end)

describe("completion", function()
  local function offered(client, wants_keywords)
    local labels = list.map(client:at_cursor("completion"), function(item)
      return (item.sortText:sub(1, 1) == "2") == (wants_keywords or false) and item.label or nil
    end)
    return table.concat(labels, " ")
  end
  local STATES = '"far away" home hunt hunt.resting hunt.running jump'
  local EVENTS = 'arrived burn "door open" hit jump'
  local VALUES = "dazed ground jump steps surface top walk"

  it("offers the names that fit, in an unfinished line", function()
    for line, expected in pairs({
      ["on jump -> §"] = STATES,
      ["on jump -> resume h§"] = STATES,
      ['on jump -> "fa§"'] = STATES,
      ["on jump ->\n      §"] = STATES,
      ["on jump -> home, §"] = STATES,
      ["on jump -> hunt.§"] = "resting running",
      ["when in(§"] = STATES,
      ["on §"] = EVENTS,
      ["on hit, §"] = EVENTS,
      ["enter { raise § }"] = EVENTS,
      ["enter { apply §"] = "dazed",
      ["enter { § }"] = "ground jump steps walk",
      ["map §"] = "jump",
      ["when §"] = "above " .. VALUES,
      ["on hit, burn if jump > §"] = "above damage " .. VALUES,
      ["on burn do {\n if true { jump = 1 + § } }"] = "above damage dazed ground heat jump steps surface top walk",
      ["when ground == surface.§"] = "grass rail",
      ["when walk() == result.s§"] = "failure faulted running success",
      ["var v: §"] = "bool f32 f64 i16 i32 i64 i8 ptr result str surface u16 u32 u64 u8",
      ["var v: u8 readable §"] = "owner",
      ["state s = §"] = "chase spare",
      ["state s = chase(1, §"] = STATES,
      ["state s = chase(1, home, §"] = EVENTS,
      ["update once §"] = "walk",
      ["update once machine §"] = "m pet",
      ["update once machine pet(§"] = "mood",
      ["state §"] = "",
      ["state s was §"] = "",
      ["var v was w, §"] = "",
      ['"a" was "b": on §'] = EVENTS,
      ['update once tree sequence { "a": §'] = "walk",
      ["// on §"] = "",
      ["after 1.§"] = "",
    }) do
      assert.equal(expected, offered(client_for(replaced(SPEC, "on arrived -> home", line))), line)
    end
  end)

  it("sees a template's own names, and those of the machines that use it", function()
    assert.matches("^caught chase .* resting running$", offered(at("-> §caught")))
    assert.matches("burn cue", offered(at("on §cue")))
    assert.matches("gap .*laps", offered(at("if §gap")))
  end)

  it("offers the short names inside a scoped state", function()
    local spec = "machine m {\n  scoped parallel state p {\n    state a { when true -> § }\n    state b\n  }\n}"
    assert.equal("a b p p.a p.b", offered(client_for(spec)))
  end)

  it("offers the keywords that fit", function()
    assert.matches("import include machine", offered(client_for("§"), true))
    assert.matches(" event output member input ", offered(client_for("machine m {\n  ev§"), true))
    assert.equal("on when", offered(client_for("machine m { any { § } }"), true))
    assert.equal("if do continue", offered(client_for("machine m { on e § }"), true))
    assert.equal("for", offered(client_for("machine m { enter { apply s § } }"), true))
    assert.equal("carry", offered(client_for("machine m { clock ms § }"), true))
    assert.matches(" dt ", offered(client_for("machine m { enter { apply s for § } }"), true))
    assert.equal("", offered(client_for("machine m { state § }"), true))
    assert.equal("was", offered(client_for("machine m { state s § }"), true))
  end)
end)

describe("rename", function()
  local function renamed(excerpt, name)
    local files, problem = at(excerpt):rename(name)
    return assert(files, problem)
  end

  it("follows a scoped state, and what is inside it, through dotted names", function()
    local spec = "machine m { scoped state l { state a { when true -> a } }; scoped state r { state a }; on * -> l.a }"
    local function after(old, marked, name)
      return assert(client_for(replaced(spec, old, marked)):rename(name))["m.hsm"]
    end
    assert.equal((spec:gsub("%f[%w]l%f[%W]", "k")), after("state l", "state §l", "k"))
    local expected = "state z { when true -> z } }; scoped state r { state a }; on * -> l.z"
    assert.matches(expected, after("l.a", "l.§a", "z"), 1, true)
  end)

  it("does not let a variable hide 'dt'", function()
    assert.is_nil((client_for("machine m { var §n: u32; state a { update { n = dt } } }"):rename("dt")))
  end)

  it("keeps to one name space", function()
    local expected = replaced(replaced(SPEC, "state jump", "state leap"), "chase(jump, jump", "chase(jump, leap")
    assert.equal(expected, renamed("state §jump", "leap")["m.hsm"])
  end)

  it("changes one part of a dotted name, and quotes only what needs it", function()
    assert.matches('-> "hunt.at rest"\n', renamed("state §resting", '"at rest"')["m.hsm"], 1, true)
    assert.matches("-> pursuit.resting\n", renamed("state §hunt", "pursuit")["m.hsm"], 1, true)
    assert.equal(SPEC:gsub('"far away"', "far"), renamed('-> §"far away"', "far")["m.hsm"])
    assert.equal("resting", at("hunt.res§ting"):at_cursor("prepareRename").placeholder)
    assert.equal('"far away"', at('-> "§far away"'):at_cursor("prepareRename").placeholder)
    assert.is_nil(at("§var ground"):at_cursor("prepareRename"))
  end)

  it("takes along what must keep the same name", function()
    assert.equal(SPEC:gsub("damage", "harm"), renamed("burn(§damage", "harm")["m.hsm"])
    for old, excerpt in pairs({ hit = "event §hit", owner = "authority §owner" }) do
      local expected = { ["m.hsm"] = SPEC:gsub(old, "fresh"), ["lib.hsm"] = (LIBRARY:gsub(old, "fresh")) }
      assert.same(expected, renamed(excerpt, "fresh"))
    end
  end)

  it("reaches another machine through a template that both use", function()
    local user = 'import "t"\nmachine m { event go; state s = t() }'
    local client = editor.start({ ["t.hsm"] = "state t() { on go -> t }", ["far/b.hsm"] = user:gsub('"t"', '"../t"') })
    local files = client:open("a.hsm", (user:gsub("go", "§go"))):rename("run")
    assert.matches("on run", files["t.hsm"])
    assert.matches("event run", files["far/b.hsm"])
  end)

  it("refuses a name that is invalid, taken, or would change what another means", function()
    for _, case in ipairs({
      { "state §home", "", "is not a name" },
      { "state §home", "two words", "in quotes" },
      { "state §home", "a // b", "is not a name" },
      { "var §steps", "if", "is reserved" },
      { "var §steps", '"x"', "is not a name" },
      { "state §home", "hunt", "already a state" },
      { "state §home", "HUNT", "C" },
      { "const §top", "jump", "already means" },
      { "var §jump", "level", "already means" },
      { "if §gap", "laps", "already means" },
      { "state §two", "one", "already a state" },
      { "as §arrived", "jump", "already means" },
      { "§var ground", "x", "no declared name" },
    }) do
      local files, problem = at(case[1]):rename(case[2])
      assert.is_nil(files, case[2])
      assert.matches(case[3], problem)
    end
    local hosting = "machine g { event a; state s }\nmachine h { event §b; state s { update once machine g } }"
    assert.matches("share 'a'", select(2, client_for(hosting):rename("a")))
  end)

  it("works beside an error, unless that hides a use of the name", function()
    local broken = replaced(SPEC, "on arrived -> home", "when steps >")
    assert.matches("var soil", client_for(replaced(broken, "var ground", "var §ground")):rename("soil")["m.hsm"])
    assert.matches("m.hsm:22:10", select(2, client_for(replaced(broken, "var steps", "var §steps")):rename("n")))
  end)
end)

describe("formatting in an editor", function()
  it("edits the lines that differ, keeps their ends, and leaves a broken spec alone", function()
    local text = "machine m {\r\n state   a\r\nstate b\r\n}\r\n"
    local edits = client_for(text):at_cursor("formatting")
    local formatted = editor.edited(text, edits)
    assert.equal(1, edits[1].range.start.line)
    assert.matches("^machine m {\r\n  state a[\r\n]+  state b\r\n}\r\n$", formatted)
    assert.same({}, client_for(formatted):at_cursor("formatting"))
    assert.equal("const k: u8 = 1\n", editor.edited("const k:u8=1", client_for("const k:u8=1"):at_cursor("formatting")))
    assert.is_nil(client_for("machine m {"):at_cursor("formatting"))
  end)
end)
