-- Reads an SCXML file as a syntax tree whose spans lie in that file.

local ast = require("syntax.ast")
local build = require("scxml.build")
local decode = require("scxml.encoding")
local limits = require("base.limits")
local list = require("base.list")
local names = require("scxml.names")
local read_data = require("scxml.data")
local read_events = require("scxml.events")
local read_xml = require("scxml.xml")
local source = require("base.source")
local suggest = require("base.suggest")
local translate_chart = require("scxml.chart")
local validate = require("scxml.schema")

---@class ScxmlDocument
---@field report Report
---@field root Element
---@field elements Element[] in document order
---@field tagged fun(tags: string): Element[]
---@field by_id table<string, Element>
---@field states table<string, string> the name for each id
---@field names table<Element, string>
---@field resolve fun(id: Name): Name? reports an id that no state has

-- SCXML's queues and runs of transitions have no bounds, so the limits are far above the defaults.
local STEPS, LEAST_QUEUE, QUEUE_PER_SENDER = 10000, 64, 4

---@param document ScxmlDocument
local function name_states(document)
  local states = document.tagged("state parallel final history")
  local namer = names.namer(
    names.constant_key,
    list.map(states, function(state)
      return state.attributes.id and state.attributes.id.text
    end)
  )
  for _, state in ipairs(states) do
    local id = state.attributes.id
    if id and not id.text:find("^%S+$") then
      document.report:add("bad-scxml", id.span, "an id is one word")
    elseif id and document.by_id[id.text] then
      document.report
        :add("duplicate", id.span, "there is already a state named '%s'", id.text)
        :note(document.by_id[id.text].attributes.id.span, "it is here")
    end
    document.names[state] = id and namer:keep(id.text) or namer:invent("unnamed")
    if id then
      document.by_id[id.text], document.states[id.text] = state, document.names[state]
    end
  end
end

---@param elements Element[]
---@param report Report
---@return ScxmlDocument
local function new_document(elements, report)
  local document = { report = report, root = elements[1], elements = elements, by_id = {}, states = {}, names = {} }
  function document.tagged(tags)
    local wanted = list.words(tags)
    return list.filter(elements, function(element)
      return wanted[element.tag]
    end)
  end
  function document.resolve(id)
    local name = document.states[id.text]
    if not name and not report:is_full() then
      report:add("unknown-name", id.span, "unknown state '%s'", id.text):help(suggest(id.text, document.states))
    end
    return name and { text = name, span = id.span }
  end
  name_states(document)
  return document
end

---@param document ScxmlDocument
---@param events EventTable
---@return Ast[]
local function settings(document, events)
  local span = document.root.span
  local function limit(name, amount)
    return ast.node("limit", span, { name = { text = name, span = span }, value = build.literal(amount, span) })
  end
  local senders = #document.tagged("raise send")
    + 2 * #list.filter(document.tagged("final"), function(final)
      return final.parent ~= document.root
    end)
  local has_eventless = list.find(document.tagged("transition"), function(transition)
    return not names.split(transition.attributes.event)[1]
  end)
  local room = math.min(math.max(LEAST_QUEUE, QUEUE_PER_SENDER * senders), limits.capacity - STEPS)
  return list.join(
    events.needs_microseconds and { build.named("clock", "us", span) },
    senders > 0 and { limit("queue", room) },
    (senders > 0 or has_eventless) and { limit("steps", STEPS) }
  )
end

---@param document ScxmlDocument
---@param file AstFile
local function translate(document, file)
  local root = document.root
  local data, events = read_data(document), read_events(document)
  local chart = translate_chart(document, data, events)
  local variables, start = data:declarations()
  local declared = list.map(events.declared, function(name)
    return ast.node("event", name.span, { name = name, applies = {} })
  end)
  local items = list.join(
    settings(document, events),
    variables,
    { ast.node("events", root.span, { items = declared }) },
    start[1] and { ast.node("enter", root.span, { body = start }) },
    chart
  )
  local title = root.attributes.name
  local spelling = title and title.text:find("%w") and title.text or file.source.path:match("[^/]*$"):gsub("%.%w*$", "")
  local name = { text = names.identifier(spelling, "chart"), span = (title or root).span }
  file.items[1] = ast.node("machine", root.span, { name = name, items = items })
  file.spellings = { state = document.states, event = events.by_spelling }
end

---@param lxp any LuaExpat
---@param path string
---@param bytes string
---@param report Report
---@return AstFile file complete only if no error was reported
return function(lxp, path, bytes, report)
  local text, problem = decode(bytes:sub(1, limits.file_bytes))
  local file, errors = { source = source.new(path, text), items = {}, comments = {} }, report.errors
  if #bytes > limits.file_bytes then
    report:add("too-large", file.source:span(1), "a file may have at most %d bytes", limits.file_bytes)
  elseif problem then
    report:add("encoding", file.source:span(#file.source.text + 1), "%s", problem)
  elseif not file.source.text:find("%S") then
    report:add("bad-xml", file.source:span(1), "this file is empty")
  else
    local root = read_xml(lxp, file.source, report)
    local elements = root and validate(root, report)
    if elements and report.errors == errors then
      translate(new_document(elements, report), file)
    end
  end
  return file
end
