-- `detent build`

local depfile = require("cli.support.depfile")
local destination = require("cli.support.destination")
local files = require("cli.support.files")
local list = require("base.list")
local listings = require("pipeline.listings")
local output = require("cli.support.output")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local build = {
  summary = "Compile a spec to C.",
  description = "Writes DIR/STEM.h, DIR/STEM.c and the runtime's headers, so that 'cc -IDIR DIR/*.c main.c' builds. "
    .. "Only files that change are written, and nothing is if the spec is wrong.",
}

-- After lowering, a collection starts at this percentage of what the last one left. More is faster but takes room.
local COLLECTOR_PAUSE = 200

function build.configure(command)
  spec.add_arguments(command)
  command
    :option("-o --output", "The folder to write to; it is made if need be. Only --stubs needs none.")
    :argname("<dir>")
  spec.add_build_options(command)
  command:flag(
    "--report",
    "Print the bytes of an instance and of the tables, the longest chain of actions, and what hooks cost."
  )
  command:flag("--stubs", "Print a C file with an empty definition of each hook and extern.")
  command:flag("--check", "Write nothing, and fail if the folder is not up to date.")
  command:option("--depfile", "Also write the spec's imports to this file, as a Make rule."):argname("<file>")
  command:action(function(args)
    if not args.output and (not args.stubs or args.check or args.depfile) then
      system.refuse("missing option '-o', the folder for the C files\n%s", command:get_usage())
    end
  end)
end

---@param path string
---@return string
local function stem_of(path)
  local stem = files.stem(path)
  if output.hides_header(stem) then
    system.fail("'%s.h' would hide a header of C or of Detent's runtime; rename '%s'", stem, path)
  elseif stem:find('[%c"\\]') or stem:find("??", 1, true) or not utf8.len(stem) then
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

local FOREIGN = "was not written by Detent, so it is not replaced; move it, or choose another place"

---@param path string
---@param wanted FileContent[] the generated pair last
---@param compilation Compilation
---@return FileContent
local function dependencies(path, wanted, compilation)
  for _, file in ipairs(wanted) do
    if file.path:match("[^/]*$") == path:match("[^/]*$") then
      system.refuse("--depfile needs a name of its own, not that of '%s'", file.path)
    end
  end
  files.refuse_special({ path })
  files.refuse_foreign(path, depfile.is_ours, FOREIGN)
  local inputs = list.reversed(compilation.paths)
  return { path = path, content = depfile.text({ wanted[#wanted].path, wanted[#wanted - 1].path }, inputs) }
end

---@param args table
local function check_call(args)
  if args.stubs and args.report then
    system.refuse("--stubs and --report both print; ask for one at a time")
  elseif args.output == "" or args.output == "-" then
    system.refuse("-o needs a folder")
  end
  destination.file("--depfile", args.depfile)
end

---The passes up to lowering keep most of what they make, and then most of it goes at once. So the collector waits.
---@param args table
---@param options BuildOptions
---@return Compilation?
local function compile(args, options)
  local job = { options = options, stem = stem_of(args.spec), needs_machine = true }
  function job.once_lowered(result)
    result.files, result.program = nil, args.report and result.program or nil
    collectgarbage("incremental", COLLECTOR_PAUSE)
    collectgarbage("restart")
  end
  collectgarbage("stop")
  return spec.compile(args, job)
end

function build.run(args)
  check_call(args)
  local options = spec.build_options(args)
  local compilation = compile(args, options)
  if not compilation then
    return 1
  end
  if args.stubs then
    system.print(listings.stubs(compilation))
  end
  if not args.output then
    return 0
  end
  local wanted = output.files(compilation.output, args.output, options)
  if args.report then
    system.print(listings.report(compilation))
  end
  if args.check then
    return check_freshness(wanted)
  end
  for _, file in ipairs(wanted) do
    files.refuse_foreign(file.path, output.is_ours, FOREIGN)
  end
  wanted[#wanted + 1] = args.depfile and dependencies(args.depfile, wanted, compilation)
  files.write_all(wanted)
  return 0
end

return build
