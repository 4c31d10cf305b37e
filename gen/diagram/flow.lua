-- Decides which way each arrow runs on the page, for a layout engine that ranks only plain nodes.
-- Left to itself, Graphviz aims an arrow of a cluster at any node inside and cuts it off at the border, which can leave
-- the label far from what remains. So all boxes get one order from top to bottom, every arrow is laid along it, and a
-- cluster is met at a node that is above, or below, everything else in it.

local list = require("base.list")

---@class Link
---@field upper string the key of a node
---@field lower string
---@field arrow? Arrow absent from a link that only holds a pin in place
---@field is_reversed? boolean the arrow points up

---@class Flow
---@field links Link[] those of the arrows first, in the scene's order
---@field top string a node with nothing above it
---@field pins table<Box, string[]> invisible nodes to add to a cluster

---The ancestors of both boxes that are siblings, or the same box twice.
---@param a any
---@param b any
---@return Box, Box
local function siblings(a, b)
  while a.parent ~= b.parent do
    if a.level >= b.level then
      a = a.parent
    else
      b = b.parent
    end
  end
  return a, b
end

---Numbers the children of every box in reverse postorder, so that only an arrow that closes a cycle points up.
---@param box Box
---@param successors table<Box, Box[]>
---@param places table<Box, integer>
local function number_children(box, successors, places)
  local entries = list.filter(box.children, function(child)
    return child.shape == "initial"
  end)
  local followed, place = {}, #box.children
  for _, start in ipairs(list.extend(entries, box.children)) do
    local path = { not followed[start] and start or nil }
    while path[1] do
      local last = assert(path[#path])
      followed[last] = (followed[last] or 0) + 1
      local successor = successors[last] and successors[last][followed[last]]
      if not successor then
        places[table.remove(path)], place = place, place - 1
      elseif not followed[successor] then
        path[#path + 1] = successor
      end
    end
  end
  for _, child in ipairs(box.children) do
    number_children(child, successors, places)
  end
end

---@class Course an arrow between two children of one box, or between what is inside them
---@field link Link
---@field upper Box
---@field lower Box

---@alias Side "upper"|"lower"

---@class FlowBuilder: Flow
---@field courses table<Box, Course[]> by the innermost box around both ends
---@field is_met table<Side, table<Box, boolean>> an arrow meets the box on this side
---@field anchors table<Side, table<Box, string>>

---Gives the box one node that is beyond all the others on this side.
---@param flow FlowBuilder
---@param box Box
---@param side Side
---@param outermost string[] the nodes that no link within the box holds back from that side
---@return string[] outermost
local function pin(flow, box, side, outermost)
  if outermost[2] then
    local key = box.key .. "_" .. side
    flow.pins[box] = list.join(flow.pins[box], { key })
    for _, node in ipairs(outermost) do
      table.insert(flow.links, side == "upper" and { upper = key, lower = node } or { upper = node, lower = key })
    end
    outermost = { key }
  end
  flow.anchors[side][box] = outermost[1]
  return outermost
end

---@param flow FlowBuilder
---@param box Box
---@return table<Side, string[]> outermost
local function link_within(flow, box)
  local outermost =
    { upper = { not box.children[1] and box.key or nil }, lower = { not box.children[1] and box.key or nil } }
  for _, child in ipairs(box.children) do
    local inner = link_within(flow, child)
    list.extend(outermost.upper, inner.upper)
    list.extend(outermost.lower, inner.lower)
  end
  local is_held = { upper = {}, lower = {} }
  for _, course in ipairs(flow.courses[box] or {}) do
    local link = course.link
    link.upper, link.lower = flow.anchors.lower[course.upper], flow.anchors.upper[course.lower]
    if link.upper ~= link.lower then
      is_held.lower[link.upper], is_held.upper[link.lower] = true, true
    end
  end
  for _, side in ipairs({ "upper", "lower" }) do
    local free = list.filter(outermost[side], function(node)
      return not is_held[side][node]
    end)
    outermost[side] = flow.is_met[side][box] and pin(flow, box, side, free) or free
  end
  return outermost
end

---@param scene Scene
---@return Flow
return function(scene)
  local successors, places = {}, {}
  for _, arrow in ipairs(scene.arrows) do
    local from, to = siblings(arrow.from, arrow.to)
    successors[from] = list.extend(successors[from] or {}, { to })
  end
  number_children(scene.root, successors, places)
  local flow = { links = {}, pins = {}, courses = {} }
  flow.is_met, flow.anchors = { upper = {}, lower = {} }, { upper = {}, lower = {} }
  for index, arrow in ipairs(scene.arrows) do
    local from, to = siblings(arrow.from, arrow.to)
    local is_reversed, around = from ~= to and places[from] > places[to], from.parent or from
    local upper, lower = is_reversed and arrow.to or arrow.from, is_reversed and arrow.from or arrow.to
    flow.links[index] = { arrow = arrow, is_reversed = is_reversed }
    flow.courses[around] =
      list.extend(flow.courses[around] or {}, { { link = flow.links[index], upper = upper, lower = lower } })
    flow.is_met.lower[upper], flow.is_met.upper[lower] = true, true
  end
  local tops = link_within(flow, scene.root).upper
  flow.top = list.find(tops, function(key)
    return key == scene.root.key .. "_initial"
  end) or tops[1]
  return flow
end
