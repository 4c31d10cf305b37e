-- Spells a diagram's graph as the elements of a chart.

local labels = require("import.diagram.labels")
local list = require("base.list")
local rows = require("import.diagram.rows")

---@class DiagramWriter
---@field graph DiagramGraph
---@field family ChartFamily
---@field elements Element[]
---@field element_of table<Vertex, Element>
---@field defaults table<Vertex, DiagramArrow|false> the arrow by which each is entered
---@field joining { element: Element, awaited: Vertex[] }[]
local Writer = {}
Writer.__index = Writer

local TAGS = { parallel = "parallel", final = "final", history = "history", deep = "history" }

---@param tag string
---@param span Span
---@param parent? Element
---@param fields? table
---@return Element
function Writer:add(tag, span, parent, fields)
  local element = list.fill(fields or {}, { tag = tag, span = span, parent = parent, attributes = {}, children = {} })
  table.insert(self.elements, element)
  table.insert(parent and parent.children or {}, element)
  return element
end

---@param holder Element
---@param actions? Name[]
function Writer:scripts(holder, actions)
  for _, action in ipairs(actions or {}) do
    self:add("script", action.span, holder, { content = action })
  end
end

---@param vertex Vertex
---@param kind string
---@return Vertex?
local function child_of_kind(vertex, kind)
  return list.find(vertex.children, function(child)
    return child.kind == kind
  end)
end

---The arrow to a state's first child. Where `[*]` has to choose, it becomes a state to pass through.
---@param vertex Vertex
---@return DiagramArrow|false
function Writer:default(vertex)
  if self.defaults[vertex] == nil then
    local initial = child_of_kind(vertex, "initial")
    local arrow = initial and not initial.arrows[2] and initial.arrows[1]
    local first = initial
      or child_of_kind(vertex, "start")
      or list.find(vertex.children, function(child)
        return child.kind == "state" or child.kind == "parallel"
      end)
    if arrow and not (arrow.label.guard or arrow.label.trigger) then
      assert(initial).arrows = {}
      if arrow.label.events and arrow.text then
        self.graph.report:add("passed-over", arrow.text.span, "a first arrow waits for no event, so this is a note")
        table.insert(arrow.notes, arrow.text.text)
      end
    else
      arrow = first and vertex.kind ~= "parallel" and { target = first, span = first.span, label = {}, notes = {} }
    end
    self.defaults[vertex] = arrow or false
  end
  return self.defaults[vertex]
end

---@param holder Element
---@param row DiagramRow
---@return Element
function Writer:transition(holder, row)
  local arrow, actions, targets = row.arrow, row.actions, {}
  if arrow then
    local target = arrow.target
    -- An arrow to a state around its source stays inside that state.
    local default = arrow.source and self.graph.child_towards(target, arrow.source) and self:default(target)
    target, actions = default and default.target or target, list.join(actions, default and default.label.actions)
    targets = list.map(list.join({ target }, arrow.also), function(vertex)
      return { text = vertex.id, span = arrow.span }
    end)
  end
  local element = self:add("transition", row.span, holder, {
    attributes = { cond = row.guard, type = { text = "internal", span = row.span } },
    events = row.events or {},
    targets = targets,
    trigger = row.trigger,
    duration = row.duration,
    continues = row.continues,
    notes = arrow and arrow.notes,
  })
  self:scripts(element, actions)
  self.joining[#self.joining + 1] = arrow and arrow.requires and { element = element, awaited = arrow.requires } or nil
  return element
end

---@param vertex Vertex
---@param element Element
---@return Label[] behaviours those that are rows
function Writer:describe(vertex, element)
  local others = {}
  for _, text in ipairs(vertex.texts) do
    local behaviours, notes = labels.of_state(text, self.graph, self.family)
    list.extend(vertex.notes, notes)
    for _, label in ipairs(behaviours) do
      local occasion, action = labels.occasion(label), (label.actions or {})[1]
      if element.tag == "history" or element.tag == "final" and occasion ~= "enter" then
        self.graph.report:add("untranslatable", text.span, "the machine does not stay in '%s' to do this", vertex.id)
      elseif occasion == "enter" or occasion == "exit" then
        local block = self:add(occasion == "enter" and "onentry" or "onexit", text.span, element)
        self:scripts(
          label.guard and self:add("if", text.span, block, { attributes = { cond = label.guard } }) or block,
          label.actions
        )
      elseif label.events and not occasion and not label.guard and action and action.text:find("^defer;?$") then
        self:add("defer", text.span, element, { events = label.events })
      else
        others[#others + 1] = label
      end
    end
  end
  return others
end

---@param vertex Vertex
---@param element Element
function Writer:history(vertex, element)
  local arrow = vertex.arrows[1]
  element.attributes.type = { text = vertex.kind == "deep" and "deep" or "shallow", span = vertex.span }
  if arrow and (vertex.arrows[2] or arrow.label.events or arrow.label.guard or arrow.label.trigger) then
    self.graph.report:add("untranslatable", arrow.span, "a history has one arrow, with no event, guard or time")
  elseif arrow then
    self:transition(element, { span = arrow.span, arrow = arrow, actions = arrow.label.actions })
    list.extend(vertex.notes, arrow.notes)
  end
end

---@param vertex Vertex
---@param element Element
function Writer:contents(vertex, element)
  local report, behaviours, default = self.graph.report, self:describe(vertex, element), self:default(vertex)
  self.element_of[vertex], element.notes = element, vertex.notes
  if element.tag == "history" then
    return self:history(vertex, element)
  elseif vertex.kind == "final" and vertex.arrows[1] then
    report:add("bad-diagram", vertex.arrows[1].span, "no arrow leaves an end")
  elseif rows.PASSING[vertex.kind] and not vertex.arrows[1] then
    report:add("bad-diagram", vertex.span, "'%s' is a point to pass through, but no arrow leaves it", vertex.id)
  end
  if default and (default.label.actions or default.notes[1]) then
    local initial = self:add("initial", default.span, element, { notes = default.notes })
    self:transition(initial, { span = default.span, arrow = default, actions = default.label.actions })
  elseif default then
    element.initial = { { text = default.target.id, span = default.span } }
  end
  for _, row in ipairs(rows.of(vertex, behaviours, report)) do
    self:transition(element, row)
  end
  for _, child in ipairs(vertex.children) do
    if child.kind ~= "initial" or child.arrows[1] then
      local attributes = { id = { text = child.id, span = child.span } }
      self:contents(child, self:add(TAGS[child.kind] or "state", child.span, element, { attributes = attributes }))
    end
  end
end

---@param graph DiagramGraph
---@param family ChartFamily
---@return Element[] elements in document order
return function(graph, family)
  local fields = { graph = graph, family = family, elements = {}, element_of = {}, defaults = {}, joining = {} }
  local writer = setmetatable(fields, Writer)
  local root = { attributes = { name = graph.name }, is_parallel = graph.root.kind == "parallel" }
  writer:contents(graph.root, writer:add("scxml", graph.root.span, nil, root))
  for _, join in ipairs(writer.joining) do
    join.element.requires = list.look_up(join.awaited, writer.element_of)
  end
  return writer.elements
end
