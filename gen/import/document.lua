-- A chart as every reader hands it on: a tree of SCXML's elements, with a few additions for diagrams.

local list = require("base.list")
local names = require("import.names")
local suggest = require("base.suggest")

---@class Element
---@field tag string without its prefix; a diagram may also have "defer"
---@field span Span of its name
---@field attributes table<string, Name> those in no namespace, each with the span of its value
---@field children Element[]
---@field parent? Element
---@field content Name the text directly inside it
---@field targets Name[] of a transition
---@field events Name[] its descriptors, which in a diagram match only themselves
---@field namespace? string
---@field prefixed table<string, string[]> the names of the other attributes, by namespace
---@field last integer the byte at which it ends
---@field is_custom? boolean an action of another namespace
---@field is_foreign? boolean it holds markup of another namespace
---@field notes? string[] from here on, only in a diagram
---@field trigger? "when"|"finish"|"after"|"every" of a transition without events, unless it is taken at once
---@field initial? Name[]
---@field duration? Ast
---@field requires? Element[] the states that must be active
---@field continues? boolean
---@field is_parallel? boolean of the root

---What a chart shares with those that it invokes.
---@class ChartFamily
---@field report Report
---@field reader Reader
---@field namer Namer of machines
---@field files AstFile[] each after those that it invokes
---@field machines Ast[]
---@field open table<string, boolean> the texts of the files that are being read
---@field charts integer how many have been invoked
---@field bytes integer read for them
---@field needs_microseconds? boolean

---@class Chart
---@field family ChartFamily
---@field report Report
---@field root Element
---@field dialect Dialect
---@field is_diagram boolean
---@field key fun(name: string): string equal for states, or events, that C could not tell apart
---@field elements Element[] in document order
---@field tagged fun(tags: string): Element[]
---@field by_id table<string, Element>
---@field states table<string, string> the name for each id
---@field names table<Element, string>
---@field resolve fun(id: Name): Name? reports an id that no state has

---@param document Chart
local function name_states(document)
  local states = document.tagged("state parallel final history")
  local namer = names.namer(
    document.key,
    list.map(states, function(state)
      return state.attributes.id and state.attributes.id.text
    end)
  )
  for _, state in ipairs(states) do
    local id = state.attributes.id
    if id and not document.is_diagram and not id.text:find("^%S+$") then
      document.report:add("bad-scxml", id.span, "an id is one word")
    elseif id and document.by_id[id.text] then
      document.report
        :add("duplicate", id.span, "there is already a state named '%s'", id.text)
        :note(document.by_id[id.text].attributes.id.span, "it is here")
    end
    document.names[state] = id and namer:keep(id.text) or namer:invent("unnamed")
    if id and document.is_diagram and document.names[state] ~= id.text then
      local format = "C could not tell the state '%s' from an earlier one, so it is called '%s'"
      document.report:add("renamed", id.span, format, id.text, document.names[state])
    end
    if id then
      document.by_id[id.text], document.states[id.text] = state, document.names[state]
    end
  end
end

---@param elements Element[] in document order
---@param dialect Dialect
---@param family ChartFamily
---@return Chart
return function(elements, dialect, family)
  local report, is_diagram = family.report, dialect.is_free == true
  local document = {
    family = family,
    report = report,
    root = elements[1],
    dialect = dialect,
    is_diagram = is_diagram,
    key = is_diagram and names.letter_key or names.constant_key,
    elements = elements,
    by_id = {},
    states = {},
    names = {},
  }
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
  for _, transition in ipairs(document.tagged("transition")) do
    transition.targets = transition.targets or names.split(transition.attributes.target)
    transition.events = transition.events or names.split(transition.attributes.event)
  end
  name_states(document)
  return document
end
