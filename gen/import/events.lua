-- The events and outputs of a chart: which there are, what each is called, and which a descriptor matches.

local ast = require("syntax.ast")
local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")
local spellings = require("base.spellings")

---@class ChartOutput
---@field name Name
---@field spelling string
---@field target string

---@class EventTable
---@field document Chart
---@field written Name[] every mention of an event
---@field is_written table<string, boolean>
---@field declared Name[]
---@field by_spelling table<string, string>
---@field matching table<string, string[]> the events that each descriptor matches
---@field heard table<string, boolean> the descriptors that transitions use
---@field namer Namer
---@field outputs ChartOutput[]
---@field output_of table<string, ChartOutput> by spelling and target
---@field output_namer Namer
local Events = {}
Events.__index = Events

Events.PARENT = "#_parent"

---@param descriptor Name
---@return string
function Events:stem(descriptor)
  local stem = self.document.is_diagram and descriptor.text or descriptor.text:gsub("%.%*$", ""):gsub("%.$", "")
  return stem == "" and "*" or stem
end

---@param spelling string
---@return string[] descriptors those that match it, but for "*"; the shortest first
function Events:prefixes(spelling)
  local found = {}
  for stop in (self.document.is_diagram and "" or spelling:sub(1, 1000)):gmatch("()%.") do
    found[#found + 1] = spelling:sub(1, stop - 1)
  end
  return list.extend(found, { spelling })
end

---Whether a transition could take an event.
---@param spelling string
---@return boolean
function Events:hears(spelling)
  return self.heard["*"]
    or list.find(self:prefixes(spelling), function(prefix)
      return self.heard[prefix]
    end) ~= nil
end

---@param event Name
function Events:mention(event)
  self.written[#self.written + 1], self.is_written[event.text] = event, true
end

---Mentions an event that the chart does not name itself, if a transition could take it.
---@param spelling string
---@param span Span
function Events:offer(spelling, span)
  if self:hears(spelling) then
    self:mention({ text = spelling, span = span })
  end
end

---@param transition Element
function Events:listen(transition)
  for _, descriptor in ipairs(transition.events) do
    local stem = self:stem(descriptor)
    self.heard[stem] = true
    if self.document.is_diagram and #stem > limits.name_bytes then
      self.document.report:add("too-large", descriptor.span, "a name may have at most %d bytes", limits.name_bytes)
    elseif stem ~= "*" and stem:find("*", 1, true) and not self.document.is_diagram then
      self.document.report:add("bad-scxml", descriptor.span, "'*' stands alone in a descriptor, or after its last '.'")
    elseif stem ~= "*" then
      self:mention({ text = stem, span = descriptor.span })
    end
  end
end

---@param state Element
---@return string
function Events:done_spelling(state)
  return "done.state." .. (state.attributes.id and state.attributes.id.text or self.document.names[state])
end

function Events:offer_completions()
  for _, final in ipairs(self.document.is_diagram and {} or self.document.tagged("final")) do
    local parent = final.parent --[[@as Element]]
    if parent.parent then
      self:offer(self:done_spelling(parent), parent.span)
      if parent.parent.tag == "parallel" then
        self:offer(self:done_spelling(parent.parent), parent.parent.span)
      end
    end
  end
end

---@param name string
---@param span Span
---@param spelling? string what transitions take it for
---@return string name
function Events:declare(name, span, spelling)
  table.insert(self.declared, { text = name, span = span })
  for _, prefix in ipairs(spelling and self:prefixes(spelling) or {}) do
    self.matching[prefix] = list.extend(self.matching[prefix] or {}, { name })
  end
  return name
end

---Declares all that have been mentioned.
---@param rename? fun(spelling: string): string
function Events:name_all(rename)
  local wanted = list.map(self.written, function(event)
    return rename and rename(event.text) or event.text
  end)
  self.namer = names.namer(self.document.key, wanted)
  if not self.document.is_diagram then
    self.namer:keep(spellings.OTHER_EVENT)
  end
  for index, event in ipairs(self.written) do
    if not self.by_spelling[event.text] then
      local name = self:declare(self.namer:keep(wanted[index]), event.span, event.text)
      self.by_spelling[event.text] = name
      if name ~= event.text and self.document.is_diagram then
        local format = "C could not tell the event '%s' from an earlier one, so it is called '%s'"
        self.document.report:add("renamed", event.span, format, event.text, name)
      end
    end
  end
end

---@param spelling string
---@param span Span
---@return Name? event if the chart has it
function Events:named(spelling, span)
  return self.by_spelling[spelling] and { text = self.by_spelling[spelling], span = span }
end

---@param state Element
---@return Name? event that says that it is done, if a transition could take that
function Events:done(state)
  return not self.document.is_diagram and self:named(self:done_spelling(state), state.span) or nil
end

---@param descriptors Name[]
---@return Name[]? events nil if they match every one
function Events:expand(descriptors)
  local found, seen = {}, {}
  for _, descriptor in ipairs(descriptors) do
    local stem = self:stem(descriptor)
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

---One event makes an output for each target that it is sent to.
---@param event Name
---@param target string
---@return Name
function Events:output(event, target)
  local key = event.text .. " " .. target
  if not self.output_of[key] then
    local is_first = self.output_namer:is_free(event.text)
    local name =
      self.output_namer:invent(is_first and event.text or event.text .. "_" .. (target:match("(%w+)%W*$") or ""))
    self.output_of[key] = { name = { text = name, span = event.span }, spelling = event.text, target = target }
    table.insert(self.outputs, self.output_of[key])
  end
  return { text = self.output_of[key].name.text, span = event.span }
end

---@param payloads Payloads
---@return Ast[]
function Events:declarations(payloads)
  local events = list.map(self.declared, function(name)
    return ast.node("event", name.span, { name = name, applies = {}, params = payloads:parameters("raise", name.text) })
  end)
  local items = { events[1] and ast.node("events", self.document.root.span, { items = events }) }
  for _, output in ipairs(self.outputs) do
    local name = output.name
    local node = ast.node("output", name.span, { name = name, params = payloads:parameters("emit", name.text) })
    items[#items + 1] = ast.node("outputs", name.span, { items = { node } })
    items[#items].notes = output.target ~= Events.PARENT and names.lines("For " .. output.target) or nil
  end
  return items
end

---@param document Chart
---@return EventTable
return function(document)
  return setmetatable({
    document = document,
    written = {},
    is_written = {},
    declared = {},
    by_spelling = {},
    matching = {},
    heard = {},
    outputs = {},
    output_of = {},
    output_namer = names.namer(names.letter_key, {}),
  }, Events)
end
