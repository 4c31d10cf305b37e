-- What one meets in using the page on a laptop's screen: verdicts, large diagrams, reasons, search and the controls.

local Viewer = dofile("tests/view/viewer.lua")
local shell = require("support.shell")

--- Two regions of forty states each. `left` and `right` move one of them far down.
local function large_spec()
  local lines = { "machine large {", "event left, right, poke, ahead", "var pokes: u8", "parallel state both {" }
  for _, side in ipairs({ "left", "right" }) do
    lines[#lines + 1] = ("state %s_side {"):format(side)
    for number = 1, 40 do
      local own = number == 1 and ("; on %s -> %s_30"):format(side, side) or ""
      own = own .. (side == "left" and number == 1 and "; on poke do { pokes += 1 }" or "")
      lines[#lines + 1] = ("state %s_%d { on ahead -> %s_%d%s }"):format(side, number, side, number % 40 + 1, own)
    end
    lines[#lines + 1] = "}"
  end
  return table.concat(lines, "\n") .. "\n}\n}\n"
end

describe("in use, the page", function()
  local browser, kiln

  local function open(name, spec, script)
    browser:open(Viewer.page(name, Viewer.file(name .. ".hsm", spec), Viewer.file(name .. ".run", script)))
  end

  local function found(words)
    browser:press("Escape", "/", "Backspace")
    browser:type(words)
    browser:press("Escape")
    return table.concat(browser:texts(".step .number"), " ")
  end

  setup(function()
    kiln = Viewer.page("usage", "tests/view/kiln.hsm", "tests/view/kiln.run")
    browser = Viewer.start()
  end)

  before_each(function()
    browser:open(Viewer.file("blank.html", ""))
  end)

  teardown(function()
    browser:stop()
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  it("has a red badge for a broken invariant, which leads to its step", function()
    local spec =
      "machine tank { var level: u8; event fill; invariant level < 2; state a { on fill do { level += 1 } } }"
    open("invariant", spec, "send fill\nexpect level == 1\nsend fill\nexpect level == 2\ntick\n")
    assert.equal("1 broken invariant", browser:text("header .tag.problem:not([hidden])"))
    assert.same({}, browser:texts("header .good:not([hidden])"))
    browser:press("Home")
    browser:click("#verdict")
    assert.equal(3, browser:step())
    assert.matches("invariant level < 2", browser:text("#story .problem"))
    browser:photograph("invariant")
  end)

  it("opens a large diagram readably on the active state, and follows the region that moved", function()
    local function is_in_sight(name)
      local id =
        browser:value('$$("#diagram .active").find((shape) => shape.querySelector("text").textContent === %q).id', name)
      return browser:is_within("#" .. id, "#diagram")
    end
    open("large", large_spec(), "send right\nsend poke\nsend left\n")
    assert.is_true(is_in_sight("left_1"))
    assert.is_true(browser:box("#diagram .node.active text").height >= 12)
    browser:press("j")
    assert.is_true(is_in_sight("right_30"))
    assert.is_false(is_in_sight("left_1"))
    browser:photograph("large")
    browser:press("j")
    assert.is_true(is_in_sight("left_1"))
    browser:press("j", "0")
    for _ = 1, 10 do
      browser:click("#zoom-in")
      assert.is_true(is_in_sight("left_30"))
    end
  end)

  it("says which row fired first of each that lost on priority", function()
    browser:open(Viewer.page("priority", "specs/guard/guard.hsm", "specs/guard/priority.run") .. "#step=6")
    local lost = "Not tried: row 1 fired first"
    assert.same({ lost, lost, lost }, { table.unpack(browser:texts("#rows .mark"), 3) })
    assert.matches("noise heard.*" .. lost, browser:texts("#rows .ranked")[3])
    browser:photograph("priority")
  end)

  it("says so only of rows that had the same trigger, and that no other region reached", function()
    local spec = [[machine m {
      event one, both, other
      parallel state p {
        on one, both
        on other
        state a { on one, both }
        state b { on both }
      }
    }]]
    open("rivals", spec, "send both\nsend one\n")
    browser:go_to(2)
    assert.same({ "Fired. Cause: one, both", "Not tried: row 1 of a fired first" }, browser:texts("#rows .mark"))
    browser:go_to(3)
    assert.not_matches("Not tried", browser:text("#rows"))
  end)

  it("finds the words that it shows", function()
    browser:open(kiln)
    assert.equal("8", found("failed"))
    assert.equal("3", found("by > 500 is false"))
    assert.equal("4", found("the status cooling"))
    assert.equal("9", found("divided by ZERO"))
    assert.equal("2 7", found("→ firing"))
    assert.equal("5", found("1500ms left"))
    assert.equal("", found("nowhere"))
  end)

  it("gives what it cuts off a tooltip", function()
    local long = ("very_"):rep(12) .. "long"
    open(
      "names",
      ("machine m { event %s; state a { on %s -> %s_ }; state %s_ }"):format(long, long, long, long),
      "send " .. long
    )
    browser:press("End")
    local cut = browser:value([[$$(".step *, #values .tag")
      .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.title)]])
    assert.same({ "send " .. long, "→ " .. long .. "_", long .. "_" }, cut)
  end)

  it("keeps labels in their boxes under a font that is wider than Graphviz's", function()
    local html = shell.read(Viewer.page("font", "specs/guard/guard.hsm"))
    local wider = "<style>svg text { font-family: monospace; letter-spacing: 1px }"
    browser:open(Viewer.file("font.html", (html:gsub("<style>", wider, 1))))
    assert.is_true(#browser:texts("#diagram text[textLength]") > 5)
    local overflowing = [[$$("#diagram .node.is-state text").filter((text) => {
      const [own, box] = [text, text.closest(".node").querySelector("path")].map((one) => one.getBoundingClientRect());
      return own.left < box.left || own.right > box.right;
    }).map((text) => text.textContent)]]
    assert.same({}, browser:value(overflowing))
    browser:photograph("font")
  end)

  it("leaves the step field alone while it plays", function()
    browser:open(kiln .. "#step=1")
    browser:press(" ", "g", "2")
    browser:await('$("#scrubber").value >= 3')
    assert.equal(2, browser:step())
  end)

  it("plays on Space after a click on a button, but presses one that the keyboard is on", function()
    browser:open(kiln .. "#step=1")
    browser:click("#next")
    browser:press(" ")
    assert.equal("true", browser:value('$("#play").ariaPressed'))
    browser:press(" ")
    local before = browser:step()
    browser:value('$("#next").focus()')
    browser:press(" ")
    assert.same({ before + 1, "false" }, { browser:step(), browser:value('$("#play").ariaPressed') })
  end)

  it("goes back to where each jump began", function()
    browser:open(kiln .. "#step=2")
    browser:press("j")
    browser:click("#verdict")
    browser:go_to(5)
    for _, wanted in ipairs({ 8, 3 }) do
      browser:value("history.back()")
      browser:await('$("#step-number").value == ' .. wanted)
    end
  end)

  it("says that a step does not exist", function()
    browser:open(kiln .. "#step=999")
    assert.equal("There is no step 999; the run has 9", browser:text("#notice:not([hidden])"))
    browser:photograph("notice")
    browser:press("k")
    assert.is_nil(browser:text("#notice:not([hidden])"))
    browser:go_to(0)
    assert.matches("no step 0", browser:text("#notice:not([hidden])"))
  end)

  it("keeps the theme over a reload", function()
    for _, theme in ipairs({ "dark", "light" }) do
      browser:open(kiln)
      browser:press("t")
      browser:open(Viewer.FOLDER .. "/blank.html")
      browser:open(kiln)
      assert.equal(theme, browser:value("document.documentElement.dataset.theme"))
    end
  end)

  it("brings changed variables into sight, however far apart", function()
    local vars = {}
    for number = 1, 60 do
      vars[number] = ("var v%d: u8"):format(number)
    end
    local rows = "on low do { v55 = 1 }; on apart do { v2 = 2; v60 = 2 }"
    open(
      "fold",
      ("machine m { %s; event low, apart; state a { %s } }"):format(table.concat(vars, "; "), rows),
      "send low\nsend apart"
    )
    browser:go_to(2)
    assert.is_true(browser:is_within("#values .changed", "#values"))
    browser:go_to(3)
    assert.is_true(browser:is_within("#values .changed", "#values"))
    assert.is_true(browser:is_within("#values dl:has(.changed) ~ dl .changed", "#values"))
    browser:photograph("fold")
  end)
end)
