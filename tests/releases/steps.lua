-- Prints the steps of a page of `detent view`, with their rows, moves and changes: lua5.4 steps.lua PAGE
-- How a page packs its data is private, so this script follows any change of that, and its output stays the same.

local dkjson = require("dkjson")

local file <close> = assert(io.open(arg[1]))
local data = assert(dkjson.decode((file:read("a"):match('<script id="data"[^>]*>(.-)</script>'))))
local run, steps, machines = data.batch, data.batch.steps, data.spec.machines

local function text(place)
  return run.texts[place + 1]
end

local cell_names = {}
for index, state in ipairs(machines[1].states) do
  cell_names[index - 1] = state.name
end
for _, value in ipairs(machines[1].values) do
  cell_names[value.offset] = value.group ~= "machine" and value.name or nil
end

local time, change = 0, 1
for step = 1, #steps.text do
  time = time + steps.wait[step]
  local outcome, story = text(steps.outcome[step]), run.stories[steps.story[step] + 1]
  print(("%d %s%s"):format(time, text(steps.text[step]), outcome ~= "" and ": " .. outcome or ""))
  for place = 1, #story, 2 do
    local note = run.notes[story[place + 1] + 1]
    local guest = story[place] > 0 and ("[%s] "):format(run.instances[story[place] + 1].name) or ""
    local subject = note.state and machines[note.machine + 1].states[note.state + 1].name
      or note.row and guest == "" and "row " .. note.row
    if subject then
      print(("  %s%s %s%s"):format(guest, note.what, subject, note.detail and ": " .. note.detail or ""))
    end
  end
  local changed = {}
  for _ = 1, steps.changeCount[step] do
    local name, value = cell_names[steps.changes[change]], text(steps.changes[change + 1])
    changed[#changed + 1] = name and ("%s = %s"):format(name, value ~= "" and value or "-")
    change = change + 2
  end
  if changed[1] then
    print("  now " .. table.concat(changed, ", "))
  end
end
