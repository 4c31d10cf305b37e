-- `detent build`

local depfile = require("cli.support.depfile")
local destination = require("cli.support.destination")
local files = require("cli.support.files")
local limits = require("base.limits")
local list = require("base.list")
local listings = require("pipeline.listings")
local normalise = require("base.path").normalise
local output = require("cli.support.output")
local replacement = require("cli.support.replacement")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local build = {
  summary = "Compile a spec to C.",
  description = "Writes DIR/STEM.h, DIR/STEM.c and the runtime's headers that they need, so that "
    .. "'cc -IDIR DIR/*.c main.c' builds. Only files that change are written, and nothing is if the spec is wrong.",
}

-- After lowering, a collection starts at this percentage of what the last one left. More is faster but takes room.
local COLLECTOR_PAUSE = 200

function build.configure(command)
  spec.add_arguments(command)
  command
    :option("-o --output", "The folder to write to; it is made if need be. Only --stubs needs none.")
    :argname("<dir>")
  spec.add_build_options(command)
  command:flag("--no-runtime", "Copy none of the runtime's headers; its folder must be on the include path.")
  command:flag(
    "--report",
    "Print the bytes of an instance and of the tables, the longest chain of actions, and what hooks cost."
  )
  command:flag("--stubs", "Print a C file with an empty definition of each hook and extern.")
  command:flag("--check", "Write nothing, and fail if the folder is not up to date.")
  command:option("--depfile", "Also write the spec's imports to this file, as a Make rule."):argname("<file>")
  command:flag("--depend-on-runtime", "Have --depfile name the copied headers too, so that a lost one is made again.")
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

---@type FileKind
local GENERATED = { is_ours = output.is_ours, objection = "was not written by Detent" }
---@type FileKind
local DEPFILE = { is_ours = depfile.is_ours, objection = GENERATED.objection }

---Another machine may share the folder, so no copy is ever removed. One that is there hides the runtime's own
---folder from the C compiler, so even --no-runtime keeps it fresh.
---@param args table
---@param compilation Compilation
---@param options BuildOptions
---@return FileContent[]
local function runtime_copies(args, compilation, options)
  return list.filter(output.runtime(compilation.output, args.output, options), function(file)
    return not args.no_runtime or output.is_ours(files.read(file.path, limits.file_bytes) or "")
  end)
end

---@param path string
---@param wanted FileContent[] the generated pair last
---@param inputs string[] the spec first
---@return WantedFile
local function dependencies(path, wanted, inputs)
  for _, file in ipairs(wanted) do
    if file.path:match("[^/]*$") == path:match("[^/]*$") then
      system.refuse("--depfile needs a name of its own, not that of '%s'", file.path)
    end
  end
  local content = depfile.text({ wanted[#wanted].path, wanted[#wanted - 1].path }, inputs)
  return { path = path, content = content, kind = DEPFILE }
end

---The compiler takes two files of one name and text for one, but either may change.
---@param compilation Compilation
---@param found string[]
---@return string[] paths the spec first
local function inputs_of(compilation, found)
  local inputs = list.reversed(compilation.paths)
  local is_listed = list.places(inputs)
  for _, path in ipairs(found) do
    local short = normalise(path)
    -- After a symbolic link, ".." does not lead where the spelling says.
    local is_same = not path:find("%.%./")
      or os.execute(("test %s -ef %s"):format(system.quote(path), system.quote(short)))
    local input = is_same and short or path
    if not (is_listed[input] or is_listed[path]) then
      inputs[#inputs + 1], is_listed[input] = input, #inputs + 1
    end
  end
  return inputs
end

---@param args table
local function check_call(args)
  if args.stubs and args.report then
    system.refuse("--stubs and --report both print; ask for one at a time")
  elseif args.output == "" or args.output == "-" then
    system.refuse("-o needs a folder")
  elseif args.depend_on_runtime and not args.depfile then
    system.refuse("--depend-on-runtime needs --depfile")
  end
  destination.file("--depfile", args.depfile)
end

---The passes up to lowering keep most of what they make, and then most of it goes at once. So the collector waits.
---@param args table
---@param options BuildOptions
---@return Compilation?
---@return string[] found the path of each file that was read
local function compile(args, options)
  local reader, found = spec.reader(args), {}
  local function read(path)
    local bytes, why_not = reader.read(path)
    found[#found + 1] = bytes and path
    return bytes, why_not
  end
  local job = { options = options, stem = stem_of(args.spec), needs_machine = true, is_for_report = args.report }
  job.reader = list.with(reader, { read = read })
  function job.once_lowered(result)
    result.files, result.program = nil, args.report and result.program or nil
    collectgarbage("incremental", COLLECTOR_PAUSE)
    collectgarbage("restart")
  end
  collectgarbage("stop")
  return spec.compile(args, job), found
end

function build.run(args)
  check_call(args)
  local options = spec.build_options(args)
  local compilation, found = compile(args, options)
  if not compilation then
    return 1
  end
  if args.stubs then
    system.print(listings.stubs(compilation))
  end
  if not args.output then
    return 0
  end
  local copies = runtime_copies(args, compilation, options)
  local wanted = list.join(copies, output.pair(compilation.output, args.output))
  if args.report then
    system.print(listings.report(compilation))
  end
  if args.check then
    return check_freshness(wanted)
  end
  local written = list.map(wanted, function(file)
    return list.with(file, { kind = GENERATED })
  end)
  if args.depfile then
    local inputs = inputs_of(compilation, found)
    for _, copy in ipairs(args.depend_on_runtime and copies or {}) do
      inputs[#inputs + 1] = copy.path
    end
    written[#written + 1] = dependencies(args.depfile, wanted, inputs)
  end
  replacement.write(written)
  return 0
end

return build
