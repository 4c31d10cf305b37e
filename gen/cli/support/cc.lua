-- Builds generated C into a program with the user's compiler, and runs it.

local files = require("cli.support.files")
local output = require("cli.support.output")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

local cc = {}

---@param generated Output
---@param main string the C file that has `main`
---@param flags? string for the C compiler, after those in CFLAGS
---@return string program its path
function cc.build(generated, main, flags)
  local compiler = os.getenv("CC") or "cc"
  if not system.has_program(compiler:match("%S+") or "cc") then
    system.fail("--compiled needs a C compiler, and there is no '%s'; install one, or set CC", compiler)
  end
  local folder = system.temporary_folder()
  for _, file in ipairs(output.files(generated, folder, {})) do
    files.write_scratch(file.path, file.content)
  end
  files.write_scratch(folder .. "/driver.c", main)
  local quoted, all_flags = system.quote(folder), (os.getenv("CFLAGS") or "") .. " " .. (flags or "")
  local messages, ok =
    system.capture(("%s -std=c99 %s %s/*.c -o %s/driver"):format(compiler, all_flags, quoted, quoted))
  if not ok then
    system.fail("the C compiler failed:\n%s", messages)
  end
  return folder .. "/driver"
end

---@param program string
---@return fun(input: string): string
function cc.runner(program)
  return function(input)
    files.write_scratch(program .. ".in", input)
    local quoted = system.quote(program)
    local messages, ok = system.capture(("%s <%s.in >%s.out"):format(quoted, quoted, quoted))
    if not ok then
      system.fail("the compiled machine stopped unexpectedly:\n%s", messages)
    end
    return files.read(program .. ".out") or ""
  end
end

---@param flags? string
---@return ProgramBuilder
function cc.builder(flags)
  return function(generated, main)
    return cc.runner(cc.build(generated, main, flags))
  end
end

---@param command any
function cc.add_option(command)
  command:flag("--compiled", "Run the generated C, built with CC and CFLAGS, instead of the interpreter.")
end

---@param args table
---@return Toolchain? toolchain nil without --compiled
function cc.toolchain(args)
  local options = spec.build_options(args)
  return args.compiled and { options = options, build = cc.builder() } or nil
end

return cc
