-- Times the language server, in this process, on the shapes of tests/scale with 1,000 states.

package.path = "gen/?.lua;gen/?/init.lua;tests/?.lua;tests/lua/?.lua;" .. package.path
collectgarbage("incremental", 200)

local editor = require("support.editor")
local shapes = require("scale.shapes")

local RUNS = 5

local function median_ms(step)
  local times = {}
  for run = 1, RUNS do
    local started = os.clock()
    step(run)
    times[run] = os.clock() - started
  end
  table.sort(times)
  return times[RUNS // 2 + 1] * 1000
end

for _, shape in ipairs(shapes) do
  if shape.name == "wide" or shape.name == "busy" then
    local text = shape.spec(1000)
    local client = editor.start():open("m.hsm", (text:gsub("%-> s500", "-> §s500", 1)))
    local function show(what, step)
      print(("%-5s %-28s %5.0f ms"):format(shape.name, what, median_ms(step)))
    end
    local function typing(letter)
      local start = { line = 1, character = 0 }
      local change = { range = { start = start, ["end"] = start }, text = letter }
      return function()
        client:tell("didChange", "m.hsm", { contentChanges = { change } })
      end
    end
    show("change", typing(" "))
    for _, method in ipairs({
      "hover",
      "definition",
      "references",
      "completion",
      "documentSymbol",
      "formatting",
      "rename",
    }) do
      show(method, function()
        assert(client:at_cursor(method, { newName = "middle" }))
      end)
    end
    show("change and save", function()
      typing(" ")()
      client:tell("didSave", "m.hsm")
    end)
    show("change, with a syntax error", typing("on ->\n"))
  end
end
