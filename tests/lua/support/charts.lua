-- Compiles and plays charts in other notations, each also as the spec that is printed for it.

local assert = require("luassert")
local diagnostic = require("base.diagnostic")
local expectations = require("script.expectations")
local listings = require("pipeline.listings")
local pipeline = require("pipeline")
local read_script = require("pipeline.script")
local session = require("script.session")
local source = require("base.source")

local charts = {}

function charts.scxml(body, attributes)
  return ('<scxml xmlns="http://www.w3.org/2005/07/scxml" %s>\n%s</scxml>'):format(attributes or "", body)
end

function charts.plantuml(body)
  return "@startuml\n" .. body .. "\n@enduml\n"
end

function charts.mermaid(body)
  return "stateDiagram-v2\n" .. body .. "\n"
end

local function path_of(text)
  return text:find("^@startuml") and "chart.puml"
    or text:find("^stateDiagram") and "chart.mmd"
    or text:find("^#") and "chart.md"
    or "chart.scxml"
end

--- `text` may be a table of files, with the chart's own first.
function charts.compile(text, path, job)
  local files = type(text) == "table" and text or { text }
  local reader = { search = {} }
  path = path or path_of(files[1])
  function reader.read(name)
    return name == path and files[1] or files[name]
  end
  job = job or { stop_after = "names" }
  job.path, job.reader = path, reader
  return pipeline.compile(job)
end

local function problems(report, severity)
  local lines = {}
  for _, item in ipairs(report:sorted()) do
    local line = ("%d:%d: "):format(item.span.source:position(item.span.from)) .. item.message
    lines[#lines + 1] = (not severity or item.severity == severity) and line or nil
  end
  return table.concat(lines, "\n")
end

--- `severity` is "error" if there may be warnings.
function charts.play(compilation, script, severity)
  assert.same("", problems(compilation.report, severity))
  local machine, report = compilation.program.main, diagnostic.report()
  local commands = session.with_start(read_script(source.new("test.run", script), machine, report))
  assert.same("", problems(report))
  assert.is_true(expectations.judge_all(commands, session.run(machine, commands), report) > 0)
  assert.same("", problems(report))
end

function charts.spec(text)
  local compilation = charts.compile(text)
  assert.same("", problems(compilation.report, "error"))
  return listings.spec(compilation)
end

--- The chart gets no warning, or else the one given.
function charts.behaves(text, script, warning)
  local compilation = charts.compile(text)
  assert.matches(warning or "", problems(compilation.report), 1, true)
  charts.play(compilation, script, warning and "error")
  charts.play(charts.compile(listings.spec(compilation), "chart.hsm", { stop_after = "names", lints = true }), script)
end

function charts.says(text, wanted)
  assert.matches(wanted, problems(charts.compile(text).report), 1, true)
end

function charts.refuses(text, wanted)
  assert.matches(wanted, problems(charts.compile(text).report, "error"), 1, true)
end

return charts
