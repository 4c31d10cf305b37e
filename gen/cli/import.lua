-- `detent import`

local destination = require("cli.support.destination")
local listings = require("pipeline.listings")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local import = {
  summary = "Print a chart in SCXML, PlantUML or Mermaid as a spec.",
  description = "Translates a statechart to a spec that behaves the same. Code that has no translation becomes a hook. "
    .. "Structure that has none is an error, and then nothing is written.",
}

function import.configure(command)
  command:argument("spec", "The statechart, an .scxml, .puml, .mmd or .md file.")
  command:option("-o --output", "Write the spec to this new file instead of standard output."):argname("<file>")
  spec.add_color_option(command)
end

function import.run(args)
  local path, reader = destination.of(args), spec.reader(args)
  local compilation = spec.compile(args, { reader = reader, is_chart = true, stop_after = "names" })
  if not compilation then
    return 1
  end
  local function is_ours(present)
    if present == reader.read(args.spec) then
      system.refuse("'%s' holds the statechart itself; name another file with -o", path)
    end
    -- An imported spec is there to be edited, so even one that Detent once wrote is kept.
    return false
  end
  destination.write(path, listings.spec(compilation), { is_ours = is_ours, objection = "holds something else" })
  return 0
end

return import
