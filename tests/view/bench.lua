-- Measures the page of a long run: writing it, loading it, and scrubbing through it.

local Browser = dofile("tests/view/browser.lua")
local shell = require("support.shell")

local SCRUB = [[(() => {
  for (let jump = 1; jump <= 500; jump++) {
    $("#scrubber").value = 1 + (jump * 61803) % 100000;
    $("#scrubber").dispatchEvent(new Event("input"));
    document.body.offsetHeight;
  }
})()]]

local folder = shell.scratch()
local script, page =
  shell.write(folder .. "/long.run", dofile("tests/view/long_run.lua")(100000)), folder .. "/long.html"
local times =
  shell.must("%s view tests/view/kiln.hsm %s -o %s; times", shell.DETENT, shell.quote(script), shell.quote(page))
local seconds = 0
for minutes, rest in times:gmatch("(%d+)m([%d.]+)s") do
  seconds = seconds + 60 * minutes + rest
end
print(("writing:   %.1f s of processor time, %.1f MB"):format(seconds, #shell.read(page) / 1e6))

local browser = Browser.start()

--- Milliseconds of processor time that the page's main thread has used.
local function spent()
  for _, metric in ipairs(browser:call("Performance.getMetrics").metrics) do
    if metric.name == "ThreadTime" then
      return 1000 * metric.value
    end
  end
end

browser:call("Performance.enable")
browser:open(page)
local loaded = spent()
print(("loading:   %.0f ms"):format(loaded))
browser:value(SCRUB)
print(("scrubbing: %.1f ms for each jump"):format((spent() - loaded) / 500))
browser:press("End")
assert(browser:texts('.step[aria-selected="true"]')[1]:find("^100000 send shut") and not browser.errors[1])
browser:stop()
shell.remove(folder)
