-- The page of `detent view`, used in Chromium with real clicks, touches and keys. `make view` runs this.

local Viewer = dofile("tests/view/viewer.lua")

local FOLDER = Viewer.FOLDER
local MARKUP = { image = "<img src=x onerror=alert(1)>", script = "</script><!-- & ${data}" }

local function write_page(name, ...)
  return Viewer.page(name, "tests/view/kiln.hsm", ...)
end

describe("the page", function()
  local browser, page

  local function view_box()
    return browser:value('$("#diagram svg").getAttribute("viewBox").split(" ").map(Number)')
  end

  setup(function()
    page = write_page("script", "tests/view/kiln.run")
    browser = Viewer.start()
  end)

  teardown(function()
    browser:stop()
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  describe("of a script", function()
    setup(function()
      browser:open(page)
    end)

    it("asks for no other file, and opens on the first failure", function()
      assert.same({ "file://" .. page }, browser.requests)
      assert.equal(8, browser:step())
      assert.equal("1 of 2 expectations failed, 1 fault", browser:text("#verdict"))
      assert.matches("Line 9: expected heat == 0, but found heat = 120", browser:text("#story .problem"), 1, true)
    end)

    it("lights the states and the row of each step that is clicked to", function()
      browser:click("#first")
      assert.same({ "cold", "working" }, browser:states_marked("active"))
      assert.same({}, browser:texts("#diagram .fired"))
      browser:click("#next")
      assert.same({ "firing", "working" }, browser:states_marked("active"))
      assert.matches("on load", browser:text("#diagram .fired"))
      browser:click("#step-5")
      assert.same({ "open" }, browser:states_marked("active"))
      assert.same({ "firing", "working" }, browser:states_marked("suspended"))
      browser:click("#previous")
      assert.same({}, browser:states_marked("suspended"))
    end)

    it("lists rows by priority, with why each fired or did not, beside the source", function()
      browser:click("#step-2")
      assert.same({ "Any block of kiln", "Own rows", "Inherited from working" }, browser:texts("#rows h3"))
      assert.same({ MARKUP.image, "too much", "stoke", "done", "cracked" }, browser:texts("#rows .label"))
      assert.same({ "Passed over: by > 500 is false (by = 100)", "Fired. Cause: stoke" }, browser:texts("#rows .mark"))
      assert.matches('^"stoke": on stoke', browser:text("#source .marked"))
      browser:click("#step-6")
      assert.equal("door.hsm:2", browser:text("#source-place"))
      assert.equal('"shut again": on closing -> return', browser:text("#source .marked"))
    end)

    it("marks the values that a step changed", function()
      browser:click("#step-2")
      local changed = { "cooling off → 2s left", "heat 20 → 120", "firing.strokes 0 → 1" }
      assert.same(changed, browser:texts("#values .changed"))
      browser:click("#next")
      assert.same({}, browser:texts("#values .changed"))
      assert.matches("stoke, by the status cooling", browser:text("#story"))
    end)

    it("keeps labels as text", function()
      browser:click("#step-1")
      assert.equal(MARKUP.script, browser:text("#story .label"))
      for _, label in pairs(MARKUP) do
        assert.matches(label, browser:text("#diagram svg"), 1, true)
        assert.matches(label, browser:text("#source"), 1, true)
      end
      assert.matches('note "</script><!--"', browser:text("#values"), 1, true)
      assert.equal(2, browser:value('$$("script, img").length'))
    end)

    it("selects what is clicked in the diagram", function()
      browser:click("#state-4 text")
      assert.equal("open", browser:text("#state option:checked"))
      browser:click(".edge.is-row text")
      assert.equal(1, #browser:texts('#rows [aria-current="true"]'))
    end)

    it("is driven from the keyboard", function()
      local presses = "Home=1 ArrowRight=2 j=3 ]=6 [=3 n=8 n=9 n=9 p=8 k=7 ArrowLeft=6 End=9"
      for key, wanted in presses:gmatch("(%S+)=(%d+)") do
        browser:press(key)
        assert.equal(tonumber(wanted), browser:step(), key)
      end
      browser:go_to(4)
      assert.equal("send stoke(1)", browser:text("#command code"))
      browser:press("s", "c", "Escape")
      assert.equal("state cold {", browser:text("#source .marked"))
      browser:press("?")
      assert.is_true(browser:value('$("#help").open'))
      browser:press("Escape")
      assert.is_false(browser:value('$("#help").open'))
    end)

    it("plays to the end, and names the step in the address", function()
      browser:go_to(8)
      browser:press(" ")
      browser:value([[new Promise((done) => setInterval(() => location.hash === "#step=9" && done(), 20))]])
      assert.equal("false", browser:value('$("#play").ariaPressed'))
      assert.matches("^Step 9: send crack.*divided by zero", browser:text("#announcer"))
      browser:open(page .. "#step=3")
      assert.equal(3, browser:step())
    end)

    it("steps among the steps that a search finds", function()
      browser:press("/", "p", "e", "e", "k", "Enter")
      assert.same({ "send peek" }, browser:texts(".step code"))
      assert.equal(6, browser:step())
      browser:press("Escape", "/", "Backspace")
      assert.equal(9, #browser:texts(".step"))
    end)

    it("pans and zooms by mouse, touch and keys", function()
      browser:press("Escape", "0")
      local fitted, x, y = view_box(), browser:middle("#diagram")
      browser:mouse("mousePressed", x, y)
      browser:mouse("mouseMoved", x + 50, y)
      browser:mouse("mouseReleased", x + 50, y)
      assert.is_true(view_box()[1] < fitted[1])
      browser:call("Input.dispatchMouseEvent", { type = "mouseWheel", x = x, y = y, deltaX = 0, deltaY = -100 })
      browser:next_frame()
      assert.is_true(view_box()[3] < fitted[3])
      browser:click("#fit")
      assert.same(fitted, view_box())
      for _, touch in ipairs({ { "touchStart", 30 }, { "touchMove", 60 } }) do
        local fingers = { { x = x - touch[2], y = y, id = 1 }, { x = x + touch[2], y = y, id = 2 } }
        browser:call("Input.dispatchTouchEvent", { type = touch[1], touchPoints = fingers })
      end
      browser:call("Input.dispatchTouchEvent", { type = "touchEnd", touchPoints = {} })
      assert.near(fitted[3] / 2, view_box()[3], 1)
      local before = browser:step()
      browser:press("0", "d", "ArrowRight", "+")
      assert.is_true(view_box()[1] > fitted[1] and view_box()[3] < fitted[3])
      assert.equal(before, browser:step())
      browser:press("0", "Escape")
    end)

    it("names every control for a screen reader", function()
      local roles = { button = 0, combobox = 0, slider = 0, spinbutton = 0, searchbox = 0, listbox = 0, region = 0 }
      for _, node in ipairs(browser:call("Accessibility.getFullAXTree").nodes) do
        local role = node.role and node.role.value
        if roles[role] and not node.ignored then
          roles[role] = roles[role] + 1
          assert.matches("%S", node.name.value)
        end
      end
      for role, count in pairs(roles) do
        assert.is_true(count > 0, role)
      end
    end)

    it("follows the colour scheme, in the diagram too, and fits a narrow window", function()
      local brightest = [[Math.max(...$$("#diagram .node.is-state > path").map((shape) =>
        Number(getComputedStyle(shape).fill.match(/\d+/)?.[0] ?? 0)))]]
      for _, look in ipairs({ { "dark", 390, 844 }, { "dark", 1366, 768 }, { "light", 1366, 768 } }) do
        browser:prefer(look[1])
        browser:resize(look[2], look[3])
        browser:screenshot(("%s/%s-%d.png"):format(FOLDER, look[1], look[2]))
        assert.equal(look[1] == "dark", browser:value(brightest) < 100)
        assert.is_true(browser:value("document.documentElement.scrollWidth") <= look[2])
      end
      browser:press("t")
      assert.is_true(browser:value(brightest) < 100)
      browser:press("t")
    end)
  end)

  it("has no timeline without a run, and all rows whatever is drawn", function()
    browser:open(write_page("plain", "--depth", "1"))
    assert.same({}, browser:texts("#transport, #steps, #state-2"))
    assert.same({ MARKUP.image, MARKUP.script, "cracked" }, browser:texts("#rows .label"))
  end)

  it("shows a target's trace, and where records were lost", function()
    browser:open(write_page("trace", FOLDER .. "/kiln.dump"))
    assert.equal("records lost in 1 place", browser:text("#verdict"))
    assert.matches("None is known.*heat unknown", browser:text("#values"))
    browser:press("End")
    assert.matches("stoke, by the status cooling", browser:text("#story"))
    browser:press("[")
    assert.same({ "firing", "working" }, browser:states_marked("active"))
    assert.same({ "Fired. Cause: stoke" }, browser:texts("#rows .mark"))
    assert.same(
      { "cooling off → on", "heat 120 → 125", "firing.strokes 0 → 1" },
      browser:texts("#values .changed")
    )
  end)

  it("shows arrays and structs line by line, and marks the parts that changed", function()
    local script = "set rx = frame[1]\nset rx.data[2] = 41\nsend fill\nset log[10] = 200\nset log[3992..3999] = [0]\n"
    browser:open(Viewer.page("data", "tests/trace/framer.hsm", Viewer.file("data.run", script)))
    browser:go_to(2)
    assert.same({ ".data[0..7] 0 0 41 0 0 0 0 0" }, browser:texts("#values .changed"))
    assert.same({ "41" }, browser:texts("#values mark"))
    browser:go_to(5)
    assert.same({ "[8..15] 9 9 200 11 13 13 15 15" }, browser:texts("#values .changed"))
    assert.same({ "200" }, browser:texts("#values mark"))
    browser:screenshot(FOLDER .. "/data.png")
    assert.is_true(#browser:texts("#values .part") < 40)
    browser:value('$("#values .part button").click()')
    assert.is_true(#browser:texts("#values .part") > 500)
    browser:go_to(6)
    assert.same({ "[3992..3999] 0 0 0 0 0 0 0 0" }, browser:texts("#values .changed"))
  end)

  it("finds any moment among 10,000 steps, with few of them on the page", function()
    local script = Viewer.file("long.run", dofile("tests/view/long_run.lua")(10000))
    browser:open(write_page("long", script))
    assert.equal("of 10,000", browser:text("#step-count"))
    for _, round in ipairs({ 1999, 7, 1234, 401 }) do
      browser:go_to(5 * round - 2)
      assert.matches(("heat %d → %d"):format(19 + round % 400, 20 + round % 400), browser:text("#values"), 1, true)
      assert.matches("^" .. 5 * round - 2 .. " send stoke", browser:text('.step[aria-selected="true"]'))
    end
    browser:click("#scrubber")
    assert.near(5000, browser:step(), 20)
    browser:value('$("#steps").scrollTop = 1e9')
    browser:next_frame()
    browser:click("#step-9999")
    assert.equal(10000, browser:step())
    assert.is_true(#browser:texts(".step") < 60)
  end)
end)
