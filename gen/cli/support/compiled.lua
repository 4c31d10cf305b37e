-- Builds a generated machine with the script driver, and runs commands on it.

local files = require("cli.support.files")
local list = require("base.list")
local output = require("cli.support.output")
local protocol = require("script.driver.protocol")
local system = require("cli.support.system")
local write_driver = require("script.driver")

local compiled = {}

---@param compilation Compilation built with the option `stubs`
---@param flags? string for the C compiler, after those in CFLAGS
---@return string program its path
function compiled.build(compilation, flags)
  local compiler = os.getenv("CC") or "cc"
  if not system.has_program(compiler:match("%S+") or "cc") then
    system.fail("--compiled needs a C compiler, and there is no '%s'; install one, or set CC", compiler)
  end
  local folder, why_not = system.scratch_folder()
  if not folder then
    system.fail("cannot make a scratch folder: %s", why_not)
  end
  local driver = { path = folder .. "/driver.c", content = write_driver(compilation.unit, compilation.output) }
  files.write_all(list.join(output.files(compilation.output, folder --[[@as string]], {}), { driver }))
  local quoted = system.quote(folder --[[@as string]])
  local messages, ok = system.capture(
    ("%s -std=c99 %s %s/*.c -o %s/driver"):format(
      compiler,
      (os.getenv("CFLAGS") or "") .. " " .. (flags or ""),
      quoted,
      quoted
    )
  )
  if not ok then
    system.fail("the C compiler failed:\n%s", messages)
  end
  return folder .. "/driver"
end

---@param program string
---@param compilation Compilation
---@param commands Command[] with their start
---@return Observation[] observations one for each expectation
---@return Break? first_break
function compiled.run(program, compilation, commands)
  files.write(program .. ".in", protocol.encode(compilation.unit, commands))
  local quoted = system.quote(program)
  local messages, ok = system.capture(("%s <%s.in >%s.out"):format(quoted, quoted, quoted))
  if not ok then
    system.fail("the compiled machine stopped unexpectedly:\n%s", messages)
  end
  return protocol.decode(compilation.program.main, compilation.unit, files.read(program .. ".out") or "")
end

return compiled
