-- What the subcommands that take a spec share: its options, compiling it, and showing diagnostics.

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local limits = require("base.limits")
local list = require("base.list")
local machines = require("pipeline.machines")
local parts = require("base.parts")
local pipeline = require("pipeline")
local suggest = require("base.suggest")
local system = require("cli.support.system")

local spec = {}

---@param command any
function spec.add_arguments(command)
  command:argument("spec", "The spec, a .hsm file, or a chart in SCXML, PlantUML or Mermaid.")
  spec.add_reading_options(command)
  spec.add_warning_options(command)
end

---@param command any
function spec.add_warning_options(command)
  command:option("--allow", "Do not report this warning; 'warnings' means all."):argname("<name>"):count("*")
  command:option("--deny", "Make this warning an error; 'warnings' means all."):argname("<name>"):count("*")
  command:flag("--werror", "The same as '--deny warnings'; so is -Werror.")
  command:option("-W"):choices({ "error" }):target("werror_as_in_c"):hidden(true)
end

---@param args table
---@return WarningLevels
function spec.warning_levels(args)
  local levels = {}
  for _, level in ipairs({ "allow", "deny" }) do
    for word in table.concat(args[level] or {}, ","):gmatch("[^,]+") do
      local name, fix = pipeline.find_warning(word)
      if not name and word ~= "warnings" then
        system.refuse("there is no warning '%s' to %s%s", word, level, fix and "; " .. fix or "")
      end
      levels[name or word] = level
    end
  end
  levels.warnings = (args.werror or args.werror_as_in_c) and "deny" or levels.warnings
  return levels
end

---@param command any
function spec.add_reading_options(command)
  command
    :option("-I --import-path", "Also look for imports in this folder, before those in DETENT_PATH.")
    :argname("<dir>")
    :count("*")
  spec.add_color_option(command)
end

---@param command any
function spec.add_color_option(command)
  command
    :option("--color", "Colour diagnostics; 'auto' does so on a terminal.", "auto")
    :choices({ "auto", "always", "never" })
end

local PARTS = table.concat(parts, ", ")

---@param command any
function spec.add_build_options(command)
  command:option("--opt", "Make the C fast or small; it behaves the same.", "speed"):choices({ "speed", "size" })
  command:flag("--minimal", "Leave out the calls that a machine can run without: " .. PARTS .. ".")
  local with = command:option("--with", "Add these parts back to a minimal build."):argname("<part,...>"):count("*")
  with.suggestions = parts
  command:flag("--trace", "Add the calls that record a run, for 'detent trace'.")
  command:flag("--requests", "Add the 'request' call, even if the spec makes no request.")
  command
    :option("--hooks", "Bind hooks when linking, or through a table that the host fills.", "link")
    :choices({ "link", "table" })
  command:flag("--crowd", "Add the calls for many instances, stored by column.")
  command:flag("--invariants", "Check the invariants after each call, and fault if one is broken.")
  command:flag("--line", "Add #line directives, so that debuggers and compilers point into the spec.")
end

---@param args table
---@return table<string, boolean>? parts nil for all
local function chosen_parts(args)
  local chosen, known = {}, list.places(parts)
  for _, words in ipairs(args.with or {}) do
    for word in (words .. ","):gmatch("%s*(.-)%s*,") do
      if not known[word] then
        local fix = suggest(word, known)
        system.refuse("--with knows no part '%s'; the parts are %s%s", word, PARTS, fix and "; " .. fix or "")
      end
      chosen[word] = true
    end
  end
  return args.minimal and chosen or nil
end

---@param args table
---@return BuildOptions
function spec.build_options(args)
  return {
    opt = args.opt,
    parts = chosen_parts(args),
    trace = args.trace,
    requests = args.requests,
    crowd = args.crowd,
    invariants = args.invariants,
    hooks = args.hooks,
    lines = args.line,
  }
end

---@param args table
---@return Reader
function spec.reader(args)
  local search, cache = list.join(args.import_path), {}
  for folder in (os.getenv("DETENT_PATH") or ""):gmatch("[^:]+") do
    search[#search + 1] = folder
  end
  return {
    search = search,
    need = system.need,
    -- A spec may come through a pipe, which can be read only once.
    read = function(path)
      cache[path] = cache[path] or { files.read_source(path) }
      return cache[path][1], cache[path][2]
    end,
  }
end

---@param report Report
---@param args table
function spec.show(report, args)
  if not report.items[1] then
    return
  end
  local is_wanted = args.color == "auto" and (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
  local colour = args.color == "always" or is_wanted and system.is_terminal(2)
  for _, item in ipairs(report:sorted()) do
    io.stderr:write(diagnostic.render(item, colour))
  end
  if report:is_full() then
    io.stderr:write(("detent: stopped after %d errors\n"):format(limits.diagnostics))
  end
end

---Compiles the spec that the command line names, and shows its diagnostics.
---@param args table
---@param job table the rest of a Job; it lints unless it says otherwise
---@return Compilation? compilation nil if the spec is wrong
function spec.compile(args, job)
  local reader = job.reader or spec.reader(args)
  local bytes, why_not = reader.read(args.spec)
  if not bytes then
    system.fail("cannot read '%s': %s", args.spec, why_not)
  end
  local settings = { path = args.spec, reader = reader, levels = spec.warning_levels(args), lints = job.lints ~= false }
  local compilation = pipeline.compile(list.with(job, settings))
  spec.show(compilation.report, args)
  return compilation.ok and compilation or nil
end

---For a subcommand that works on a machine's model, and leaves warnings to `detent check`.
---@param args table
---@return Compilation? compilation nil if the spec is wrong
function spec.model(args)
  return spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
end

---@param command any
---@param description string
function spec.add_machine_option(command, description)
  command:option("--machine", description):argname("<name>")
end

---The machine that --machine names, or else the script, or else the last.
---@param args table
---@param program Program
---@param script? { path: string, text: string }
---@return Machine
function spec.machine(args, program, script)
  if script and not args.machine then
    local named, doubt = machines.named_by(program, script.text)
    if doubt then
      system.tell("warning", ("%s: %s"):format(script.path, doubt))
    end
    return named or program.main --[[@as Machine]]
  end
  local machine, complaint = machines.find(program, args.machine)
  return machine or system.refuse("%s", complaint) --[[@as Machine]]
end

return spec
