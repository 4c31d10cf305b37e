-- <raise>, <send> and <cancel>: to the chart itself, to one that it invokes, or out of the machine.

local ast = require("syntax.ast")
local build = require("import.build")
local list = require("base.list")
local markup = require("import.scxml.markup")
local names = require("import.names")
local read_duration = require("import.duration")

---@class Sending
---@field why? string it has no translation
---@field event Name
---@field arguments ChartArgument[]
---@field delay? Ast
---@field delay_code? Name
---@field id? string under which it can be cancelled
---@field target? string unless it is for the chart itself
---@field name? string of the event that carries it

---@class ChartSends
---@field document Chart
---@field events EventTable
---@field code ChartCode
---@field all Sending[]
---@field of table<Element, Sending>
---@field cancellable table<string, string[]> the events sent under each id
---@field delayed_outputs Sending[]
local Sends = {}
Sends.__index = Sends

local PROCESSORS = list.words("scxml http://www.w3.org/TR/scxml/#SCXMLEventProcessor")

---@param element Element
---@return Sending
function Sends:parts(element)
  local document, found = self.document, {}
  for _, key in ipairs({ "event", "target", "type" }) do
    local value, code = markup.constant(element, key, document)
    if code then
      return { why = ("its %s is worked out at run time"):format(key) }
    end
    found[key] = value
  end
  local delay, delay_code = markup.constant(element, "delay", document)
  local event, arguments = names.split(found.event), markup.arguments(element, document.report, true)
  local is_own_type = not found.type or PROCESSORS[found.type.text]
  local target = found.target and found.target.text or not is_own_type and found.type.text or nil
  local is_internal = target == "#_internal" or element.tag == "raise"
  if not arguments or element.is_foreign or element.content.text:find("%S") and element.tag == "send" and target then
    return { why = "what it carries is not plain data" }
  elseif element.attributes.idlocation then
    return { why = "it stores its id" }
  elseif not event[1] and element.tag == "send" and (arguments[1] or target and not is_internal) then
    return { why = "it names no event" }
  elseif #event ~= 1 or event[1].text:find("*", 1, true) then
    document.report:add("bad-scxml", element.span, "<%s> needs the name of one event", element.tag)
    return { why = "" }
  elseif is_internal and (delay or delay_code) then
    document.report:add(
      "bad-scxml",
      (delay or delay_code --[[@as Name]]).span,
      "an event for '#_internal' cannot be delayed"
    )
  end
  local id = (delay or delay_code) and element.attributes.id
  delay = delay or not (target or is_internal or delay_code) and { text = "0", span = element.span } or nil
  local duration = delay and read_duration(delay, document.family)
  if delay and not duration then
    document.report:add("bad-scxml", delay.span, "a delay is a number with ms, s, m, h or d, such as 1.5s")
  end
  return {
    event = event[1],
    arguments = arguments,
    target = not is_internal and target or nil,
    delay = duration,
    delay_code = delay_code,
    id = id and id.text,
  }
end

---@param element Element a <raise> or a <send>
function Sends:read(element)
  local sending = self:parts(element)
  self.of[element], self.all[#self.all + 1] = sending, not sending.why and sending or nil
  if not (sending.why or sending.target) then
    self.events:mention(sending.event)
  end
end

---`cancel` withdraws by event, so sends that share an event but not an id travel as events of their own.
---@param own Sending[] those for the chart itself
function Sends:choose_carriers(own)
  local events, ids, carriers = self.events, {}, {}
  for _, sending in ipairs(own) do
    local spelling = sending.event.text
    sending.name = events.by_spelling[spelling]
    if sending.delay or sending.delay_code then
      ids[spelling] = (ids[spelling] == nil or ids[spelling] == sending.id) and sending.id or false
    end
  end
  for _, sending in ipairs(own) do
    local event = sending.event
    local key = sending.id and event.text .. " " .. sending.id
    if key and not carriers[key] then
      carriers[key] = ids[event.text] and sending.name
        or events:declare(events.namer:invent(sending.name .. "_" .. sending.id), event.span, event.text)
      table.insert(self.cancellable[sending.id], carriers[key])
    end
    sending.name = carriers[key] or sending.name
  end
end

---Finds the event that carries each, once the chart's events have their names.
---@param invocations ChartInvocations
function Sends:route(invocations)
  local events = self.events
  for _, element in ipairs(self.document.tagged("cancel")) do
    local id, code = markup.constant(element, "sendid", self.document)
    if id then
      self.cancellable[id.text] = {}
    elseif not code then
      self.document.report:add("bad-scxml", element.span, "<cancel> needs the attribute 'sendid'")
    end
  end
  self:choose_carriers(list.filter(self.all, function(sending)
    sending.id = self.cancellable[sending.id] and sending.id
    return not sending.target
  end))
  for _, sending in ipairs(self.all) do
    local guest = sending.target and invocations.guests[sending.target]
    if guest then
      sending.name = invocations:event_for(guest, sending.event)
      sending.why = not sending.name and "no transition of the invoked chart takes it" or nil
    elseif sending.target and (sending.delay or sending.delay_code) then
      sending.name = events:declare(events.namer:invent("send_" .. sending.event.text), sending.event.span)
      table.insert(self.delayed_outputs, sending)
    end
    if sending.target and sending.id then
      list.extend(self.cancellable[sending.id], { sending.name })
    end
  end
end

---A delay that is worked out: a number joined to its unit, or else what a hook answers in milliseconds.
---@param code Name
---@param place CodePlace
---@return Ast
function Sends:computed_delay(code, place)
  local amount, unit = code.text:sub(1, 1000):match("^%s*([%w_.]+)%s*%+%s*['\"](m?s)['\"]%s*$")
  if not amount then
    amount, unit = code.text:sub(1, 1000):match("^%s*(%b())%s*%+%s*['\"](m?s)['\"]%s*$")
  end
  place = list.with(place, { name = place.name .. (unit == "s" and "_delay_s" or "_delay_ms") })
  local count = amount
      and self.code:argument({ text = amount, span = code.span }, { type = "int", is_fixed = true }, place)
    or self.code:foreign(code, place, "this delay is worked out as a text", "int")[1]
  local one = ast.node("duration", code.span, { text = "1" .. (unit or "ms"), unit = unit or "ms" })
  return build.binary("*", count or one, one)
end

---@param element Element a <raise> or a <send>
---@param place CodePlace
---@return Ast[] statements
function Sends:send(element, place)
  local sending = self.of[element]
  if sending.why then
    return self.code:foreign(markup.whole(element), place, sending.why)
  elseif not sending.name then
    return { self.code:message("emit", self.events:output(sending.event, sending.target), sending.arguments, place) }
  end
  local node = self.code:message("raise", { text = sending.name, span = sending.event.span }, sending.arguments, place)
  node.span, node.delay =
    element.span, sending.delay or sending.delay_code and self:computed_delay(sending.delay_code, place)
  return { node }
end

---@param element Element
---@param place CodePlace
---@return Ast[] statements
function Sends:cancel(element, place)
  local id, code = markup.constant(element, "sendid", self.document)
  if code then
    return self.code:foreign(markup.whole(element), place, "its id is worked out at run time")
  end
  return list.map(id and self.cancellable[id.text] or {}, function(name)
    return build.named("cancel", name, element.span)
  end)
end

---An output has no delay, so an event waits in its place.
---@return Ast[] rows that emit those outputs
function Sends:relays()
  return list.map(self.delayed_outputs, function(sending)
    local keys = list.map(sending.arguments, function(argument)
      return argument.key
    end)
    local output = self.events:output(sending.event, assert(sending.target))
    return self.code:relay({ text = assert(sending.name), span = output.span }, keys, "emit", output)
  end)
end

---@param document Chart
---@param events EventTable
---@param code ChartCode
---@return ChartSends
return function(document, events, code)
  local fields = { document = document, events = events, code = code }
  return setmetatable(list.fill(fields, { all = {}, of = {}, cancellable = {}, delayed_outputs = {} }), Sends)
end
