-- The page of a machine with others inside it.

local Viewer = dofile("tests/view/viewer.lua")

describe("the page of a whole", function()
  local browser, philosophers

  local function instance()
    return browser:text("#instance option:checked")
  end

  local function messages(selector)
    return browser:value('$$(%q).map((each) => each.title.replace(/^Step \\d+: /, ""))', selector)
  end

  setup(function()
    philosophers = Viewer.page("philosophers", "specs/philosophers/philosophers.hsm", "specs/philosophers/evening.run")
    browser = Viewer.start()
  end)

  before_each(function()
    browser:open(Viewer.file("empty.html", ""))
  end)

  teardown(function()
    browser:stop()
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  it("follows the instance that moved, with its diagram, rows and variables", function()
    browser:open(philosophers .. "#step=3")
    assert.equal("seats[1] (philosopher)", instance())
    assert.same({ "waiting" }, browser:states_marked("active"))
    assert.matches("after thinks_for", browser:text("#diagram .fired"))
    assert.same({ "Fired. Cause: after thinks_for" }, browser:texts("#rows .mark"))
    assert.matches("thinks_for 150", browser:text("#values"))
    browser:photograph("member")
    browser:go_to(5)
    assert.equal("staff (waiter)", instance())
    assert.same({ "paused" }, browser:states_marked("active"))
  end)

  it("stays on an instance that was chosen, and lists its steps", function()
    browser:open(philosophers .. "#step=1")
    browser:pick("#instance", "seats[1]")
    browser:go_to(5)
    assert.equal("seats[1] (philosopher)", instance())
    browser:pick("#filter", "Of this")
    assert.same({ "1", "3", "4", "6" }, browser:texts(".step .number"))
    browser:pick("#filter", "All")
    browser:press("f")
    assert.equal("staff (waiter)", instance())
  end)

  it("shows the owner's routes and members, and leads from them to an instance", function()
    browser:open(philosophers .. "#step=3")
    browser:pick("#instance", "philosophers")
    assert.same({ "hungry → hungry" }, browser:texts("#diagram .route .row.fired"))
    assert.same({ "seats[1] thinking → waiting" }, browser:texts("#values .changed"))
    browser:photograph("owner")
    browser:click("#member-1 text")
    assert.equal("seats[1] (philosopher)", instance())
  end)

  it("draws the messages as a sequence, in which a click goes to the step and the instance", function()
    browser:open(philosophers .. "#step=2")
    browser:click("#show-messages")
    assert.same({
      "seats[0] → philosophers: hungry",
      "philosophers → staff: hungry(0)",
      "staff → philosophers: served(0)",
      "philosophers → seats[0]: eat",
    }, messages(".exchange.current"))
    local arrow = browser:box(".exchange:nth-child(2) .arrow")
    assert.near(browser:middle(".lane:nth-child(2)"), arrow.left, 1)
    assert.near(browser:middle(".lane:last-child"), arrow.right, 1)
    browser:photograph("sequence")
    browser:click(".exchange:nth-child(6)")
    assert.same({ 3, "staff (waiter)" }, { browser:step(), instance() })
    browser:press("m")
    assert.is_true(browser:is_within("#diagram .active", "#diagram"))
  end)

  it("gives a hosted machine its diagram and variables, and counts its rows as fired", function()
    local script = Viewer.file("hosted.run", "set noise_heard = true\ntick\ntick 1s\nsend clue\ntick\n")
    browser:open(Viewer.page("hosted", "specs/guard/guard.hsm", script) .. "#step=3")
    assert.matches("search not running → searching", browser:text("#values"))
    browser:press("]")
    assert.same({ 4, "search (in investigating)" }, { browser:step(), instance() })
    assert.same({ "searching" }, browser:states_marked("active"))
    assert.same({ "spots 3 → 2" }, browser:texts("#values .changed"))
    browser:photograph("hosted")
    browser:press("End")
    assert.equal("guard", instance())
  end)

  it("leads to the member whose invariant broke", function()
    local spec = [[
      machine cell { var n: u8; event up; status hot for 2s
        invariant n < 1; state a { on up do { n += 1; apply hot } } }
      machine pack { member cells: cell[3] }]]
    browser:open(
      Viewer.page("pack", Viewer.file("pack.hsm", spec), Viewer.file("pack.run", "send cells[2].up\ntick 500ms"))
    )
    assert.same({ "1 broken invariant", "cells[2] (cell)" }, { browser:text("#verdict"), instance() })
    browser:press("j")
    assert.same({ "hot 2s left → 1500ms left" }, browser:texts("#values .changed"))
  end)

  it("has each machine without a run", function()
    browser:open(Viewer.page("machines", "specs/philosophers/philosophers.hsm"))
    assert.same({ "philosophers", "philosopher", "waiter" }, browser:texts("#instance option"))
    browser:click("#member-2 text")
    assert.equal("serving", browser:text("#state option:checked"))
    assert.matches("paused", browser:text("#diagram svg"))
  end)

  it("has few elements for a step that moves 1,000 instances", function()
    browser:open(
      Viewer.page("crowd", "tests/view/crowd.hsm", Viewer.file("crowd.run", "send all\ntick 1s\nsend one(777)"))
        .. "#step=3"
    )
    browser:pick("#instance", "crowd")
    assert.matches("ants 1,000 home", browser:text("#values"))
    browser:press("m")
    browser:pick("#instance", "ants[900]")
    assert.matches("trips 0 → 1", browser:text("#values"))
    assert.is_true(browser:is_within("#story .current", "#story-panel"))
    assert.equal("ants[900]", browser:text(".lane.current"))
    assert.is_true(#browser:texts("main *:not(option)") < 3000)
    browser:photograph("crowd")
    browser:press("f", "End")
    assert.equal("ants[777] (ant)", instance())
  end)
end)
