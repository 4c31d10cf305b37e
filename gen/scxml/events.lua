-- The events of a document: which there are, which a descriptor matches, and which a <cancel> withdraws.

local ast = require("syntax.ast")
local build = require("scxml.build")
local ecmascript = require("scxml.ecmascript")
local list = require("base.list")
local names = require("scxml.names")
local spellings = require("base.spellings")

---@class Sending
---@field event Name
---@field delay? Ast absent for the internal queue
---@field id? string under which it can be cancelled
---@field name string of the event that carries it

---@class EventTable
---@field document ScxmlDocument
---@field declared Name[]
---@field by_spelling table<string, string>
---@field matching table<string, string[]> the events that each descriptor matches
---@field heard table<string, boolean> the descriptors that transitions use
---@field sendings table<Element, Sending>
---@field cancellable table<string, string[]> the events sent under each id
---@field needs_microseconds? boolean
local Events = {}
Events.__index = Events

local PROCESSORS = list.words("scxml http://www.w3.org/TR/scxml/#SCXMLEventProcessor")
local UNITS, SECONDS = list.words("ms s m h d"), { m = 60, h = 3600, d = 86400 }

---Works on the digits, so that nothing is rounded.
---@param amount string a decimal number
---@param factor integer
---@return string
local function multiplied(amount, factor)
  local carry = 0
  local digits = amount:reverse():gsub("%d", function(digit)
    local product = tonumber(digit) * factor + carry
    carry = product // 10
    return product % 10
  end)
  local whole, fraction = (carry .. digits:reverse()):match("^0*(%d+)%.?(%d-)0*$")
  return fraction == "" and whole or whole .. "." .. fraction
end

---@param descriptor string
---@return string
local function stem_of(descriptor)
  local stem = descriptor:gsub("%.%*$", ""):gsub("%.$", "")
  return stem == "" and "*" or stem
end

---@param spelling string
---@return string[] descriptors those that match it, but for "*"
local function prefixes(spelling)
  local found = {}
  for stop in (spelling .. "."):gmatch("()%.") do
    found[#found + 1] = spelling:sub(1, stop - 1)
  end
  return found
end

---An attribute that may also be given as an expression, which then has to be a string literal.
---@param element Element
---@param key string
---@return Name?
function Events:constant(element, key)
  local plain, code = element.attributes[key], element.attributes[key .. "expr"]
  local script = code and ecmascript.attempt(function()
    return ecmascript.parse(code.text)
  end)
  if plain and code then
    self.document.report:add("bad-scxml", code.span, "'%s' and '%sexpr' exclude each other", key, key)
  elseif script and script.kind == "string" then
    return { text = script.text, span = code.span }
  elseif code then
    self.document.report:add("untranslatable", code.span, "'%sexpr' can be translated only if it is one string", key)
  end
  return plain
end

---@param delay Name
---@return Ast?
function Events:duration(delay)
  local amount, unit = delay.text:lower():match("^%s*(%d*%.?%d+)%s*(%a*)%s*$")
  if not amount or #amount > 30 or not (UNITS[unit] or unit == "" and tonumber(amount) == 0) then
    self.document.report:add("bad-scxml", delay.span, "a delay is a number with ms, s, m, h or d, such as 1.5s")
    return nil
  elseif SECONDS[unit] then
    amount, unit = multiplied(amount, SECONDS[unit]), "s"
  end
  unit = unit == "" and "ms" or unit
  local fraction = amount:match("%.(%d*)") or ""
  self.needs_microseconds = self.needs_microseconds or fraction:find("[1-9]", unit == "s" and 4 or 1) ~= nil
  return ast.node("duration", delay.span, { text = amount:gsub("^%.", "0.") .. unit, unit = unit })
end

---@param element Element a <raise> or a <send>
---@return Sending?
function Events:read_sending(element)
  local report, errors = self.document.report, self.document.report.errors
  local event = names.split(self:constant(element, "event"))
  local target, type = self:constant(element, "target"), self:constant(element, "type")
  local delay = self:constant(element, "delay")
  if report.errors > errors then
    return nil
  elseif #event ~= 1 or event[1].text:find("*", 1, true) then
    report:add("bad-scxml", element.span, "<%s> needs the name of one event", element.tag)
  elseif type and not PROCESSORS[type.text] then
    report:add("untranslatable", type.span, "only the SCXML event processor can be translated")
  elseif target and target.text ~= "#_internal" then
    report:add("untranslatable", target.span, "a machine can send only to itself: use '#_internal', or no target")
  elseif target and delay then
    report:add("bad-scxml", delay.span, "an event for '#_internal' cannot be delayed")
  elseif target or element.tag == "raise" then
    return { event = event[1] }
  else
    local id = delay and element.attributes.id
    local duration = self:duration(delay or { text = "0", span = element.span })
    return { event = event[1], delay = duration, id = id and id.text }
  end
  return nil
end

---@param name string
---@param event Name what transitions take it for
---@return string name
function Events:declare(name, event)
  table.insert(self.declared, { text = name, span = event.span })
  for _, prefix in ipairs(prefixes(event.text)) do
    self.matching[prefix] = list.extend(self.matching[prefix] or {}, { name })
  end
  return name
end

---`cancel` withdraws by event, so sends that share an event but not an id travel as events of their own.
---@param sendings Sending[]
---@param namer Namer
function Events:choose_carriers(sendings, namer)
  local ids, carriers = {}, {}
  for _, element in ipairs(self.document.tagged("cancel")) do
    local id = self:constant(element, "sendid")
    if id then
      self.cancellable[id.text] = {}
    elseif not element.attributes.sendidexpr then
      self.document.report:add("bad-scxml", element.span, "<cancel> needs the attribute 'sendid'")
    end
  end
  for _, sending in ipairs(sendings) do
    local spelling = sending.event.text
    sending.id, sending.name = self.cancellable[sending.id] and sending.id, self.by_spelling[spelling]
    if sending.delay then
      ids[spelling] = (ids[spelling] == nil or ids[spelling] == sending.id) and sending.id or false
    end
  end
  for _, sending in ipairs(sendings) do
    local key = sending.id and sending.event.text .. " " .. sending.id
    if key and not carriers[key] then
      carriers[key] = ids[sending.event.text] and sending.name
        or self:declare(namer:invent(sending.name .. "_" .. sending.id), sending.event)
      table.insert(self.cancellable[sending.id], carriers[key])
    end
    sending.name = carriers[key] or sending.name
  end
end

---@param attribute Name a transition's `event`
---@return Name[]? events nil if it takes every one
function Events:expand(attribute)
  local found, seen = {}, {}
  for _, descriptor in ipairs(names.split(attribute)) do
    local stem = stem_of(descriptor.text)
    if stem == "*" then
      return nil
    end
    for _, name in ipairs(self.matching[stem] or {}) do
      if not seen[name] then
        found[#found + 1], seen[name] = { text = name, span = descriptor.span }, true
      end
    end
  end
  return found
end

---@param element Element a <raise> or a <send>
---@return Ast[] statements
function Events:send(element)
  local sending = self.sendings[element]
  local name = sending and { text = sending.name, span = sending.event.span }
  return { sending and ast.node("raise", element.span, { name = name, delay = sending.delay }) }
end

---@param element Element
---@return Ast[] statements
function Events:cancel(element)
  local id = self:constant(element, "sendid")
  return list.map(id and self.cancellable[id.text] or {}, function(name)
    return build.named("cancel", name, element.span)
  end)
end

---@param state Element
---@return string
function Events:done_spelling(state)
  return "done.state." .. (state.attributes.id and state.attributes.id.text or self.document.names[state])
end

---@param state Element
---@return Ast? statement that raises its done.state event, if a transition could take that
function Events:done(state)
  local name = self.by_spelling[self:done_spelling(state)]
  return name and build.named("raise", name, state.span)
end

---Every event that the document names, and each done.state event that a transition could take.
---@return Name[]
---@return Sending[]
function Events:survey()
  local document, written, sendings = self.document, {}, {}
  for _, element in ipairs(document.elements) do
    for _, descriptor in ipairs(names.split(element.tag == "transition" and element.attributes.event or nil)) do
      local stem = stem_of(descriptor.text)
      self.heard[stem] = true
      if stem ~= "*" and stem:find("*", 1, true) then
        document.report:add("bad-scxml", descriptor.span, "'*' stands alone in a descriptor, or after its last '.'")
      elseif stem ~= "*" then
        table.insert(written, { text = stem, span = descriptor.span })
      end
    end
    local sending = (element.tag == "raise" or element.tag == "send") and self:read_sending(element)
    if sending then
      self.sendings[element], sendings[#sendings + 1], written[#written + 1] = sending, sending, sending.event
    end
  end
  local function add_done(state)
    local spelling = self:done_spelling(state)
    if self.heard["*"] or list.find(prefixes(spelling), function(prefix)
      return self.heard[prefix]
    end) then
      table.insert(written, { text = spelling, span = state.span })
    end
  end
  for _, final in ipairs(document.tagged("final")) do
    local parent = final.parent --[[@as Element]]
    if parent.parent then
      add_done(parent)
      if parent.parent.tag == "parallel" then
        add_done(parent.parent)
      end
    end
  end
  return written, sendings
end

---@param document ScxmlDocument
---@return EventTable
return function(document)
  local events = setmetatable({
    document = document,
    declared = {},
    by_spelling = {},
    matching = {},
    heard = {},
    sendings = {},
    cancellable = {},
  }, Events)
  local written, sendings = events:survey()
  local namer = names.namer(
    names.constant_key,
    list.map(written, function(event)
      return event.text
    end)
  )
  namer:keep(spellings.OTHER_EVENT)
  for _, event in ipairs(written) do
    events.by_spelling[event.text] = events.by_spelling[event.text] or events:declare(namer:keep(event.text), event)
  end
  events:choose_carriers(sendings, namer)
  table.insert(events.declared, { text = spellings.OTHER_EVENT, span = document.root.span })
  return events
end
