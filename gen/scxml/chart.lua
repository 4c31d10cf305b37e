-- Translates states, transitions and executable content.

local ast = require("syntax.ast")
local build = require("scxml.build")
local limits = require("base.limits")
local list = require("base.list")
local names = require("scxml.names")

local REAL_STATES = list.words("state parallel final")

-- Leaves room for the block that holds the outermost <if>, and for those that a store adds.
local DEEPEST_IF = limits.block_depth - 4

---@class ScxmlChart
---@field document ScxmlDocument
---@field data DataModel
---@field events EventTable
local Chart = {}
Chart.__index = Chart

---@param element Element
---@param depth integer
---@return Ast[]
function Chart:branch(element, depth)
  if depth > DEEPEST_IF then
    self.document.report:add("too-large", element.span, "<if> may nest at most %d deep", DEEPEST_IF)
    return {}
  end
  local fields, body = { branches = {} }, {}
  local function open(part)
    body = {}
    if fields.otherwise then
      self.document.report:add("bad-scxml", part.span, "<%s> cannot follow <else>", part.tag)
    elseif part.tag == "else" then
      fields.otherwise = body
    else
      table.insert(fields.branches, { condition = self.data:condition(part.attributes.cond), body = body })
    end
  end
  open(element)
  for _, child in ipairs(element.children) do
    if child.tag == "elseif" or child.tag == "else" then
      open(child)
    else
      list.extend(body, self:action(child, depth))
    end
  end
  return { ast.node("branch", element.span, fields) }
end

---@param element Element
---@param depth integer
---@return Ast[]
function Chart:action(element, depth)
  local tag = element.tag
  return tag == "if" and self:branch(element, depth + 1)
    or tag == "assign" and self.data:store(element)
    or tag == "cancel" and self.events:cancel(element)
    or tag == "log" and self.data:log(element)
    or self.events:send(element)
end

---@param element Element
---@return Ast[]? statements nil if there are none
function Chart:block(element)
  local body = {}
  for _, child in ipairs(element.children) do
    list.extend(body, self:action(child, 0))
  end
  return body[1] and body
end

---@param attribute? Name
---@return Name[]? states nil if there are none
function Chart:targets(attribute)
  local targets = list.map(names.split(attribute), function(id)
    return self.document.resolve(id)
  end)
  return targets[1] and targets
end

---Whether a plain row would stay inside the transition's source, where an external transition leaves it.
---@param transition Element
---@return boolean
function Chart:needs_reenter(transition)
  local source, type = assert(transition.parent), transition.attributes.type
  if source.tag ~= "state" or type and type.text == "internal" then
    return false
  end
  return not list.find(names.split(transition.attributes.target), function(id)
    local state = self.document.by_id[id.text] ---@type Element?
    repeat
      state = state and state.parent
    until state == source or not state
    return not state
  end)
end

---@param element Element
---@return Ast
function Chart:row(element)
  local attributes = element.attributes
  local fields = { trigger = "always" }
  if names.split(attributes.event)[1] then
    fields.trigger, fields.names = "on", self.events:expand(attributes.event)
  end
  if attributes.cond and attributes.cond.text:find("%S") then
    fields.guard = self.data:condition(attributes.cond)
  end
  fields.body = self:block(element)
  local targets = self:targets(attributes.target)
  fields.target = targets
    and { names = targets, span = attributes.target.span, mode = self:needs_reenter(element) and "reenter" or nil }
  return ast.node("row", element.span, fields)
end

---The one transition of an <initial> or a <history>.
---@param element Element
---@return { names: Name[]?, body: Ast[]? }
function Chart:default(element)
  local transition, report = element.children[1], self.document.report
  if not transition and element.tag == "history" then
    return {}
  end
  local attributes = transition and transition.attributes or {}
  if #element.children ~= 1 or attributes.event or attributes.cond or not names.split(attributes.target)[1] then
    report:add(
      "bad-scxml",
      element.span,
      "<%s> holds one <transition>, with a target and no event or cond",
      element.tag
    )
    return {}
  end
  return { names = self:targets(attributes.target), body = self:block(transition) }
end

---@param state Element
---@return Element[]
local function substates(state)
  return list.filter(state.children, function(child)
    return REAL_STATES[child.tag]
  end)
end

---@param state Element
---@param known Element a region that has just finished
---@return Ast? condition under which the state is in a final state; nil if that is certain
function Chart:is_finished(state, known)
  local condition = nil
  for _, child in ipairs(substates(state)) do
    if state.tag == "parallel" then
      condition = build.both(condition, child ~= known and self:is_finished(child, known) or nil)
    elseif child.tag == "final" then
      local active = build.named("active", self.document.names[child], child.span)
      condition = condition and build.binary("or", condition, active) or active
    end
  end
  return condition or state.tag ~= "parallel" and build.literal(false, state.span) or nil
end

---Raises done.state for the parent of a final state, and for the parallel state that it may have finished too.
---@param final Element
---@return Ast[]
function Chart:announce(final)
  local parent = final.parent --[[@as Element]]
  local outer = parent.parent --[[@as Element]]
  local outer_done = outer.tag == "parallel" and self.events:done(outer) or nil
  local condition = outer_done and self:is_finished(outer, parent)
  return list.join({ self.events:done(parent) }, { condition and build.when(condition, { outer_done }) or outer_done })
end

---@param element Element
---@return Ast
function Chart:state(element)
  local name = { text = self.document.names[element], span = (element.attributes.id or element).span }
  if element.tag == "history" then
    local type = element.attributes.type
    local fields = list.with(self:default(element), { name = name, deep = type and type.text == "deep" or nil })
    return ast.node("history", element.span, fields)
  end
  local fields = { name = name, items = self:items(element), kind = element.tag == "parallel" and "parallel" or nil }
  return ast.node(element.tag == "final" and "final" or "state", element.span, fields)
end

---@param element Element a state, or the root
---@return Ast[]
function Chart:items(element)
  local initials, rows, states = {}, {}, {}
  local blocks = { onentry = self.data:bind(element, self.document.names[element]), onexit = {} }
  local first, initial = substates(element)[1], self:targets(element.attributes.initial)
  if initial and not (#initial == 1 and first and initial[1].text == self.document.names[first]) then
    initials[1] = ast.node("initial", element.attributes.initial.span, { names = initial })
  end
  for _, child in ipairs(element.children) do
    if blocks[child.tag] then
      list.extend(blocks[child.tag], self:block(child))
    elseif child.tag == "transition" then
      table.insert(rows, self:row(child))
    elseif child.tag == "initial" and initial then
      self.document.report:add("bad-scxml", child.span, "this state already has an 'initial' attribute")
    elseif child.tag == "initial" then
      local default = self:default(child)
      initials[#initials + 1] = default.names and ast.node("initial", child.span, default)
    elseif child.tag ~= "datamodel" then
      table.insert(states, self:state(child))
    end
  end
  if element.tag == "final" and element.parent == self.document.root then
    -- SCXML leaves the last state as it halts; a machine that has ended stays in it.
    blocks.onentry, blocks.onexit = list.join(blocks.onentry, blocks.onexit), {}
  elseif element.tag == "final" then
    list.extend(blocks.onentry, self:announce(element))
  end
  local enter = blocks.onentry[1] and ast.node("enter", element.span, { body = blocks.onentry })
  local exit = blocks.onexit[1] and ast.node("exit", element.span, { body = blocks.onexit })
  return list.join(initials, { enter }, { exit }, rows, states)
end

---@param document ScxmlDocument
---@param data DataModel
---@param events EventTable
---@return Ast[] items of the machine
return function(document, data, events)
  return setmetatable({ document = document, data = data, events = events }, Chart):items(document.root)
end
