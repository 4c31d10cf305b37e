-- The page of `detent view --live` on a link with several instances, and on a run longer than it keeps.

local Viewer = dofile("tests/view/viewer.lua")
local shell = require("support.shell")

local SPEC = "tests/link/rig.hsm"

describe("the page of a link", function()
  local browser, folder

  local function await_text(selector, text)
    browser:await(("$(%q)?.textContent.includes(%q)"):format(selector, text))
  end
  local function choose(name)
    browser.is_loaded = false
    browser:pick("#channel", name)
    browser:await_load()
  end

  setup(function()
    folder = shell.scratch()
    shell.must("%s build %s --trace -o %s/out", shell.DETENT, SPEC, folder)
    shell.must("cd %s && cc -c out/rig.c && echo 'void rig_hook_poll(void *m) { (void)m; }' >hook.c", folder)
    for name, more in pairs({ rig_host = "", relay = "hook.c" }) do
      shell.must("cd %s && cc -Iout %s/tests/link/%s.c rig.o %s -o %s", folder, shell.ROOT, name, more, name)
    end
    shell.must("cd %s && ./relay 9>three </dev/null && ./rig_host 65536 flood busy </dev/null", folder)
    browser = Viewer.start()
  end)

  teardown(function()
    browser:stop()
    shell.remove(folder)
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  it("offers its instances by name, as text, each with the page of its own machine", function()
    local server <close> = Viewer.serve(SPEC, "--live", folder .. "/three", "--instance", "left")
    browser:open(server.address)
    await_text("#values", "idle")
    assert.same({ "</script><b>", "left", "spare" }, browser:value('$$("#channel option").map((each) => each.text)'))
    assert.is_true(browser:value('$("#channel").value === "left" && $("#controls-panel").hidden'))
    browser:photograph("live-channels")
    choose("spare")
    await_text("#values", "lit")
    assert.equal("lamp", browser:text("#title"))
    choose("</script>")
    await_text("#values", "idle")
    assert.same({ "rig", "</script><b>" }, { browser:text("#title"), browser:value('$("#channel").value') })
    browser:open("about:blank")
  end)

  it("forgets the oldest steps, but not while it is paused on them", function()
    local bytes, path = shell.read(folder .. "/busy"), folder .. "/long"
    local server <close> = Viewer.serve(SPEC, "--live", path, "--instance", "left")
    local file <close>, count = assert(io.open(path, "wb")), 0
    local function play(times)
      for _ = 1, times do
        assert(file:write(bytes:rep(6)):flush())
        count = count + 6 * 304
        browser:await(('$("#step-number").max >= %d'):format(count))
      end
    end
    browser:open(server.address)
    play(1)
    browser:go_to(3)
    local values = browser:text("#values")
    play(9)
    assert(file:write(bytes:rep(12)):flush())
    browser:await('$("#step-number").max >= 20000')
    assert.same({ 3, values }, { browser:step(), browser:text("#values") })
    browser:press("End")
    browser:await(('$("#step-number").value >= %d'):format(count + 12 * 304))
    assert.equal("10001", browser:value('$("#step-number").min'))
    -- The same step of three rounds: in the older stretch, in the newer, and as it was when the page began.
    for _, round in ipairs({ 33, 70 }) do
      browser:go_to(round * 304 + 3)
      assert.same({ values, "send go handled" }, { browser:text("#values"), browser:text("#command") })
    end
    browser:go_to(3)
    assert.matches("the page has 10,001 to", browser:text("#notice"))
    browser:open("about:blank")
  end)
end)
