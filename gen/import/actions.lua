-- Translates executable content.

local ast = require("syntax.ast")
local list = require("base.list")
local markup = require("import.scxml.markup")

---@class ChartActions
---@field document Chart
---@field code ChartCode
---@field data DataModel
---@field sends ChartSends
local Actions = {}
Actions.__index = Actions

---@type table<string, fun(actions: ChartActions, element: Element, place: CodePlace): Ast[]>
local ACTIONS = {}

ACTIONS["if"] = function(actions, element, outer)
  local place = list.with(outer, { depth = (outer.depth or 0) + 1 })
  if place.depth > actions.code.DEEPEST_IF then
    actions.document.report:add("too-large", element.span, "<if> may nest at most %d deep", actions.code.DEEPEST_IF)
    return {}
  end
  local fields, body = { branches = {} }, {}
  local function open(part)
    body = {}
    if fields.otherwise then
      actions.document.report:add("bad-scxml", part.span, "<%s> cannot follow <else>", part.tag)
    elseif part.tag == "else" then
      fields.otherwise = body
    else
      table.insert(fields.branches, { condition = actions.code:condition(part.attributes.cond, place), body = body })
    end
  end
  open(element)
  for _, child in ipairs(element.children) do
    if not child.is_custom and (child.tag == "elseif" or child.tag == "else") then
      open(child)
    else
      list.extend(body, actions:action(child, place))
    end
  end
  return { ast.node("branch", element.span, fields) }
end

function ACTIONS.assign(actions, element, place)
  return actions.data:store(element, place)
end

function ACTIONS.cancel(actions, element, place)
  return actions.sends:cancel(element, place)
end

function ACTIONS.send(actions, element, place)
  return actions.sends:send(element, place)
end
ACTIONS.raise = ACTIONS.send

function ACTIONS.log(actions, element, place)
  return element.attributes.expr and actions.code:log(element.attributes.expr, place) or {}
end

function ACTIONS.script(actions, element, place)
  if element.attributes.src or element.children[1] then
    return actions.code:foreign(markup.whole(element), place, "it is in another file, or is markup")
  end
  return actions.code:script(element.content, place)
end

function ACTIONS.foreach(actions, element, place)
  return actions.code:foreign(markup.whole(element), place, "<foreach> needs an array")
end

---A hook named after the element is given its attributes, in the order of their names.
---@param element Element
---@param place CodePlace
---@return Ast[]
function Actions:custom(element, place)
  if element.children[1] or element.content.text:find("%S") or next(element.prefixed) then
    local why = ("<%s> holds more than plain attributes"):format(element.tag)
    return self.code:foreign(markup.whole(element), list.with(place, { name = element.tag:sub(1, 100) }), why)
  end
  local arguments = list.map(list.sorted_keys(element.attributes), function(key)
    local written = element.attributes[key]
    local is_code = key:lower():find("expr$") or key == "cond"
    return { key = key, code = is_code and written or markup.literal(written) }
  end)
  return self.code:call(element.tag, arguments, markup.whole(element), place)
end

---@param element Element
---@param place CodePlace
---@return Ast[]
function Actions:action(element, place)
  return (element.is_custom and self.custom or ACTIONS[element.tag])(self, element, place)
end

---@param element Element
---@param place CodePlace
---@return Ast[]? statements nil if there are none
function Actions:block(element, place)
  local body = {}
  for _, child in ipairs(element.children) do
    list.extend(body, self:action(child, place))
  end
  return body[1] and body
end

---Sends the event of a final state, with its <donedata>. Where no event can carry those, a hook stands for them.
---@param final Element
---@param tag "raise"|"emit"
---@param event? Name
---@param place CodePlace
---@return Ast[]
function Actions:done(final, tag, event, place)
  local data = markup.children(final, "donedata")[1]
  local arguments = data and event and markup.arguments(data, self.document.report, true)
  return list.join(
    data and not arguments and self.code:foreign(markup.whole(data), place, "no event carries these data"),
    { event and self.code:message(tag, event, arguments or {}, place) }
  )
end

---@param parts table the fields of ChartActions
---@return ChartActions
return function(parts)
  return setmetatable(list.with(parts), Actions)
end
