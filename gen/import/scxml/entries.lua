-- An <onentry> may read the data of the event that led there. The rows that enter its state keep them in variables.

local build = require("import.build")
local list = require("base.list")
local markup = require("import.scxml.markup")
local names = require("import.names")

-- Each such state looks at every transition. Past this many looks, the code is left to hooks.
local MOST_LOOKS = 2000000

---@class ChartEntry
---@field events Name[]
---@field transitions Element[]
---@field entries ChartEntries

---@class ChartEntries
---@field document Chart
---@field events EventTable
---@field looks integer
---@field of_state table<Element, ChartEntry|false>
---@field rows table<Element, Ast>
---@field kept { entry: ChartEntry, field: PayloadField, use: Name }[]
local Entries = {}
Entries.__index = Entries

---@param state? Element
---@param outer Element
---@return boolean
function Entries:lies_in(state, outer)
  while state and state ~= outer do
    state, self.looks = state.parent, self.looks + 1
  end
  return state ~= nil
end

---Whether entering a state's parent may enter the state too.
---@param state Element
---@return boolean
local function follows_parent(state)
  local parent = state.parent --[[@as Element]]
  local initial = markup.children(parent, "initial")[1]
  local ids = initial and initial.children[1] and initial.children[1].targets or names.split(parent.attributes.initial)
  local first = list.find(parent.children, function(child)
    return child.tag == "state" or child.tag == "parallel" or child.tag == "final"
  end)
  local is_default = ids[1] and ids[1].text == (state.attributes.id or {}).text or not ids[1] and first == state
  return is_default or parent.tag == "parallel" or markup.children(parent, "history")[1] ~= nil
end

---@param transition Element
---@param state Element
---@param top Element the outermost state whose entry may enter it
---@return boolean
function Entries:may_enter(transition, state, top)
  local source = transition.parent --[[@as Element]]
  return source.tag ~= "initial"
    and source.tag ~= "history"
    and list.find(transition.targets, function(id)
        local target = self.document.by_id[id.text]
        target = target and target.tag == "history" and target.parent or target
        return target ~= nil
          and self:lies_in(target, top)
          and (
            self:lies_in(state, target)
            or not self:lies_in(source, top)
            or self:lies_in(target, state) and not self:lies_in(source.parent, state)
          )
      end)
      ~= nil
end

---@param state Element
---@return ChartEntry? entry unless a transition that names no event may enter the state
function Entries:of(state)
  if self.of_state[state] == nil then
    local top = state ---@type any
    local entry, seen = { events = {}, transitions = {}, entries = self }, {}
    while self.looks < MOST_LOOKS and top.parent and top.parent.parent and follows_parent(top) do
      top, self.looks = top.parent, self.looks + #top.parent.children
    end
    self.of_state[state] = false
    for _, element in ipairs(self.document.elements) do
      self.looks = self.looks + 1
      local is_entering = element.tag == "transition" and self:may_enter(element, state, top)
      local events = is_entering and element.events[1] and self.events:expand(element.events)
      if self.looks > MOST_LOOKS or is_entering and not events then
        return nil
      end
      entry.transitions[#entry.transitions + 1] = events and element or nil
      for _, event in ipairs(events or {}) do
        entry.events[#entry.events + 1], seen[event.text] = not seen[event.text] and event or nil, true
      end
    end
    self.of_state[state] = entry
  end
  return self.of_state[state] or nil
end

---Names the variables, and adds their stores to the rows.
---@param code ChartCode
---@return Ast[] variables
function Entries:finish(code)
  local variables, name_of, is_stored = {}, {}, {}
  for _, kept in ipairs(self.kept) do
    local field, span = kept.field, kept.use.span
    local key = field.key .. " " .. (field.type or "int")
    if not name_of[key] then
      name_of[key] = code.namer:invent(names.identifier("last_" .. field.key, "the"))
      variables[#variables + 1] = build.variable(name_of[key], code.slots:spelling(field.type or "int"), span)
    end
    kept.use.text = name_of[key]
    for _, transition in ipairs(kept.entry.transitions) do
      local row, mark = self.rows[transition], key .. tostring(transition)
      if not is_stored[mark] then
        local store = build.assign(name_of[key], build.named("name", field.name.text, span))
        row.body, is_stored[mark] = list.join(row.body, { store }), true
      end
    end
  end
  return variables
end

---@param document Chart
---@param events EventTable
---@return ChartEntries
return function(document, events)
  return setmetatable({ document = document, events = events, looks = 0, of_state = {}, rows = {}, kept = {} }, Entries)
end
