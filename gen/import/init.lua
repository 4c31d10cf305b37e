-- Reads a chart in another notation as syntax trees whose spans lie in its files.

local build = require("import.build")
local decode = require("import.encoding")
local dialects = require("import.code.dialects")
local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")
local new_document = require("import.document")
local normalise = require("base.path").normalise
local notations = require("base.notations")
local source = require("base.source")
local translate = require("import.machine")

local MOST_INVOKED = 1000

---@type fun(path: string, bytes: string, notation: Notation?, family: ChartFamily, host: ChartHost?): TranslatedChart?
local read_file

---@type fun(root: Element, file: AstFile, family: ChartFamily, host: ChartHost?): TranslatedChart?
local read_scxml

---@param chart Element|Name the root of an invoked chart, or its path
---@param file AstFile that invokes it
---@param family ChartFamily
---@param host ChartHost
---@return TranslatedChart?
local function read_invoked(chart, file, family, host)
  local report = family.report
  family.charts = family.charts + 1
  if host.depth >= limits.hosting_depth or family.charts > MOST_INVOKED or family.bytes > limits.file_bytes then
    local format = "a chart may invoke at most %d others, %d deep, with %d bytes in all"
    report:add("too-large", chart.span, format, MOST_INVOKED, limits.hosting_depth - 1, limits.file_bytes)
    return nil
  elseif chart.tag then
    chart.parent = nil
    return read_scxml(chart --[[@as Element]], file, family, host)
  end
  local path = chart.text:find("^/") and chart.text
    or normalise((file.source.path:match("^(.*)/") or ".") .. "/" .. chart.text)
  local bytes, why_not = family.reader.read(path)
  if not bytes then
    report:add("missing-import", chart.span, "cannot read '%s': %s", path, why_not or "there is no such file")
  elseif family.open[bytes] then
    report:add("cycle", chart.span, "'%s' invokes itself, directly or through other charts", chart.text)
  else
    family.bytes = family.bytes + #bytes
    return read_file(path, bytes, "scxml", family, list.with(host, { name = path:match("[^/]*$"):gsub("%.%w*$", "") }))
  end
  return nil
end

---@param elements Element[]
---@param dialect Dialect
---@param file AstFile
---@param family ChartFamily
---@param host? ChartHost
---@return TranslatedChart
local function add_machine(elements, dialect, file, family, host)
  local chart = translate(new_document(elements, dialect, family), host, function(invoked, inner_host)
    return read_invoked(invoked, file, family, inner_host)
  end)
  file.items[#file.items + 1], file.spellings = chart.node, chart.spellings
  table.insert(family.machines, chart.node)
  return chart
end

function read_scxml(root, file, family, host)
  local errors, model = family.report.errors, root.attributes.datamodel
  local elements = require("import.scxml.schema")(root, family.report)
  local dialect = dialects.of_data_model(model and model.text)
  return family.report.errors == errors and add_machine(elements, dialect, file, family, host) or nil
end

function read_file(path, bytes, notation, family, host)
  local report, text, problem = family.report, decode(bytes:sub(1, limits.file_bytes))
  local file, chart = { source = source.new(path, text), items = {}, comments = {} }, nil
  notation, family.open[bytes] = notation or notations.guess(file.source.text), true
  if #bytes > limits.file_bytes then
    report:add("too-large", file.source:span(1), "a file may have at most %d bytes", limits.file_bytes)
  elseif problem then
    report:add("encoding", file.source:span(#file.source.text + 1), "%s", problem)
  elseif not file.source.text:find("%S") then
    report:add(notation == "scxml" and "bad-xml" or "bad-diagram", file.source:span(1), "this file is empty")
  elseif notation == "scxml" then
    local root = require("import.scxml.xml")((family.reader.need or require)("lxp", "lua-expat"), file.source, report)
    chart = root and read_scxml(root, file, family, host)
  else
    local elements = require("import.diagram")(file.source, notation, family)
    chart = elements and add_machine(elements, dialects.DIAGRAM, file, family)
  end
  family.files[#family.files + 1], family.open[bytes] = file, nil
  return chart
end

---@param path string
---@param bytes string
---@param notation? Notation if the file's name tells it
---@param reader Reader
---@param report Report
---@return AstFile[] files the chart's own last; complete only if no error was reported
return function(path, bytes, notation, reader, report)
  local family = { report = report, reader = reader, files = {}, machines = {}, open = {}, charts = 0, bytes = 0 }
  family.namer = names.namer(names.constant_key, {})
  read_file(path, bytes, notation, family)
  for _, machine in ipairs(family.needs_microseconds and family.machines or {}) do
    table.insert(machine.items, 1, build.named("clock", "us", machine.span))
  end
  return family.files
end
