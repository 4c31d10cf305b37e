-- Times whole `detent` commands on each shape at three sizes, in processor time, which other load disturbs least.
-- Usage: bench.lua FOLDER [--cc] [SHAPE...]; with --cc, the C compiler is timed on the output too.

package.path = "tests/scale/?.lua;" .. package.path
local shapes = require("shapes")

local SIZES = { 100, 1000, 10000 }
local SCRIPT = ("send go\nsend back\ntick 10ms\n"):rep(10)

local folder, wanted, with_cc = assert(arg[1], "usage: bench.lua FOLDER [--cc] [SHAPE...]"), {}, false
for index = 2, #arg do
  with_cc = with_cc or arg[index] == "--cc"
  wanted[arg[index]] = arg[index] ~= "--cc" or nil
end

local function write(path, text)
  local file = assert(io.open(path, "w"))
  assert(file:write(text))
  assert(file:close())
end

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read("a")
end

local function measure(command)
  local figures, log = folder .. "/figures", folder .. "/log"
  if not os.execute(("/usr/bin/time -f '%%U %%S %%M' -o %s %s >%s 2>&1"):format(figures, command, log)) then
    error(command .. " failed:\n" .. read(log), 0)
  end
  local user, system, kilobytes = read(figures):match("(%S+) (%S+) (%d+)")
  return ("%6.2f s %4d MB"):format(tonumber(user) + tonumber(system), tonumber(kilobytes) // 1024)
end

local function measure_build(spec, opt)
  local out = folder .. "/out"
  os.execute("rm -rf " .. out)
  local figures = measure(("gen/detent build %s --opt %s -o %s"):format(spec, opt, out))
  figures = ("%s %6d kB"):format(figures, (#read(out .. "/shape.c") + #read(out .. "/shape.h")) // 1000)
  local compile = ("%s -O2 -c %s/shape.c -o %s/shape.o"):format(os.getenv("CC") or "cc", out, out)
  return with_cc and figures .. "  cc" .. measure(compile) or figures
end

local LINE = ("%%-10s %%6s | %%-16s | %%-16s | %%-%ds | %%s"):format(with_cc and 46 or 26)
local spec, script = folder .. "/shape.hsm", folder .. "/shape.run"
write(script, SCRIPT)
print(LINE:format("shape", "size", "check", "run", "build", "build --opt size"))
for _, shape in ipairs(shapes) do
  for _, size in ipairs((wanted[shape.name] or not next(wanted)) and SIZES or {}) do
    write(spec, shape.spec(size))
    local check, run = measure("gen/detent check " .. spec), measure(("gen/detent run %s %s"):format(spec, script))
    print(LINE:format(shape.name, size, check, run, measure_build(spec, "speed"), measure_build(spec, "size")))
    io.flush()
  end
end
