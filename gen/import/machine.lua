-- Makes a machine of a chart, whatever notation that came in.

local ast = require("syntax.ast")
local build = require("import.build")
local chart_items = require("import.chart")
local data_model = require("import.scxml.data")
local limits = require("base.limits")
local list = require("base.list")
local markup = require("import.scxml.markup")
local names = require("import.names")
local new_actions = require("import.actions")
local new_code = require("import.code")
local new_entries = require("import.scxml.entries")
local new_events = require("import.events")
local new_invocations = require("import.scxml.invocations")
local new_sends = require("import.scxml.sends")
local spellings = require("base.spellings")

---@class TranslatedChart
---@field name string
---@field node Ast
---@field spellings Spellings
---@field events EventTable
---@field payloads Payloads
---@field variables ChartVariables

-- A chart's queues and runs of transitions have no bounds, so the limits are far above the defaults.
local STEPS, LEAST_QUEUE, ROOM_PER_SENDER, DEFAULT_OUTPUTS = 10000, 64, 4, 8

---@param document Chart
---@param events EventTable
---@return Ast[]
local function settings(document, events)
  local span = document.root.span
  local function limit(name, amount)
    local value = build.literal(math.min(amount, limits.capacity - STEPS), span)
    return { ast.node("limit", span, { name = { text = name, span = span }, value = value }) }
  end
  local senders = #document.tagged("raise send invoke")
    + 2
      * #list.filter(document.tagged("final"), function(final)
        return final.parent ~= document.root and not document.is_diagram
      end)
  local function is_eventless(element)
    return element.tag == "transition" and not element.events[1] and not element.trigger
  end
  -- In a diagram, only choices that lead to choices can make a long run.
  local has_eventless = list.find(document.elements, function(element)
    local target = is_eventless(element) and element.targets[1] and document.by_id[element.targets[1].text]
    return is_eventless(element) and (not document.is_diagram or target and list.find(target.children, is_eventless))
  end)
  local outputs = events.outputs[1] and ROOM_PER_SENDER * #document.tagged("send") or 0
  return list.join(
    senders > 0 and limit("queue", math.max(LEAST_QUEUE, ROOM_PER_SENDER * senders)),
    (senders > 0 or has_eventless) and limit("steps", STEPS),
    outputs > DEFAULT_OUTPUTS and limit("outputs", outputs)
  )
end

---@param document Chart
---@param host? ChartHost
---@return string
local function machine_name(document, host)
  local root, title = document.root, document.root.attributes.name
  local spelling = title and title.text:find("%w") and title.text
    or host and host.name
    or root.span.source.path:match("[^/]*$"):gsub("%.%w*$", "")
  local name = names.identifier(spelling, "chart"):gsub("__+", "_"):gsub("_$", "")
  return document.family.namer:invent(names.identifier(name, "chart"))
end

---Finds and names the events.
---@param parts table
---@param name string
---@param host? ChartHost
---@param translate_guest fun(chart: Element|Name, host: ChartHost): TranslatedChart?
local function survey(parts, name, host, translate_guest)
  local document, events = parts.document, parts.events
  for _, element in ipairs(document.elements) do
    if element.tag == "transition" or element.tag == "defer" then
      events:listen(element)
    elseif element.tag == "raise" or element.tag == "send" then
      parts.sends:read(element)
    end
  end
  events:offer_completions()
  for _, element in ipairs(document.tagged("invoke")) do
    parts.invocations:read(element, translate_guest)
  end
  -- A hosted machine takes each event of its host whose name it has.
  events:name_all(host and function(spelling)
    return host.is_taken(spelling) and name .. "_" .. spelling or spelling
  end)
  parts.invocations:route()
  parts.sends:route(parts.invocations)
  if host and events.heard["*"] then
    events.by_spelling[spellings.OTHER_EVENT] =
      events:declare(events.namer:invent(name .. "_other"), document.root.span)
  elseif not (host or document.is_diagram) then
    events:declare(spellings.OTHER_EVENT, document.root.span)
  end
end

---@param parts table
---@return Ast[] items all but the declarations
---@return table<string, Ast> defaults of the variables
local function behaviour(parts)
  local root, defaults, start = parts.document.root, parts.data:start()
  for _, script in ipairs(markup.children(root, "script")) do
    list.extend(start, parts.actions:action(script, { name = "init" }))
  end
  local items, relays = chart_items(parts), parts.sends:relays()
  return list.join(
    start[1] and { ast.node("enter", root.span, { body = start }) },
    relays[1] and { ast.node("any", root.span, { items = relays }) },
    items
  ),
    defaults
end

---@param document Chart
---@param host? ChartHost
---@param translate_guest fun(chart: Element|Name, host: ChartHost): TranslatedChart?
---@return TranslatedChart
return function(document, host, translate_guest)
  local root, name = document.root, machine_name(document, host)
  local code, events = new_code(document, list.map(document.tagged("data"), data_model.id_of)), new_events(document)
  local parts = { document = document, code = code, events = events, sends = new_sends(document, events, code) }
  parts.data = data_model.read(document, code, host and host.bound or {})
  parts.host, parts.entries, parts.actions = host, new_entries(document, events), new_actions(parts)
  parts.invocations = new_invocations(parts)
  survey(parts, name, host, translate_guest)
  behaviour(parts)
  code:find_types()
  local items, defaults = behaviour(parts)
  local hooks = code.hooks:declarations(code.namer, document.report)
  code.payloads:finish(code.namer, document.report)
  local node = ast.node("machine", root.span, {
    name = { text = name, span = (root.attributes.name or root).span },
    kind = root.is_parallel and "parallel" or nil,
    items = list.join(
      settings(document, events),
      code.variables:declarations(defaults),
      parts.data.markers,
      parts.entries:finish(code),
      events:declarations(code.payloads),
      hooks,
      items
    ),
  })
  return {
    name = name,
    node = build.noted(node, root.notes),
    spellings = { state = document.states, event = events.by_spelling },
    events = events,
    payloads = code.payloads,
    variables = code.variables,
  }
end
