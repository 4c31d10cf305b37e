local compile = require("support.compile")
local list = require("base.list")
local new_flow = require("diagram.flow")
local new_scene = require("diagram.scene")
local random = require("random.machine")
local shell = require("support.shell")

local FORMATS = { "dot", "mermaid", "plantuml" }

local function machine_of(text)
  return compile.must(text, { stop_after = "check" }).program.main
end

local deck, markup = machine_of(shell.read("tests/draw/deck.hsm")), machine_of(shell.read("tests/draw/markup.hsm"))

local function words(captions)
  return table.concat(require("diagram.captions").flatten(captions, tostring), " / ")
end

local function name_of(box)
  return box.shape == "proxy" and "<" .. box.name[1] .. ">" or box.name[1]
end

local function arrows(machine, options)
  return list.map(new_scene(machine, options).arrows, function(arrow)
    return ("%s > %s: %s"):format(name_of(arrow.from), name_of(arrow.to), words(arrow.captions))
  end)
end

local function outline(box)
  local inside = box.children[1] and " { " .. table.concat(list.map(box.children, outline), ", ") .. " }" or ""
  return name_of(box) .. (box.note and " (" .. box.note .. ")" or "") .. inside
end

local function contains(text, part)
  assert(text:find(part, 1, true), part .. " is not in\n" .. text)
end

describe("a scene", function()
  it("nests the states, with their kinds and markers", function()
    assert.equal(
      "deck { off, powered { running (parallel) { transport { stopped, playing, paused, done (final), initial, H }, "
        .. "sound (resumable) { loud, quiet, initial, any }, <running> }, initial, H* }, "
        .. "settings, flat (final, failure), initial, any, return }",
      outline(new_scene(deck).root)
    )
  end)

  it("has an arrow for each target, numbered where rows compete", function()
    local drawn = table.concat(arrows(deck), "\n") .. "\n"
    for _, arrow in ipairs({
      "any > flat: (1) battery flat / when low",
      "off > H*: (1) on power",
      "off > playing: (2) on play\noff > loud: (2) on play",
      "H* > running: ",
      "initial > quiet: do { volume = 1 }",
      "powered > settings: (2) on menu / → push",
      "settings > return: on back",
      "<running> > <running>: on reset",
    }) do
      contains(drawn, arrow .. "\n")
    end
  end)

  it("writes a row without a target in its state, once for all its events", function()
    assert.equal("on boost, trim / do { volume = by }", words(new_scene(deck).root.captions))
  end)

  it("shows what a state does", function()
    local machine = machine_of([[machine m {
      var n: i32 = 0; event e; hook walk(): result
      state a {
        utility (n + 1) * 2
        enter { n -= 1 - (n - 2) }
        "roam": update repeat tree sequence { check not (n > 0 and in(a)); invert walk(); wait 2s }
        exit { raise e after 5ms }
        defer e
      }
    }]])
    assert.equal(
      "utility (n + 1) * 2 / enter { n -= 1 - (n - 2) } / roam / repeat sequence / · check not (n > 0 and in(a)) / "
        .. "· invert / · · walk() / · wait 2000ms / exit { raise e after 5ms } / defer e",
      words(new_scene(machine).root.children[1].captions)
    )
  end)

  it("is not misled by an arrow inside a literal", function()
    contains(table.concat(arrows(markup)), [[on "a -> b do { \"x\"" / do { say(" -> ; ") }]])
  end)

  it("merges the arrows of collapsed states", function()
    assert.same({
      "initial > off: ",
      "any > flat: (1) battery flat / when low",
      "off > powered: on power / on play",
      "powered > off: (1) on power",
      "powered > settings: (2) on menu / → push",
      "powered > off: on back / on pause",
      "settings > return: on back",
    }, arrows(deck, { depth = 1 }))
    contains(outline(new_scene(deck, { depth = 1 }).root), "powered (9 states inside),")
  end)

  it("keeps the rows that enter, leave or are inherited by the focus", function()
    local options = { focus = deck.named.state.sound }
    local drawn = table.concat(arrows(deck, options), "\n")
    for _, arrow in ipairs({ "off > loud", "quiet > off", "powered > settings", "any > flat" }) do
      contains(drawn, arrow)
    end
    assert.not_matches("playing", drawn)
    assert.not_matches("transport", outline(new_scene(deck, options).root))
  end)

  it("counts depth from the focus", function()
    local shown = outline(new_scene(deck, { focus = deck.named.state.running, depth = 1 }).root)
    contains(shown, "{ transport (4 states inside), sound (resumable, 2 states inside)")
  end)
end)

describe("the scene of an owner", function()
  local squad, tower =
    machine_of(shell.read("specs/squad/squad.hsm")), machine_of(shell.read("tests/cases/members.hsm"))
  local plant = machine_of([[
    machine valve { event open; output opened; state shut { on open do { emit opened } } }
    machine line { event run; output ran; member valves: valve[2]; on run do { emit ran } }
    machine plant {
      event go, again
      member main: line
      member idle: valve
      action kick() { send main.run; send main.run }
      action kick_hard() { kick() }
      state off { on go do { raise again } -> busy }
      state busy {
        enter { kick_hard() }
        on again do { kick() }
        every 1s do { kick() }
        on main.ran -> off
      }
    }]])

  it("without states has its members and routes alone", function()
    assert.equal("squad { events, grunts (grunt[20], spawned), outputs, squad }", outline(new_scene(squad).root))
    assert.same({
      "events > grunts: wave → spawn / noise → [place].spotted / blast → hit (each)",
      "grunts > outputs: shouted → alarm / full → overcrowded / ended → lost / ended → wiped_out",
      "grunts > grunts: shouted → alert (each)",
      "grunts > squad: answered",
    }, arrows(squad))
  end)

  it("with states has them in a frame beside those", function()
    assert.equal(
      "tower { still, wound, initial, members { events, bells (bell[3]), spare (bell), outputs, tower } }",
      outline(new_scene(tower).root)
    )
    contains(table.concat(arrows(tower), "\n"), "bells > tower: hung / ended / faulted if …\n")
    contains(table.concat(arrows(tower), "\n"), "bells > spare: rang → ring / tolled → ring\n")
  end)

  it("follows actions, and gives the owner what it does of itself", function()
    local drawn = table.concat(arrows(plant), "\n")
    contains(drawn, "plant > main: busy: enter → run / busy: again → run / busy: every 1s → run\n")
    contains(drawn, "main > plant: busy: ran")
    assert.equal("owns valves[2]", words(new_scene(plant).root.children[4].children[2].captions))
  end)

  it("keeps the routes of the focus, and the members that they reach", function()
    contains(outline(new_scene(plant, { focus = plant.named.state.busy }).root), "members { plant, main (line) }")
    assert.not_matches("members", outline(new_scene(plant, { focus = plant.named.state.off }).root))
  end)

  for _, format in ipairs(FORMATS) do
    it("is written in " .. format, function()
      local text = require("diagram." .. format)(squad)
      assert.matches("grunts.*20.*, spawned.*shouted %S+ alarm", text)
      assert.not_matches("running", text)
    end)
  end
end)

describe("a diagram", function()
  it("of a random machine names every row, and has no cycle to rank", function()
    for seed = 1, 15 do
      local machine = machine_of(random.text((random.generate(seed))))
      local dot, below, state = require("diagram.dot")(machine), {}, {}
      for _, row in ipairs(machine.rows) do
        contains(dot:lower(), ('id="row-%d"'):format((row.original or row).index))
      end
      for _, link in ipairs(new_flow(new_scene(machine)).links) do
        below[link.upper] = list.join(below[link.upper], { link.lower ~= link.upper and link.lower or nil })
      end
      local function visit(key)
        assert.not_equal("open", state[key])
        if not state[key] then
          state[key] = "open"
          list.map(below[key] or {}, visit)
          state[key] = "done"
        end
      end
      list.map(list.sorted_keys(below), visit)
    end
  end)

  it("numbers the further arrows of a row", function()
    contains(require("diagram.dot")(deck), 'id="row-6-2"')
  end)

  for _, format in ipairs(FORMATS) do
    it("in " .. format .. " says that a row of a leaf is in its any block", function()
      local machine = machine_of("machine m { event ping; state a { any { on ping } } }")
      assert.matches("any%W.*on ping", require("diagram." .. format)(machine))
    end)
  end

  it("in DOT escapes names and labels", function()
    local dot = require("diagram.dot")(markup)
    contains(dot, [[q&quot;uo\\te \\N \\G \\n &lt;b&gt;&amp;amp;&lt;/b&gt;]])
    contains(dot, [[\\x01?]])
    assert.truthy(utf8.len(dot))
  end)

  it("in Mermaid escapes names and labels", function()
    local text = require("diagram.mermaid")(markup)
    contains(text, "#42;#42;bold#42;#42; #95;#95;u#95;#95;")
    for _, markup_text in ipairs({ "layout:", "direction", "%%", "<<", "`", "\\", "fa:", "$", "#36;#36;" }) do
      assert.is_nil(text:find(markup_text, 1, true), markup_text)
    end
  end)

  it("in PlantUML escapes names and labels", function()
    local text = require("diagram.plantuml")(markup):match("^@startuml\n'(.*)@enduml\n$")
    contains(text, "gr<U+00F6><U+00DF>e")
    for _, markup_text in ipairs({ "!include", "@", "%", "'", "**", "__", "//", "[[", "{{", "<<", "\\N", "&" }) do
      assert.is_nil(text:find(markup_text, 1, true), markup_text)
    end
  end)
end)

describe("detent draw", function()
  local folder
  before_each(function()
    folder = shell.scratch()
  end)
  after_each(function()
    shell.remove(folder)
  end)

  local function draw(arguments, ...)
    return shell.run("%s draw " .. arguments, shell.DETENT, ...)
  end

  it("takes the format from the file's ending, and replaces its own drawings", function()
    for index, ending in ipairs({ "gv", "mmd", "puml" }) do
      local path = folder .. "/deck." .. ending
      shell.write(path, require("diagram." .. FORMATS[index])(markup))
      assert.same({ 0, "" }, { draw("tests/draw/deck.hsm -o %s", path) })
      assert.equal(require("diagram." .. FORMATS[index])(deck), shell.read(path))
    end
  end)

  it("replaces no other file", function()
    local path = shell.write(folder .. "/mine.dot", "digraph {}\n")
    assert.equal(1, (draw("tests/draw/deck.hsm -o %s", path)))
    assert.equal("digraph {}\n", shell.read(path))
  end)

  it("draws SCXML, and a machine that is not the last", function()
    local path = shell.write(
      folder .. "/a.scxml",
      '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="lone"/></scxml>'
    )
    contains(select(2, draw("%s --format mermaid", path)), "<b>lone</b>")
    contains(select(2, draw("specs/guard/guard.hsm --machine search")), "gave_up")
  end)

  for _, case in ipairs({
    { "--focus chasng", "did you mean 'chasing'?" },
    { "--focus searching", "it is in '--machine search'" },
    { "--machine serch", "did you mean 'search'?" },
    { "--depth 0", "--depth needs a whole number from 1" },
    { "-o guard.png", "cannot tell the format of 'guard.png'" },
  }) do
    it("refuses " .. case[1], function()
      local status, output = draw("specs/guard/guard.hsm " .. case[1])
      assert.equal(2, status)
      contains(output, case[2])
    end)
  end

  it("says that Graphviz is missing, or why it failed", function()
    shell.must('for name in lua5.4 mkdir rm dirname readlink; do ln -s "$(command -v $name)" %s; done', folder)
    local command = ("PATH=%s %s draw tests/draw/deck.hsm -o %s/a.svg"):format(folder, shell.DETENT, folder)
    contains(select(2, shell.run(command)), "needs the program 'dot' (Debian's graphviz)")
    shell.must("chmod +x %s", shell.write(folder .. "/dot", "#!/bin/sh\necho 'Error: no room' >&2; exit 1\n"))
    assert.same({ 1, "detent: error: Graphviz could not lay out the diagram: no room\n" }, { shell.run(command) })
    assert.is_nil(io.open(folder .. "/a.svg"))
  end)
end)
