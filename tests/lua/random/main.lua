-- Differential testing from the command line; see --help.

package.path = "gen/?.lua;gen/?/init.lua;tests/lua/?.lua;" .. package.path

local parser = require("argparse")("main.lua", "Compares random machines on the interpreter and on the generated C.")
parser:argument("first", "The first seed.", "1"):convert(math.tointeger)
parser:argument("count", "How many machines.", "1"):convert(math.tointeger)
parser:flag("--rotate", "Give each machine one kind of build, in turn, instead of all.")
parser:option("--build", "Give each machine only the build of this name.")
parser:flag("--invariants", "Give the machines invariants, and build the C to check them.")
parser:flag("--callbacks", "Let the hooks of every machine act on it, and not only those of every fifth.")
parser:option("--having", "Pass over the machines whose text lacks this.")
parser:flag("--no-shrink", "Report a failure as it is found.")
parser:option("--plant", "Plant this bug of planted.lua first, and succeed as soon as it is caught.")
local args = parser:parse()

local planted = args.plant and require("random.planted").plant(args.plant)
local compare = require("random.compare")
local list = require("base.list")
local machine = require("random.machine")
local shrink = require("random.shrink")

local function builds_for(seed)
  if planted then
    return { compare.build_named(planted.build) }
  end
  local builds = args.rotate and { compare.BUILDS[seed % #compare.BUILDS + 1] } or compare.BUILDS
  builds = args.build and { compare.build_named(args.build) } or builds
  return args.invariants and list.map(builds, compare.checking) or builds
end

local function shrunk(outline, script, kind, problem, build)
  shrink(outline, script, function()
    local again, description = compare.run(machine.text(outline), script, { build })
    problem = again == kind and description or problem
    return again == kind
  end)
  return ("%s\n%s%s"):format(problem, machine.text(outline), table.concat(script, "\n"))
end

local failed = 0
for seed = args.first, args.first + args.count - 1 do
  local has_callbacks = args.callbacks or not planted and seed % 5 == 0
  local outline, script = machine.generate(seed, planted and planted.features, args.invariants, has_callbacks)
  local is_wanted = machine.text(outline):find(args.having or "", 1, true)
  local kind, problem, build = compare.run(machine.text(outline), script, is_wanted and builds_for(seed) or {})
  if build and not args.no_shrink then
    problem = shrunk(outline, script, kind, problem, build)
  end
  if planted and kind == "differs" then
    print(("%s: caught by seed %d, %s"):format(args.plant, seed, problem))
    os.exit(true)
  elseif kind then
    failed = failed + 1
    print(("seed %d %s: %s\n"):format(seed, kind, problem))
    io.flush()
  end
end
print(planted and args.plant .. ": not caught" or ("%d passed, %d failed"):format(args.count - failed, failed))
os.exit(failed == 0 and not planted)
