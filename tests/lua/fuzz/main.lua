-- Usage, from the root: lua5.4 tests/lua/fuzz/main.lua spec|script|scxml|calls|plantuml|mermaid FIRST COUNT

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local trial = require("fuzz.trial")

local kind, first, count = arg[1], tonumber(arg[2]), tonumber(arg[3])
local accepted, faults = 0, 0
for seed = first, first + count - 1 do
  local is_accepted, fault = trial.run(kind, seed)
  accepted = accepted + (is_accepted and 1 or 0)
  if fault then
    faults = faults + 1
    io.stderr:write(fault, "\n")
  end
end
print(("%s: %d damaged files, %d accepted, %d faults"):format(kind, count, accepted, faults))
os.exit(faults == 0)
