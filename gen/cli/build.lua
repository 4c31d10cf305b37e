-- `detent build`

local depfile = require("cli.depfile")
local files = require("cli.files")
local list = require("base.list")
local output = require("cli.output")
local spec = require("cli.spec")
local system = require("cli.system")

---@type Subcommand
local build = {
  summary = "Compile a spec to C.",
  description = "Writes DIR/STEM.h, DIR/STEM.c and the runtime's headers, so that 'cc -IDIR DIR/*.c main.c' builds. "
    .. "Only files that change are written, and nothing is if the spec is wrong.",
}

function build.configure(command)
  spec.add_arguments(command)
  command:option("-o --output", "The folder to write to; it is made if need be."):argname("<dir>"):count(1)
  spec.add_build_options(command)
  command:flag("--report", "Print the bytes of an instance and of the tables, and the longest chain of actions.")
  command:flag("--check", "Write nothing, and fail if the folder is not up to date.")
  command:option("--depfile", "Also write the spec's imports to this file, as a Make rule."):argname("<file>")
end

-- With the output folder on the include path, a header of one of these names would hide the C library's.
local STANDARD_HEADERS = list.words([[
  assert complex ctype errno features fenv float inttypes limits locale math setjmp signal stdarg stdatomic stdbool
  stddef stdint stdio stdlib string time wchar
]])

---@param path string
---@return string
local function stem_of(path)
  local stem = files.stem(path)
  if STANDARD_HEADERS[stem] or stem == "detent" or stem:find("^detent_") and output.runtime_file(stem .. ".h") then
    system.fail("'%s.h' would hide a header of C or of Detent's runtime; rename '%s'", stem, path)
  elseif stem:find('[%c"\\]') or stem:find("??", 1, true) then
    system.fail("C cannot include a header named after '%s'; rename it", path)
  end
  return stem
end

---@param wanted FileContent[]
---@return integer status
local function check_freshness(wanted)
  local status = 0
  for _, file in ipairs(wanted) do
    local present = files.read(file.path)
    -- A checkout may have turned the line ends.
    if not present or present:gsub("\r\n", "\n") ~= file.content then
      io.stderr:write(
        ("%s:1:1: error: this file is %s; run detent build\n"):format(file.path, present and "stale" or "missing")
      )
      status = 1
    end
  end
  return status
end

---@param wanted FileContent[]
local function refuse_to_replace_others(wanted)
  for _, file in ipairs(wanted) do
    local present, why_not = files.read(file.path, 100)
    if present and present ~= "" and not output.is_ours(present) then
      system.fail("'%s' was not written by Detent, so it is not replaced; move it, or choose another folder", file.path)
    elseif why_not and select(2, system.capture("test -e " .. system.quote(file.path))) then
      system.fail("cannot replace '%s': %s", file.path, why_not)
    end
  end
end

---@param compilation Compilation
local function print_report(compilation)
  local runtime = list.map({ "detent.h", "detent_trace.h" }, output.runtime_file)
  if not (io.stdout:write(require("pipeline.report")(compilation, runtime)) and io.stdout:flush()) then
    system.fail("cannot write to standard output")
  end
end

function build.run(args)
  if args.output == "" then
    system.refuse("-o needs a folder")
  end
  local options = spec.build_options(args)
  local compilation = spec.compile(args, { options = options, stem = stem_of(args.spec), needs_machine = true })
  if not compilation then
    return 1
  end
  local wanted = output.files(compilation.output, args.output, options)
  if args.report then
    print_report(compilation)
  end
  if args.check then
    return check_freshness(wanted)
  end
  refuse_to_replace_others(wanted)
  if args.depfile then
    local inputs = list.map(list.reversed(compilation.files), function(file)
      return file.source.path
    end)
    wanted[#wanted + 1] =
      { path = args.depfile, content = depfile({ wanted[#wanted].path, wanted[#wanted - 1].path }, inputs) }
  end
  files.write_all(wanted)
  return 0
end

return build
