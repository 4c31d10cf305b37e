-- `detent view`

local destination = require("cli.support.destination")
local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local framing = require("cli.support.framing")
local graphviz = require("cli.support.graphviz")
local shipped = require("cli.support.shipped")
local spec = require("cli.support.spec")
local system = require("cli.support.system")
local watching = require("cli.support.watching")

---@type Subcommand
local view = {
  summary = "Show a machine in a page, with a run or a running program.",
  description = "Writes one HTML file that works offline: the diagram of a machine, and each state's "
    .. "rows beside their source. With a script or a trace, it has a timeline too. It needs Graphviz and dkjson. "
    .. "With --live, serves a page that follows a running program and can tune it; that also needs luv.",
}

function view.configure(command)
  command:argument("spec", "The spec, a .hsm file, or a chart in SCXML, PlantUML or Mermaid.")
  command:argument("run", "A script to play on the interpreter, or a trace that a target recorded."):args("?")
  command:option("-o --output", "The page to write; '-' is standard output."):argname("<file>")
  command:option("--live", "Follow a program instead: " .. watching.SOURCES .. "."):argname("<source>")
  command:option("--port", "Serve the live page on this port of 127.0.0.1, instead of any free one."):argname("<n>")
  watching.add_options(command)
  framing.add_options(command)
  spec.add_reading_options(command)
end

---@param name string
---@return string
local function read_asset(name)
  return shipped.read("gen/view/assets/" .. name)
end

---@return PageTools
local function page_tools()
  return { lay_out = graphviz.svg, asset = read_asset, dkjson = system.need("dkjson", "lua-dkjson") }
end

---@param args table
---@param wish SourceWish
---@return integer status
local function serve(args, wish)
  if args.run or args.output then
    system.refuse("--live serves its page, so it takes no %s", args.run and "script or trace" or "-o")
  end
  local port, tools = watching.number("--port", args.port, 65535), page_tools()
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local machine, options = framing.choose(args, compilation.program)
  return require("cli.live.serve")(wish, {
    machines = args.machine and { machine } or compilation.program.machines,
    machine = machine,
    instance = args.instance,
    port = port,
    dkjson = tools.dkjson,
    page_of = function(shown)
      return require("pipeline.viewing").live_page(shown, shown == machine and options or nil, wish.name, tools)
    end,
  })
end

function view.run(args)
  local wish = watching.wish(args, args.live, "--live")
  if wish then
    return serve(args, wish)
  elseif not args.output then
    system.refuse("missing option '-o', for the page to write; or --live, to follow a program")
  elseif args.port or args.instance and not args.run then
    system.refuse(args.port and "--port needs --live" or "--instance needs a trace, or --live")
  end
  local viewing, path = require("pipeline.viewing"), destination.of(args)
  local kind = { is_ours = viewing.is_page, objection = "is not a page of Detent's" }
  destination.claim(path, kind)
  local tools = page_tools()
  local compilation = spec.model(args)
  if not compilation then
    return 1
  end
  local given = args.run and { path = args.run, text = files.read_argument(args.run) }
  local machine, options = framing.choose(args, compilation.program, given)
  local run = {} ---@type ViewedRun
  if args.run then
    local report = diagnostic.report()
    run = viewing.read_run(args.run, given.text, machine, report, args.instance)
    spec.show(report, args)
    if run.problem then
      system.fail("cannot read '%s': %s", args.run, run.problem)
    elseif not run.timeline then
      return 1
    end
  end
  destination.write(path, viewing.page(machine, options, run.timeline, tools), kind)
  for _, failure in ipairs(run.failures or {}) do
    io.stderr:write(("%s: %s; the page shows where\n"):format(args.run, failure))
  end
  return 0
end

return view
