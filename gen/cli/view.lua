-- `detent view`

local destination = require("cli.support.destination")
local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local framing = require("cli.support.framing")
local graphviz = require("cli.support.graphviz")
local shipped = require("cli.support.shipped")
local spec = require("cli.support.spec")
local system = require("cli.support.system")

---@type Subcommand
local view = {
  summary = "Write a page that shows a machine, and steps through a run.",
  description = "Writes one HTML file that works offline: the diagram of a machine, and each state's "
    .. "rows beside their source. With a script or a trace, it has a timeline too. It needs Graphviz and dkjson.",
}

function view.configure(command)
  command:argument("spec", "The spec, a .hsm file, or a chart in SCXML, PlantUML or Mermaid.")
  command:argument("run", "A script to play on the interpreter, or a trace that a target recorded."):args("?")
  command:option("-o --output", "The page to write; '-' is standard output."):argname("<file>"):count(1)
  framing.add_options(command)
  spec.add_reading_options(command)
end

---@param name string
---@return string
local function read_asset(name)
  return shipped.read("gen/view/assets/" .. name)
end

function view.run(args)
  local viewing, path = require("pipeline.viewing"), destination.of(args)
  local kind = { is_ours = viewing.is_page, objection = "is not a page of Detent's" }
  destination.claim(path, kind)
  local dkjson = system.need("dkjson", "lua-dkjson")
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local given = args.run and { path = args.run, text = files.read_argument(args.run) }
  local machine, options = framing.choose(args, compilation.program, given)
  local run = {} ---@type ViewedRun
  if args.run then
    local report = diagnostic.report()
    run = viewing.read_run(args.run, given.text, machine, report)
    spec.show(report, args)
    if run.problem then
      system.fail("cannot read '%s': %s", args.run, run.problem)
    elseif not run.timeline then
      return 1
    end
  end
  local tools = { lay_out = graphviz.svg, asset = read_asset, dkjson = dkjson }
  destination.write(path, viewing.page(machine, options, run.timeline, tools), kind)
  for _, failure in ipairs(run.failures or {}) do
    io.stderr:write(("%s: %s; the page shows where\n"):format(args.run, failure))
  end
  return 0
end

return view
