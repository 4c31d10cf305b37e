-- Prints the steps of a page of `detent view`: lua5.4 steps.lua PAGE
-- How a page packs its data is private, so this script follows any change of that, and its output stays the same.

local dkjson = require("dkjson")

local file <close> = assert(io.open(arg[1]))
local data = assert(dkjson.decode((file:read("a"):match('<script id="data"[^>]*>(.-)</script>'))))
local run, steps = data.run, data.run.steps

local function text(place)
  return run.texts[place + 1]
end

local function state_name(index)
  return data.machine.states[index + 1].name
end

local cell_names = {}
for _, value in ipairs(run.values) do
  cell_names[value.cell] = value.name
end

local time, change = 0, 1
for step = 1, #steps.text do
  time = time + steps.wait[step]
  local outcome = text(steps.outcome[step])
  print(("%d %s%s"):format(time, text(steps.text[step]), outcome ~= "" and ": " .. outcome or ""))
  for _, place in ipairs(run.stories[steps.story[step] + 1]) do
    local note = run.notes[place + 1]
    local guest = note.guest and ("[%s] "):format(note.guest) or ""
    local subject = note.text or note.state and state_name(note.state) or note.row and "row " .. note.row or ""
    print(("  %s%s %s%s"):format(guest, note.what, subject, note.detail and ": " .. note.detail or ""))
  end
  local changed = {}
  for i = 1, steps.changeCount[step] do
    local cell, value = steps.changes[change], text(steps.changes[change + 1])
    changed[i] = ("%s = %s"):format(cell_names[cell] or state_name(cell), value ~= "" and value or "-")
    change = change + 2
  end
  if changed[1] then
    print("  now " .. table.concat(changed, ", "))
  end
end
