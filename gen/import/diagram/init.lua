-- Reads a state diagram in PlantUML or Mermaid, alone or on a page, as the elements of a chart.

local find_block = require("import.diagram.markdown")
local labels = require("import.diagram.labels")
local list = require("base.list")
local names = require("import.names")
local new_graph = require("import.diagram.graph")
local notations = require("base.notations")
local resolve_junctions = require("import.diagram.junctions")
local rows = require("import.diagram.rows")
local write_elements = require("import.diagram.elements")

local MOST_LINES, LONGEST_LINE = 200000, 4000
local READERS = { plantuml = require("import.diagram.plantuml"), mermaid = require("import.diagram.mermaid") }

---@param source Source
---@return Name[] lines without the space around them
local function lines_of(source)
  return list.map(source:lines(), function(_, number)
    local text, start = source:line(number)
    -- Text that is pasted from a page often has non-breaking spaces.
    return names.trimmed({
      text = text:gsub("\194\160", " "),
      span = source:span(start, start + math.max(#text - 1, 0)),
    })
  end)
end

---@param lines Name[]
---@param report Report
local function check_lines(lines, report)
  for _, line in ipairs(lines) do
    if #line.text > LONGEST_LINE then
      report:add("too-large", line.span, "a line of a diagram may have at most %d bytes", LONGEST_LINE)
    elseif line.text:find("[^%C%s]") then
      report:add("bad-character", line.span, "this line holds a control character")
    elseif notations.drawn_mark("\n" .. line.text .. "\n") then
      report
        :add("bad-diagram", line.span, "this is a picture that Detent drew, and it does not hold the whole machine")
        :help("use the spec that it was drawn from")
    end
  end
end

---A history would remember a point that was being passed as its state was left. An exit point can lie outside instead.
---@param graph DiagramGraph
local function keep_points_out_of_histories(graph)
  local memory = {}
  for _, vertex in ipairs(graph.vertices) do
    if vertex.kind == "deep" or vertex.kind == "history" then
      memory[vertex.parent] = memory[vertex.parent] == "deep" and "deep" or vertex.kind
    end
  end
  for _, point in ipairs(next(memory) and graph.vertices or {}) do
    for _, arrow in ipairs(rows.PASSING[point.kind] and point.arrows or {}) do
      local around, left = point.parent, nil
      while around and around ~= arrow.target and not graph.child_towards(around, arrow.target) do
        left = (memory[around] == "deep" or memory[around] and around == point.parent) and around or left
        around = around.parent
      end
      if left and point.kind == "exit" and assert(left.parent).kind ~= "parallel" then
        local siblings = assert(point.parent).children
        table.remove(siblings, list.index(siblings, point))
        graph.adopt(assert(left.parent), point)
      elseif left then
        graph.report
          :add(
            "untranslatable",
            arrow.span,
            "the history of '%s' would remember '%s', from which this leaves it",
            left.id,
            point.id
          )
          :help("declare that point outside the block")
      end
    end
  end
end

---@param source Source
---@param notation Notation
---@param report Report
---@return DiagramGraph? graph with all that its lines say, if there are any to read
local function read_graph(source, notation, report)
  local errors, span = report.errors, source:span(1)
  if select(2, source.text:gsub("\n", "\n", MOST_LINES)) == MOST_LINES then
    report:add("too-large", span, "a file with a diagram must have fewer than %d lines", MOST_LINES)
    return nil
  end
  local lines = lines_of(source)
  if notation == "markdown" then
    local block = find_block(lines, span, report)
    if not block then
      return nil
    end
    lines, notation, span = block.lines, assert(block.notation), block.opening.span
  end
  check_lines(lines, report)
  local graph = new_graph(span, notation, report)
  if report.errors == errors then
    READERS[notation](lines, graph)
  end
  return graph
end

---@param graph DiagramGraph
---@param family ChartFamily
local function read_labels(graph, family)
  for _, arrow in ipairs(graph.arrows) do
    arrow.label = arrow.text and labels.of_arrow(arrow.text, graph, family) or {}
  end
end

---@param source Source
---@param notation Notation
---@param family ChartFamily
---@return Element[]? elements nil once an error is reported
return function(source, notation, family)
  local report, errors = family.report, family.report.errors
  local graph, elements = read_graph(source, notation, report), nil
  ---@type (fun(graph: any, family: ChartFamily): Element[]?)[]?
  local steps = graph and { graph.close, read_labels, resolve_junctions, keep_points_out_of_histories, write_elements }
  for _, step in ipairs(steps or {}) do
    elements = report.errors == errors and step(graph, family) or nil
  end
  return report.errors == errors and elements or nil
end
