-- `detent draw`

local destination = require("cli.support.destination")
local framing = require("cli.support.framing")
local graphviz = require("cli.support.graphviz")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local draw = {
  summary = "Draw a machine as SVG, DOT, Mermaid or PlantUML.",
  description = "Draws a machine's states and rows. SVG needs Graphviz; the others are text for their own tools.",
}

local FORMAT_OF_ENDING = {
  dot = "dot",
  gv = "dot",
  svg = "svg",
  mmd = "mermaid",
  mermaid = "mermaid",
  puml = "plantuml",
  plantuml = "plantuml",
  pu = "plantuml",
}

function draw.configure(command)
  command:argument("spec", "The spec, a .hsm file, or a chart in SCXML, PlantUML or Mermaid.")
  command
    :option("--format", "Without it, the ending of the output file decides; standard output gets DOT.")
    :choices({ "dot", "svg", "mermaid", "plantuml" })
  command:option("-o --output", "Write to this file instead of standard output."):argname("<file>")
  framing.add_options(command)
  spec.add_reading_options(command)
end

---@param path string
---@return string
local function format_of(path)
  local format = FORMAT_OF_ENDING[path:lower():match("%.(%w+)$")]
  if not format then
    system.refuse("cannot tell the format of '%s'; end it in .dot, .svg, .mmd or .puml, or give --format", path)
  end
  return format
end

function draw.run(args)
  local drawing, path = require("pipeline.drawing"), destination.of(args)
  local format = args.format or path and format_of(path) or "dot"
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local machine, options = framing.choose(args, compilation.program)
  local kind = { is_ours = drawing.is_ours, objection = "was not drawn by Detent" }
  destination.write(path, drawing.write(machine, options, format, graphviz.svg), kind)
  return 0
end

return draw
