-- SCXML's <data>, which become variables of the machine, and when each gets its value.

local build = require("import.build")
local list = require("base.list")
local markup = require("import.scxml.markup")
local names = require("import.names")

---@class DataModel
---@field document Chart
---@field code ChartCode
---@field bound table<string, boolean> the ids to which an invoking chart gives values
---@field datum_of table<Element, Datum>
---@field markers Ast[] the variables that say which states have bound their data
local Data = {}
Data.__index = Data

local data = {}

---@param element Element a <data> or an <assign>
---@return Name?
local function code_of(element)
  if element.children[1] or element.attributes.src then
    return markup.whole(element)
  end
  return element.attributes.expr or element.content.text:find("%S") and names.trimmed(element.content) or nil
end

---@param element Element a <data> or an <assign>
---@return string
function data.id_of(element)
  return names.trimmed(element.attributes.id or element.attributes.location).text
end

---@param element Element
---@return boolean
function Data:is_late(element)
  local root = self.document.root
  local binding = root.attributes.binding
  return binding ~= nil and binding.text == "late" and element.parent.parent ~= root
end

---@param element Element a <data> or an <assign>
---@param place CodePlace
---@return Ast[] statements
function Data:store(element, place)
  local code = code_of(element)
  if not code and element.tag == "assign" then
    self.document.report:add("bad-scxml", element.span, "<assign> needs the attribute 'expr'")
  end
  return code and self.code:store(data.id_of(element), code, place) or {}
end

---What a state does at its first entry, under late binding.
---@param state Element
---@return Ast[] statements
function Data:bind(state)
  local body = {}
  for _, model in ipairs(markup.children(state, "datamodel")) do
    for _, element in ipairs(model.children) do
      local datum = self:is_late(element) and self.datum_of[element]
      list.extend(body, datum and self:store(element, { name = "init_" .. datum.name }) or nil)
    end
  end
  if #body == 0 then
    return body
  end
  local marker = self.code.namer:invent(names.identifier(self.document.names[state], "state") .. "_bound")
  table.insert(self.markers, build.variable(marker, "bool", state.span))
  table.insert(body, 1, build.assign(marker, build.literal(true, state.span)))
  return { build.when(build.unary("not", build.named("name", marker, state.span)), body) }
end

---@param node Ast
---@return boolean
local function is_literal(node)
  return node.tag == "unary" and is_literal(node.value) or list.words("integer float boolean string")[node.tag] == true
end

---@return table<string, Ast> defaults of variables, by name
---@return Ast[] statements that the machine runs as it starts
function Data:start()
  local defaults, start = {}, {}
  for _, element in ipairs(self.document.tagged("data")) do
    local datum = self.datum_of[element]
    local stores = datum
        and not self:is_late(element)
        and self:store(element, { name = "init_" .. datum.name, before = datum.number })
      or {}
    if stores[1] and stores[1].op == "=" and is_literal(stores[1].value) then
      for _, store in ipairs(stores) do
        defaults[store.place.name.text] = store.value
      end
    elseif not self.bound[data.id_of(element)] then
      list.extend(start, stores)
    elseif datum and datum.flag then
      defaults[datum.flag] = build.literal(true, element.span)
    end
  end
  return defaults, start
end

---@param document Chart
---@param code ChartCode
---@param bound table<string, boolean>
---@return DataModel
function data.read(document, code, bound)
  local self = setmetatable({ document = document, code = code, bound = bound, datum_of = {}, markers = {} }, Data)
  for _, element in ipairs(document.tagged("data")) do
    local id = data.id_of(element)
    local earlier = code.variables.by_id[id]
    if earlier then
      document.report
        :add("duplicate", element.span, "there are already data named '%s'", id)
        :note(earlier.span, "they are here")
    else
      local datum = code.variables:declare(id, element.span)
      self.datum_of[element], datum.is_open = datum, bound[id]
      if not (code_of(element) or bound[id]) or self:is_late(element) then
        code.variables:allow_undefined(datum)
      end
    end
  end
  return self
end

return data
