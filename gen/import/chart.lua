-- Translates the states and transitions of a chart.

local ast = require("syntax.ast")
local build = require("import.build")
local list = require("base.list")
local names = require("import.names")

local REAL_STATES = list.words("state parallel final")
local BLOCK_NAMES = { onentry = "_entry", onexit = "_exit" }

---@class ChartTranslator
---@field document Chart
---@field code ChartCode
---@field data DataModel
---@field events EventTable
---@field actions ChartActions
---@field invocations ChartInvocations
---@field entries ChartEntries
---@field host? ChartHost
local Chart = {}
Chart.__index = Chart

---@param state Element
---@param suffix string
---@return CodePlace
function Chart:place(state, suffix)
  local name = self.document.names[state]
  return { name = name and name:sub(1, 100) .. suffix or suffix:sub(2) }
end

---@param ids Name[]
---@return Name[]? states nil if there are none
function Chart:targets(ids)
  local targets = list.map(ids, function(id)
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
  return not list.find(transition.targets, function(id)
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
  local attributes, source = element.attributes, element.parent --[[@as Element]]
  local fields = { trigger = element.trigger or "always", value = element.duration, continues = element.continues }
  local descriptors, targets = element.events, self:targets(element.targets)
  if descriptors[1] then
    fields.trigger, fields.names = "on", self.events:expand(descriptors)
  end
  local cause = descriptors[1] and "_on_" .. descriptors[1].text:gsub("^%*$", "any"):gsub("[.*]+$", "")
  local place = self:place(source, (cause or targets and "_to_" .. targets[1].text or "_do"):sub(1, 100))
  place.events = fields.names
  for _, state in ipairs(element.requires or {}) do
    fields.guard = build.both(fields.guard, build.named("active", self.document.names[state], element.span))
  end
  if attributes.cond and attributes.cond.text:find("%S") then
    fields.guard = build.both(fields.guard, self.code:condition(attributes.cond, place))
  end
  if fields.trigger == "when" then
    fields.value, fields.guard = fields.guard or build.literal(true, element.span), nil
  end
  fields.body = self.actions:block(element, place)
  fields.target = targets
    and { names = targets, span = targets[1].span, mode = self:needs_reenter(element) and "reenter" or nil }
  self.entries.rows[element] = ast.node("row", element.span, fields)
  return self.entries.rows[element]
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
  if #element.children ~= 1 or attributes.event or attributes.cond or not transition.targets[1] then
    report:add(
      "bad-scxml",
      element.span,
      "<%s> holds one <transition>, with a target and no event or cond",
      element.tag
    )
    return {}
  end
  local place = element.tag == "history" and self:place(element, "_default")
    or self:place(assert(element.parent), "_initial")
  return { names = self:targets(transition.targets), body = self.actions:block(transition, place) }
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
  local own, outer_done = self.events:done(parent), outer.tag == "parallel" and self.events:done(outer) or nil
  local raise = outer_done and self.code:message("raise", outer_done, {}, { name = "" })
  local condition = raise and self:is_finished(outer, parent)
  return list.join(
    self.actions:done(final, "raise", own, self:place(final, "_data")),
    { condition and build.when(condition, { raise }) or raise }
  )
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
  local initials, rows, states, deferred = {}, {}, {}, {}
  local blocks = { onentry = self.data:bind(element), onexit = {} }
  local first, initial = substates(element)[1], self:targets(element.initial or names.split(element.attributes.initial))
  if initial and not (#initial == 1 and first and initial[1].text == self.document.names[first]) then
    initials[1] = ast.node("initial", initial[1].span, { names = initial })
  end
  for _, child in ipairs(element.children) do
    if blocks[child.tag] then
      local place = self:place(element, BLOCK_NAMES[child.tag])
      place.entry = child.tag == "onentry" and function()
        return self.entries:of(element)
      end or nil
      list.extend(blocks[child.tag], self.actions:block(child, place))
    elseif child.tag == "transition" then
      table.insert(rows, build.noted(self:row(child), child.notes))
    elseif child.tag == "defer" then
      deferred[#deferred + 1] = ast.node("defer", child.span, { names = self.events:expand(child.events) })
    elseif child.tag == "initial" and initial then
      self.document.report:add("bad-scxml", child.span, "this state already has an 'initial' attribute")
    elseif child.tag == "initial" then
      local default = self:default(child)
      initials[#initials + 1] = default.names and build.noted(ast.node("initial", child.span, default), child.notes)
    elseif REAL_STATES[child.tag] or child.tag == "history" then
      table.insert(states, build.noted(self:state(child), child.notes))
    end
  end
  if element.tag == "final" and element.parent == self.document.root then
    -- SCXML leaves the last state as it halts; a machine that has ended stays in it.
    local done = self.host and self.host.done
    local output = done and self.events:output({ text = done, span = element.span }, self.events.PARENT)
    local result = self.actions:done(element, "emit", output, self:place(element, "_data"))
    blocks.onentry, blocks.onexit = list.join(blocks.onentry, blocks.onexit, result), {}
  elseif element.tag == "final" then
    list.extend(blocks.onentry, self:announce(element))
  end
  local enter = blocks.onentry[1] and ast.node("enter", element.span, { body = blocks.onentry })
  local exit = blocks.onexit[1] and ast.node("exit", element.span, { body = blocks.onexit })
  return list.join(initials, { enter }, { exit }, self.invocations:items(element), rows, deferred, states)
end

---@param parts table a ChartTranslator's fields
---@return Ast[] items of the machine
return function(parts)
  return setmetatable(list.with(parts), Chart):items(parts.document.root)
end
