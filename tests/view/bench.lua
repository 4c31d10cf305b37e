-- Measures the pages of a long run and of a crowded one: writing them, loading them, and scrubbing through them.

local Browser = dofile("tests/view/browser.lua")
local shell = require("support.shell")

local SCRUB = [[(() => {
  for (let jump = 1; jump <= 500; jump++) {
    $("#scrubber").value = 1 + (jump * 61803) % $("#scrubber").max;
    $("#scrubber").dispatchEvent(new Event("input"));
    document.body.offsetHeight;
  }
})()]]

--- Milliseconds of processor time that the page's main thread has used.
local function spent(browser)
  for _, metric in ipairs(browser:call("Performance.getMetrics").metrics) do
    if metric.name == "ThreadTime" then
      return 1000 * metric.value
    end
  end
end

local function measure(spec, text, last_step)
  local folder = shell.scratch()
  local script, page = shell.write(folder .. "/long.run", text), folder .. "/long.html"
  local times = shell.must("%s view %s %s -o %s; times", shell.DETENT, spec, shell.quote(script), shell.quote(page))
  local seconds = 0
  for minutes, rest in times:gmatch("(%d+)m([%d.]+)s") do
    seconds = seconds + 60 * minutes + rest
  end
  print(spec)
  print(("  writing:   %.1f s of processor time, %.1f MB"):format(seconds, #shell.read(page) / 1e6))

  local browser = Browser.start()
  browser:call("Performance.enable")
  browser:open(page)
  local loaded = spent(browser)
  print(("  loading:   %.0f ms"):format(loaded))
  browser:value(SCRUB)
  print(("  scrubbing: %.1f ms for each jump"):format((spent(browser) - loaded) / 500))
  browser:press("End")
  assert(browser:texts('.step[aria-selected="true"]')[1]:find(last_step) and not browser.errors[1])
  browser:stop()
  shell.remove(folder)
end

measure("tests/view/kiln.hsm", dofile("tests/view/long_run.lua")(100000), "^100000 send shut")
measure("tests/view/crowd.hsm", ("send all\ntick 1s\n"):rep(50), "^101 tick 1s")
