-- The parameters of a chart's events and outputs: those that any row reads, or any sender gives.

local ast = require("syntax.ast")
local build = require("import.build")
local limits = require("base.limits")
local list = require("base.list")
local names = require("import.names")
local operands = require("import.code.operands")
local refuse = require("import.code.refusal").refuse

---@class PayloadField: Slot
---@field key string as the chart spells it
---@field name Name
---@field is_used? boolean

---@class Payload
---@field by_key table<string, PayloadField>
---@field fields PayloadField[] those in use, in order
---@field is_fixed? boolean another machine has declared it

---@class Payloads
---@field slots TypeSlots
---@field of_kind table<string, table<string, Payload>> for "raise" and "emit", by name
---@field names table<string, Name> of events' parameters, by key; each has its text once all hooks are named
---@field named Name[] the same, in order
---@field senders { node: Ast, payload: Payload, given: table<string, Ast> }[]
local Payloads = {}
Payloads.__index = Payloads

---@param kind "raise"|"emit"
---@param name string
---@return Payload
function Payloads:of(kind, name)
  self.of_kind[kind][name] = self.of_kind[kind][name] or { by_key = {}, fields = {} }
  return self.of_kind[kind][name]
end

---@param event string
---@return string[]
function Payloads:keys(event)
  return list.map(self:of("raise", event).fields, function(field)
    return field.key
  end)
end

---Gives an event the parameters that an invoked chart has for it.
---@param event string
---@param theirs Payload
function Payloads:adopt(event, theirs)
  local payload = { by_key = {}, is_fixed = true }
  payload.fields = list.map(theirs.fields, function(field)
    payload.by_key[field.key] =
      { key = field.key, name = field.name, type = field.type, is_used = true, is_fixed = true }
    return payload.by_key[field.key]
  end)
  self.of_kind.raise[event] = payload
end

---@param kind "raise"|"emit"
---@param name string
---@param key string
---@param span Span
---@return PayloadField?
function Payloads:field(kind, name, key, span)
  local payload = self:of(kind, name)
  if not (payload.by_key[key] or payload.is_fixed) then
    local spelt = { text = names.identifier(key, "the"), span = span, is_provisional = true }
    if kind == "raise" and not self.names[key] then
      self.names[key], self.named[#self.named + 1] = spelt, spelt
    end
    payload.by_key[key] = { key = key, name = kind == "raise" and self.names[key] or spelt, is_open = true }
  end
  return payload.by_key[key]
end

---@param payload Payload
---@param field PayloadField
local function use(payload, field)
  if not field.is_used then
    field.is_used, payload.fields[#payload.fields + 1] = true, field
  end
end

---`_event.data.KEY`, which each event of the row then has.
---@param key string
---@param context CodeContext
---@return Operand
function Payloads:read(key, context)
  local entry = context.place.entry and context.place.entry()
  local events, first = entry and entry.events or context.place.events, nil
  if not (events and events[1]) then
    refuse("it is not known which event's data these are")
  end
  for _, event in ipairs(assert(events)) do
    local field = self:field("raise", event.text, key, context.span) or refuse("'%s' has no '%s'", event.text, key)
    first = first or field
    self.slots:widen(field, first.type)
    self.slots:widen(first, field.type)
    if field.type ~= first.type then
      refuse("the events of this transition differ in the type of '%s'", key)
    end
    table.insert(context.commits, function()
      use(self:of("raise", event.text), field)
    end)
  end
  local name = entry and { text = key, span = context.span, is_provisional = true } or first.name
  if entry then
    table.insert(context.commits, function()
      table.insert(entry.entries.kept, { entry = entry, field = first, use = name })
    end)
  end
  return { type = first.type, node = ast.node("name", context.span, { name = name }), slot = first, label = key }
end

---A `raise` or an `emit`, which gets its arguments once all parameters are known.
---@param node Ast
---@param keys string[]
---@param given table<string, Ast>
function Payloads:give(node, keys, given)
  local payload = self:of(node.tag --[[@as "raise"]], node.name.text)
  for _, key in ipairs(keys) do
    use(payload, payload.by_key[key])
  end
  table.insert(self.senders, { node = node, payload = payload, given = given })
end

---A parameter would hide a variable or a hook of its name, so it takes another.
---@param namer Namer
---@param report Report
function Payloads:finish(namer, report)
  for _, name in ipairs(self.named) do
    name.text = namer:invent(namer:is_free(name.text) and name.text or "event_" .. name.text)
  end
  for _, sender in ipairs(self.senders) do
    local fields, span = sender.payload.fields, sender.node.span
    if #fields > limits.parameters then
      report:add("too-large", span, "an event or an output has at most %d parameters", limits.parameters)
    elseif fields[1] then
      sender.node.args = list.map(fields, function(field)
        return sender.given[field.key] or operands.zero(field.type or "int", span)
      end)
    end
  end
end

---@param kind "raise"|"emit"
---@param name string
---@return AstParam[]?
function Payloads:parameters(kind, name)
  local namer = names.namer(names.member_key, {})
  local params = list.map(self:of(kind, name).fields, function(field)
    field.name.text = kind == "emit" and namer:invent(field.name.text) or field.name.text
    return build.parameter(list.with(field.name), self.slots:spelling(field.type or "int"))
  end)
  return params[1] and params
end

---@param slots TypeSlots
---@return Payloads
return function(slots)
  local of_kind = { raise = {}, emit = {} }
  return setmetatable({ slots = slots, of_kind = of_kind, names = {}, named = {}, senders = {} }, Payloads)
end
