-- Differential testing from the command line: lua5.4 tests/lua/random/main.lua FIRST_SEED COUNT [--no-shrink]

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local compare = require("random.compare")
local machine = require("random.machine")
local shrink = require("random.shrink")

local first, count = math.tointeger(tonumber(arg[1] or 1)), math.tointeger(tonumber(arg[2] or 1))
local failed = 0
for seed = first, first + count - 1 do
  local outline, script = machine.generate(seed)
  local kind, problem, build = compare.run(machine.text(outline), script, compare.BUILDS)
  if build and arg[3] ~= "--no-shrink" then
    shrink(outline, script, function()
      local again, description = compare.run(machine.text(outline), script, { build })
      problem = again == kind and description or problem
      return again == kind
    end)
    problem = ("%s\n%s%s"):format(problem, machine.text(outline), table.concat(script, "\n"))
  end
  if kind then
    failed = failed + 1
    print(("seed %d %s: %s\n"):format(seed, kind, problem))
  end
end
print(("%d passed, %d failed"):format(count - failed, failed))
os.exit(failed == 0)
