-- `detent draw`

local files = require("cli.support.files")
local graphviz = require("cli.support.graphviz")
local list = require("base.list")
local spec = require("cli.support.spec")
local suggest = require("base.suggest")
local system = require("cli.support.system")

---@type Subcommand
local draw = {
  summary = "Draw a machine as DOT, SVG, Mermaid or PlantUML.",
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
  command:argument("spec", "The spec, a .hsm or .scxml file.")
  command
    :option("--format", "Without it, the ending of the output file decides; standard output gets DOT.")
    :choices({ "dot", "svg", "mermaid", "plantuml" })
  command:option("-o --output", "Write to this file instead of standard output."):argname("<file>")
  command:option("--machine", "Draw this machine instead of the last one in the file."):argname("<name>")
  command:option("--focus", "Draw only this state, and the rows that lead in and out of it."):argname("<state>")
  command:option("--depth", "Draw this many levels below the machine or the focus."):argname("<n>")
  spec.add_reading_options(command)
end

---@param path? string
---@return string
local function format_of(path)
  local format = not path and "dot" or FORMAT_OF_ENDING[
    (path --[[@as string]]):lower():match("%.(%w+)$")
  ]
  if not format then
    system.refuse("cannot tell the format of '%s'; end it in .dot, .svg, .mmd or .puml, or give --format", path)
  end
  return format
end

---@param word? string
---@return integer?
local function read_depth(word)
  local depth = word and word:find("^%d+$") and math.floor(math.min(tonumber(word) or 0, 1 << 30)) or nil
  if word and (depth or 0) < 1 then
    system.refuse("--depth needs a whole number from 1, not '%s'", word)
  end
  return depth
end

---@param program Program
---@param name? string
---@return Machine
local function find_machine(program, name)
  local named = {}
  for _, machine in ipairs(program.machines) do
    named[machine.name] = machine
  end
  if name and not named[name] then
    local known = "there is " .. table.concat(list.names(program.machines), ", ")
    system.refuse("there is no machine '%s'; %s", name, suggest(name, named) or known)
  end
  return named[name] or assert(program.main)
end

---@param machine Machine
---@param name string
---@param program Program
---@return State
local function find_focus(machine, name, program)
  local state = machine.named.state[name] or name == machine.name and machine.root
  if not state then
    local other = list.find(program.machines, function(each)
      return each.named.state[name]
    end)
    local fix = other and ("it is in '--machine %s'"):format(other.name) or suggest(name, machine.named.state)
    system.refuse("'%s' has no state '%s'%s", machine.name, name, fix and "; " .. fix or "")
  end
  return state.history and state.parent or state
end

---@param content string
---@return boolean
local function is_drawing(content)
  local head = content:sub(1, 400)
  return head:find("^// Drawn by Detent\n") ~= nil or head:find("\n *[<!#'-]+ Drawn by Detent[ \n]") ~= nil
end

function draw.run(args)
  local path = args.output ~= "-" and args.output or nil
  if path and not path:find("[^/]$") then
    system.refuse("-o needs a file")
  end
  local format, depth = args.format or format_of(path), read_depth(args.depth)
  local compilation = spec.compile(args, { stop_after = "check", needs_machine = true, lints = false })
  if not compilation then
    return 1
  end
  local machine = find_machine(compilation.program, args.machine)
  local options = { depth = depth, focus = args.focus and find_focus(machine, args.focus, compilation.program) }
  if path then
    files.refuse_special({ path })
    files.refuse_foreign(path, is_drawing, "was not drawn by Detent, so it is not replaced; remove it, or name another")
  end
  local text = require("diagram." .. (format == "svg" and "dot" or format))(machine, options)
  text = format == "svg" and graphviz.svg(text) or text
  if path then
    files.write(path, text)
  else
    system.print(text)
  end
  return 0
end

return draw
