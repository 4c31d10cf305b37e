-- Measures the page of a long run: writing it, loading it, and scrubbing through it.

local Browser = dofile("tests/view/browser.lua")
local shell = require("support.shell")

local SCRUB = [[(() => {
  const start = performance.now();
  for (let jump = 1; jump <= 500; jump++) {
    $("#scrubber").value = 1 + (jump * 61803) % 100000;
    $("#scrubber").dispatchEvent(new Event("input"));
    document.body.offsetHeight;
  }
  return (performance.now() - start) / 500;
})()]]

local folder = shell.scratch()
local script, page = shell.write(folder .. "/long.run", dofile("tests/view/long_run.lua")), folder .. "/long.html"
local times =
  shell.must("%s view tests/view/kiln.hsm %s -o %s; times", shell.DETENT, shell.quote(script), shell.quote(page))
local seconds = 0
for minutes, rest in times:gmatch("(%d+)m([%d.]+)s") do
  seconds = seconds + 60 * minutes + rest
end
print(("writing:   %.1f s of processor time, %.1f MB"):format(seconds, #shell.read(page) / 1e6))

local browser = Browser.start()
browser:open(page)
print(("loading:   %.0f ms"):format(browser:value('performance.getEntriesByType("navigation")[0].duration')))
print(("scrubbing: %.1f ms for each jump"):format(browser:value(SCRUB)))
browser:stop()
shell.remove(folder)
