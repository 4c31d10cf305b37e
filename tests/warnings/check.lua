-- Usage: check.lua SPEC FOLDER TURN [OPTION...], with the compilers' options in STRICT.
-- A spec's C must define nothing that it does not use, and compile without a warning: in every combination of back
-- end, compiler and level if TURN is `all`, or else in the one that the number chooses.

collectgarbage("stop") -- the dumps make many small objects, and the process is short

local unused = dofile("tests/warnings/unused.lua")

local spec, folder, turn = arg[1], arg[2], math.tointeger(arg[3])
local options = table.concat(arg, " ", 4)
local flags = ("%s -I%s"):format(assert(os.getenv("STRICT")), spec:match("(.*)/"))
local is_clean = true

local function complain(where, what)
  io.stderr:write(("%s, %s: %s\n"):format(spec, where, what))
  is_clean = false
end

local function output_of(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read("a")
  if not pipe:close() then
    complain(command, "failed\n" .. output:sub(1, 4000)) -- a dump would run on for megabytes
  end
  return output
end

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read("a")
end

-- The entry of a list that this turn takes, or all of them.
local function chosen(entries, period)
  return turn and { entries[turn // period % #entries + 1] } or entries
end

for _, opt in ipairs(chosen({ "speed", "size" }, 1)) do
  local stem = ("%s/%s/%s"):format(folder, opt, spec:match("([^/]+)%.hsm$"))
  output_of(("gen/detent build %s -o %s/%s %s --opt %s"):format(spec, folder, opt, options, opt))
  local dump = output_of(("clang %s -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump %s.c"):format(flags, stem))
  for _, finding in ipairs(unused(dump, read(stem .. ".c"), read(stem .. ".h"))) do
    -- A state's variable is the spec's own, like those in `vars`.
    local field = finding:match("_instance%.%w+%.[%w_]+%.([%w_]+)$")
    if not (field and read(spec):find("%f[%w]var%s+" .. field .. "%f[^%w_]")) then
      complain("--opt " .. opt, "unused " .. finding)
    end
  end
  for _, compiler in ipairs(chosen({ "gcc", "clang" }, 2)) do
    for _, level in ipairs(chosen({ 0, 1, 2, 3 }, 4)) do
      output_of(("%s %s -O%d -S %s.c -o /dev/null"):format(compiler, flags, level, stem))
    end
  end
end
os.exit(is_clean)
