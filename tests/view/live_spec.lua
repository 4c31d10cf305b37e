-- The page of `detent view --live`, on the game of specs/hopper as it runs.

local Viewer = dofile("tests/view/viewer.lua")
local background = require("support.background")
local manual = require("support.manual")
local shell = require("support.shell")

local SPEC, GAME = "specs/hopper/hopper.hsm", Viewer.FOLDER .. "/../hopper/hopper"
local VALUE = '$$("#values .value").find((each) => each.querySelector("dt").textContent === %q)'
  .. '?.querySelector("dd > code").textContent'

describe("the page of a running game", function()
  local browser, game, server, port, saved

  local function await_text(selector, text)
    browser:await(("$(%q)?.textContent.includes(%q)"):format(selector, text))
  end
  local function await_value(name, condition)
    browser:await(VALUE:format(name) .. condition)
  end
  local function enter(selector, text)
    browser:value("($(%q).focus(), $(%q).select())", selector, selector)
    browser:type(text)
    browser:press("Enter")
  end
  local function field(param)
    return ('.param[data-name="%s"] input'):format(param)
  end

  setup(function()
    game, saved = background(GAME, "--port", "0"), Viewer.FOLDER .. "/hopper.link"
    port = game:await("port (%d+)%.")
    os.remove(saved)
    server = Viewer.serve(SPEC, "--live", "tcp:" .. port, "--save", saved)
    browser = Viewer.start()
    browser:open(server.address)
  end)

  teardown(function()
    game:finish("sigkill")
    server:finish("sigkill")
    browser:stop()
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  it("follows its states, its variables, and the row that fired with its cause", function()
    await_text("#presence", "Live")
    await_text("#diagram .is-state.active:not(.cluster)", "falling")
    await_value("height", " > 0")
    await_value("airborne.speed", " < 0")
    browser:await([[/landed.*Cause: height <= 0/.test($("#story").textContent)
      && $("#diagram .is-row.fired")?.textContent.includes("landed")]])
    assert.is_true(browser:value('$("#verdict").hidden'))
    await_value("best", " > 0")
    browser:photograph("live")
  end)

  it("pauses, steps back while the game goes on, and returns to now", function()
    browser:press(" ")
    local paused, values = browser:step(), browser:text("#values")
    browser:await(('$("#step-number").max > %d'):format(paused + 20))
    assert.same({ paused, values }, { browser:step(), browser:text("#values") })
    browser:press("ArrowLeft")
    assert.is_true(browser:step() < paused)
    assert.matches("Cause: ", browser:text("#story .fired"))
    browser:photograph("live-paused")
    browser:click("#now")
    browser:await(('$("#step-number").value > %d'):format(paused + 40))
  end)

  it("shows a member, and sets its variable", function()
    browser:pick("#instance", "rocks[0]")
    await_value("x", " > 40")
    enter("#variable", "rocks[0].x")
    enter("#variable-value", "70")
    await_text("#answer", "Accepted: set rocks[0].x = 70")
    await_value("x", " > 60")
    browser:pick("#instance", "hopper")
  end)

  it("tunes params, which the game then uses, and copies them out as spec text", function()
    assert.equal("1500ms", browser:value("$(%q).value", field("gap")))
    local slider = browser:box(field("jump_speed") .. '[type="range"]')
    browser:mouse("mousePressed", slider.left + slider.width / 2, slider.top + 8)
    browser:mouse("mouseMoved", slider.right + 20, slider.top + 8)
    browser:mouse("mouseReleased", slider.right + 20, slider.top + 8)
    await_value("jump_speed", ' === "40.0"')
    enter(field("gravity"), "45")
    await_text("#answer", "Accepted: set gravity = 45")
    enter(field("gap"), "2s")
    await_value("gap", ' === "2s"')
    -- With the spec's own numbers, a jump is less than 4 high.
    await_value("height", " > 12")
    browser:call("Browser.grantPermissions", { permissions = { "clipboardReadWrite", "clipboardSanitizedWrite" } })
    browser:click("#copy")
    await_text("#answer", "Copied")
    assert.equal(
      "param gravity: f32 in 10..200 = 45.0\nparam jump_speed: f32 in 5..40 = 40.0\nparam gap: u32 in 500ms..5s = 2s\n",
      browser:value("navigator.clipboard.readText()")
    )
    browser:photograph("live-tuned")
  end)

  it("says why a value is not taken, and shows the old one again", function()
    enter(field("gravity"), "500")
    await_text("#answer.problem", "500.0 is not in the range of 'gravity'")
    browser:await(('$(%q).value === "45.0"'):format(field("gravity")))
    enter(field("gravity"), '"<img src=x>"')
    await_text("#answer.problem", "<img src=x>")
    browser:press("Escape")
  end)

  it("sends an event with its argument", function()
    browser:pick("#event", "bonus")
    enter("#arguments input", "77")
    await_text("#answer", "Accepted: send bonus(77)")
    await_value("best", " >= 77")
    browser:press("Escape")
  end)

  it("has the recent past after a reload", function()
    browser:open(server.address)
    await_value("best", " >= 77")
    browser:press("/")
    browser:type("bonus(77)")
    browser:press("Enter", "Escape")
    assert.matches("send bonus(77)", browser:text("#command"), 1, true)
    browser:open(server.address)
  end)

  it("says when the game has gone, and what was kept of it replays", function()
    await_value("best", " >= 77")
    game:finish("sigterm")
    await_text("#presence", "The program has gone")
    assert.is_true(browser:value('$("#params").disabled && $("#orders").disabled && !$("#copy").disabled'))
    browser:photograph("live-gone")
    local script = shell.must("%s trace %s %s --script", shell.DETENT, SPEC, saved)
    for _, line in ipairs({ "set gravity = 45.0", "send bonus(77)", "set rocks[0].x = 70.0" }) do
      assert.matches(line, script, 1, true)
    end
  end)

  it("picks up again after a restart", function()
    game = background(GAME, "--port", port)
    await_text("#presence", "Live")
    await_value("gravity", ' === "60.0"')
    await_value("best", " < 77")
    enter(field("pace"), "30")
    await_value("pace", ' === "30.0"')
    assert.is_true(browser:value('$("#verdict").hidden'))
  end)

  it("is refused to a wrong token, to another name for this computer, and to another site", function()
    for _, address in ipairs({
      server.address:gsub("%x/$", "x/"),
      (server.address:gsub("127.0.0.1", "other.localhost")),
    }) do
      browser:open(address)
      assert.matches("Open the whole address", browser:text("body"))
    end
    -- That page is now of another origin, and knows the token.
    local post = 'fetch(%q, { method: "POST", mode: "no-cors", body: "set best = 4242" }).then(() => 1, () => 1)'
    browser:value(post, server.address .. "command?instance=hopper")
    browser:open(server.address)
    browser:take_errors()
    await_text("#presence", "Live")
    enter(field("pace"), "31")
    await_value("pace", ' === "31.0"')
    assert.is_true(browser:value(VALUE:format("best") .. " < 4242"))
  end)

  it("says when its server has ended", function()
    assert.equal(0, server:finish("sigint"))
    await_text("#presence", "detent view has ended")
    browser:take_errors()
  end)
end)

describe("the manual's commands for watching", function()
  it("start the game, serve its page, and list its calls", function()
    local shown = manual.page("docs/live.md")
    local play, view, trace = shown("Watching and tuning", "sh"):match("^(.-)\n(.-)\n(.*)")
    local function start(line, port)
      return background("sh", "-c", "exec " .. line:gsub("7650", port):gsub("^detent", "gen/detent"))
    end
    local game <close> = start(play, "0")
    local port = game:await("port (%d+)%.")
    for line, pattern in pairs({ [view] = "http://127.0.0.1:%d+/%x+/", [trace] = "hopper +%d+ms  tick 16ms" }) do
      local watcher <close> = start(line, port)
      watcher:await(pattern)
      assert.equal(0, watcher:finish("sigint"))
    end
  end)
end)
