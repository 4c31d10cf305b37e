-- `detent view`

local diagnostic = require("base.diagnostic")
local files = require("cli.support.files")
local limits = require("base.limits")
local shipped = require("cli.support.shipped")
local source = require("base.source")
local spec = require("cli.support.spec")
local suggest = require("base.suggest")
local system = require("cli.support.system")

---@type Subcommand
local view = {
  summary = "Write a page that shows a machine, and steps through a run.",
  description = "Writes one HTML file that works offline: the diagram of the spec's last machine, and each state's "
    .. "rows beside their source. With a script or a trace, it has a timeline too. It needs Graphviz and dkjson.",
}

function view.configure(command)
  command:argument("spec", "The spec, a .hsm or .scxml file.")
  command:argument("run", "A script to play on the interpreter, or a trace that a target recorded."):args("?")
  command:option("-o --output", "The page to write; '-' is standard output."):argname("<file>"):count(1)
  command:option("--focus", "Draw only this state, and the rows that lead in and out of it."):argname("<state>")
  command:option("--depth", "Draw this many levels below the machine or the focus."):argname("<n>")
  spec.add_reading_options(command)
end

---@param name string
---@return string
local function read_asset(name)
  return shipped.read("gen/view/assets/" .. name)
end

---@param args table
---@param machine Machine
---@return DiagramOptions
local function diagram_options(args, machine)
  local depth = args.depth and args.depth:find("^%d+$") and math.floor(math.min(tonumber(args.depth) or 0, 1 << 30))
  if args.depth and (depth or 0) < 1 then
    system.refuse("--depth needs a whole number from 1, not '%s'", args.depth)
  end
  local focus = machine.named.state[args.focus] or args.focus == machine.name and machine.root or nil
  if args.focus and not focus then
    local fix = suggest(args.focus, machine.named.state)
    system.refuse("'%s' has no state '%s'%s", machine.name, args.focus, fix and "; " .. fix or "")
  end
  return { depth = depth, focus = focus and focus.history and focus.parent or focus }
end

---@param args table
---@param machine Machine
---@return Timeline? timeline nil if the script is wrong
---@return integer? failed expectations
---@return Break? first_break
local function read_run(args, machine)
  local recording, timelines = require("script.recording"), require("pipeline.timelines")
  local bytes = files.read_argument(args.run)
  if recording.is_dump(bytes) then
    if #bytes > 2 * limits.file_bytes then
      system.fail("cannot read '%s': it has more than %d MB; split it", args.run, 2 * limits.file_bytes >> 20)
    end
    local steps, problem = recording.decode(bytes, machine)
    if not (steps and steps[1]) then
      system.fail("cannot read '%s': %s", args.run, problem or "nothing was recorded in it")
    end
    return timelines.of_recording(machine, steps --[[@as RecordedStep[] ]], args.run)
  end
  local report = diagnostic.report()
  local commands = require("pipeline.script")(source.new(args.run, bytes), machine, report)
  spec.show(report, args)
  if report.errors > 0 then
    return nil
  end
  return timelines.of_script(machine, require("script.session").with_start(commands), args.run)
end

function view.run(args)
  local page, path = require("view.page"), args.output ~= "-" and args.output or nil
  if path and not path:find("[^/]$") then
    system.refuse("-o needs a file")
  elseif path then
    files.refuse_special({ path })
    files.refuse_foreign(
      path,
      page.is_ours,
      "is not a page of Detent's, so it is not replaced; remove it, or name another"
    )
  end
  local dkjson = system.need("dkjson", "lua-dkjson")
  local compilation = spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
  if not compilation then
    return 1
  end
  local machine = compilation.program.main --[[@as Machine]]
  local options, timeline, failed, first_break = diagram_options(args, machine), nil, nil, nil
  if args.run then
    timeline, failed, first_break = read_run(args, machine)
    if not timeline then
      return 1
    end
  end
  local svg = require("cli.support.graphviz").svg(require("diagram.dot")(machine, options))
  local html = page.write({ machine = machine, svg = svg, timeline = timeline, asset = read_asset, dkjson = dkjson })
  if path then
    files.write(path, html)
  else
    system.print(html)
  end
  if (failed or 0) > 0 then
    local count = require("script.phrase").count(failed --[[@as integer]], "expectation")
    io.stderr:write(("%s: %s failed; the page shows where\n"):format(args.run, count))
  end
  if first_break then
    io.stderr:write(("%s: the invariant '%s' is broken; the page shows where\n"):format(args.run, first_break.text))
  end
  return 0
end

return view
