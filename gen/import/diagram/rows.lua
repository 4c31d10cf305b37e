-- Decides what takes each arrow of a vertex, and in which order its arrows and behaviours are tried.

local labels = require("import.diagram.labels")
local list = require("base.list")
local names = require("import.names")

---An arrow, or a behaviour without one.
---@class DiagramRow: Label
---@field span Span
---@field arrow? DiagramArrow
---@field continues? boolean

local rows = {}

rows.PASSING = list.words("choice entry exit start initial")

---@param vertex Vertex
---@return boolean|nil can_finish nil if only some of its regions can
local function can_finish(vertex)
  local count, regions = 0, 0
  for _, child in ipairs(vertex.children) do
    if vertex.kind ~= "parallel" and child.kind == "final" then
      return true
    elseif vertex.kind == "parallel" and child.kind == "state" then
      count, regions = count + (can_finish(child) and 1 or 0), regions + 1
    end
  end
  if count > 0 and count < regions then
    return nil
  end
  return count > 0
end

---Out of a choice, words may be a condition without its brackets.
---@param row DiagramRow
---@param has_default boolean
local function read_as_guard(row, has_default)
  local text = row.events and not row.events[2] and not row.guard and row.events[1]
  local after_if = text and text.text:match("^[Ii]f%s+()")
  if text and (after_if or has_default or text.text:find("[<>]") or text.text:find("[=!]=")) then
    row.events, row.guard = nil, names.part(text, after_if or 1)
  end
end

---@param row DiagramRow
---@return string[] keys of what it waits for
local function occasions(row)
  return row.events and list.map(row.events, function(event)
    return "on " .. event.text
  end) or { row.duration and row.trigger .. row.duration.text or row.trigger or "always" }
end

---Numbered rows come first, then behaviours, then arrows; a default follows all that it would hide.
---@param all DiagramRow[]
local function sort(all)
  local is_guarded, ranks, places = {}, {}, list.places(all)
  for _, row in ipairs(all) do
    for _, key in ipairs(row.guard and occasions(row) or {}) do
      is_guarded[key] = true
    end
  end
  for _, row in ipairs(all) do
    local hides = row.arrow
      and not row.guard
      and list.find(occasions(row), function(key)
        return is_guarded[key]
      end)
    ranks[row] = row.order or (1e15 + ((row.is_default or hides) and 3 or row.arrow and 2 or 1))
  end
  table.sort(all, function(a, b)
    return ranks[a] < ranks[b] or ranks[a] == ranks[b] and places[a] < places[b]
  end)
end

---A behaviour lets the later rows of its own state have the event too, but keeps it from the states around.
---@param all DiagramRow[]
---@return DiagramRow[]
local function with_continuing(all)
  local is_later, is_certain, closing = {}, {}, {}
  for _, row in ipairs(list.reversed(all)) do
    for index, key in ipairs(row.events and occasions(row) or {}) do
      row.continues = row.continues or not row.arrow and not row.is_default and is_later[key] or nil
      if row.continues and not is_certain[key] then
        table.insert(closing, { span = row.span, events = { row.events[index] }, guard = row.guard })
      end
      is_later[key], is_certain[key] = true, is_certain[key] or not row.guard
    end
  end
  return list.join(all, closing)
end

---@param all DiagramRow[]
---@param report Report
local function warn_of_hidden(all, report)
  local taker = {}
  for _, row in ipairs(all) do
    for _, key in ipairs(row.arrow and occasions(row) or {}) do
      if taker[key] then
        report
          :add("passed-over", row.span, "this arrow is never taken, since another with no guard comes first")
          :note(taker[key].span, "that is this one")
      end
      taker[key] = taker[key] or not (row.guard or assert(row.arrow).requires) and row or nil
    end
  end
end

---@param vertex Vertex
---@param behaviours Label[] of its description
---@param report Report
---@return DiagramRow[]
function rows.of(vertex, behaviours, report)
  local is_passing, finishes = rows.PASSING[vertex.kind], can_finish(vertex)
  local has_default = list.find(vertex.arrows, function(arrow)
    return not (arrow.label.events or arrow.label.guard or arrow.label.trigger)
  end) ~= nil
  local all = list.map(behaviours, function(label)
    local row = list.with(label, { span = ((label.events or label.actions or {})[1] or vertex).span })
    row.events = labels.occasion(label) ~= "do" and label.events or nil
    row.trigger = row.trigger or not row.events and "when" or nil
    return row
  end)
  for _, arrow in ipairs(vertex.arrows) do
    local row = list.with(arrow.label, { arrow = arrow, span = arrow.span }) --[[@as DiagramRow]]
    if is_passing then
      read_as_guard(row, has_default)
    elseif not (row.events or row.trigger or arrow.requires) then
      local is_bare = not (row.guard or row.is_default or row.is_polled)
      row.trigger = is_bare and finishes and "finish" or "when"
      if is_bare and finishes == nil then
        report
          :add("untranslatable", arrow.span, "this arrow waits for '%s' to finish, but not every region can", vertex.id)
          :help("give each region an arrow to [*], or this arrow an event")
      end
    end
    all[#all + 1] = row
  end
  sort(all)
  warn_of_hidden(all, report)
  return with_continuing(all)
end

return rows
