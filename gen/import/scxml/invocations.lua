-- <invoke>: a chart becomes a hosted machine, and anything else a task.

local ast = require("syntax.ast")
local list = require("base.list")
local markup = require("import.scxml.markup")
local spellings = require("base.spellings")

---What an invoked chart is told by the one that invokes it.
---@class ChartHost
---@field name string for the machine, if the chart has none
---@field bound table<string, boolean> the data that it is given
---@field is_taken fun(spelling: string): boolean whether an event of that name would be taken for another's
---@field done? string the event by which it says that it has ended, if that is heard
---@field depth integer

---@class Invocation
---@field element Element
---@field id string
---@field name string for its hooks
---@field arguments ChartArgument[]
---@field guest? TranslatedChart
---@field is_forwarding boolean
---@field outcomes table<string, string> the events that expose its result, if `finish` cannot

---@class ChartInvocations
---@field document Chart
---@field events EventTable
---@field code ChartCode
---@field actions ChartActions
---@field host? ChartHost of this chart itself
---@field has_several boolean
---@field all Invocation[]
---@field of table<Element, Invocation> by state
---@field guests table<string, TranslatedChart> by target
---@field shared table<string, boolean> the events of invoked charts that this one declares too
local Invocations = {}
Invocations.__index = Invocations

local CHART_TYPES = list.words("scxml http://www.w3.org/TR/scxml/ http://www.w3.org/TR/scxml")
local FAILED = "error.execution"

---@param element Element
---@return Element|Name|nil chart the one that it holds, or the path of the file that does
function Invocations:chart_of(element)
  local type, type_code = markup.constant(element, "type", self.document)
  local source, content = markup.constant(element, "src", self.document), markup.children(element, "content")[1]
  if type_code or type and not CHART_TYPES[type.text] then
    return nil
  elseif not source then
    return content and markup.children(content, "scxml")[1]
  end
  local path = source.text:gsub("^file://", ""):gsub("^file:", "")
  local is_chart = not path:find("^%a[%w+.-]*:")
    and (type or path:lower():find("%.scxml$") or path:lower():find("%.xml$"))
  return is_chart and { text = path, span = source.span } or nil
end

---@param invocation Invocation
---@param chart Element|Name
---@param translate fun(chart: Element|Name, host: ChartHost): TranslatedChart?
function Invocations:admit(invocation, chart, translate)
  local events, span, bound = self.events, invocation.element.span, {}
  for _, argument in ipairs(invocation.arguments) do
    bound[argument.key] = true
  end
  local function is_taken(spelling)
    return events:hears(spelling)
      or events.is_written[spelling]
      or self.has_several
      or self.host ~= nil and self.host.is_taken(spelling)
  end
  local done = events:hears("done.invoke." .. invocation.id) and "done.invoke." .. invocation.id or nil
  local depth = self.host and self.host.depth + 1 or 1
  local guest =
    translate(chart, { name = invocation.name, bound = bound, is_taken = is_taken, depth = depth, done = done })
  invocation.guest, self.guests["#_" .. invocation.id] = guest, guest
  for _, output in ipairs(guest and guest.events.outputs or {}) do
    if output.target == events.PARENT then
      events:offer(output.spelling, span)
    end
  end
  for _, event in ipairs(guest and invocation.is_forwarding and guest.events.written or {}) do
    if assert(guest).events.heard[event.text] then
      events:mention({ text = event.text, span = span })
    end
  end
end

---@param element Element
---@param translate fun(chart: Element|Name, host: ChartHost): TranslatedChart?
function Invocations:read(element, translate)
  local report, attributes, state = self.document.report, element.attributes, element.parent --[[@as Element]]
  local finalize, arguments = markup.children(element, "finalize")[1], markup.arguments(element, report)
  if self.of[state] then
    report
      :add("untranslatable", element.span, "a state can run one piece of work, so it can have one <invoke>")
      :help("give each a state of its own, one inside the other")
    return
  elseif not arguments then
    report:add("untranslatable", element.span, "each parameter of an <invoke> needs a short name of its own")
  end
  local own = self.document.names[state]
  local invocation = {
    element = element,
    id = attributes.id and attributes.id.text or own,
    name = (attributes.id and attributes.id.text or "invoke_" .. own):sub(1, 100),
    arguments = arguments or {},
    is_forwarding = attributes.autoforward ~= nil and attributes.autoforward.text == "true",
    outcomes = {},
  }
  self.of[state], self.all[#self.all + 1] = invocation, invocation
  self.events:offer("done.invoke." .. invocation.id, element.span)
  local chart = self:chart_of(element)
  if chart then
    return self:admit(invocation, chart, translate)
  end
  self.events:offer(FAILED, element.span)
  if finalize and finalize.children[1] then
    report:add("passed-over", finalize.span, "this runs as the task ends, and not for the events that your C sends")
  end
  if invocation.is_forwarding then
    report:add("passed-over", attributes.autoforward.span, "a task gets no events; your C sends them, so it has them")
  end
end

---The event by which an invoked chart is given one, which this chart then has too.
---@param guest TranslatedChart
---@param event Name
---@return string?
function Invocations:event_for(guest, event)
  local theirs = guest.events
  local prefix = list.find(list.reversed(theirs:prefixes(event.text)), function(prefix)
    return theirs.by_spelling[prefix]
  end)
  local name = theirs:hears(event.text) and theirs.by_spelling[prefix or spellings.OTHER_EVENT] or nil
  if name and not self.shared[name] then
    self.shared[name] = true
    self.code.payloads:adopt(name, guest.payloads:of("raise", name))
    if self.events.by_spelling[name] ~= name then
      self.events:declare(name, event.span)
    end
  end
  return name
end

---Prepares what needs the chart's events to have their names.
function Invocations:route()
  local events = self.events
  for _, invocation in ipairs(self.all) do
    local guest, state = invocation.guest, invocation.element.parent --[[@as Element]]
    if not guest and (state.tag == "parallel" or markup.children(state, "final")[1]) then
      for _, result in ipairs({ "success", "failure" }) do
        invocation.outcomes[result] = events.namer:invent(invocation.name .. "_" .. result)
      end
    end
    for _, output in ipairs(guest and guest.events.outputs or {}) do
      local name = output.name.text
      self.code.payloads:adopt(assert(guest).name .. "." .. name, assert(guest).payloads:of("emit", name))
    end
    for _, event in ipairs(guest and invocation.is_forwarding and events.written or {}) do
      self:event_for(assert(guest), event)
    end
  end
end

---What <finalize> does before an event of an invocation is taken.
---@param invocation Invocation
---@param event? Name
---@return Ast[]?
function Invocations:finalize(invocation, event)
  local block = markup.children(invocation.element, "finalize")[1]
  return block and self.actions:block(block, { name = invocation.name .. "_finalize", events = { event } })
end

---The rows that pass events between a chart and one that it invokes.
---@param invocation Invocation
---@param guest TranslatedChart
---@return Ast[]
function Invocations:relays(invocation, guest)
  local events, code, span = self.events, self.code, invocation.element.span
  local rows = list.map(guest.events.outputs, function(output)
    local is_ours, event = output.target == events.PARENT, { text = guest.name .. "." .. output.name.text, span = span }
    local next = is_ours and events:named(output.spelling, span)
      or not is_ours and events:output({ text = output.spelling, span = span }, output.target)
    local row = next and code:relay(event, code.payloads:keys(event.text), is_ours and "raise" or "emit", next)
    local body = list.join(is_ours and self:finalize(invocation, event), row and row.body)
    return body[1] and ast.node("row", span, { trigger = "on", names = { event }, body = body }) or nil
  end)
  for _, spelling in ipairs(invocation.is_forwarding and list.sorted_keys(events.by_spelling) or {}) do
    local ours = assert(events:named(spelling, span))
    local theirs = not spelling:find("^done%.") and self:event_for(guest, { text = spelling, span = span })
    if theirs and theirs ~= ours.text then
      rows[#rows + 1] = code:relay(ours, code.payloads:keys(theirs), "raise", { text = theirs, span = span })
      rows[#rows].continues = true
    end
  end
  return rows
end

---@param invocation Invocation
---@param guest TranslatedChart
---@return Ast
function Invocations:hosted(invocation, guest)
  local bindings = list.map(invocation.arguments, function(argument)
    local datum = guest.variables.by_id[argument.key]
    if not datum or datum.is_foreign then
      self.document.report:add(
        "passed-over",
        argument.code.span,
        "the invoked chart has no variable '%s'",
        argument.key
      )
      return nil
    end
    local slot, place = { type = datum.type or "int", is_fixed = true }, { name = invocation.name .. "_" .. datum.name }
    return {
      name = { text = datum.name, span = argument.code.span },
      value = self.code:argument(argument.code, slot, place),
    }
  end)
  local span = invocation.element.span
  return ast.node("hosted", span, { name = { text = guest.name, span = span }, bindings = bindings })
end

---@param invocation Invocation
---@param result "success"|"failure"
---@param spelling string of the event that stands for it
---@return Ast[]
function Invocations:outcome(invocation, result, spelling)
  local span = invocation.element.span
  local event, exposed = self.events:named(spelling, span), invocation.outcomes[result]
  local body = list.join(self:finalize(invocation), { event and self.code:message("raise", event, {}, { name = "" }) })
  if not body[1] then
    return {}
  elseif not exposed then
    return { ast.node("row", span, { trigger = "finish", result = result, body = body }) }
  end
  return {
    ast.node("exposes", span, { result = result, name = { text = exposed, span = span } }),
    ast.node("row", span, { trigger = "on", names = { { text = exposed, span = span } }, body = body }),
  }
end

---@param state Element
---@return Ast[]
function Invocations:items(state)
  local invocation = self.of[state]
  if not invocation then
    return {}
  end
  local guest, span = invocation.guest, invocation.element.span
  local work = guest and self:hosted(invocation, guest)
    or self.code:task(invocation.name, invocation.arguments, markup.whole(invocation.element))
  local relays = guest and self:relays(invocation, guest) or {}
  return list.join(
    { work and ast.node("work", span, { mode = "once", work = work }) },
    relays[1] and { ast.node("any", span, { items = relays }) },
    not guest and self:outcome(invocation, "success", "done.invoke." .. invocation.id),
    not guest and self:outcome(invocation, "failure", FAILED)
  )
end

---@param parts table the document, events, code, actions and host
---@return ChartInvocations
return function(parts)
  local own = { all = {}, of = {}, guests = {}, shared = {}, has_several = parts.document.tagged("invoke")[2] ~= nil }
  return setmetatable(list.with(parts, own), Invocations)
end
